#include "tests/app/run_rlens.h"

namespace rl::test {
namespace {

TEST(RlensImport, ReportsItsOwnFindingsAndThenTheAudits) {
  const TempFolder folder;
  folder.write("photos/a.jpg", bytesOf(fixture("images/colour.jpg")));
  const fs::path csv =
      folder.write("in/x.csv", "filename,class,xmin,ymin,xmax,ymax\na.jpg,cat,9,2,3,12\nb.jpg,cat,1,2,3,4\n");
  std::vector<std::string> arguments{"import",          csv,  "--format",    "csv", "--images",
                                     folder / "photos", "-o", folder / "out"};
  const Outcome imported = rlens(arguments);
  EXPECT_EQ(imported.status, 1);
  EXPECT_THAT(imported.out,
              testing::AllOf(HasSubstr("Wrote 1 record with 1 box"), HasSubstr("b.jpg"), HasSubstr("box-inverted")));
  EXPECT_THAT(rlens(arguments), testing::FieldsAre(2, "", HasSubstr("not empty")));

  arguments.insert(arguments.end(), {"--force", "--json"});
  const Json json = rlens(arguments).json();
  EXPECT_EQ(json["records"], 1);
  EXPECT_EQ(json["boxes"], 1);
  EXPECT_EQ(json["findings"][0]["check"], "label-without-image");
  EXPECT_EQ(json["findings"][1]["check"], "box-inverted");
  EXPECT_EQ(json["findings"][1]["object"], 0);
}

TEST(RlensInfo, NamesNoLabelMapFileForLabelsThatHaveNone) {
  const TempFolder folder;
  folder.write("a.jpg", bytesOf(fixture("images/colour.jpg")));
  const std::string csv = folder.write("x.csv", "filename,class,xmin,ymin,xmax,ymax\na.jpg,cat,1,2,9,12\n");
  EXPECT_THAT(rlens({"info", csv}).out, HasSubstr("Label map: made from the labels (1 class)"));
  EXPECT_TRUE(rlens({"info", csv, "--json"}).json()["files"][0].at("label_map").is_null());
}

TEST(RlensImport, ReadsWhatExportWroteWithoutBeingToldTheFormat) {
  const TempFolder folder;
  for (const std::string format : {"coco", "voc", "yolo", "csv"}) {
    EXPECT_EQ(rlens({"export", fixture("detection"), "--where", "boxes = 3", "--format", format, "-o", folder / format})
                  .status,
              0);
    const Json json = rlens({"import", folder / format, "--dry-run", "--json"}).json();
    const auto scenes =
        std::ranges::count_if(jsonIn(fixture("scenes.json")), [](const Json& each) { return each["ids"].size() == 3; });
    EXPECT_EQ(json["format"], format);
    EXPECT_EQ(json["boxes"], scenes * 3);
  }
}

TEST(RlensImport, FindsATabSeparatedFileInAFolder) {
  const TempFolder folder;
  folder.write("in/a.jpg", bytesOf(fixture("images/colour.jpg")));
  folder.write("in/x.tsv", "filename\tclass\txmin\tymin\txmax\tymax\na.jpg\tcat\t2\t2\t9\t12\n");
  EXPECT_EQ(rlens({"import", folder / "in", "--dry-run", "--json"}).json()["boxes"], 1);
}

TEST(RlensImport, RefusesOptionsThatMeanNothingForTheFormat) {
  const TempFolder folder;
  EXPECT_THAT(rlens({"import", folder.path(), "--format", "voc", "--masks", "--dry-run"}),
              testing::FieldsAre(2, "", HasSubstr("--masks is for COCO")));
  EXPECT_THAT(rlens({"export", fixture("detection"), "--format", "coco", "--compress", "gzip", "--dry-run"}),
              testing::FieldsAre(2, "", HasSubstr("--compress is for TFRecords")));
  EXPECT_THAT(rlens({"export", fixture("detection"), "--format", "yolo", "--shards", "2", "--dry-run"}),
              testing::FieldsAre(2, "", HasSubstr("--shards is for TFRecords")));
}

}  // namespace
}  // namespace rl::test
