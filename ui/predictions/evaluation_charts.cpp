#include "ui/predictions/evaluation_charts.h"

#include <QPainter>

#include "core/layout/picture.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kFractionRowHeight = 20;
constexpr int kMatrixCellHeight = 22;
constexpr int kMatrixNameWidth = 110;
constexpr int kMatrixHeadHeight = 74;

QString titleOfClass(const Evaluation& evaluation, std::uint32_t index) {
  const QString title = displayTitle({std::nullopt, evaluation.shown.compared->classes[index].title});
  return title.isEmpty() ? tr("No class") : title;
}

QString threeDigits(std::optional<double> figure) {
  return figure ? QString::number(*figure, 'f', 3) : QString("–");
}

/// A bar for each class that has labels.
Chart chartOfClasses(const QString& title, const Evaluation& evaluation, std::span<const std::uint32_t> classes) {
  Chart chart{title.toStdString(), "boxes"};
  for (const std::uint32_t index : classes) {
    const ClassMetrics& each = evaluation.classes[index];
    if (each.labels == 0) continue;
    const QString meaning =
        tr("%1, AP50 %2").arg(titleOfClass(evaluation, index), threeDigits(each.metrics[Metric::Ap50]));
    chart.bars.push_back({.meaning = meaning.toStdString(),
                          .count = each.labels,
                          .filter = "label = " + filterLiteral(evaluation.shown.compared->classes[index].title)});
  }
  return chart;
}

}  // namespace

FractionChart::FractionChart(Chart chart, std::vector<Row> rows) : ChartView(std::move(chart)), rows_(std::move(rows)) {
  setFixedHeight(kTitleHeight + static_cast<int>(rows_.size()) * kFractionRowHeight + kPadding);
}

QRectF FractionChart::placeOf(std::size_t bar) const {
  const QRectF area = plotArea();
  return {area.left(), area.top() + kFractionRowHeight * static_cast<double>(bar), area.width(), kFractionRowHeight};
}

void FractionChart::paintBars(QPainter& painter) const {
  constexpr double kValueWidth = 48;
  painter.setFont(sizedFont(12));
  double nameWidth = 0;
  for (const Row& row : rows_)
    nameWidth = std::max<double>(nameWidth, painter.fontMetrics().horizontalAdvance(row.name) + 12);
  nameWidth = std::min(nameWidth, plotArea().width() * 0.45);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const QRectF place = placeOf(i);
    QRectF bar = place.adjusted(nameWidth, 4, -kValueWidth, -4);
    paintText(painter, {place.topLeft(), QSizeF(nameWidth - 8, place.height())}, rows_[i].name, colours().text);
    paintText(painter, place, rows_[i].value, colours().muted, Qt::AlignRight);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours().well);
    painter.drawRoundedRect(bar, 3, 3);
    bar.setWidth(bar.width() * rows_[i].fraction);
    painter.setBrush(isPointedAt(i) ? colours().text : rows_[i].colour);
    painter.drawRoundedRect(bar, 3, 3);
  }
}

ChartView* makeApChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes,
                       const ClassColours& colours) {
  std::vector<FractionChart::Row> rows;
  for (const std::uint32_t index : classes) {
    const QString title = titleOfClass(evaluation, index);
    if (const auto ap = evaluation.classes[index].metrics[Metric::Ap])
      rows.push_back({title, colours[title], *ap, threeDigits(ap)});
  }
  return new FractionChart(chartOfClasses(tr("AP by class"), evaluation, classes), std::move(rows));
}

