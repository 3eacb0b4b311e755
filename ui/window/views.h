#pragma once

#include <QStackedWidget>

#include "ui/canvas/record_page.h"
#include "ui/grid/record_table.h"
#include "ui/panels/welcome_page.h"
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
  bool showsRecord() const { return currentWidget() == record_; }
  void showRecord() { switchTo(record_); }
  void takeFocus() { currentWidget()->setFocus(); }

 private:
  void connectViews();
  void connectZoom();
  void switchTo(QWidget* view);
  void chooseFirstView();
  void back();

  Models& models_;
  const Actions& actions_;
  WelcomePage* welcome_;
  RecordGrid* grid_;
  RecordPage* record_;
  RecordTable* table_;
  QWidget* overview_ = nullptr;  // the view that Escape goes back to
  std::optional<bool> hadImages_;
};

}  // namespace rl::ui
