#include "ui/charts/chart_view.h"

#include <numeric>

#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kChartHeight = 220;
constexpr int kClassRowHeight = 20;

Chart chartOf(const ClassBalance& balance, std::size_t classes) {
  const bool ofBoxes = balance.classes.front().counts.boxes > 0;
  Chart chart{tr("Classes").toStdString(), ofBoxes ? "boxes" : "records"};
  for (const ClassBars& each : std::span(balance.classes).first(classes))
    std::ranges::copy(each.bySplit, std::back_inserter(chart.bars));
  return chart;
}

}  // namespace

ChartView::ChartView(Chart chart) : chart_(std::move(chart)) {
  for (const Bar& bar : chart_.bars) most_ = std::max(most_, bar.count);
  named(this, "chart", qs(chart_.title));
  setMouseTracking(true);
  setFocusPolicy(Qt::TabFocus);
  setMinimumWidth(240);
  setFixedHeight(kChartHeight);
}

QString ChartView::readout() const {
  if (!pointed_) return {};
  const Bar& bar = chart_.bars[*pointed_];
  return QString("%1: %2 %3").arg(qs(bar.meaning), number(bar.count), bar.count == 1 ? "" : qs(chart_.unit)).trimmed();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(colours().accent) : Qt::NoPen);
  painter.setBrush(colours().card);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
  QRect head(kPadding, 8, width() - 2 * kPadding, 24);
  painter.setFont(sizedFont(12));
  const QRect used = paintText(painter, head, readout(), colours().text, Qt::AlignRight, Qt::ElideNone);
  if (pointed_) head.setRight(used.left() - 10);
  painter.setFont(sizedFont(13, QFont::DemiBold));
  paintText(painter, head, qs(chart_.title), colours().text);
  painter.setFont(sizedFont(11));
  paintBars(painter);
}

std::optional<std::size_t> ChartView::barAt(QPointF position) const {
  for (std::size_t bar = 0; bar < chart_.bars.size(); ++bar) {
    if (placeOf(bar).contains(position)) return bar;
  }
  return std::nullopt;
}

void ChartView::pointAt(std::optional<std::size_t> bar) {
  if (std::exchange(pointed_, bar) == bar) return;
  setCursor(bar && chart_.bars[*bar].count > 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
  setAccessibleDescription(readout());
  update();
}

void ChartView::choose(std::size_t bar) {
  if (!chart_.bars[bar].filter.empty()) Q_EMIT chosen(chart_.bars[bar].filter);
}

void ChartView::choosePointed() {
  if (pointed_ && chart_.bars[*pointed_].count > 0) choose(*pointed_);
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
  pointAt(barAt(event->position()));
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
  pointAt(barAt(event->position()));
  if (event->button() == Qt::LeftButton) choosePointed();
}

void ChartView::keyPressEvent(QKeyEvent* event) {
  if (isEnter(event->key())) return choosePointed();
  const QPoint arrow = arrowOf(event->key());
  if (arrow.isNull()) return event->ignore();
  const std::int64_t bars = arrow.x() + arrow.y() * static_cast<std::int64_t>(barsInLine());
  const std::int64_t to = pointed_ ? static_cast<std::int64_t>(*pointed_) + bars : 0;
  if (to >= 0 && to < std::ssize(chart_.bars)) pointAt(static_cast<std::size_t>(to));
}

void ChartView::focusOutEvent(QFocusEvent* event) {
  pointAt(std::nullopt);
  QWidget::focusOutEvent(event);
}

QRectF Histogram::placeOf(std::size_t bar) const {
  const QRectF area = plotArea();
  const double width = area.width() / static_cast<double>(chart().bars.size());
  return {area.left() + width * static_cast<double>(bar), area.top(), width, area.height()};
}

void Histogram::paintBars(QPainter& painter) const {
  constexpr double kTextHeight = 16;
  for (std::size_t i = 0; i < chart().bars.size(); ++i) {
    const Bar& bar = chart().bars[i];
    const QRectF place = placeOf(i);
    const double height = bar.count == 0 ? 0 : std::max(2.0, shareOf(bar) * (place.height() - 2 * kTextHeight - 2));
    const double width = chart().labelsMarkEdges ? place.width() - 1.5 : std::min(place.width() - 3, 64.0);
    const QRectF column(place.center().x() - width / 2, place.bottom() - kTextHeight - 2 - height, width, height);
    painter.setPen(Qt::NoPen);
    painter.setBrush(isPointedAt(i) ? colours().text : colours().accent);
    painter.drawRoundedRect(column, 2, 2);
    painter.setPen(colours().muted);
    const QString count = briefNumber(bar.count);
    const auto isFarBelow = [&](std::size_t other) {
      return other >= chart().bars.size() || shareOf(chart().bars[other]) < shareOf(bar) - 0.12;
    };
    const bool standsOut = shareOf(bar) == 1 || (isFarBelow(i - 1) && isFarBelow(i + 1));
    if (bar.count > 0 && (standsOut || painter.fontMetrics().horizontalAdvance(count) < place.width()))
      painter.drawText(QRectF(place.left() - 20, column.top() - kTextHeight, place.width() + 40, kTextHeight),
                       Qt::AlignCenter, count);
  }
  paintAxis(painter, kTextHeight);
}

/// The shortest labels go first, since they are the roundest numbers.
void Histogram::paintAxis(QPainter& painter, double height) const {
  const auto digitsOf = [&](std::size_t bar) {
    const QString digits = qs(chart().bars[bar].label).remove('.').remove(',').remove('0');
    return chart().labelsMarkEdges ? std::pair(digits.size(), digits.isEmpty() || digits == "1" ? 0
                                                              : digits == "5"                   ? 1
                                                                                                : 2)
                                   : std::pair(qsizetype{0}, 0);
  };
  std::vector<std::size_t> order(chart().bars.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, digitsOf);
  std::vector<QRectF> taken;
  for (const std::size_t bar : order) {
    const QString label = qs(chart().bars[bar].label);
    const QRectF place = placeOf(bar);
    const double x = chart().labelsMarkEdges ? place.left() : place.center().x();
    const double half = painter.fontMetrics().horizontalAdvance(label) / 2.0 + 3;
    const QRectF room(x - half, place.bottom() - height, 2 * half, height);
    if (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(room); })) continue;
    taken.push_back(room);
    painter.drawText(room, Qt::AlignCenter, label);
    if (chart().labelsMarkEdges) painter.drawLine(QLineF(x, room.top() - 2, x, room.top() + 1));
  }
}

