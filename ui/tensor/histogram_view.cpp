#include "ui/tensor/histogram_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/tensor/controls.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

constexpr double kRampHeight = 5;
constexpr double kWidestBar = 14;

}  // namespace

HistogramView::HistogramView() {
  named(this, "histogram", tr("Histogram"));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  setMinimumSize(80, 34);
  setMouseTracking(true);
}

void HistogramView::setSummary(ValueSummary summary) {
  summary_ = std::move(summary);
  update();
}

void HistogramView::setWindow(std::optional<ValueWindow> window, ColourMap map) {
  window_ = window;
  map_ = map;
  update();
}

QRectF HistogramView::plot() const {
  return QRectF(rect()).adjusted(4, 1, -4, window_ ? -kRampHeight - 1 : -1);
}

double HistogramView::xOf(double value) const {
  const double share = (value - summary_.binned.low) / summary_.binned.width();
  return plot().left() + plot().width() * (share > 0 ? std::min(share, 1.0) : 0);
}

double HistogramView::valueAt(double x) const {
  return summary_.binned.low + (x - plot().left()) / plot().width() * summary_.binned.width();
}

Qt::Edges HistogramView::endsAt(double x) const {
  constexpr double kReach = 7;
  if (!window_ || summary_.histogram.empty()) return {};
  const double pastLow = x - xOf(window_->low);
  const double beforeHigh = xOf(window_->high) - x;
  if (std::min(pastLow, beforeHigh) > kReach) return Qt::LeftEdge | Qt::RightEdge;
  return pastLow < beforeHigh ? Qt::LeftEdge : Qt::RightEdge;
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
  if (summary_.histogram.empty()) return;
  QPainter painter(this);
  const QRectF area = plot();
  const double tallest = std::log1p(static_cast<double>(std::ranges::max(summary_.histogram)));
  const double step = area.width() / static_cast<double>(summary_.histogram.size());
  double x = area.left();
  for (const std::int64_t count : summary_.histogram) {
    const double height = std::ceil(std::log1p(static_cast<double>(count)) / tallest * area.height());
    const bool inside = !window_ || (x + step >= xOf(window_->low) && x <= xOf(window_->high));
    const double room = std::round(x + step) - std::round(x);
    const double width = std::min(room - (step >= 4 ? 1 : 0), kWidestBar);
    painter.fillRect(QRectF(std::round(x) + std::floor((room - width) / 2), area.bottom() - height, width, height),
                     inside ? colours().accent : colours().raisedEdge);
    x += step;
  }
  window_ ? paintWindow(painter)
          : painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), colours().border);
}

void HistogramView::paintWindow(QPainter& painter) const {
  const QRectF area = plot();
  Plane ramp{1, static_cast<std::int64_t>(area.width())};
  for (int x = 0; x < ramp.columns; ++x) ramp.values.push_back(valueAt(area.left() + x + 0.5));
  painter.drawImage(QRectF(area.left(), area.bottom() + 1, area.width(), kRampHeight), shade(ramp, *window_, map_));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours().text);
  for (const double end : {window_->low, window_->high}) {
    const double x = std::round(xOf(end));
    painter.drawRect(QRectF(x - 1, 0, 1, height()));
    painter.drawRoundedRect(QRectF(x - 3.5, area.center().y() - 6, 6, 12), 2, 2);
  }
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
  held_ = endsAt(event->position().x());
  heldWindow_ = window_.value_or(ValueWindow());
  heldValue_ = valueAt(event->position().x());
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  if (event->buttons() == Qt::NoButton || !held_) {
    const Qt::Edges ends = endsAt(x);
    return setCursor(!ends                                    ? Qt::ArrowCursor
                     : ends == (Qt::LeftEdge | Qt::RightEdge) ? Qt::OpenHandCursor
                                                              : Qt::SizeHorCursor);
  }
  const double value = valueAt(x);
  const double least = summary_.binned.width() / 1000;
  ValueWindow window{heldWindow_.low + value - heldValue_, heldWindow_.high + value - heldValue_};
  if (held_ == Qt::LeftEdge) window = {std::min(value, heldWindow_.high - least), heldWindow_.high};
  if (held_ == Qt::RightEdge) window = {heldWindow_.low, std::max(value, heldWindow_.low + least)};
  Q_EMIT windowDragged(window);
}

bool HistogramView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || summary_.histogram.empty()) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto bins = static_cast<double>(summary_.histogram.size());
  const double bin = std::clamp(std::floor((help->pos().x() - plot().left()) / plot().width() * bins), 0.0, bins - 1);
  const auto edge = [&](double number) {
    return roundedText(summary_.binned.low + number / bins * summary_.binned.width());
  };
  QToolTip::showText(help->globalPos(),
                     tr("%1 from %2 to %3")
                         .arg(counted(summary_.histogram[static_cast<std::size_t>(bin)], tr("value"), tr("values")),
                              edge(bin), edge(bin + 1)),
                     this);
  return true;
}

}  // namespace rl::ui
