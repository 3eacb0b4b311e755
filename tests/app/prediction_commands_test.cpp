#include "tests/app/run_rlens.h"
#include "tests/core/predictions/predicted.h"

namespace rl::test {
namespace {

TEST(PredictionCommands, EvalFollowsTheFilterAndListsFurtherModels) {
  PredictedDataset data(10);
  data.guesses.resize(36);
  const std::string in = data.write();
  const std::string results = data.writeCoco();
  const Json all = rlens({"eval", in, "--predictions", results, "--json"}).json();
  EXPECT_LT(all["metrics"]["ap50"], 1);
  EXPECT_EQ(all["metrics"]["ap_large"], -1);
  EXPECT_EQ(all["errors"]["missed"]["count"], 4);
  EXPECT_EQ(all["matched"]["images_matched"], 9);
  EXPECT_EQ(all["classes"].size(), 3);

  const std::string copy = data.folder.write("copy.json", bytesOf(results));
  const Json some = rlens({"eval", in, "--predictions", results, "--predictions", copy, "--where", "not box.missed",
                           "--min-score", "0", "--json"})
                        .json();
  EXPECT_EQ(some["records"], 9);
  EXPECT_EQ(some["metrics"]["ap50"], 1);
  EXPECT_EQ(some["others"][0]["metrics"], some["metrics"]);
}

TEST(PredictionCommands, SuspectsAreNoFindings) {
  PredictedDataset data(100);
  data.labels[5].pop_back();
  const Outcome outcome =
      rlens({"suspects", data.write(), "--predictions", data.writeCoco(), "--limit", "1", "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("matched 100 of 100 images"));
  const Json suspects = outcome.json()["suspects"];
  ASSERT_EQ(suspects.size(), 1);
  EXPECT_EQ(suspects[0]["record"], 5);
  EXPECT_EQ(suspects[0]["object"], nullptr);
  EXPECT_EQ(suspects[0]["kind"], "missing-box");
  EXPECT_NEAR(suspects[0]["suggestion"]["box"][2], data.guesses[23].box.xmax, 1e-6);
}

TEST(PredictionCommands, ShowListsThemAndAnExportLeavesThemOut) {
  const PredictedDataset data(3);
  const std::string in = data.write();
  const Json shown = rlens({"show", in, "--predictions", data.writeCoco(), "--record", "1", "--min-score", "0"}).json();
  ASSERT_EQ(shown["predictions"].size(), 4);
  EXPECT_EQ(shown["predictions"][0]["label"],
            shown["objects"][shown["predictions"][0]["object"].get<std::size_t>()]["label"]);

  ASSERT_EQ(rlens({"export", in, "--predictions", data.writeCoco(), "-o", data.folder / "out"}).status, 0);
  EXPECT_EQ(bytesOf(data.folder / "out/val.tfrecord"), bytesOf(data.folder / "in/val.tfrecord"));
  const Outcome without = rlens({"eval", in});
  EXPECT_EQ(without.status, 2);
  EXPECT_THAT(without.err, HasSubstr("--predictions"));
}

/// The figures are pycocotools 2.0's.
TEST(PredictionCommands, ARealDetectorScoresAsInPycocotools) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  const TempFolder folder;
  ASSERT_LE(rlens({"import", *realData("corpus/rooms/annotations/instances_val.json"), "-o", folder / "rooms"}).status,
            1);
  const Json metrics =
      rlens({"eval", folder / "rooms", "--predictions", *realData("corpus/rooms/detections.json"), "--json"})
          .json()["metrics"];
  EXPECT_NEAR(metrics["ap"], 0.1492976303, 1e-9);
  EXPECT_NEAR(metrics["ap_small"], 0.0451320132, 1e-9);
  EXPECT_NEAR(metrics["ar100"], 0.1859459744, 1e-9);
}

}  // namespace
}  // namespace rl::test
