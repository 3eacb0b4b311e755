#include "ui/grid/record_grid.h"

#include <QMouseEvent>
#include <QPainter>

namespace rl::ui {
namespace {

constexpr int kGridMargin = 6;
constexpr int kTileGap = 8;
constexpr int kTilePadding = 7;
constexpr int kCaptionHeight = 20;
constexpr int kNarrowestTile = 84;
constexpr int kWidestTile = 640;
constexpr QSize kStripCell(112, 90);

}  // namespace

RecordGrid::RecordGrid(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader,
                       Shape shape)
    : RecordView(data, analysis, list, loader, shape == Shape::Grid ? Qt::Vertical : Qt::Horizontal),
      shape_(shape),
      summaries_(loader) {
  viewport()->setMouseTracking(shape == Shape::Grid);
  connect(&analysis, &Analysis::notesChanged, this, [this] { viewport()->update(); });
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(shape == Shape::Grid ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  setAccessibleName(shape == Shape::Grid ? tr("Grid of records") : tr("Filmstrip"));
  connect(&analysis.predictions(), &PredictionSets::shownChanged, this, [this] { viewport()->update(); });
  if (shape == Shape::Filmstrip) {
    setFixedHeight(kStripCell.height() + 4);
    setFocusPolicy(Qt::NoFocus);
  }
}

bool RecordGrid::viewportEvent(QEvent* event) {
  if (shape_ == Shape::Grid && (event->type() == QEvent::MouseMove || event->type() == QEvent::Leave)) {
    const auto now =
        event->type() == QEvent::Leave ? std::nullopt : std::optional(static_cast<QMouseEvent*>(event)->pos());
    for (const std::optional<QPoint>& place : {std::exchange(pointer_, now), now}) {
      if (const auto row = place ? rowAt(*place) : std::nullopt) viewport()->update(cellRect(*row));
    }
  }
  return RecordView::viewportEvent(event);
}

/// Only over the caption, where it hides no box.
QString RecordGrid::tipFor(ViewRow row) const {
  const RecordSummary* summary = summaries_.find(list_.at(row));
  if (!summary || (pointer_ && pointer_->y() < cellRect(row).bottom() - kCaptionHeight - kTileGap)) return {};
  return (summary->filename + '\n' + shown(remarksOn(analysis_.notes(), list_.at(row)).describe())).trimmed();
}

void RecordGrid::setTone(const Tone& tone) {
  tone_ = tone;
  viewport()->update();
}

void RecordGrid::setLayers(const OverlayLayers& layers) {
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
  constexpr int kFrame = kTileGap + 2 * kTilePadding;
  if (shape_ == Shape::Filmstrip) return {kStripCell, 1, 2, kStripCell.width() - kFrame};
  const int room = std::max(viewport()->width() - 2 * kGridMargin, kNarrowestTile);
  const int columns = std::max(1, (room + tileWidth_ / 2) / tileWidth_);
  const int picture = room / columns - kFrame;
  // Sizes are rounded up, or resizing the window by a pixel would load every thumbnail again.
  return {
      {picture + kFrame, picture * 3 / 4 + kFrame + kCaptionHeight}, columns, kGridMargin, (picture + 31) / 32 * 32};
}

void RecordGrid::paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) {
  const QRect card = rect.adjusted(kTileGap / 2, kTileGap / 2, -kTileGap / 2, -kTileGap / 2);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  paintCard(painter, card, list_.selection().contains(id), list_.current() == id);

  QRect area = card.adjusted(kTilePadding, kTilePadding, -kTilePadding, -kTilePadding);
  if (shape_ == Shape::Grid) {
    paintCaption(painter, {area.left(), area.bottom() - kCaptionHeight + 5, area.width(), kCaptionHeight}, id, summary);
    area.setBottom(area.bottom() - kCaptionHeight);
  }
  if (summary) {
    painter.setOpacity(summary->dropped ? 0.25 : 1);
    paintPicture(painter, area, id, *summary, shape_ == Shape::Grid && area.width() >= 130);
    painter.setOpacity(1);
    paintBadges(painter, area, id, *summary);
  }
  painter.restore();
}

void RecordGrid::paintPicture(QPainter& painter, const QRect& area, RecordId id, const RecordSummary& summary,
                              bool large) const {
  const Picture& picture = summary.picture;
  const QImage& pixels = picture.image.pixels;
  QRect frame = area;
  if (!picture.image.fullSize.isEmpty()) {
    frame.setSize(picture.image.fullSize.scaled(area.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    frame.moveCenter(area.center());
  }
  if (pixels.isNull()) {
    painter.fillRect(frame, summary.damaged ? colours().errorWash : colours().well);
  } else {
    // Tiny images are enlarged as the pixels that they are.
    painter.setRenderHint(QPainter::SmoothPixmapTransform, frame.width() < 2 * pixels.width());
    painter.drawImage(frame, toned(pixels, tone_));
  }
  OverlayLayers layers = layers_;
  layers.names = layers.names && !pixels.isNull();
  layers.imageLabels = layers.imageLabels && area.width() >= 70;
  const auto paint = [&](const Overlay& overlay) {
    paintOverlay(painter, overlay, frame, area.adjusted(-3, -3, 3, 3), analysis_.colours(),
                 {.layers = layers,
                  .lineWidth = 1,
                  .fontPixels = 10,
                  .names = large ? OverlayStyle::Names::IfSparse : OverlayStyle::Names::Pointed,
                  .pointer = pointer_});
  };
  paint(picture.overlay);
  if (auto predictions = analysis_.predictions().shown().shapesOn(id); !predictions.empty())
    paint({.predictions = std::move(predictions)});
  if (pixels.isNull() && large) {
    painter.setFont(sizedFont(11));
    painter.setPen(summary.damaged ? colours().text : colours().muted);
    painter.drawText(area.adjusted(6, 4, -6, -4), Qt::AlignCenter | Qt::TextWordWrap, sentence(picture.problem));
  }
}

void RecordGrid::paintCaption(QPainter& painter, const QRect& area, RecordId id, const RecordSummary* summary) const {
  QFont font = sizedFont(11);
  font.setStyleStrategy(QFont::PreferNoShaping);
  painter.setFont(font);
  painter.setPen(colours().muted);
  QRect rest = area;
  constexpr int kRoomForCount = 110;
  if (summary && summary->objects && area.width() >= kRoomForCount) {
    constexpr int kMark = 7;
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(QRectF(rest.right() - kMark + 0.5, rest.center().y() - 2.5, kMark, kMark));
    const QRect used = paintText(painter, rest.adjusted(0, 0, -kMark - 5, 0), number(*summary->objects),
                                 colours().muted, Qt::AlignRight, Qt::ElideNone);
    rest.setRight(used.left() - 8);
  }
  if (data_.history().reviewed->contains(id)) {
    painter.setPen(QPen(colours().success, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({{0.5, 1}, {3.5, 4}, {9, -2.5}}).translated(rest.left(), rest.center().y()));
    rest.setLeft(rest.left() + 14);
  }
  const bool named = summary && !summary->filename.isEmpty();
  font.setStrikeOut(summary && summary->dropped);
  painter.setFont(font);
  const QString text = named ? summary->filename : tr("Record %1").arg(number(id.value));
  paintText(painter, rest, text, named && !summary->dropped ? colours().text : colours().muted, Qt::AlignLeft,
            Qt::ElideMiddle);
}

void RecordGrid::paintBadges(QPainter& painter, const QRect& area, RecordId id, const RecordSummary& summary) const {
  const std::vector<Finding> findings = analysis_.findings() ? analysis_.findings()->of(id) : std::vector<Finding>();
  const bool compact = shape_ == Shape::Filmstrip || area.width() < 130;
  painter.setFont(sizedFont(11, QFont::DemiBold));
  QPoint corner = area.topRight() + QPoint(-3, 4);
  // Badges lie on photos, so they have the same colours in both themes.
  const auto badge = [&](const QString& mark, const QString& word, QRgb colour) {
    const QString text = compact ? (mark.isEmpty() ? word.left(1).toUpper() : mark) : (mark + ' ' + word).trimmed();
    const int width = std::max(17, painter.fontMetrics().horizontalAdvance(text) + (compact ? 0 : 14));
    const QRect pill(corner - QPoint(width, 0), QSize(width, 17));
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(colour));
    painter.drawRoundedRect(pill, 8.5, 8.5);
    painter.setPen(inkOn(QColor(colour)));
    painter.drawText(pill, Qt::AlignCenter, text);
    corner.ry() += 20;
  };
  if (summary.dropped) return badge({}, tr("dropped"), 0xc3c9d4);
  if (summary.damaged) badge(severityMark(Severity::Error), tr("damaged"), 0xff7b7b);
  if (!summary.damaged && !findings.empty()) {
    constexpr std::array<QRgb, 3> kOfSeverity{0xff7b7b, 0xf5b73b, 0xc3c9d4};
    const Severity gravest = std::ranges::min(findings, {}, &Finding::severity).severity();
    badge(severityMark(gravest),
          number(static_cast<std::uint64_t>(std::ranges::count(findings, gravest, &Finding::severity))),
          kOfSeverity[static_cast<std::size_t>(gravest)]);
  }
  const auto& differing = analysis_.known().differing;
  if (differing && differing->contains(id)) badge("≠", tr("differs"), 0xd8b4fe);
  const auto isOnIt = [&](const auto& note) { return note.second.contains(id); };
  if (const auto first = std::ranges::find_if(analysis_.notes(), isOnIt); first != analysis_.notes().end()) {
    const QString word = first->first.kind == Note::Kind::Tag ? shown(first->first.text) : tr("note");
    badge("#", painter.fontMetrics().elidedText(word, Qt::ElideRight, area.width() / 2), 0x7fe0d4);
  }
  if (summary.edited) badge({}, tr("edited"), 0x93b6ff);
  if (data_.history().reviewed->contains(id) && shape_ == Shape::Filmstrip) badge("✓", {}, 0x4ade80);
}

}  // namespace rl::ui
