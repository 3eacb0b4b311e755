#include "ui/grid/record_grid.h"

#include "ui/grid/tile_painter.h"

namespace rl::ui {
namespace {

constexpr int kGridMargin = 6;
constexpr int kNarrowestTile = 84;
constexpr int kWidestTile = 640;
constexpr QSize kStripCell(112, 90);

}  // namespace

RecordGrid::RecordGrid(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader,
                       Shape shape)
    : RecordView(data, analysis, list, loader, shape == Shape::Grid ? Qt::Vertical : Qt::Horizontal), shape_(shape) {
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(shape == Shape::Grid ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  setAccessibleName(shape == Shape::Grid ? tr("Grid of records") : tr("Filmstrip"));
  if (shape == Shape::Filmstrip) {
    setFixedHeight(kStripCell.height() + 4);
    setFocusPolicy(Qt::NoFocus);
  }
}

void RecordGrid::setLayers(OverlayLayers layers) {
  layers_ = layers;
  viewport()->update();
}

void RecordGrid::setTileWidth(int width) {
  tileWidth_ = std::clamp(width, kNarrowestTile, kWidestTile);
  rearrange();
}

void RecordGrid::zoom(int direction) {
  setTileWidth((viewport()->width() - 2 * kGridMargin) / std::max(1, arrangement().perLine - direction));
}

RecordView::Arrangement RecordGrid::arrangement() const {
  constexpr int kFrame = TilePainter::kGap + 2 * TilePainter::kPadding;
  if (shape_ == Shape::Filmstrip) return {kStripCell, 1, 2, kStripCell.width() - kFrame};
  const int room = std::max(viewport()->width() - 2 * kGridMargin, kNarrowestTile);
  const int columns = std::max(1, (room + tileWidth_ / 2) / tileWidth_);
  const int picture = room / columns - kFrame;
  // Sizes are rounded up, or resizing the window by a pixel would load every thumbnail again.
  return {{picture + kFrame, picture * 3 / 4 + kFrame + TilePainter::kCaptionHeight},
          columns,
          kGridMargin,
          (picture + 31) / 32 * 32};
}

void RecordGrid::paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) {
  const TileState state{.id = id,
                        .selected = list_.selection().contains(id),
                        .current = list_.current() == id,
                        .reviewed = data_.history().reviewed->contains(id),
                        .captioned = shape_ == Shape::Grid,
                        .findings = analysis_.findings() ? analysis_.findings()->of(id) : std::vector<Finding>()};
  TilePainter(painter, analysis_.colours(), layers_).paint(rect, state, summary);
}

}  // namespace rl::ui
