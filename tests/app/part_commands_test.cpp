#include <nlohmann/json.hpp>

#include "tests/app/run_rlens.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

class DividedCommands : public testing::Test {
 protected:
  using Arguments = std::vector<std::string>;

  DividedCommands() { rlens({"demo", demo}); }

  static Arguments partsIn(const Outcome& step) {
    EXPECT_EQ(step.status, 0) << step.err;
    return step.out.empty() ? Arguments()
                            : listOf(split(trimmed(step.out), '\n'), [](auto line) { return std::string(line); });
  }

  Outcome plan(Arguments command) const {
    command.insert(command.begin(), {"plan", "--parts", "3", work});
    return rlens(command);
  }

  /// Runs the first part of each round twice, and notes which kinds of work were divided.
  Outcome divided(const Arguments& command) {
    rounds.clear();
    for (Arguments parts = partsIn(plan(command)); !parts.empty() && !HasFailure();
         parts = partsIn(rlens({"merge", work}))) {
      rounds.push_back(parts.front().substr(0, parts.front().find('-')));
      parts.push_back(parts.front());
      for (const std::string& part : parts) EXPECT_THAT(partsIn(rlens({"part", work, part})), IsEmpty());
    }
    return rlens({"result", work});
  }

  /// Runs all of an export but its last merge.
  void writeFiles(const Arguments& command) const {
    for (Arguments parts = partsIn(plan(command)); !parts.empty(); parts = partsIn(rlens({"merge", work}))) {
      for (const std::string& part : parts) rlens({"part", work, part});
      if (parts.front().starts_with("write")) return;
    }
    ADD_FAILURE() << "the files were not written in parts";
  }

  void expectSameAsPlain(Arguments command) {
    SCOPED_TRACE(join(command, " "));
    command.emplace_back("--json");
    const Outcome plain = rlens(command);
    ASSERT_LT(plain.status, 2) << plain.err;
    const auto written = fs::exists(out) ? filesIn(out) : decltype(filesIn(out))();
    fs::remove_all(out);
    const Outcome found = divided(command);
    EXPECT_EQ(std::tie(found.status, found.out, found.err), std::tie(plain.status, plain.out, plain.err));
    EXPECT_TRUE(written.empty() || filesIn(out) == written);
    fs::remove_all(out);
  }

  TempFolder folder;
  std::string demo = folder / "demo";
  std::string work = folder / "work";
  std::string out = folder / "out";
  Arguments rounds;
};

TEST_F(DividedCommands, AuditAndCountAsOneMachineDoes) {
  expectSameAsPlain({"audit", demo});
  EXPECT_THAT(rounds, testing::IsSupersetOf({"index", "audit", "keys", "repeats", "bands", "looks", "judge"}));
  EXPECT_EQ(bytesOf(work + "/audit.json"), rlens({"audit", demo, "--json"}).out);
  expectSameAsPlain({"audit", demo, "--quick", "--profile", "tfds", "--where", "boxes > 1"});
  expectSameAsPlain({"stats", demo, "--where", "feature(\"image/object/bbox/xmin\") > 0.5"});
  expectSameAsPlain({"stats", demo});
  EXPECT_THAT(rounds, ElementsAre("index", "count"));
}

TEST_F(DividedCommands, ExportTheSameBytes) {
  for (Arguments command :
       std::vector<Arguments>{{"--fix", "all", "--rename", "_data_augmentation", "", "--index"},
                              {"--split", "a=0.7,b=0.3", "--shards", "3", "--shuffle", "1", "--relabel", "boat=ship"},
                              {"--move", "record < 9", "test", "--drop", "boxes = 0", "--compress", "gzip"},
                              {"--format", "array-record", "--where", "boxes > 1"},
                              {"--dry-run", "--fix", "all"}}) {
    command.insert(command.begin(), {"export", demo, "-o", out});
    expectSameAsPlain(command);
    EXPECT_THAT(rounds, Contains("write"));
  }
  expectSameAsPlain({"export", demo, "-o", out, "--format", "yolo", "--drop", "finding = box-inverted"});
}

