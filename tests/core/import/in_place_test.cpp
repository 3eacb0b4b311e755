#include <random>

#include <nlohmann/json.hpp>

#include "core/formats/format.h"
#include "core/import/import.h"
#include "core/report/record_changes.h"
#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class LabelsInPlace : public testing::Test {
 protected:
  /// Of 100 × 50 pixels.
  void writeImages(std::initializer_list<const char*> names) const {
    QImage image(100, 50, QImage::Format_RGB32);
    image.fill(Qt::gray);
    for (const char* name : names) folder.write(fs::path("set") / name, must(encodeImage(image, ImageFormat::Jpeg)));
  }

  ExportReport exportEdits(const EditedDatasetPtr& source, ExportOptions options = {}) {
    options.folder = out;
    options.force = true;
    return must(exportAs(formatOf(source->dataset()).exporter, source, options, nullptr, job));
  }

  /// A relabel, a move and a deletion in the first record, a new box in the second, and the third is dropped.
  ExportReport exportUsualEdits() {
    return exportEdits(edited(
        open(set),
        {editOf(RecordId(0), op::SetObject{.object = 0, .label = "dog"}),
         editOf(RecordId(0), op::SetObject{1, ExactBox{0.5, 0.2, 0.75, 0.6}}), editOf(RecordId(0), op::DeleteObject{2}),
         editOf(RecordId(1), op::AddObject{{0.1, 0.1, 0.3, 0.5}, "owl"}), editOf(RecordId(2), op::DropRecords())}));
  }

  /// What each image shows, by its split and name.
  static std::map<std::string, std::vector<ObjectVersion>> objectsOf(const RecordSource& source) {
    std::map<std::string, std::vector<ObjectVersion>> all;
    const auto reader = source.reader();
    for (RecordId id; id.value < source.dataset().index.size(); ++id) {
      const RecordVersion record(reader->read(id, Payloads::Check), source);
      if (!record.dropped) all[record.split + ' ' + Location(record.filename).filename().text()] = record.objects;
    }
    return all;
  }

  static EditedDatasetPtr editedAtRandom(const DatasetPtr& dataset, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Edit> edits;
    const std::vector<LabelClass>& classes = dataset->ownLabelMap->classes();
    const auto anyClass = [&] {
      return random() % 5 == 0 ? "a <new> & \"odd\", one" : classes[random() % classes.size()].title();
    };
    const auto anyBox = [&] {
      const double corner = static_cast<double>(random() % 50) / 100;
      return ExactBox{corner, corner / 2, corner + 0.25, corner + 0.4};
    };
    for (int step = 0; step < 12; ++step) {
      const RecordId id(random() % dataset->index.size());
      const std::array<Edit, 8> choices{
          editOf(id, op::SetObject{.object = 0, .label = anyClass()}),
          editOf(id, op::SetObject{0, anyBox()}),
          editOf(id, op::DeleteObject{0}),
          editOf(id, op::AddObject{anyBox(), anyClass()}),
          editOf(id, op::AddObject{anyBox(), anyClass()}),
          editOf(id, op::RegexReplace{kFilename, "([^/]*)$", "n\\1"}),
          id == RecordId(0) ? editOf(id, op::DeleteObject{1}) : editOf(id, op::DropRecords()),
          {op::Relabel{classes[random() % classes.size()].title(), step % 2 == 0 ? anyClass() : "other"}}};
      edits.push_back(choices[random() % choices.size()]);
      const auto tried = tryEdits(dataset, edits);
      if (!tried || !(*tried)->reader()->read(id, Payloads::Trust).refusal.empty()) edits.pop_back();
    }
    return edited(dataset, edits);
  }

  void expectEditsToSurvive(const fs::path& source, unsigned seed, bool keepsFiles) {
    SCOPED_TRACE(fmt::format("{}, seed {}", source.string(), seed));
    const EditedDatasetPtr wanted = editedAtRandom(open(source), seed);
    const ExportReport report = exportEdits(wanted);
    const bool isAnew = std::ranges::any_of(
        report.warnings, [](const std::string& each) { return each.find("anew") != std::string::npos; });
    EXPECT_FALSE(keepsFiles && isAnew) << report.warnings.front();
    if (isAnew) return;
    const DatasetPtr written = open(out);
    auto found = objectsOf(RecordSource(written));
    for (const auto& [name, objects] : objectsOf(*wanted)) {
      ASSERT_TRUE(found.contains(name)) << name;
      ASSERT_EQ(found[name].size(), objects.size()) << name;
      for (std::size_t i = 0; i < objects.size(); ++i) {
        EXPECT_EQ(found[name][i].title, objects[i].title) << name;
        for (const auto side : {&Box::xmin, &Box::ymin, &Box::xmax, &Box::ymax})
          EXPECT_NEAR(found[name][i].box.*side, objects[i].box.*side, 1e-4) << name;
      }
      found.erase(name);
    }
    EXPECT_EQ(found.size(), 0);
  }

  TempFolder folder;
  fs::path set = folder / "set";
  fs::path out = folder / "out";
  Job job;
};

