#pragma once

#include <QWidget>

#include "core/image/class_colours.h"
#include "core/query/charts.h"

namespace rl::ui {

/// A chart on a card. Each bar can be pointed at, reached with the arrow keys, and chosen for its filter.
class ChartView : public QWidget {
  Q_OBJECT

 public:
  explicit ChartView(Chart chart);

  const Chart& chart() const { return chart_; }
  /// The area that stands for a bar.
  virtual QRectF placeOf(std::size_t bar) const = 0;

 Q_SIGNALS:
  void chosen(const std::string& filter);

 protected:
  static constexpr int kPadding = 14;
  static constexpr int kTitleHeight = 40;

  virtual void paintBars(QPainter& painter) const = 0;
  virtual std::optional<std::size_t> barAt(QPointF position) const;
  virtual void choose(std::size_t bar);
  /// How many bars on the Down key moves.
  virtual std::size_t barsInLine() const { return 1; }

  QRectF plotArea() const { return QRectF(rect()).adjusted(kPadding, kTitleHeight, -kPadding, -kPadding + 4); }
  double shareOf(const Bar& bar) const {
    return most_ == 0 ? 0 : static_cast<double>(bar.count) / static_cast<double>(most_);
  }
  bool isPointedAt(std::size_t bar) const { return pointed_ == bar; }

  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* /*event*/) override { pointAt(std::nullopt); }
  void focusOutEvent(QFocusEvent* event) override;

 private:
  void pointAt(std::optional<std::size_t> bar);
  QString readout() const;
  void choosePointed();

  Chart chart_;
  std::uint64_t most_ = 0;
  std::optional<std::size_t> pointed_;
};

class Histogram final : public ChartView {
 public:
  using ChartView::ChartView;
  QRectF placeOf(std::size_t bar) const override;

 private:
  void paintBars(QPainter& painter) const override;
  void paintAxis(QPainter& painter, double height) const;
};

class HeatMap final : public ChartView {
 public:
  using ChartView::ChartView;
  QRectF placeOf(std::size_t bar) const override;

 private:
  void paintBars(QPainter& painter) const override;
  std::size_t barsInLine() const override { return Distributions::kCells; }
};

/// A row for each class and a column for each split. Each column has its own scale, so that balance can be seen at
/// once.
class ClassChart final : public ChartView {
 public:
  ClassChart(const ClassBalance& balance, std::size_t classes, const ClassColours& colours);
  QRectF placeOf(std::size_t bar) const override;

 private:
  void paintBars(QPainter& painter) const override;
  std::size_t barsInLine() const override { return splits_.size(); }
  double nameWidth() const { return std::min(170.0, plotArea().width() / 4); }
  int headHeight() const { return splits_.size() > 1 ? 20 : 0; }

  std::vector<std::pair<QString, QColor>> classes_;
  std::vector<std::pair<QString, std::uint64_t>> splits_;  // each with its largest count
};

}  // namespace rl::ui
