#include "ui/theme/widgets.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

void enable(const std::vector<QAction*>& actions, bool enabled) {
  for (QAction* action : actions) action->setEnabled(enabled);
}

void enableForDataset(const Actions& a, Document& document) {
  const bool open = document.isOpen();
  a.views->setEnabled(open);
  enable({a.reload, a.close, a.selectAll, a.focusFilter, a.previous, a.next, a.goTo}, open);
  enable({a.back, a.zoomIn, a.zoomOut, a.fit, a.actualSize, a.hideOverlays, a.showSpec, a.showHistory}, open);
  enable({a.sortMenu->menuAction(), a.overlayMenu->menuAction(), a.toneMenu->menuAction()}, open);
  enable({a.addRecords, a.compareMenu->menuAction(), a.compareWithFile, a.compareWithFolder, a.carryMenu->menuAction(),
          a.carryFromFile, a.carryFromFolder},
         document.isComplete());
  enable({a.batchEdit, a.classes, a.layout, a.loadRecipe, a.auditSettings, a.verify}, document.isComplete());
  enable({a.saveRecipe, a.saveWorkspace, a.exportRecords, a.savePictures, a.saveReport}, document.isComplete());
  enable({a.nextFinding, a.previousFinding, a.fixAll}, document.analysis().findings() != nullptr);
  a.restoreDismissed->setEnabled(open && *document.history().dismissals != Dismissals());
  const ComparedPtr shown = document.analysis().predictions().shown().compared;
  enable({a.addPredictions, a.addPredictionFolder, a.reviewSuspects}, document.isComplete());
  enable({a.findMistakes, a.findSimilar, a.findAlteredCopies, a.visionModel, a.lookAtImages},
         document.isComplete() && document.layouts().any(&Layout::hasImages));
  a.hidePredictions->setEnabled(shown != nullptr);
  a.removePredictions->setEnabled(shown && !shown->predictions->path.empty());
  a.forgetKept->setEnabled(open && !document.history().kept->empty());
  a.resumeAudit->setEnabled(document.analysis().auditIsStopped());
}

void enableForRecord(const Actions& a, const Document& document, const CurrentRecord& record, const Views& views) {
  const bool labels = views.editsCrops() || (record.isEditable() && (!views.showsObjects() || record.selectedObject()));
  a.relabel->setEnabled(labels);
  enable(a.digits, labels);
  enable({a.drop, a.remove, a.review, a.unreview, a.annotate, a.splitMenu->menuAction()},
         document.isComplete() && record.detail());
  enable({a.editCorners, a.duplicate}, record.isEditable() && record.selection().size() == 1);
  enable({a.copyBoxes, a.selectClass}, record.selectedObject());
  const bool hasBoxes = record.detail() && record.detail()->layout.hasBoxes();
  enable({a.pasteBoxes, a.pastePrevious},
         record.isEditable() && hasBoxes && !views.showsObjects() && !views.showsReview());
  enable({a.zoomToNext, a.zoomToPrevious}, hasBoxes && !views.showsReview());
  a.refreshObjects->setEnabled(views.showsObjects());
  a.rename->setEnabled(record.isEditable());
  a.drawBox->setEnabled(record.isEditable() && record.detail()->layout.hasBoxes());
  a.showOriginal->setEnabled(record.detail() && (record.detail()->edited || record.showsOriginal()));
  a.showOriginal->setChecked(record.showsOriginal());
  a.review->setAutoRepeat(!views.showsReview());
}

void enableForHistory(const Actions& a, const Document& document) {
  // While changes are on their way, there may be more to undo or redo than the history shows yet.
  const History& history = document.history();
  const std::size_t position = document.isOpen() ? history.position() : 0;
  const bool unknown = document.isComplete() && document.changesPending();
  a.undo->setEnabled(position > 0 || unknown);
  a.redo->setEnabled(position < history.steps.size() || (unknown && !history.steps.empty()));
  const auto tell = [&](QAction* action, std::size_t step) {
    const QString what = step < history.steps.size() ? ": " + qs(describe(history.steps[step]->edit)) : QString();
    action->setToolTip(plainTip(action->iconText() + what));
  };
  tell(a.undo, position > 0 ? position - 1 : history.steps.size());
  tell(a.redo, position);
}

}  // namespace

void keepActionsAvailable(Models& models, const Actions& actions, Views& views) {
  Document& document = models.document;
  const auto update = [&] {
    enableForDataset(actions, document);
    enableForRecord(actions, document, models.record, views);
    enableForHistory(actions, document);
    actions.stopComparing->setEnabled(!models.comparer.path().empty());
    enable({actions.acceptChange, actions.rejectChange, actions.acceptRecord, actions.rejectRecord},
           !models.comparer.proposals().empty());
    if (views.showsReview() && models.review.canTakeBack()) actions.undo->setEnabled(true);
  };
  QObject::connect(&document, &Document::sourceChanged, &views, update);
  for (const auto signal : {&Analysis::catalogChanged, &Analysis::findingsChanged})
    QObject::connect(&models.analysis, signal, &views, update);
  for (const auto signal : {&CurrentRecord::changed, &CurrentRecord::selectionChanged})
    QObject::connect(&models.record, signal, &views, update);
  QObject::connect(&models.analysis.predictions(), &PredictionSets::shownChanged, &views, update);
  QObject::connect(&models.comparer, &Comparer::changed, &views, update);
  QObject::connect(&models.review, &ReviewQueue::changed, &views, update);
  QObject::connect(&document.changes(), &Task::busyChanged, &views, update);
  QObject::connect(&views, &QStackedWidget::currentChanged, &views, update);
  QObject::connect(&views.objects(), &ObjectGrid::changed, &views, update);
  update();
}

}  // namespace rl::ui
