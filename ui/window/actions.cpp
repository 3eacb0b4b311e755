#include "ui/window/actions.h"

#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// A null action stands for a separator.
void addItems(QMenu& menu, const QList<QAction*>& items) {
  for (QAction* item : items) {
    if (item) {
      menu.addAction(item);
    } else {
      menu.addSeparator();
    }
  }
}

void addChoices(QActionGroup& group, const QStringList& texts) {
  for (const QString& text : texts) group.addAction(text)->setCheckable(true);
  group.actions().front()->setChecked(true);
}

}  // namespace

Actions::Actions(QWidget* window) : window_(window) {
  for (int digit = 1; digit <= 9; ++digit)
    digits.push_back(make(QString("class%1").arg(digit), {}, {QString::number(digit)}));
  for (QAction* action : {showGrid, showRecord, showObjects, showTable, showStatistics, showReview, showMap,
                          hideOverlays, hidePredictions, showSpec, showHistory, showOriginal, drawBox, descending})
    action->setCheckable(true);
  for (QAction* view : {showGrid, showRecord, showObjects, showTable, showStatistics, showReview, showMap})
    views->addAction(view);
  for (QAction* action : {drop, remove, duplicate, showOriginal, pasteBoxes, pastePrevious, acceptChange, rejectChange,
                          acceptRecord, rejectRecord})
    action->setAutoRepeat(false);
  for (const auto& [action, name] :
       {std::pair(undo, "undo"), {redo, "redo"}, {drawBox, "box"}, {removePredictions, "close"}}) {
    action->setIcon(icon(name));
    action->setIconVisibleInMenu(false);
  }
  for (const auto& [action, text] : {std::pair(showOriginal, tr("Original")),
                                     {exportRecords, tr("Export")},
                                     {fit, tr("Fit")},
                                     {refreshObjects, tr("Regroup")},
                                     {acceptChange, tr("Accept (Y)")},
                                     {rejectChange, tr("Reject (X)")},
                                     {acceptRecord, tr("Accept All")},
                                     {importLabels, tr("Import COCO, Pascal VOC, YOLO or CSV…")},
                                     {loadRecipe, tr("Load…")},
                                     {saveRecipe, tr("Save…")},
                                     {hidePredictions, tr("Hide")},
                                     {actualSize, tr("1:1")}}) {
    action->setIconText(text);
  }

  recentMenu->setObjectName("recent");
  addChoices(*sortKeys,
             {tr("Record number"), tr("Filename"), tr("First class"), tr("Number of boxes"), tr("Smallest box"),
              tr("Image width"), tr("Image height"), tr("Record size"), tr("Brightness"), tr("Sharpness")});
  addItems(*sortMenu, sortKeys->actions() + QList<QAction*>{nullptr, descending});
  addChoices(*themes, {tr("Follow &System"), tr("&Light"), tr("&Dark")});
  overlays->setExclusive(false);
  addChoices(*overlays, {tr("Boxes"), tr("Class Names"), tr("Image Labels"), tr("Instance Masks"), tr("Class Masks"),
                         tr("Keypoints")});
  for (QAction* layer : overlays->actions()) layer->setChecked(true);
  addItems(*overlayMenu, overlays->actions() + QList<QAction*>{nullptr, hideOverlays, hidePredictions});

  splitMenu->setObjectName("splitMenu");
  toneMenu->setObjectName("toneMenu");
  addItems(*compareMenu, {compareWithFile, compareWithFolder, nullptr, acceptChange, rejectChange, acceptRecord,
                          rejectRecord, nullptr, stopComparing});
  addItems(*carryMenu, {carryFromFile, carryFromFolder});

  addItems(*recordMenu, {rename, relabel, drawBox, pasteBoxes, drop, splitMenu->menuAction(), nullptr, review, unreview,
                         annotate, nullptr, findSimilar, selectAll, batchEdit, savePictures, sortMenu->menuAction()});
  addItems(*objectMenu,
           {relabel, editCorners, duplicate, copyBoxes, remove, nullptr, annotate, selectClass, findSimilar});
  addItems(*cropMenu, {relabel, remove, annotate, nullptr, findSimilar, selectAll});
}

QAction* Actions::make(const QString& name, const QString& text, const QStringList& shortcuts) {
  auto* action = new QAction(text, window_);
  action->setObjectName(name);
  action->setShortcuts(QList<QKeySequence>(shortcuts.begin(), shortcuts.end()));
  if (!shortcuts.isEmpty())
    action->setToolTip(QString("%1 (%2)").arg(action->iconText().remove("…"), shortcuts.front()));
  window_->addAction(action);
  return action;
}

void Actions::fillMenuBar(QMenuBar& bar) const {
  addItems(*bar.addMenu(tr("&File")), {openFiles,
                                       openFolder,
                                       openAddress,
                                       openWithOptions,
                                       recentMenu->menuAction(),
                                       openDemo,
                                       openVolumeDemo,
                                       nullptr,
                                       reload,
                                       verify,
                                       nullptr,
                                       openWorkspace,
                                       saveWorkspace,
                                       compareMenu->menuAction(),
                                       carryMenu->menuAction(),
                                       nullptr,
                                       addPredictions,
                                       addPredictionFolder,
                                       removePredictions,
                                       nullptr,
                                       addRecords,
                                       importLabels,
                                       exportRecords,
                                       savePictures,
                                       nullptr,
                                       close,
                                       quit});
  addItems(*bar.addMenu(tr("&Edit")),
           {undo, redo, nullptr, copyBoxes, pasteBoxes, pastePrevious, nullptr, selectAll, selectClass, focusFilter,
            nullptr, batchEdit, classes, layout, nullptr, loadRecipe, saveRecipe});
  QMenu* view = bar.addMenu(tr("&View"));
  addItems(*view, {showGrid,
                   showRecord,
                   showObjects,
                   showTable,
                   showStatistics,
                   showReview,
                   showMap,
                   back,
                   nullptr,
                   zoomIn,
                   zoomOut,
                   fit,
                   actualSize,
                   zoomToNext,
                   zoomToPrevious,
                   nullptr,
                   sortMenu->menuAction(),
                   refreshObjects,
                   overlayMenu->menuAction(),
                   toneMenu->menuAction(),
                   showSpec,
                   showHistory,
                   nullptr});
  addItems(*view->addMenu(tr("Th&eme")), themes->actions());
  addItems(*bar.addMenu(tr("&Record")),
           {previous, next, goTo, findSimilar, nullptr, rename, drop, splitMenu->menuAction(), review, unreview,
            annotate, showOriginal, nullptr, drawBox, relabel, editCorners, duplicate, remove});
  addItems(*bar.addMenu(tr("&Audit")),
           {nextFinding, previousFinding, nullptr, fixAll, restoreDismissed, nullptr, findMistakes, reviewSuspects,
            forgetKept, findAlteredCopies, visionModel, nullptr, resumeAudit, auditSettings, saveReport});
  addItems(*bar.addMenu(tr("&Help")), {keys, about});
}

OverlayLayers Actions::layers() const {
  const auto on = [&](qsizetype layer) {
    return !hideOverlays->isChecked() && overlays->actions()[layer]->isChecked();
  };
  return {on(0), on(1), on(2), on(3), on(4), on(5), !hideOverlays->isChecked() && !hidePredictions->isChecked()};
}

}  // namespace rl::ui
