#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/dataset/catalog.h"
#include "core/edit/edited_dataset.h"

namespace rl {

/// Makes edits into steps, looking beyond the record where an edit needs it: at the classes in the data, and at the
/// review marks. What an edit has resolved already is left as it is.
class EditResolver {
 public:
  /// The new steps follow those of `source`. `catalog` may be null or out of date; it only spares reading.
  EditResolver(const EditedDataset& source, RecordSet reviewed, CatalogPtr catalog, Job& job);

  Result<StepPtr> add(Edit edit);
  /// An error names the step.
  Result<> addAll(std::vector<Edit> edits);

  /// The dataset with every step so far.
  EditedDatasetPtr result() const { return std::make_shared<EditedDataset>(dataset_, start_, steps_); }

  /// About edits that turned out to do nothing.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Result<> resolveRenames(Edit& edit);
  Result<> resolveMapFromData(Edit& edit);
  Result<> resolveNewIds(Edit& edit);
  Result<std::vector<std::string>> knownTitles();
  Result<> findVariants();
  const SchemaPtr& schema() const { return steps_.empty() ? start_ : steps_.back()->after; }

  DatasetPtr dataset_;
  SchemaPtr start_;
  std::vector<StepPtr> steps_;
  RecordSet reviewed_;
  CatalogPtr catalog_;
  /// Every pair of id and name in the data so far, those of dropped records too, since they may be restored.
  std::optional<std::set<std::pair<std::optional<std::int64_t>, std::string>>> variants_;
  Job& job_;
  std::vector<std::string> warnings_;
};

}  // namespace rl
