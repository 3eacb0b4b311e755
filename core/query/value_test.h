#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/example/feature.h"
#include "core/query/filter.h"
#include "core/query/mask.h"
#include "core/query/regex.h"

namespace rl {

/// The right-hand side of one term: does a value meet it?
class ValueTest {
 public:
  explicit ValueTest(const FilterNode& term);

  bool onText(std::string_view text) const;
  /// A class meets `= cat` by its name and `= #3` by its id; one without a name also meets `= 3`.
  bool onClass(std::optional<std::int64_t> id, std::string_view name) const;
  /// Whether any value does.
  bool onFeature(const FeatureView& feature);
  bool onValues(const FeatureValues& values, std::size_t first, std::size_t end) const;

  /// Tests `numberAt(0)` up to `numberAt(count - 1)`, choosing the comparison once for all. The term's numbers are
  /// first rounded to the column's type, so that `= 0.1` finds a float 0.1.
  template <typename NumberAt>
  Mask onColumn(std::size_t count, NumberAt numberAt) const {
    using Number = decltype(numberAt(std::size_t()));
    Mask mask;
    withComparison<Number>(
        [&](auto holds) { mask = maskOf(count, [&](std::size_t i) { return holds(numberAt(i)); }); });
    return mask;
  }

  template <typename Number>
  bool onNumber(Number value) const {
    bool met = false;
    withComparison<Number>([&](auto holds) { met = holds(value); });
    return met;
  }

 private:
  template <typename Number, typename Use>
  void withComparison(Use use) const {
    const auto first = static_cast<Number>(numbers_.empty() ? 0 : numbers_.front());
    switch (comparison_) {
      case Comparison::Less: return use([first](Number value) { return value < first; });
      case Comparison::LessOrEqual: return use([first](Number value) { return value <= first; });
      case Comparison::Greater: return use([first](Number value) { return value > first; });
      case Comparison::GreaterOrEqual: return use([first](Number value) { return value >= first; });
      default:
        return use([this](Number value) {
          return negated() !=
                 std::ranges::any_of(numbers_, [&](double each) { return static_cast<Number>(each) == value; });
        });
    }
  }

  bool negated() const { return comparison_ == Comparison::NotEqual || comparison_ == Comparison::NotMatches; }
  bool onFloat(float value) const;
  bool onInt(std::int64_t value) const;

  Comparison comparison_;
  std::vector<std::string> texts_;
  std::vector<std::int64_t> classIds_;  // 3 for "#3"
  std::vector<double> numbers_;
  std::vector<std::int64_t> ints_;  // those of the numbers that a double might not hold exactly
  std::optional<Regex> regex_;
  std::vector<std::string_view> bytesScratch_;
  FloatValues floatScratch_;
  IntValues intScratch_;
};

}  // namespace rl
