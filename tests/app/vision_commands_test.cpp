#include "tests/app/run_rlens.h"
#include "tests/support/drawn.h"

namespace rl::test {
namespace {

TEST(VisionCommands, SimilarListsRelativesWhateverTheirLabels) {
  DrawnDataset data(16);
  const ObjectRef tree = data.largest(Figure::Tree);
  data[tree].text = "odd";
  const std::vector<std::string> words{
      "similar", data.write(), "--no-cache", "--json", "--record", std::to_string(tree.record.value), "--object"};
  const auto similarTo = [&](std::uint32_t object) {
    std::vector<std::string> all = words;
    all.insert(all.end(), {std::to_string(object), "--limit", "3"});
    return rlens(all).json();
  };
  const Json similar = similarTo(tree.object)["similar"];
  ASSERT_EQ(similar.size(), 3);
  for (const Json& each : similar) {
    EXPECT_EQ(each["label"], "tree");
    EXPECT_EQ(data.boxes.at(each["record"]).at(each["object"]).text, "tree");
  }
  EXPECT_EQ(similarTo(99)["error"]["code"], "not-found");
}

TEST(VisionCommands, AuditCountsCroppedAndMirroredCopiesWhenAsked) {
  DrawnDataset data(12);
  data.images[5] = data.images[2].mirrored(true, false);
  data.images[10] = data.images[3].copy(data.images[3].rect().adjusted(16, 8, -9, -12));
  data.images[0] = data.images[6].copy(data.images[6].rect().adjusted(0, 0, -30, -10));
  const auto copiesFound = [&](const char* flag) {
    std::vector<std::string> found;
    const Json audit = rlens({"audit", data.write(8), "--no-cache", "--json", flag}).json();
    for (const Json& each : audit["findings"]) {
      if (each["check"] == "image-near-duplicate" || each["check"] == "split-leak")
        found.push_back(each["record"].dump() + ' ' + each["check"].get<std::string>());
    }
    return found;
  };
  EXPECT_THAT(copiesFound("--threads=2"), IsEmpty());
  EXPECT_THAT(copiesFound("--altered-copies"),
              ElementsAre("0 image-near-duplicate", "3 split-leak", "5 image-near-duplicate"));
}

}  // namespace
}  // namespace rl::test
