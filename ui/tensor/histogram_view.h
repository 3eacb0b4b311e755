#pragma once

#include <optional>

#include <QWidget>

#include "core/tensor/volumes/shading.h"

namespace rl::ui {

/// A histogram on a logarithmic scale, since a background value often outnumbers all others. Given a window, it shows
/// that too: dragging an end moves the end, and dragging between them moves both.
class HistogramView : public QWidget {
  Q_OBJECT

 public:
  HistogramView();

  void setSummary(ValueSummary summary);
  void setWindow(std::optional<ValueWindow> window, ColourMap map = ColourMap::Grey);

 Q_SIGNALS:
  void windowDragged(rl::ValueWindow window);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  QRectF plot() const;
  double xOf(double value) const;
  double valueAt(double x) const;
  Qt::Edges endsAt(double x) const;
  void paintWindow(QPainter& painter) const;

  ValueSummary summary_;
  std::optional<ValueWindow> window_;
  ColourMap map_ = ColourMap::Grey;
  Qt::Edges held_;
  ValueWindow heldWindow_;
  double heldValue_ = 0;
};

}  // namespace rl::ui
