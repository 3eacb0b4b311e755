#pragma once

#include <functional>
#include <string_view>

namespace rl::test {

/// While it lives, `decide` is asked before each write, sync, rename, mkdir and shared mapping of the core, given the
/// call's name and its number from 0. It returns the errno to fail with, or 0 to let the call go on. A failing write
/// first stores half of its bytes, as on a full disk.
///
/// The linker routes those calls here; see --wrap in tests/CMakeLists.txt.
class SystemFaults {
 public:
  using Decide = std::function<int(std::string_view call, int number)>;

  explicit SystemFaults(Decide decide);
  SystemFaults(const SystemFaults&) = delete;
  SystemFaults& operator=(const SystemFaults&) = delete;
  ~SystemFaults();

  int calls() const;
};

}  // namespace rl::test
