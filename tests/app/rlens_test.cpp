#include <fstream>

#include "core/demo/demo.h"
#include "core/image/codec.h"
#include "tests/app/run_rlens.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

TEST(Rlens, TheReportNamesFilesAndFixesAndKeepsNamesFromTurningItsSentences) {
  PlantedDataset data(3, 1);
  data.records[3][kImage] = BytesValues{""};
  setBoxes(data.records[3], {{kCatBox, 1, "a\u202e<b>\u202c"}});
  EXPECT_EQ(rlens({"audit", data.write(), "--report", data.folder / "report.html"}).status, 1);
  EXPECT_THAT(bytesOf(data.folder / "report.html"),
              testing::AllOf(HasSubstr("val.tfrecord, record 3"), HasSubstr("--fix image-missing=drop"),
                             HasSubstr("&lt;b&gt;"), Not(HasSubstr("\xe2\x80\xae"))));
}

TEST(Rlens, TheReportOfAnUnfinishedExportHoldsNoPath) {
  PlantedDataset data;
  const fs::path dataset = data.write();
  std::ofstream(dataset / "recordlens-unfinished") << "RecordLens export, version 2\n";
  EXPECT_EQ(rlens({"audit", dataset, "--quick", "--report", data.folder / "report.html"}).status, 1);
  EXPECT_THAT(bytesOf(data.folder / "report.html"),
              testing::AllOf(HasSubstr("was interrupted"), Not(HasSubstr(dataset.parent_path().string()))));
}

TEST(Rlens, TheDemoIsTheSameEveryTime) {
  const TempFolder folder;
  ASSERT_EQ(rlens({"demo", folder / "a", "--threads", "1"}).status, 0);
  ASSERT_EQ(rlens({"demo", folder / "b", "--threads", "3"}).status, 0);
  EXPECT_TRUE(filesIn(folder / "a") == filesIn(folder / "b"));
}

TEST(Rlens, AuditReportsAndExportFixes) {
  PlantedDataset data;
  setBoxes(data.records[2], {{kCatBox}, {{0.5F, 0, 0.25F, 1}, 2, "dog"}});
  setBoxes(data.records[4], {{kCatBox}, {kCatBox}});
  data.records[6][kImage] = data.records[1][kImage];
  const Outcome audited = rlens({"audit", data.write(), "--json"});
  EXPECT_EQ(audited.status, 1);
  Json findings = audited.json()["findings"];
  ASSERT_EQ(findings.size(), 3);
  EXPECT_EQ(findings[2]["related"], 1);
  EXPECT_THAT(findings[0]["message"].get<std::string>(), HasSubstr("box 1 (dog) has xmin 0.5 above xmax 0.25"));
  findings[0].erase("message");
  EXPECT_EQ(findings[0], Json({{"check", "box-inverted"},
                               {"severity", "error"},
                               {"file", data.folder / "in/train.tfrecord"},
                               {"offset", open(data.folder / "in")->index.place(RecordId(2)).key.value},
                               {"record", 2},
                               {"object", 1},
                               {"related", nullptr},
                               {"bytes_lost", nullptr}}));
  EXPECT_EQ(rlens({"audit", data.folder / "in", "--json", "--quick"}).json()["findings"].size(), 2);
  EXPECT_EQ(rlens({"audit", "--off", "box-inverted", data.folder / "in"}).status, 0);
  EXPECT_EQ(rlens({"stats", data.folder / "in", "--where", "severity = warning", "--json"}).json()["records"], 2);
  EXPECT_THAT(rlens({"audit", "--list"}).out, HasSubstr("clip*, clip-further"));

  const Json exported = rlens({"export", data.folder / "in", "-o", data.folder / "out", "--fix", "all", "--drop",
                               "severity = error", "--json"})
                            .json();
  EXPECT_EQ(exported["dropped"], 1);
  EXPECT_EQ(exported["removed_objects"][0]["record"], 4);
  EXPECT_EQ(rlens({"audit", data.folder / "out"}).status, 0);
  EXPECT_THAT(rlens({"export", data.folder / "in", "--dry-run", "--fix", "box-tiny=swap"}).err,
              HasSubstr("drop-object"));
}

TEST(Rlens, InfoAndStatsHoldTheDocumentedFields) {
  const Json info = rlens({"info", fixture("gzip"), "--json"}).json();
  EXPECT_EQ(info["records"], 6);
  EXPECT_EQ(info["files"][0]["compression"], "gzip");
  EXPECT_EQ(info["files"][0]["split"], "train");
  EXPECT_EQ(info["payload"], "example");
  EXPECT_EQ(info["layout"]["image"], "image/encoded");
  EXPECT_EQ(info["features"][0]["type"], "bytes");
  const Json stats = rlens({"stats", "--where", "boxes > 2", fixture("detection"), "--json"}).json();
  EXPECT_EQ(stats["records"], 2);
  EXPECT_EQ(stats["boxes"], 7);
  EXPECT_EQ(stats["classes"][0], Json({{"id", 2},
                                       {"label", "block"},
                                       {"boxes", 3},
                                       {"image_labels", 0},
                                       {"records", 2},
                                       {"splits", {{{"split", "train"}, {"count", 3}}}}}));
}

