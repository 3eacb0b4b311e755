#pragma once

#include <QStackedWidget>

#include "ui/canvas/record_page.h"
#include "ui/charts/statistics_page.h"
#include "ui/grid/record_table.h"
#include "ui/objects/object_grid.h"
#include "ui/panels/welcome_page.h"
#include "ui/predictions/evaluation_section.h"
#include "ui/predictions/review_page.h"
#include "ui/vision/map_page.h"
#include "ui/window/actions.h"
#include "ui/window/models.h"

namespace rl::ui {

/// The middle of the window: the welcome page or one of the views, and the actions that switch, zoom and sort them.
class Views : public QStackedWidget {
  Q_OBJECT

 public:
  Views(Models& models, const Actions& actions);

  WelcomePage& welcome() const { return *welcome_; }
  RecordGrid& grid() const { return *grid_; }
  RecordTable& table() const { return *table_; }
  Canvas& canvas() const { return record_->canvas(); }
  ObjectGrid& objects() const { return *objects_; }
  StatisticsPage& statistics() const { return *statistics_; }
  EvaluationSection& evaluation() const { return *evaluation_; }
  ReviewPage& review() const { return *review_; }
  MapPage& map() const { return *map_; }
  bool showsObjects() const { return currentWidget() == objectsPage_; }
  /// Whether edits are for the selected crops, and not for a box that was chosen in the inspector.
  bool editsCrops() const { return showsObjects() && objects().selectedCount() > 0; }
  bool showsReview() const { return currentWidget() == review_; }
  bool showsStatistics() const { return currentWidget() == statistics_; }
  bool showsMap() const { return currentWidget() == map_; }
  /// Leaves a view in which the current record cannot be seen.
  void showCurrentRecord();
  bool showsRecord() const { return currentWidget() == record_; }
  void showRecord() { switchTo(record_); }
  /// The selection in a view of many, or the records of the selected crops; else the record on show.
  RecordSet targetRecords() const;
  void takeFocus() { currentWidget()->setFocus(); }

 private:
  static constexpr int kFirstView = 1;  // the welcome page comes before it, and has no action

  void connectViews();
  void connectZoom();
  void applyLooks();
  void switchTo(QWidget* view);
  void chooseFirstView();
  void back();
  void selectCurrentObject();

  Models& models_;
  const Actions& actions_;
  WelcomePage* welcome_ = new WelcomePage({actions_.openFolder, actions_.openFiles, actions_.openDemo},
                                          {actions_.openAddress, actions_.openVolumeDemo});
  RecordGrid* grid_ =
      new RecordGrid(models_.document, models_.analysis, models_.list, models_.thumbnails, RecordGrid::Shape::Grid);
  RecordPage* record_ = new RecordPage(models_.document, models_.list, models_.record, models_.comparer,
                                       new RecordGrid(models_.document, models_.analysis, models_.list,
                                                      models_.thumbnails, RecordGrid::Shape::Filmstrip));
  ObjectGrid* objects_ = new ObjectGrid(models_.document, models_.analysis, models_.list);
  QWidget* objectsPage_ = makeObjectsPage(objects_, actions_.relabel, actions_.remove, actions_.refreshObjects);
  RecordTable* table_ = new RecordTable(models_.document, models_.analysis, models_.list, models_.cells);
  EvaluationSection* evaluation_ = new EvaluationSection(models_.analysis, models_.list);
  StatisticsPage* statistics_ = new StatisticsPage(models_.analysis, models_.list, models_.viewing, evaluation_);
  ReviewPage* review_ =
      new ReviewPage(models_.review, models_.analysis, models_.record, actions_.findMistakes, actions_.addPredictions);
  MapPage* map_ = new MapPage(models_.analysis, models_.list, actions_.lookAtImages);
  bool cameFromObject_ = false;  // its box is to be selected once the record has loaded
  QWidget* overview_ = nullptr;  // the view that Escape goes back to
  std::optional<bool> hadImages_;
};

}  // namespace rl::ui
