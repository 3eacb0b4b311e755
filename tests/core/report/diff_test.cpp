#include "core/report/diff.h"

#include "tests/core/two_layouts.h"

namespace rl::test {
namespace {

class Diffs : public testing::Test {
 protected:
  TempFolder folder;
  fs::path out = folder / "out";
};

TEST_F(Diffs, PairRecordsByNameOrElseByPosition) {
  const auto compare = [&](const char* name, std::vector<Edit> edits, std::optional<std::uint64_t> seed) {
    must(exportTo(edited(open(fixture(name)), std::move(edits)), {.folder = out, .shuffleSeed = seed, .force = true}));
    Job job;
    const DatasetDiff diff =
        must(diffDatasets({RecordSource(open(fixture(name)))}, {RecordSource(open(out))}, 10, job));
    return fmt::format("+{} -{} ~{}", diff.added, diff.removed, diff.changed);
  };
  EXPECT_EQ(compare("detection", {}, 3), "+0 -0 ~0");
  EXPECT_EQ(compare("detection", {{op::RegexReplace{kFilename, "_data", ""}}}, 3), "+0 -0 ~2");
  EXPECT_EQ(compare("detection", {editOf(RecordId(0), op::DropRecords()), editOf(RecordId(4), op::DeleteObject{0})}, 3),
            "+0 -1 ~1");
  EXPECT_EQ(compare("raw", {editOf(RecordId(5), op::DropRecords()), editOf(RecordId(1), op::DeleteObject{0})}, {}),
            "+0 -1 ~1");
}

TEST_F(Diffs, CompareWhatTheLabelMapsSay) {
  const std::string records =
      fileOf({payloadOf({{"image/class/label", IntValues{1}}}), payloadOf({{"image/class/label", IntValues{3}}})});
  const auto compare = [&](const std::string& map) {
    for (const std::string side : {"a", "b"}) folder.write(side + "/x.record", records);
    folder.write("a/map.pbtxt", "item {id: 1 name: 'cat'} item {id: 2 name: 'dog'} item {id: 3 name: 'fox'}");
    folder.write("b/map.pbtxt", map);
    Job job;
    return must(diffDatasets({RecordSource(open(folder / "a"))}, {RecordSource(open(folder / "b"))}, 10, job));
  };
  EXPECT_TRUE(
      compare("item {name: \"fox\" id: 3}\nitem {id: 2, # a note\nname: 'dog'} item {id: 1 name: 'cat'}").isEmpty());

  const DatasetDiff swapped = compare("item {id: 2 name: 'cat'} item {id: 1 name: 'dog'} item {id: 3 name: 'fox'}");
  EXPECT_EQ(swapped.classes.size(), 2);
  EXPECT_EQ(swapped.same, 1);
  ASSERT_EQ(swapped.changed, 1);
  EXPECT_EQ(swapped.differences[0].changes.at(0).after, "\"dog\"");

  const DatasetDiff unusedGone = compare("item {id: 1 name: 'cat'} item {id: 3 name: 'fox'}");
  EXPECT_FALSE(unusedGone.isEmpty());
  EXPECT_EQ(unusedGone.changed, 0);
  EXPECT_EQ(unusedGone.classes.at(0).before, "dog");
}

TEST_F(Diffs, ReadEachFileByItsOwnLayout) {
  const TwoLayouts mixed(folder, "train", "val");
  const DatasetPtr dataset = open(mixed.folder);
  Job job;
  const DatasetDiff diff = must(
      diffDatasets({RecordSource(dataset)}, {*edited(dataset, {editOf(RecordId(1), op::DeleteObject{0})})}, 10, job));
  EXPECT_EQ(diff.same, 7);
  EXPECT_EQ(diff.differences.at(0).filename, "a1.jpg");
}

}  // namespace
}  // namespace rl::test
