#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace rl::fuzz {

/// One parser, and what is done next with whatever it accepts.
struct Target {
  std::string_view name;
  /// Whether the input was accepted. It throws if a result contradicts another.
  std::function<bool(std::string_view input)> run;
  /// Inputs that it accepts.
  std::function<std::vector<std::string>()> seeds;
};

std::vector<Target> recordTargets();
std::vector<Target> storedTargets();
std::vector<Target> importTargets();

inline std::vector<Target> allTargets() {
  std::vector<Target> all;
  for (const auto& group : {recordTargets(), storedTargets(), importTargets()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

}  // namespace rl::fuzz
