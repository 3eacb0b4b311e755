#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <QImage>
#include <QTransform>

#include "core/base/result.h"
#include "core/image/box.h"

namespace rl {

/// One object's "segmentation", kept exactly, and mostly in half of the bytes that its JSON takes. It is drawn pixel
/// for pixel as pycocotools draws it.
class CocoMask {
 public:
  /// `coordinates` are x, y, x, y… The mask is the union of its polygons.
  void addPolygon(std::span<const double> coordinates);
  /// The lengths of alternate runs of 0 and 1, down each column in turn; as numbers, or as COCO's compressed text.
  /// `size` is empty if they come without one.
  void setRuns(std::span<const double> runs, QSize size = {});
  void setRuns(std::string text, QSize size = {});

  bool empty() const { return packed_.empty(); }
  /// Empty for polygons.
  QSize sizeOfRuns() const { return runSize_; }
  void forgetSizeOfRuns() { runSize_ = {}; }
  std::vector<std::vector<double>> polygons() const;

  /// In the units of its polygons, or the pixels of its runs. Nothing if it is empty or cannot be drawn.
  std::optional<ExactBox> bounds() const;

  /// The same shape on an image of `size`, after `move`, which works on fractions of the image. Polygons are measured
  /// against `unit` before that, and runs cover the whole image whatever their size.
  Result<CocoMask> placed(QSizeF unit, const QTransform& move, QSize size) const;
  /// Eight bits a pixel, holding 0 and 1. Fails if the runs are for another size.
  Result<QImage> draw(QSize size) const;
  /// The value of "segmentation".
  std::string json() const;

 private:
  enum class Form : std::uint8_t { Polygons, RunList, RunText };

  std::string packed_;  // compressed runs; or polygons in the same code, each followed by a space
  QSize runSize_;
  Form form_ = Form::Polygons;
};

/// The box around x, y, x, y…, joined with `box` if there is one.
ExactBox boundsOf(std::span<const double> coordinates, std::optional<ExactBox> box = std::nullopt);
/// COCO's compressed text for the pixels of an 8-bit image that are not 0.
std::string compressedRunsOf(const QImage& mask);
double countPixels(const QImage& mask);
/// An 8-bit image at another size, after `move`, which works on fractions of it.
Result<QImage> movedMask(const QImage& mask, const QTransform& move, QSize size);

}  // namespace rl
