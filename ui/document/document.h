#pragma once

#include "ui/document/analysis.h"
#include "ui/document/editor.h"

namespace rl::ui {

/// Opens and closes datasets, and makes the changes. The Workspace lives on one task, where opening and every change
/// take their turn; each one's end brings a new snapshot. Only the window's assembly and commands know this class:
/// views are handed its DatasetModel, its Analysis or its Editor.
class Document final : public DatasetModel, public Editor {
  Q_OBJECT

 public:
  explicit Document(Location journalFolder);
  /// Waits for the edits that have been asked for to reach the journal.
  ~Document() override;

  /// What is open stays so until the new files turn out to be usable.
  void open(OpenOptions options);
  /// For datasets opened from now on; empty for none.
  void setCacheFolder(Location folder) { cacheFolder_ = std::move(folder); }
  /// How much of a remote dataset is fetched without asking.
  void setFetchLimit(std::uint64_t bytes) { fetchLimit_ = bytes; }
  void close();

  bool changesPending() const override { return changes_.busy(); }
  std::optional<std::uint64_t> epoch() const override {
    return isComplete() && sweepsPending_ == 0 ? std::optional(epoch_) : std::nullopt;
  }
  bool joinsOtherFiles() const { return snapshot_.joinsOtherFiles; }
  const Location& journalFolder() const { return journalFolder_; }
  Analysis& analysis() { return analysis_; }
  Task& changes() { return changes_; }

  void applyRecipe(Location path);
  void loadWorkspace(Location path);
  void retryJournal();
  /// Calls back once every change asked for so far is in history().
  void afterChanges(std::function<void()> callback);

 Q_SIGNALS:
  /// The last moment to make the edits that are still being typed.
  void leaving();
  void openFailed(const QString& message);
  void scanStopped();
  void warned(const QStringList& warnings);
  void filesChanged(const QString& message);

 private:
  static Snapshot snapshotOf(Workspace& workspace);
  void change(Reach reach, std::function<Result<>(Workspace&, Job&)> action) override;
  Known known() const override { return analysis_.known(); }
  void prepareToLeave();
  /// `ofRun` are the audit settings of the run whose result is being opened, if one is.
  void index(const DatasetPtr& opened, const std::optional<AuditSettings>& ofRun);
  void announceReplacement(Snapshot snapshot);
  void adopt(Snapshot snapshot);
  void adoptChanged(Snapshot snapshot);
  void stopped(const Error& error);
  void keepClassRanks();
  void checkFiles();

  Location journalFolder_;
  Location cacheFolder_;
  std::uint64_t fetchLimit_ = 10'000'000'000;
  std::unique_ptr<Workspace> workspace_;  // touched only by the jobs of changes_, which ends before it
  ResultGate thisDataset_;                // an earlier one's edits are still made, but are no news
  std::uint64_t epoch_ = 0;
  int sweepsPending_ = 0;
  QTimer watchTimer_;
  Analysis analysis_{*this};
  Task watcher_;
  Task changes_{Task::Priority::Background};
};

}  // namespace rl::ui
