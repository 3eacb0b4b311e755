#include "core/storage/byte_source.h"

namespace rl {
namespace {

class PlainReader final : public ByteReader {
 public:
  explicit PlainReader(const StoredFile& file) : file_(file) {}

  Result<std::string_view> read(ByteOffset offset, std::size_t size) override {
    position_ = std::min(offset.value, file_.size());
    return file_.read(position_, size, scratch_);
  }

  std::uint64_t storedBytesPassed() const override { return position_; }

  void expect(ByteOffset offset, std::uint64_t size) override {
    if (file_.isRemote()) return file_.expect(offset.value, size);  // which reads ahead by itself
    file_.isReadSparsely() ? fetch(offset.value, offset.value + size) : file_.expect(offset.value, size);
  }

 private:
  /// The system no longer reads ahead, so this does, once the reads have long been in sequence.
  void fetch(std::uint64_t from, std::uint64_t end) {
    constexpr std::uint64_t kAhead = 4 << 20;
    if (from < expected_ || from > expected_ + kAhead / 1024) runStart_ = fetched_ = from;
    expected_ = end;
    const std::uint64_t ahead = end - runStart_ > kAhead ? kAhead : 0;
    if (fetched_ >= end + ahead / 2) return;
    file_.expect(fetched_, end + ahead - fetched_);
    fetched_ = end + ahead;
  }

  const StoredFile& file_;
  std::string scratch_;
  std::uint64_t position_ = 0;
  std::uint64_t runStart_ = 0;
  std::uint64_t expected_ = 0;
  std::uint64_t fetched_ = 0;
};

class PlainSource final : public ByteSource {
 public:
  using ByteSource::ByteSource;

  std::unique_ptr<ByteReader> reader() const override { return std::make_unique<PlainReader>(file()); }
  std::optional<std::uint64_t> size() const override { return file().size(); }
};

}  // namespace

std::shared_ptr<const ByteSource> makeByteSource(StoredFilePtr file, Compression compression,
                                                 std::size_t inflateBuffer) {
  if (compression == Compression::None) return std::make_shared<PlainSource>(std::move(file), compression);
  if (compression == Compression::Snappy) return makeSnappySource(std::move(file));
  return makeInflatingSource(std::move(file), compression, inflateBuffer);
}

}  // namespace rl
