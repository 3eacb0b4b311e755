#include <random>

#include "core/formats/writing/output_names.h"
#include "tests/core/formats/conversion_fixture.h"
#include "tests/core/two_layouts.h"

namespace rl::test {
namespace {

TEST_F(Conversion, EveryFormatGivesBackTheBoxesAndImages) {
  for (const Format* format : kExportFormats) {
    must(tryExport(format, fixture("detection")));
    must(tryImport({}, labels));
    EXPECT_EQ(pixelBoxesIn(records), pixelBoxesIn(fixture("detection"))) << format->name;
    const Features original = featuresOf(payloadsIn(fixture("detection/train.tfrecord")).front());
    for (const std::string& key : {kClassId, std::string("image/encoded")})
      EXPECT_EQ(firstRecord().at(key), original.at(key));
    EXPECT_EQ(open(records)->shards.front().split, "train");
  }
}

TEST_F(Conversion, DatasetTextStaysText) {
  const fs::path dataset = writeRecords({{"../../up.jpg", "=cmd|'/c calc'!A1"},
                                         {"C:\\x\\UP.jpg", "<b>&\"x\": [y], #z"},
                                         {"=1+1.jpg", "null"},
                                         {"", "'-5"}});
  for (const Format* format : kExportFormats) {
    EXPECT_THAT(must(tryExport(format, dataset)).warnings, Contains(HasSubstr("3 filenames had to change")));
    must(tryImport({}, labels));
    EXPECT_THAT(pixelBoxesIn(records),
                ElementsAre("UP-2.jpg <b>&\"x\": [y], #z 2 4 8 12", "_=1+1.jpg null 2 4 8 12",
                            "record-000003.jpg '-5 2 4 8 12", "up.jpg =cmd|'/c calc'!A1 2 4 8 12"));
  }
  EXPECT_THAT(bytesOf(labels / "labels.csv"), HasSubstr("up.jpg,16,16,'=cmd"));
}

TEST(OutputFileNames, AreAlwaysSafeAndDistinct) {
  const TextList pieces{
      "a", "A", "-2", ".", "..", "/", "\\", ".jpg", ".PNG", "\xff", "é", "=", " ", {'\0'}, std::string(150, 'x')};
  std::mt19937 random(8);
  OutputNames names(true);
  std::set<std::string> stems;
  for (int i = 0; i < 3000; ++i) {
    std::string given;
    for (auto count = random() % 6; count > 0; --count) given += pieces[random() % pieces.size()];
    const std::string name = names.claim(given, "record", ImageFormat::Jpeg);
    ASSERT_TRUE(isPlainText(name) && name.size() < 255 && name.find_first_of("/\\") == std::string::npos) << name;
    ASSERT_TRUE(name[0] != '.' && name[0] != '=' && name[0] != '-') << name;
    ASSERT_TRUE(stems.insert(lowerAscii(fs::path(name).stem().native())).second) << name;
  }
}

TEST_F(Conversion, ExportAppliesEditsAndKeepsToTheRules) {
  must(tryExport(&kCsv, fixture("detection"), {.only = RecordSet(RecordId(0))}, {{op::Relabel{"disc", "coin"}}}));
  EXPECT_EQ(bytesOf(labels / "train_labels.csv"),
            kCsvHeader + "scene_0.jpg,64,40,coin,24,13,32,25\nscene_0.jpg,64,40,block,32,15,46,27\n");
  EXPECT_THAT(errorOf(tryExport(&kYolo, fixture("detection"), {.shards = 2})),
              HasSubstr("YOLO has no files of records to shard"));
  EXPECT_THAT(errorOf(tryExport(&kCoco, fixture("sequence"))), HasSubstr("sequences"));
  EXPECT_EQ(must(tryExport(&kCoco, fixture("detection"), {.splits = {{"train", 0.5}, {"val", 0.5}}, .dryRun = true}))
                .files.size(),
            2U);
  EXPECT_FALSE(fs::exists(labels));

  const fs::path spoilt = writeRecords({{"a.jpg", "cat"}, {"b.jpg", "cat"}});
  std::string bytes = bytesOf(spoilt);
  bytes[bytes.find(photo) + 100] ^= 1;
  folder.write("written/x.tfrecord", bytes);
  EXPECT_THAT(errorOf(tryExport(&kVoc, spoilt)), HasSubstr("--skip-damaged"));
  EXPECT_FALSE(fs::exists(labels));
  EXPECT_EQ(must(tryExport(&kVoc, spoilt, {.skipDamaged = true})).skipped.size(), 1U);
  EXPECT_EQ(bytesOf(labels / "ImageSets/Main/default.txt"), "b\n");
}

TEST_F(Conversion, RealRecordsGiveTheCsvThatTheyWereMadeFrom) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  must(tryExport(&kCsv, *realData("corpus/raccoon")));
  const std::string expected = must(readTextFile(*realData("corpus/raccoon/test_labels.csv")));
  const std::string written = bytesOf(labels / "test_labels.csv");
  EXPECT_THAT(split(written, '\n'), testing::UnorderedElementsAreArray(split(expected, '\n')));
}

TEST_F(Conversion, EachFileIsReadByItsOwnLayout) {
  const TwoLayouts mixed(folder, "train", "val");
  for (const Format* format : kExportFormats) {
    const ExportReport report = must(tryExport(format, mixed.folder));
    EXPECT_THAT(report.warnings, testing::Not(Contains(HasSubstr("cannot hold")))) << format->name;
    EXPECT_EQ(must(tryImport({}, labels)).boxes, 8U) << format->name;
    EXPECT_THAT(pixelBoxesIn(records), testing::Each(testing::EndsWith(" cat 2 4 8 12"))) << format->name;
  }
}

}  // namespace
}  // namespace rl::test
