#pragma once

#include <QDockWidget>
#include <QMainWindow>

#include "ui/panels/change_card.h"
#include "ui/panels/filter_bar.h"
#include "ui/panels/inspector.h"
#include "ui/panels/sidebar.h"
#include "ui/theme/theme.h"
#include "ui/window/input_queue.h"
#include "ui/window/open_commands.h"
#include "ui/window/views.h"

namespace rl::ui {

/// Puts the parts together, and remembers how they were arranged.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow(Theme& theme, Location journalFolder);
  ~MainWindow() override;

  Models& models() { return models_; }
  OpenCommands& files() const { return *files_; }
  Views& views() const { return *views_; }
  const InputQueue& input() const { return *input_; }
  BannerStack& banners() const { return *banners_; }
  /// Those whose progress is shown and that can be cancelled, the most important first.
  std::vector<Task*> tasks();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dragLeaveEvent(QDragLeaveEvent* /*event*/) override { views_->welcome().setDropActive(false); }
  void dropEvent(QDropEvent* event) override;

 private:
  void addToolBar();
  QDockWidget* addDock(Qt::DockWidgetArea area, const QString& name, QWidget* content);
  void addDocks();
  WindowParts parts() { return {models_, actions_, *views_, *banners_, *sidebar_, *inspector_}; }
  void addCommands();
  void connectWindowActions(Theme& theme);
  void closeDialogs();
  void showOpenState();
  void restoreSettings();
  void saveSettings() const;

  Models models_;
  Actions actions_{this};
  BannerStack* banners_ = new BannerStack;
  Views* views_ = new Views(models_, actions_);
  Inspector* inspector_ =
      new Inspector(models_.record,
                    new ChangeCard(models_.comparer, models_.list, actions_.acceptChange, actions_.rejectChange,
                                   actions_.acceptRecord),
                    new FindingCards(models_.document, models_.analysis, models_.document, models_.record),
                    actions_.showOriginal, actions_.drawBox);
  Sidebar* sidebar_ = new Sidebar(models_.document, models_.analysis, models_.list, models_.viewing);
  FilterBar* filter_ = new FilterBar(models_.document, models_.analysis, models_.list);
  OpenCommands* files_ = new OpenCommands(parts());
  InputQueue* input_ = nullptr;
  QToolBar* toolBar_ = nullptr;
  QDockWidget* sidebarDock_ = nullptr;
  QDockWidget* specDock_ = nullptr;
  QDockWidget* historyDock_ = nullptr;
  QDockWidget* inspectorDock_ = nullptr;
};

}  // namespace rl::ui
