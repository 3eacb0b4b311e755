#include "core/query/outside_terms.h"

#include "core/query/prediction_terms.h"
#include "core/query/value_test.h"

namespace rl {
namespace {

void addChecksOf(const FilterNode& term, CheckSet& checks) {
  if (term.field != Field::Finding && term.field != Field::Severity) return;
  const ValueTest test(term);
  for (const CheckInfo& each : allChecks()) {
    if (term.comparison == Comparison::Present ||
        test.onText(term.field == Field::Severity ? kSeverityNames[each.severity] : each.name))
      checks[each.check] = true;
  }
}

RecordSet recordsWithFindings(const FilterNode& term, const Findings& findings) {
  if (term.field == Field::Severity && term.comparison != Comparison::Present) {
    const ValueTest test(term);
    std::array<bool, kSeverityNames.names.size()> wanted{};
    std::ranges::transform(kSeverityNames.names, wanted.begin(),
                           [&](std::string_view name) { return test.onText(name); });
    return findings.recordsWith([&](const Finding& each) { return wanted[static_cast<std::size_t>(each.severity())]; });
  }
  CheckSet checks{};
  addChecksOf(term, checks);
  // A cause takes in whole files, so only a term that names it reaches those.
  if (std::ranges::count(checks, true) != 1) return findings.recordsWith(checks);
  return findings.recordsWith(static_cast<Check>(std::ranges::find(checks, true) - checks.begin()));
}

RecordSet recordsOf(const Picked& picked) {
  std::vector<RecordId> ids;
  for (const ImagePart& each : picked.items) ids.push_back(each.record);
  std::ranges::sort(ids);
  RecordSet records;
  for (const RecordId id : ids) records.insert(id);
  return records;
}

/// The records that meet a term on tags or notes: with `object` for that object, and otherwise themselves.
RecordSet recordsWithNote(const FilterNode& term, const Notes& notes, std::optional<std::uint32_t> object) {
  const ValueTest test(term);
  const Note::Kind kind = term.field == Field::Tag ? Note::Kind::Tag : Note::Kind::Text;
  RecordSet found;
  for (const auto& [note, records] : notes) {
    if (note.kind == kind && note.object == object && test.onText(note.text)) found.insert(records);
  }
  return found;
}

Result<std::vector<RecordSet>> notedByObjectNumber(const FilterNode& term, const Notes& notes,
                                                   const RecordSource& source) {
  RL_ASSIGN(const Notes numbered, numberObjects(notes, source));
  std::uint32_t objects = 0;
  for (const auto& [note, records] : numbered) objects = std::max(objects, note.object ? *note.object + 1 : 0);
  std::vector<RecordSet> answers;
  for (std::uint32_t object = 0; object < objects; ++object) answers.push_back(recordsWithNote(term, numbered, object));
  return answers;
}

/// The answers that follow those of the terms, as Filter::boundTo() takes them.
Result<> addAnswersByObject(const Filter& filter, const ShownPredictions& predictions, Marked marked,
                            std::vector<RecordSet>& answers) {
  std::vector<std::vector<RecordSet>> lists;
  if (filter.uses(Field::BoxMissed)) lists.push_back(missedByObjectNumber(predictions));
  if (filter.uses(Field::BoxPicked)) {
    RL_ASSIGN(lists.emplace_back(), marked.byObjectNumber({.field = Field::BoxPicked}));
  }
  for (const FilterNode* term : filter.terms()) {
    if (!isAboutNotes(term->field)) continue;
    RL_ASSIGN(lists.emplace_back(), marked.byObjectNumber(*term));
  }
  std::size_t longest = 0;
  for (const std::vector<RecordSet>& list : lists) longest = std::max(longest, list.size());
  for (std::size_t i = 0; i < longest; ++i) {
    for (std::vector<RecordSet>& list : lists) answers.push_back(i < list.size() ? std::move(list[i]) : RecordSet());
  }
  return {};
}

}  // namespace

Result<std::vector<RecordSet>> Marked::byObjectNumber(const FilterNode& term) const {
  if (isAboutNotes(term.field)) return notes ? notedByObjectNumber(term, *notes, *source) : std::vector<RecordSet>();
  std::vector<ImagePart> items = picked->items;
  std::ranges::sort(items, {}, &ImagePart::record);
  std::vector<RecordSet> answers;
  const auto reader = source->reader();
  AnnotationReader annotations;
  for (const RecordId id : recordsOf(*picked).toVector()) {
    const RecordContext record = source->contextOf(reader->read(id, Payloads::Trust));
    const std::vector<Object>& objects = annotations.read(record.example, record.layout, record.labelMaps).objects;
    const auto here = std::ranges::equal_range(items, id, {}, &ImagePart::record);
    answers.resize(std::max(answers.size(), objects.size()));
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (std::ranges::any_of(here, [&](const ImagePart& each) { return !each.box || each.box == objects[i].box; }))
        answers[i].insert(id);
    }
  }
  return reader->status().map([&] { return std::move(answers); });
}

CheckSet checksAskedBy(const Filter& filter) {
  CheckSet checks{};
  for (const FilterNode* term : filter.outsideTerms()) addChecksOf(*term, checks);
  return checks;
}

Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec, const ShownPredictions& predictions,
                                                  Marked marked) {
  if (filter.uses(Field::Differs) && !marked.differing)
    return fail("differs stands for what Compare With found in the window, and nothing is being compared");
  if (asksForPicked(filter) && !marked.picked)
    return fail(
        "picked stands for what Find Similar or a lasso on the map chose in the window, and nothing was chosen");
  if (asksForPredictions(filter) && !predictions.compared)
    return fail({.remedy = Remedy::AddPredictions}, "the filter asks about predictions, and there are none");
  std::vector<RecordSet> answers;
  for (const FilterNode* term : filter.outsideTerms()) {
    if (term->field == Field::FailsSpec && !failsSpec)
      return fail(
          "fails-spec stands for what \"Check all\" found in the window's Spec panel, which has not been run since the "
          "last change");
    if (isAboutPrediction(term->field)) {
      answers.push_back(answerPredictionTerm(filter, *term, predictions));
    } else if (term->field == Field::Picked) {
      answers.push_back(recordsOf(*marked.picked));
    } else if (isAboutNotes(term->field)) {
      answers.push_back(marked.notes ? recordsWithNote(*term, *marked.notes, std::nullopt) : RecordSet());
    } else if (term->field == Field::HandEdited) {
      answers.push_back(marked.source ? marked.source->editedByHand() : RecordSet());
    } else if (term->field == Field::Differs) {
      answers.push_back(*marked.differing);
    } else if (term->field == Field::BoxMissed || term->field == Field::BoxPicked) {
      answers.emplace_back();
    } else {
      answers.push_back(term->field == Field::FailsSpec ? *failsSpec : recordsWithFindings(*term, *findings));
    }
  }
  RL_TRY(addAnswersByObject(filter, predictions, marked, answers));
  return answers;
}

}  // namespace rl