TEST_F(DividedCommands, ReadCompressedAndDamagedFiles) {
  const std::string zipped = folder / "zipped";
  rlens({"export", demo, "-o", zipped, "--compress", "gzip", "--shards", "3"});
  expectSameAsPlain({"export", zipped, "-o", out, "--shuffle", "2"});
  for (const FolderEntry& entry : entriesOf(demo)) {
    if (entry.location.text().find("record") == std::string::npos || statusOf(entry.location).size < 100'000) continue;
    std::string bytes = bytesOf(entry.location.local());
    bytes[bytes.size() / 2] ^= 1;
    folder.write(entry.location.local(), bytes.substr(0, bytes.size() - 9));
  }
  expectSameAsPlain({"audit", demo});
  expectSameAsPlain({"export", demo, "-o", out, "--skip-damaged"});
}

TEST_F(DividedCommands, AnExportAppearsOnlyWithTheLastMerge) {
  for (const std::string& part : partsIn(plan({"export", demo, "-o", out}))) rlens({"part", work, part});
  const Arguments writes = partsIn(rlens({"merge", work}));
  for (const std::string& part : writes) rlens({"part", work, part});
  EXPECT_THAT(rlens({"part", work, "write-0"}).err, HasSubstr("no part \"write-0\" is due here"));
  EXPECT_THAT(rlens({"result", work}).err, HasSubstr("has not finished"));
  EXPECT_FALSE(fs::exists(out));
  for (int twin = 0; twin < 2; ++twin) EXPECT_THAT(partsIn(rlens({"merge", work})), IsEmpty());
  EXPECT_EQ(rlens({"part", work, writes.at(0)}).status, 0) << "a late twin";
  EXPECT_EQ(rlens({"result", work, "--clear"}).status, 0);
  EXPECT_FALSE(fs::exists(work));
  EXPECT_EQ(rlens({"verify", out}).status, 0);
}

TEST_F(DividedCommands, AMergeThatIsLostAfterItsCommitCanBeRepeated) {
  writeFiles({"export", demo, "-o", out});
  rlens({"merge", work});
  const auto written = filesIn(out);
  fs::remove(work + "/recordlens-outcome.json");
  EXPECT_THAT(partsIn(rlens({"merge", work})), IsEmpty());
  EXPECT_TRUE(filesIn(out) == written);

  fs::remove(work + "/recordlens-outcome.json");
  rlens({"export", demo, "-o", out, "--force", "--where", "record < 3"});
  EXPECT_THAT(rlens({"merge", work}).err, HasSubstr("not empty")) << "another's export";
}

TEST_F(DividedCommands, AFileThatIsSpoiltWhileItWaitsIsNotExported) {
  writeFiles({"export", demo, "-o", out});
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(work)) {
    if (entry.path().extension() == ".tfrecord")
      folder.write(entry.path(), bytesOf(entry.path()).replace(300, 4, "ZZZZ"));
  }
  EXPECT_THAT(rlens({"merge", work}).err, HasSubstr("not as it was written"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(DividedCommands, CausesAreFoundAndUndoneAsOnOneMachine) {
  std::vector<std::string> payloads;
  for (int i = 0; i < 300; ++i) {
    const float start = static_cast<float>(i % 3) / 4;
    payloads.push_back(payloadOf({{"image/encoded", BytesValues{jpegOf(patchwork(i / 3), 90)}},
                                  {"image/object/bbox/xmin", FloatValues{start}},
                                  {"image/object/bbox/ymin", FloatValues{start}},
                                  {"image/object/bbox/xmax", FloatValues{start + 0.25F}},
                                  {"image/object/bbox/ymax", FloatValues{start + 0.25F}},
                                  {"image/object/class/label", IntValues{1}}}));
  }
  const std::string perBox = folder.write("per-box/train.tfrecord", fileOf(payloads));
  expectSameAsPlain({"audit", perBox});
  EXPECT_THAT(bytesOf(work + "/audit.json"), HasSubstr("200 records repeat the image of another"));
  expectSameAsPlain({"export", perBox, "-o", out, "--fix", "record-per-box"});
}

TEST_F(DividedCommands, NeverMixThePartsOfTwoStatesOfAFile) {
  const Arguments parts = partsIn(plan({"stats", demo}));
  for (const std::string& part : std::span(parts).subspan(1)) rlens({"part", work, part});
  folder.write("demo/more.tfrecord", fileOf(std::vector(3, payloadOf({{"a", IntValues{1}}}))));
  EXPECT_THAT(rlens({"part", work, parts.at(0)}).err, HasSubstr("plan again"));
  EXPECT_THAT(partsIn(rlens({"merge", work, "--finish"})), IsEmpty());
  EXPECT_EQ(rlens({"result", work}).out, rlens({"stats", demo, "--json"}).out);
}

TEST_F(DividedCommands, RefuseWhatCannotWork) {
  EXPECT_THAT(plan({"show", demo}).err, HasSubstr("only audit, stats, suspects and export"));
  EXPECT_THAT(plan({"audit", demo, "--window-edits"}).err, HasSubstr("save a workspace"));
  EXPECT_THAT(plan({"audit", demo, "--nonsense"}).err, HasSubstr("--nonsense"));
  EXPECT_THAT(plan({"audit", "--help"}).err, HasSubstr("run rlens audit --help"));
  EXPECT_THAT(plan({"export", demo, "-o", work}).err, HasSubstr("cannot lie inside the output"));
  const Outcome secret = plan({"audit", demo, "--label-map=http://me:hush@127.0.0.1:1/map"});
  EXPECT_THAT(secret.err, testing::AllOf(HasSubstr("a plan is stored"), testing::Not(HasSubstr("hush"))));
  EXPECT_FALSE(fs::exists(work));
  EXPECT_THAT(rlens({"plan", demo + "/work", "audit", demo}).err, HasSubstr("inside the dataset's folder"));
  EXPECT_FALSE(fs::exists(demo + "/work"));
  folder.write("work/audit.json", "mine");
  EXPECT_THAT(plan({"audit", demo}).err, HasSubstr("not empty"));
  EXPECT_THAT(rlens({"result", work, "--clear"}).err, HasSubstr("not empty"));
  EXPECT_EQ(bytesOf(work + "/audit.json"), "mine");
}

}  // namespace
}  // namespace rl::test
