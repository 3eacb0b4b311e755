#include "tests/core/testing.h"
#include "tests/fuzz/targets.h"

namespace rl::test {
namespace {

TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const fuzz::Target& target : fuzz::allTargets()) {
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_THAT(seeds, Not(IsEmpty())) << target.name;
    for (const std::string& seed : seeds) EXPECT_TRUE(target.run(seed)) << target.name << ": " << printable(seed);
  }
}

}  // namespace
}  // namespace rl::test
