#include "core/workspace/workspace.h"

#include <random>
#include <set>

#include "core/edit/recipe/recipe.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class Workspaces : public testing::Test {
 protected:
  /// As after a crash: nothing is done on the way out.
  Workspace& reopen() {
    workspace.reset();
    workspace = must(Workspace::open(open(set), folder / "journals", job));
    return *workspace;
  }

  void rename(std::size_t record, const std::string& name) {
    must(workspace->apply(editOf(RecordId(record), op::SetFeature{kFilename, BytesValues{name}}), nullptr, job));
  }
  std::string nameOf(std::size_t record) const {
    return std::get<BytesValues>(featuresAt(*workspace->history().source, record).at(kFilename)).at(0);
  }

  fs::path journalFile() const {
    for (const auto& [name, bytes] : filesIn(folder / "journals")) {
      if (name.ends_with(".journal")) return folder / "journals" / name;
    }
    return {};
  }

  std::map<std::string, std::string> exported(const EditedDatasetPtr& source) const {
    must(exportTo(source, {.folder = folder / "out", .force = true}));
    return filesIn(folder / "out");
  }

  TempFolder folder;
  fs::path set = folder.copyFixture("rich");
  Job job;
  std::unique_ptr<Workspace> workspace;
};

/// An edit of any kind, and the keys that it may change: by name, or by a prefix.
std::pair<Edit, std::vector<std::string>> randomEdit(std::mt19937& random) {
  const auto below = [&](std::size_t count) { return random() % count; };
  const auto label = [&] { return std::array<std::string, 5>{"disc", "block", "bar", "ring", "é \"x\""}[below(5)]; };
  const ExactBox box{static_cast<double>(below(40)) / 100, 0.1, 0.7, 0.5 + static_cast<double>(below(40)) / 100};
  const RecordId record(below(6));
  const Filter where = filter(std::array{"", "boxes > 1", "label = bar", "reviewed", "box.area < 0.05"}[below(5)]);
  const std::vector<std::string> objectLists{"image/object/", "team/confidence"};
  switch (below(13)) {
    case 0: return {editOf(record, op::SetObject{below(2), box}), {"image/object/bbox/", "image/object/area"}};
    case 1: return {editOf(record, op::SetObject{below(2), {}, label()}), {"image/object/class/"}};
    case 2: return {editOf(record, op::AddObject{box, label()}), objectLists};
    case 3: return {editOf(record, op::DeleteObject{below(2)}), objectLists};
    case 4: return {{op::DropObjects(), {}, filter("label = disc and box.area < 0.05")}, objectLists};
    case 5: return {{op::Relabel{label(), label()}, {}, where}, {"image/object/class/"}};
    case 6: return {{op::RegexReplace{kFilename, "_\\w", "-", below(2) == 0, "flag"}, {}, where}, {kFilename, "flag"}};
    case 7:
      return {{op::SetFeature{"extra", BytesValues{"\xff\x01"}}, RecordSet({record, record + 1}), where}, {"extra"}};
    case 8:
      return {{op::CastFeature{"image/width", below(2) == 0 ? FeatureKind::Float : FeatureKind::Int64}, {}, where},
              {"image/width"}};
    case 9: return {{op::RenameFeature{"team/note", "note"}, {}, where}, {"team/note", "note"}};
    case 10: return {{op::DeleteFeature{"image/format"}, {}, where}, {"image/format"}};
    case 11: return {{op::DeleteClass{label()}}, objectLists};
    default: return {editOf(record, below(2) == 0 ? Op(op::DropRecords()) : Op(op::RestoreRecords())), {}};
  }
}

TEST_F(Workspaces, RandomEditsTouchOnlyWhatTheyNameReplayToTheSameBytesAndUndoToTheSource) {
  const auto original = filesIn(set);
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    must(reopen().mark(RecordSet(RecordId(random() % 6)), seed % 3 != 0));
    for (int i = 0; i < 14; ++i) {
      const auto [edit, named] = randomEdit(random);
      const EditedDatasetPtr before = workspace->history().source;
      if (!workspace->apply(edit, nullptr, job)) continue;
      for (std::size_t record = 0; record < 6; ++record) {
        for (const std::string& key : changedKeys(payloadOf(featuresAt(*before, record)),
                                                  payloadOf(featuresAt(*workspace->history().source, record)))) {
          ASSERT_TRUE(std::ranges::any_of(named, [&](const std::string& prefix) { return key.starts_with(prefix); }))
              << describe(edit) << " changed " << key;
        }
      }
    }
    ASSERT_GE(workspace->history().position(), 5);
    const auto first = exported(workspace->history().source);
    ASSERT_EQ(exported(reopen().history().source), first);
    const DatasetPtr fresh = open(set);
    ASSERT_EQ(exported(edited(fresh, must(readRecipe(folder / "out/recipe.json", *fresh)).edits)), first);

    must(workspace->goTo(0));
    auto undone = exported(workspace->history().source);
    undone.erase(".recordlens-export");
    ASSERT_EQ(undone, original);
  }
  EXPECT_EQ(filesIn(set), original);
}

TEST_F(Workspaces, ReopeningRestoresEditsUndoMarksAndColours) {
  reopen();
  rename(0, "a");
  rename(1, "b");
  must(workspace->goTo(1));
  must(workspace->mark(RecordSet({RecordId(1), RecordId(4)}), true));
  must(workspace->mark(RecordSet(RecordId(2)), false));
  must(workspace->setColour("disc", 0x123456));
  const History& history = reopen().history();
  EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  EXPECT_EQ(history.position(), 1);
  EXPECT_THAT(history.reviewed->toVector(), ElementsAre(RecordId(1), RecordId(3)));
  EXPECT_EQ(history.colours.at("disc"), 0x123456);
  must(workspace->goTo(2));
  EXPECT_EQ(nameOf(1), "b");
}

