#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/ids.h"
#include "core/base/names.h"
#include "core/storage/stored_file.h"

namespace rl {

/// A place in a file, counted in uncompressed bytes.
using ByteOffset = Position<struct ByteOffsetTag, std::uint64_t>;

enum class Compression { None, Gzip, Zlib, Snappy };
inline constexpr EnumNames<Compression, 4> kCompressionNames{{"none", "gzip", "zlib", "snappy"}};

/// Something wrong with a compressed stream itself, as opposed to the records inside it.
struct StreamFault {
  bool truncated = false;
  ByteOffset offset;  ///< how far the stream had been inflated
  std::string message;
};

/// One thread's cursor into a ByteSource, which must outlive it. Reading forwards is cheapest.
class ByteReader {
 public:
  virtual ~ByteReader() = default;

  /// `size` bytes at `offset`, or fewer where the data ends. Valid until the next call on this reader.
  virtual Result<std::string_view> read(ByteOffset offset, std::size_t size) = 0;

  /// Says that every one of these bytes is about to be read.
  virtual void expect(ByteOffset /*offset*/, std::uint64_t /*size*/) {}

  /// How much of the file on disk lies before the last read, for progress.
  virtual std::uint64_t storedBytesPassed() const = 0;
};

/// The uncompressed bytes of one file, in any order. Thread-safe.
class ByteSource {
 public:
  ByteSource(StoredFilePtr file, Compression compression) : file_(std::move(file)), compression_(compression) {}
  virtual ~ByteSource() = default;

  const StoredFile& file() const { return *file_; }
  Compression compression() const { return compression_; }
  virtual std::unique_ptr<ByteReader> reader() const = 0;

  /// Known for a compressed file only once a reader has reached its end, as are its faults.
  virtual std::optional<std::uint64_t> size() const = 0;
  virtual std::vector<StreamFault> faults() const { return {}; }

  /// What reading a whole file without a fault has taught about seeking in it, for a cache.
  virtual std::string saveCheckpoints() const { return {}; }
  virtual bool restoreCheckpoints(std::string_view saved) const { return saved.empty(); }

 private:
  StoredFilePtr file_;
  Compression compression_;
};

inline constexpr std::size_t kDefaultInflateBuffer = 256 << 10;

/// `inflateBuffer` is how far a compressed file is inflated beyond each read.
std::shared_ptr<const ByteSource> makeByteSource(StoredFilePtr file, Compression compression,
                                                 std::size_t inflateBuffer = kDefaultInflateBuffer);
/// What that gives for GZIP and ZLIB.
std::shared_ptr<const ByteSource> makeInflatingSource(StoredFilePtr file, Compression compression,
                                                      std::size_t inflateBuffer);
/// And for TensorFlow's Snappy files, which are blocks that each have a big-endian length before them.
std::shared_ptr<const ByteSource> makeSnappySource(StoredFilePtr file);

}  // namespace rl
