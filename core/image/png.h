#pragma once

#include "core/image/codec.h"

namespace rl {

/// Samples keep their values: no gamma is applied, and palettes and greys of few bits stay indices, as masks need. With
/// `onlyHeader`, it gives no pixels.
Result<DecodedImage> decodePng(std::string_view bytes, bool onlyHeader);

}  // namespace rl
