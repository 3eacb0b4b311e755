#include "core/container/array_record/riegeli.h"

#include <brotli/decode.h>
#include <google/protobuf/io/coded_stream.h>
#include <highwayhash/c_bindings.h>
#include <snappy.h>
#include <zstd.h>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/base/text.h"

namespace rl::riegeli {
namespace {

constexpr std::uint64_t kUsableBytes = kBlockBytes - kBlockHeaderBytes;

Failure spoilt(std::string_view what) {
  return fail({ErrorCode::Damaged}, "{}", what);
}

std::uint64_t wordAt(std::string_view bytes, std::size_t index) {
  return bytes.size() < index * 8 + 8 ? 0 : qFromLittleEndian<quint64>(bytes.data() + index * 8);
}

/// The place after `size` bytes of chunks from `start` on.
std::uint64_t placeAfter(std::uint64_t start, std::uint64_t size) {
  return start + size + (size + (start + kUsableBytes - 1) % kBlockBytes) / kUsableBytes * kBlockHeaderBytes;
}

/// `size` bytes of the chunk at `start`, without the blocks' headers.
Result<std::string> readAcrossBlocks(const StoredFile& file, std::uint64_t start, std::uint64_t size) {
  if (size > file.size() || placeAfter(start, size) > file.size()) return spoilt("the file ends inside a chunk");
  std::string scratch;
  RL_ASSIGN(std::string_view stored, file.read(start, placeAfter(start, size) - start, scratch));
  std::string bytes;
  bytes.reserve(size);
  for (std::uint64_t at = start; !stored.empty();) {
    const bool isHeader = at % kBlockBytes == 0;
    const std::string_view part = stored.substr(0, isHeader ? kBlockHeaderBytes : kBlockBytes - at % kBlockBytes);
    if (isHeader && (part.size() < kBlockHeaderBytes || wordAt(part, 0) != hashOf(part.substr(8))))
      return spoilt("a block's header fails its checksum");
    if (!isHeader) bytes += part;
    at += part.size();
    stored.remove_prefix(part.size());
  }
  if (bytes.size() != size) return spoilt("a chunk starts inside a block's header");
  return bytes;
}

std::optional<std::uint64_t> takeVarint(std::string_view& bytes) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(std::min<std::size_t>(bytes.size(), 10)));
  std::uint64_t value = 0;
  if (!stream.ReadVarint64(&value)) return std::nullopt;
  bytes.remove_prefix(static_cast<std::size_t>(stream.CurrentPosition()));
  return value;
}

bool inflateInto(std::string& out, char codec, std::string_view stored, std::uint64_t most) {
  if (codec == 0) {
    out = stored;
    return true;
  }
  const auto stated = takeVarint(stored);
  if (!stated || *stated > most) return false;
  out.resize(*stated);
  std::size_t size = out.size();
  if (codec == 'z') return ZSTD_decompress(out.data(), size, stored.data(), stored.size()) == size;
  if (codec == 's') {
    return snappy::GetUncompressedLength(stored.data(), stored.size(), &size) && size == out.size() &&
           snappy::RawUncompress(stored.data(), stored.size(), out.data());
  }
  return codec == 'b' &&
         BrotliDecoderDecompress(stored.size(), reinterpret_cast<const std::uint8_t*>(stored.data()), &size,
                                 reinterpret_cast<std::uint8_t*>(out.data())) == BROTLI_DECODER_RESULT_SUCCESS &&
         size == out.size();
}

bool decodeChunk(const ChunkHeader& header, std::string_view data, Chunk& chunk) {
  if (data.empty() || header.records > limits::kRecords) return false;
  const char codec = data.front();
  data.remove_prefix(1);
  const auto bytesOfSizes = takeVarint(data);
  std::string sizes;
  if (!bytesOfSizes || *bytesOfSizes > data.size() ||
      !inflateInto(sizes, codec, data.substr(0, *bytesOfSizes), std::min(header.records * 10, limits::kRecordBytes)) ||
      !inflateInto(chunk.bytes, codec, data.substr(*bytesOfSizes), header.decodedBytes))
    return false;
  std::string_view values = chunk.bytes;
  for (std::string_view rest = sizes; !rest.empty();) {
    const auto size = takeVarint(rest);
    if (!size || *size > values.size()) return false;
    chunk.records.push_back(values.substr(0, *size));
    values.remove_prefix(*size);
  }
  return values.empty() && chunk.records.size() == header.records;
}

}  // namespace

std::uint64_t ChunkHeader::end(std::uint64_t start) const {
  // A chunk is as long as it has records at least, so that a record's place can be a number. None starts just inside a
  // block.
  const std::uint64_t least = start + records;
  const std::uint64_t inBlock = least % kBlockBytes;
  return std::max(placeAfter(start, kChunkHeaderBytes + dataBytes),
                  inBlock == 0 || inBlock > kBlockHeaderBytes ? least : least - inBlock + kBlockHeaderBytes + 1);
}

std::uint64_t hashOf(std::string_view bytes) {
  alignas(32) static constexpr HHKey kKey{0x2f696c6567656952, 0x0a7364726f636572, 0x2f696c6567656952,
                                          0x0a7364726f636572};
  return HighwayHash64(kKey, bytes.data(), bytes.size());
}

Result<ChunkHeader> readHeader(const StoredFile& file, std::uint64_t start) {
  RL_ASSIGN(const std::string bytes, readAcrossBlocks(file, start, kChunkHeaderBytes));
  if (wordAt(bytes, 0) != hashOf(std::string_view(bytes).substr(8)))
    return spoilt("a chunk's header fails its checksum");
  if (wordAt(bytes, 1) > file.size()) return spoilt("the file ends inside a chunk");
  return ChunkHeader{.dataBytes = wordAt(bytes, 1),
                     .dataHash = wordAt(bytes, 2),
                     .type = static_cast<ChunkType>(bytes[24]),
                     .records = wordAt(bytes, 3) >> 8,
                     .decodedBytes = wordAt(bytes, 4)};
}

Result<> readChunk(const StoredFile& file, std::uint64_t start, Chunk& chunk) {
  chunk.records.clear();
  RL_ASSIGN(const ChunkHeader header, readHeader(file, start));
  if (header.type == ChunkType::Transposed)
    return fail("it is an ArrayRecord file with transposed chunks; write it again without the option transpose");
  if (std::max(header.decodedBytes, header.dataBytes) > limits::kRecordBytes)
    return fail({ErrorCode::PastLimit}, "its chunk is past the limit of {}", formatByteLimit(limits::kRecordBytes));
  RL_ASSIGN(const std::string bytes, readAcrossBlocks(file, start, kChunkHeaderBytes + header.dataBytes));
  const std::string_view data = std::string_view(bytes).substr(kChunkHeaderBytes);
  if (hashOf(data) != header.dataHash) return spoilt("its chunk fails its checksum");
  if (header.type == ChunkType::Simple && decodeChunk(header, data, chunk)) return {};
  chunk.records.clear();
  return spoilt("its chunk cannot be decoded");
}

}  // namespace rl::riegeli
