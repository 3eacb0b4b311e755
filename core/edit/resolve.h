#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/audit/auditor.h"
#include "core/dataset/notes.h"
#include "core/dataset/picked.h"
#include "core/edit/edited_dataset.h"
#include "core/predictions/compared.h"

namespace rl {

/// What has been worked out about a dataset already. Any of it may be null or out of date; it only spares reading.
struct Known {
  Known(CatalogPtr catalog = nullptr, FindingsPtr findings = nullptr,
        std::shared_ptr<const RecordSet> failsSpec = nullptr)
      : catalog(std::move(catalog)), findings(std::move(findings)), failsSpec(std::move(failsSpec)) {}
  Known(std::nullptr_t) {}

  CatalogPtr catalog;
  FindingsPtr findings;
  std::shared_ptr<const RecordSet> failsSpec;  ///< this and those below cannot be made up for
  ShownPredictions predictions;
  std::shared_ptr<const Picked> picked;
  std::shared_ptr<const RecordSet> differing;
};

/// What the user has said about a dataset, apart from edits.
struct Judgements {
  std::shared_ptr<const RecordSet> reviewed = std::make_shared<RecordSet>();
  AuditSettings audit;
  std::shared_ptr<const Dismissals> dismissals = std::make_shared<Dismissals>();
  std::shared_ptr<const Notes> notes = std::make_shared<Notes>();
};

/// Makes edits into steps, looking beyond the record where an edit needs it: at the classes in the data, the review
/// marks and the findings. What an edit has resolved already is left as it is.
class EditResolver {
 public:
  /// The new steps follow those of `source`.
  EditResolver(const EditedDataset& source, Judgements judgements, Known known, Job& job);

  Result<StepPtr> add(Edit edit);
  /// An error names the step.
  Result<> addAll(std::vector<Edit> edits);

  /// The dataset with every step so far.
  EditedDatasetPtr result() const { return std::make_shared<EditedDataset>(dataset_, start_, steps_); }

  const SchemaPtr& schema() const { return steps_.empty() ? start_ : steps_.back()->after; }
  /// The latest that any step needed, or else those that were known.
  const FindingsPtr& findings() const { return known_.findings; }

  /// About edits that turned out to do nothing.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// About edits that did only part of what was asked.
  const std::vector<std::string>& remarks() const { return remarks_; }

  // For the ops, as they resolve themselves.

  const Dataset& dataset() const { return *dataset_; }
  const AuditSettings& auditSettings() const { return judgements_.audit; }
  Job& job() const { return job_; }
  void warn(std::string text) { warnings_.push_back(std::move(text)); }
  void remark(std::string text) { remarks_.push_back(std::move(text)); }
  /// Brings findings() up to date.
  Result<> audit(const AuditSettings& settings, AuditDepth depth);
  /// In a label map or in the data.
  Result<bool> hasClass(const std::string& name);
  Result<std::set<std::string>> knownNames();
  /// Gives a title the spelling that the class has in the dataset.
  Result<> respell(std::string& title, const Edit& edit);
  /// Settles which of the edit's titles that look like ids are names.
  Result<> resolveNames(Edit& edit);
  /// Gives the edit a label map made from the data, if any file has none.
  Result<> makeMissingLabelMap(Edit& edit);
  /// Resolves what all ops have in common, and makes a step without adding it.
  Result<StepPtr> complete(Edit& edit);

 private:
  Result<> resolveAnswers(Edit& edit);
  Result<> respellTitles(Edit& edit);

  Result<> resolveLists(Edit& edit);
  Result<> resolveNewIds(Edit& edit);
  /// The lowest free id that the data gives one of these names, or else the first from `next` on that nothing uses.
  Result<std::int64_t> chooseId(const std::set<std::string>& names, const std::function<bool(std::int64_t)>& isTaken,
                                std::int64_t& next);
  /// Unless `exactly`, an earlier scan will do if it holds at least the classes that are there now.
  Result<> findVariants(bool exactly);
  Result<bool> dataHasName(const std::string& name);
  Result<bool> dataHasId(std::int64_t id);
  void forgetWhatItChanges(const Step& step);

  DatasetPtr dataset_;
  SchemaPtr start_;
  std::vector<StepPtr> steps_;
  Judgements judgements_;
  Known known_;
  /// The classes in the data so far, those of dropped records too, since they may be restored.
  struct Variants {
    std::set<std::int64_t> ids;
    std::map<std::string, std::set<std::int64_t>> idsByName;
    bool exact = true;
  };
  std::optional<Variants> variants_;
  std::optional<SurveyedLists> allLists_;  // the last survey of every record, while it holds
  Job& job_;
  std::vector<std::string> warnings_;
  std::vector<std::string> remarks_;
};

}  // namespace rl
