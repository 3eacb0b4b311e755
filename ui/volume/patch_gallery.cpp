#include "ui/volume/patch_gallery.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "core/tensor/rows.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"
#include "ui/volume/slice_view.h"

namespace rl::ui {
namespace {

constexpr int kPatchSide = 54;
constexpr int kPatchMargin = 3;

}  // namespace

PatchGallery::PatchGallery() {
  setObjectName("patchGallery");
  setAccessibleName(tr("Patches"));
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setMinimumHeight(kPatchSide + 2 * kPatchMargin);
}

void PatchGallery::setPatches(const ShadedVolume& shaded, const std::optional<PatchGrid>& grid, std::int64_t plane,
                              ClassColours colours) {
  if (!grid || !grid_ || grid->outputShape() != grid_->outputShape()) {
    worker_.abandon();
    tiles_.clear();
  }
  shaded_ = shaded;
  grid_ = grid;
  plane_ = plane;
  classColours_ = std::move(colours);
  updateScrollBar();
  load();
}

void PatchGallery::setChosen(std::optional<std::int64_t> patch) {
  chosen_ = patch;
  const std::int64_t row = patch.value_or(0) / columns();
  verticalScrollBar()->setValue(
      static_cast<int>(std::clamp<std::int64_t>(verticalScrollBar()->value(), row - wholeRows() + 1, row)));
  viewport()->update();
}

QSize PatchGallery::cell() const {
  const QSize plane =
      grid_ ? QSize(static_cast<int>(grid_->axis(2).kernel), static_cast<int>(grid_->axis(1).kernel)) : QSize(1, 1);
  return plane.scaled(kPatchSide, kPatchSide, Qt::KeepAspectRatio).expandedTo({12, 12}) + QSize(2, 2) * kPatchMargin;
}

QRect PatchGallery::tileRect(std::int64_t patch) const {
  const QPoint corner(static_cast<int>(patch % columns()) * cell().width(),
                      static_cast<int>(patch / columns() - verticalScrollBar()->value()) * cell().height());
  return QRect(corner, cell()).marginsRemoved({kPatchMargin, kPatchMargin, kPatchMargin, kPatchMargin});
}

std::optional<std::int64_t> PatchGallery::patchAt(QPoint position) const {
  const std::int64_t row = std::int64_t{verticalScrollBar()->value()} + position.y() / cell().height();
  const int column = position.x() / cell().width();
  const std::int64_t patch = row * columns() + column;
  return column < columns() && patch >= 0 && patch < count() ? std::optional(patch) : std::nullopt;
}

void PatchGallery::updateScrollBar() {
  verticalScrollBar()->setRange(
      0, static_cast<int>(std::max<std::int64_t>(0, (count() + columns() - 1) / columns() - wholeRows())));
  verticalScrollBar()->setPageStep(wholeRows());
}

PatchGallery::Tile PatchGallery::cut(const ShadedVolume& shaded, const PatchGrid& grid, std::int64_t patch,
                                     std::int64_t plane) {
  constexpr std::int64_t kMostPixels = std::int64_t{2} * kPatchSide;
  Voxel corner = grid.cornerOf(patch);
  corner[0] += plane;
  const std::int64_t height = grid.axis(1).kernel;
  const std::int64_t width = grid.axis(2).kernel;
  const std::int64_t step = (std::max(height, width) + kMostPixels - 1) / kMostPixels;
  const auto region = [&](const Volume& volume, std::int64_t channel) {
    return volume.region(0, corner, (height + step - 1) / step, (width + step - 1) / step, step, channel);
  };
  Tile tile{shade(region(shaded.volume->voxels, shaded.channel), shaded.window, shaded.map)};
  if (const Volume* labels = shaded.labels()) tile.overlay.classMask = shaded.volume->maskOf(region(*labels, 0));
  const auto share = [&](int axis, std::int64_t place) {
    return std::clamp(static_cast<double>(place - corner[axis]) / static_cast<double>(grid.axis(axis).kernel), 0.0,
                      1.0);
  };
  if (corner[0] >= 0 && corner[0] < grid.axis(0).size)
    tile.inside = {QPointF(share(2, 0), share(1, 0)),
                   QPointF(share(2, grid.axis(2).size), share(1, grid.axis(1).size))};
  return tile;
}

void PatchGallery::load() {
  viewport()->update();
  stale_ = worker_.busy();
  if (stale_ || count() == 0) return;
  const std::int64_t first = std::int64_t{verticalScrollBar()->value()} * columns();
  const std::int64_t end = std::min(count(), first + std::int64_t{wholeRows() + 1} * columns());
  worker_.run(
      [shaded = shaded_, grid = *grid_, plane = plane_, first, end](Job&) -> Result<Tiles> {
        Tiles tiles;
        for (std::int64_t patch = first; patch < end; ++patch) tiles[patch] = cut(shaded, grid, patch, plane);
        return tiles;
      },
      [this](const Result<Tiles>& tiles) {
        tiles_ = tiles.value_or(Tiles());
        viewport()->update();
        if (stale_) load();
      });
}

void PatchGallery::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colours().panel);
  const std::int64_t first = std::int64_t{verticalScrollBar()->value()} * columns();
  for (std::int64_t patch = first; patch < std::min(count(), first + std::int64_t{wholeRows() + 1} * columns());
       ++patch) {
    const QRectF place = tileRect(patch);
    painter.fillRect(place, colours().well);
    if (const auto found = tiles_.find(patch); found != tiles_.end()) {
      const Tile& tile = found->second;
      painter.fillRect(place, paddingBrush());
      painter.setClipRect(QTransform(place.width(), 0, 0, place.height(), place.x(), place.y()).mapRect(tile.inside));
      painter.drawImage(place, tile.image);
      paintOverlay(painter, tile.overlay, place, place, classColours_, {});
      painter.setClipping(false);
    }
    painter.setPen(patch == chosen_ ? QPen(colours().accent, 3, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin)
                                    : QPen(colours().border));
    painter.drawRect(patch == chosen_ ? place.adjusted(-2, -2, 1, 1) : place.adjusted(-1, -1, 0, 0));
  }
}