TEST(Rlens, ShowPrintsWhatTensorFlowReads) {
  const Json scene = jsonIn(fixture("scenes.json"))[1];
  const Json shown = rlens({"show", fixture("detection"), "--record", "1"}).json();
  EXPECT_EQ(shown["filename"], scene["filename"]);
  EXPECT_EQ(shown["objects"][2]["id"], scene["ids"][2]);
  EXPECT_EQ(shown["objects"][2]["box"].get<FloatValues>(), scene["boxes"][2].get<FloatValues>());
  EXPECT_FALSE(shown["features"]["image/encoded"]["bytes"][0].contains("base64"));
  const TempFolder folder;
  const fs::path odd =
      folder.write("x.tfrecord", fileOf({payloadOf({{"f", FloatValues{NAN, -INFINITY}}, {"b", BytesValues{"\xff"}}})}));
  EXPECT_EQ(rlens({"show", odd, "--base64"}).json()["features"].dump(),
            R"({"b":{"bytes":[{"size":1,"base64":"/w=="}]},"f":{"float":["NaN","-Infinity"]}})");
  EXPECT_EQ(rlens({"show", fixture("detection"), "--limit", "4"}).lines().size(), 4);
}

TEST(Rlens, ExitStatusTellsFindingsFromFailures) {
  const TempFolder folder;
  const fs::path cut = folder.write("in/cut.tfrecord", bytesOf(fixture("detection/train.tfrecord")).substr(0, 2000));
  EXPECT_EQ(rlens({"verify", fixture("detection")}).status, 0);
  EXPECT_EQ(rlens({"verify", cut}).status, 1);
  EXPECT_EQ(rlens({"verify", cut, "--json"}).json()["findings"][0]["check"], "file-truncated");
  EXPECT_EQ(rlens({"export", cut, "-o", folder / "out"}).status, 2);
  EXPECT_EQ(rlens({"export", cut, "-o", folder / "out", "--skip-damaged"}).status, 0);
  EXPECT_EQ(rlens({"diff", fixture("detection"), fixture("gzip")}).status, 0);
  EXPECT_EQ(rlens({"diff", fixture("detection"), folder / "out"}).status, 1);
  for (const auto& wrong : std::vector<std::vector<std::string>>{
           {}, {"info"}, {"info", folder / "gone"}, {"show", cut, "--record", "9"}, {"show", cut, "--limit", "-1"}}) {
    const Outcome outcome = rlens(wrong);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.out, IsEmpty());
    EXPECT_THAT(outcome.err, Not(IsEmpty()));
  }
}