TEST_F(LabelsInPlace, GiveTheRecordsOfAnImportAndTakeAnyEditsBack) {
  for (const Format* format : {&kCoco, &kVoc, &kYolo, &kCsv}) {
    const fs::path source = folder / format->name;
    must(exportAs(format->exporter,
                  edited(open(fixture("detection")), {{op::MoveToSplit{"val"}, RecordSet(RecordId(4))}}),
                  {.folder = source}, nullptr, job));
    const auto before = filesIn(source);
    must(importDataset({.source = source, .folder = set, .force = true}, job));
    must(exportTo(edited(open(source), {}), {.folder = out, .force = true}));
    EXPECT_EQ(payloadsIn(out / "train.tfrecord"), payloadsIn(set / "train-00000-of-00001.tfrecord"));
    EXPECT_EQ(bytesOf(out / "label_map.pbtxt"), bytesOf(set / "label_map.pbtxt"));
    exportEdits(edited(open(source), {}));
    EXPECT_EQ(filesIn(out), before);
    for (unsigned seed = 0; seed < 15; ++seed) expectEditsToSurvive(source, seed, /*keepsFiles=*/true);
    EXPECT_EQ(filesIn(source), before);
  }
}

TEST_F(LabelsInPlace, RealOnesTakeAnyEditsBack) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  for (const char* name : {"corpus/raccoon-voc", "corpus/coco", "corpus/rooms"})
    expectEditsToSurvive(*realData(name), 1, true);
  for (const FolderEntry& entry : entriesOf(*realData("cases/conversions"))) {
    for (unsigned seed = 0; seed < 4 && entry.kind == EntryKind::Folder; ++seed)
      expectEditsToSurvive(entry.location.local(), seed, false);
  }
}

TEST_F(LabelsInPlace, ANewBoxOfAResizedImageIsMeasuredLikeTheOthers) {
  writeImages({"a.jpg"});
  folder.write("set/a.json", R"({"images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}],
    "categories": [{"id": 1, "name": "cat"}],
    "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [100, 50, 90, 40]}]})");
  exportEdits(edited(open(set), {editOf(RecordId(0), op::AddObject{{0.1, 0.1, 0.3, 0.5}, "cat"})}));
  EXPECT_EQ(jsonIn(out / "a.json")["annotations"][1]["bbox"], Json({20, 10, 40, 40}));
}

TEST_F(LabelsInPlace, BoxesKeepTheirPlacesWhenTheLastSignOfResizingIsDropped) {
  writeImages({"a.jpg", "b.jpg"});
  folder.write("set/labels.csv",
               "filename,width,height,class,xmin,ymin,xmax,ymax\n"
               "a.jpg,200,100,cat,100,50,190,90\nb.jpg,200,100,cat,20,10,50,25\n");
  exportEdits(edited(open(set), {editOf(RecordId(0), op::DropRecords())}));
  EXPECT_EQ(featuresAt(RecordSource(open(out)), 0).at("image/object/bbox/xmax"), FeatureValues(FloatValues{0.25F}));
}

