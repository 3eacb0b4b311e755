// What tells records and their pictures apart must survive an export.

#include <set>

#include "core/edit/recipe/recipe.h"
#include "core/report/diff.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class ExportedIdentities : public testing::Test {
 protected:
  static std::string record(const std::string& filename, const FeatureValues& id, const std::string& image = "") {
    return payloadOf({{kFilename, BytesValues{filename}},
                      {"image/source_id", id},
                      {"image/encoded", BytesValues{image}},
                      {"image/object/bbox/xmin", FloatValues{0}},
                      {"image/object/bbox/ymin", FloatValues{0}},
                      {"image/object/bbox/xmax", FloatValues{1}},
                      {"image/object/bbox/ymax", FloatValues{1}}});
  }

  /// Records that name images, each of which holds the record's id as its content.
  void writeNaming(const std::string& shard, const std::map<std::string, std::string>& fileByName) const {
    std::vector<std::string> payloads;
    for (const auto& [name, file] : fileByName) {
      payloads.push_back(record(name, BytesValues{file}));
      folder.write("in/" + file, file);
    }
    folder.write("in/" + shard, fileOf(payloads));
  }

  /// For each record, its name and the picture that it leads to, which must be its own.
  std::map<std::string, std::string> picturesIn(const fs::path& path) const {
    const RecordSource source(open(path));
    const auto reader = source.reader();
    std::map<std::string, std::string> pictures;
    for (RecordId id; id.value < source.dataset().index.size(); ++id) {
      const Record& each = reader->read(id, Payloads::Check);
      const std::string name(*each.example.find(kFilename)->firstBytes());
      const std::string picture = bytesOf(must(source.contextOf(each).imageFolder.find(name)));
      EXPECT_EQ(picture, each.example.find("image/source_id")->firstBytes()) << name;
      pictures[picture] = name;
    }
    return pictures;
  }

  std::multiset<FeatureValues> idsIn(const fs::path& path) const {
    const RecordSource source(open(path));
    std::multiset<FeatureValues> ids;
    for (std::size_t i = 0; i < source.dataset().index.size(); ++i)
      ids.insert(featuresAt(source, i)["image/source_id"]);
    return ids;
  }

  EditedDatasetPtr input(std::vector<Edit> edits = {}) const { return edited(open(folder / "in"), std::move(edits)); }

  TempFolder folder;
  fs::path out = folder / "out";
  ExportOptions anew{.folder = out, .splits = {{"train", 0.5}, {"val", 0.5}}, .partDuplicates = true, .force = true};
};

TEST_F(ExportedIdentities, NewSplitsRepeatNoSourceId) {
  for (const bool asText : {true, false}) {
    const auto id = [&](std::int64_t number) {
      return asText ? FeatureValues(BytesValues{std::to_string(number)}) : IntValues{number};
    };
    for (const std::string split : {"test", "train", "valid"}) {
      std::vector<std::string> payloads;
      for (int i = 0; i < (split == "train" ? 6 : 2); ++i)
        payloads.push_back(record(split + std::to_string(i), id(i), "x"));
      folder.write("in/" + split + ".record", fileOf(payloads));
    }
    EXPECT_EQ(must(exportTo(input(), anew)).newSourceIds, 4);
    const std::multiset<FeatureValues> ids = idsIn(out);
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 10);
    for (int i = 0; i < 6; ++i) EXPECT_EQ(ids.count(id(i)), 1);

    const DatasetPtr dataset = open(folder / "in");
    ExportOptions again = anew;
    again.folder = folder / "again";
    must(exportTo(edited(dataset, must(readRecipe(out / "recipe.json", *dataset)).edits), again));
    EXPECT_EQ(filesIn(again.folder), filesIn(out));
    EXPECT_EQ(must(exportTo(input(), {.shards = 1, .dryRun = true})).changed, 0) << "splits that stay apart";
  }
}

TEST_F(ExportedIdentities, FilesOfUnknownSplitsThatAreJoinedRepeatNoSourceId) {
  for (const std::string name : {"dev", "holdout"})
    folder.write("in/" + name + ".record", fileOf({record(name, BytesValues{name == "dev" ? "7" : "07"}, "x")}));
  EXPECT_EQ(must(exportTo(input(), {.dryRun = true})).changed, 0);
  must(exportTo(input(), {.folder = out, .shards = 1}));
  EXPECT_THAT(idsIn(out), ElementsAre(FeatureValues(BytesValues{"7"}), FeatureValues(BytesValues{"9"})));
}

