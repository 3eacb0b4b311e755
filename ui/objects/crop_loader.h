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

/// Cuts crops in the background, into a cache that is bounded in bytes. Each request replaces the one before.
class CropLoader : public QObject {
  Q_OBJECT

 public:
  /// Null unless it is of the box as `catalog` has it. Valid until the event loop runs again.
  const Crop* find(const Catalog& catalog, ObjectRef object) const;
  /// The most urgent first. `side` is in device pixels.
  void request(const CatalogPtr& catalog, const std::vector<ObjectRef>& objects, int side);
  void clear();
  qsizetype cachedBytes() const { return cache_.totalCost(); }

 Q_SIGNALS:
  void loaded();

 private:
  QCache<quint64, Crop> cache_{96 << 20};
  std::vector<ObjectRef> requested_;  // sorted
  CatalogPtr requestedOf_;
  ResultGate gate_;  // a crop that an earlier request has cut is still good
  Task task_;
};

}  // namespace rl::ui
