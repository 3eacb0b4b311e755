#pragma once

#include "core/io/cache.h"
#include "core/layout/picture.h"
#include "core/vision/model/backbone.h"

namespace rl::vision {

/// How a dataset's images are shown to the model.
struct Framing {
  int side = 0;               ///< in patches, of a square of the same area
  bool keepsPatches = false;  ///< or else an image is one thing, with a single patch that sums it up

  /// `sizes` are the sides of squares as large as the boxes, as shares of their images.
  static Framing forBoxes(std::vector<float> sizes);
  /// The columns and rows of patches for an image of this size.
  QSize gridFor(QSize pixels) const;

  bool operator==(const Framing&) const = default;
};

/// What the model makes of one image, in a byte for each value.
struct Features {
  QSize grid;
  Row whole;
  MatrixOf<std::int8_t> levels;  ///< a row for each patch
  Eigen::VectorXf steps;

  Row patch(Index at) const { return steps[at] * levels.row(at).cast<float>(); }
  Matrix patches() const { return steps.asDiagonal() * levels.cast<float>(); }

  std::string toBytes() const;
  static std::optional<Features> fromBytes(std::string_view bytes);
};

/// Thread-safe.
struct FeatureReader {
  std::shared_ptr<const Backbone> backbone;
  std::shared_ptr<const Cache> cache;  ///< may be null
  Framing framing;

  /// Nothing if the record has no image that can be decoded. The cache knows images by their pixels alone.
  Result<std::optional<Features>> read(const RecordContext& record, const Job& job) const;
};

}  // namespace rl::vision
