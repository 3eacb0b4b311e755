#include "ui/document/document.h"

#include <set>

#include "core/dataset/open/open.h"
#include "core/io/process.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

struct Document::WorkerState {
  std::unique_ptr<Workspace> workspace;
  std::uint64_t opening = 0;
};

struct Document::Snapshot {
  Snapshot() = default;
  explicit Snapshot(Workspace& workspace)
      : history(workspace.history()),
        readOnly(workspace.readOnly()),
        joinsOtherFiles(workspace.joinsOtherFiles()),
        journalError(workspace.journalError()),
        warnings(workspace.takeWarnings()) {}

  History history;
  bool readOnly = false;
  bool joinsOtherFiles = false;
  std::optional<Error> journalError;
  std::vector<std::string> warnings;
};

Document::Document(Location journalFolder, QObject* parent)
    : QObject(parent), journalFolder_(std::move(journalFolder)), state_(std::make_shared<WorkerState>()) {
  keepNoLargeFreeBlocks();
  watchTimer_.setInterval(1500);
  connect(&audit_, &AuditRunner::changed, this, &Document::findingsChanged);
  connect(&audit_, &AuditRunner::interrupted, this, [this](const Error& error) {
    if (!error.cancelled()) stopped(error);
  });
  connect(&watchTimer_, &QTimer::timeout, this, &Document::checkFiles);
  connect(&changes_, &Worker::busyChanged, this, [this] {
    if (!changesPending()) Q_EMIT settled();
  });
}

Document::~Document() {
  if (!isOpen() || isComplete()) changes_.finishAll();
}

void Document::prepareToLeave() {
  Q_EMIT leaving();
  if (isOpen() && !isComplete()) changes_.cancel();  // only ever the indexing, never an edit
}

void Document::open(OpenOptions options) {
  options.cacheFolder = cacheFolder_;
  prepareToLeave();
  changes_.run([options](Job& job) { return openFiles(options, job); },
               [this](const Result<DatasetPtr>& opened) {
                 if (opened) return index(*opened);
                 if (!opened.error().cancelled()) Q_EMIT openFailed(sentence(opened.error()));
               });
}

void Document::close() {
  prepareToLeave();
  changes_.run(
      [state = state_](Job&) {
        *state = {};
        return Result<>();
      },
      [](const Result<>&) {});
  reset(nullptr);
}

void Document::reset(EditedDatasetPtr source) {
  ++opening_;
  cataloguer_.abandon();
  watcher_.abandon();
  const bool reloads = isOpen() && source && source->dataset().options.inputs == dataset().options.inputs;
  history_ = {std::move(source)};
  catalog_ = nullptr;
  statistics_ = {};
  classes_ = reloads ? ClassList(classes_.ranks()) : ClassList();
  readOnly_ = false;
  journalError_.reset();
  isOpen() ? watchTimer_.start() : watchTimer_.stop();
  specFailures_ = nullptr;
  audit_.reset();
  Q_EMIT replaced();
  Q_EMIT sourceChanged();
  Q_EMIT catalogChanged();
}

void Document::index(const DatasetPtr& opened) {
  const std::uint64_t opening = opening_ + 1;
  const auto grew = [this, opening](const DatasetPtr& partial) {
    QMetaObject::invokeMethod(
        this,
        [this, opening, partial] {
          if (opening != opening_ || isComplete()) return;
          history_.source = std::make_shared<EditedDataset>(partial);
          Q_EMIT sourceChanged();
        },
        Qt::QueuedConnection);
  };
  changes_.run(
      [opened, opening, grew, state = state_, folder = journalFolder_](Job& job) -> Result<Snapshot> {
        *state = {nullptr, opening};  // gives up the journal's lock, which a reload needs again
        RL_ASSIGN(const DatasetPtr dataset, indexRecords(*opened, Payloads::Trust, job, grew));
        RL_ASSIGN(state->workspace, Workspace::open(dataset, folder, job));
        return Snapshot(*state->workspace);
      },
      [this, opening](Result<Snapshot> snapshot) {
        if (opening != opening_) return;
        if (!snapshot) return stopped(snapshot.error());
        adopt(std::move(*snapshot));
        Q_EMIT completed();
      });
  reset(std::make_shared<EditedDataset>(opened));
}

void Document::stopped(const Error& error) {
  if (error.cancelled()) {
    Q_EMIT scanStopped();
  } else {
    watchTimer_.stop();
    Q_EMIT filesChanged(sentence(error));
  }
}

void Document::adopt(Snapshot snapshot) {
  history_ = std::move(snapshot.history);
  readOnly_ = snapshot.readOnly;
  joinsOtherFiles_ = snapshot.joinsOtherFiles;
  journalError_ = std::move(snapshot.journalError);
  if (catalog_) refreshClasses();
  refreshCatalog();
  refreshAudit();
  Q_EMIT sourceChanged();
  QStringList warnings;
  for (const std::string& warning : snapshot.warnings) warnings << sentence(warning);
  if (!warnings.isEmpty()) Q_EMIT warned(warnings);
}