TEST_F(Workspaces, ATornLastEntryCostsOnlyThatEntry) {
  reopen();
  rename(0, "a");
  const std::size_t whole = bytesOf(journalFile()).size();
  rename(1, "b");
  const std::string bytes = bytesOf(journalFile());
  for (std::size_t size = whole; size < bytes.size(); size += 7) {
    must(replaceFile(journalFile(), bytes.substr(0, size)));
    ASSERT_EQ(reopen().history().steps.size(), 1) << size;
    rename(2, "c");
    ASSERT_EQ(reopen().history().steps.size(), 2) << size;
    ASSERT_EQ(nameOf(0) + nameOf(2), "ac");
  }
}

TEST_F(Workspaces, ChangedSourcesKeepTheEditsThatStillApplyAndTheJournal) {
  reopen();
  rename(0, "a");
  rename(5, "z");
  const std::string original = bytesOf(set / "train.tfrecord");
  std::vector<std::string> payloads = payloadsIn(set / "train.tfrecord");
  payloads[5] = payloads[4];
  must(replaceFile(set / "train.tfrecord", fileOf(payloads)));
  EXPECT_THAT(reopen().takeWarnings(),
              ElementsAre(HasSubstr("1 of 2 edits still applies"), HasSubstr("Edit 2"), HasSubstr("journal is kept")));
  EXPECT_EQ(nameOf(0), "a");
  must(replaceFile(set / "train.tfrecord", original));
  reopen();
  EXPECT_EQ(nameOf(5), "z");
}

TEST_F(Workspaces, AJournalWhoseHeaderIsDamagedIsSetAsideUnharmed) {
  reopen();
  rename(0, "a");
  std::string spoilt = bytesOf(journalFile());
  spoilt[20] ^= 1;
  must(replaceFile(journalFile(), spoilt));
  EXPECT_THAT(reopen().takeWarnings(), Contains(HasSubstr("its header is damaged")));
  rename(1, "b");
  EXPECT_EQ(bytesOf(journalFile().native() + ".kept-1"), spoilt);
}

TEST_F(Workspaces, LoadingOneSaysWhereTheEditsThatItReplacesAre) {
  reopen();
  rename(0, "a");
  must(writeWorkspaceFile(set / "work.rlens", workspace->history()));
  must(workspace->load(set / "work.rlens", job));
  EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
  rename(1, "b");
  must(workspace->load(set / "work.rlens", job));
  const std::string backup = journalFile().native() + ".replaced-1.rlens";
  EXPECT_THAT(workspace->takeWarnings(), ElementsAre(HasSubstr("To get them back, open " + backup)));
  must(workspace->load(backup, job));
  EXPECT_EQ(nameOf(1), "b");
}

TEST_F(Workspaces, AJournalFromALaterReleaseIsSetAsideUnharmed) {
  reopen();
  rename(0, "a");
  const std::string later = fileOf({R"({"version": 99})"});
  must(replaceFile(journalFile(), later));
  EXPECT_THAT(reopen().takeWarnings(), Contains(HasSubstr("version 99 is unknown")));
  rename(1, "b");
  EXPECT_EQ(bytesOf(journalFile().native() + ".kept-1"), later);
}

TEST_F(Workspaces, ASecondWindowCanReadButNotWrite) {
  reopen();
  rename(0, "a");
  const std::string before = bytesOf(journalFile());
  const auto second = must(Workspace::open(open(set / "train.tfrecord"), folder / "journals", job));
  EXPECT_EQ(second->history().position(), 1);
  EXPECT_THAT(errorOf(second->goTo(0)), HasSubstr("another window"));
  EXPECT_EQ(bytesOf(journalFile()), before);
}

TEST_F(Workspaces, AJournalThatCannotBeWrittenIsReportedAndCaughtUpLater) {
  folder.write("journals", "a file where the folder should be");
  reopen();
  rename(0, "a");
  EXPECT_THAT(workspace->journalError().value().message(), HasSubstr("journals"));
  fs::remove(folder / "journals");
  rename(1, "b");
  EXPECT_FALSE(workspace->journalError());
  reopen();
  EXPECT_EQ(nameOf(0) + nameOf(1), "ab");
}

TEST_F(Workspaces, AWorkspaceFileMovesWithItsDataset) {
  reopen();
  rename(0, "a");
  must(workspace->mark(RecordSet(RecordId(3)), true));
  must(writeWorkspaceFile(set / "work.rlens", workspace->history()));
  EXPECT_THAT(bytesOf(set / "work.rlens"), Not(HasSubstr(folder.path())));
  EXPECT_THAT(errorOf(writeWorkspaceFile(set / "train.tfrecord", workspace->history())),
              HasSubstr("never overwritten"));
  fs::rename(set, folder / "moved");
  set = must(datasetOfWorkspaceFile(folder / "moved/work.rlens")).inputs.at(0);
  must(reopen().load(folder / "moved/work.rlens", job));
  EXPECT_EQ(nameOf(0), "a");
  EXPECT_TRUE(reopen().history().reviewed->contains(RecordId(3)));
  EXPECT_THAT(errorOf(readWorkspaceFile(folder / "moved/work.rlens", open(fixture("pixels")), job)),
              HasSubstr("other data"));
}

}  // namespace
}  // namespace rl::test
