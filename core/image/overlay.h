#pragma once

#include <optional>
#include <vector>

#include <QImage>
#include <QPointF>
#include <QRectF>
#include <QSet>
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
    std::size_t object = 0;  ///< an Object::index
    std::size_t number = 0;  ///< among that object's
    QSizeF unit;             ///< what `position` is multiplied by to be stored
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

  QSet<QString> hiddenClasses;
  QSet<QString> dimmedClasses;

  static OverlayLayers none() { return {false, false, false, false, false, false, false}; }
};

struct OverlayStyle {
  /// Which boxes get a tag with their name.
  enum class Names {
    All,
    WhereRoom,  ///< not over another tag, nor over much of another box
    IfSparse,   ///< likewise, and none at all if they would crowd the picture
    Pointed,    ///< only the one under the pointer
  };

  OverlayLayers layers;
  double lineWidth = 2;
  int fontPixels = 12;
  Names names = Names::All;
  std::vector<std::size_t> selected;  ///< of Object::index
  std::optional<QPointF> pointer;     ///< the box under it always gets its tag
};

/// Where `box` lies when its image fills `image`. Normalised, and kept within a range that is safe to paint.
QRectF placeBox(const ExactBox& box, const QRectF& image);

/// Paints over an image that fills `image`, and keeps names and stray boxes visible within `bounds`.
void paintOverlay(QPainter& painter, const Overlay& overlay, const QRectF& image, const QRectF& bounds,
                  const ClassColours& colours, const OverlayStyle& style);

}  // namespace rl