TEST_F(LabelsInPlace, VocListsAndMasksFollowTheirImages) {
  writeImages({"JPEGImages/a.jpg", "JPEGImages/b.jpg", "SegmentationClass/a.png", "SegmentationClass/b.png"});
  for (const std::string name : {"a", "b"})
    folder.write("set/Annotations/" + name + ".xml", "<annotation><filename>" + name + ".jpg</filename></annotation>");
  folder.write("set/ImageSets/Main/train.txt", "a\r\nb\r\n");
  exportEdits(edited(open(set), {editOf(RecordId(0), op::DropRecords()), {op::RegexReplace{kFilename, "^b", "z"}}}));
  auto files = filesIn(out);
  EXPECT_EQ(files["ImageSets/Main/train.txt"], "z\r\n");
  EXPECT_TRUE(files.contains("SegmentationClass/z.png"));
  EXPECT_FALSE(files.contains("SegmentationClass/a.png") || files.contains("SegmentationClass/b.png"));
}

TEST_F(LabelsInPlace, YoloAddsABoxInTheFormOfItsFileAndKeepsQuotes) {
  writeImages({"images/a.jpg", "images/b.jpg"});
  for (const char* name : {"set/data.yaml", "set/small.yaml"})
    folder.write(name, "train: images\nversion: '007'\nsizes: [1, \"2\"]\nnames: [cat]\n");
  folder.write("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n");
  folder.write("set/labels/b.txt", "0 0 0 1 0 1 1\n0 0 0 1 0 0 1\n");
  exportEdits(edited(open(set), {editOf(RecordId(0), op::AddObject{{0.1, 0.1, 0.3, 0.5}, "no"})}));
  EXPECT_EQ(bytesOf(out / "labels/a.txt"), "0 0.5 0.5 0.2 0.2\n1 0.2 0.3 0.2 0.4\n");
  for (const char* name : {"data.yaml", "small.yaml"})
    EXPECT_EQ(bytesOf(out / name),
              "train: images\nversion: \"007\"\nsizes: [1, \"2\"]\nnames:\n  0: \"cat\"\n  1: \"no\"\n");
}

TEST_F(LabelsInPlace, CocoStaysWholeWhereItWasNotRead) {
  writeImages({"a.jpg", "b.jpg"});
  const std::string images =
      R"("images": [{"id":1,"file_name":"a.jpg"}, {"id":2,"file_name":"b.jpg"}, {"id":3,"file_name":"gone.jpg"}])";
  folder.write("set/instances.json",
               '{' + images + R"(, "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"id": 1, "image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4]},
                    {"id": 2, "image_id": 3, "category_id": 2, "bbox": [1, 2, 3, 4]}]})");
  folder.write("set/captions.json", '{' + images + R"(, "annotations": [{"image_id": 1}, {"image_id": 2}]})");
  exportEdits(edited(
      open(set),
      {editOf(RecordId(1), op::DropRecords()), {op::Relabel{"dog", "cat"}}, {op::RegexReplace{kFilename, "^a", "z"}}}));
  EXPECT_EQ(jsonIn(out / "instances.json")["categories"].size(), 2);
  EXPECT_EQ(
      bytesOf(out / "captions.json"),
      R"({"images": [{"id":1,"file_name":"z.jpg"}, {"id":3,"file_name":"gone.jpg"}], "annotations": [{"image_id": 1}]})");
}

TEST_F(LabelsInPlace, ACsvKeepsItsMarkAndLineEndsAndSkippedDamageIsGone) {
  writeImages({"a.jpg"});
  const std::string heading =
      "\xef\xbb\xbf"
      "filename,class,xmin,ymin,xmax,ymax\r\n";
  folder.write("set/labels.csv", heading + "a.jpg,cat,1,2,3,4\r\n");
  exportEdits(edited(open(set), {{op::Relabel{"cat", "owl"}}}));
  EXPECT_EQ(bytesOf(out / "labels.csv"), heading + "a.jpg,owl,1,2,3,4\r\n");
  folder.write("set/labels.csv", heading + "a.jpg,cat,1,2,3,4\r\na.jpg,cat,one,2,3,4\r\n");
  EXPECT_EQ(exportEdits(edited(open(set), {}), {.skipDamaged = true}).skipped.size(), 1);
  EXPECT_THAT(open(out)->fileNotices, IsEmpty());
}

