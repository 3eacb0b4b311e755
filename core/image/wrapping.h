#pragma once

#include "core/image/header.h"

namespace rl {

/// What a writer did to an image file before it stored it. The values up to Path are text.
enum class Wrapping : std::uint8_t {
  None,
  Base64,
  Hex,
  PythonLiteral,  ///< str() of the bytes
  Utf8,           ///< decoded as Latin-1, and encoded again
  Replaced,       ///< decoded as UTF-8, with a replacement for each byte that is none
  Path,
  Compressed,
  Enclosed,  ///< in a pickle, a serialized tensor or the like
  Pixels,    ///< decoded. Only the record's sizes can tell this one
};

inline bool isText(Wrapping wrapping) {
  return wrapping != Wrapping::None && wrapping <= Wrapping::Path;
}

struct Unwrapped {
  Wrapping wrapping = Wrapping::None;
  std::string file;  ///< empty if it is lost
};

/// Tries each way of undoing, and takes the one that gives an image file.
Unwrapped unwrapImage(std::string_view bytes);

/// Raw pixels can begin with a JPEG's three bytes by chance.
bool isImageFile(std::string_view bytes);

}  // namespace rl
