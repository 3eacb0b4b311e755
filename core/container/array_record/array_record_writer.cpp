#include <google/protobuf/io/coded_stream.h>
#include <zstd.h>

#include <QtEndian>

#include "core/container/array_record/riegeli.h"
#include "core/container/tfrecord/framing.h"

namespace rl::riegeli {
namespace {

std::string varintOf(std::uint64_t value) {
  std::array<std::uint8_t, 10> bytes{};
  return {bytes.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, bytes.data())};
}

/// A protobuf message of these numbers as fields 1, 2 and so on.
std::string messageOf(std::initializer_list<std::uint64_t> numbers) {
  std::string bytes;
  for (std::uint64_t tag = 0; const std::uint64_t number : numbers) bytes += varintOf(tag += 8) + varintOf(number);
  return bytes;
}

/// Little-endian, after their hash.
std::string sealed(std::initializer_list<std::uint64_t> words) {
  std::string bytes(8 + words.size() * 8, '\0');
  qToLittleEndian<quint64>(words.begin(), std::ssize(words), &bytes[8]);
  qToLittleEndian<quint64>(hashOf(std::string_view(bytes).substr(8)), bytes.data());
  return bytes;
}

class ArrayRecordWriter final : public ByteSink {
 public:
  explicit ArrayRecordWriter(std::unique_ptr<ByteSink> file) : file_(std::move(file)) {}

  Result<> write(std::string_view frames) override {
    if (position_ == 0) RL_TRY(putChunk({.type = ChunkType::Signature}, ""));
    while (const auto length = parseHeader(frames)) {
      const std::string_view payload = frames.substr(kHeaderBytes, *length);
      index_.push_back(messageOf({position_, payload.size(), 1}));
      const std::string sizes = packed(varintOf(payload.size()));
      RL_TRY(putChunk({.records = 1, .decodedBytes = payload.size()},
                      'z' + varintOf(sizes.size()) + sizes + packed(payload)));
      frames.remove_prefix(*length + kFramingBytes);
    }
    return {};
  }

  Result<> finish() override {
    RL_TRY(write(""));
    const std::string options = "group_size:1,transpose:false,pad_to_block_boundary:false,zstd:3";
    const std::string about =
        messageOf({1, index_.size(), index_.size()}) + '\x22' + varintOf(options.size()) + options;
    index_.insert(index_.begin(), '\x0a' + varintOf(about.size()) + about);
    const std::string postscript = messageOf({position_, kPostscriptMagic});
    RL_TRY(putPlain(index_));
    RL_TRY(putPlain({postscript, postscript, postscript}));
    return file_->finish();
  }

 private:
  std::string packed(std::string_view bytes) {
    std::string out = varintOf(bytes.size());
    const std::size_t start = out.size();
    out.resize(start + ZSTD_compressBound(bytes.size()));
    const std::size_t size =
        ZSTD_compressCCtx(zstd_.get(), &out[start], out.size() - start, bytes.data(), bytes.size(), 3);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    out.resize(start + size);
    return out;
  }

  /// Uncompressed, and padded to the end of a block.
  Result<> putPlain(const std::vector<std::string>& records) {
    std::string sizes;
    std::string values;
    for (const std::string& record : records) {
      sizes += varintOf(record.size());
      values += record;
    }
    RL_TRY(putChunk({.records = records.size(), .decodedBytes = values.size()},
                    '\0' + varintOf(sizes.size()) + sizes + values));
    std::uint64_t room = (kBlockBytes - position_ % kBlockBytes) % kBlockBytes;
    if (room == 0) return {};
    if (room < kChunkHeaderBytes) room += kBlockBytes - kBlockHeaderBytes;
    return putChunk({.type = ChunkType::Padding}, std::string(room - kChunkHeaderBytes, '\0'));
  }

  Result<> putChunk(ChunkHeader header, std::string_view data) {
    header.dataBytes = data.size();
    const std::uint64_t start = position_;
    const std::uint64_t end = header.end(start);
    const std::string head =
        sealed({data.size(), hashOf(data), header.records << 8 | static_cast<unsigned char>(header.type),
                header.decodedBytes});
    for (std::string_view rest : {std::string_view(head), data}) {
      while (!rest.empty()) {
        const bool isHeader = position_ % kBlockBytes == 0;
        const std::string ofBlock = isHeader ? sealed({position_ - start, end - position_}) : "";
        const std::string_view part = isHeader ? ofBlock : rest.substr(0, kBlockBytes - position_ % kBlockBytes);
        RL_TRY(file_->write(part));
        position_ += part.size();
        rest.remove_prefix(isHeader ? 0 : part.size());
      }
    }
    return {};
  }

  std::unique_ptr<ByteSink> file_;
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::uint64_t position_ = 0;
  std::vector<std::string> index_;
};

}  // namespace

std::unique_ptr<ByteSink> asArrayRecord(std::unique_ptr<ByteSink> file) {
  return std::make_unique<ArrayRecordWriter>(std::move(file));
}

}  // namespace rl::riegeli