TEST_F(LabelsInPlace, YoloKeepsItsDigitsCommentsAndPolygons) {
  writeImages({"images/a.jpg", "images/b.jpg", "images/c.jpg"});
  folder.write("set/data.yaml",
               fmt::format("path: {}\ntrain: all.txt\nlicence: mine\nnames: [cat, dog, 'no']\n", set.string()));
  folder.write("set/all.txt", fmt::format("{0}/images/a.jpg\n./images/b.jpg\n{0}/images/c.jpg\n", set.string()));
  folder.write(
      "set/labels/a.txt",
      "# checked\n0 .1 .10 .2 .1 .2 .3\n1 0.5 0.2 0.7 0.2 0.6 0.6\n0 0 0 1 0 1 1\n2 0.10 0.1 0.2 0.1 0.2 0.3\n");
  folder.write("set/labels/c.txt", "");
  folder.write("set/README", "mine");
  EXPECT_THAT(exportUsualEdits().warnings, IsEmpty());
  auto files = filesIn(out);
  EXPECT_EQ(files["labels/a.txt"],
            "# checked\n1 .1 .10 .2 .1 .2 .3\n1 0.5 0.2 0.75 0.2 0.625 0.6\n2 0.10 0.1 0.2 0.1 0.2 0.3\n");
  EXPECT_EQ(files["labels/b.txt"], "3 0.1 0.1 0.3 0.1 0.3 0.5 0.1 0.5\n");
  EXPECT_EQ(files["all.txt"], "./images/a.jpg\n./images/b.jpg\n");
  EXPECT_EQ(files["data.yaml"],
            "train: all.txt\nlicence: mine\nnames:\n  0: \"cat\"\n  1: \"dog\"\n  2: \"no\"\n  3: \"owl\"\n");
  EXPECT_EQ(files["README"], "mine");
  EXPECT_FALSE(files.contains("images/c.jpg") || files.contains("labels/c.txt"));
  exportEdits(edited(open(set), {}), {.labelsOnly = true});
  EXPECT_FALSE(fs::exists(out / "images"));
  EXPECT_EQ(bytesOf(out / "data.yaml"), bytesOf(set / "data.yaml"));
}

TEST_F(LabelsInPlace, CocoKeepsEveryEntryThatIsNotEdited) {
  writeImages({"a.jpg", "b.jpg", "c.jpg"});
  folder.write("set/labels.json", R"({"info": {"by": "me ] }"}, "images": [
  {"id": 7, "file_name": "a.jpg", "seen": 1.50}, {"id": 8, "file_name": "b.jpg"}, {"id": 9, "file_name": "c.jpg"}],
"annotations": [
  {"id": 1, "image_id": 7, "category_id": 0, "bbox": [1.5, 2, 3, 4], "by": "me"},
  {"id": 2, "image_id": 7, "category_id": 5, "bbox": [50, 10, 20, 20], "area": 400},
  {"id": 3, "image_id": 7, "category_id": 5, "bbox": [1, 2, 3, 4]},
  {"id": 4, "image_id": 7, "category_id": 5, "bbox": [1e0, 2, 3, 4]},
  {"id": 5, "image_id": 9, "category_id": 5, "bbox": [1, 2, 3, 4]}
], "categories": [{"id": 0, "name": "cat"}, {"id": 5, "name": "dog", "colour": 3}]})");
  exportUsualEdits();
  EXPECT_EQ(bytesOf(out / "labels.json"), R"({"info": {"by": "me ] }"}, "images": [
  {"id": 7, "file_name": "a.jpg", "seen": 1.50}, {"id": 8, "file_name": "b.jpg"}],
"annotations": [
  {"id":1,"image_id":7,"category_id":5,"bbox":[1.5,2,3,4],"by":"me"},
  {"id":2,"image_id":7,"category_id":5,"bbox":[50,10,25,20],"area":500},
  {"id": 4, "image_id": 7, "category_id": 5, "bbox": [1e0, 2, 3, 4]},
  {"id":6,"image_id":8,"category_id":6,"bbox":[10,5,20,20],"area":400,"segmentation":[],"iscrowd":0}
], "categories": [{"id": 0, "name": "cat"}, {"id": 5, "name": "dog", "colour": 3}, {"id":6,"name":"owl"}]})");
}

