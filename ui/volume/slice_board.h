#pragma once

#include <bitset>

#include "ui/document/task.h"
#include "ui/volume/slice_view.h"

namespace rl::ui {

/// The three slices through the crosshair, or the three maximum projections. They are cut and shaded in the background,
/// which always goes on with the newest wish.
class SliceBoard : public QWidget {
  Q_OBJECT

 public:
  SliceBoard();

  /// The crosshair stays where it is in a volume of the same size. A volume of null empties the board.
  void setVolume(const ShadedVolume& shaded, bool projected);
  void setPatches(const std::optional<PatchGrid>& grid, std::optional<std::int64_t> chosen);
  void setCrosshairShown(bool shown);
  const Voxel& crosshair() const { return marks_.crosshair; }
  void moveCrosshair(Voxel voxel);
  /// Along the axis of the slice that was last used.
  void step(int slices) { stepAlong(active_, slices); }

  double scale() const { return panes_[active_]->view().scale(); }
  void zoomTo(double scale);
  void fit();

 Q_SIGNALS:
  /// By the user, here.
  void crosshairMoved();
  void pointed(std::optional<rl::Voxel> voxel);
  void zoomChanged();

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Projections {
    std::array<Plane, 3> voxels;
    std::optional<std::array<Plane, 3>> labels;
  };
  struct Drawn {
    std::array<QImage, 3> images;  // null for those that were not asked for
    std::array<std::optional<Overlay::Mask>, 3> labels;
    std::shared_ptr<const Projections> projections;
  };

  static Result<Drawn> draw(const ShadedVolume& shaded, const SliceMarks& marks, std::bitset<3> axes,
                            std::shared_ptr<const Projections> projections, const Job& job);
  void pick(int axis, const Voxel& voxel);
  void stepAlong(int axis, std::int64_t slices);
  void showMarks();
  void redraw();

  ShadedVolume shaded_;
  SliceMarks marks_;
  Voxel size_{};
  int active_ = 0;
  std::array<SlicePane*, 3> panes_{};
  std::bitset<3> toDraw_;  // by axis
  std::shared_ptr<const Projections> projections_;
  Task task_;
};

}  // namespace rl::ui
