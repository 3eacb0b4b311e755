#pragma once

#include "core/predictions/scores/evaluation.h"
#include "ui/charts/chart_view.h"

/// The charts of an Evaluation. Each shows the `classes` that it is given, as indices into Compared::classes.
namespace rl::ui {

/// A row with a name and a bar for each of some fractions.
class FractionChart final : public ChartView {
 public:
  struct Row {
    QString name;
    QColor colour;
    double fraction = 0;  ///< of the bar's room
    QString value;
  };

  FractionChart(Chart chart, std::vector<Row> rows);
  QRectF placeOf(std::size_t bar) const override;

 private:
  void paintBars(QPainter& painter) const override;

  std::vector<Row> rows_;
};

ChartView* makeApChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes,
                       const ClassColours& colours);
ChartView* makeErrorChart(const Evaluation& evaluation);

/// Precision over recall: a line for each class, and a bold one for the mean of all.
class CurveChart final : public ChartView {
 public:
  CurveChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes, const ClassColours& colours);
  QRectF placeOf(std::size_t /*bar*/) const override { return plotArea().adjusted(28, 4, -6, -18); }

 private:
  std::optional<std::size_t> barAt(QPointF position) const override;
  void paintBars(QPainter& painter) const override;
  QPolygonF lineOf(const PrecisionCurve& curve) const;

  std::vector<std::pair<PrecisionCurve, QColor>> curves_;
  PrecisionCurve mean_{};
};

/// Labels in rows and predictions in columns, each followed by the other classes, if there are any, and by nothing.
class ConfusionChart final : public ChartView {
  Q_OBJECT

 public:
  ConfusionChart(const Evaluation& evaluation, std::span<const std::uint32_t> classes);
  QRectF placeOf(std::size_t bar) const override;

 Q_SIGNALS:
  void cellChosen(const std::vector<rl::ConfusionCell>& cells, const QString& meaning);

 private:
  struct Layout {
    Chart chart;
    QStringList names;
    std::vector<std::vector<ConfusionCell>> cells;  ///< that each bar counts
  };

  explicit ConfusionChart(Layout layout);
  static Layout layOut(const Evaluation& evaluation, std::span<const std::uint32_t> classes);

  void paintBars(QPainter& painter) const override;
  void paintNames(QPainter& painter) const;
  std::size_t barsInLine() const override { return static_cast<std::size_t>(names_.size()); }
  void choose(std::size_t bar) override { Q_EMIT cellChosen(cells_[bar], qs(chart().bars[bar].meaning)); }

  QStringList names_;
  std::vector<std::vector<ConfusionCell>> cells_;
};

}  // namespace rl::ui
