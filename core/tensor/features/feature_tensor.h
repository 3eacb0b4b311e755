#pragma once

#include "core/tensor/encodings/variant.h"
#include "core/tensor/features/siblings.h"

namespace rl {

struct FeatureTensor {
  RaggedTensor tensor;
  TensorFormat format;  ///< with everything filled in that could be worked out
  SerializedKind kind = SerializedKind::Dense;

  /// Whether it is a vector only because nothing gives it a shape.
  bool isShapeless() const;
};

/// Reads the feature `format.key`, or the whole record if that is empty and the record is no Example. What the format
/// leaves open comes from the bytes themselves, then from sibling features; a dtype that is still unknown is guessed.
/// Errors name the key.
Result<FeatureTensor> readTensor(const TensorPlace& place, TensorFormat format);

/// "float32 40 × 56 × 48" or "ragged [[1, 2], []]" for a serialized tensor, and nothing for other bytes.
std::optional<std::string> summarizeSerialized(std::string_view bytes);

}  // namespace rl
