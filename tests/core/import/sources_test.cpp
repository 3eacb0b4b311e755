// Which files of a dataset's folder an import reads, and how it puts them together.

#include "tests/core/formats/conversion_fixture.h"

namespace rl::test {
namespace {

constexpr std::string_view kYoloLine = "0 0.3125 0.5 0.375 0.5\n";  // from 2, 4 to 8, 12
constexpr std::string_view kVocOfCat = R"(<annotation><object><name>cat</name>
<bndbox><xmin>2</xmin><ymin>4</ymin><xmax>8</xmax><ymax>12</ymax></bndbox></object></annotation>)";

class ImportSources : public Conversion {
 protected:
  void put(const std::string& name, std::string_view text) const { folder.write("in/" + name, text); }

  /// a and the background b in train, and c in val.
  void addYolo(const std::string& below = "") const {
    for (const char* name : {"train/a.jpg", "train/b.jpg", "val/c.jpg"}) addImage(below + "images/" + name);
    for (const char* name : {"train/a.txt", "val/c.txt"}) put(below + "labels/" + name, kYoloLine);
  }

  const TextList yoloImages{"train a.jpg 1", "train b.jpg 0", "val c.jpg 1"};
  const std::string yaml = "train: images/train\nval: images/val\nnames: [cat]\n";
};

TEST_F(ImportSources, ABackgroundTakesNoBoxesFromPredictionsOrBackups) {
  addYolo();
  addImage("runs/detect/predict/b.jpg");
  for (const std::string place : {"runs/detect/predict/labels", "out/labels", "labels_old/train", "pred"})
    put(place + "/b.txt", kYoloLine);
  put("predictions/b.xml", kVocOfCat);
  put("found.csv", "filename,class,xmin,ymin,xmax,ymax,score\nb.jpg,cat,2,4,8,12,0.4\n");
  put("data.yaml", yaml);
  EXPECT_EQ(imagesOf("in"), yoloImages);
  EXPECT_EQ(imagesOf("in/data.yaml"), yoloImages);
  fs::remove(folder / "in/data.yaml");
  put("classes.txt", "cat");
  EXPECT_EQ(imagesOf("in"), yoloImages);
}

TEST_F(ImportSources, AnUnlabelledSplitTakesNoPredictionsEither) {
  addYolo();
  addImage("images/test/d.jpg");
  put("output/labels/d.txt", kYoloLine);
  put("data.yaml", yaml + "test: images/test");
  EXPECT_THAT(imagesOf("in"), Contains("test d.jpg 0"));
}

TEST_F(ImportSources, DarknetsListsGiveTheSplits) {
  for (const std::string name : {"a", "b", "c"}) addImage("obj/" + name + ".jpg");
  for (const std::string name : {"a", "c"}) put("obj/" + name + ".txt", kYoloLine);
  put("obj.names", "cat\n");
  put("train.txt", "data/obj/a.jpg\r\nC:\\darknet\\data\\obj\\b.jpg\r\n");
  put("valid.txt", "/content/obj/c.jpg");
  EXPECT_EQ(imagesOf("in"), yoloImages);
  EXPECT_EQ(imagesOf("in/obj.names"), yoloImages);
  EXPECT_THAT(imagesOf("in/valid.txt"), ElementsAre("val c.jpg 1"));
  fs::rename(folder / "in/valid.txt", folder / "in/test.txt");
  put("obj.data",
      "classes= 1\ntrain  = data/train.txt # all\nvalid = \"data/test.txt\"\nnames = data/obj.names\nbackup = b/");
  EXPECT_EQ(imagesOf("in"), yoloImages);
  EXPECT_EQ(imagesOf("in/obj.data"), yoloImages);
  EXPECT_THAT(pixelBoxesIn(records), Contains("c.jpg cat 2 4 8 12"));
}

TEST_F(ImportSources, TheYamlsSplitsHoldForImagesThatWereMoved) {
  put("data.yaml", "train: images/day\nval: images/night\nnames: [cat]");
  put("labels/day/a.txt", kYoloLine);
  put("labels/night/a.txt", std::string(kYoloLine) + "0 0.5 0.5 0.1 0.1");
  for (const char* name : {"day/a.jpg", "day/b.jpg", "night/a.jpg"}) folder.write(fs::path("disk") / name, photo);
  EXPECT_THAT(imagesOf("in/data.yaml", {.images = folder / "disk"}),
              ElementsAre("train a.jpg 1", "train b.jpg 0", "val a.jpg 2"));
  fs::rename(folder / "in/labels/night/a.txt", folder / "in/labels/night/c.txt");
  for (const char* name : {"a.jpg", "c.jpg"}) folder.write(fs::path("flat") / name, photo);
  EXPECT_THAT(imagesOf("in/data.yaml", {.images = folder / "flat"}), ElementsAre("train a.jpg 1", "val c.jpg 2"));
}

TEST_F(ImportSources, AYamlMayLieApartFromItsLists) {
  addYolo("pets/");
  put("pets/train.txt", "./images/train/a.jpg\n./images/train/b.jpg");
  put("pets/val.txt", "./images/val/c.jpg");
  for (const std::string path : {"../pets", "pets", "/gone/pets"}) {
    put("config/data.yaml", "path: " + path + "\ntrain: train.txt\nval: val.txt\nnames: [cat]");
    EXPECT_EQ(imagesOf("in/config/data.yaml"), yoloImages) << path;
    EXPECT_EQ(imagesOf("in"), yoloImages) << path;
  }
}

TEST_F(ImportSources, SomeOfTheLabelsGiveOnlyTheirImages) {
  addYolo();
  put("data.yaml", yaml);
  EXPECT_THAT(imagesOf("in/labels/train"), ElementsAre("train a.jpg 1", "train b.jpg 0"));
  EXPECT_THAT(imagesOf("in/labels/val/c.txt"), ElementsAre("val c.jpg 1"));
}

TEST_F(ImportSources, AFolderOfLabelsIsReadInPlaceOfThoseWithTheImages) {
  addYolo();
  put("data.yaml", yaml);
  folder.write("revised/b.txt", kYoloLine);
  imagesOf("revised", {.images = folder / "in/images"});
  EXPECT_THAT(pixelBoxesIn(records), ElementsAre("b.jpg cat 2 4 8 12"));
}

TEST_F(ImportSources, PlacesAreFoundInAnyLetterCase) {
  addYolo();
  put("data.yaml", "train: Images\\Train\nval: IMAGES/val/\nnames: [cat]");
  EXPECT_EQ(imagesOf("in"), yoloImages);
}

TEST_F(ImportSources, AClassThatWasTypedAnotherWayIsReported) {
  addImage("a.jpg");
  put("x.csv", kCsvHeader + "a.jpg,16,16,cat,2,4,8,12\na.jpg,16,16,Cat.,1,4,8,12");
  imagesOf("in");
  EXPECT_THAT(findings, ElementsAre(HasSubstr(R"("cat" and "Cat." are two classes)")));
}

TEST_F(ImportSources, ClassesWithoutNamesGetThoseOfUltralytics) {
  addYolo();
  EXPECT_EQ(imagesOf("in"), yoloImages);
  put("data.yaml", "train: images/train\nval: images/val\nnc: 2");
  EXPECT_EQ(must(tryImport({}, "in")).classes, 2U);
  EXPECT_THAT(pixelBoxesIn(records), Contains("a.jpg class_0 2 4 8 12"));
}

TEST_F(ImportSources, TheLabelsShowWhetherABlankLineIsAClass) {
  addImage("a.jpg");
  put("classes.txt", "cat\n \ndog\nfox\n");
  EXPECT_THAT(boxesOf(&kYolo, "a.txt", "1 .5 .5 1 1"), ElementsAre("a.jpg dog 0 0 16 16"));
  EXPECT_THAT(boxesOf(&kYolo, "a.txt", "3 .5 .5 1 1"), ElementsAre("a.jpg fox 0 0 16 16"));
  EXPECT_THAT(boxesOf(&kYolo, "a.txt", "2 .5 .5 1 1"), ElementsAre(HasSubstr("classes.txt: it has a blank line")));
}

TEST_F(ImportSources, OneFolderForTwoSplitsIsImportedOnce) {
  addYolo();
  put("data.yaml", "train: images/train\nval: ./images/train/\nnames: [cat]");
  EXPECT_THAT(imagesOf("in"), ElementsAre("train a.jpg 1", "train b.jpg 0"));
  put("data.yaml", "train: images\nval: images/val\ntest: images/val\nnames: [cat]");
  EXPECT_EQ(imagesOf("in"), yoloImages);
  fs::create_directory_symlink("val", folder / "in/images/test");
  put("data.yaml", yaml + "test: images/test");
  EXPECT_EQ(imagesOf("in"), yoloImages);
}

TEST_F(ImportSources, AFolderNamedForTwoSplitsServesBoth) {
  for (const char* name : {"train_val/a.jpg", "train_val/b.jpg", "train/c.jpg"}) addImage(name);
  put("train.csv", kCsvHeader + "a.jpg,16,16,cat,2,4,8,12\nc.jpg,16,16,cat,2,4,8,12");
  put("val.csv", kCsvHeader + "b.jpg,16,16,cat,2,4,8,12");
  EXPECT_THAT(imagesOf("in"), ElementsAre("train train/c.jpg 1", "train train_val/a.jpg 1", "val b.jpg 1"));
}

TEST_F(ImportSources, LabelsInAnotherFormatAreNoBackgrounds) {
  addYolo();
  for (const char* name : {"images/train/d.jpg", "images/train/e.jpg"}) addImage(name);
  put("images/train/d.xml", kVocOfCat);
  put("images/train/e.json", R"({"shapes": [{"label": "cat", "points": [[2, 4], [8, 12]]}]})");
  put("classes.txt", "dog\ncat");
  const TextList expected{"train a.jpg 1", "train b.jpg 0", "train d.jpg 1", "val c.jpg 1"};
  EXPECT_EQ(imagesOf("in"), expected);
  put("data.yaml", "train: images/train\nval: images/val\nnames: [dog, cat]");
  EXPECT_EQ(imagesOf("in/data.yaml"), expected);
  EXPECT_THAT(findings, Contains(HasSubstr("images/train/e.jpg: it is left out, since its labels are in")));
  EXPECT_THAT(pixelBoxesIn(records), Contains("d.jpg cat 2 4 8 12"));
  EXPECT_EQ(must(tryImport(&kYolo, "in")).classes, 2U);
}

TEST_F(ImportSources, AnImageOfAnotherTableIsNoBackground) {
  for (const char* name : {"a.jpg", "b.jpg", "c.jpg"}) addImage(name);
  put("train.csv", kCsvHeader + "a.jpg,16,16,cat,2,4,8,12");
  put("val.csv", kCsvHeader + "c.jpg,16,16,cat,2,4,8,12");
  EXPECT_THAT(imagesOf("in/train.csv", {.keepUnlabelled = true}), ElementsAre("train a.jpg 1", "train b.jpg 0"));
}

TEST_F(ImportSources, TwoFormatsOfTheSameLabelsMustAgree) {
  addImage("a.jpg");
  put("a.xml", kVocOfCat);
  put("all.csv", kCsvHeader + "a.jpg,16,16,cat,2,4,8,12");
  put("val_labels.csv", kCsvHeader + "a.jpg,16,16,cat,2,4,8,12");
  EXPECT_THAT(imagesOf("in"), ElementsAre("val a.jpg 1"));
  put("a.txt", "0 0.5 0.5 1 1");
  put("classes.txt", "cat");
  EXPECT_THAT(imagesOf("in"), ElementsAre(HasSubstr("a.xml and a.txt give a.jpg different boxes")));
  EXPECT_EQ(must(tryImport(&kVoc, "in")).boxes, 1U);
}

TEST_F(ImportSources, StrayFilesChangeNothingInAnyFormat) {
  for (const Format* format : kExportFormats) {
    must(tryExport(format, fixture("detection")));
    const TextList expected = imagesOf(labels);
    for (const auto& [name, text] : std::map<std::string, std::string>{{"_config.yml", "theme: minimal"},
                                                                       {"broken.yaml", "a: [1"},
                                                                       {"model.yaml", "nc: 80\nbackbone: []"},
                                                                       {"notes.json", R"({"categories": [{"id": 0}]})"},
                                                                       {"log.json", "{}\n{}"},
                                                                       {"site.xml", "<site><b>"},
                                                                       {"losses.csv", "epoch,loss\n1,0.5"},
                                                                       {"README.txt", "Version 2 of 3 4 5"}})
      folder.write(labels / name, text);
    EXPECT_EQ(imagesOf(labels), expected) << format->name;
    EXPECT_GT(expected.size(), 1U);
  }
}

TEST_F(ImportSources, ADamagedFileIsNotTakenForAStrayOne) {
  addImage("a.jpg");
  put("train.json", R"({"images": [{"id": 1, "file_name": "a.jpg"}]})");
  put("val.json", std::string(20, '\0'));
  EXPECT_THAT(imagesOf("in"), ElementsAre(HasSubstr("val.json: not valid JSON")));
}

TEST_F(ImportSources, ColumnsAreToldByTheirCells) {
  addImage("a.jpg");
  for (const char* text :
       {"a.jpg,2,4,8,12,cat", "a.jpg;cat;2;4;8;12", "a.jpg,16,16,cat,2,4,8,12", "a.jpg,2,4,8,12,cat,16,16",
        "My boxes\n\na.jpg\t2\t4\t8\t12\tcat", "TRAIN,gs://b/a.jpg,cat,0.125,0.25,,,0.5,0.75,,",
        "photo,Tier,xmin,ymin,xmax,ymax\na.jpg,cat,2,4,8,12",
        "id,filename,remarks,xmin,ymin,xmax,ymax,class_id,species\n1,a.jpg,ok,2,4,8,12,3,cat"}) {
    put("boxes.txt", text);
    imagesOf("in");
    EXPECT_THAT(pixelBoxesIn(records), ElementsAre("a.jpg cat 2 4 8 12")) << text;
  }
  EXPECT_THAT(
      boxesOf(&kCsv, "x.csv", "file,id,xmin,ymin,xmax,ymax\na.jpg,cat,1,1,2,2\na.jpg,dog,1,1,3,3\na.jpg,cat,1,1,4,4"),
      Contains("a.jpg dog 1 1 3 3"));
  for (const auto& [text, cause] : {std::pair("a.jpg,9,9,3,3,cat", "add a header"),
                                    {"a.jpg,1,2,4,8,12", "add a header"},
                                    {"file,label,x,y,w,h\na.jpg,cat,2,4,8,12", "no column for xmin"},
                                    {"file,a,b,xmin,ymin,xmax,ymax\na.jpg,cat,red,2,4,8,12", R"(in "a" or in "b")"}})
    EXPECT_THAT(boxesOf(&kCsv, "x.csv", text), ElementsAre(HasSubstr(cause))) << text;
}

TEST_F(ImportSources, ReadsTheTextFilesOfOpenImages) {
  for (const char* name : {"train/Cat/a.jpg", "train/Traffic light/a.jpg", "validation/Cat/b.jpg"}) addImage(name);
  put("train/Cat/Label/a.txt", "Cat 2.0 4.0 8.0 12.0\n");
  put("train/Traffic light/Label/a.txt", "Traffic light 1.5 4 8 12\r\n");
  put("validation/Cat/Label/b.txt", "");
  EXPECT_THAT(imagesOf("in"), ElementsAre("train a.jpg 2", "val b.jpg 0"));
  EXPECT_THAT(pixelBoxesIn(records), ElementsAre("a.jpg Cat 2 4 8 12", "a.jpg Traffic light 1.5 4 8 12"));
}

TEST_F(ImportSources, ReadsTheTablesOfOpenImages) {
  addImage("validation/0a1b.jpg");
  put("class-descriptions-boxable.csv", "/m/01yrx,Cat\n/m/0bt9lr,Dog\n");
  put("validation-annotations-human-imagelabels.csv", "ImageID,Source,LabelName,Confidence\n0a1b,v,/m/01yrx,1\n");
  const std::string row = "0a1b,xclick,/m/01yrx,1,0.125,0.5,0.25,0.75,-1,0,1,0,0\n";
  for (const std::string header : {"",
                                   "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsOccluded,IsTruncated,"
                                   "IsGroupOf,IsDepiction,IsInside\n"}) {
    put("validation-annotations-bbox.csv", header + row);
    EXPECT_THAT(imagesOf("in"), ElementsAre("val 0a1b.jpg 1"));
    EXPECT_THAT(pixelBoxesIn(records), ElementsAre("0a1b.jpg Cat 2 4 8 12"));
    EXPECT_EQ(firstRecord().at("image/object/group_of"), FeatureValues(IntValues{1}));
  }
}

TEST_F(ImportSources, RealFoldersGiveTheirBoxes) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  for (const std::string name :
       {"coco-parent-category", "coco-round-trip", "csv-without-header", "darknet", "voc-beside-a-yaml",
        "yolo-count-without-names", "yolo-lists-under-path", "yolo-predictions-nearby"}) {
    const Json splits = jsonIn(*realData("cases/conversions/" + name + ".json"));
    TextList expected;
    for (const auto& [split, images] : splits.items()) {
      for (const auto& [image, boxes] : images.items())
        expected.push_back(fmt::format("{} {} {}", split, image, boxes.get<int>()));
    }
    EXPECT_THAT(imagesOf(*realData("cases/conversions/" + name)), testing::UnorderedElementsAreArray(expected)) << name;
  }
}

}  // namespace
}  // namespace rl::test
