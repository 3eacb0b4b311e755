#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/dataset/record_source.h"
#include "core/edit/classes/class_step_index.h"
#include "core/edit/step.h"

namespace rl {

/// The source files seen through a list of steps. Immutable. Reading a record costs only the steps that concern it.
class EditedDataset final : public RecordSource {
 public:
  explicit EditedDataset(const DatasetPtr& dataset) : EditedDataset(dataset, dataset->schema, {}) {}
  /// Each step must have been made on the schema that the one before it left, and the first on `start`. `dataset` must
  /// hold the records that they add.
  EditedDataset(DatasetPtr dataset, SchemaPtr start, std::vector<StepPtr> steps);

  const SchemaPtr& startSchema() const override { return start_; }
  const std::vector<StepPtr>& steps() const { return steps_; }
  std::shared_ptr<const EditedDataset> with(StepPtr step) const;
  /// The same source files with these steps instead.
  std::shared_ptr<const EditedDataset> withSteps(std::span<const StepPtr> steps) const;
  /// The dataset without the records that steps have added.
  const DatasetPtr& sources() const { return additions_.empty() ? sharedDataset() : steps_[additions_[0]]->grownFrom; }
  /// How many steps came before a record was there, and added it; 0 for those of the source files.
  std::size_t stepsUpToArrivalOf(RecordId record) const;

  const SchemaPtr& schema() const override { return steps_.empty() ? start_ : steps_.back()->after; }
  std::unique_ptr<RecordReader> reader() const override;
  std::string titleNow(const std::string& title) const override;
  std::uint64_t revisionOf(RecordSet::Run records) const override;
  std::string identity() const override;
  RecordSet editedByHand() const override;

 private:
  class Reader;
  using StepOfRecord = std::pair<RecordId, std::size_t>;

  std::span<const StepOfRecord> handStepsIn(RecordSet::Run records) const;

  const ClassStepIndex& classSteps() const;

  SchemaPtr start_;
  std::vector<StepPtr> steps_;
  std::vector<std::size_t> batchSteps_;
  std::vector<std::size_t> additions_;
  std::vector<StepOfRecord> handSteps_;  // those of a single record, sorted
  mutable std::once_flag indexed_;
  mutable std::optional<ClassStepIndex> classSteps_;  // of the batch steps
};
using EditedDatasetPtr = std::shared_ptr<const EditedDataset>;

}  // namespace rl
