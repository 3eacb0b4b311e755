#pragma once

#include <functional>
#include <memory>

#include <QObject>
#include <QTimer>

#include "core/dataset/catalog/statistics.h"
#include "core/edit/ops/ops.h"
#include "core/workspace/workspace.h"
#include "ui/document/audit_runner.h"
#include "ui/document/class_list.h"
#include "ui/document/worker.h"

namespace rl::ui {

/// The open dataset, as snapshots for the GUI thread. The Workspace itself lives on a worker, where opening and every
/// change take their turn in order; each one's end brings a new snapshot and a signal.
class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(Location journalFolder, QObject* parent = nullptr);
  /// Waits for the edits that have been asked for to reach the journal.
  ~Document() override;

  /// What is open stays so until the new files turn out to be usable.
  void open(OpenOptions options);
  /// For datasets opened from now on; empty for none.
  void setCacheFolder(Location folder) { cacheFolder_ = std::move(folder); }
  void reload() { open(dataset().options); }
  void close();

  bool isOpen() const { return history_.source != nullptr; }
  /// Indexed to its end, with the journal restored.
  bool isComplete() const { return isOpen() && dataset().indexComplete; }
  bool changesPending() const { return changes_.busy(); }
  /// Counts the changes that can renumber a record's objects unseen: batches, undo, restoring the journal. Nothing
  /// while one is on its way. What was read in another epoch is no basis for an edit by hand.
  std::optional<std::uint64_t> epoch() const {
    return isComplete() && sweepsPending_ == 0 ? std::optional(epoch_) : std::nullopt;
  }

  // All of these need isOpen().
  const History& history() const { return history_; }
  const EditedDatasetPtr& source() const { return history_.source; }
  const Dataset& dataset() const { return source()->dataset(); }
  const Layout& layout() const { return source()->mainLayout(); }
  /// Null until the first scan ends, and may lag behind source().
  const CatalogPtr& catalog() const { return catalog_; }
  bool catalogIsCurrent() const { return catalog_ && catalog_->source == source(); }
  bool isCounting() const { return cataloguer_.busy(); }
  const Statistics& statistics() const { return statistics_; }
  const ClassList& classes() const { return classes_; }
  /// The keys in the dataset's sample and those that edits have brought, in order.
  std::vector<std::string> featureKeys() const;
  /// The records that the filter `fails-spec` stands for; null once they or the spec have changed.
  void setSpecFailures(std::shared_ptr<const RecordSet> records) { specFailures_ = std::move(records); }

  AuditRunner& audit() { return audit_; }
  /// Null until the first arrive, and may lag behind source().
  const FindingsPtr& findings() const { return audit_.findings(); }
  /// Whether they hold all that can be found in source() without decoding images.
  bool findingsAreCurrent() const { return audit_.hasCaughtUpWith(history_.auditRequest({})); }
  Known known() const { return {catalog_, findings(), specFailures_}; }
  bool readOnly() const { return readOnly_; }
  bool joinsOtherFiles() const { return joinsOtherFiles_; }
  const std::optional<Error>& journalError() const { return journalError_; }

  void apply(Edit edit);
  /// For an edit that takes reading to make, such as one whose value is a file. It is made on the worker.
  void apply(std::function<Result<Edit>(const History&)> makeEdit);
  void undo();
  void redo();
  void goTo(std::size_t position);
  void mark(RecordSet records, bool asReviewed);
  void setColour(std::string title, QColor colour);
  void dismiss(Dismissal dismissal, bool dismissed);
  void setAuditSettings(const AuditSettings& settings);
  void applyRecipe(Location path);
  void loadWorkspace(Location path);
  void retryJournal();
  /// Calls back once every change asked for so far is in history().
  void afterChanges(std::function<void()> callback);
  void refreshCatalog();

  std::vector<Worker*> workers() { return {&changes_, &cataloguer_, &audit_.worker()}; }

 Q_SIGNALS:
  /// The last moment to make the edits that are still being typed.
  void leaving();
  /// Another dataset, or none: everything known about records is void.
  void replaced();
  /// More records, other edits, or other marks.
  void sourceChanged();
  void catalogChanged();
  void findingsChanged();
  void completed();
  /// No change is waiting any more.
  void settled();

  void openFailed(const QString& message);
  void scanStopped();
  void changeRefused(const QString& message);
  void warned(const QStringList& warnings);
  void filesChanged(const QString& message);

 private:
  struct WorkerState;
  struct Snapshot;

  void index(const DatasetPtr& opened);
  enum class Reach { Known, Sweeping };
  void change(std::function<Result<>(Workspace&, Job&)> action, Reach reach = Reach::Sweeping);
  void prepareToLeave();
  void adopt(Snapshot snapshot);
  void reset(EditedDatasetPtr source);
  void stopped(const Error& error);
  void checkFiles();
  void refreshAudit();
  void refreshClasses();

  Location journalFolder_;
  Location cacheFolder_;
  std::shared_ptr<WorkerState> state_;  // touched only on changes_
  History history_;
  CatalogPtr catalog_;
  Statistics statistics_;
  ClassList classes_;
  std::shared_ptr<const RecordSet> specFailures_;
  bool readOnly_ = false;
  bool joinsOtherFiles_ = false;
  std::optional<Error> journalError_;
  std::uint64_t opening_ = 0;  // counts datasets, so that late news of an earlier one is ignored
  std::uint64_t epoch_ = 0;
  int sweepsPending_ = 0;
  QTimer watchTimer_;
  AuditRunner audit_;
  Worker watcher_;
  Worker cataloguer_{Worker::Priority::Background};
  Worker changes_{Worker::Priority::Background};
};

}  // namespace rl::ui