TEST_F(LabelsInPlace, VocKeepsItsOtherElements) {
  writeImages({"a.jpg", "b.jpg", "c.jpg"});
  const auto object = [](const char* name, const char* xmax) {
    return fmt::format(
        "\n <object><name>{}</name><part><name>é</name></part><bndbox><xmin>50.0</xmin><ymin>10</ymin>"
        "<xmax>{}</xmax><ymax>30</ymax></bndbox></object>",
        name, xmax);
  };
  const std::string opening = "<?xml version=\"1.0\"?>\r\n<annotation verified=\"yes\"><!-- mine --><owner>Zoë</owner>";
  folder.write("set/a.xml",
               opening + object("cat", "60") + object("dog", "70") + object("cat", "80") + "\n</annotation>");
  for (const char* name : {"set/b.xml", "set/c.xml"}) folder.write(name, "<annotation></annotation>");
  exportUsualEdits();
  EXPECT_EQ(bytesOf(out / "a.xml"), opening + object("dog", "60") + object("dog", "75") + "\n</annotation>");
  EXPECT_EQ(featuresAt(RecordSource(open(out)), 1).at(kClassText), FeatureValues(BytesValues{"owl"}));
  EXPECT_FALSE(fs::exists(out / "c.xml"));
}

TEST_F(LabelsInPlace, CsvKeepsItsColumnsAndSeparators) {
  writeImages({"a.jpg", "b.jpg", "c.jpg"});
  folder.write("set/labels.csv",
               "by;filename;class;xmin;ymin;xmax;ymax\n\"x;y\";a.jpg;cat;1,5;2;3;4\nz;a.jpg;dog;50;10;70;30\n"
               "z;a.jpg;dog;1;2;3;4\n; b.jpg ;cat;1;2;3;4\nz;c.jpg;cat;1;2;3;4\n;a.jpg; dog ;1;2;3;4\n");
  exportUsualEdits();
  EXPECT_EQ(bytesOf(out / "labels.csv"),
            "by;filename;class;xmin;ymin;xmax;ymax\n\"x;y\";a.jpg;dog;1,5;2;3;4\nz;a.jpg;dog;50;10;75;30\n"
            ";b.jpg;cat;1;2;3;4\n;b.jpg;owl;10;5;30;25\n;a.jpg; dog ;1;2;3;4\n");
}

TEST_F(LabelsInPlace, EditsThatTheFilesCannotTakeAreWrittenAnewWithAWarning) {
  must(exportAs(kCoco.exporter, edited(open(fixture("detection")), {}), {.folder = set}, nullptr, job));
  const ExportReport report = exportEdits(edited(open(set), {{op::MoveToSplit{"val"}, RecordSet(RecordId(1))}}));
  EXPECT_THAT(report.warnings, Contains(HasSubstr("written anew")));
  EXPECT_EQ(jsonIn(out / "annotations/instances_val.json")["images"].size(), 1);
  EXPECT_THAT(errorOf(exportTo(edited(open(set), {}), {.folder = set / "more"})),
              HasSubstr("inside the dataset's folder"));
  EXPECT_FALSE(open(set)->checkNotSource(set / "annotations/instances_train.json"));
}

TEST_F(LabelsInPlace, DamageAndChangesAreReportedAndEditsAreKept) {
  writeImages({"images/a.jpg", "images/b.jpg"});
  folder.write("set/classes.txt", "cat\ndog\n");
  folder.write("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n");
  folder.write("set/labels/b.txt", "0 0.5 oops\n");
  const DatasetPtr dataset = open(set);
  EXPECT_THAT(messagesOf(dataset->fileNotices), ElementsAre(HasSubstr("file-unreadable: labels/b.txt: line 1")));
  auto workspace = must(Workspace::open(dataset, folder / "journals", job));
  must(workspace->apply(editOf(RecordId(0), op::SetObject{.object = 0, .label = "dog"}), nullptr, job));
  must(writeWorkspaceFile(folder / "work.rlens", workspace->history()));
  EXPECT_THAT(must(datasetOfWorkspaceFile(folder / "work.rlens")).inputs, ElementsAre(resolvedPath(set).text()));

  folder.write("set/labels/b.txt", "0 0.5 0.5 0.1 0.1\n");
  EXPECT_THAT(errorOf(dataset->checkUnchanged()), HasSubstr("b.txt: the file was changed"));
  workspace.reset();
  workspace = must(Workspace::open(open(set), folder / "journals", job));
  EXPECT_EQ(featuresAt(*workspace->history().source, 0).at(kClassText), FeatureValues(BytesValues{"dog"}));
}

}  // namespace
}  // namespace rl::test
