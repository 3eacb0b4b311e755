#include <random>

#include "core/edit/recipe/recipe.h"
#include "core/import/adding/adding.h"
#include "core/query/select.h"
#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class AddedRecords : public testing::Test {
 protected:
  AddedRecords() {
    must(exportTo(edited(open(fixture("detection")), {{op::MoveToSplit{"val"}, RecordSet({RecordId(4), RecordId(6)})}}),
                  {.folder = set}));
    reopen();
  }

  DatasetPtr openOn(const std::string& machine, const fs::path& input) const {
    return open(input, {.addedFolder = addedFolderIn(folder / machine)});
  }
  void reopen(const std::string& file = "") {
    workspace.reset();
    workspace = must(Workspace::open(openOn("journals", set / file), folder / "journals", job));
  }
  Result<> add(const fs::path& path, const std::string& split = "train") {
    const auto make = [&](EditResolver& resolver) { return addFromPaths(std::array{Location(path)}, split, resolver); };
    return workspace->applyAll(make, nullptr, job);
  }
  void apply(Edit edit) { must(workspace->apply(std::move(edit), nullptr, job)); }
  const EditedDatasetPtr& source() const { return workspace->history().source; }
  std::map<std::string, std::string> exported(const EditedDatasetPtr& edits) const {
    must(exportTo(edits, {.folder = folder / "out", .force = true}));
    std::map<std::string, std::string> files = filesIn(folder / "out");
    std::erase_if(files, [](const auto& file) { return file.first == "recipe.json" || file.first.starts_with('.'); });
    return files;
  }

  TempFolder folder;
  fs::path set = folder / "set";
  Job job;
  std::unique_ptr<Workspace> workspace;
};

TEST_F(AddedRecords, RedoBringsBackTheirMarksAndANewBoxInheritsNoTag) {
  const RecordSet added(RecordId(6));
  must(add(fixture("images/colour.jpg")));
  apply(editOf(RecordId(6), op::AddObject{{0, 0, 0.5, 0.5}, "disc"}));
  must(workspace->mark(added, true));
  const Notes notes{{{Note::Kind::Tag, "new"}, added}, {{Note::Kind::Tag, "ask", 0}, added}};
  must(workspace->changeNotes({}, notes));
  for (const std::size_t position : {0, 2}) must(workspace->goTo(position));
  EXPECT_EQ(*workspace->history().notes, notes);
  EXPECT_EQ(*workspace->history().reviewed, added);
  must(workspace->goTo(1));
  apply(editOf(RecordId(6), op::AddObject{{0.5, 0.5, 1, 1}, "bar"}));
  reopen();
  EXPECT_EQ(*workspace->history().notes, (Notes{{{Note::Kind::Tag, "new"}, added}}));
}

TEST_F(AddedRecords, WhatCannotBeMatchedOrReadIsNotMadeUp) {
  Features bare = featuresOf(payloadsIn(fixture("detection/train.tfrecord")).front());
  bare.erase(kClassText);
  EXPECT_THAT(errorOf(add(folder.write("a/b/bare.tfrecord", fileOf({payloadOf(bare)})))),
              HasSubstr("nothing names its class"));
  const std::string photo = bytesOf(fixture("images/colour.jpg"));
  EXPECT_THAT(errorOf(add(folder.write("cut.jpg", photo.substr(0, photo.size() - 40)))), HasSubstr("nothing to add"));

  bare["mask"] = BytesValues{bytesOf(fixture("images/palette.png"))};
  set = folder.write("masked/train.tfrecord", fileOf({payloadOf(bare)})).parent_path();
  reopen();
  EXPECT_THAT(errorOf(add(fixture("images/colour.jpg"))), HasSubstr("nothing for \"mask\""));
}

TEST_F(AddedRecords, KeepTheirRaggedLists) {
  Features ragged = featuresOf(payloadsIn(fixture("detection/train.tfrecord")).front());
  ragged["image/object/outline/ragged_flat_values"] = FloatValues{1, 2, 3, 4, 5, 6};
  ragged["image/object/outline/ragged_row_lengths_0"] = IntValues{2, 4};
  set = folder.write("ragged/train.tfrecord", fileOf({payloadOf(ragged)})).parent_path();
  reopen();
  must(add(set));
  EXPECT_THAT(changedKeys(payloadOf(ragged), payloadOf(featuresAt(*source(), 1))),
              testing::IsSubsetOf({"image/source_id"}));
}

TEST_F(AddedRecords, FollowTheLayoutAndClassesOfTheOpenDataset) {
  apply({op::Relabel{"disc", "coin"}});
  apply({op::RenameFeature{"image/format", "image/kind"}});
  apply({.op = op::DropRecords(), .where = filter("boxes = 0")});
  must(add(fixture("pixels"), "valid"));
  const Features added = featuresAt(*source(), 7);
  const Features own = featuresAt(*source(), 1);
  for (const std::string key : {"image/object/bbox/xmin", "image/object/bbox/ymax", "image/encoded", "image/width"})
    EXPECT_EQ(added.at(key), own.at(key)) << key;
  EXPECT_FALSE(added.contains("image/format"));
  EXPECT_EQ(added.at(kClassId), FeatureValues(IntValues{2, 3, 4}));  // "disc" is a new class by now
  exported(source());
  EXPECT_EQ(payloadsIn(folder / "out/val.tfrecord").size(), 8);  // the earlier rule does not reach its empty record
  EXPECT_THAT(bytesOf(folder / "out/label_map.pbtxt"), HasSubstr("disc"));
}

