#include "core/image/wrapping.h"

#include <google/protobuf/io/tokenizer.h>
#include <re2/re2.h>

#include "core/tensor/encodings/inflate.h"

namespace rl {
namespace {

constexpr std::size_t kOpeningBytes = 256;

/// Pickles and NumPy's files put their own header before the bytes, and some put more after them.
std::string enclosedFile(std::string_view bytes) {
  for (const auto& [opening, closing] : {std::pair<std::string_view, std::string_view>("\xff\xd8\xff", "\xff\xd9"),
                                         {"\x89PNG", "IEND\xae\x42\x60\x82"}}) {
    const std::size_t first = bytes.substr(0, kOpeningBytes).find(opening);
    const std::size_t last = first == std::string_view::npos ? first : bytes.rfind(closing);
    if (last != std::string_view::npos && last > first)
      return std::string(bytes.substr(first, last + closing.size() - first));
  }
  return {};
}

std::string fromLiteral(std::string_view bytes) {
  std::string content;
  google::protobuf::io::Tokenizer::ParseString(std::string(bytes.substr(1)), &content);  // whose escapes are Python's
  return content;
}

/// The one way of undoing that the first bytes allow.
Unwrapped attempt(std::string_view bytes) {
  static const RE2 hex("[[:xdigit:]]+");
  static const RE2 base64(R"((?:b?['"])?(?:data:[\w/+.;=-]*,)?([\w+/\s-]{32,})[='"]*)");
  const auto whole = [&] { return QByteArray::fromRawData(bytes.data(), std::ssize(bytes)); };
  const std::string opening(bytes.substr(0, kOpeningBytes));
  if (RE2::FullMatch(opening, hex)) return {Wrapping::Hex, QByteArray::fromHex(whole()).toStdString()};
  if (re2::StringPiece digits; RE2::FullMatch(opening, base64, &digits)) {
    QByteArray text = whole().mid(digits.data() - opening.data());
    return {Wrapping::Base64, QByteArray::fromBase64(text.replace('-', '+').replace('_', '/')).toStdString()};
  }
  if (bytes.starts_with("b'") || bytes.starts_with("b\"")) return {Wrapping::PythonLiteral, fromLiteral(bytes)};
  if (bytes.starts_with("ÿØ") || bytes.starts_with("\xc2\x89PNG"))
    return {Wrapping::Utf8, QString::fromUtf8(whole()).toLatin1().toStdString()};
  if (bytes.starts_with("\x1f\x8b") || startsLikeZlib(bytes))
    return {Wrapping::Compressed,
            inflateValue(bytes, startsLikeZlib(bytes) ? Compression::Zlib : Compression::Gzip).value_or("")};
  return {Wrapping::Enclosed, enclosedFile(bytes)};
}

}  // namespace

bool isImageFile(std::string_view bytes) {
  const auto header = readImageHeader(bytes);
  return header && (header->format != ImageFormat::Jpeg || !header->size.isEmpty());
}

Unwrapped unwrapImage(std::string_view bytes) {
  static const RE2 path(R"((?i)[^\x00-\x1f]+\.(jpe?g|png|bmp|gif|webp|tiff?))");
  constexpr std::size_t kLongestPath = 4096;
  if (sniffImageFormat(bytes)) return {};
  if (Unwrapped found = attempt(bytes); isImageFile(found.file)) return found;
  if (bytes.starts_with("\ufffd\ufffd\ufffd") || bytes.starts_with("\ufffdPNG")) return {Wrapping::Replaced};
  return {bytes.size() < kLongestPath && RE2::FullMatch(std::string(bytes), path) ? Wrapping::Path : Wrapping::None};
}

}  // namespace rl
