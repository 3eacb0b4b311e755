#pragma once

#include "core/audit/auditor.h"
#include "ui/document/class_list.h"
#include "ui/document/dataset_model.h"
#include "ui/document/prediction_sets.h"
#include "ui/document/task.h"
#include "ui/document/vision_pass.h"

namespace rl::ui {

/// What is worked out about the records in the background, and so may lag behind the edits: first the catalog with its
/// counts and classes, then the audit of labels, then that of images. After an edit each goes on from where it was.
class Analysis : public QObject {
  Q_OBJECT

 public:
  explicit Analysis(const DatasetModel& data);

  /// Null until the first scan ends.
  const CatalogPtr& catalog() const { return known_.catalog; }
  bool catalogIsCurrent() const { return catalog() && catalog()->source == data_.source(); }
  bool isCounting() const { return counter_.busy(); }
  const Statistics& statistics() const { return statistics_; }
  /// How many records; it lags as the statistics do.
  std::uint64_t editedByHand() const { return editedByHand_; }
  /// The notes with the present numbers of their objects.
  const Notes& notes() const { return notes_; }
  const ClassList& classes() const { return classes_; }
  const ClassColours& colours() const { return classes_.colours(); }

  /// Null until the first arrive.
  const FindingsPtr& findings() const { return known_.findings; }
  /// Whether they hold all that can be found in the records as they are now, without decoding images.
  bool findingsAreCurrent() const { return labelsAudited_ && isAuditing(data_.history().auditRequest({})); }
  bool auditIsFinished() const { return labelsAudited_ && findings()->finished == AuditDepth::Images; }
  bool auditIsStopped() const { return auditStopped_; }
  PredictionSets& predictions() { return predictions_; }
  const PredictionSets& predictions() const { return predictions_; }
  VisionPass& vision() { return vision_; }
  const VisionPass& vision() const { return vision_; }
  const Known& known() const { return known_; }

  /// Forgets all, but for the classes' keys and colours if the dataset is only being reloaded.
  void reset(bool reloading);
  /// Also after the user has stopped it.
  void count();
  void resumeAudit();
  /// The records that the filter `fails-spec` stands for; null once they or the spec have changed.
  void setSpecFailures(std::shared_ptr<const RecordSet> records) { known_.failsSpec = std::move(records); }
  /// What the filters `picked` and `box.picked` stand for.
  void setPicked(Picked picked) { known_.picked = std::make_shared<Picked>(std::move(picked)); }
  /// What the filter `differs` stands for; null while nothing is compared.
  void setDiffering(std::shared_ptr<const RecordSet> records) { known_.differing = std::move(records); }
  /// From now on the audit counts these among the copies.
  void setAlteredCopies(AlteredCopies copies);
  Task& noteTask() { return noteCounter_; }
  Task& countTask() { return counter_; }
  Task& auditTask() { return audit_; }

 Q_SIGNALS:
  void catalogChanged();
  void findingsChanged();
  void classRanksChanged();
  /// The dataset was opened by the result of a divided run, which cannot spare the scan.
  void runDoesNotFit();
  void notesChanged();
  void auditFailed(const rl::Error& error);

 private:
  bool isAuditing(const AuditRequest& request) const;
  void catchUp();
  void followNotes();
  void runAudit(AuditDepth depth);

  const DatasetModel& data_;
  Known known_;
  PredictionSets predictions_{data_};
  VisionPass vision_{data_};
  Statistics statistics_;
  ClassList classes_;
  Notes notes_;
  std::uint64_t editedByHand_ = 0;
  std::shared_ptr<Auditor> auditor_;  // touched only by audit_
  AuditRequest request_;
  bool labelsAudited_ = false;
  bool auditStopped_ = false;
  Task noteCounter_;
  Task audit_{Task::Priority::Background};
  Task counter_{Task::Priority::Background};
};

/// Those of the files, and those that records have been moved to, in the usual order.
std::vector<std::string> splitsOf(const DatasetModel& data, const Analysis& analysis);

}  // namespace rl::ui