ChartView* makeErrorChart(const Evaluation& evaluation) {
  const double most = std::max(std::ranges::max(evaluation.errors, {}, &ErrorsOfKind::ap50Gain).ap50Gain, 1e-9);
  Chart chart{tr("AP50 lost to each kind of error").toStdString(), "boxes"};
  std::vector<FractionChart::Row> rows;
  for (const ErrorsOfKind& each : evaluation.errors) {
    const QString name = sentence(kErrorKindWords[each.kind]).chopped(1);
    chart.bars.push_back({.meaning = name.toStdString(), .count = each.count});
    rows.push_back({name, colours().accent, each.ap50Gain / most, threeDigits(each.ap50Gain)});
  }
  return new FractionChart(std::move(chart), std::move(rows));
}

CurveChart::CurveChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes,
                       const ClassColours& colours)
    : ChartView(chartOfClasses(tr("Precision over recall"), evaluation, classes)) {
  setMaximumHeight(520);
  for (const std::uint32_t index : classes) {
    if (evaluation.classes[index].labels > 0)
      curves_.emplace_back(evaluation.classes[index].curve, colours[titleOfClass(evaluation, index)]);
  }
  const auto labelled =
      std::ranges::count_if(evaluation.classes, [](const ClassMetrics& each) { return each.labels > 0; });
  for (const ClassMetrics& each : evaluation.classes) {
    for (std::size_t i = 0; i < mean_.size() && each.labels > 0; ++i)
      mean_[i] += each.curve[i] / static_cast<double>(labelled);
  }
}

QPolygonF CurveChart::lineOf(const PrecisionCurve& curve) const {
  const QRectF area = placeOf(0);
  QPolygonF line;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    line << QPointF(area.left() + area.width() * static_cast<double>(i) / 100,
                    area.bottom() - area.height() * curve[i]);
    if (curve[i] == 0) break;
  }
  return line;
}

std::optional<std::size_t> CurveChart::barAt(QPointF position) const {
  std::optional<std::size_t> nearest;
  double distance = 14;
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    for (const QPointF& point : lineOf(curves_[i].first)) {
      if (const double here = QLineF(point, position).length(); here < distance)
        std::tie(distance, nearest) = std::pair(here, i);
    }
  }
  return nearest;
}

void CurveChart::paintBars(QPainter& painter) const {
  const QRectF area = placeOf(0);
  for (const double tick : {0.0, 0.5, 1.0}) {
    const QPointF at(area.left() + area.width() * tick, area.bottom() - area.height() * tick);
    painter.setPen(colours().border);
    painter.drawLine(QLineF(area.left(), at.y(), area.right(), at.y()));
    painter.setPen(colours().muted);
    painter.drawText(QRectF(area.left() - 30, at.y() - 8, 24, 16), Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(tick));
    painter.drawText(QRectF(at.x() - 40, area.bottom() + 3, 80, 16), Qt::AlignCenter,
                     tick == 0.5 ? tr("recall 0.5") : QString::number(tick));
  }
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    painter.setOpacity(isPointedAt(i) ? 1 : 0.6);
    painter.setPen(QPen(curves_[i].second, isPointedAt(i) ? 3 : 1.2));
    painter.drawPolyline(lineOf(curves_[i].first));
  }
  painter.setOpacity(1);
  painter.setPen(QPen(colours().text, 2.4));
  painter.drawPolyline(lineOf(mean_));
}

ConfusionChart::ConfusionChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes)
    : ConfusionChart(layOut(evaluation, classes)) {}

ConfusionChart::ConfusionChart(Layout layout)
    : ChartView(std::move(layout.chart)), names_(std::move(layout.names)), cells_(std::move(layout.cells)) {
  setObjectName("confusion");
  setFixedHeight(kTitleHeight + kMatrixHeadHeight + static_cast<int>(names_.size()) * kMatrixCellHeight + kPadding);
}

