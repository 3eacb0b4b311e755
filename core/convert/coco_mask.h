#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <QImage>

#include "core/base/result.h"

namespace rl {

/// One object's "segmentation", kept in about a quarter of the bytes that its JSON takes. It is drawn pixel for pixel
/// as pycocotools draws it.
class CocoMask {
 public:
  /// `coordinates` are x, y, x, y… in pixels. The mask is the union of its polygons.
  Result<> addPolygon(std::span<const double> coordinates);
  /// The lengths of alternate runs of 0 and 1, down each column in turn; as numbers, or as COCO's compressed text.
  void setRuns(std::span<const double> runs);
  void setRuns(std::string text);

  bool empty() const { return packed_.empty(); }
  /// Eight bits a pixel, holding 0 and 1. Fails if the runs are for another size.
  Result<QImage> draw(QSize size) const;

 private:
  std::string packed_;  // compressed runs; or polygons in the same code, each followed by a space
  bool isRuns_ = false;
};

/// COCO's compressed text for the pixels of an 8-bit image that are not 0.
std::string compressedRunsOf(const QImage& mask);

}  // namespace rl
