#pragma once

#include <QCache>
#include <QObject>

#include "core/dataset/catalog/catalog.h"
#include "ui/document/task.h"

namespace rl::ui {

/// A square of the image around one box.
struct Crop {
  QImage pixels;  ///< null if there is no image, or the box is nowhere
  QRectF box;     ///< in fractions of the square
  std::uint64_t revision = 0;
};

/// One of a record's objects; or with `box`, any place in its image, which the object's number only tells from others.
struct CropPlace {
  ObjectRef object;
  std::optional<Box> box;
};

/// Cuts crops in the background, into a cache that is bounded in bytes. Each request replaces the one before.
class CropLoader : public QObject {
  Q_OBJECT

 public:
  /// Null unless it is of the box as `source` has it. Valid until the event loop runs again.
  const Crop* find(const RecordSource& source, ObjectRef object) const;
  /// The most urgent first. `side` is in device pixels.
  void request(const std::shared_ptr<const RecordSource>& source, const std::vector<CropPlace>& places, int side);
  void clear();
  qsizetype cachedBytes() const { return cache_.totalCost(); }

 Q_SIGNALS:
  void loaded();

 private:
  QCache<quint64, Crop> cache_{96 << 20};
  std::vector<ObjectRef> requested_;  // sorted
  std::shared_ptr<const RecordSource> requestedOf_;
  ResultGate gate_;  // a crop that an earlier request has cut is still good
  Task task_;
};

}  // namespace rl::ui
