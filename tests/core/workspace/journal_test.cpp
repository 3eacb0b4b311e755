#include <deque>
#include <random>
#include <ranges>

#include "core/dataset/open/open.h"
#include "core/edit/recipe/edit_json.h"
#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/app/run_rlens.h"

namespace rl::test {
namespace {

const std::string kLeft = "image/object/bbox/xmin";

struct PlainBox {
  std::string label;
  float left = 0;
  bool operator==(const PlainBox&) const = default;
};

/// A record as a plain value, for a model of what edits should do.
struct PlainRecord {
  std::string name;
  std::vector<PlainBox> boxes;
  bool dropped = false;
  bool operator==(const PlainRecord&) const = default;
};
using PlainFile = std::vector<PlainRecord>;

void PrintTo(const PlainRecord& record, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << record.name << (record.dropped ? " dropped" : "");
  for (const PlainBox& box : record.boxes) *out << ' ' << box.label << '@' << box.left;
}

const std::array<std::string, 3> kPets{"cat", "dog", "fish"};
const std::string kPetMap = "item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' }\nitem { id: 3 name: 'fish' }\n";

std::string encodePlain(const PlainFile& file, bool withTexts = true) {
  std::vector<std::string> payloads;
  for (const PlainRecord& record : file) {
    FloatValues lefts;
    IntValues ids;
    BytesValues texts;
    for (const PlainBox& box : record.boxes) {
      lefts.push_back(box.left);
      ids.push_back(std::ranges::find(kPets, box.label) - kPets.begin() + 1);
      texts.push_back(box.label);
    }
    Features features{{kFilename, BytesValues{record.name}},
                      {"image/encoded", BytesValues{bytesOf(fixture("images/colour.jpg"))}},
                      {kLeft, lefts},
                      {"image/object/bbox/ymin", FloatValues(lefts.size(), 0.25F)},
                      {"image/object/bbox/xmax", FloatValues(lefts.size(), 0.9F)},
                      {"image/object/bbox/ymax", FloatValues(lefts.size(), 0.75F)},
                      {kClassId, ids}};
    if (withTexts) features[kClassText] = texts;
    // Protobuf writes a map in no fixed order, and a record must come back as the same bytes.
    static std::map<Features, std::string> encoded;
    payloads.push_back(encoded.try_emplace(features, payloadOf(features)).first->second);
  }
  return fileOf(payloads);
}

/// Each record has two of the three pets, and the first one has all.
PlainFile plainFile(const std::string& prefix, std::size_t count) {
  PlainFile file;
  for (std::size_t i = 0; i < count; ++i) {
    file.push_back({fmt::format("{}{}.jpg", prefix, i), {{kPets[i % 3], 0.125F}, {kPets[(i + 1) % 3], 0.25F}}});
    if (i == 0) file[0].boxes.push_back({"fish", 0.5F});
  }
  return file;
}

/// Classes are read by their ids through the label map, as a trainer would, and must agree with their texts.
PlainFile plainView(const EditedDataset& source, std::size_t shard) {
  PlainFile file;
  const LabelMap& map = *source.schema()->labelMaps.forShard(shard).objects;
  for (auto [id, end] = source.dataset().index.recordsOfShard(shard); id < end; ++id) {
    Features features = featuresAt(source, id.value);
    PlainRecord& record = file.emplace_back(PlainRecord{.name = std::get<BytesValues>(features[kFilename]).at(0),
                                                        .dropped = source.reader()->read(id, Payloads::Trust).dropped});
    const IntValues& ids = std::get<IntValues>(features[kClassId]);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      std::string label = map.findId(ids[i]) ? map.findId(ids[i])->name : "unknown id";
      if (features.contains(kClassText) && std::get<BytesValues>(features[kClassText]).at(i) != label) label += "?";
      record.boxes.push_back({label, std::get<FloatValues>(features[kLeft]).at(i)});
    }
  }
  return file;
}

class Journals : public testing::Test {
 protected:
  Journals() { writeDataset(true); }

  void writeDataset(bool withTexts) {
    folder.write("ds/label_map.pbtxt", kPetMap);
    for (const auto& [name, file] : original) folder.write("ds/" + name + ".record", encodePlain(file, withTexts));
  }

