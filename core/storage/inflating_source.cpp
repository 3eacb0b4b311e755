#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <new>
#include <vector>

#include <isa-l/crc.h>
#include <zlib.h>

#include <QtEndian>

#include "core/base/packer.h"
#include "core/base/text.h"
#include "core/storage/compressed_source.h"

namespace rl {
namespace {

constexpr std::uint64_t kCheckpointSpacing = 4 << 20;

/// The boundary between two deflate blocks.
struct Checkpoint {
  std::uint64_t inflated = 0;
  std::uint64_t stored = 0;
  int unusedBits = 0;  ///< of the byte before `stored`
  std::uint64_t memberStart = 0;
  unsigned long memberChecksum = 0;  ///< of the member's bytes so far
  std::string window;
};

template <typename Pack, typename Checkpoints, typename Size>
void checkpointFields(Pack& pack, Checkpoints& checkpoints, Size& size) {
  pack(size);
  pack.each(checkpoints, [&](auto& each) {
    pack(each.inflated);
    pack(each.stored);
    pack(each.unusedBits);
    pack(each.memberStart);
    pack(each.memberChecksum);
    pack(each.window);
  });
}

/// Random access to a GZIP or ZLIB file of one or more members, with no temporary copy.
///
/// Whichever reader first passes a stretch of the file leaves checkpoints behind, from which later readers resume.
/// A checkpoint holds deflate's 32 KiB window, so one every 4 MiB keeps them under 1% of the uncompressed size.
class InflatingSource final : public CompressedSource {
 public:
  InflatingSource(StoredFilePtr file, Compression compression, std::size_t inflateBuffer)
      : CompressedSource(std::move(file), compression), inflateBuffer_(inflateBuffer) {}

  std::unique_ptr<ByteReader> reader() const override;

  std::string saveCheckpoints() const override {
    const std::scoped_lock lock(mutex_);
    Packer packer;
    checkpointFields(packer, checkpoints_, size_);
    return std::move(packer.bytes);
  }

  bool restoreCheckpoints(std::string_view saved) const override {
    std::vector<Checkpoint> checkpoints;
    std::optional<std::uint64_t> size;
    Unpacker unpacker(saved);
    checkpointFields(unpacker, checkpoints, size);
    const auto liesInFile = [&](const Checkpoint& each) {
      return each.stored > 0 && each.stored <= file().size() && each.unusedBits >= 0 && each.unusedBits < 8;
    };
    if (!unpacker.fitted() || !size || !std::ranges::all_of(checkpoints, liesInFile)) return false;
    for (Checkpoint& checkpoint : checkpoints) add(std::move(checkpoint));
    setSize(*size);
    return true;
  }

 private:
  class Reader;

  const Checkpoint* checkpointBefore(std::uint64_t inflated) const {
    const std::scoped_lock lock(mutex_);
    const auto after = std::ranges::upper_bound(checkpoints_, inflated, {}, &Checkpoint::inflated);
    return after == checkpoints_.begin() ? nullptr : &*std::prev(after);
  }

  bool wantsCheckpointAt(std::uint64_t inflated) const {
    const std::scoped_lock lock(mutex_);
    return inflated >= (checkpoints_.empty() ? 0 : checkpoints_.back().inflated) + kCheckpointSpacing;
  }

  void add(Checkpoint checkpoint) const {
    const std::scoped_lock lock(mutex_);
    if (checkpoints_.empty() || checkpoint.inflated >= checkpoints_.back().inflated + kCheckpointSpacing) {
      checkpoints_.push_back(std::move(checkpoint));
    }
  }

  void add(StreamFault fault) const {
    const std::scoped_lock lock(mutex_);
    // Every reader that passes a fault reports it.
    const bool known = !faults_.empty() && (fault.offset < faults_.back().offset ||
                                            (fault.offset == faults_.back().offset && size_.has_value()) ||
                                            fault.message == faults_.back().message);
    if (!known) faults_.push_back(std::move(fault));
  }

  void setSize(std::uint64_t size) const {
    const std::scoped_lock lock(mutex_);
    size_ = size;
  }

