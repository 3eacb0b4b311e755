#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/example/feature.h"
#include "core/image/codec.h"
#include "core/tensor/tensor.h"

namespace rl {

/// The shape of pixels stored without a header. 0 stands for unknown.
struct RawShape {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t channels = 0;
  bool channelsFirst = false;
  bool bgr = false;  ///< blue comes first, as OpenCV has it

  bool operator==(const RawShape&) const = default;
};

/// What `stated` leaves open is taken from a record's own sizes (0 if absent), or else from its list of two or three.
RawShape combineShape(RawShape stated, double height, double width, double channels, std::span<const double> list);

/// `shape` with its channels worked out, if `feature` holds an image of that height and width: as a list of numbers, or
/// as one bytes value of uint8, uint16, float32 or float64 samples.
std::optional<RawShape> fitRawShape(FeatureKind kind, std::uint64_t count, RawShape shape);

/// How many numbers, or bytes of its first value, a feature holds.
std::uint64_t rawCount(const FeatureView& feature);

/// Samples from 0 to 1 or from 0 to 255 are shown as they are, and any others stretched over their range.
Result<DecodedImage> decodeRawPixels(const FeatureView& feature, RawShape shape);

/// The shape of the image that a tensor is: height and width, with up to four channels after or before them, and
/// perhaps a batch of one in front.
std::optional<RawShape> imageShapeOf(Shape shape);

/// Shown by the same rule as raw pixels.
Result<DecodedImage> decodeTensorPixels(const Tensor& tensor, bool bgr = false);

}  // namespace rl
