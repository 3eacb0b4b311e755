#pragma once

#include <QComboBox>
#include <QStackedWidget>

#include "ui/document/record_list.h"
#include "ui/theme/widgets.h"
#include "ui/vision/map_view.h"

namespace rl::ui {

/// The Map view. Dots that the filter leaves out are grey, and a lasso becomes the filter.
class MapPage : public QFrame {
  Q_OBJECT

 public:
  MapPage(const Analysis& analysis, RecordList& list, QAction* look);

  MapView& view() const { return *view_; }
  Task& task() { return task_; }

 Q_SIGNALS:
  /// The user wants to see the dots that are lit.
  void listRequested(bool ofObjects);

 protected:
  void showEvent(QShowEvent* /*event*/) override { layOut(); }

 private:
  bool showsObjects() const { return subject_->currentIndex() == 0 && analysis_.vision().sight()->ofBoxes; }
  void layOut();
  void refillDots();
  void refillLegend(const std::map<QString, QColor>& splits);
  void refillEmptyPage();

  const Analysis& analysis_;
  RecordList& list_;
  vision::SightPtr sight_;  // that the points are of
  bool ofObjects_ = false;
  std::vector<vision::MapPoint> points_;
  QStackedWidget* stack_ = new QStackedWidget;
  MapView* view_ = new MapView;
  QLabel* count_ = makeReadout("mapCount");
  QBoxLayout* legend_ = hbox({}, 2);
  QToolButton* showLit_ = makeTextButton("showLit", {}, {}, "primary");
  QComboBox* subject_;
  QComboBox* colouring_;
  QLabel* emptyText_ = makeParagraph({}, "muted");
  QToolButton* look_;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
