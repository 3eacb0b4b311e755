// Each limit of docs/limits.md is passed, with little memory and time allowed: the refusal must come first.

#include <fstream>

#include <QtEndian>

#include "core/container/tfrecord/crc32c.h"
#include "tests/core/testing.h"
#include "tests/support/process.h"

namespace rl::test {
namespace {

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

class CappedLimits : public testing::Test {
 protected:
  /// All that rlens prints. It must end by itself, and not as if all were well.
  static std::string refusalOf(const std::vector<std::string>& arguments) {
#ifdef RECORDLENS_SANITIZED  // their shadow memory counts as data, and their checks take most of the time
    std::vector<std::string> words{"prlimit", "--cpu=200", RECORDLENS_RLENS};
#else
    std::vector<std::string> words{"prlimit", "--cpu=20", "--data=200000000", RECORDLENS_RLENS};
#endif
    words.insert(words.end(), arguments.begin(), arguments.end());
    if (std::ranges::count(words, "--threads") == 0) words.insert(words.end(), {"--threads", "2"});
    const Finished run = runProgram(words);
    EXPECT_GT(run.status, 0) << run.out << run.err;
    return run.out + run.err;
  }

  /// A file that begins with `start`, and takes next to no room on the disk.
  fs::path huge(const std::string& name, std::uint64_t size, std::string_view start = "") const {
    fs::resize_file(folder.write(name, start), size);
    return folder / name;
  }

  fs::path recordOf(const Features& features) const {
    return folder.write("in/x.tfrecord", fileOf({payloadOf(features)}));
  }

  std::string refusalOfSpec(const std::string& features) const {
    return refusalOf(
        {"parse", set, "--spec", folder.write("spec.json", R"({"version": 1, "features": {)" + features + "}}")});
  }

  std::string refusalOfSteps(const std::string& steps) const {
    return refusalOf({"export", set, "--dry-run", "--recipe",
                      folder.write("recipe.json", R"({"version": 1, "steps": [)" + steps + "]}")});
  }

