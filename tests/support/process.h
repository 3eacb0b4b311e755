#pragma once

#include <string>
#include <vector>

namespace rl::test {

struct Finished {
  int status = 0;  ///< -1 if a signal ended it
  std::string out;
  std::string err;
};

/// Runs a program from the path, without a display. QProcess starts one in a way that ThreadSanitizer cannot follow.
Finished runProgram(const std::vector<std::string>& words);

}  // namespace rl::test