ConfusionChart::Layout ConfusionChart::layOut(const Evaluation& evaluation, std::span<const std::uint32_t> classes) {
  Layout layout{
      {tr("Confusion at a score of %1 or more").arg(evaluation.shown.minScore, 0, 'f', 2).toStdString(), "boxes"}};
  for (const std::uint32_t index : classes) layout.names << titleOfClass(evaluation, index);
  if (classes.size() < evaluation.classesInUse().size()) layout.names << tr("other classes");
  layout.names << tr("nothing");
  const auto side = static_cast<std::size_t>(layout.names.size());
  for (const QString& labelled : layout.names) {
    for (const QString& predicted : layout.names)
      layout.chart.bars.push_back({.meaning = tr("Labelled %1, predicted %2").arg(labelled, predicted).toStdString()});
  }

  const auto lineOf = [&](std::optional<std::uint32_t> index) {
    return index ? static_cast<std::size_t>(std::ranges::find(classes, *index) - classes.begin()) : side - 1;
  };
  layout.cells.resize(side * side);
  for (const auto& [cell, count] : evaluation.confusion) {
    const std::size_t bar = lineOf(cell.labelled) * side + lineOf(cell.predicted);
    layout.chart.bars[bar].count += count;
    layout.cells[bar].push_back(cell);
  }
  return layout;
}

QRectF ConfusionChart::placeOf(std::size_t bar) const {
  const QRectF area = plotArea().adjusted(kMatrixNameWidth, kMatrixHeadHeight, -36, 0);
  const double width = std::min(std::floor(area.width() / static_cast<double>(barsInLine())), 72.0);
  const std::size_t row = bar / barsInLine();
  return {area.left() + width * static_cast<double>(bar % barsInLine()),
          area.top() + kMatrixCellHeight * static_cast<double>(row), width, kMatrixCellHeight};
}

void ConfusionChart::paintNames(QPainter& painter) const {
  const QRectF corner(plotArea().left(), plotArea().top() + kMatrixHeadHeight - 38, kMatrixNameWidth - 10, 16);
  paintText(painter, corner, tr("predicted →"), colours().faint, Qt::AlignRight);
  paintText(painter, corner.translated(0, 18), tr("labelled ↓"), colours().faint, Qt::AlignRight);
  for (std::size_t i = 0; i < barsInLine(); ++i) {
    const QString& name = names_[static_cast<qsizetype>(i)];
    const QColor ink = i + 1 == barsInLine() ? colours().muted : colours().text;
    paintText(painter, {corner.left(), placeOf(i * barsInLine()).top(), corner.width(), kMatrixCellHeight}, name, ink,
              Qt::AlignRight);
    painter.save();
    painter.translate(placeOf(i).center().x(), placeOf(i).top() - 6);
    painter.rotate(-50);
    paintText(painter, {0, -8, kMatrixHeadHeight + 14, 16}, name, ink);
    painter.restore();
  }
}

void ConfusionChart::paintBars(QPainter& painter) const {
  paintNames(painter);
  const std::vector<Bar>& bars = chart().bars;
  const std::size_t side = barsInLine();
  const auto isRight = [&](std::size_t bar) { return bar / side == bar % side; };
  // Errors have a scale of their own, or the diagonal would outshine them.
  std::array<double, 2> most{1, 1};
  for (std::size_t i = 0; i < bars.size(); ++i)
    most[isRight(i)] = std::max(most[isRight(i)], static_cast<double>(bars[i].count));
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const QRectF place = placeOf(i).adjusted(0, 0, -1, -1);
    QColor colour = isRight(i) ? colours().accent : colours().error;
    colour.setAlphaF(
        static_cast<float>(0.16 + 0.54 * std::sqrt(static_cast<double>(bars[i].count) / most[isRight(i)])));
    painter.fillRect(place, bars[i].count == 0 ? colours().well : colour);
    painter.setPen(colours().text);
    painter.setBrush(Qt::NoBrush);
    if (isPointedAt(i)) painter.drawRect(place);
    const QString count = briefNumber(bars[i].count);
    if (bars[i].count > 0 && painter.fontMetrics().horizontalAdvance(count) < place.width())
      painter.drawText(place, Qt::AlignCenter, count);
  }
}

}  // namespace rl::ui
