#include "core/query/prediction_terms.h"

#include "core/query/mask.h"
#include "core/query/value_test.h"

namespace rl {
namespace {

bool isOnlyAboutPredictions(const FilterNode& node) {
  if (node.kind == FilterNode::Kind::Term) return isAboutPrediction(node.field);
  return std::ranges::all_of(node.children, isOnlyAboutPredictions);
}

bool holdsTerm(const FilterNode& node, const FilterNode& term) {
  return &node == &term ||
         std::ranges::any_of(node.children, [&](const FilterNode& child) { return holdsTerm(child, term); });
}

/// `not` asks about the whole record, as it does of boxes, so nothing is joined across it.
bool hasNegation(const FilterNode& node) {
  return node.kind == FilterNode::Kind::Not || std::ranges::any_of(node.children, hasNegation);
}

/// `term`, and what `and` joins to it on the way down from the root.
FilterNode withJoinedTerms(const FilterNode& root, const FilterNode& term) {
  FilterNode joined{FilterNode::Kind::And};
  for (const FilterNode* node = &root; node != &term;) {
    const auto next =
        std::ranges::find_if(node->children, [&](const FilterNode& each) { return holdsTerm(each, term); });
    if (node->kind == FilterNode::Kind::Not) joined.children.clear();
    for (const FilterNode& sibling : node->children) {
      if (node->kind == FilterNode::Kind::And && &sibling != &*next && isOnlyAboutPredictions(sibling) &&
          !hasNegation(sibling))
        joined.children.push_back(sibling);
    }
    node = &*next;
  }
  joined.children.push_back(term);
  return joined;
}

class PredictionTest {
 public:
  PredictionTest(const FilterNode& node, const Compared& compared) : node_(node) {
    for (const FilterNode& child : node.children) children_.emplace_back(child, compared);
    if (node.kind != FilterNode::Kind::Term) return;
    test_.emplace(node);
    if (node.field != Field::PredictionLabel) return;
    classes_ = maskOf(compared.classes.size(), [&](std::size_t i) {
      const ComparedClass& each = compared.classes[i];
      return test_->onClass(each.id, idInTitle(each.title) ? "" : each.title);
    });
  }

  bool holds(const ComparedPrediction& prediction) const {
    const auto meets = [&](const PredictionTest& child) { return child.holds(prediction); };
    if (node_.kind == FilterNode::Kind::And) return std::ranges::all_of(children_, meets);
    if (node_.kind == FilterNode::Kind::Or) return std::ranges::any_of(children_, meets);
    // As floats, which is how most scores were made: 0.9 must meet `>= 0.9`.
    if (node_.field == Field::PredictionScore) return test_->onNumber(static_cast<float>(prediction.score));
    if (node_.field == Field::PredictionLabel) return classes_[prediction.classIndex] != 0;
    return prediction.outcome == ComparedPrediction::Outcome::FalsePositive;
  }

  bool namesScore() const {
    return (test_ && node_.field == Field::PredictionScore) ||
           std::ranges::any_of(children_, &PredictionTest::namesScore);
  }

 private:
  const FilterNode& node_;
  std::optional<ValueTest> test_;
  Mask classes_;
  std::vector<PredictionTest> children_;
};

}  // namespace

RecordSet answerPredictionTerm(const Filter& filter, const FilterNode& term, const ShownPredictions& shown) {
  const FilterNode joined = withJoinedTerms(*filter.root(), term);
  const PredictionTest test(joined, *shown.compared);
  const bool namesScore = test.namesScore();
  RecordSet records;
  for (const ComparedImage& image : shown.compared->images) {
    const std::span<const ComparedPrediction> predictions = namesScore ? image.predictions : shown.on(image);
    if (std::ranges::any_of(predictions, [&](const ComparedPrediction& each) { return test.holds(each); }))
      records.insert(image.record);
  }
  return records;
}

std::vector<RecordSet> missedByObjectNumber(const ShownPredictions& shown) {
  std::vector<RecordSet> missed;
  for (const ComparedImage& image : shown.compared->images) {
    for (std::size_t i = 0; i < image.labels.size(); ++i) {
      if (!image.labels[i].isMissedAt(shown.minScore)) continue;
      missed.resize(std::max(missed.size(), i + 1));
      missed[i].insert(image.record);
    }
  }
  return missed;
}

}  // namespace rl
