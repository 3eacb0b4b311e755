#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/example/feature.h"
#include "core/query/filter.h"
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

  /// The term's numbers are first rounded to `Number`, so that `= 0.1` finds a float 0.1.
  template <typename Number>
  bool onNumber(Number value) const {
    if (numbers_.empty()) return comparison_ == Comparison::NotEqual;
    const auto first = static_cast<Number>(numbers_.front());
    switch (comparison_) {
      case Comparison::Less: return value < first;
      case Comparison::LessOrEqual: return value <= first;
      case Comparison::Greater: return value > first;
      case Comparison::GreaterOrEqual: return value >= first;
      default:
        return negated() !=
               std::ranges::any_of(numbers_, [&](double each) { return static_cast<Number>(each) == value; });
    }
  }

 private:
  bool negated() const { return comparison_ == Comparison::NotEqual || comparison_ == Comparison::NotMatches; }
  bool onInt(std::int64_t value) const;

  Comparison comparison_;
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
  std::vector<std::int64_t> ints_;  // those of the numbers that a double might not hold exactly
  std::optional<Regex> regex_;
  std::vector<std::string_view> bytesScratch_;
  FloatValues floatScratch_;
  IntValues intScratch_;
};

}  // namespace rl