  std::size_t inflateBuffer_;
  mutable std::deque<Checkpoint> checkpoints_;  // only grows, so pointers into it stay valid
};

class InflatingSource::Reader final : public ByteReader {
 public:
  explicit Reader(const InflatingSource& source) : source_(source), storedSize_(source.file().size()) {
    if (inflateInit2(&stream_, wrappedWindowBits()) != Z_OK) throw std::bad_alloc();
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override { inflateEnd(&stream_); }

  Result<std::string_view> read(ByteOffset offset, std::size_t size) override {
    if (offset.value < bufferStart_ || offset.value + size > inflated()) fill(offset.value, size);
    RL_TRY(status_);
    if (offset.value >= inflated()) return std::string_view();
    return std::string_view(buffer_.data(), filled_).substr(offset.value - bufferStart_, size);
  }

  std::uint64_t storedBytesPassed() const override { return consumed_; }

 private:
  static constexpr int kWindowBits = 15;
  static constexpr std::size_t kLargestStep = 1 << 20;
  static constexpr std::size_t kSkipStep = 256 << 10;

  bool gzip() const { return source_.compression() == Compression::Gzip; }
  int wrappedWindowBits() const { return gzip() ? kWindowBits + 16 : kWindowBits; }
  std::uint64_t inflated() const { return bufferStart_ + filled_; }

  /// The stored bytes from `offset` on: a trailer's worth at least, unless the file ends or a read fails.
  std::string_view storedFrom(std::uint64_t offset) {
    constexpr std::uint64_t kLeast = 8;
    const std::uint64_t wanted = std::min(offset + kLeast, storedSize_);
    if (status_ && (offset < inputStart_ || wanted > inputStart_ + input_.size())) {
      const auto input = source_.file().read(offset, kLargestStep, scratch_);
      if (!input) status_ = Failure(input.error());
      input_ = input.value_or("");
      inputStart_ = offset;
    }
    return status_ ? input_.substr(offset - inputStart_) : "";
  }

  void fill(std::uint64_t offset, std::size_t size) {
    if (offset < bufferStart_ || offset > inflated()) {
      const Checkpoint* checkpoint = source_.checkpointBefore(offset);
      if (offset < bufferStart_ || (checkpoint && checkpoint->inflated > inflated())) resume(checkpoint);
    }
    // The buffer grows only as bytes really arrive, so a length that the file cannot back allocates nothing.
    while (status_ && !ended_ && inflated() < offset + size) {
      discardBefore(offset);
      const std::uint64_t missing = offset + size - inflated();
      const std::size_t needed = std::min<std::uint64_t>(missing, offset > inflated() ? kSkipStep : kLargestStep);
      inflateMore(std::max(needed, source_.inflateBuffer_));
    }
  }

  void discardBefore(std::uint64_t offset) {
    const std::size_t count = std::min<std::uint64_t>(offset - bufferStart_, filled_);
    if (count == 0) return;
    std::memmove(buffer_.data(), buffer_.data() + count, filled_ - count);
    bufferStart_ += count;
    filled_ -= count;
  }

  void resume(const Checkpoint* checkpoint) {
    filled_ = 0;
    ended_ = false;
    bufferStart_ = checkpoint ? checkpoint->inflated : 0;
    consumed_ = checkpoint ? checkpoint->stored : 0;
    if (!checkpoint) return beginMember();
    raw_ = true;
    memberStart_ = checkpoint->memberStart;
    memberChecksum_ = checkpoint->memberChecksum;
    inflateReset2(&stream_, -kWindowBits);
    const std::string_view shared = storedFrom(consumed_ - 1);
    if (const int bits = checkpoint->unusedBits; bits != 0 && !shared.empty())
      inflatePrime(&stream_, bits, static_cast<unsigned char>(shared.front()) >> (8 - bits));
    inflateSetDictionary(&stream_, reinterpret_cast<const Bytef*>(checkpoint->window.data()),
                         static_cast<uInt>(checkpoint->window.size()));
  }

  void beginMember() {
    raw_ = false;
    memberStart_ = inflated();
    memberChecksum_ = 0;
    inflateReset2(&stream_, wrappedWindowBits());
  }

  void inflateMore(std::size_t count) {
    const std::size_t goal = filled_ + count;
    if (buffer_.size() < goal) buffer_.resize(goal);
    while (status_ && !ended_ && filled_ < goal) {
      const int status = inflateBlock(goal);
      const bool betweenBlocks = (stream_.data_type & 128) != 0 && (stream_.data_type & 64) == 0;
      if (status == Z_STREAM_END) {
        endMember();
      } else if (status == Z_BUF_ERROR && consumed_ == storedSize_) {
        endEarly();
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        endDamaged(stream_.msg ? stream_.msg : "unreadable data");
      } else if (betweenBlocks && inflated() >= nextCheckpoint_) {
        leaveCheckpoint();
      }
    }
  }

  int inflateBlock(std::size_t goal) {
    auto* const out = reinterpret_cast<Bytef*>(buffer_.data() + filled_);
    const std::string_view input = storedFrom(consumed_);
    const auto offered = static_cast<uInt>(input.size());
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = offered;
    stream_.next_out = out;
    stream_.avail_out = static_cast<uInt>(goal - filled_);
    const int status = inflate(&stream_, Z_BLOCK);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    const auto produced = static_cast<uInt>(stream_.next_out - out);
    consumed_ += offered - stream_.avail_in;
    filled_ += produced;
    if (gzip()) {
      // zlib's own CRC is several times slower, so it is turned off once the header is past.
      if ((stream_.data_type & 128) != 0) inflateValidate(&stream_, 0);
      memberChecksum_ = crc32_gzip_refl(static_cast<std::uint32_t>(memberChecksum_), out, produced);
    } else {
      // After a checkpoint zlib sees no header and so keeps no checksum.
      memberChecksum_ = raw_ ? adler32(memberChecksum_, out, produced) : stream_.adler;
    }
    return status;
  }

  void leaveCheckpoint() {
    nextCheckpoint_ = inflated() + kCheckpointSpacing / 16;
    if (!source_.wantsCheckpointAt(inflated())) return;
    std::string window(std::size_t{1} << kWindowBits, '\0');
    uInt length = 0;
    inflateGetDictionary(&stream_, reinterpret_cast<Bytef*>(window.data()), &length);
    window.resize(length);
    source_.add(
        Checkpoint{inflated(), consumed_, stream_.data_type & 7, memberStart_, memberChecksum_, std::move(window)});
  }

  void endMember() {
    if (raw_ || gzip()) {
      const std::size_t trailerSize = gzip() ? 8 : 4;
      if (!raw_) consumed_ -= trailerSize;  // zlib has passed it unchecked
      if (storedSize_ - consumed_ < trailerSize) return endEarly();
      const char* trailer = storedFrom(consumed_).data();
      if (!status_) return;
      const auto length = static_cast<quint32>(inflated() - memberStart_);
      const bool holds = gzip() ? qFromLittleEndian<quint32>(trailer) == memberChecksum_ &&
                                      qFromLittleEndian<quint32>(trailer + 4) == length
                                : qFromBigEndian<quint32>(trailer) == memberChecksum_;
      if (!holds) return endDamaged("incorrect data check");
      consumed_ += trailerSize;
    }
    const std::string_view rest = storedFrom(consumed_);
    if (!status_) return;
    if (rest.empty()) return end();
    if (!startsMember(rest)) {
      report(false, fmt::format("{} of something else follow the {} stream", countOf(storedSize_ - consumed_, "byte"),
                                name()));
      return end();
    }
    if (!gzip()) report(false, "a second zlib stream starts here; TensorFlow silently ignores every record in it");
    beginMember();
  }

  bool startsMember(std::string_view bytes) const {
    if (gzip()) return bytes.starts_with("\x1f\x8b");
    return bytes.size() >= 2 && (bytes[0] & 0x0f) == Z_DEFLATED && qFromBigEndian<quint16>(bytes.data()) % 31 == 0;
  }

  void endEarly() {
    if (storedSize_ > 0) report(true, fmt::format("the {} stream is cut short; records may be missing", name()));
    end();
  }

  void endDamaged(std::string_view cause) {
    report(false, fmt::format("the {} stream is damaged ({}); the last {} of the file could not be inflated", name(),
                              cause, countOf(storedSize_ - consumed_, "byte")));
    end();
  }

  void end() {
    ended_ = true;
    source_.setSize(inflated());
  }

  std::string_view name() const { return kCompressionNames[source_.compression()]; }
  void report(bool truncated, std::string message) {
    source_.add(StreamFault{truncated, ByteOffset(inflated()), std::move(message)});
  }

  const InflatingSource& source_;
  std::uint64_t storedSize_;
  std::string scratch_;
  std::string_view input_;
  std::uint64_t inputStart_ = 0;
  Result<> status_;  // once a read has failed, the stream is in no state to go on
  z_stream stream_{};
  std::uint64_t consumed_ = 0;
  std::vector<char> buffer_;
  std::uint64_t bufferStart_ = 0;
  std::size_t filled_ = 0;
  std::uint64_t nextCheckpoint_ = 0;  // spares the source's lock at most block boundaries
  std::uint64_t memberStart_ = 0;
  unsigned long memberChecksum_ = 0;
  bool raw_ = false;
  bool ended_ = false;
};

std::unique_ptr<ByteReader> InflatingSource::reader() const {
  return std::make_unique<Reader>(*this);
}

}  // namespace

std::shared_ptr<const ByteSource> makeInflatingSource(StoredFilePtr file, Compression compression,
                                                      std::size_t inflateBuffer) {
  return std::make_shared<InflatingSource>(std::move(file), compression, inflateBuffer);
}

}  // namespace rl