TEST_F(ExportedIdentities, FilenamesThatEditsMakeAlikeAreCounted) {
  std::vector<std::string> payloads;
  for (const char* name : {"a_v1.jpg", "a_v2.jpg", "a.jpg", "b_v1.jpg", "twin_v1.jpg", "twin_v1.jpg"})
    payloads.push_back(record(name, IntValues{1}, "x"));
  folder.write("in/x.record", fileOf(payloads));
  const Edit rename{op::RegexReplace{kFilename, "_v\\d", ""}};
  const ExportReport report = must(exportTo(input({rename}), {out}));
  EXPECT_EQ(report.filenameCollisions, 3);
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("3 records now share 1 filename, \"a.jpg\"")));
  const auto count = [&](std::vector<Edit> edits) {
    return must(exportTo(input(std::move(edits)), {.dryRun = true})).filenameCollisions;
  };
  EXPECT_EQ(count({rename, editOf(RecordId(0), op::DropRecords())}), 2);
  EXPECT_EQ(count({editOf(RecordId(3), op::SetFeature{kFilename, BytesValues{"a.jpg"}})}), 2);
  EXPECT_EQ(count({{op::RegexReplace{kFilename, "^", "new_"}}}), 0);
}

TEST_F(ExportedIdentities, ImagesThatRecordsNameGoWithThem) {
  writeNaming("train.record", {{"a.jpg", "images/a.jpg"},
                               {"b", "images/train/b.png"},
                               {"C:\\old\\c.jpg", "c.jpg"},
                               {"sub/d.jpg", "JPEGImages/sub/d.jpg"},
                               {"z.jpg", "images/z.jpg"}});
  const Edit dropLast = editOf(RecordId(4), op::DropRecords());
  EXPECT_EQ(must(exportTo(input({dropLast}), {out})).images, 4);
  for (const auto& [picture, name] : picturesIn(out)) EXPECT_TRUE(isFile(out / picture)) << "where it lay before";
  EXPECT_FALSE(fs::exists(out / "images/z.jpg"));
  for (const ExportOptions& options : {anew, ExportOptions{.folder = out, .shards = 3, .force = true}}) {
    EXPECT_THAT(must(exportTo(input(), options)).warnings, IsEmpty());
    EXPECT_EQ(picturesIn(out).size(), 5);
  }
  must(exportTo(
      edited(open(folder.write("far/x.record", bytesOf(folder / "in/train.record")), {.imageFolder = folder / "in"}),
             {editOf(RecordId(2), op::DropRecords())}),
      {.folder = out, .force = true}));
  EXPECT_EQ(picturesIn(out).size(), 4);
}

TEST_F(ExportedIdentities, ARenamedRecordKeepsItsOwnPicture) {
  writeNaming("x.record", {{"a.jpg", "images/a.jpg"}, {"a_v2.jpg", "images/a_v2.jpg"}});
  const Edit rename{op::RegexReplace{kFilename, "_v2", ""}};
  EXPECT_THAT(errorOf(exportTo(input({rename}), {out})), HasSubstr("records 0 and 1 have different pictures"));
  EXPECT_FALSE(fs::exists(out));
  must(exportTo(input({rename, editOf(RecordId(0), op::DropRecords())}), {out}));
  EXPECT_THAT(picturesIn(out), ElementsAre(testing::Pair("images/a_v2.jpg", "a.jpg")));
  must(exportTo(input({{op::RegexReplace{kFilename, "^", "../../new/"}},
                       editOf(RecordId(0), op::SetFeature{kFilename, BytesValues{"first.jpg"}})}),
                {.folder = out, .force = true}));
  EXPECT_EQ(picturesIn(out).size(), 2);
  EXPECT_TRUE(isFile(out / "images/first.jpg") && isFile(out / "images/new/a_v2.jpg"));
}

TEST_F(ExportedIdentities, JoinedSplitsKeepTheirImagesOfOneNameApart) {
  for (const std::string split : {"train", "val", "test"})
    writeNaming(split + "/x.record", {{"1.jpg", split + "/1.jpg"}, {"2", split + "/2.jpg"}});
  EXPECT_THAT(must(exportTo(input(), anew)).warnings, ElementsAre(HasSubstr("4 names get a suffix")));
  EXPECT_EQ(picturesIn(out).size(), 6);
}

TEST_F(ExportedIdentities, DiffSeesAnotherPictureUnderTheSameName) {
  writeNaming("x.record", {{"a.jpg", "a.jpg"}, {"b.jpg", "b.jpg"}});
  must(exportTo(input(), {out}));
  Job job;
  EXPECT_TRUE(must(diffDatasets({*input()}, {RecordSource(open(out))}, 10, job)).isEmpty());
  folder.write("out/b.jpg", "other");
  EXPECT_EQ(must(diffDatasets({*input()}, {RecordSource(open(out))}, 10, job)).changed, 1);
}

TEST_F(ExportedIdentities, OnlyPicturesAreCopiedAndMissingOnesAreCounted) {
  writeNaming("x.record", {{"a.jpg", "a.jpg"}, {"gone.jpg", "gone.jpg"}, {"notes.txt", "notes.txt"}});
  fs::remove(folder / "in/gone.jpg");
  const ExportReport report = must(exportTo(input(), {out}));
  EXPECT_EQ(report.images, 1);
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("2 images that records name could not be found")));
  EXPECT_FALSE(fs::exists(out / "notes.txt"));
}

}  // namespace
}  // namespace rl::test
