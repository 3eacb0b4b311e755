#include "ui/window/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QToolBar>

#include "ui/dialogs/dialogs.h"
#include "ui/panels/cause_card.h"
#include "ui/panels/history_panel.h"
#include "ui/panels/status_bar.h"
#include "ui/predictions/prediction_panel.h"
#include "ui/spec/spec_panel.h"
#include "ui/vision/vision_bar.h"

namespace rl::ui {
namespace {

QStringList localFilesOf(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(Theme& theme, Location journalFolder) : models_(std::move(journalFolder)) {
  setWindowIcon(icon("recordlens"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  auto* cause = new CauseCard(models_.document, models_.analysis, models_.document);
  connect(sidebar_, &Sidebar::causeChosen, cause, &CauseCard::turnTo);
  setCentralWidget(widgetWith(vbox({banners_, cause, new VisionBar(models_.analysis.vision()), {views_, 1}}, 0)));
  actions_.fillMenuBar(*menuBar());
  addToolBar();
  addDocks();
  setStatusBar(new StatusBar(models_.document, models_.analysis, models_.list, tasks()));

  addCommands();
  connect(inspector_, &Inspector::finished, views_, &Views::takeFocus);
  connect(filter_, &FilterBar::finished, views_, &Views::takeFocus);
  connect(&models_.document, &Document::leaving, views_, &Views::takeFocus);
  connect(&models_.document, &Document::replaced, this, &MainWindow::closeDialogs);
  connect(&models_.document, &Document::replaced, this, &MainWindow::showOpenState);
  connectWindowActions(theme);
  theme.styleWidgets();
  restoreSettings();
  showOpenState();
}

/// The widgets hold references to the models, which as members would otherwise go first.
MainWindow::~MainWindow() {
  hide();
  while (auto* dialog = findChild<QDialog*>()) delete dialog;
  for (QObject* part : std::initializer_list<QObject*>{centralWidget(), inspectorDock_, historyDock_, specDock_,
                                                       sidebarDock_, toolBar_, statusBar()})
    delete part;
}

std::vector<Task*> MainWindow::tasks() {
  return {&models_.tasks,
          &models_.spec.task(),
          &models_.list.task(),
          &views_->objects().task(),
          &views_->statistics().task(),
          &views_->evaluation().task(),
          &views_->map().task(),
          &models_.review.task(),
          &models_.comparer.task(),
          &models_.comparer.refresher(),
          &models_.analysis.noteTask(),
          &models_.analysis.predictions().task(),
          &models_.document.changes(),
          &models_.analysis.countTask(),
          &models_.analysis.auditTask()};
}

void MainWindow::addToolBar() {
  toolBar_ = QMainWindow::addToolBar(tr("Toolbar"));
  toolBar_->setObjectName("toolBar");
  toolBar_->setMovable(false);
  auto* openMenu = new QMenu(this);
  openMenu->addActions({actions_.openFolder, actions_.openFiles, actions_.openAddress, actions_.openWithOptions,
                        actions_.recentMenu->menuAction()});
  QToolButton* open = makeTextButton("open", tr("Open"), {}, "");
  toolBar_->addWidget(withMenu(open, openMenu));

  QBoxLayout* segments = hbox({}, 2, {2, 2, 2, 2});
  for (QAction* view : actions_.views->actions()) segments->addWidget(makeButton(view));
  toolBar_->addWidget(widgetWith(segments, "switcher"));
  toolBar_->addWidget(filter_);
  QToolButton* sort = withMenu(makeIconButton("sort", tr("Sort")), actions_.sortMenu);
  sort->setProperty("look", "icon");
  for (QToolButton* button : {sort, makeButton(actions_.undo, "icon"), makeButton(actions_.redo, "icon"),
                              makeButton(actions_.batchEdit), makeButton(actions_.exportRecords, "primary")}) {
    button->setFixedHeight(28);
    toolBar_->addWidget(button);
  }
  open->setFixedHeight(28);
}

QDockWidget* MainWindow::addDock(Qt::DockWidgetArea area, const QString& name, QWidget* content) {
  QWidget* panel = widgetWith(vbox({content}, -1, {10, 10, 10, 6}), "panel");
  panel->setMinimumWidth(180);
  QDockWidget* dock = named(new QDockWidget(this), name);
  dock->setFeatures(QDockWidget::NoDockWidgetFeatures);
  dock->setTitleBarWidget(new QWidget);
  dock->setWidget(panel);
  addDockWidget(area, dock);
  return dock;
}

void MainWindow::addDocks() {
  auto* predictions = new PredictionPanel(models_.analysis.predictions(), models_.list, actions_.hidePredictions,
                                          actions_.removePredictions);
  sidebarDock_ = addDock(Qt::LeftDockWidgetArea, "sidebarDock", widgetWith(vbox({{sidebar_, 1}, predictions}, 0)));
  inspectorDock_ = addDock(Qt::RightDockWidgetArea, "inspectorDock", inspector_);
  historyDock_ =
      addDock(Qt::RightDockWidgetArea, "historyDock",
              new HistoryPanel(models_.document, models_.document, actions_.loadRecipe, actions_.saveRecipe));
  specDock_ =
      addDock(Qt::BottomDockWidgetArea, "specDock", new SpecPanel(models_.document, models_.record, models_.spec));
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  resizeDocks({specDock_}, {300}, Qt::Vertical);
  resizeDocks({sidebarDock_, inspectorDock_}, {232, 324}, Qt::Horizontal);
  resizeDocks({inspectorDock_, historyDock_}, {560, 200}, Qt::Vertical);
}

void MainWindow::addCommands() {
  keepActionsAvailable(models_, actions_, *views_);
  input_ = new InputQueue(parts(), *this);
  addImportCommands(parts(), *files_);
  addPredictionCommands(parts(), *files_);
  addVisionCommands(parts());
  addSaveCommands(parts(), *files_);
  addEditCommands(parts());
  addBoxCommands(parts());
  addVersionCommands(parts(), *files_);
  addPlaceKeeper(parts());
  addAuditCommands(parts());
  addNotifier(parts(), *files_);
  addFetchWatcher(parts());
}

/// A dataset can arrive while a dialog or menu is open, and what is chosen there was meant for the one before.
void MainWindow::closeDialogs() {
  while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
  for (QDialog* dialog : findChildren<QDialog*>()) {
    if (dialog->isVisible()) dialog->reject();
  }
}

void MainWindow::connectWindowActions(Theme& theme) {
  connect(actions_.quit, &QAction::triggered, this, &QWidget::close);
  connect(actions_.close, &QAction::triggered, this, [this] {
    if (!files_->mayLeave(false)) return;
    saveSettings();
    models_.document.close();
  });
  for (QAction* toggle : {actions_.showHistory, actions_.showSpec})
    connect(toggle, &QAction::toggled, this, &MainWindow::showOpenState);
  connect(actions_.focusFilter, &QAction::triggered, this, [this] {
    filter_->setFocus();
    filter_->selectAll();
  });
  connect(actions_.keys, &QAction::triggered, this, [this] { showKeys(this, *menuBar()); });
  connect(actions_.about, &QAction::triggered, this, [this] {
    QMessageBox::about(this, tr("About RecordLens"),
                       tr("RecordLens %1\n\nA browser and editor for TFRecord datasets.\nApache License 2.0.")
                           .arg(RECORDLENS_VERSION));
  });
  actions_.themes->actions()[static_cast<qsizetype>(theme.choice())]->setChecked(true);
  connect(actions_.themes, &QActionGroup::triggered, &theme, [this, &theme](QAction* chosen) {
    theme.choose(static_cast<Theme::Choice>(actions_.themes->actions().indexOf(chosen)));
  });
}

void MainWindow::showOpenState() {
  const bool open = models_.document.isOpen();
  for (QWidget* part : std::initializer_list<QWidget*>{toolBar_, sidebarDock_, inspectorDock_}) part->setVisible(open);
  historyDock_->setVisible(open && actions_.showHistory->isChecked());
  specDock_->setVisible(open && actions_.showSpec->isChecked());
  if (!open) return setWindowTitle("RecordLens");
  const Dataset& dataset = models_.document.dataset();
  const bool oneFile = dataset.shards.size() == 1 && dataset.inputFolders.empty();
  setWindowTitle(
      tr("%1 – RecordLens").arg(shown((oneFile ? dataset.shards.front().name : dataset.root.filename()).text())));
}

void MainWindow::restoreSettings() {
  const QSettings settings;
  if (!restoreGeometry(settings.value("geometry").toByteArray()))
    resize(QSize(1440, 860).boundedTo(screen()->availableSize()));
  restoreState(settings.value("docks").toByteArray());
  actions_.showHistory->setChecked(settings.value("history").toBool());
  views_->grid().setTileWidth(settings.value("tileWidth", RecordGrid::kUsualTileWidth).toInt());
}

void MainWindow::saveSettings() const {
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  if (models_.document.isOpen()) settings.setValue("docks", saveState());
  settings.setValue("history", actions_.showHistory->isChecked());
  settings.setValue("tileWidth", views_->grid().tileWidth());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  views_->takeFocus();  // which commits whatever was being typed
  event->setAccepted(files_->mayLeave(true));
  saveSettings();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (localFilesOf(*event->mimeData()).isEmpty()) return;
  event->setDropAction(Qt::CopyAction);  // never Move, after which a file manager would delete the source
  event->accept();
  views_->welcome().setDropActive(true);
}

void MainWindow::dropEvent(QDropEvent* event) {
  views_->welcome().setDropActive(false);
  event->setDropAction(Qt::CopyAction);
  event->accept();
  files_->open(localFilesOf(*event->mimeData()));
}

}  // namespace rl::ui
