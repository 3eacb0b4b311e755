#include "core/edit/recipe/recipe.h"
#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// The first release wrote these files, after 21 edits of the fixture "rich" in its window and one undo.
class StoredByVersion1 : public testing::Test {
 protected:
  void expectTheExportOfThen(const EditedDatasetPtr& source) const {
    must(exportTo(source, {.folder = folder / "out", .force = true}));
    for (const char* name : {"train.tfrecord", "label_map.pbtxt"})
      EXPECT_EQ(bytesOf(folder / "out" / name), bytesOf(stored / "export" / name)) << name;
  }

  TempFolder folder;
  fs::path stored = folder.copyFixture("version1");
  DatasetPtr dataset = open(folder.copyFixture("rich"));
  Job job;
};

TEST_F(StoredByVersion1, AJournalComesBackWithItsMarksAndItsRedo) {
  for (const char* sitting : {"as it was written", "after its migration"}) {
    SCOPED_TRACE(sitting);
    const auto workspace = must(Workspace::open(dataset, stored / "journals", job));
    EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
    EXPECT_EQ(workspace->history().steps.size(), 21);
    EXPECT_EQ(workspace->history().reviewed->size(), 3);
    expectTheExportOfThen(workspace->history().source);
    EXPECT_EQ(localStorage().match(stored / "journals/*.journal").size(), 2);
  }
}

TEST_F(StoredByVersion1, AWorkspaceGivesTheSameRecords) {
  const LoadedHistory loaded = must(readWorkspaceFile(stored / "work.rlens", dataset, job));
  EXPECT_THAT(loaded.warnings, IsEmpty());
  EXPECT_EQ(loaded.history.reviewed->size(), 3);
  expectTheExportOfThen(loaded.history.source);
}

TEST_F(StoredByVersion1, ARecipeGivesTheSameRecords) {
  expectTheExportOfThen(edited(dataset, must(readRecipe(stored / "export/recipe.json", *dataset)).edits));
}

/// The second release opened that journal, and saved these.
TEST_F(StoredByVersion1, AndAgainByVersion2GiveTheSameRecords) {
  const fs::path second = folder.copyFixture("version2");
  const auto workspace = must(Workspace::open(dataset, second / "journals", job));
  EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  EXPECT_EQ(workspace->history().steps.size(), 21);
  EXPECT_EQ(workspace->history().reviewed->size(), 3);
  expectTheExportOfThen(workspace->history().source);
  expectTheExportOfThen(must(readWorkspaceFile(second / "work.rlens", dataset, job)).history.source);
  expectTheExportOfThen(edited(dataset, must(readRecipe(second / "recipe.json", *dataset)).edits));
}

/// The third release opened that journal in turn. Its recipes are of the present version.
TEST_F(StoredByVersion1, AndAgainByVersion3GiveTheSameRecords) {
  const fs::path third = folder.copyFixture("version3");
  const auto workspace = must(Workspace::open(dataset, third / "journals", job));
  EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  EXPECT_EQ(workspace->history().steps.size(), 21);
  EXPECT_EQ(workspace->history().reviewed->size(), 3);
  expectTheExportOfThen(workspace->history().source);
  expectTheExportOfThen(must(readWorkspaceFile(third / "work.rlens", dataset, job)).history.source);
}

}  // namespace
}  // namespace rl::test