  /// As after a crash: nothing is done on the way out.
  Workspace& reopen(const std::string& path) {
    workspace.reset();
    workspace = must(Workspace::open(open(folder / path), folder / "journals", job));
    return *workspace;
  }

  void apply(Edit edit) { must(workspace->apply(std::move(edit), nullptr, job)); }
  void drop(const std::string& where) { apply({op::DropRecords(), {}, filter(where)}); }
  void rename(std::size_t record, const std::string& name) {
    apply(editOf(RecordId(record), op::SetFeature{kFilename, BytesValues{name}}));
  }
  const History& history() const { return workspace->history(); }

  std::map<std::string, PlainFile> shown() const {
    std::map<std::string, PlainFile> files;
    const Dataset& dataset = history().source->dataset();
    for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard)
      files[dataset.shards[shard].name.stem()] = plainView(*history().source, shard);
    return files;
  }

  void replaceWithItsExport() {
    must(exportTo(history().source, {.folder = folder / "out"}));
    fs::rename(folder / "ds", folder / "before");
    fs::rename(folder / "out", folder / "ds");
  }

  fs::path onlyJournal() const {
    std::vector<Location> paths = localStorage().match(folder / "journals/*.journal");
    EXPECT_EQ(paths.size(), 1);
    return paths.at(0).local();
  }

  /// As the first release wrote it.
  void writeVersion1(const std::string& path, const std::vector<Edit>& edits) {
    const EditedDatasetPtr source = edited(open(folder / path), edits);
    Json header = {{"version", 1}, {"inputs", {resolvedPath(folder / path)}}, {"files", Json::array()}};
    for (const Shard& shard : source->dataset().shards) header["files"].push_back(resolvedPath(shard.path));
    writeOrigin(header, *source);
    std::vector<std::string> entries{header.dump()};
    for (const StepPtr& step : source->steps())
      entries.push_back(Json{{"do", editToJson(step->edit, source->dataset())}}.dump());
    folder.write(fmt::format("journals/0-{}.journal", source->dataset().fingerprint()), fileOf(entries));
  }

  TempFolder folder;
  std::map<std::string, PlainFile> original{
      {"test", plainFile("e", 12)}, {"train", plainFile("t", 15)}, {"val", plainFile("v", 12)}};
  std::map<std::string, PlainFile> expected = original;
  Job job;
  std::unique_ptr<Workspace> workspace;
};

TEST_F(Journals, ARuleReachesOnlyTheFileThatItWasMadeOnUntilItIsExtended) {
  reopen("ds/val.record");
  drop("label = fish");
  const auto dropFish = [](PlainFile& file) {
    for (PlainRecord& each : file) each.dropped = std::ranges::count(each.boxes, "fish", &PlainBox::label) > 0;
  };
  dropFish(expected["val"]);
  EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown(), expected);
  EXPECT_EQ(describe(history().steps.at(0)->edit), "Drop records where label = fish (in 12 records of val.record)");

  EXPECT_TRUE(workspace->joinsOtherFiles());
  apply(history().extensions().at(0));
  for (auto& [name, file] : expected) dropFish(file);
  reopen("ds");
  EXPECT_EQ(shown(), expected);
  EXPECT_THAT(history().extensions(), IsEmpty());
}

TEST_F(Journals, NumbersFilesAndSplitsInARuleMeanWhatTheyMeant) {
  reopen("ds/val.record");
  drop("record < 2");
  reopen("ds");
  drop("record = 14 or (file = val.record and split = val and filename = v5.jpg)");
  expected["val"][0].dropped = expected["val"][1].dropped = expected["val"][5].dropped = true;
  expected["train"][2].dropped = true;
  EXPECT_EQ(shown(), expected);

  fs::rename(folder / "ds/val.record", folder / "ds/a.record");
  expected["a"] = expected.extract("val").mapped();
  reopen("ds");
  EXPECT_EQ(shown(), expected);
  reopen("ds/train.record");
  EXPECT_EQ(shown()["train"], expected["train"]);
}