TEST_F(AddedRecords, ComeBackOnlyWithTheirSplit) {
  must(add(fixture("images/colour.jpg"), "val"));
  must(add(fixture("images/grey.jpg")));
  apply(editOf(RecordId(7), op::AddObject{{0.1, 0.1, 0.5, 0.5}, "bar"}));
  const auto whole = exported(source());
  reopen("train.tfrecord");
  ASSERT_EQ(source()->dataset().index.size(), 5);
  EXPECT_EQ(featuresAt(*source(), 4).at(kClassText), FeatureValues(BytesValues{"bar"}));
  must(workspace->mark(RecordSet(RecordId(4)), true));
  reopen();
  EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  EXPECT_EQ(exported(source()), whole);
  EXPECT_EQ(*workspace->history().reviewed, RecordSet(RecordId(7)));
}

TEST_F(AddedRecords, TravelWithAWorkspaceOrARecipe) {
  must(add(fixture("images/colour.jpg")));
  apply(editOf(RecordId(6), op::AddObject{{0.1, 0.1, 0.5, 0.5}, "new"}));
  must(workspace->changeNotes({}, {{{Note::Kind::Tag, "ask", 0}, RecordSet(RecordId(6))}}));
  must(writeWorkspaceFile(folder / "work.rlens", workspace->history()));
  must(writeRecipe(folder / "steps.json", *source()));
  const LoadedHistory loaded = must(readWorkspaceFile(folder / "work.rlens", openOn("second", set), job));
  EXPECT_EQ(exported(loaded.history.source), exported(source()));
  EXPECT_EQ(*loaded.history.notes, *workspace->history().notes);
  const DatasetPtr third = openOn("third", set);
  EXPECT_EQ(exported(edited(third, must(readRecipe(folder / "steps.json", *third)).edits)), exported(source()));

  fs::remove_all(folder / "work.rlens.added");
  EXPECT_THAT(errorOf(readWorkspaceFile(folder / "work.rlens", openOn("fourth", set), job)), HasSubstr("is missing"));
}

TEST_F(AddedRecords, ThatAreLostTakeOnlyTheirOwnEditsWithThem) {
  must(add(fixture("images/colour.jpg")));
  const Location first = source()->dataset().shards.back().path;
  must(add(fixture("images/grey.jpg")));
  apply(editOf(RecordId(6), op::AddObject{{0.1, 0.1, 0.5, 0.5}, "bar"}));
  apply(editOf(RecordId(0), op::DeleteObject{0}));
  must(workspace->mark(RecordSet({RecordId(5), RecordId(8)}), true));
  fs::remove(first.local());
  reopen();
  EXPECT_THAT(workspace->takeWarnings(), Contains(HasSubstr("1 of 4 edits")));
  EXPECT_EQ(source()->dataset().index.size(), 6);
  EXPECT_EQ(*workspace->history().reviewed, RecordSet(RecordId(5)));
}

TEST_F(AddedRecords, AreRefusedOrLeftOutWithTheReason) {
  folder.write("new/broken.jpg", "not a picture");
  EXPECT_THAT(errorOf(add(folder / "new")), HasSubstr("broken.jpg: the 13 bytes are not a JPEG"));
  folder.write("new/good.bmp", bytesOf(fixture("images/plain.bmp")));
  EXPECT_THAT(errorOf(add(folder / "new", "../up")), HasSubstr("only letters"));
  must(add(folder / "new"));
  EXPECT_THAT(workspace->takeWarnings(), ElementsAre(HasSubstr("broken.jpg")));
  EXPECT_EQ(featuresAt(*source(), 6).at("image/format"), FeatureValues(BytesValues{"png"}));
  const DatasetPtr dataset = source()->sources();
  EXPECT_THAT(errorOf(tryEdits(dataset, {{op::AddRecords{.file = "../../set/train.tfrecord", .count = 4}}})),
              HasSubstr("is not the name of a file of added records"));
}

TEST_F(AddedRecords, SurviveAnyMixOfEditsUndoAndRestarts) {
  std::mt19937 random(7);
  for (int turn = 0; turn < 120; ++turn) {
    const RecordId record(random() % source()->dataset().index.size());
    switch (random() % 8) {
      case 0:
        (void)add(folder.write(fmt::format("{}.jpg", turn), bytesOf(fixture("images/colour.jpg"))),
                  turn % 2 == 0 ? "train" : "test");
        break;
      case 1: apply(editOf(record, op::AddObject{{0.1, 0.1, 0.5, 0.5}, fmt::format("c{}", turn % 5)})); break;
      case 2: apply(editOf(record, op::MoveToSplit{turn % 2 == 0 ? "val" : "train"})); break;
      case 3: apply({op::RegexReplace{kFilename, "^", "x"}}); break;
      case 4: must(workspace->goTo(random() % (workspace->history().steps.size() + 1))); break;
      case 5: must(workspace->changeNotes({}, {{{Note::Kind::Tag, "ask"}, RecordSet(record)}})); break;
      default: {
        const History before = workspace->history();
        reopen();
        ASSERT_THAT(workspace->takeWarnings(), IsEmpty()) << turn;
        ASSERT_EQ(workspace->history().steps.size(), before.steps.size()) << turn;
        ASSERT_EQ(*workspace->history().notes, *before.notes) << turn;
        ASSERT_EQ(exported(source()), exported(before.source)) << turn;
      }
    }
  }
}

}  // namespace
}  // namespace rl::test
