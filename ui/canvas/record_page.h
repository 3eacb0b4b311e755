#pragma once

#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QSlider>
#include <QStackedWidget>

#include "ui/canvas/canvas.h"
#include "ui/grid/record_grid.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/theme/widgets.h"
#include "ui/volume/volume_view.h"

namespace rl::ui {

/// The record view: the canvas, a volume, a tensor or a raw payload, over a row of controls and the filmstrip.
class RecordPage : public QFrame {
  Q_OBJECT

 public:
  RecordPage(const DatasetModel& data, RecordList& list, CurrentRecord& record, const Comparer& comparer,
             RecordGrid* filmstrip);

  Canvas& canvas() const { return *canvas_; }
  RecordGrid& filmstrip() const { return *filmstrip_; }
  /// To the right end of the row of controls.
  void addControl(QWidget* control) { pictureControls_->layout()->addWidget(control); }
  void stepFrame(int frames) { frames_->setValue(frames_->value() + frames); }

  /// Of the picture or the slices, whichever are shown.
  double scale() const { return showsVolume() ? volume_->slices().scale() : canvas_->scale(); }
  void zoomTo(double scale) { showsVolume() ? volume_->slices().zoomTo(scale) : canvas_->zoomTo(scale); }
  void fit() { showsVolume() ? volume_->slices().fit() : canvas_->fit(); }

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  class PayloadView;

  bool showsVolume() const { return stack_->currentWidget() == volume_; }
  QWidget* pageFor(const RecordDetail* detail) const;
  void showRecord();
  void showZoom();
  void showFilmstrip();
  void showImageChoices(const RecordDetail* detail);
  void showHint(const QString& readout = {});

  const DatasetModel& data_;
  RecordList& list_;
  CurrentRecord& record_;
  QStackedWidget* stack_ = new QStackedWidget;
  Canvas* canvas_;
  VolumeView* volume_ = new VolumeView(record_);
  TensorPanel* tensor_ = new TensorPanel(record_);
  QWidget* payloadPage_ = new QWidget;
  PayloadView* payload_;
  QSlider* frames_ = named(new QSlider(Qt::Horizontal), "frames", tr("Frame"));
  QLabel* frameLabel_ = makeLabel({}, "muted");
  QWidget* frameRow_ = widgetWith(hbox({frameLabel_, {frames_, 1}}, -1, {18, 0, 18, 4}));
  QComboBox* images_ = named(new QComboBox, "images", tr("Image to show"));
  QLabel* hint_ = makeReadout("hint", "muted", sizedFont(12));
  QLabel* zoom_ = makeLabel({}, "muted");
  QWidget* pictureControls_ = widgetWith(hbox({zoom_, gap(4)}, 4));
  RecordGrid* filmstrip_;
};

}  // namespace rl::ui