TEST_F(Journals, AnExportThatTakesTheDatasetsPlaceIsNotEditedAgain) {
  for (const bool withTexts : {true, false}) {
    SCOPED_TRACE(withTexts);
    workspace.reset();
    folder = TempFolder();
    writeDataset(withTexts);
    reopen("ds");
    apply({op::DropObjects(), {}, filter("label = fish")});
    apply({op::DeleteClass{"fish"}});
    for (const auto& [from, to] : {std::pair("cat", "x"), {"dog", "cat"}, {"x", "dog"}}) apply({op::Relabel{from, to}});
    apply({op::RegexReplace{kFilename, "^", "v2_"}, {}, filter("split = train")});
    expected = shown();
    ASSERT_EQ(expected["train"][0], (PlainRecord{"v2_t0.jpg", {{"dog", 0.125F}, {"cat", 0.25F}}}));

    replaceWithItsExport();
    EXPECT_THAT(reopen("ds").takeWarnings(), Contains(HasSubstr("changed since they were edited")));
    EXPECT_EQ(shown(), expected);
    EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
    EXPECT_EQ(shown(), expected);
    EXPECT_THAT(reopen("before").takeWarnings(), IsEmpty());
    EXPECT_EQ(shown(), expected);
    EXPECT_EQ(history().position(), 6);
  }
}

TEST_F(Journals, AnExportThatDiffersOnlyInItsLabelMapIsNotEditedAgain) {
  writeDataset(false);
  reopen("ds");
  for (const auto& [from, to] : {std::pair("cat", "x"), {"dog", "cat"}, {"x", "dog"}}) apply({op::Relabel{from, to}});
  expected = shown();
  replaceWithItsExport();
  ASSERT_EQ(bytesOf(folder / "ds/val.record"), bytesOf(folder / "before/val.record"));

  EXPECT_THAT(reopen("ds").takeWarnings(), Contains(HasSubstr("0 of 3 edits still apply")));
  EXPECT_EQ(shown(), expected);
  reopen("before");
  EXPECT_EQ(history().position(), 3);
  EXPECT_EQ(shown(), expected);
}

TEST_F(Journals, AnExportBesideItsDatasetOpensWithoutAWord) {
  writeDataset(false);
  reopen("ds");
  apply({op::Relabel{"cat", "kitten"}});
  drop("filename = t1.jpg");
  expected = shown();
  must(exportTo(history().source, {.folder = folder / "out"}));

  EXPECT_THAT(reopen("out").takeWarnings(), IsEmpty());
  EXPECT_FALSE(workspace->joinsOtherFiles());
  EXPECT_EQ(shown()["val"], expected["val"]);
  EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown(), expected);
  EXPECT_THAT(history().extensions(), IsEmpty());
}

TEST_F(Journals, AnExportAndItsSourceShareNoEditsThoughSomeOfTheirFilesAreEqual) {
  reopen("ds");
  rename(0, expected["test"][0].name = "before");
  must(exportTo(history().source, {.folder = folder / "out"}));
  std::map<std::string, PlainFile> exported = expected;
  rename(12, expected["train"][0].name = "in the source");
  reopen("out");
  rename(27, exported["val"][0].name = "in the export");
  EXPECT_EQ(shown(), exported);

  workspace.reset();
  workspace = must(Workspace::open(open(folder / "ds", {.inputs = {folder / "out"}}), folder / "journals", job));
  must(workspace->mark(RecordSet(RecordId(0)), true));
  reopen("ds");
  EXPECT_EQ(shown(), expected);
  fs::rename(folder / "out", folder / "moved");
  fs::remove(folder / "moved/recipe.json");
  reopen("moved");
  EXPECT_EQ(shown()["test"], exported["test"]);
}

TEST_F(Journals, AnExportAndItsSourceShareNoEditsOnceTheOtherIsGone) {
  for (const auto& file : fs::directory_iterator(folder / "ds"))
    fs::last_write_time(file, file.last_write_time() - std::chrono::minutes(1));
  const Edit inTest = editOf(RecordId(0), op::SetFeature{kFilename, BytesValues{"exported"}});
  must(exportTo(edited(open(folder / "ds"), {inTest}), {.folder = folder / "out"}));
  reopen("out");
  rename(27, "in the export");
  fs::rename(folder / "out", folder / "moved");
  reopen("ds");
  EXPECT_EQ(shown(), original);

  rename(12, "in the source");
  must(exportTo(edited(open(folder / "ds"), {inTest, inTest}), {.folder = folder / "second"}));
  fs::remove_all(folder / "ds");
  reopen("second");
  EXPECT_EQ(shown()["train"], original.at("train"));
}

