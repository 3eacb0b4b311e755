#pragma once

#include <optional>
#include <vector>

#include <QImage>
#include <QPointF>
#include <QRectF>
#include <QString>

#include "core/image/box.h"
#include "core/image/class_colours.h"

class QPainter;

namespace rl {

/// What is drawn over one image, as plain shapes. Colours are looked up by label when painting.
struct Overlay {
  struct Object {
    std::size_t index = 0;  ///< among all of the record's objects
    Box box;
    QString label;
  };
  struct Prediction {
    Box box;
    QString label;
    std::optional<double> score;
  };
  struct Keypoint {
    QPointF position;
    bool occluded = false;
    QString label;
  };
  struct Mask {
    QImage values;                ///< 8-bit indices into `labels`
    std::vector<QString> labels;  ///< a null label is not painted
  };

  std::vector<Object> objects;
  std::vector<Keypoint> keypoints;
  std::optional<Mask> instanceMasks;
  std::optional<Mask> classMask;
  std::vector<QString> imageLabels;
  std::vector<Prediction> predictions;  ///< the strongest first
};

struct OverlayLayers {
  bool boxes = true;
  bool names = true;
  bool imageLabels = true;
  bool instanceMasks = true;
  bool classMask = true;
  bool keypoints = true;
  bool predictions = true;

  static OverlayLayers none() { return {false, false, false, false, false, false, false}; }
};

struct OverlayStyle {
  OverlayLayers layers;
  double lineWidth = 2;
  int fontPixels = 12;
  bool onlyNamesThatFit = false;
  std::optional<std::size_t> selected;  ///< an Object::index
};

/// Where `box` lies when its image fills `image`. Normalised, and kept within a range that is safe to paint.
QRectF placeBox(const ExactBox& box, const QRectF& image);

/// Paints over an image that fills `image`, and keeps names and stray boxes visible within `bounds`.
void paintOverlay(QPainter& painter, const Overlay& overlay, const QRectF& image, const QRectF& bounds,
                  const ClassColours& colours, const OverlayStyle& style);

}  // namespace rl
