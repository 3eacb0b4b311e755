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

}  // namespace

CheckSet checksAskedBy(const Filter& filter) {
  CheckSet checks{};
  for (const FilterNode* term : filter.outsideTerms()) addChecksOf(*term, checks);
  return checks;
}

Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec, const ShownPredictions& predictions) {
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
    } else if (term->field == Field::BoxMissed) {
      answers.emplace_back();
    } else {
      CheckSet checks{};
      addChecksOf(*term, checks);
      answers.push_back(term->field == Field::FailsSpec ? *failsSpec : findings->recordsWith(checks));
    }
  }
  if (filter.uses(Field::BoxMissed)) std::ranges::move(missedByObjectNumber(predictions), std::back_inserter(answers));
  return answers;
}

}  // namespace rl
