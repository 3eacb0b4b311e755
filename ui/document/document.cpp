#include "ui/document/document.h"

#include "core/dataset/open/open.h"
#include "core/io/process.h"
#include "core/workspace/run_folder.h"
#include "ui/theme/words.h"

namespace rl::ui {

Document::Document(Location journalFolder) : journalFolder_(std::move(journalFolder)) {
  keepNoLargeFreeBlocks();
  watchTimer_.setInterval(1500);
  connect(&analysis_, &Analysis::classRanksChanged, this, &Document::keepClassRanks);
  connect(&analysis_.countTask(), &Task::failed, this, &Document::stopped);
  connect(&analysis_, &Analysis::auditFailed, this, [this](const Error& error) {
    if (!error.cancelled()) stopped(error);
  });
  connect(&analysis_, &Analysis::runDoesNotFit, this, [this] {
    Q_EMIT warned(
        {tr("That result may no longer hold for these files, settings and version of RecordLens, so the dataset is "
            "read again.")});
  });
  connect(&watchTimer_, &QTimer::timeout, this, &Document::checkFiles);
  connect(&watcher_, &Task::failed, this, &Document::stopped);
  connect(&changes_, &Task::busyChanged, this, [this] {
    if (!changesPending()) Q_EMIT settled();
  });
}

Document::~Document() {
  if (!isOpen() || isComplete()) changes_.finishAll();
  interruptTransfers();  // or closing would wait for a network that does not answer
}

Document::Snapshot Document::snapshotOf(Workspace& workspace) {
  return {.history = workspace.history(),
          .readOnly = workspace.readOnly(),
          .joinsOtherFiles = workspace.joinsOtherFiles(),
          .journalError = workspace.journalError(),
          .warnings = workspace.takeWarnings()};
}

void Document::prepareToLeave() {
  Q_EMIT leaving();
  if (isOpen() && !isComplete()) changes_.cancel();  // only ever the indexing, never an edit
}

void Document::open(OpenOptions options) {
  using Opened = std::pair<DatasetPtr, std::optional<AuditSettings>>;
  prepareToLeave();
  askBeforeFetching(fetchLimit_);
  const auto first = [given = std::move(options), cache = cacheFolder_,
                      added = addedFolderIn(journalFolder_)](Job& job) -> Result<Opened> {
    OpenOptions followed = given;
    RL_ASSIGN(const std::optional<AuditSettings> ofRun, followRun(followed));
    followed.cacheFolder = cache;
    followed.addedFolder = added;
    const DatasetPtr preview = previewDataset(followed, job);
    RL_ASSIGN(const DatasetPtr opened, preview ? preview : openFiles(followed, job));
    return Opened(opened, ofRun);
  };
  changes_.queue(first, [this](const Result<Opened>& opened) {
    if (opened) return index(opened->first, opened->second);
    if (!opened.error().cancelled()) Q_EMIT openFailed(sentence(opened.error()));
  });
}

void Document::close() {
  prepareToLeave();
  thisDataset_.dropEarlier();
  changes_.queue([this] {
    workspace_.reset();
    return Result<>();
  });
  announceReplacement({});
}

void Document::index(const DatasetPtr& opened, const std::optional<AuditSettings>& ofRun) {
  thisDataset_.dropEarlier();
  const auto grew = thisDataset_.relay<DatasetPtr>([this](const DatasetPtr& partial) {
    if (partial->index.size() < dataset().index.size()) return;  // than a preview has
    snapshot_.history.source = std::make_shared<EditedDataset>(partial);
    Q_EMIT sourceChanged();
  });
  changes_.queue(
      [this, opened, ofRun, grew](Job& job) -> Result<Snapshot> {
        workspace_.reset();  // gives up the journal's lock, which a reload needs again
        const bool isPreview = opened->index.size() > 0;
        RL_ASSIGN(const DatasetPtr files, isPreview ? openFiles(opened->options, job) : opened);
        RL_ASSIGN(const DatasetPtr dataset, indexRecords(*files, Payloads::Trust, job, grew));
        RL_ASSIGN(workspace_, Workspace::open(dataset, journalFolder_, job));
        // The run's findings are those of its settings, which the user's own choice overrules.
        if (ofRun && *ofRun != AuditSettings() && workspace_->history().audit == AuditSettings() &&
            !workspace_->readOnly())
          RL_TRY(workspace_->setAuditSettings(*ofRun));
        return snapshotOf(*workspace_);
      },
      thisDataset_.guard<Result<Snapshot>>([this](Result<Snapshot> snapshot) {
        if (!snapshot) return stopped(snapshot.error());
        adopt(std::move(*snapshot));
        Q_EMIT completed();
      }));
  announceReplacement({.history = {std::make_shared<EditedDataset>(opened)}});
}

void Document::announceReplacement(Snapshot snapshot) {
  const EditedDatasetPtr& source = snapshot.history.source;
  watcher_.drop();
  analysis_.reset(isOpen() && source && source->dataset().options.inputs == dataset().options.inputs);
  snapshot_ = std::move(snapshot);
  isOpen() ? watchTimer_.start() : watchTimer_.stop();
  Q_EMIT replaced();
  Q_EMIT sourceChanged();
  Q_EMIT analysis_.catalogChanged();
  Q_EMIT analysis_.findingsChanged();
}

void Document::stopped(const Error& error) {
  if (error.cancelled()) return Q_EMIT scanStopped();
  watchTimer_.stop();
  Q_EMIT filesChanged(sentence(error));
}

void Document::adopt(Snapshot snapshot) {
  snapshot_ = std::move(snapshot);
  Q_EMIT sourceChanged();
  if (!snapshot_.warnings.empty()) Q_EMIT warned(sentences(snapshot_.warnings));
}

/// With more or fewer records it is another dataset to the views, and nothing that they know of it holds.
void Document::adoptChanged(Snapshot snapshot) {
  if (snapshot.history.source->sharedDataset() == source()->sharedDataset()) return adopt(std::move(snapshot));
  Q_EMIT leaving();
  announceReplacement(std::move(snapshot));
  Q_EMIT completed();
  if (!snapshot_.warnings.empty()) Q_EMIT warned(sentences(snapshot_.warnings));
}

void Document::change(Reach reach, std::function<Result<>(Workspace&, Job&)> action) {
  if (!isOpen()) return;
  const int sweeps = reach == Reach::Known ? 0 : 1;
  const std::uint32_t recordsMeant = reach == Reach::UndoOrRedo ? 0 : dataset().index.size();
  sweepsPending_ += sweeps;
  epoch_ += static_cast<std::uint64_t>(sweeps);
  const auto show = thisDataset_.guard<Result<Snapshot>>([this](Result<Snapshot> snapshot) {
    if (snapshot) return adoptChanged(std::move(*snapshot));
    if (!snapshot.error().cancelled()) Q_EMIT changeRefused(sentence(snapshot.error()));
  });
  changes_.queue(
      [this, recordsMeant, action = std::move(action)](Job& job) -> Result<Snapshot> {
        if (!workspace_) return fail("the dataset has not been loaded to its end; reload it to edit");
        if (workspace_->history().source->dataset().index.size() < recordsMeant)
          return fail("the added records were taken out before this change could be made");
        RL_TRY(action(*workspace_, job));
        return snapshotOf(*workspace_);
      },
      [this, sweeps, show](Result<Snapshot> snapshot) {
        sweepsPending_ -= sweeps;
        show(std::move(snapshot));
      });
}

void Document::applyRecipe(Location path) {
  change(Reach::Sweeping, [path = std::move(path), known = known()](Workspace& workspace, Job& job) {
    return workspace.applyRecipe(path, known, job);
  });
}

void Document::loadWorkspace(Location path) {
  change(Reach::Sweeping, [path = std::move(path)](Workspace& into, Job& job) { return into.load(path, job); });
}

void Document::retryJournal() {
  change(Reach::Sweeping, [](Workspace& workspace, Job&) { return workspace.retryJournal(); });
}

void Document::afterChanges(std::function<void()> callback) {
  if (isOpen()) changes_.queue([] { return Result<>(); }, thisDataset_.guard<>(std::move(callback)));
}

void Document::keepClassRanks() {
  snapshot_.history.classRanks = analysis_.classes().ranks();
  changes_.queue([this, ranks = history().classRanks] {
    if (workspace_) workspace_->setClassRanks(ranks);
    return Result<>();
  });
}

void Document::checkFiles() {
  if (watcher_.busy()) return;
  watcher_.run(
      [dataset = source()->sharedDataset()] {
        releaseFreedMemory();
        return dataset->checkUnchanged();
      },
      [] {});
}

}  // namespace rl::ui
