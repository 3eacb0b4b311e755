#include "core/workspace/history.h"

#include <nlohmann/json.hpp>

#include "core/dataset/label_source.h"
#include "core/edit/recipe/edit_json.h"
#include "core/edit/renumbering.h"

namespace rl {

void History::addColoursTo(ClassColours& classColours) const {
  for (const auto& [title, rank] : *classRanks) classColours.setNumber(displayTitle({std::nullopt, title}), rank);
  for (const auto& [title, colour] : colours) classColours.set(displayTitle({std::nullopt, title}), QColor(colour));
}

std::map<std::size_t, Edit> History::extensions() const {
  std::map<std::size_t, Edit> rules;
  std::map<std::string, RecordSet> reached;
  const auto wording = [&](const Edit& rule) { return dumpJson(editToJson(rule, source->dataset())); };
  for (std::size_t i = 0; i < position(); ++i) {
    const Edit& edit = steps[i]->edit;
    if (edit.records || !edit.scope) continue;
    const Edit& rule = rules[i] = {.op = edit.op, .where = edit.where};
    reached[wording(rule)].insert(edit.scope->records());
  }
  const Scope all(source->dataset());
  for (auto& [index, rule] : rules) {
    RecordSet rest = all.records();
    rest.erase(reached[wording(rule)]);
    rule.scope = Renumbering(rest)(all);
  }
  std::erase_if(rules, [](const auto& each) { return each.second.scope->records().empty(); });
  return rules;
}

AuditSettings History::auditInForce() const {
  AuditSettings settings = audit;
  if (const auto labels = source ? source->dataset().labels : nullptr;
      labels && !settings.profile && !labels->trainer.empty())
    settings.profile = kProfileNames.parse(labels->trainer).value();
  return settings;
}

void History::takeMarksOf(const History& other, const RecordSet& records) {
  mark(other.reviewed->within(records), true);
  for (const CheckInfo& each : allChecks())
    dismiss({each.check, other.dismissals->records[each.check].within(records)}, true);
  Notes theirs;
  for (const auto& [note, on] : *other.notes) {
    if (RecordSet shared = on.within(records); !shared.empty()) theirs[note] = std::move(shared);
  }
  changeNotes({}, theirs);
  for (const Kept& each : *other.kept) {
    if (records.contains(each.record)) keep({&each, 1}, true);
  }
}

void History::adopt(EditedDatasetPtr edited) {
  source = std::move(edited);
  steps = source->steps();
}

void History::goTo(std::size_t target) {
  const std::uint32_t recordsBefore = source->dataset().index.size();
  source = source->withSteps(std::span(steps).first(std::min(target, steps.size())));
  if (source->dataset().index.size() < recordsBefore) forgetRecordsFrom(RecordId(source->dataset().index.size()));
}

void History::forgetRecordsFrom(RecordId first) {
  const RecordSet gone({first, RecordId(std::numeric_limits<std::uint32_t>::max())});
  mark(gone, false);
  for (const CheckInfo& each : allChecks()) dismiss({each.check, gone}, false);
  Notes onThose = *notes;
  for (auto& [note, records] : onThose) records = gone;
  changeNotes(onThose, {});
  auto rest = std::make_shared<std::vector<Kept>>(*kept);
  std::erase_if(*rest, [&](const Kept& each) { return each.record >= first; });
  kept = std::move(rest);
}

void History::changeNotes(const Notes& gone, const Notes& added) {
  auto next = std::make_shared<Notes>(*notes);
  removeNotes(*next, gone);
  addNotes(*next, added);
  notes = std::move(next);
}

void History::mark(const RecordSet& records, bool asReviewed) {
  auto marks = std::make_shared<RecordSet>(*reviewed);
  asReviewed ? marks->insert(records) : marks->erase(records);
  reviewed = std::move(marks);
}

void History::keep(std::span<const Kept> answers, bool asKept) {
  auto next = std::make_shared<std::vector<Kept>>(*kept);
  if (asKept) next->insert(next->end(), answers.begin(), answers.end());
  if (!asKept)
    std::erase_if(*next, [&](const Kept& each) { return std::ranges::find(answers, each) != answers.end(); });
  kept = std::move(next);
}

void History::listPredictions(const Location& path, bool listed) {
  if (!listed) std::erase(predictions, path);
  if (listed && std::ranges::count(predictions, path) == 0) predictions.push_back(path);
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