TEST_F(Journals, ACopyThatIsOpenedBesideItsOriginalTakesNothingFromIt) {
  reopen("ds");
  rename(0, expected["test"][0].name = "a");
  fs::copy(folder / "ds", folder / "copy");
  reopen("copy");
  workspace.reset();
  workspace = must(Workspace::open(open(folder / "ds", {.inputs = {folder / "copy"}}), folder / "journals", job));
  must(workspace->mark(RecordSet(RecordId(0)), true));
  for (const char* name : {"ds", "copy"}) {
    reopen(name);
    EXPECT_EQ(shown(), expected) << name;
  }
}

TEST_F(Journals, ANewClassDoesNotTakeAnIdThatFilesOpenedLaterUse) {
  writeDataset(false);
  fs::remove(folder / "ds/label_map.pbtxt");
  folder.write("ds/val.record", encodePlain({original["val"][3]}, false));
  reopen("ds/val.record");
  apply(editOf(RecordId(0), op::SetObject{0, {}, "fox"}));
  ASSERT_EQ(featuresAt(*history().source, 0)[kClassId], FeatureValues(IntValues{3, 2}));
  reopen("ds");
  EXPECT_EQ(featuresAt(*history().source, 27)[kClassId], FeatureValues(IntValues{4, 2}));
  EXPECT_EQ(history().source->schema()->labelMaps.forShard(0).objects->findId(3), nullptr);
}

TEST_F(Journals, OneOfVersion1IsFoundAfterItsFileHasMovedWithOthers) {
  writeVersion1("ds/val.record", {{op::DropRecords(), {}, filter("record < 1")}});
  expected["val"][0].dropped = true;
  fs::rename(folder / "ds", folder / "moved");
  EXPECT_THAT(reopen("moved").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown(), expected);
}

TEST_F(Journals, TheTwinOfADroppedRecordStaysInTheExport) {
  original["val"][4] = original["val"][3];
  writeDataset(true);
  reopen("ds/val.record");
  apply(editOf(RecordId(3), op::DropRecords()));
  reopen("ds");
  replaceWithItsExport();
  reopen("ds");
  EXPECT_EQ(std::ranges::count(shown()["val"], true, &PlainRecord::dropped), 0);
}

TEST_F(Journals, AChangeToAnotherFileCostsNoStep) {
  reopen("ds");
  apply({op::DropObjects(), Scope(history().source->dataset()).records(), filter("label = cat")});
  apply(editOf(RecordId(12), op::DeleteObject{0}));
  expected = shown();
  ASSERT_EQ(expected["train"][0].boxes, (std::vector<PlainBox>{{"fish", 0.5F}}));

  PlainFile val = original["val"];
  val.erase(val.begin() + 1);
  val[2].name = "other.jpg";
  folder.write("ds/val.record", encodePlain(val));
  expected["val"].erase(expected["val"].begin() + 1);
  expected["val"][2] = val[2];
  EXPECT_THAT(reopen("ds").takeWarnings(),
              ElementsAre(HasSubstr("val.record has changed since it was edited: 2 of 2 edits still apply"),
                          HasSubstr("leaves out 2 records that changed"), HasSubstr("journal is kept")));
  EXPECT_EQ(shown(), expected);
}