QRectF HeatMap::placeOf(std::size_t bar) const {
  const QRectF area = plotArea();
  const QSizeF cell(std::floor(std::min(area.width(), area.height() * 4 / 3) / Distributions::kCells),
                    std::floor(area.height() / Distributions::kCells));
  const std::size_t row = bar / Distributions::kCells;
  const double left = std::round(area.center().x() - cell.width() * Distributions::kCells / 2);
  return {QPointF(left + cell.width() * static_cast<double>(bar % Distributions::kCells),
                  area.top() + cell.height() * static_cast<double>(row)),
          cell};
}

void HeatMap::paintBars(QPainter& painter) const {
  for (std::size_t i = 0; i < chart().bars.size(); ++i) {
    const Bar& bar = chart().bars[i];
    QColor colour = colours().accent;
    colour.setAlphaF(bar.count == 0 ? 0.05F : static_cast<float>(0.15 + 0.85 * std::sqrt(shareOf(bar))));
    painter.fillRect(placeOf(i).adjusted(0, 0, -1, -1), isPointedAt(i) ? colours().text : colour);
  }
}

ClassChart::ClassChart(const ClassBalance& balance, std::size_t classes, const ClassColours& colours)
    : ChartView(chartOf(balance, classes)) {
  for (const std::string& split : balance.splits)
    splits_.emplace_back(split.empty() ? tr("No split") : shown(split), 1);
  for (const ClassBars& each : std::span(balance.classes).first(classes)) {
    const QString title = displayTitle({each.counts.id, each.counts.name});
    classes_.emplace_back(title.isEmpty() ? tr("No class") : title, colours[title]);
    for (std::size_t i = 0; i < splits_.size(); ++i)
      splits_[i].second = std::max(splits_[i].second, each.bySplit[i].count);
  }
  setFixedHeight(kTitleHeight + headHeight() + static_cast<int>(classes) * kClassRowHeight + kPadding);
}

QRectF ClassChart::placeOf(std::size_t bar) const {
  const QRectF area = plotArea().adjusted(nameWidth(), headHeight(), 0, 0);
  const double width = area.width() / static_cast<double>(splits_.size());
  const std::size_t row = bar / splits_.size();
  return {area.left() + width * static_cast<double>(bar % splits_.size()),
          area.top() + kClassRowHeight * static_cast<double>(row), width, kClassRowHeight};
}

void ClassChart::paintBars(QPainter& painter) const {
  constexpr double kCountWidth = 62;
  painter.setFont(sizedFont(12));
  for (std::size_t i = 0; i < chart().bars.size(); ++i) {
    const QRectF place = placeOf(i);
    const auto& [title, colour] = classes_[i / splits_.size()];
    const auto& [split, most] = splits_[i % splits_.size()];
    const std::uint64_t count = chart().bars[i].count;
    if (i < splits_.size() && headHeight() > 0)
      paintText(painter, place.translated(0, -headHeight()), split, colours().muted);
    if (i % splits_.size() == 0)
      paintText(painter, {plotArea().left(), place.top(), nameWidth() - 8, place.height()}, title, colours().text);
    const double width = count == 0 ? 0
                                    : std::max(2.0, std::max(place.width() - kCountWidth, 0.0) *
                                                        static_cast<double>(count) / static_cast<double>(most));
    painter.setPen(Qt::NoPen);
    painter.setBrush(isPointedAt(i) ? colours().text : colour);
    painter.drawRoundedRect(QRectF(place.left(), place.top() + 4, width, place.height() - 8), 3, 3);
    paintText(painter, place.adjusted(width + (count == 0 ? 0 : 6), 0, 0, 0), number(count),
              count == 0 ? colours().warning : colours().muted);
  }
}

}  // namespace rl::ui
