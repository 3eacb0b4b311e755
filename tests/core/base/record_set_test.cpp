#include "core/base/record_set.h"

#include <random>
#include <set>

#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(RecordSets, BehaveLikeSets) {
  std::mt19937 random(11);
  RecordSet ours;
  std::set<RecordId> theirs;
  for (int round = 0; round < 500; ++round) {
    RecordSet other;
    for (int i = 0; i < 3; ++i) {
      const RecordId first(random() % 60);
      other.insert({first, first + random() % 9});
    }
    const bool adds = random() % 2 == 0;
    adds ? ours.insert(other) : ours.erase(other);
    for (const RecordId id : other.toVector()) adds ? void(theirs.insert(id)) : void(theirs.erase(id));
    ASSERT_TRUE(std::ranges::equal(ours.toVector(), theirs));
    ASSERT_EQ(ours.size(), theirs.size());
  }
}

}  // namespace
}  // namespace rl::test
