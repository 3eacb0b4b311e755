#pragma once

#include "tests/core/testing.h"
#include "tests/support/process.h"

namespace rl::test {

struct Outcome : Finished {
  Json json() const { return Json::parse(out); }
  std::string line(std::size_t number) const { return std::string(split(out, '\n').at(number)); }
  std::vector<Json> lines() const {
    std::vector<Json> parsed;
    for (const std::string_view line : split(out, '\n')) {
      if (!line.empty()) parsed.push_back(Json::parse(line));
    }
    return parsed;
  }
};

inline Outcome rlens(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), RECORDLENS_RLENS);
  return {runProgram(arguments)};
}

}  // namespace rl::test