TEST_F(Journals, ALostStepTakesOnlyWhatDependsOnIt) {
  reopen("ds/val.record");
  apply({op::DropObjects(), RecordSet({RecordId(0), RecordId(4)}), filter("label = cat")});
  apply(editOf(RecordId(0), op::DeleteObject{0}));
  apply(editOf(RecordId(5), op::DeleteObject{0}));
  rename(0, "kept.jpg");
  apply({op::Relabel{"fish", "eel"}});

  folder.write("ds/label_map.pbtxt",
               "item { id: 2 name: 'dog' } item { id: 3 name: 'fish' } item { id: 4 name: 'cat' }");
  EXPECT_THAT(reopen("ds/val.record").takeWarnings(),
              ElementsAre(HasSubstr("3 of 5 edits still apply"), HasSubstr("where label = cat” does not apply"),
                          HasSubstr("“Delete box 0 in record 0” does not apply: it builds on"), HasSubstr("is kept")));
  const PlainFile val = shown()["val"];
  EXPECT_EQ(val[0].name, "kept.jpg");
  EXPECT_EQ(val[0].boxes.size(), 3);
  EXPECT_EQ(val[0].boxes[2].label, "eel");
  EXPECT_EQ(val[5].boxes.size(), 1);
}

TEST_F(Journals, NewIdsForOneFileLeaveTheOthersTheirLabelMap) {
  reopen("ds/val.record");
  apply({op::Renumber{{{"cat", 2}, {"dog", 1}}}});
  EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown(), original);
  EXPECT_EQ(featuresAt(*history().source, 12)[kClassId], FeatureValues(IntValues{1, 2, 3}));
  EXPECT_EQ(featuresAt(*history().source, 27)[kClassId], FeatureValues(IntValues{2, 1, 3}));
}

TEST_F(Journals, AStepKeepsTheLayoutThatItWasMadeUnder) {
  Layout turned = open(folder / "ds")->schema->layouts.main();
  std::swap(turned.boxKeys[0], turned.boxKeys[1]);
  const fs::path layout = folder.write("turned.json", layoutToJson(turned).dump());
  workspace = must(Workspace::open(open(folder / "ds/val.record", {.layout = layout}), folder / "journals", job));
  apply(editOf(RecordId(0), op::SetObject{0, ExactBox{0.0625, 0.375, 0.9, 0.75}}));
  const Features seen = featuresAt(*history().source, 0);
  reopen("ds");
  EXPECT_EQ(featuresAt(*history().source, 27), seen);
  EXPECT_EQ(shown()["val"][0].boxes[0].left, 0.375F);
}

TEST_F(Journals, EqualFilesKeepTheirOwnEdits) {
  folder.write("ds/val.record", bytesOf(folder / "ds/test.record"));
  reopen("ds");
  rename(27, "in val");
  reopen("ds/test.record");
  rename(1, "in test");
  fs::rename(folder / "ds", folder / "moved");
  reopen("moved");
  expected["val"] = expected["test"];
  expected["val"][0].name = "in val";
  expected["test"][1].name = "in test";
  EXPECT_EQ(shown(), expected);
}

TEST_F(Journals, AFileReadFromAnOffsetSharesItsEditsWithTheWhole) {
  const auto start =
      static_cast<std::int64_t>(reopen("ds/val.record").history().source->dataset().index.place(RecordId(4)).key.value);
  const auto reopenFromOffset = [&] {
    workspace.reset();
    workspace =
        must(Workspace::open(open(folder / "ds/val.record", {.byteOffsets = {start}}), folder / "journals", job));
    EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  };
  for (const std::size_t record : {0, 4}) rename(record, expected["val"][record].name = "whole");
  reopenFromOffset();
  rename(1, expected["val"][5].name = "part");
  EXPECT_THAT(reopen("ds/val.record").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown()["val"], expected["val"]);
  rename(6, expected["val"][6].name = "again");
  reopenFromOffset();
  EXPECT_EQ(shown()["val"], PlainFile(expected["val"].begin() + 4, expected["val"].end()));
}

TEST_F(Journals, AWindowOnOneFileKeepsOthersFromEditingOnlyThatFile) {
  reopen("ds/val.record");
  const auto other = [&](const char* path) {
    return must(Workspace::open(open(folder / path), folder / "journals", job));
  };
  EXPECT_TRUE(other("ds")->readOnly());
  const auto onTrain = other("ds/train.record");
  must(onTrain->apply(editOf(RecordId(0), op::DropRecords()), nullptr, job));
  rename(0, "a");
  EXPECT_EQ(other("ds")->history().position(), 2);
}

