#pragma once

#include <functional>
#include <span>

#include "core/base/ids.h"
#include "core/base/job.h"
#include "core/storage/byte_source.h"

namespace rl {

inline constexpr std::size_t kListRecords = 4096;
inline constexpr std::uint64_t kListBytes = 32 << 20;

/// Stands for the checksum of a record that is known only from an index file.
inline constexpr std::uint32_t kUnknownChecksum = 0;

/// Consecutive records of one file. A list is closed at kListRecords or kListBytes.
struct RecordList {
  std::vector<RecordKey> keys;
  std::vector<std::uint32_t> checksums;  ///< as stored; they tell a record from what later takes its place
  RecordKey end;
  std::uint64_t bytes = 0;  ///< that they take, before compression

  static void fields(auto& pack, auto& list) { pack(list.keys, list.checksums, list.end, list.bytes); }
};

/// One record as a container holds it. The views last until its reader's next read.
struct StoredRecord {
  std::string_view payload;
  std::string_view framed;  ///< the same as a TFRecord file would hold it, if it is stored so
};

/// A stretch of a file that holds no usable record.
struct Damage {
  enum class Kind { Corrupt, Truncated, TooLarge };

  Kind kind = Kind::Corrupt;
  RecordKey key;
  std::uint64_t bytesLost = 0;
  std::string message;
  bool listed = false;  ///< it is a record that has a key all the same
};

enum class Payloads { Trust, Check };

/// Whether a record could not be read because of what it is, as opposed to a read that failed.
inline bool isFaultOfRecord(const Error& error) {
  return error.code == ErrorCode::Damaged || error.code == ErrorCode::PastLimit;
}

enum class ContainerKind { TfRecord, ArrayRecord, Labels };
inline constexpr EnumNames<ContainerKind, 3> kContainerKindNames{{"tfrecord", "array-record", "labels"}};

/// The records in one file. Thread-safe.
class Container {
 public:
  /// One thread's way to the records. The container must outlive it. Ascending order is cheapest.
  class Reader {
   public:
    virtual ~Reader() = default;
    virtual Result<StoredRecord> read(const RecordList& list, std::size_t row, Payloads payloads) = 0;
  };

  struct Listing {
    std::vector<Damage> damage;
    std::size_t startsPassed = 0;  ///< the later starts that it covered itself
  };
  using TakeList = std::function<Result<>(RecordList)>;

  virtual ~Container() = default;

  virtual ContainerKind kind() const = 0;
  virtual const StoredFile& file() const = 0;
  virtual Compression compression() const = 0;
  /// Known for a compressed file only once it has been listed.
  virtual std::optional<std::uint64_t> unpackedSize() const = 0;
  /// "byte 3456"
  virtual std::string describe(RecordKey key) const = 0;

  /// Fails, naming keys that would do, unless reading can start here.
  virtual Result<> checkStart(RecordKey start, const Job& job) const = 0;
  /// Shows `visit` the payloads from `start` on, unchecked, until it returns false or damage is met. Needs no listing.
  virtual Result<> peek(RecordKey start, const std::function<bool(std::string_view)>& visit) const = 0;
  /// Where listing might be divided among threads: `start`, and guesses about `stretchBytes` apart.
  virtual Result<std::vector<RecordKey>> proposeStarts(RecordKey start, std::uint64_t stretchBytes) const = 0;
  /// Lists the records from `starts[0]` until it arrives exactly at a later start, or the file ends. The first list has
  /// at most `firstRecords`. It advances the job by the stored bytes that it passes.
  virtual Result<Listing> list(std::span<const RecordKey> starts, std::size_t firstRecords, Payloads payloads, Job& job,
                               const TakeList& take) const = 0;
  /// Whether listing it reads all of a remote file.
  virtual bool listsByReading() const { return false; }
  /// What listing a whole file has taught about seeking in it, for a cache.
  virtual std::string saveSeekPoints() const { return {}; }
  virtual bool restoreSeekPoints(std::string_view saved) const { return saved.empty(); }

  virtual std::unique_ptr<Reader> reader() const = 0;
  /// The room that one record takes, even if it cannot be read.
  virtual std::uint64_t bytesOf(const RecordList& list, std::size_t row) const = 0;
  /// The offset and size of the bytes of file() that hold the rows up to `end`. For a compressed file it is a guess.
  virtual std::pair<std::uint64_t, std::uint64_t> extentOf(const RecordList& list, std::size_t row,
                                                           std::size_t end) const = 0;
  /// A hint that these records will not be read again soon.
  void release(const RecordList& list) const;

  /// Whether records can be read in any order at about the cost of reading them in their own.
  virtual bool jumpsCheaply() const { return true; }
  /// Where they cannot: the same records under the same keys in a new, uncompressed file.
  virtual Result<std::shared_ptr<const Container>> unpackTo(const Location& copy, Job& job) const;
};
using ContainerPtr = std::shared_ptr<const Container>;

/// How much reason there is to take a file for a container before looking inside.
enum class Expectation {
  Stray,    ///< it merely lies in a folder
  Records,  ///< the user named it, or it is named like one: it may be empty, tiny, or damaged far into the file
};

struct ContainerOptions {
  Expectation expectation = Expectation::Records;
  std::optional<Compression> compression;  ///< that the user insists on
  std::size_t inflateBuffer = kDefaultInflateBuffer;
};

/// Tells the kind by content, never by name. For any other file the error is NotRecords, and says what it is instead.
Result<ContainerPtr> openContainer(const Location& file, const ContainerOptions& options, const Job& job);

}  // namespace rl
