#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/tensor/tensor.h"

/// What bytes and flat lists most likely are, where nothing records it. Pictures and volumes are smooth, so the reading
/// under which neighbouring values differ least is the likeliest. Each looks at a bounded sample.
namespace rl {

struct ElementGuess {
  DType dtype = DType::UInt8;
  ByteOrder order = ByteOrder::Little;
};

/// `width` is the bytes of one element, where a shape tells it.
ElementGuess guessElement(std::string_view bytes, std::optional<std::int64_t> width);

struct ShapeCandidate {
  Shape shape;
  bool isVolume = false;
  bool convincing = false;  ///< the values do repeat at its row and plane lengths
};

/// Shapes of pictures and volumes that have just this many values, the likeliest first.
std::vector<ShapeCandidate> shapeCandidates(const Tensor& values);

/// How much values differ from those `lag` further on: about 1 if they are unrelated, and near 0 if they are alike.
double roughnessAt(const Tensor& values, std::int64_t lag);

}  // namespace rl
