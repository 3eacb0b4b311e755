#include "core/workspace/history.h"

namespace rl {

void History::addColoursTo(ClassColours& classColours) const {
  for (const auto& [title, colour] : colours) classColours.set(displayTitle({std::nullopt, title}), QColor(colour));
}

void History::push(StepPtr step) {
  source = source->with(std::move(step));
  steps = source->steps();
}

void History::goTo(std::size_t target) {
  const auto end = steps.begin() + static_cast<std::ptrdiff_t>(std::min(target, steps.size()));
  source =
      std::make_shared<EditedDataset>(source->sharedDataset(), source->startSchema(), std::vector(steps.begin(), end));
}

void History::mark(const RecordSet& records, bool asReviewed) {
  auto marks = std::make_shared<RecordSet>(*reviewed);
  asReviewed ? marks->insert(records) : marks->erase(records);
  reviewed = std::move(marks);
}

void History::dismiss(const Dismissal& dismissal, bool dismissed) {
  auto next = std::make_shared<Dismissals>(*dismissals);
  RecordSet& records = next->records[dismissal.check];
  dismissed ? records.insert(dismissal.records) : records.erase(dismissal.records);
  for (const std::string& subject : dismissal.subjects) {
    std::set<std::string>& subjects = next->subjects[dismissal.check];
    dismissed ? void(subjects.insert(subject)) : void(subjects.erase(subject));
  }
  dismissals = std::move(next);
}

}  // namespace rl
