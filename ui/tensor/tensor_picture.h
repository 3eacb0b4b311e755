#pragma once

#include <QSlider>

#include "ui/tensor/controls.h"
#include "ui/tensor/plane_view.h"

namespace rl::ui {

/// A dense tensor of numbers as pictures: its last two dimensions, or its last three if they are those of a colour
/// image. A slider goes through the dimensions before them.
class TensorPicture : public QWidget {
  Q_OBJECT

 public:
  TensorPicture();

  static bool canShow(const Tensor& tensor);
  void setTensor(const Tensor& tensor, ValueWindow window);

 Q_SIGNALS:
  void pointed(const QString& readout);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  Shape outerIndices() const;
  void draw();
  void point(std::optional<QPoint> cell);

  Tensor tensor_;
  ValueWindow window_;
  Shape outer_;
  Shape plane_;  // height, width and channels
  PlaneView* view_ = named(new PlaneView, "tensorPicture");
  QLabel* planeLabel_ = makeLabel({}, "muted");
  QSlider* planes_ = new QSlider(Qt::Horizontal);
  QComboBox* map_ = makeColourMapChoice();
  Task task_;
};

}  // namespace rl::ui
