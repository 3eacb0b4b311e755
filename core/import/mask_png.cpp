#include "core/import/mask_png.h"

#include <zlib.h>

#include <QtEndian>

namespace rl {
namespace {

std::string pngNumber(std::size_t number) {
  std::string bytes(sizeof(quint32), '\0');
  qToBigEndian(static_cast<quint32>(number), bytes.data());
  return bytes;
}

std::string pngChunk(std::string_view type, const std::string& data) {
  const std::string covered = std::string(type) + data;
  return pngNumber(data.size()) + covered +
         pngNumber(crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()));
}

Result<std::string> deflateRuns(std::string bytes) {
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, kMemoryLevel, Z_RLE) != Z_OK)
    return fail("out of memory");
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) return fail("cannot compress a mask");
  return packed;
}

}  // namespace

Result<std::string> encodeMaskPng(const QImage& mask) {
  using namespace std::string_literals;
  const auto width = static_cast<std::size_t>(mask.width());
  const auto height = static_cast<std::size_t>(mask.height());
  std::string rows;
  rows.reserve((width + 1) * height);
  for (int y = 0; y < mask.height(); ++y) {
    rows += '\0';  // no filter
    rows.append(reinterpret_cast<const char*>(mask.constScanLine(y)), width);
  }
  RL_ASSIGN(const std::string packed, deflateRuns(std::move(rows)));
  const std::string eightBitGrey = "\x08\0\0\0\0"s;
  return "\x89PNG\r\n\x1a\n" + pngChunk("IHDR", pngNumber(width) + pngNumber(height) + eightBitGrey) +
         pngChunk("IDAT", packed) + pngChunk("IEND", "");
}

}  // namespace rl