TEST_F(Journals, ALostEndIsReportedAndACopyKept) {
  reopen("ds");
  for (std::size_t record = 0; record < 15; ++record) rename(record, "a");
  const std::size_t beforeLast = bytesOf(onlyJournal()).size();
  rename(15, "a");
  const std::string whole = bytesOf(onlyJournal());
  const std::string cut = whole.substr(0, whole.size() - 700);
  int copies = 0;
  for (const std::string& spoilt : {cut + std::string(700, '\0'), cut, whole.substr(0, beforeLast)}) {
    must(replaceFile(onlyJournal(), spoilt));
    EXPECT_THAT(reopen("ds").takeWarnings(), ElementsAre(HasSubstr("is damaged"), HasSubstr("is kept as")));
    EXPECT_GE(history().position(), 10);
    EXPECT_EQ(bytesOf(fmt::format("{}.kept-{}", onlyJournal().native(), ++copies)), spoilt);
    EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
  }
}

TEST_F(Journals, DamageInTheMiddleCostsOnlyTheStepsThatBuildOnIt) {
  reopen("ds/val.record");
  rename(3, "a");
  const std::size_t before = bytesOf(onlyJournal()).size();
  apply(editOf(RecordId(0), op::DeleteObject{0}));
  apply(editOf(RecordId(0), op::DeleteObject{0}));
  apply(editOf(RecordId(1), op::DeleteObject{0}));
  std::string bytes = bytesOf(onlyJournal());
  bytes[before + 20] ^= 1;
  must(replaceFile(onlyJournal(), bytes));

  EXPECT_THAT(reopen("ds/val.record").takeWarnings(), Contains(HasSubstr("builds on an edit that was lost")));
  expected["val"][3].name = "a";
  expected["val"][1].boxes.erase(expected["val"][1].boxes.begin());
  EXPECT_EQ(shown()["val"], expected["val"]);
}

TEST_F(Journals, ThoseOfVersion1KeepToTheirOwnFiles) {
  writeVersion1("ds/val.record", {{op::DropRecords(), {}, filter("record < 1")}});
  writeVersion1("ds/train.record", {editOf(RecordId(1), op::DeleteObject{1})});
  expected["val"][0].dropped = true;
  expected["train"][1].boxes.pop_back();
  EXPECT_THAT(reopen("ds").takeWarnings(), IsEmpty());
  EXPECT_EQ(shown(), expected);

  fs::rename(folder / "ds", folder / "moved");
  reopen("moved");
  EXPECT_EQ(shown(), expected);
}

TEST_F(Journals, OneOfVersion1IsFoundAfterAMoveAndNotAppliedToAnExport) {
  const std::vector<Edit> edits{{op::RegexReplace{kFilename, "^", "v2_"}}};
  writeVersion1("ds", edits);
  fs::rename(folder / "ds", folder / "before");
  must(exportTo(edited(open(folder / "before"), edits), {.folder = folder / "ds"}));
  EXPECT_THAT(reopen("ds").takeWarnings(), Contains(HasSubstr("0 of 1 edit still applies")));
  EXPECT_EQ(shown()["val"][0].name, "v2_v0.jpg");
  reopen("before");
  EXPECT_EQ(shown()["val"][0].name, "v2_v0.jpg");
}

TEST_F(Journals, AWorkspaceFileAndARecipeKeepARuleToItsFiles) {
  reopen("ds/val.record");
  drop("record < 1");
  must(writeWorkspaceFile(folder / "val.rlens", history()));
  expected["val"][0].dropped = true;
  const DatasetPtr all = open(folder / "ds");
  const auto viewOf = [](const EditedDatasetPtr& source) {
    return std::pair(plainView(*source, 0), plainView(*source, 2));
  };
  EXPECT_EQ(viewOf(must(readWorkspaceFile(folder / "val.rlens", all, job)).history.source),
            std::pair(expected["test"], expected["val"]));

  must(writeRecipe(folder / "recipe.json", *reopen("ds").history().source));
  EXPECT_EQ(viewOf(edited(all, must(readRecipe(folder / "recipe.json", *all)).edits)),
            std::pair(expected["test"], expected["val"]));

  replaceWithItsExport();
  EXPECT_THAT(errorOf(readWorkspaceFile(folder / "val.rlens", open(folder / "ds"), job)),
              HasSubstr("has changed since"));
}

