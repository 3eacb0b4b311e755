#pragma once

#include <cstdint>
#include <vector>

#include "core/image/codec.h"

/// Qt converts and scales large images on the thread pool that it also paints with. The audit runs at a low priority,
/// and the window would wait whenever it held that pool's lock. So these convert in bands, and do their own scaling.
namespace rl {

/// One channel of a picture, row by row.
struct ChannelPlane {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> levels;
};

/// The first three are JPEG's, in which the two of colour are 128 for grey. Roughness is a pixel's larger step in luma
/// to its neighbours on the right and below.
enum class Channel { Luma, Blueness, Redness, Roughness };

/// Each level is the mean of the area of the picture that it covers. The image must have pixels.
ChannelPlane planeOf(const DecodedImage& image, Channel channel, QSize size);

}  // namespace rl
