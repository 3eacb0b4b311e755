// Whatever fails and whenever the process dies: sources stay intact, output is whole, absent or marked as unfinished,
// no edit is lost, and leftovers are cleaned up.

#include <csignal>
#include <random>
#include <thread>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/audit/auditor.h"
#include "core/dataset/open/open.h"
#include "core/formats/format.h"
#include "core/io/staged_folder.h"
#include "core/workspace/workspace.h"
#include "tests/core/io/system_faults.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

using testing::AnyOf;
using FolderContent = std::map<std::string, std::string>;

/// One call fails, or else the disk is full from that call on.
SystemFaults::Decide failingAt(int place, bool staysFull) {
  return [=](std::string_view, int number) {
    return number == place && !staysFull ? EIO : number >= place && staysFull ? ENOSPC : 0;
  };
}

SystemFaults::Decide killedAt(int place) {
  return [=](std::string_view, int number) { return number == place ? ::raise(SIGKILL) : 0; };
}

/// Whether a process that does `work` was killed: by itself, or from here after `delay`.
bool diesDoing(const std::function<void()>& work, std::optional<std::chrono::microseconds> delay = {}) {
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    std::_Exit(0);
  }
  if (delay) {
    std::this_thread::sleep_for(*delay);
    ::kill(child, SIGKILL);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_THAT(status, AnyOf(0, SIGKILL));
  return status == SIGKILL;
}

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : must(listFolder(folder))) names.push_back(entry.location.filename());
  return names;
}

enum class Destination { Absent, Empty, EarlierExport };

class ExportFaults : public testing::TestWithParam<Destination> {
 protected:
  ExportFaults() {
    options.folder = out;
    must(exportOnce());
    whole = filesIn(out);
    startOver();
  }

  Result<ExportReport> exportOnce() {
    Job job(1);
    return exportAs(kTfRecord.exporter, source, options, {}, job);
  }

  void startOver() {
    fs::remove_all(out);
    if (GetParam() == Destination::Empty) fs::create_directory(out);
    if (GetParam() == Destination::EarlierExport) must(exportTo(edited(open(fixture("detection")), {}), {out}));
    before = present();
  }

  FolderContent present() const {
    FolderContent files = fs::exists(out) ? filesIn(out) : FolderContent();
    std::erase_if(files, [](const auto& file) { return isStagingName(file.first); });
    return files;
  }

  /// A folder that exists is filled file by file, so it may be caught halfway. It must then say so, and be no mixture.
  void expectBeforeWholeOrUnfinished() const {
    FolderContent files = present();
    if (files.erase(std::string(kUnfinishedName)) == 0) {
      EXPECT_THAT(files, AnyOf(before, whole));
      return;
    }
    EXPECT_TRUE(std::ranges::includes(before, files) || std::ranges::includes(whole, files));
    Job job;
    const auto opened = openDataset({{out}}, job);
    EXPECT_THAT(opened ? (*opened)->notices().at(0).message : errorOf(opened), HasSubstr("was interrupted"));
  }

  void expectNextExportCleansUp() {
    expectBeforeWholeOrUnfinished();
    must(exportOnce());
    EXPECT_EQ(filesIn(out), whole);
    EXPECT_THAT(namesIn(parent.path()), ElementsAre("out"));
    EXPECT_EQ(filesIn(set), filesIn(fixture("rich")));
  }

  TempFolder sources;
  TempFolder parent;
  fs::path set = sources.copyFixture("rich");
  fs::path out = parent / "out";
  EditedDatasetPtr source = edited(open(set), {{op::Relabel{"disc", "circle"}}});
  ExportOptions options{.shards = 2, .shuffleSeed = 1, .daliIndex = true, .force = true};
  FolderContent before;
  FolderContent whole;
};