TEST(Rlens, ExportAppliesStepsInTheOrderGiven) {
  const TempFolder folder;
  const fs::path recipe =
      folder.write("r.json", R"({"version": 1, "steps": [{"op": "relabel", "from": "rod", "to": "disc"}]})");
  const Outcome outcome = rlens({"export", "--rename", "[_]data_augmentation", "", "--relabel", "bar=rod", "--recipe",
                                 recipe, "--rename", "-?\\.jpg", "-x.jpeg", "--drop", "filename = scene_4-x.jpeg",
                                 "--where", "boxes > 0", fixture("detection"), "-o", folder / "out", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["records"], 4);
  EXPECT_EQ(outcome.json()["dropped"], 1);
  const Features second = featuresOf(payloadsIn(folder / "out/train.tfrecord")[1]);
  EXPECT_EQ(second.at(kFilename), FeatureValues(BytesValues{"scene_1-x.jpeg"}));
  EXPECT_EQ(second.at(kClassId), FeatureValues(IntValues{2, 1, 1}));
  ASSERT_EQ(
      rlens({"export", fixture("detection"), "--recipe", folder / "out/recipe.json", "-o", folder / "again"}).status,
      0);
  EXPECT_EQ(filesIn(folder / "again"), filesIn(folder / "out"));
}

TEST(Rlens, JsonTellsOfCollidingNamesEmptyShardsAndOtherLabelMaps) {
  const TempFolder folder;
  const fs::path set = folder.copyFixture("detection");
  for (const char* format : {"tfrecord", "coco"}) {
    const std::vector<std::string> words{"export", set, "--rename", "_[0235]", "", "--format", format, "--dry-run"};
    EXPECT_THAT(rlens(words).err, HasSubstr("4 records now share 1 filename"));
    std::vector<std::string> asJson = words;
    asJson.emplace_back("--json");
    EXPECT_EQ(rlens(asJson).json()["filename_collisions"], 4);
  }

  folder.write("detection/label_map.pbtxt",
               "item {id: 3 name: 'disc'} item {id: 2 name: 'block'} item {id: 1 name: 'bar'}");
  const Outcome diff = rlens({"diff", fixture("detection"), set, "--json"});
  EXPECT_EQ(diff.status, 1);
  EXPECT_EQ(diff.json()["classes"][0], Json({{"id", 1}, {"a", "disc"}, {"b", "bar"}}));

  folder.write("parts/part-0", fileOf({"a"}));
  folder.write("parts/part-1", "");
  EXPECT_EQ(rlens({"verify", folder / "parts", "--json"}).json()["warnings"][0]["check"], "file-empty");
  EXPECT_THAT(rlens({"export", folder / "parts", "--dry-run", "--json"}).json()["warnings"].dump(),
              HasSubstr("part-1"));
}

TEST(Rlens, RenderNeedsNoDisplayAndKeepsFilenamesInsideItsFolder) {
  const TempFolder folder;
  must(exportTo(edited(open(fixture("rich")), {{op::SetFeature{kFilename, BytesValues{"../../up.jpg"}}}}),
                {folder / "set"}));
  EXPECT_EQ(rlens({"render", folder / "set", "-o", folder / "pictures", "--size", "160", "--limit", "2"}).status, 0);
  EXPECT_EQ(filesIn(folder / "pictures").size(), 3);
  EXPECT_EQ(must(probeImage(bytesOf(folder / "pictures/000000_up.jpg"))), QSize(160, 100));
  const Outcome missing = rlens({"render", fixture("tao"), "-o", folder / "sheets", "--sheet", "--json"});
  EXPECT_EQ(missing.json()["files"].size(), 1);
  EXPECT_THAT(missing.err, HasSubstr("record 2 at byte"));
}

TEST(Rlens, TheDemoHasSplitsClassesAndFaultsToFind) {
  const TempFolder folder;
  ASSERT_EQ(rlens({"demo", folder / "demo"}).status, 0);
  const auto count = [&](const std::string& where) {
    return rlens({"stats", folder / "demo", "--json", "--where", where}).json()["records"].get<std::size_t>();
  };
  EXPECT_EQ(count("split = train"), kDemoTrainRecords);
  EXPECT_EQ(count("split = val"), kDemoValRecords);
  for (const char* fault : {"box.width < 0", "box.xmax > 1", "box.area < 0.0001", "label ~ ^[A-Z]", "augmentation"})
    EXPECT_GE(count(fault), 5) << fault;
}

class RealData : public testing::Test {
 protected:
  void SetUp() override {
    if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  }
};

TEST_F(RealData, EveryCorpusFileHasItsCountAndEveryLabelMapReads) {
  const std::string sources = bytesOf(*realData("corpus/SOURCES.tsv"));
  for (const std::string_view line : split(sources, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    const fs::path path = *realData("corpus") / cells[0];
    if (cells.size() > 2 && cells[2] == "label-map") {
      EXPECT_EQ(rlens({"info", fixture("detection"), "--label-map", path}).status, 0) << path;
    } else if (cells.size() > 2 && parseInt(cells[1])) {
      EXPECT_EQ(rlens({"verify", path, "--json"}).json(),
                Json({{"records", *parseInt(cells[1])}, {"findings", Json::array()}, {"warnings", Json::array()}}))
          << path;
      EXPECT_EQ(rlens({"info", path, "--json"}).json()["payload"] == "other", cells[2] == "tfrecord/non-example")
          << path;
    }
  }
}

TEST_F(RealData, DamagedFilesGiveEveryGoodRecordAndTheirFinding) {
  const Json cases = jsonIn(*realData("cases/damage/expected.json"));
  for (const auto& [name, expected] : cases.items()) {
    const fs::path path = *realData("cases/damage") / name;
    Json ids = Json::array();
    for (const Json& record : rlens({"show", path}).lines()) ids.push_back(record["features"]["id"]["int64"][0]);
    EXPECT_EQ(ids, expected["good_ids"]) << name;
    const Json findings = rlens({"verify", path, "--json"}).json()["findings"];
    EXPECT_EQ(findings.empty() ? Json() : findings[0]["check"], expected["check"]) << name;
  }
}

TEST_F(RealData, EveryLayoutGivesTheExpectedBoxes) {
  const Json expected = jsonIn(*realData("cases/layouts/expected.json"));
  for (const std::string name : {"detection-api", "detection-api-pixels", "masks-keypoints", "raw-pixels",
                                 "slim-imagenet", "tao-dali", "tfds"}) {
    const std::vector<Json> records = rlens({"show", *realData("cases/layouts") / name}).lines();
    ASSERT_EQ(records.size(), expected.size()) << name;
    for (std::size_t i = 0; i < records.size(); ++i) {
      ASSERT_EQ(records[i]["objects"].size(), expected[i]["objects"].size()) << name;
      for (std::size_t object = 0; object < records[i]["objects"].size(); ++object) {
        const Json& ours = records[i]["objects"][object];
        const Json& theirs = expected[i]["objects"][object];
        const char* field = name == "tfds" ? "label" : "id";
        EXPECT_EQ(ours[field], theirs[field]) << name;
        EXPECT_THAT(ours["box"].get<FloatValues>(),
                    testing::Pointwise(testing::FloatNear(1e-4F), theirs["box"].get<FloatValues>()))
            << name;
      }
    }
  }
  EXPECT_EQ(open(*realData("cases/layouts/deeplab"))->schema->layouts.main()[Role::ClassMask],
            "image/segmentation/class/encoded");
}

}  // namespace
}  // namespace rl::test