TEST_F(Journals, RlensSaysThatTheWindowHasEditsAndCanUseThem) {
  workspace = must(Workspace::open(open(folder / "ds/val.record"), folder / "recordlens/journals", job));
  drop("record < 2");
  const auto exportWith = [&](const std::string& flag) {
    return Outcome{runProgram({"XDG_DATA_HOME=" + folder.path().native(), RECORDLENS_RLENS, "export", folder / "ds",
                               "--dry-run", "--json", flag})};
  };
  const Outcome without = exportWith("--no-cache");
  EXPECT_THAT(without.err, HasSubstr("1 edit from the window, which this export does not use. Add --window-edits"));
  EXPECT_EQ(without.json()["unused_window_edits"], 1);
  EXPECT_EQ(without.json()["records"], 39);
  const Outcome with = exportWith("--window-edits");
  EXPECT_EQ(with.err, "");
  EXPECT_EQ(with.json()["records"], 37);
}

/// A user who opens, edits, moves and replaces files at random, and is killed between any two of those. The model gives
/// each content a list of the states that it has been in.
class JournalModel : public Journals {
 protected:
  struct Content {
    PlainFile stored;
    std::vector<PlainFile> states;
    std::vector<int> steps;  ///< that led to each state but the first
    std::set<std::size_t> reviewed;
  };

  std::size_t below(std::size_t count) { return random() % count; }

  void run(std::uint32_t seed) {
    workspace.reset();
    folder = TempFolder();
    random.seed(seed);
    contents.clear();
    places.clear();
    root = "d";
    folder.write(root + "/label_map.pbtxt", kPetMap);
    for (const char* name : {"test", "train", "val"}) put(name, newContent(plainFile(name, 4)));
    for (int sitting = 0; sitting < 12 && !HasFailure(); ++sitting) {
      workspace.reset();
      if (below(2) == 0) changeFiles();
      openSome();
      for (std::size_t i = below(5); check() && i > 0; --i) act();
    }
  }

  std::size_t newContent(const PlainFile& file) {
    contents.push_back({file, {file}});
    return contents.size() - 1;
  }

  void put(const std::string& name, std::size_t content) {
    folder.write(fmt::format("{}/{}.record", root, name), encodePlain(contents[content].stored));
    places[name] = content;
  }

  void changeFiles() {
    const auto [name, content] = *std::next(places.begin(), static_cast<std::ptrdiff_t>(below(places.size())));
    const std::string fresh = fmt::format("{}{}", static_cast<char>('a' + below(26)), ++counter);
    const std::size_t earlier = below(contents.size());
    const bool isAway = std::ranges::count(std::views::values(places), earlier) == 0;
    switch (below(5)) {
      case 0: root += 'd'; return fs::rename(folder / root.substr(1), folder / root);
      case 1: return put(name, newContent(plainFile(fresh, 1 + below(4))));
      case 2: return put(below(2) == 0 ? name : fresh, isAway ? earlier : newContent(plainFile(fresh, 3)));
      case 3: put(fresh, content); [[fallthrough]];
      default:
        if (places.size() == 1) return;
        fs::remove(folder / root / (name + ".record"));
        places.erase(name);
    }
  }

  void openSome() {
    OpenOptions options;
    opened.clear();
    const std::size_t certain = below(places.size());
    for (std::size_t i = 0; const auto& [name, content] : places) {
      if (i++ != certain && below(3) == 0) continue;
      options.inputs.push_back(folder / root / (name + ".record"));
      opened.push_back(&contents[content]);
    }
    workspace = must(Workspace::open(must(openDataset(options, job)), folder / "journals", job));
  }

  bool check() {
    for (std::size_t shard = 0; shard < opened.size(); ++shard) {
      EXPECT_EQ(plainView(*history().source, shard), opened[shard]->states.back());
      const RecordId first = history().source->dataset().index.recordsOfShard(shard).first;
      for (std::size_t row = 0; row < opened[shard]->stored.size(); ++row)
        EXPECT_EQ(history().reviewed->contains(first + row), opened[shard]->reviewed.contains(row));
    }
    return !HasFailure();
  }