TEST_P(ExportFaults, EachCallFailsInTurn) {
  std::set<std::string> failed;
  for (const bool staysFull : {false, true}) {
    for (int place = 0, calls = 1; place < calls; ++place) {
      startOver();
      const SystemFaults faults([&](std::string_view call, int number) {
        if (number == place) failed.emplace(call);
        return failingAt(place, staysFull)(call, number);
      });
      const Result<ExportReport> outcome = exportOnce();
      calls = std::max(calls, faults.calls() + (outcome ? 0 : 1));
      SCOPED_TRACE(fmt::format("call {}: {}", place, errorOf(outcome)));
      expectBeforeWholeOrUnfinished();
      if (outcome || !staysFull) {
        EXPECT_THAT(present(), AnyOf(outcome ? whole : before, whole));
      }
      EXPECT_THAT(namesIn(parent.path()), AnyOf(IsEmpty(), ElementsAre("out")));
      if (outcome) continue;
      EXPECT_THAT(errorOf(outcome), HasSubstr(parent.path()));
      EXPECT_THAT(errorOf(outcome), testing::ContainsRegex(staysFull ? "space left" : "output error"));
      EXPECT_THAT(errorOf(outcome), Not(HasSubstr("staging")));
    }
  }
  EXPECT_THAT(failed, testing::IsSupersetOf({"mkdir", "write", "sync"}));
  EXPECT_THAT(failed, Contains(testing::StartsWith("rename")));
  expectNextExportCleansUp();
}

TEST_P(ExportFaults, TheProcessIsKilledAtEachCallInTurn) {
  int place = 0;
  const auto exportUntilKilled = [&] {
    const SystemFaults faults(killedAt(place));
    must(exportOnce());
  };
  for (; diesDoing(exportUntilKilled); ++place, startOver()) expectNextExportCleansUp();
  EXPECT_GT(place, 10);
}