bool PatchGallery::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto patch = patchAt(help->pos());
  const Voxel place = patch ? grid_->placeOf(*patch) : Voxel();
  QToolTip::showText(help->globalPos(),
                     patch ? tr("Patch %1").arg(qs(formatIndices({place.begin(), place.end()}))) : "", this);
  return true;
}

void PatchGallery::resizeEvent(QResizeEvent* /*event*/) {
  updateScrollBar();
  if (chosen_) setChosen(chosen_);
  load();
}

void PatchGallery::scrollContentsBy(int /*dx*/, int /*dy*/) {
  load();
}

void PatchGallery::mousePressEvent(QMouseEvent* event) {
  if (const auto patch = patchAt(event->position().toPoint())) Q_EMIT chosen(*patch);
}

void PatchGallery::keyPressEvent(QKeyEvent* event) {
  const auto move = [&](std::int64_t patches) {
    if (count() > 0) Q_EMIT chosen(std::clamp<std::int64_t>(chosen_.value_or(0) + patches, 0, count() - 1));
  };
  switch (event->key()) {
    case Qt::Key_Left: return move(-1);
    case Qt::Key_Right: return move(1);
    case Qt::Key_Up: return move(-columns());
    case Qt::Key_Down: return move(columns());
    case Qt::Key_Home: return move(-count());
    case Qt::Key_End: return move(count());
    case Qt::Key_PageUp: return Q_EMIT planeStepped(-1);
    case Qt::Key_PageDown: return Q_EMIT planeStepped(1);
    default: event->ignore();
  }
}

}  // namespace rl::ui
