#include "core/io/byte_source.h"

#include "core/io/inflating_source.h"

namespace rl {
namespace {

class PlainReader final : public ByteReader {
 public:
  explicit PlainReader(std::string_view bytes) : bytes_(bytes) {}

  std::string_view read(ByteOffset offset, std::size_t size) override {
    position_ = std::min<std::uint64_t>(offset.value, bytes_.size());
    return bytes_.substr(position_, size);
  }
  std::uint64_t storedBytesPassed() const override { return position_; }

 private:
  std::string_view bytes_;
  std::uint64_t position_ = 0;
};

class PlainSource final : public ByteSource {
 public:
  using ByteSource::ByteSource;

  Compression compression() const override { return Compression::None; }
  std::unique_ptr<ByteReader> reader() const override { return std::make_unique<PlainReader>(file().bytes()); }
  std::optional<std::uint64_t> size() const override { return file().bytes().size(); }
};

}  // namespace

std::shared_ptr<const ByteSource> makeByteSource(std::shared_ptr<const MappedFile> file, Compression compression,
                                                 std::size_t inflateBuffer) {
  if (compression == Compression::None) return std::make_shared<PlainSource>(std::move(file));
  return std::make_shared<InflatingSource>(std::move(file), compression, inflateBuffer);
}

}  // namespace rl