TEST_P(ExportFaults, TheProcessIsKilledAtRandomMoments) {
  std::mt19937 random(1);
  const auto exportForEver = [&] {
    while (true) must(exportOnce());
  };
  for (int round = 0; round < 15; ++round, startOver()) {
    EXPECT_TRUE(diesDoing(exportForEver, std::chrono::microseconds(random() % 30'000)));
    expectNextExportCleansUp();
  }
}

TEST_P(ExportFaults, AnExportBesideARunningOneLeavesItAlone) {
  const auto running = must(StagedFolder::create(parent / "other", /*force=*/false));
  must(running->writeFile("half", "done"));
  must(exportOnce());
  must(running->commit());
  EXPECT_EQ(bytesOf(parent / "other/half"), "done");
}

INSTANTIATE_TEST_SUITE_P(NewAndReplacing, ExportFaults,
                         testing::Values(Destination::Absent, Destination::Empty, Destination::EarlierExport));

class JournalFaults : public testing::Test {
 protected:
  static constexpr std::size_t kEdits = 4;

  std::unique_ptr<Workspace> reopen() { return must(Workspace::open(dataset, journals.path(), job)); }

  void rename(Workspace& workspace) {
    const std::string name = std::to_string(workspace.history().position());
    must(workspace.apply(editOf(RecordId(0), op::SetFeature{kFilename, BytesValues{name}}), {}, job));
  }

  void expectRestored(std::size_t least, std::size_t most) {
    const auto workspace = reopen();
    const std::size_t edits = workspace->history().position();
    EXPECT_THAT(edits, testing::AllOf(testing::Ge(least), testing::Le(most)));
    EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
    rename(*workspace);
    must(workspace->retryJournal());
    EXPECT_EQ(featuresAt(*workspace->history().source, 0)[kFilename],
              FeatureValues(BytesValues{std::to_string(edits)}));
    EXPECT_THAT(namesIn(journals.path()), ElementsAre(testing::EndsWith(".journal"), testing::EndsWith(".lock")));
    journals = TempFolder();
  }

  TempFolder journals;
  DatasetPtr dataset = open(fixture("rich"));
  Job job{1};
};

TEST_F(JournalFaults, EachCallFailsInTurn) {
  for (const bool staysFull : {false, true}) {
    for (int place = 0, calls = 1; place < calls; ++place) {
      SCOPED_TRACE(place);
      auto workspace = reopen();
      std::size_t saved = 0;
      {
        const SystemFaults faults(failingAt(place, staysFull));
        for (std::size_t edit = 1; edit <= kEdits; ++edit) {
          rename(*workspace);
          if (!workspace->journalError()) saved = edit;
        }
        calls = std::max(calls, faults.calls());
      }
      EXPECT_EQ(workspace->history().position(), kEdits);
      EXPECT_TRUE(staysFull || saved == kEdits) << "one failure is made up for";
      if (place % 2 == 0) {  // there is room again
        must(workspace->retryJournal());
        saved = kEdits;
      }
      workspace.reset();
      expectRestored(saved, kEdits);
    }
  }
}

TEST_F(JournalFaults, EveryEditThatWasConfirmedOutlivesAKill) {
  void* shared = ::mmap(nullptr, sizeof(std::size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::atomic_ref confirmed(*static_cast<std::size_t*>(shared));
  const auto edit = [&](std::size_t count) {
    for (const auto workspace = reopen(); confirmed < count; ++confirmed) {
      rename(*workspace);
      if (confirmed % 2 == 1) must(workspace->retryJournal());
    }
  };
  int place = 0;
  const auto editUntilKilled = [&] {
    const SystemFaults faults(killedAt(place));
    edit(kEdits);
  };
  for (; diesDoing(editUntilKilled); ++place, confirmed = 0) expectRestored(confirmed, confirmed + 1);
  EXPECT_GT(place, 10);
  expectRestored(kEdits, kEdits);

  std::mt19937 random(2);
  for (int round = 0; round < 15; ++round) {
    confirmed = 0;
    EXPECT_TRUE(diesDoing([&] { edit(1'000'000); }, std::chrono::microseconds(random() % 30'000)));
    expectRestored(confirmed, confirmed + 1);
  }
  ::munmap(shared, sizeof(std::size_t));
}

class CutSources : public testing::Test {
 protected:
  void cut() const { fs::resize_file(file, fs::file_size(file) / 2); }

  TempFolder folder;
  fs::path file = folder.write(
      "in/x.tfrecord", fileOf(std::vector(1000, payloadOf({{kFilename, BytesValues{std::string(2000, 'x')}}}))));
  Job job{1};
};

TEST_F(CutSources, StopAScan) {
  const DatasetPtr opened = must(openFiles({{file}}, job));
  std::once_flag once;
  const auto indexed =
      indexRecords(*opened, Payloads::Check, job, [&](const DatasetPtr&) { std::call_once(once, [&] { cut(); }); });
  EXPECT_THAT(errorOf(indexed), HasSubstr("x.tfrecord: the file was cut"));
}

TEST_F(CutSources, StopACountAndAnAudit) {
  const auto source = std::make_shared<RecordSource>(open(file));
  cut();
  EXPECT_THAT(errorOf(buildCatalog(source, nullptr, job)), HasSubstr("x.tfrecord: the file was cut"));
  EXPECT_THAT(errorOf(Auditor().run({source}, job)), HasSubstr("x.tfrecord: the file was cut"));
}

TEST_F(CutSources, StopAnExportThatIsUnderWayEvenIfDamageMayBeSkipped) {
  const auto source = edited(open(file), {});
  std::once_flag once;
  const SystemFaults faults([&](std::string_view call, int) {
    if (call == "write") std::call_once(once, [&] { cut(); });
    return 0;
  });
  EXPECT_THAT(errorOf(exportAs(kTfRecord.exporter, source, {.folder = folder / "out", .skipDamaged = true}, {}, job)),
              HasSubstr("x.tfrecord: the file was cut"));
  EXPECT_THAT(namesIn(folder.path()), ElementsAre("in"));
}

}  // namespace
}  // namespace rl::test
