#include "tests/app/run_rlens.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

void expectOnlyTheError(std::string_view code, std::vector<std::string> arguments) {
  SCOPED_TRACE(join(arguments, " "));
  arguments.emplace_back("--json");
  const Outcome outcome = rlens(arguments);
  EXPECT_EQ(outcome.status, 2);
  const Json json = outcome.json();  // throws if anything else was printed
  ASSERT_EQ(json.size(), 1);
  EXPECT_EQ(json.at("error").size(), 2);
  EXPECT_EQ(json.at("error").at("code"), code);
  EXPECT_THAT(outcome.err, HasSubstr(json.at("error").at("message").get<std::string>()));
}

TEST(JsonErrors, AFailurePrintsItsCodeAndMessageAndNothingElse) {
  const TempFolder folder;
  const fs::path data = folder.copyFixture("detection");
  const fs::path spec = fixture("version1/spec.json");
  for (const char* command : {"info", "show", "stats", "audit", "verify", "spec", "tensor"}) {
    expectOnlyTheError("not-found", {command, folder / "absent"});
    expectOnlyTheError("not-records", {command, data / "label_map.pbtxt"});
  }
  expectOnlyTheError("invalid", {"stats", data, "--where", "boxes >"});
  expectOnlyTheError("invalid", {"audit", data, "--off", "box-tinny"});
  expectOnlyTheError("invalid", {"info", data, "--no-such-flag"});
  expectOnlyTheError("not-found", {"show", data, "--record", "6"});
  expectOnlyTheError("not-found", {"parse", data, "--spec", spec, "--record", "6"});
  expectOnlyTheError("not-found", {"parse", data, "--spec", folder / "absent.json"});
  expectOnlyTheError("output-refused", {"audit", data, "--report", data / "train.tfrecord"});
  const fs::path newer = folder.write("newer.json", R"({"version": 99})");
  expectOnlyTheError("newer-version", {"audit", data, "--settings", newer});
  expectOnlyTheError("newer-version", {"parse", data, "--spec", newer});
  const fs::path huge = folder.write(
      "huge.json",
      R"({"version": 1, "features": {"a": {"kind": "fixed", "dtype": "int64", "shape": [99999, 99999]}}})");
  expectOnlyTheError("past-limit", {"parse", data, "--spec", huge});
  std::string spoilt = bytesOf(data / "train.tfrecord");
  spoilt[100] ^= 1;
  expectOnlyTheError("damaged", {"tensor", folder.write("spoilt/x.tfrecord", spoilt), "--key", "image/width"});
}

TEST(JsonErrors, AFailureAmidTheFindingsLeavesOneDocument) {
  // More findings than a pipe holds, so that rlens is still printing them when its file is replaced.
  PlantedDataset data(1);
  setBoxes(data.records[0], std::vector<PlantedBox>(2000, {{0.5F, 0, 0.25F, 1}}));
  const std::string script =
      R"("$0" audit "$1" --json | { dd bs=1 count=1 status=none; rm "$1"/train.tfrecord; cat; })";
  const Outcome outcome{runProgram({"/bin/sh", "-c", script, RECORDLENS_RLENS, data.write()})};
  EXPECT_EQ(outcome.json().at("error").at("code"), "source-changed");
}

}  // namespace
}  // namespace rl::test
