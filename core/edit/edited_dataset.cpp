#include "core/edit/edited_dataset.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/edit/recipe/recipe.h"
#include "core/edit/step_applier.h"

namespace rl {

std::string EditedDataset::identity() const {
  return dumpJson(recipeToJson(*this));
}

class EditedDataset::Reader final : public RecordReader {
 public:
  explicit Reader(const EditedDataset& source)
      : RecordReader(source.dataset()),
        source_(source),
        classSteps_(source.classSteps()),
        appliers_(source.batchSteps_.size()) {}

 private:
  void applyEdits(Record& record) override {
    const std::vector<std::size_t>& batch = source_.batchSteps_;
    std::size_t next = 0;
    if (const std::size_t arrival = source_.stepsUpToArrivalOf(record.id); arrival > 0)
      next = static_cast<std::size_t>(std::ranges::lower_bound(batch, arrival - 1) - batch.begin());
    for (const auto& [id, number] : source_.handStepsIn({record.id, record.id + 1})) {
      const auto end = static_cast<std::size_t>(std::ranges::lower_bound(batch, number) - batch.begin());
      applyBatchSteps(std::exchange(next, end), end, record);
      StepApplier applier(*source_.steps_[number], source_.dataset());
      apply(applier, number, record);
    }
    applyBatchSteps(next, batch.size(), record);
  }

  void applyBatchSteps(std::size_t first, std::size_t end, Record& record) {
    for (std::size_t i = first; i < end && (i = classSteps_.nextFor(record, i)) < end; ++i) {
      const std::size_t number = source_.batchSteps_[i];
      if (!appliers_[i]) appliers_[i] = std::make_unique<StepApplier>(*source_.steps_[number], source_.dataset());
      apply(*appliers_[i], number, record);
    }
  }

  void apply(StepApplier& applier, std::size_t number, Record& record) const {
    const Result<bool> applied = applier.apply(record);
    if (applied || !record.refusal.empty()) return;
    record.refusal =
        fmt::format("step {} ({}): {}", number + 1, describe(source_.steps_[number]->edit), applied.error().message());
  }

  const EditedDataset& source_;
  const ClassStepIndex& classSteps_;
  std::vector<std::unique_ptr<StepApplier>> appliers_;  // kept, since they hold compiled patterns
};

EditedDataset::EditedDataset(DatasetPtr dataset, SchemaPtr start, std::vector<StepPtr> steps)
    : RecordSource(std::move(dataset)), start_(std::move(start)), steps_(std::move(steps)) {
  for (std::size_t number = 0; number < steps_.size(); ++number) {
    const Step& step = *steps_[number];
    if (step.grown) additions_.push_back(number);
    if (!step.reachesAllRecords && step.edit.onlyRecord()) {
      handSteps_.emplace_back(*step.edit.onlyRecord(), number);
    } else {
      batchSteps_.push_back(number);
    }
  }
  std::ranges::sort(handSteps_);
}

std::shared_ptr<const EditedDataset> EditedDataset::with(StepPtr step) const {
  std::vector<StepPtr> steps = steps_;
  steps.push_back(std::move(step));
  return withSteps(steps);
}

std::shared_ptr<const EditedDataset> EditedDataset::withSteps(std::span<const StepPtr> steps) const {
  DatasetPtr dataset = sources();
  for (const StepPtr& step : steps) dataset = step->grown ? step->grown : dataset;
  return std::make_shared<EditedDataset>(std::move(dataset), start_, std::vector(steps.begin(), steps.end()));
}

std::size_t EditedDataset::stepsUpToArrivalOf(RecordId record) const {
  std::size_t steps = 0;
  for (const std::size_t number : additions_) {
    if (record.value >= steps_[number]->grownFrom->index.size()) steps = number + 1;
  }
  return steps;
}

RecordSet EditedDataset::editedByHand() const {
  RecordSet records;
  for (const StepPtr& step : steps_) {
    if (step->edit.isByHand()) records.insert(*step->edit.records);
  }
  return records;
}

const ClassStepIndex& EditedDataset::classSteps() const {
  std::call_once(indexed_, [this] {
    std::vector<const Step*> batch;
    for (const std::size_t number : batchSteps_) batch.push_back(steps_[number].get());
    classSteps_.emplace(std::move(batch));
  });
  return *classSteps_;
}

std::unique_ptr<RecordReader> EditedDataset::reader() const {
  return std::make_unique<Reader>(*this);
}

std::span<const EditedDataset::StepOfRecord> EditedDataset::handStepsIn(RecordSet::Run records) const {
  return {std::ranges::lower_bound(handSteps_, records.first, {}, &StepOfRecord::first),
          std::ranges::lower_bound(handSteps_, records.end, {}, &StepOfRecord::first)};
}

std::string EditedDataset::titleNow(const std::string& title) const {
  const std::string* now = &title;
  for (const std::size_t step : batchSteps_) {
    const Edit& edit = steps_[step]->edit;
    if (!edit.resolved.renames || !edit.coversEverything()) continue;
    const auto rename = std::ranges::find(*edit.resolved.renames, *now, &ClassRename::from);
    if (rename != edit.resolved.renames->end()) now = &rename->to;
  }
  return *now;
}

std::uint64_t EditedDataset::revisionOf(RecordSet::Run records) const {
  // Steps form a stack, so the last one to touch these records stands for all before it.
  const auto batch = std::find_if(batchSteps_.rbegin(), batchSteps_.rend(), [&](std::size_t number) {
    return steps_[number]->reachesAllRecords || steps_[number]->edit.records->intersects(records);
  });
  std::uint64_t revision = batch == batchSteps_.rend() ? 0 : steps_[*batch]->revision;
  for (const auto& [record, number] : handStepsIn(records)) revision = std::max(revision, steps_[number]->revision);
  return revision;
}

}  // namespace rl