  TempFolder folder;
  fs::path set = fixture("detection");
};

TEST_F(CappedLimits, OnARecord) {
  std::string header(12, '\0');
  qToLittleEndian<quint64>(1ULL << 31, header.data());
  qToLittleEndian<quint32>(maskCrc(crc32c(header.substr(0, 8))), &header[8]);
  const fs::path file = huge("in/x.tfrecord", (1ULL << 31) + 16, header);
  std::ofstream(file, std::ios::app) << fileOf({payloadOf({{"a", IntValues{1}}})});
  for (const char* command : {"show", "verify", "audit", "info"}) {
    const std::string said = refusalOf({command, file});
    EXPECT_THAT(said, HasSubstr("2,147,483,648 bytes is past the limit of 2 GiB less one byte")) << command;
    EXPECT_THAT(said, Not(testing::ContainsRegex("orrupt|checksum"))) << command;
  }
  EXPECT_THAT(refusalOf({"export", file, "--dry-run"}), HasSubstr("past the limit"));
  const ExportReport report = must(exportTo(edited(open(file), {}), {.folder = folder / "out", .skipDamaged = true}));
  EXPECT_EQ(report.records, 1);
  EXPECT_THAT(messagesOf(report.skipped), ElementsAre(HasSubstr("record-too-large")));
}

TEST_F(CappedLimits, OnTheSearchForAFirstRecord) {
  EXPECT_THAT(refusalOf({"info", huge("x.tfrecord", 100ULL << 30)}), HasSubstr("not a TFRecord"));
}

TEST_F(CappedLimits, OnAnImage) {
  std::string jpeg = bytesOf(fixture("images/grey.jpg"));
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x40\x01\x40\x01");
  EXPECT_THAT(refusalOf({"render", "-o", folder / "out", recordOf({{"image/encoded", BytesValues{jpeg}}})}),
              HasSubstr("268,435,456"));
}

TEST_F(CappedLimits, OnTheSizeOfOtherFiles) {
  const fs::path large = huge("large.json", 50ULL << 30);
  for (const char* flag : {"--label-map", "--layout", "--recipe", "--workspace", "--settings"})
    EXPECT_THAT(refusalOf({"export", set, "--dry-run", flag, large}), HasSubstr("limit of 256 MiB")) << flag;
  EXPECT_THAT(refusalOf({"parse", set, "--spec", large}), HasSubstr("limit of 16 MiB"));
  for (const char* name : {"a.csv", "a.xml"})
    EXPECT_THAT(refusalOf({"import", huge(name, 50ULL << 30), "--dry-run"}), HasSubstr("limit of 256 MiB")) << name;
  EXPECT_THAT(refusalOf({"info", set, "--label-map", huge("just.pbtxt", (256 << 20) + 1)}),
              HasSubstr("268,435,457 bytes is past the limit of 256 MiB (268,435,456 bytes)"));
}

TEST_F(CappedLimits, OnNesting) {
  const std::size_t deep = 100'000;
  EXPECT_THAT(refusalOfSteps(repeated("[", deep)), HasSubstr("64"));
  EXPECT_THAT(refusalOf({"stats", set, "--where", repeated("(", deep)}), HasSubstr("64"));
  EXPECT_THAT(refusalOf({"stats", set, "--where", repeated("not ", deep / 4) + "edited"}), HasSubstr("64"));
  EXPECT_THAT(refusalOf({"info", set, "--label-map", folder.write("x.pbtxt", "item {" + repeated("a {", deep))}),
              HasSubstr("x.pbtxt"));
  EXPECT_THAT(refusalOf({"import", folder.write("a.json", R"({"info": )" + repeated("[", deep)), "--dry-run"}),
              HasSubstr("64"));
  EXPECT_THAT(refusalOf({"import", folder.write("a.xml", "<annotation>" + repeated("<a>", deep)), "--dry-run"}),
              HasSubstr("64"));
  EXPECT_THAT(refusalOf({"import", folder.write("y/data.yaml", "names: " + repeated("[", deep)), "--dry-run"}),
              HasSubstr("data.yaml"));
}

TEST_F(CappedLimits, OnAClassId) {
  EXPECT_THAT(refusalOfSteps(R"({"op": "renumber", "ids": [{"name": "disc", "id": 2147483648}]})"),
              HasSubstr("2,147,483,647"));
}

TEST_F(CappedLimits, OnTensors) {
  // float32 of shape [2³⁰], and then of 33 dimensions, each with one value to be repeated.
  const std::string vast = fromHex("0801120812060880808080042a040000803f");
  const std::string deep = fromHex("0801128401" + repeated("12020801", 33) + "2a040000803f");
  const std::string wordy = fromHex("08041207120508818080102801");
  const fs::path file = recordOf({{"vast", BytesValues{vast}},
                                  {"deep", BytesValues{deep}},
                                  {"wordy", BytesValues{wordy}},
                                  {"cube", FloatValues(8)}});
  EXPECT_THAT(refusalOf({"tensor", file, "--key", "vast"}), HasSubstr("limit is 2,147,483,648"));
  EXPECT_THAT(refusalOf({"tensor", file, "--key", "deep"}), HasSubstr("32"));
  EXPECT_THAT(refusalOf({"tensor", file, "--key", "wordy", "--json"}), HasSubstr("33,554,432"));
  EXPECT_THAT(refusalOf({"tensor", file, "--key", "cube", "--shape", "2,2,2,1", "--padding", "SAME", "--ksizes",
                         "1000,1000,1000", "-o", folder / "x.npy"}),
              HasSubstr("limit is 2,147,483,648"));
}

TEST_F(CappedLimits, OnSpecs) {
  std::string many;
  for (int i = 0; i <= 10'000; ++i) many += fmt::format(R"("{}": {{"kind": "varlen", "dtype": "int64"}},)", i);
  EXPECT_THAT(refusalOfSpec(many), HasSubstr("10,000"));
  const auto fixed = [](const std::string& shape) {
    return R"("x": {"kind": "fixed", "dtype": "int64", "shape": [)" + shape + "]}";
  };
  EXPECT_THAT(refusalOfSpec(fixed(repeated("1,", 33))), HasSubstr("32"));
  EXPECT_THAT(refusalOfSpec(fixed("65536, 65536")), HasSubstr("2,147,483,648"));
  const fs::path sparse = folder.write(
      "sparse.json",
      R"({"version": 1, "features": {"x": {"kind": "sparse", "dtype": "int64", "index_key": ["i"], "value_key": "v", "size": [2000000000]}}})");
  EXPECT_THAT(refusalOf({"parse", set, "--spec", sparse, "--dense"}), HasSubstr("16,777,216"));
}

#ifndef RECORDLENS_SANITIZED
TEST_F(CappedLimits, OnThreadsOnlySlowTheWorkDown) {
  // No thread can be started, since each would need a stack larger than all the memory that is allowed.
  const auto withoutThreads = [](std::vector<std::string> words) {
    words.insert(words.begin(), {"prlimit", "--stack=4000000000:", "--as=3000000000", RECORDLENS_RLENS});
    words.insert(words.end(), {"--threads", "8"});
    return runProgram(words);
  };
  const Finished run = withoutThreads({"export", set, "--shards", "3", "-o", folder / "alone"});
  ASSERT_EQ(run.status, 0) << run.err;
  must(exportTo(edited(open(set), {}), {.folder = folder / "usual", .shards = 3}));
  EXPECT_EQ(filesIn(folder / "alone"), filesIn(folder / "usual"));
  EXPECT_EQ(withoutThreads({"render", set, "--size", "2000", "-o", folder / "pictures"}).status, 0);
}
#endif

TEST_F(CappedLimits, OnOptions) {
  EXPECT_THAT(refusalOf({"info", set, "--buffer-size", "300000000"}), HasSubstr("256 MiB"));
  EXPECT_THAT(refusalOf({"export", set, "--dry-run", "--shards", "100000"}), HasSubstr("99999"));
  EXPECT_THAT(refusalOf({"render", set, "-o", folder / "out", "--size", "8193"}), HasSubstr("8192"));
  EXPECT_THAT(refusalOf({"info", set, "--threads", "1025"}), HasSubstr("1024"));
  EXPECT_THAT(refusalOf({"parse", set, "--spec", "x.json", "--batch", "1048577"}), HasSubstr("1048576"));
}

}  // namespace
}  // namespace rl::test
