#include "ui/grid/tile_painter.h"

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

void TilePainter::paint(const QRect& cell, const TileState& state, const RecordSummary* summary) {
  const QRect card = cell.adjusted(kGap / 2, kGap / 2, -kGap / 2, -kGap / 2);
  painter_.save();
  painter_.setRenderHint(QPainter::Antialiasing);
  paintCard(painter_, card, state.selected, state.current);

  QRect area = card.adjusted(kPadding, kPadding, -kPadding, -kPadding);
  if (state.captioned) {
    paintCaption({area.left(), area.bottom() - kCaptionHeight + 5, area.width(), kCaptionHeight}, state, summary);
    area.setBottom(area.bottom() - kCaptionHeight);
  }
  if (summary) {
    painter_.setOpacity(summary->dropped ? 0.25 : 1);
    paintPicture(area, *summary, state.captioned && area.width() >= 130);
    painter_.setOpacity(1);
    paintBadges(area, state, *summary);
  }
  painter_.restore();
}

void TilePainter::paintPicture(const QRect& area, const RecordSummary& summary, bool large) {
  const Picture& picture = summary.picture;
  const QImage& pixels = picture.image.pixels;
  QRect frame = area;
  if (!picture.image.fullSize.isEmpty()) {
    frame.setSize(picture.image.fullSize.scaled(area.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    frame.moveCenter(area.center());
  }
  if (pixels.isNull()) {
    painter_.fillRect(frame, summary.damaged ? colours().errorWash : colours().well);
  } else {
    // Tiny images are enlarged as the pixels that they are.
    painter_.setRenderHint(QPainter::SmoothPixmapTransform, frame.width() < 2 * pixels.width());
    painter_.drawImage(frame, pixels);
  }
  OverlayLayers layers = layers_;
  layers.names = layers.names && large && !pixels.isNull();
  layers.imageLabels = layers.imageLabels && area.width() >= 70;
  paintOverlay(painter_, picture.overlay, frame, area.adjusted(-3, -3, 3, 3), classColours_, {layers, 1, 10, true});
  if (pixels.isNull() && large) {
    painter_.setFont(sizedFont(11));
    painter_.setPen(summary.damaged ? colours().text : colours().muted);
    painter_.drawText(area.adjusted(6, 4, -6, -4), Qt::AlignCenter | Qt::TextWordWrap, sentence(picture.problem));
  }
}

void TilePainter::paintCaption(const QRect& area, const TileState& state, const RecordSummary* summary) {
  QFont font = sizedFont(11);
  font.setStyleStrategy(QFont::PreferNoShaping);
  painter_.setFont(font);
  painter_.setPen(colours().muted);
  QRect rest = area;
  if (summary && summary->objects) {
    constexpr int kMark = 7;
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRect(QRectF(rest.right() - kMark + 0.5, rest.center().y() - 2.5, kMark, kMark));
    QRect used;
    painter_.drawText(rest.adjusted(0, 0, -kMark - 5, 0), Qt::AlignRight | Qt::AlignVCenter, number(*summary->objects),
                      &used);
    rest.setRight(used.left() - 8);
  }
  if (state.reviewed) {
    painter_.setPen(QPen(colours().success, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter_.drawPolyline(QPolygonF({{0.5, 1}, {3.5, 4}, {9, -2.5}}).translated(rest.left(), rest.center().y()));
    rest.setLeft(rest.left() + 14);
  }
  const bool named = summary && !summary->filename.isEmpty();
  font.setStrikeOut(summary && summary->dropped);
  painter_.setFont(font);
  painter_.setPen(named && !summary->dropped ? colours().text : colours().muted);
  const QString text = named ? summary->filename : tr("Record %1").arg(number(state.id.value));
  painter_.drawText(rest, Qt::AlignLeft | Qt::AlignVCenter,
                    painter_.fontMetrics().elidedText(text, Qt::ElideMiddle, rest.width()));
}

void TilePainter::paintBadges(const QRect& area, const TileState& state, const RecordSummary& summary) {
  const bool compact = !state.captioned || area.width() < 130;
  painter_.setFont(sizedFont(11, QFont::DemiBold));
  QPoint corner = area.topRight() + QPoint(-3, 4);
  // Badges lie on photos, so they have the same colours in both themes.
  const auto badge = [&](const QString& mark, const QString& word, QRgb colour) {
    const QString text = compact ? (mark.isEmpty() ? word.left(1).toUpper() : mark) : (mark + ' ' + word).trimmed();
    const int width = std::max(17, painter_.fontMetrics().horizontalAdvance(text) + (compact ? 0 : 14));
    const QRect pill(corner - QPoint(width, 0), QSize(width, 17));
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(QColor(colour));
    painter_.drawRoundedRect(pill, 8.5, 8.5);
    painter_.setPen(inkOn(QColor(colour)));
    painter_.drawText(pill, Qt::AlignCenter, text);
    corner.ry() += 20;
  };
  if (summary.dropped) return badge({}, tr("dropped"), 0xc3c9d4);
  if (summary.damaged) badge(severityMark(Severity::Error), tr("damaged"), 0xff7b7b);
  if (!summary.damaged && !state.findings.empty()) {
    constexpr std::array<QRgb, 3> kOfSeverity{0xff7b7b, 0xf5b73b, 0xc3c9d4};
    const Severity gravest = std::ranges::min(state.findings, {}, &Finding::severity).severity();
    badge(severityMark(gravest),
          number(static_cast<std::uint64_t>(std::ranges::count(state.findings, gravest, &Finding::severity))),
          kOfSeverity[static_cast<std::size_t>(gravest)]);
  }
  if (summary.edited) badge({}, tr("edited"), 0x93b6ff);
  if (state.reviewed && !state.captioned) badge("✓", {}, 0x4ade80);
}

}  // namespace rl::ui
