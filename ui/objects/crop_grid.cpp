#include "ui/objects/crop_grid.h"

#include <QPainter>

namespace rl::ui {
namespace {

constexpr int kCropMargin = 6;
constexpr int kCropFrame = 14;  // the gap and the card's padding, on both sides
constexpr int kCropCaption = 18;

}  // namespace

void paintCrop(QPainter& painter, const QRect& square, const Crop* crop, const QColor& colour, const Tone& tone) {
  painter.fillRect(square, colours().well);
  if (!crop || crop->pixels.isNull()) return;
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(square, toned(crop->pixels, tone));
  const QRect box =
      QTransform(square.width(), 0, 0, square.height(), square.left(), square.top()).mapRect(crop->box).toRect();
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const QRect& around : QRegion(square) - QRegion(box)) painter.fillRect(around, QColor(0, 0, 0, 90));
  painter.setPen(colour);
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(box.adjusted(-1, -1, 0, 0));
}

CropGrid::CropGrid() : CellView(Qt::Vertical) {
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  connect(&crops_, &CropLoader::loaded, this, [this] { viewport()->update(); });
}

void CropGrid::setTone(const Tone& tone) {
  tone_ = tone;
  viewport()->update();
}

void CropGrid::zoom(int direction) {
  cellWidth_ =
      std::clamp((viewport()->width() - 2 * kCropMargin) / std::max(1, arrangement().perLine - direction), 64, 360);
  rearrange();
}

CellView::Arrangement CropGrid::arrangement() const {
  const int room = std::max(viewport()->width() - 2 * kCropMargin, cellWidth_);
  const int columns = (room + cellWidth_ / 2) / cellWidth_;
  const int width = room / columns;
  return {{width, width + kCropCaption}, columns, kCropMargin, (width - kCropFrame + 31) / 32 * 32};
}

void CropGrid::paintRow(QPainter& painter, const QRect& rect, ViewRow row) {
  const auto [title, colour, detail] = captionAt(row);
  const QRect card = rect.adjusted(3, 3, -3, -3);
  const QRect square(card.left() + 4, card.top() + 4, card.width() - 8, card.width() - 8);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  paintCard(painter, card, isSelected(row), currentCell() == row);
  paintCrop(painter, square, crops_.find(*source(), placeAt(row).object), colour, tone_);
  QRect caption(square.left() + 1, square.bottom() + 2, square.width() - 2, kCropCaption);
  painter.setFont(sizedFont(11));
  // In a narrow tile the name gets all the room, since the box's outline has the colour too. Names such as
  // "black-bishop" and "black-king" differ at the end.
  if (painter.fontMetrics().horizontalAdvance(title) + 12 <= caption.width()) {
    paintSwatch(painter, QRectF(caption.left(), caption.center().y() - 3, 8, 8), colour);
    caption.setLeft(caption.left() + 12);
  } else if (painter.fontMetrics().horizontalAdvance(title) > caption.width()) {
    painter.setFont(sizedFont(9));
  }
  const QRect used = paintText(painter, caption, title, colours().text, Qt::AlignLeft, Qt::ElideMiddle);
  if (used.width() + painter.fontMetrics().horizontalAdvance(detail) + 6 < caption.width())
    paintText(painter, caption, detail, colours().faint, Qt::AlignRight);
  painter.restore();
}

void CropGrid::request(const std::vector<ViewRow>& rows, int side) {
  std::vector<CropPlace> places;
  for (const ViewRow row : rows) places.push_back(placeAt(row));
  if (!places.empty()) crops_.request(source(), places, side);
}

}  // namespace rl::ui
