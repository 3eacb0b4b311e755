#include "core/tensor/encodings/inflate.h"

#include <zlib.h>

#include "core/base/limits.h"

namespace rl {

bool startsLikeZlib(std::string_view bytes) {
  return bytes.size() >= 8 && bytes[0] == '\x78' && (0x7800 + static_cast<unsigned char>(bytes[1])) % 31 == 0;
}

Result<std::string> inflateValue(std::string_view bytes, Compression kind, bool onlyStart) {
  z_stream stream{};
  if (inflateInit2(&stream, kind == Compression::Gzip ? MAX_WBITS + 16 : MAX_WBITS) != Z_OK)
    return fail("out of memory");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string out;
  std::string chunk(1 << 16, '\0');
  for (int status = Z_OK; status != Z_STREAM_END && (out.empty() || !onlyStart);) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = static_cast<uInt>(chunk.size());
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      return fail("its bytes are not a whole {} stream", kind == Compression::Gzip ? "GZIP" : "ZLIB");
    if (std::cmp_greater(stream.total_out, limits::kTensorBytes)) {
      return fail({ErrorCode::PastLimit}, "its {} inflate past the limit of {}", countOf(bytes.size(), "byte"),
                  formatByteLimit(limits::kTensorBytes));
    }
    out.append(chunk, 0, chunk.size() - stream.avail_out);
  }
  return out;
}

}  // namespace rl
