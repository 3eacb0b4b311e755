#include "ui/volume/patch_gallery.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kPatchSide = 54;
constexpr int kPatchMargin = 3;

}  // namespace

PatchGallery::PatchGallery() : CellView(Qt::Vertical) {
  named(this, "patchGallery", tr("Patches"));
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setMinimumHeight(kPatchSide + 2 * kPatchMargin);
}

void PatchGallery::setPatches(const ShadedVolume& shaded, const std::optional<PatchGrid>& grid, std::int64_t plane,
                              std::optional<std::int64_t> patch) {
  if (!grid || !grid_ || grid->outputShape() != grid_->outputShape()) {
    task_.drop();
    tiles_.clear();
  }
  shaded_ = shaded;
  grid_ = grid;
  plane_ = plane;
  chosen_ = patch ? std::optional(ViewRow(*patch)) : std::nullopt;
  requested_ = {};
  rearrange();
  showCurrent();
}

CellView::Arrangement PatchGallery::arrangement() const {
  const QSize plane =
      grid_ ? QSize(static_cast<int>(grid_->axis(2).kernel), static_cast<int>(grid_->axis(1).kernel)) : QSize(1, 1);
  const QSize cell =
      plane.scaled(kPatchSide, kPatchSide, Qt::KeepAspectRatio).expandedTo({12, 12}) + QSize(2, 2) * kPatchMargin;
  return {.cell = cell, .perLine = std::max(1, viewport()->width() / cell.width())};
}

QRect PatchGallery::tileRect(std::int64_t patch) const {
  return cellRect(ViewRow(patch)).marginsRemoved({kPatchMargin, kPatchMargin, kPatchMargin, kPatchMargin});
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

void PatchGallery::request(const std::vector<ViewRow>& /*rows*/, int /*side*/) {
  if (std::exchange(requested_, visibleRows()) == visibleRows()) return;
  const auto cutAll = [shaded = shaded_, grid = *grid_, plane = plane_, rows = requested_] {
    Tiles tiles;
    for (ViewRow row = rows.first; row < rows.second; ++row) tiles[row.value] = cut(shaded, grid, row.value, plane);
    return tiles;
  };
  task_.whenIdle([this, cutAll] {
    task_.run(cutAll, [this](Tiles tiles) {
      tiles_ = std::move(tiles);
      viewport()->update();
    });
  });
}

void PatchGallery::paintRow(QPainter& painter, const QRect& /*rect*/, ViewRow row) {
  const QRectF place = tileRect(row.value);
  painter.fillRect(place, colours().well);
  if (const auto found = tiles_.find(row.value); found != tiles_.end()) {
    const Tile& tile = found->second;
    painter.fillRect(place, paddingBrush());
    painter.setClipRect(QTransform(place.width(), 0, 0, place.height(), place.x(), place.y()).mapRect(tile.inside));
    painter.drawImage(place, tile.image);
    paintOverlay(painter, tile.overlay, place, place, shaded_.colours, {});
    painter.setClipping(false);
  }
  painter.setPen(row == chosen_ ? QPen(colours().accent, 3, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin)
                                : QPen(colours().border));
  painter.drawRect(row == chosen_ ? place.adjusted(-2, -2, 1, 1) : place.adjusted(-1, -1, 0, 0));
}

QString PatchGallery::tipFor(ViewRow row) const {
  return tr("Patch %1").arg(qs(formatList(grid_->placeOf(row.value))));
}

void PatchGallery::pick(ViewRow row, Pick /*how*/) {
  Q_EMIT chosen(std::clamp<std::int64_t>(row.value, 0, cellCount() - 1));
}

void PatchGallery::resizeEvent(QResizeEvent* event) {
  CellView::resizeEvent(event);
  showCurrent();
}

void PatchGallery::keyPressEvent(QKeyEvent* event) {
  const int planes = pageStepOf(event->key());
  planes == 0 ? CellView::keyPressEvent(event) : Q_EMIT planeStepped(planes);
}

}  // namespace rl::ui
