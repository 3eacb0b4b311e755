#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace rl {

inline double logistic(double logOdds) {
  return 1 / (1 + std::exp(-logOdds));
}

/// Cases to fit: a few numbers for each, and its class.
struct Cases {
  std::vector<std::vector<double>> columns;
  std::vector<std::uint32_t> classes;
  std::size_t classCount = 1;
};

struct Target {
  enum class Kind { Chance, Number };

  Kind kind = Kind::Chance;
  std::vector<double> values;
  std::vector<double> weights;
  double classPull = 1;  ///< how many cases' worth of evidence holds a class to the others
};

/// Logistic or linear regression with an offset for each class, which stays near zero for a class of few cases. Gives
/// what the other cases say of each: log odds for a chance. Otherwise a mistake would teach the fit to expect it.
std::vector<double> regress(const Cases& cases, const Target& target);

}  // namespace rl