  /// `change` sees each open record with its number. An edit by hand becomes a step only of its own file.
  void edit(const Edit& step, const std::function<void(PlainRecord&, std::size_t)>& change) {
    if (!workspace->apply(step, nullptr, job)) return;
    ++counter;
    std::size_t number = 0;
    for (Content* content : opened) {
      PlainFile next = content->states.back();
      const RecordSet::Run records{RecordId(number), RecordId(number + next.size())};
      for (PlainRecord& record : next) {
        if (step.reaches(RecordId(number))) change(record, number);
        ++number;
      }
      if (!step.reachesAnyOf(records)) continue;
      content->states.push_back(std::move(next));
      content->steps.push_back(counter);
    }
  }

  void undo() {
    int last = 0;
    for (const Content* content : opened) last = std::max(last, content->steps.empty() ? 0 : content->steps.back());
    ASSERT_EQ(last == 0, history().position() == 0);
    if (last == 0) return;
    must(workspace->goTo(history().position() - 1));
    for (Content* content : opened) {
      if (content->steps.empty() || content->steps.back() != last) continue;
      content->steps.pop_back();
      content->states.pop_back();
    }
  }

  void act() {
    const std::array<std::string, 5> labels{"cat", "dog", "fish", "eel", "owl"};
    const std::string& label = labels[below(5)];
    const std::string& other = labels[below(5)];
    const std::size_t shard = below(opened.size());
    const std::size_t row = below(opened[shard]->stored.size());
    const RecordId id = history().source->dataset().index.recordsOfShard(shard).first + row;
    const auto isLabel = [&](const PlainBox& box) { return box.label == label; };
    const auto erase = [&](PlainRecord& record, std::size_t) { std::erase_if(record.boxes, isLabel); };
    switch (below(11)) {
      case 0:
        return edit({op::DropRecords(), {}, filter("label = " + label)}, [&](PlainRecord& record, std::size_t) {
          record.dropped = record.dropped || std::ranges::any_of(record.boxes, isLabel);
        });
      case 1:
        return edit(
            {op::RestoreRecords(), {}, filter(fmt::format("record <= {}", id.value))},
            [&](PlainRecord& record, std::size_t number) { record.dropped = record.dropped && number > id.value; });
      case 2:
        return edit({op::Relabel{label, other}}, [&](PlainRecord& record, std::size_t) {
          for (PlainBox& box : record.boxes) box.label = isLabel(box) ? other : box.label;
        });
      case 3: return edit({op::DropObjects(), {}, filter("label = " + label)}, erase);
      case 4: return edit({op::DeleteClass{label}}, erase);
      case 5:
        return edit({op::RegexReplace{kFilename, "^", "v2_"}},
                    [](PlainRecord& record, std::size_t) { record.name.insert(0, "v2_"); });
      case 6:
        return edit(editOf(id, op::DeleteObject{0}),
                    [](PlainRecord& record, std::size_t) { record.boxes.erase(record.boxes.begin()); });
      case 7:
        return edit(editOf(id, op::SetObject{1, {}, label}),
                    [&](PlainRecord& record, std::size_t) { record.boxes[1].label = label; });
      case 8:
        return edit(editOf(id, op::AddObject{{0.75, 0.25, 0.9, 0.75}, label}),
                    [&](PlainRecord& record, std::size_t) { record.boxes.push_back({label, 0.75F}); });
      case 9: opened[shard]->reviewed.insert(row); return must(workspace->mark(RecordSet(id), true));
      default: undo();
    }
  }

  std::mt19937 random;
  std::deque<Content> contents;
  std::map<std::string, std::size_t> places;
  std::vector<Content*> opened;
  std::string root;
  int counter = 0;
};

TEST_F(JournalModel, EveryFileShowsJustTheEditsThatWereMadeOnItsContent) {
  const int seeds =
      qEnvironmentVariableIsSet("RECORDLENS_SEEDS") ? qEnvironmentVariableIntValue("RECORDLENS_SEEDS") : 40;
  for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    run(seed);
  }
}

}  // namespace
}  // namespace rl::test
