#include <QProcess>

#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// The exit status, and both streams as one.
std::pair<int, std::string> convertWith(const std::vector<std::string>& arguments) {
  QStringList words;
  for (const std::string& argument : arguments) words << QString::fromStdString(argument);
  QProcess process;
  process.setProcessChannelMode(QProcess::MergedChannels);
  process.start(RECORDLENS_RLENS, words);
  process.waitForFinished(-1);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAll().toStdString()};
}

TEST(RlensImport, ReportsItsOwnFindingsAndThenTheAudits) {
  const TempFolder folder;
  folder.write("photos/a.jpg", bytesOf(fixture("images/colour.jpg")));
  const fs::path csv =
      folder.write("in/x.csv", "filename,class,xmin,ymin,xmax,ymax\na.jpg,cat,9,2,3,12\nb.jpg,cat,1,2,3,4\n");
  std::vector<std::string> arguments{"import",          csv,  "--format",    "csv", "--images",
                                     folder / "photos", "-o", folder / "out"};
  const auto [status, text] = convertWith(arguments);
  EXPECT_EQ(status, 1);
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr("Wrote 1 record with 1 box"), HasSubstr("b.jpg"), HasSubstr("box-inverted")));
  EXPECT_THAT(convertWith(arguments), testing::Pair(2, HasSubstr("not empty")));

  arguments.insert(arguments.end(), {"--force", "--json"});
  const Json json = Json::parse(convertWith(arguments).second);
  EXPECT_EQ(json["records"], 1);
  EXPECT_EQ(json["boxes"], 1);
  EXPECT_EQ(json["findings"][0]["check"], "label-without-image");
  EXPECT_EQ(json["findings"][1]["check"], "box-inverted");
  EXPECT_EQ(json["findings"][1]["object"], 0);
}

TEST(RlensImport, ReadsWhatExportWroteWithoutBeingToldTheFormat) {
  const TempFolder folder;
  for (const std::string format : {"coco", "voc", "yolo", "csv"}) {
    EXPECT_EQ(
        convertWith({"export", fixture("detection"), "--where", "boxes = 3", "--format", format, "-o", folder / format})
            .first,
        0);
    const Json json = Json::parse(convertWith({"import", folder / format, "--dry-run", "--json"}).second);
    const auto scenes =
        std::ranges::count_if(jsonIn(fixture("scenes.json")), [](const Json& each) { return each["ids"].size() == 3; });
    EXPECT_EQ(json["format"], format);
    EXPECT_EQ(json["boxes"], scenes * 3);
  }
}

TEST(RlensImport, RefusesOptionsThatMeanNothingForTheFormat) {
  const TempFolder folder;
  EXPECT_THAT(convertWith({"import", folder.path(), "--format", "voc", "--masks", "--dry-run"}),
              testing::Pair(2, HasSubstr("--masks is for COCO")));
  EXPECT_THAT(convertWith({"export", fixture("detection"), "--format", "coco", "--compress", "gzip", "--dry-run"}),
              testing::Pair(2, HasSubstr("--compress is for TFRecords")));
}

}  // namespace
}  // namespace rl::test
