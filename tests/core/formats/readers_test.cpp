#include <random>

#include "core/formats/common/coco_mask.h"
#include "core/image/mask.h"
#include "tests/core/formats/conversion_fixture.h"

namespace rl::test {
namespace {

TEST_F(Conversion, ReadsACsvHoweverItWasSaved) {
  addImage("Bilder/größe.JPG");
  for (const std::string& text : {
           kCsvHeader + "größe.JPG,16,16,cat,2.5,4,8,12\n",
           "\xef\xbb\xbf" + kCsvHeader + "\r\n,,,\r\n\"größe.jpg\", 16, 16, cat, 2.5, 4.0, 8, 12,\r\n",
           std::string("My boxes\nYMax;Class;File Name;XMin;y_min;xmax\n12;cat;C:\\old\\Bilder\\GRÖßE.jpg;2,5;4;8\n"),
           std::string("filename\tlabel\tx1\ty1\tx2\ty2\ngro\u0308ße\tcat\t2.5\t4\t8\t12"),
       })
    EXPECT_THAT(boxesOf(&kCsv, "boxes.csv", text), ElementsAre("größe.JPG cat 2.5 4 8 12")) << text;
}

TEST_F(Conversion, RefusesWhatIsAmbiguousOrBrokenAndWritesNothing) {
  addImage("a.jpg");
  const auto expect = [&](const Format* format, const std::string& name, const std::string& text, const char* cause) {
    EXPECT_THAT(boxesOf(format, name, text), ElementsAre(testing::AllOf(HasSubstr(name), HasSubstr(cause))));
    EXPECT_FALSE(fs::exists(records));
  };
  expect(&kCsv, "x.csv", kCsvHeader + "a.jpg,16,16,cat,\"1,234\",4,8,12",
         "line 2: xmin: \"1,234\" could have decimals");
  expect(&kCsv, "x.csv", kCsvHeader + "a.jpg,16,16,cat,2,5,4,8,12", "line 2: it has 9 cells");
  expect(&kCsv, "x.csv", kCsvHeader + "a.jpg,16,16,cat,\"1.5,2\",4,8,12", "\"1.5,2\" is not a number");
  expect(&kCsv, "x.csv", kCsvHeader + "a.jpg,16,16,cat,nan,4,8,12", "\"nan\" is not a number");
  expect(&kCsv, "x.csv", kCsvHeader + "\"a.jpg,16", "a quote is never closed");
  expect(&kCsv, "x.csv", "filename,class,xmin,ymin\n", "no column for xmax, ymax");
  expect(&kCsv, "x.csv", kCsvHeader + "b.jpg,16,16,cat,2,4,8,12", "(--images)");
  expect(&kVoc, "a.xml", "<annotation>\n<object>", "line 2: not valid XML");
  expect(&kCoco, "x.json", R"({"images": [{"id": 1, "file_na)", "not valid JSON");
  expect(&kCoco, "x.json", std::string(100, '['), "nests deeper");
  expect(&kCoco, "x.json", R"({"annotations": [{"image_id": 1, "category_id": 1, "bbox": [1]}]})", "annotations[0]");
  folder.write("in/classes.txt", "cat\n");
  expect(&kYolo, "a.txt", "1 0.5 0.5 0.5 0.5", "line 1: class 1 has no name");
}

TEST_F(Conversion, NamesEveryImageThatIsLeftOutOrOdd) {
  for (const char* name : {"good.jpg", "resized.jpg", "stray.jpg"}) addImage(name);
  folder.write("in/broken.jpg", "<html>");
  const std::string exif = fromHex("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000");
  folder.write("in/turned.jpg", photo.substr(0, 2) + exif + photo.substr(2));
  folder.write("in/x.csv",
               kCsvHeader +
                   "good.jpg,16,16,cat,2,4,8,12\nresized.jpg,32,32,cat,2,4,8,12\ngone.jpg,16,16,cat,2,4,8,12\n"
                   "broken.jpg,16,16,cat,2,4,8,12\nturned.jpg,16,16,cat,2,4,8,12\ngood.jpg,16,16,cat,x,4,8,12");
  EXPECT_THAT(findingsOf(must(tryImport(&kCsv, "in", {.skipDamaged = true}))),
              ElementsAre(HasSubstr("label-damaged x.csv: line 7"),
                          HasSubstr("label-without-image x.csv: the image \"gone.jpg\""),
                          HasSubstr("image-unreadable broken.jpg"), HasSubstr("image-without-labels stray.jpg"),
                          HasSubstr("size-disagrees resized.jpg"), HasSubstr("exif-rotated turned.jpg")));
  EXPECT_THAT(pixelBoxesIn(records), Contains("resized.jpg cat 2 4 8 12"));
  EXPECT_EQ(must(tryImport(&kCsv, "in", {.keepUnlabelled = true, .statedSizes = true, .skipDamaged = true})).records,
            4U);
  EXPECT_THAT(pixelBoxesIn(records), Contains("resized.jpg cat 1 2 4 6"));
}

TEST_F(Conversion, TellsImagesOfOneNameApartByTheirFolders) {
  for (const char* name : {"clip1/0.jpg", "clip2/0.jpg"}) addImage(name);
  EXPECT_THAT(
      boxesOf(
          &kCsv, "x.csv",
          kCsvHeader + "D:\\Clip2\\0.jpg,16,16,é,2,4,8,12\nclip1/0.jpg,16,16,e\u0301,1,4,8,12\n0.jpg,16,16,é,3,4,8,12"),
      ElementsAre("clip1/0.jpg é 1 4 8 12", "clip2/0.jpg é 2 4 8 12"));
  EXPECT_THAT(findingsOf(must(tryImport(&kCsv, "in"))), ElementsAre(HasSubstr("could be clip1/0.jpg or clip2/0.jpg")));
}

TEST_F(Conversion, ClampsOnlyRounding) {
  addImage("a.jpg");
  boxesOf(&kCsv, "x.csv", kCsvHeader + "a.jpg,16,16,cat,-0.0001,-2,16.0001,20");
  const Features record = firstRecord();
  for (const auto& [side, value] : {std::pair("xmin", 0.0F), {"ymin", -0.125F}, {"xmax", 1.0F}, {"ymax", 1.25F}})
    EXPECT_EQ(record.at(std::string("image/object/bbox/") + side), FeatureValues(FloatValues{value}));
  EXPECT_EQ(record.at("image/encoded"), FeatureValues(BytesValues{photo}));
}

TEST_F(Conversion, NeverTakesAMissingImageFromAnotherSplit) {
  for (const char* name : {"train/1.jpg", "val/2.jpg"}) addImage(name);
  folder.write("in/val.csv", kCsvHeader + "1.jpg,16,16,cat,2,4,8,12\n2.jpg,16,16,cat,2,4,8,12");
  EXPECT_THAT(findingsOf(must(tryImport(&kCsv, "in"))), Contains(HasSubstr("\"1.jpg\" was not found")));
}

TEST_F(Conversion, NeverTakesAMissingImageFromAnotherFolder) {
  for (const char* name : {"cats/a.jpg", "dogs/b.jfif"}) addImage(name);
  EXPECT_THAT(
      boxesOf(
          &kCsv, "x.csv",
          kCsvHeader + "cats/a.jpg,16,16,cat,2,4,8,12\ndogs/a.jpg,16,16,dog,1,4,8,12\ndogs/b.jfif,16,16,dog,3,4,8,12"),
      ElementsAre("cats/a.jpg cat 2 4 8 12", "dogs/b.jfif dog 3 4 8 12"));
}

TEST_F(Conversion, ReadsJoinedCsvFilesAndNamesASplitThatItDoesNotKnow) {
  addImage("a.jpg");
  const std::string header =
      "\xef\xbb\xbf"
      "filename,class,xmin,ymin,xmax,ymax,split\n";
  EXPECT_THAT(
      boxesOf(&kCsv, "x.csv", header + "a.jpg,cat,1,4,8,12,holdout\n" + header + "a.jpg,cat\u00a0,2,4,8,12,holdout"),
      ElementsAre("a.jpg cat 1 4 8 12", "a.jpg cat 2 4 8 12"));
  EXPECT_THAT(findingsOf(must(tryImport(&kCsv, "in"))),
              ElementsAre(HasSubstr("split-unclear x.csv: line 2: \"holdout\"")));
}

TEST_F(Conversion, ReadsVocListsHoweverTheyWereSaved) {
  for (const std::string name : {"a", "b", "c"}) {
    addImage("JPEGImages/" + name + ".jpg");
    folder.write("in/Annotations/" + name + ".xml",
                 "\xef\xbb\xbf\n"
                 R"(<?xml version="1.0"?><annotation><objects><object><name>cat</name>
      <bndbox><xmin>2,125</xmin><ymin>4,5</ymin><xmax>8</xmax><ymax>12</ymax></bndbox></object></objects></annotation>)");
  }
  folder.write("in/imagesets/MAIN/TrainVal.txt", "a\nb\n");
  folder.write("in/imagesets/MAIN/val.txt", "JPEGImages\\b.JPG\nc\n");
  folder.write("in/imagesets/MAIN/test.txt", "c.jpg\n");
  const ImportReport report = must(tryImport(&kVoc, "in"));
  EXPECT_THAT(findingsOf(report), ElementsAre(HasSubstr("\"c\" is also listed for test")));
  TextList splits;
  for (const ExportedFile& file : report.files) {
    if (file.records > 0) splits.push_back(fmt::format("{} {}", file.split, file.records));
  }
  EXPECT_THAT(splits, testing::UnorderedElementsAre("train 1", "val 1", "test 1"));
  EXPECT_THAT(pixelBoxesIn(records), Contains("a.jpg cat 2.13 4.5 8 12"));
}

TEST_F(Conversion, NamesAYoloImageThatIsInTwoSplits) {
  for (const char* name : {"images/a.jpg", "images/b.jpg"}) addImage(name);
  folder.write("in/train.txt", "images/a.jpg\nimages/b.jpg");
  folder.write("in/val.txt", "images/b.jpg");
  folder.write("in/labels/a.txt", "0 0.5 0.5 0.5 0.5");
  folder.write("in/data.yaml", "train: train.txt\nval: val.txt\nnames: [cat]");
  EXPECT_THAT(findingsOf(must(tryImport(&kYolo, "in/data.yaml"))), Contains(HasSubstr("split-unclear images/b.jpg")));
}

TEST_F(Conversion, ReadsVocWithItsFlagsAndWithoutItsParts) {
  addImage("JPEGImages/a.jpg");
  folder.write("in/ImageSets/Main/val.txt", "a\r\n");
  EXPECT_THAT(boxesOf(&kVoc, "Annotations/a.XML", R"(
    <?xml version="1.0"?><Annotation><filename>old name.jpg</filename><object><name> R&amp;D </name>
    <part><name>head</name><bndbox><xmin>1</xmin></bndbox></part><difficult>1</difficult><pose>Left</pose>
    <BndBox><xmin>2,5</xmin><ymin>4.0</ymin><xmax>8</xmax><ymax>12</ymax></BndBox></object></Annotation>)"),
              ElementsAre("a.jpg R&D 2.5 4 8 12"));
  EXPECT_EQ(open(records)->shards.front().split, "val");
  EXPECT_EQ(firstRecord().at("image/object/difficult"), FeatureValues(IntValues{1}));
  must(tryExport(&kVoc, records));
  EXPECT_THAT(bytesOf(labels / "Annotations/a.xml"),
              testing::AllOf(HasSubstr("<difficult>1<"), HasSubstr("<pose>Left<")));
}

TEST_F(Conversion, ReadsYoloByItsYamlOrAClassList) {
  addImage("valid/images/a.jpg");
  folder.write("in/classes.txt", "cat\r\ndog\r\n\r\n");
  for (const char* line : {"1 0.5 0.5 0.25 0.5", "1, 0.5,0.5, 0.25, 0.5",
                           "\xef\xbb\xbf"
                           "1.0\t0,5\t0,5\t0,25\t0,5\r\n\r\n",
                           "1 .375 .25 .625 .25 .5 .75"})
    EXPECT_THAT(boxesOf(&kYolo, "valid/labels/a.txt", line), ElementsAre("a.jpg dog 6 4 10 12")) << line;
  for (const char* yaml :
       {"val: ../valid/images\nnames: [no, 'yes']", "path: D:\\x\nval: valid\\images\nnames:\n  1: yes\n  0: no"}) {
    EXPECT_THAT(boxesOf(&kYolo, "data.yaml", yaml), ElementsAre("a.jpg yes 6 4 10 12")) << yaml;
    EXPECT_EQ(firstRecord().at(kClassId), FeatureValues(IntValues{2}));
  }
  addImage("valid/images/background.jpg");
  folder.write("in/valid/labels/gone.txt", "0 0.5 0.5 0.5 0.5");
  EXPECT_THAT(findingsOf(must(tryImport(&kYolo, "in/data.yaml"))),
              testing::IsSupersetOf({HasSubstr("label-without-image valid/labels/gone.txt"),
                                     HasSubstr("image-without-labels valid/images/background.jpg")}));
}

TEST_F(Conversion, KeepsWhatCocoSaysOfAnObject) {
  addImage("a.jpg");
  folder.write("in/x.json", R"({
    "annotations": [{"image_id": 42, "category_id": 7, "bbox": [2, 4, 6.5, 8], "area": 30.5, "iscrowd": 1,
                     "keypoints": [4, 8, 2, 0, 0, 0], "segmentation": {"size": [16, 16], "counts": [30, 5, 221]}}],
    "info": {"images": [{"id": 1}]},
    "categories": [{"id": 7, "name": "cat", "keypoints": ["nose", "tail"]}, {"id": 9, "name": "dog"}],
    "images": [{"id": 42, "file_name": "a.jpg", "width": 16, "height": 16}]})");
  EXPECT_THAT(findingsOf(must(tryImport(&kCoco, "in", {.masks = true}))), IsEmpty());
  EXPECT_EQ(firstRecord().at("image/source_id"), FeatureValues(BytesValues{"42"}));
  EXPECT_EQ(firstRecord().at("image/object/keypoint/y"), FeatureValues(FloatValues{0.5F, 0}));
  EXPECT_THAT(must(tryExport(&kCoco, records)).warnings, IsEmpty());
  const Json coco = jsonIn(labels / "annotations/instances.json");
  EXPECT_EQ(coco["annotations"][0], Json::parse(R"({"id": 1, "image_id": 42, "category_id": 7, "bbox": [2, 4, 6.5, 8],
    "area": 30.5, "iscrowd": 1, "segmentation": {"size": [16, 16], "counts": [30, 5, 221]}, "num_keypoints": 1,
    "keypoints": [4, 8, 2, 0, 0, 0]})"));
  EXPECT_EQ(coco["categories"][0]["keypoints"], Json::array({"nose", "tail"}));
  EXPECT_EQ(coco["categories"][1]["id"], 9);
  EXPECT_THAT(must(tryExport(&kCsv, records)).warnings, Contains(HasSubstr("CSV cannot hold image/object/area")));
}

/// The expected text is what pycocotools' frPyObjects and merge give.
TEST(CocoMasks, BecomePngsThatLibpngReadsBack) {
  QImage mask(301, 200, QImage::Format_Grayscale8);  // whose rows are padded, and whose noise fills several pieces
  std::mt19937 random(3);
  for (int y = 0; y < mask.height(); ++y)
    std::generate_n(mask.scanLine(y), mask.width(), [&] { return static_cast<uchar>(y < 50 ? 0 : random()); });
  EXPECT_EQ(QImage::fromData(QByteArray::fromStdString(must(encodeMaskPng(mask)))), mask);
}

TEST(CocoMasks, AreDrawnAsPycocotoolsDrawsThem) {
  const auto runsOf = [](const std::vector<std::vector<double>>& polygons) {
    CocoMask mask;
    for (const std::vector<double>& polygon : polygons) mask.addPolygon(polygon);
    return compressedRunsOf(must(mask.draw({16, 12})));
  };
  EXPECT_EQ(runsOf({{1.2, 1.7, 12.6, 2.1, 9.3, 10.8, 2.5, 7.5}}), ">1;4L1O001O001O0000N2Ma1");
  EXPECT_EQ(runsOf({{-3, -2, 8, 1, 4, 14.5}, {6, 3, 18, 4, 15.5, 11.2}}), "0662N3Mf03TO3N4OO1O1O10O01O1O1K");
  CocoMask mask;
  mask.setRuns(std::vector<double>{30, 50, 7, 5, 100});
  EXPECT_EQ(compressedRunsOf(must(mask.draw({16, 12}))), "n0b17cNm2");
  EXPECT_THAT(errorOf(mask.draw({16, 16})), HasSubstr("cover 192 pixels"));
}

TEST_F(Conversion, ImportNeverReplacesItsSource) {
  must(tryExport(&kCsv, fixture("detection")));
  const auto before = filesIn(labels);
  Job job;
  EXPECT_THAT(errorOf(importDataset({.source = labels, .format = &kCsv, .folder = labels, .force = true}, job)),
              HasSubstr("holds the source"));
  EXPECT_TRUE(filesIn(labels) == before);
}

TEST_F(Conversion, RealCocoSurvivesTheRoundTrip) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  const fs::path source = *realData("corpus/coco/annotations/instances_val2017.json");
  must(tryImport(&kCoco, source));
  must(tryExport(&kCoco, records));
  const auto byImage = [](const Json& coco) {
    std::map<std::int64_t, std::vector<Json>> objects;
    for (const Json& each : coco["annotations"])
      objects[each["image_id"]].push_back(
          {each["id"], each["category_id"], each["bbox"], each["iscrowd"],
           each["segmentation"].is_array() ? each["segmentation"] : each["segmentation"]["counts"]});
    return objects;
  };
  const Json written = jsonIn(labels / "annotations/instances_val.json");
  EXPECT_EQ(byImage(written), byImage(jsonIn(source)));
  EXPECT_EQ(nlohmann::json(written["categories"]), nlohmann::json(jsonIn(source)["categories"]));
}

TEST_F(Conversion, RealVocGivesItsBoxes) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  TextList expected;
  for (const auto& [name, xml] : filesIn(*realData("corpus/raccoon-voc/annotations"))) {
    for (std::size_t at = 0; (at = xml.find("<bndbox>", at + 1)) != std::string::npos;) {
      expected.push_back(fs::path(name).stem().native() + ".jpg raccoon");
      for (const char* tag : {"<xmin>", "<ymin>", "<xmax>", "<ymax>"})
        expected.back() += fmt::format(" {}", std::stoi(xml.substr(xml.find(tag, at) + 6)));
    }
  }
  must(tryImport(&kVoc, *realData("corpus/raccoon-voc")));
  EXPECT_THAT(pixelBoxesIn(records), testing::UnorderedElementsAreArray(expected));
}

}  // namespace
}  // namespace rl::test
