#include "core/query/value_test.h"

#include "core/dataset/open/shard_name.h"
#include "core/example/value_text.h"
#include "core/layout/annotations.h"

namespace rl {

ValueTest::ValueTest(const FilterNode& term) : comparison_(term.comparison) {
  for (const std::string& value : term.values) {
    std::ranges::move(spellingsOf(value), std::back_inserter(texts_));
    if (const auto number = parseDouble(value)) numbers_.push_back(*number);
    if (const auto whole = parseInt(value)) ints_.push_back(*whole);
    if (const auto id = idInTitle(value); id && std::ranges::count(term.namesLikeIds, value) == 0)
      classIds_.push_back(*id);
    if (const auto split = term.field == Field::Split ? canonicalSplit(value) : std::nullopt) texts_.push_back(*split);
  }
  // The parser has compiled these once already.
  if (term.field == Field::Word) regex_ = Regex::containing(term.values.front()).value();
  if (comparison_ == Comparison::Matches || comparison_ == Comparison::NotMatches)
    regex_ = Regex::compile(term.values.front()).value();
}

bool ValueTest::onText(std::string_view text) const {
  if (regex_) return regex_->search(text) != negated();
  if (comparison_ == Comparison::Equal || negated())
    return (std::ranges::find(texts_, text) != texts_.end()) != negated();
  const auto number = parseDouble(text);
  return number && onNumber(*number);
}

bool ValueTest::onClass(std::optional<std::int64_t> id, std::string_view name) const {
  if (regex_) return onText(classTitle(id, name));
  const auto holds = [](const auto& list, const auto& value) { return std::ranges::find(list, value) != list.end(); };
  const bool byName = (!name.empty() || !id) && holds(texts_, name);
  const bool byId = id && (holds(classIds_, *id) || (name.empty() && holds(ints_, *id)));
  return (byName || byId) != negated();
}

bool ValueTest::onInt(std::int64_t value) const {
  if (regex_) return onText(std::to_string(value));
  const bool exact = ints_.size() == numbers_.size() && (comparison_ == Comparison::Equal || negated());
  return exact ? (std::ranges::find(ints_, value) != ints_.end()) != negated() : onNumber(static_cast<double>(value));
}

bool ValueTest::onFloat(float value) const {
  return regex_ ? onText(formatFloat(value)) : onNumber(value);
}

bool ValueTest::onValues(const FeatureValues& values, std::size_t first, std::size_t end) const {
  const auto meets =
      Overloaded{[&](const std::string& value) { return onText(value); }, [&](float value) { return onFloat(value); },
                 [&](std::int64_t value) { return onInt(value); }};
  bool met = false;
  visitList(values,
            [&](const auto& list) { met = std::ranges::any_of(std::span(list).subspan(first, end - first), meets); });
  return met;
}

bool ValueTest::onFeature(const FeatureView& feature) {
  if (comparison_ == Comparison::Present) return feature.size() > 0;
  feature.readBytes(bytesScratch_);
  feature.readFloats(floatScratch_);
  feature.readInts(intScratch_);
  return std::ranges::any_of(bytesScratch_, [&](std::string_view value) { return onText(value); }) ||
         std::ranges::any_of(floatScratch_, [&](float value) { return onFloat(value); }) ||
         std::ranges::any_of(intScratch_, [&](std::int64_t value) { return onInt(value); });
}

}  // namespace rl
