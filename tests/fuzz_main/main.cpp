// libFuzzer's entry points. `./dev fuzz` runs this.
//
// usage: fuzzer                                    list the targets
//        fuzzer --TARGET FOLDER [LIBFUZZER ARGS]   put the target's seeds in FOLDER, and fuzz from there

#include <fstream>

#include <QCoreApplication>

#include "tests/fuzz/support.h"
#include "tests/fuzz/targets.h"

namespace rl::fuzz {
namespace {

Target chosen;

}  // namespace

int initialize(int* count, char*** arguments) asm("LLVMFuzzerInitialize");
int initialize(int* count, char*** arguments) {
  static const QCoreApplication application(*count, *arguments);  // image plugins are found through it
  for (const Target& target : allTargets()) {
    if (*count == 1) fmt::print("{}\n", target.name);
    if (*count > 2 && (*arguments)[1] == fmt::format("--{}", target.name)) chosen = target;
  }
  if (!chosen.run) std::exit(*count == 1 ? 0 : 2);
  if (const fs::path corpus = (*arguments)[2]; isFolder(corpus)) {
    int number = 0;
    for (const std::string& seed : chosen.seeds()) std::ofstream(corpus / fmt::format("seed-{}", number++)) << seed;
  }
  return 0;
}

int testOneInput(const char* bytes, std::size_t size) asm("LLVMFuzzerTestOneInput");
int testOneInput(const char* bytes, std::size_t size) {
  chosen.run({bytes, size});
  return 0;
}

}  // namespace rl::fuzz
