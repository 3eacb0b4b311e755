#include <mutex>

#include <snappy.h>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/base/packer.h"
#include "core/base/text.h"
#include "core/storage/compressed_source.h"

namespace rl {
namespace {

/// Each block inflates by itself, so whichever reader first passes one notes where it lies for the others.
class SnappySource final : public CompressedSource {
 public:
  explicit SnappySource(StoredFilePtr file) : CompressedSource(std::move(file), Compression::Snappy) {}

  std::unique_ptr<ByteReader> reader() const override { return std::make_unique<Reader>(*this); }

  std::string saveCheckpoints() const override {
    const std::scoped_lock lock(mutex_);
    Packer pack;
    pack(blocks_);
    pack(size_);
    return std::move(pack.bytes);
  }

  bool restoreCheckpoints(std::string_view saved) const override {
    std::vector<Block> blocks;
    std::optional<std::uint64_t> size;
    Unpacker unpack(saved);
    unpack(blocks);
    unpack(size);
    if (!unpack.fitted() || blocks.empty() || !size) return false;
    const std::scoped_lock lock(mutex_);
    blocks_ = std::move(blocks);
    size_ = size;
    return true;
  }

 private:
  struct Block {
    std::uint64_t inflated = 0;
    std::uint64_t stored = 0;
  };

  class Reader final : public ByteReader {
   public:
    explicit Reader(const SnappySource& source) : source_(source) {}

    Result<std::string_view> read(ByteOffset offset, std::size_t size) override {
      if (offset.value < start() || offset.value > next_.inflated) {
        next_ = source_.blockBefore(offset.value);
        buffer_.clear();
      }
      for (bool more = true; more && next_.inflated < offset.value + size;) {
        buffer_.erase(0, offset.value - start());
        RL_ASSIGN(more, inflateNext());
      }
      return std::string_view(buffer_).substr(std::min(offset.value, next_.inflated) - start(), size);
    }

    std::uint64_t storedBytesPassed() const override { return next_.stored; }

   private:
    std::uint64_t start() const { return next_.inflated - buffer_.size(); }

    /// False at the end of what can be inflated.
    Result<bool> inflateNext() {
      const std::uint64_t left = source_.file().size() - next_.stored;
      if (left == 0) return source_.end(next_, std::nullopt);
      RL_ASSIGN(const std::string_view header, source_.file().read(next_.stored, 4, scratch_));
      const std::uint64_t length = left < 4 ? 0 : qFromBigEndian<quint32>(header.data());
      const ByteOffset here(next_.inflated);
      if (length + 4 > left)
        return source_.end(next_, StreamFault{true, here, "the snappy stream is cut short; records may be missing"});
      const bool isTooLarge = length > limits::kInflateBufferBytes;
      RL_ASSIGN(const std::string_view block, source_.file().read(next_.stored + 4, isTooLarge ? 0 : length, scratch_));
      std::size_t size = 0;
      const std::size_t before = buffer_.size();
      const bool hasSize = snappy::GetUncompressedLength(block.data(), block.size(), &size) && size / 32 <= length;
      buffer_.resize(before + (hasSize ? size : 0));
      if (!hasSize || !snappy::RawUncompress(block.data(), block.size(), &buffer_[before])) {
        buffer_.resize(before);
        return source_.end(
            next_,
            StreamFault{false, here,
                        fmt::format("the snappy stream is damaged; the last {} of the file could not be inflated",
                                    countOf(left, "byte"))});
      }
      next_ = {next_.inflated + size, next_.stored + 4 + length};
      source_.add(next_);
      return true;
    }

    const SnappySource& source_;
    Block next_;
    std::string buffer_;  // ends where the next block starts
    std::string scratch_;
  };

  Block blockBefore(std::uint64_t offset) const {
    const std::scoped_lock lock(mutex_);
    return *std::prev(std::ranges::upper_bound(blocks_, offset, {}, &Block::inflated));
  }

  void add(Block block) const {
    constexpr std::uint64_t kLeastSpacing = 128 << 10;
    const std::scoped_lock lock(mutex_);
    if (block.inflated >= blocks_.back().inflated + kLeastSpacing) blocks_.push_back(block);
  }

  bool end(Block last, std::optional<StreamFault> fault) const {
    const std::scoped_lock lock(mutex_);
    size_ = last.inflated;
    if (fault) faults_ = {std::move(*fault)};
    return false;
  }

  mutable std::vector<Block> blocks_{Block()};
};

}  // namespace

std::shared_ptr<const ByteSource> makeSnappySource(StoredFilePtr file) {
  return std::make_shared<SnappySource>(std::move(file));
}

}  // namespace rl
