#include "ui/volume/slice_board.h"

#include <QKeyEvent>

#include "ui/theme/widgets.h"

namespace rl::ui {

SliceBoard::SliceBoard() {
  named(this, "slices", tr("Slices of the volume"));
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(300, 90);
  for (int axis = 0; axis < 3; ++axis) {
    SlicePane* pane = panes_[axis] = new SlicePane(axis);
    pane->setParent(this);
    const SliceView* view = &pane->view();
    connect(&pane->slider(), &QSlider::valueChanged, this,
            [this, axis](int slice) { stepAlong(axis, slice - crosshair()[axis]); });
    connect(view, &SliceView::stepped, this, [this, axis](int slices) { stepAlong(axis, slices); });
    connect(view, &SliceView::picked, this, [this, axis](const Voxel& voxel) { pick(axis, voxel); });
    connect(view, &SliceView::zoomChanged, this, &SliceBoard::zoomChanged);
    connect(view, &SliceView::pointed, this, [this, view](std::optional<QPoint> cell) {
      Q_EMIT pointed(cell && !marks_.projected ? std::optional(view->voxelOf(*cell)) : std::nullopt);
    });
  }
}

void SliceBoard::setVolume(const ShadedVolume& shaded, bool projected) {
  if (shaded.volume != shaded_.volume || shaded.channel != shaded_.channel || projected != marks_.projected) {
    task_.drop();
    projections_.reset();
  }
  shaded_ = shaded;
  marks_.projected = projected;
  if (!shaded.volume) {
    for (SlicePane* pane : panes_) pane->view().setSlice({}, {}, {});
    return;
  }
  if (const Voxel& size = shaded.volume->voxels.size(); std::exchange(size_, size) != size)
    marks_.crosshair = {size[0] / 2, size[1] / 2, size[2] / 2};
  toDraw_.set();
  showMarks();
  redraw();
}

void SliceBoard::setPatches(const std::optional<PatchGrid>& grid, std::optional<std::int64_t> chosen) {
  marks_.patches = grid;
  marks_.chosenPatch = chosen;
  showMarks();
}

void SliceBoard::setCrosshairShown(bool shown) {
  marks_.showsCrosshair = shown;
  showMarks();
}

void SliceBoard::moveCrosshair(Voxel voxel) {
  if (!shaded_.volume) return;
  for (int axis = 0; axis < 3; ++axis) {
    voxel[axis] = std::clamp<std::int64_t>(voxel[axis], 0, size_[axis] - 1);
    if (voxel[axis] != marks_.crosshair[axis] && !marks_.projected) toDraw_.set(axis);
  }
  marks_.crosshair = voxel;
  showMarks();
  redraw();
}

void SliceBoard::pick(int axis, const Voxel& voxel) {
  active_ = axis;
  moveCrosshair(voxel);
  Q_EMIT crosshairMoved();
}

void SliceBoard::stepAlong(int axis, std::int64_t slices) {
  Voxel voxel = crosshair();
  voxel[axis] += slices;
  pick(axis, voxel);
}

void SliceBoard::showMarks() {
  for (int axis = 0; axis < 3; ++axis) {
    panes_[axis]->view().setMarks(marks_);
    panes_[axis]->showPlace(marks_.crosshair[axis], size_[axis], marks_.projected, axis == active_);
  }
}

Result<SliceBoard::Drawn> SliceBoard::draw(const ShadedVolume& shaded, const SliceMarks& marks, std::bitset<3> axes,
                                           std::shared_ptr<const Projections> projections, const Job& job) {
  const RecordVolume& volume = *shaded.volume;
  if (marks.projected && !projections) {
    Projections made;
    RL_ASSIGN(made.voxels, volume.voxels.projections(shaded.channel, job));
    if (volume.labels) {
      RL_ASSIGN(made.labels, volume.labels->projections(0, job));
    }
    projections = std::make_shared<Projections>(std::move(made));
  }
  Drawn drawn{.projections = projections};
  for (int axis = 0; axis < 3; ++axis) {
    if (!axes[axis]) continue;
    const std::int64_t index = marks.crosshair[axis];
    drawn.images[axis] =
        shade(projections ? projections->voxels[axis] : volume.voxels.slice(axis, index, shaded.channel), shaded.window,
              shaded.map);
    if (const Volume* labels = shaded.labels())
      drawn.labels[axis] = volume.maskOf(projections ? (*projections->labels)[axis] : labels->slice(axis, index, 0));
  }
  return drawn;
}

void SliceBoard::redraw() {
  if (toDraw_.none() || !shaded_.volume) return;
  task_.whenIdle([this] {
    const std::bitset<3> axes = std::exchange(toDraw_, {});
    task_.run([shaded = shaded_, marks = marks_, axes,
               known = projections_](Job& job) { return draw(shaded, marks, axes, known, job); },
              [this, axes](const Drawn& drawn) {
                for (int axis = 0; axis < 3; ++axis) {
                  if (axes[axis])
                    panes_[axis]->view().setSlice(drawn.images[axis], drawn.labels[axis], shaded_.colours);
                }
                projections_ = drawn.projections;
              });
  });
}

void SliceBoard::zoomTo(double scale) {
  for (SlicePane* pane : panes_) pane->view().zoomTo(scale, pane->view().crosshairCell());
}

void SliceBoard::fit() {
  for (SlicePane* pane : panes_) pane->view().fit();
}

/// In a row where the board is low, and else the first slice large beside the other two.
void SliceBoard::resizeEvent(QResizeEvent* /*event*/) {
  constexpr int kGap = 10;
  if (width() > height() * 2.1) {
    const int each = (width() - 2 * kGap) / 3;
    for (int axis = 0; axis < 3; ++axis) panes_[axis]->setGeometry(axis * (each + kGap), 0, each, height());
    return;
  }
  const int large = (width() - kGap) * 3 / 5;
  const int half = (height() - kGap) / 2;
  panes_[0]->setGeometry(0, 0, large, height());
  for (const int axis : {1, 2})
    panes_[axis]->setGeometry(large + kGap, (axis - 1) * (half + kGap), width() - large - kGap, half);
}

void SliceBoard::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_X) return pick((active_ + 1) % 3, crosshair());
  const std::int64_t distance = event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
  Voxel voxel = crosshair();
  voxel[active_] += distance * pageStepOf(event->key());
  voxel[columnAxisOf(active_)] += distance * arrowOf(event->key()).x();
  voxel[rowAxisOf(active_)] += distance * arrowOf(event->key()).y();
  voxel == crosshair() ? event->ignore() : pick(active_, voxel);
}

}  // namespace rl::ui
