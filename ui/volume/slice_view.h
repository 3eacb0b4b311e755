#pragma once

#include <QLabel>
#include <QSlider>

#include "core/image/overlay.h"
#include "core/layout/record_volume.h"
#include "core/tensor/volumes/patches.h"
#include "core/tensor/volumes/shading.h"
#include "ui/tensor/plane_view.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// A volume, and how the user has chosen to see it. Workers get a copy.
struct ShadedVolume {
  std::shared_ptr<const RecordVolume> volume;
  std::int64_t channel = 0;
  ValueWindow window;
  ColourMap map = ColourMap::Grey;
  bool labelled = true;
  ClassColours colours;

  /// Null if there are none to show.
  const Volume* labels() const { return labelled && volume->labels ? &*volume->labels : nullptr; }
  bool operator==(const ShadedVolume&) const = default;
};

/// What is drawn over all three slices.
struct SliceMarks {
  Voxel crosshair{};
  bool showsCrosshair = true;
  bool projected = false;
  std::optional<PatchGrid> patches;
  std::optional<std::int64_t> chosenPatch;
};

/// One of a volume's three slices. A click or a drag moves the crosshair, and the wheel goes through the slices; with
/// Ctrl it zooms, and the other buttons pan.
class SliceView : public PlaneView {
  Q_OBJECT

 public:
  explicit SliceView(int axis);

  void setSlice(QImage image, std::optional<Overlay::Mask> labels, ClassColours colours);
  void setMarks(const SliceMarks& marks);
  /// The voxel of this slice that a cell shows.
  Voxel voxelOf(QPoint cell) const;
  QPointF crosshairCell() const;

 Q_SIGNALS:
  void picked(const rl::Voxel& voxel);
  void stepped(int slices);

 protected:
  void paintOver(QPainter& painter) const override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  QRectF latticeCells() const;
  void paintLabelEdges(QPainter& painter) const;
  void paintUncovered(QPainter& painter) const;
  void paintLattice(QPainter& painter) const;
  void paintChosenPatch(QPainter& painter) const;
  void paintCrosshair(QPainter& painter) const;

  int axis_;
  Overlay overlay_;
  ClassColours classColours_;
  SliceMarks marks_;
  int wheelRest_ = 0;
};

/// A SliceView under its axis's name and a slider.
class SlicePane : public QWidget {
  Q_OBJECT

 public:
  explicit SlicePane(int axis);

  SliceView& view() const { return *view_; }
  QSlider& slider() const { return *slider_; }
  /// `active` marks the pane that the keys go to.
  void showPlace(std::int64_t index, std::int64_t size, bool projected, bool active);

 private:
  int axis_;
  QLabel* title_ = makeLabel({}, "muted");
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  SliceView* view_;
};

/// The stripes that stand for padding.
QBrush paddingBrush();

}  // namespace rl::ui