void Document::change(std::function<Result<>(Workspace&, Job&)> action, Reach reach) {
  if (!isOpen()) return;
  const int sweeps = reach == Reach::Sweeping ? 1 : 0;
  sweepsPending_ += sweeps;
  epoch_ += static_cast<std::uint64_t>(sweeps);
  changes_.run(
      [action = std::move(action), state = state_, opening = opening_](Job& job) -> Result<Snapshot> {
        if (!state->workspace || state->opening != opening)
          return fail("the dataset has not been read to its end; reload it to edit");
        RL_TRY(action(*state->workspace, job));
        return Snapshot(*state->workspace);
      },
      [this, sweeps, opening = opening_](Result<Snapshot> snapshot) {
        sweepsPending_ -= sweeps;
        if (opening != opening_) return;
        if (snapshot) return adopt(std::move(*snapshot));
        if (!snapshot.error().cancelled()) Q_EMIT changeRefused(sentence(snapshot.error()));
      });
}

std::vector<std::string> Document::featureKeys() const {
  std::set<std::string> keys;
  for (const FeatureKey& feature : dataset().sampledKeys) keys.insert(feature.key);
  for (const StepPtr& step : source()->steps()) keys.emplace(step->traits.addedKey);
  keys.erase("");
  return {keys.begin(), keys.end()};
}

void Document::apply(Edit edit) {
  const bool renumbersUnseen = edit.op.as<op::FixFindings>() || edit.op.as<op::DropObjects>();
  const Reach reach = edit.records && edit.records->size() == 1 && !renumbersUnseen ? Reach::Known : Reach::Sweeping;
  change([edit = std::move(edit), known = known()](Workspace& workspace,
                                                   Job& job) { return workspace.apply(edit, known, job); },
         reach);
}

void Document::apply(std::function<Result<Edit>(const History&)> makeEdit) {
  change([makeEdit = std::move(makeEdit), known = known()](Workspace& workspace, Job& job) -> Result<> {
    RL_ASSIGN(Edit edit, makeEdit(workspace.history()));
    return workspace.apply(std::move(edit), known, job);
  });
}

void Document::undo() {
  change([](Workspace& workspace, Job&) {
    return workspace.goTo(std::max<std::size_t>(workspace.history().position(), 1) - 1);
  });
}

void Document::redo() {
  change([](Workspace& workspace, Job&) { return workspace.goTo(workspace.history().position() + 1); });
}

void Document::goTo(std::size_t position) {
  change([position](Workspace& workspace, Job&) { return workspace.goTo(position); });
}

void Document::mark(RecordSet records, bool asReviewed) {
  change([records = std::move(records), asReviewed](Workspace& workspace,
                                                    Job&) { return workspace.mark(records, asReviewed); },
         Reach::Known);
}

void Document::setColour(std::string title, QColor colour) {
  change([title = std::move(title), rgb = colour.rgb() & 0xffffffU](Workspace& workspace, Job&) {
    return workspace.setColour(title, rgb);
  });
}

void Document::dismiss(Dismissal dismissal, bool dismissed) {
  change([dismissal = std::move(dismissal), dismissed](Workspace& workspace,
                                                       Job&) { return workspace.dismiss(dismissal, dismissed); },
         Reach::Known);
}

void Document::setAuditSettings(const AuditSettings& settings) {
  change([settings](Workspace& workspace, Job&) { return workspace.setAuditSettings(settings); }, Reach::Known);
}

void Document::applyRecipe(Location path) {
  change([path = std::move(path), known = known()](Workspace& workspace, Job& job) {
    return workspace.applyRecipe(path, known, job);
  });
}

void Document::loadWorkspace(Location path) {
  change([path = std::move(path)](Workspace& workspace, Job& job) { return workspace.load(path, job); });
}

void Document::retryJournal() {
  change([](Workspace& workspace, Job&) { return workspace.retryJournal(); });
}

void Document::afterChanges(std::function<void()> callback) {
  changes_.run([](Job&) { return Result<>(); },
               [this, callback = std::move(callback), opening = opening_](const Result<>&) {
                 if (opening == opening_ && isOpen()) callback();
               });
}

/// A running scan is left to finish, since the next one needs only the chunks that have changed again.
void Document::refreshCatalog() {
  using Counted = std::pair<CatalogPtr, Statistics>;
  if (!isComplete() || catalogIsCurrent() || cataloguer_.busy()) return;
  cataloguer_.run(
      [source = source(), earlier = catalog_](Job& job) -> Result<Counted> {
        RL_ASSIGN(const CatalogPtr catalog, buildCatalog(source, earlier.get(), job));
        return Counted(catalog, computeStatistics(*catalog));
      },
      [this](Result<Counted> counted) {
        if (!counted) return stopped(counted.error());
        std::tie(catalog_, statistics_) = std::move(*counted);
        refreshClasses();
        refreshCatalog();
        refreshAudit();
        Q_EMIT catalogChanged();
      });
}

void Document::refreshClasses() {
  classes_.update(statistics_, history_);
  if (history_.classRanks == classes_.ranks()) return;
  history_.classRanks = classes_.ranks();
  changes_.run(
      [ranks = classes_.ranks(), state = state_, opening = opening_](Job&) {
        if (state->workspace && state->opening == opening) state->workspace->setClassRanks(ranks);
        return Result<>();
      },
      [](const Result<>&) {});
}

/// After the catalog, which the views need first and which the audit then shares.
void Document::refreshAudit() {
  if (!catalogIsCurrent()) return;
  AuditRequest request = history_.auditRequest({});
  request.catalog = catalog_;
  audit_.follow(std::move(request));
}

void Document::checkFiles() {
  if (watcher_.busy()) return;
  watcher_.run(
      [dataset = source()->sharedDataset()](Job&) {
        releaseFreedMemory();
        return dataset->checkUnchanged();
      },
      [this](const Result<>& unchanged) {
        if (!unchanged) stopped(unchanged.error());
      });
}

}  // namespace rl::ui
