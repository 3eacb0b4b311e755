#pragma once

#include "core/report/versions.h"
#include "ui/document/editor.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// The open dataset beside another version of it: which records still differ, and what that version offers for the
/// current one. Accepting a change is an ordinary edit. Rejecting one only stops it from being offered.
class Comparer : public QObject {
  Q_OBJECT

 public:
  Comparer(const DatasetModel& data, Analysis& analysis, Editor& editor, RecordList& list);

  void start(const Location& path, std::set<std::uint64_t> rejected = {});
  void stop();

  /// Null unless one has been made.
  const VersionComparison* comparison() const { return comparison_.get(); }
  /// Empty unless one has been made or is being made.
  const Location& path() const { return path_; }
  const RecordSet& differing() const { return *differing_; }
  const std::set<std::uint64_t>& rejected() const { return rejected_; }

  /// Whether proposals() are those for the current record as it is now.
  bool isReady() const { return comparison_ && refresher_.isUpToDate() && !data_.changesPending(); }
  std::span<const Proposal> proposals() const { return proposals_; }
  std::size_t chosen() const { return chosen_; }
  void choose(std::size_t proposal);
  /// For the chosen proposal or all of the record's. Once it has none left, the next record that differs is shown.
  void answer(bool accepts, bool wholeRecord);
  void offerRejectedAgain();

  Task& task() { return task_; }
  Task& refresher() { return refresher_; }

 Q_SIGNALS:
  void started();
  void changed();
  void failed(const rl::Error& error);

 private:
  void refresh();
  void setDiffering(RecordSet records);

  const DatasetModel& data_;
  Analysis& analysis_;
  Editor& editor_;
  RecordList& list_;
  Location path_;
  std::shared_ptr<const VersionComparison> comparison_;
  EditedDatasetPtr compared_;  // what differing_ is up to date with; null if all must be looked at again
  std::shared_ptr<const RecordSet> differing_ = std::make_shared<RecordSet>();
  RecordSet answered_;  // since then
  std::set<std::uint64_t> rejected_;
  std::vector<Proposal> proposals_;
  std::size_t chosen_ = 0;
  bool goesOn_ = false;
  Task refresher_;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
