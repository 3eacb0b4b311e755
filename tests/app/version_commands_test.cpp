#include "core/workspace/workspace_file.h"
#include "tests/app/run_rlens.h"

namespace rl::test {
namespace {

class VersionCommands : public testing::Test {
 protected:
  void saveWorkspace(std::vector<Edit> edits, const Notes& notes = {}) {
    History history;
    history.adopt(edited(open(set), std::move(edits)));
    history.changeNotes({}, notes);
    must(writeWorkspaceFile(work, history));
  }

  TempFolder folder;
  fs::path set = folder.copyFixture("pixels");
  fs::path work = folder / "work.rlens";
  fs::path out = folder / "out";
};

TEST_F(VersionCommands, DiffWordsObjectsAndPairsRenamedRecordsByImage) {
  saveWorkspace({{op::RegexReplace{kFilename, "scene", "photo"}},
                 {op::SetFeature{"image/source_id", BytesValues{"1"}}},
                 editOf(RecordId(1),
                        op::ChangeObjects{{{.object = 0, .deletes = true},
                                           {.object = 1, .box = ExactBox{3 / 40.0, 31 / 56.0, 25 / 40.0, 46 / 56.0}},
                                           {.object = 2, .box = ExactBox{23 / 40.0, 28 / 56.0, 34 / 40.0, 37 / 56.0}},
                                           {.box = ExactBox{0, 0, 0.2, 0.2}, .label = "ring"}}})});
  rlens({"export", set, "--workspace", work, "--shuffle", "1", "-o", out});
  for (const fs::path& after : {out, work}) {
    const Json diff = rlens({"diff", set, after, "--json"}).json();
    EXPECT_EQ(diff["changed"], 6);
    EXPECT_EQ(diff["differences"][1]["objects"],
              Json({"box 0: block deleted", "box 1: resized by 7 px", "box 2: moved 5 px", "new box: ring"}));
  }
  EXPECT_THAT(rlens({"diff", set, out}).out,
              testing::AllOf(HasSubstr("  box 2: moved 5 px\n"), Not(HasSubstr("xmin"))));
}

TEST_F(VersionCommands, CarryingHarmsNeitherAnOnlyCopyNorAnotherObject) {
  const std::vector<std::string> payloads = payloadsIn(fixture("pixels/train.tfrecord"));
  set = folder.write("old/train.tfrecord", fileOf({payloads[0], payloads[0], payloads[2]})).parent_path();
  saveWorkspace(
      {editOf(RecordId(0), op::DropRecords()), editOf(RecordId(2), op::SetObject{.object = 0, .label = "disc"})});
  Features moved = featuresOf(payloads[2]);
  const float width = std::get<FloatValues>(moved["image/object/bbox/xmax"])[0] -
                      std::get<FloatValues>(moved["image/object/bbox/xmin"])[0];
  for (const char* key : {"image/object/bbox/xmin", "image/object/bbox/xmax"})
    std::get<FloatValues>(moved[key])[0] += width;
  const std::vector<std::string> regenerated{payloads[0], payloadOf(moved)};
  const Outcome carried =
      rlens({"export", folder.write("new/train.tfrecord", fileOf(regenerated)), "--carry", work, "-o", out});
  EXPECT_THAT(carried.err, HasSubstr("it lies elsewhere here"));
  EXPECT_EQ(payloadsIn(out / "train.tfrecord"), regenerated);
}

TEST_F(VersionCommands, DiffCountsMovesAndForceSparesWhatIsAdded) {
  rlens({"export", set, "--move", "record < 2", "val", "-o", out});
  EXPECT_EQ(rlens({"diff", set, out, "--json"}).json()["moved"],
            Json::parse(R"([{"a": "train", "b": "val", "records": 2}])"));
  EXPECT_THAT(rlens({"export", set, "--add", out / "val.tfrecord", "-o", out, "--force"}).err,
              HasSubstr("holds the source"));
  EXPECT_EQ(payloadsIn(out / "val.tfrecord").size(), 2);
}

TEST_F(VersionCommands, TagsReachFiltersRecordsFindingsAndTheReport) {
  saveWorkspace({editOf(RecordId(4), op::DeleteObject{0})},
                {{{Note::Kind::Tag, "ask"}, RecordSet(RecordId(3))},
                 {{Note::Kind::Tag, "ask", 2}, RecordSet(RecordId(4))},
                 {{Note::Kind::Text, "<i>empty</i>?"}, RecordSet(RecordId(3))}});
  const auto shown = [&](const std::string& where) {
    return rlens({"show", set, "--workspace", work, "--where", where}).lines();
  };
  EXPECT_EQ(shown("tag = ask").size(), 2);
  EXPECT_EQ(shown("tag = ask and label = disc").at(0)["objects"][1]["tags"], Json({"ask"}));
  EXPECT_THAT(shown("tag = ask and label = bar"), IsEmpty());
  EXPECT_EQ(shown("note ~ empty").at(0)["note"], "<i>empty</i>?");
  EXPECT_EQ(shown("hand-edited").at(0)["record"], 4);
  const Json audit =
      rlens({"audit", set, "--workspace", work, "--where", "record = 3", "--json", "--report", folder / "r.html"})
          .json();
  EXPECT_EQ(audit["findings"].back()["tags"], Json({"ask"}));
  EXPECT_THAT(bytesOf(folder / "r.html"), HasSubstr("<td>ask</td><td>&lt;i&gt;empty"));
}

TEST_F(VersionCommands, ExportAddsMovesAndCarries) {
  saveWorkspace({editOf(RecordId(1), op::SetObject{.object = 2, .label = "bar"}),
                 {op::Relabel{"block", "brick"}},
                 editOf(RecordId(0), op::DeleteObject{1})});
  const std::string home = "XDG_DATA_HOME=" + (folder / "home").string();  // which keeps the added records
  const Finished done = runProgram({home, RECORDLENS_RLENS, "export", fixture("detection"), "--carry", work, "--add-to",
                                    "test", fixture("images/colour.jpg"), "--move", "record < 2", "val", "-o", out});
  EXPECT_THAT(done.err, HasSubstr("carried 2 changes onto 2 records; 1 left out"));
  const std::vector<std::string> moved = payloadsIn(out / "val.tfrecord");
  EXPECT_EQ(featuresOf(moved.at(0)).at(kClassText), FeatureValues(BytesValues{"disc"}));
  EXPECT_EQ(featuresOf(moved.at(1)).at(kClassText), FeatureValues(BytesValues{"block", "bar", "bar"}));
  EXPECT_EQ(payloadsIn(out / "test.tfrecord").size(), 1);
  runProgram({home, RECORDLENS_RLENS, "export", fixture("detection"), "--recipe", out / "recipe.json", "-o",
              folder / "again"});
  for (const char* name : {"train.tfrecord", "val.tfrecord", "test.tfrecord"})
    EXPECT_EQ(bytesOf(folder / "again" / name), bytesOf(out / name));
}

TEST_F(VersionCommands, MovingARecordEndsItsLeakAndKeepsIdsDistinct) {
  const std::vector<std::string> all = payloadsIn(set / "train.tfrecord");
  const auto numbered = [&](std::size_t record, const std::string& id) {
    Features features = featuresOf(all[record]);
    features["image/source_id"] = BytesValues{id};
    return payloadOf(features);
  };
  folder.write("two/train.record", fileOf({numbered(0, "1"), numbered(1, "2")}));
  folder.write("two/val.record", fileOf({numbered(2, "1"), numbered(0, "2")}));
  set = folder / "two";
  saveWorkspace({editOf(RecordId(0), op::MoveToSplit{"val"})});
  EXPECT_THAT(rlens({"audit", set}).out, HasSubstr("split-leak"));
  EXPECT_THAT(rlens({"audit", set, "--workspace", work}).out, Not(HasSubstr("split-leak")));
  rlens({"export", set, "--workspace", work, "-o", out});
  std::vector<FeatureValues> ids;
  for (const std::string& payload : payloadsIn(out / "val.record"))
    ids.push_back(featuresOf(payload).at("image/source_id"));
  ASSERT_EQ(ids.size(), 3);
  EXPECT_EQ(ids[0], FeatureValues(BytesValues{"1"}));
  EXPECT_THAT((std::array{ids[0], ids[1]}), Not(Contains(ids[2])));
}

TEST_F(VersionCommands, ADamagedPngPrintsNothingOfLibpngs) {
  std::string png = bytesOf(fixture("images/palette.png"));
  png[png.size() - 20] ^= 1;
  const Outcome audit =
      rlens({"audit", folder.write("png/train.record", fileOf({payloadOf({{"image/encoded", BytesValues{png}}})}))});
  EXPECT_THAT(audit.out, HasSubstr("image-undecodable"));
  EXPECT_THAT(audit.err, Not(HasSubstr("libpng")));
}

}  // namespace
}  // namespace rl::test
