#include "tests/app/run_rlens.h"
#include "tests/support/scenes.h"

namespace rl::test {
namespace {

TEST(CauseCommands, TheAuditPutsACauseFirstAndItsFixIsAnArgumentOfExport) {
  SceneDataset data(30, 20);
  data.writeBoxes(withAxesSwapped, 30);
  const std::string in = data.write();
  const Outcome text = rlens({"audit", in, "--report", data.folder / "report.html"});
  EXPECT_EQ(text.status, 1);
  EXPECT_EQ(text.line(0), "error pixel-axes-swapped, in 20 records; export --fix pixel-axes-swapped");
  EXPECT_THAT(text.line(1), HasSubstr("in val.tfrecord, the x and y coordinates were exchanged"));
  EXPECT_THAT(text.out, Not(HasSubstr("leaves the image")));
  EXPECT_THAT(bytesOf(data.folder / "report.html"),
              testing::ContainsRegex("<h2>Causes</h2>.*explains [0-9]+ box-out-of-range"));

  const Json cause = rlens({"audit", in, "--quick", "--json"}).json()["causes"].at(0);
  EXPECT_EQ(cause["cause"], "pixel-axes-swapped");
  EXPECT_EQ(cause["records"], 20);
  EXPECT_EQ(rlens({"stats", in, "--where", "finding = pixel-axes-swapped", "--json"}).json()["records"], 20);
  EXPECT_EQ(rlens({"export", in, "-o", data.folder / "out", "--fix", cause["fix"], "--json"}).json()["changed"], 20);
  const Outcome after = rlens({"audit", data.folder / "out", "--json"});
  EXPECT_EQ(after.status, 0);
  EXPECT_EQ(after.json()["causes"], Json::array());
}

TEST(CauseCommands, RecordsAreJoinedOnlyAmongThoseThatAreExported) {
  PlantedDataset data(16);
  for (std::size_t i = 0; i < 8; ++i) {
    setBoxes(data.records[i], {{kCatBox}});
    setBoxes(data.records[i + 8] = data.records[i], {{kDogBox, 2, "dog"}});
  }
  EXPECT_EQ(rlens({"export", data.write(), "--dry-run", "--where", "record >= 4", "--fix", "record-per-box", "--json"})
                .json()["records"],
            8);
}

TEST(CauseCommands, AYoloExportGoesByTheProfileOfItsTrainer) {
  PlantedDataset data;
  data.records[0][kSourceId] = IntValues{1};  // which only TensorFlow's trainers mind
  const auto written = [&](const char* format) {
    return rlens({"export", data.write(), "--dry-run", "--format", format, "--drop", "severity = error", "--json"})
        .json()["records"];
  };
  EXPECT_EQ(written("coco"), 7);
  EXPECT_EQ(written("yolo"), 8);
}

}  // namespace
}  // namespace rl::test
