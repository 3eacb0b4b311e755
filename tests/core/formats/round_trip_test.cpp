// What comes back from an import and an export, and what trainers make of an export.

#include "core/audit/survey/survey.h"
#include "core/formats/common/coco_mask.h"
#include "core/formats/format.h"
#include "core/image/codec.h"
#include "core/image/header.h"
#include "tests/core/formats/conversion_fixture.h"

namespace rl::test {
namespace {

class RoundTrip : public Conversion {
 protected:
  /// A black JPEG, white in `lit`.
  static std::string jpegOf(QSize size, QRect lit = {}, int orientation = 0) {
    QImage image(size, QImage::Format_RGB32);
    for (int i = 0; i < size.width() * size.height(); ++i)
      image.setPixel(i % size.width(), i / size.width(),
                     lit.contains(i % size.width(), i / size.width()) ? ~0U : 0xff000000);
    const std::string bytes = must(encodeImage(image, ImageFormat::Jpeg));
    const std::string exif =
        fromHex(fmt::format("ffe100224578696600004d4d002a0000000800010112000300000001000{}000000000000", orientation));
    return orientation == 0 ? bytes : bytes.substr(0, 2) + exif + bytes.substr(2);
  }

  void importCoco(const Json& coco, const ImportOptions& options = {}) {
    folder.write("in/x.json", coco.dump());
    must(tryImport(&kCoco, "in/x.json", options));
  }

  Json exportCoco(std::vector<Edit> edits = {}, const ExportOptions& options = {}) {
    must(tryExport(&kCoco, records, options, std::move(edits)));
    return jsonIn(labels / "annotations/instances.json");
  }

  static std::string recordOf(const std::string& name, const std::string& image, const std::vector<Box>& boxes) {
    Features features{{"image/encoded", BytesValues{image}},
                      {kFilename, BytesValues{name}},
                      {kClassText, BytesValues(boxes.size(), "cat")}};
    for (const auto& [side, member] :
         {std::pair("xmin", &Box::xmin), {"ymin", &Box::ymin}, {"xmax", &Box::xmax}, {"ymax", &Box::ymax}}) {
      FloatValues values;
      for (const Box& box : boxes) values.push_back(box.*member);
      features[std::string("image/object/bbox/") + side] = values;
    }
    return payloadOf(features);
  }

  /// On a picture of 32 × 16. The runs are pycocotools' for the pixels from 20, 2 up to 24, 6.
  Json coco = Json::parse(R"({
    "categories": [{"id": 3, "name": "cat", "supercategory": "animal"}, {"id": 8, "name": "van", "supercategory": "vehicle"}],
    "images": [{"id": 42, "file_name": "a.jpg", "width": 32, "height": 16}],
    "annotations": [
      {"id": 70, "image_id": 42, "category_id": 3, "bbox": [2, 4, 6, 8], "area": 24, "iscrowd": 0,
       "segmentation": [[2, 4, 8, 4, 2, 12], [7.25, 11, 8, 11, 8, 12]]},
      {"id": 0, "image_id": 42, "category_id": 8, "bbox": [20, 2, 4, 4], "area": 16, "iscrowd": 1,
       "segmentation": {"size": [16, 32], "counts": [322, 4, 12, 4, 12, 4, 12, 4, 138]}},
      {"id": 9, "image_id": 42, "category_id": 3, "bbox": [10, 10, 2, 2], "area": 4, "iscrowd": 0, "segmentation": []}]})");
};

TEST_F(RoundTrip, CocoComesBackWithItsIdsSupercategoriesAndSegmentations) {
  folder.write("in/a.jpg", jpegOf({32, 16}));
  coco["annotations"][0]["segmentation"][1][0] = 7.123456789012;
  for (const bool masks : {false, true}) {
    importCoco(coco, {.masks = masks});
    const Json back = exportCoco();
    for (const char* list : {"categories", "images", "annotations"}) EXPECT_EQ(back[list], coco[list]) << masks;
  }
}

TEST_F(RoundTrip, EditsKeepEachObjectsOwnIdAndOutline) {
  folder.write("in/a.jpg", jpegOf({32, 16}));
  importCoco(coco);
  const auto pixels = [](double x, double y, double width, double height) {
    return ExactBox{x / 32, y / 16, (x + width) / 32, (y + height) / 16};
  };
  const RecordId record(0);
  const Json back = exportCoco({editOf(record, op::AddObject{pixels(12, 4, 6, 8), {}, 0, 0}),
                                editOf(record, op::SetObject{0, pixels(1, 3, 8, 10)}),
                                editOf(record, op::DeleteObject{2}),
                                editOf(record, op::SetObject{1, pixels(21, 2, 4, 4)}),
                                editOf(record, op::AddObject{pixels(0, 0, 2, 3), "van"}),
                                {op::Relabel{"van", "bus"}}});
  std::vector<Json> objects;
  for (const Json& each : back["annotations"]) objects.push_back({each["id"], each["area"], each["segmentation"]});
  EXPECT_THAT(objects,
              ElementsAre(Json::parse("[70, 24, [[2, 4, 8, 4, 2, 12], [7.25, 11, 8, 11, 8, 12]]]"),
                          Json::parse(R"([0, 16, {"size": [16, 32], "counts": [338, 4, 12, 4, 12, 4, 12, 4, 122]}])"),
                          Json::parse("[71, 24, [[12, 4, 18, 4, 12, 12], [17.25, 11, 18, 11, 18, 12]]]"),
                          Json::parse("[72, 6, [[0, 0, 2, 0, 2, 3, 0, 3]]]")));
  EXPECT_EQ(back["categories"][1], Json::parse(R"({"id": 8, "name": "bus", "supercategory": "vehicle"})"));
}

TEST_F(RoundTrip, AreasAndMasksFollowAResizedImage) {
  folder.write("in/a.jpg", jpegOf({64, 32}));
  importCoco(coco, {.masks = true, .statedSizes = true});
  EXPECT_EQ(firstRecord().at("image/object/area"), FeatureValues(FloatValues{96, 64, 16}));
  const Features record = firstRecord();
  for (const std::string& mask : std::get<BytesValues>(record.at("image/object/mask")))
    EXPECT_EQ(must(probeImage(mask)), QSize(64, 32));
  const Json objects = exportCoco()["annotations"];
  EXPECT_EQ(objects[0]["segmentation"][0], Json::parse("[4, 8, 16, 8, 4, 24]"));
  CocoMask runs;
  runs.setRuns(objects[1]["segmentation"]["counts"].get<std::vector<double>>(), {64, 32});
  EXPECT_EQ(runs.bounds(), (ExactBox{40, 4, 48, 12}));
}

TEST_F(RoundTrip, TheBoxesShowWhetherAnImageWasResized) {
  const auto vanOn = [&](QSize size) {
    folder.write("in/a.jpg", jpegOf(size));
    importCoco(coco);
    return pixelBoxesIn(records).back();
  };
  EXPECT_EQ(vanOn({16, 8}), "a.jpg van 10 1 12 3");
  EXPECT_EQ(vanOn({320, 160}), "a.jpg van 200 20 240 60");
  EXPECT_EQ(vanOn({32, 20}), "a.jpg van 20 2 24 6");
  coco["images"][0].update({{"width", 4}, {"height", 2}});
  EXPECT_EQ(vanOn({32, 16}), "a.jpg van 20 2 24 6");
}

TEST_F(RoundTrip, RunsAreReadAtTheirOwnSize) {
  folder.write("in/a.jpg", jpegOf({32, 16}));
  const Json expected = coco["annotations"][1]["segmentation"];
  coco["annotations"][1]["segmentation"] = Json::parse(R"({"size": [8, 16], "counts": [81, 2, 6, 2, 37]})");
  importCoco(coco, {.masks = true});
  EXPECT_EQ(exportCoco()["annotations"][1]["segmentation"], expected);
}

TEST_F(RoundTrip, ARotatedPhotoIsRightInTheRecordAndComesBackAsItWas) {
  // Where Pillow's exif_transpose takes the box 20, 2, 24, 6 of the upright picture from, for orientations 2 to 8.
  const std::array stored{"8 2 12 6", "8 10 12 14", "20 10 24 14", "2 20 6 24",
                          "2 8 6 12", "10 8 14 12", "10 20 14 24"};
  coco["annotations"][0].update({{"num_keypoints", 1}, {"keypoints", {3, 5, 2, 0, 0, 0}}});
  for (const int other : {1, 2})
    coco["annotations"][other].update({{"num_keypoints", 0}, {"keypoints", {0, 0, 0, 0, 0, 0}}});
  for (int orientation = 2; orientation <= 8; ++orientation) {
    const std::string image = jpegOf(orientation < 5 ? QSize(32, 16) : QSize(16, 32), {}, orientation);
    folder.write("in/a.jpg", image);
    importCoco(coco, {.masks = orientation % 2 == 0});
    const TextList boxes = pixelBoxesIn(records);
    EXPECT_THAT(boxes, Contains(std::string("a.jpg van ") + stored.at(orientation - 2))) << orientation;
    EXPECT_EQ(readImageHeader(std::get<BytesValues>(firstRecord().at("image/encoded"))[0])->orientation, 1);
    const Json back = exportCoco();
    for (const char* list : {"images", "annotations"}) EXPECT_EQ(back[list], coco[list]) << orientation;
    EXPECT_EQ(bytesOf(labels / "images/a.jpg"), image);
    const fs::path first = records;
    for (const Format* format : kExportFormats) {
      must(tryExport(format, first));
      if (format == &kYolo) {
        EXPECT_THAT(bytesOf(labels / "labels/a.txt"), testing::StartsWith("0 0.15625 0.5 0.1875 0.5\n"));
      }
      must(tryImport({}, labels));
      EXPECT_EQ(pixelBoxesIn(records), boxes) << orientation << format->name;
    }
  }
}

TEST_F(RoundTrip, LabelsOnTheStoredPixelsOfARotatedPhotoStayThere) {
  folder.write("in/a.jpg", jpegOf({32, 16}, {}, 6));
  importCoco(coco);
  EXPECT_EQ(exportCoco()["annotations"], coco["annotations"]);
  EXPECT_EQ(readImageHeader(bytesOf(labels / "images/a.jpg"))->orientation, 1);

  const fs::path tagged =
      folder.write("x/x.tfrecord", fileOf({recordOf("a.jpg", jpegOf({32, 16}, {}, 6), {{0, 0, 0.25F, 0.5F}})}));
  must(tryExport(&kYolo, tagged));
  EXPECT_EQ(bytesOf(labels / "labels/a.txt"), "0 0.75 0.125 0.5 0.25\n");
}

TEST_F(RoundTrip, TheLabelMapIsOneThatTheTrainerAccepts) {
  folder.write("in/a.jpg", jpegOf({32, 16}));
  const auto classesAfter = [&](const char* first) {
    Json changed = coco;
    changed["categories"].insert(changed["categories"].begin(), Json::parse(first));
    importCoco(changed);
    const LabelMapPtr map = open(records)->schema->labelMaps.maps.at(0);
    EXPECT_THAT(labelMapFaults(*map, Profile::ObjectDetectionApi), IsEmpty());
    TextList classes;
    for (const LabelClass& each : map->classes()) classes.push_back(fmt::format("{} {}", each.id, each.name));
    return classes;
  };
  EXPECT_THAT(classesAfter(R"({"id": 0, "name": "animal", "supercategory": "none"})"), ElementsAre("3 cat", "8 van"));
  EXPECT_EQ(exportCoco()["categories"][0], Json::parse(R"({"id": 0, "name": "animal", "supercategory": "none"})"));
  EXPECT_THAT(classesAfter(R"({"id": 0, "name": "dog"})"), ElementsAre("1 dog", "4 cat", "9 van"));
  EXPECT_THAT(classesAfter(R"({"id": 1, "name": "van"})"), ElementsAre("1 van", "3 cat", "8 van (8)"));
}

TEST_F(RoundTrip, ImagesKeepTheirIdsBesideOnesThatHaveNone) {
  for (const char* name : {"a.jpg", "b.jpg"}) folder.write(std::string("in/") + name, jpegOf({32, 16}));
  importCoco(coco, {.keepUnlabelled = true});
  EXPECT_EQ(exportCoco()["images"][0]["id"], 42);
  const Json back =
      exportCoco({editOf(RecordId(1), op::SetFeature{"image/source_id", IntValues{9'007'199'254'740'993}})});
  EXPECT_EQ(back["images"][1]["id"].get<std::int64_t>(), 9'007'199'254'740'993);
}

TEST_F(RoundTrip, MergedLabelMapsGiveEveryFormatTheSameIds) {
  folder.write("two/a/label_map.pbtxt", "item {id: 1 name: 'cat'} item {id: 2 name: 'dog'}");
  folder.write("two/b/label_map.pbtxt", "item {id: 1 name: 'unused'} item {id: 2 name: 'fox'}");
  for (const auto& [place, name] : {std::pair("a", "dog"), {"b", "fox"}}) {
    Features record = featuresOf(recordOf("a.jpg", photo, {{0, 0, 1, 1}}));
    record[kClassText] = BytesValues{name};
    record[kClassId] = IntValues{2};
    folder.write(fmt::format("two/{}/x.tfrecord", place), fileOf({payloadOf(record)}));
  }
  records = folder / "two";
  Job job;
  must(exportAs(kTfRecord.exporter, edited(open(records), {}), {.folder = folder / "merged", .mergeLabels = true}, {},
                job));
  const Json back = exportCoco({}, {.mergeLabels = true});
  EXPECT_EQ(back["annotations"][1]["category_id"], 4);
  EXPECT_EQ(featuresOf(payloadsIn(folder / "merged/b/x.tfrecord")[0]).at(kClassId), FeatureValues(IntValues{4}));
  for (const Format* format : {&kVoc, &kYolo, &kCsv}) {
    must(tryExport(format, records, {.mergeLabels = true}));
    EXPECT_THAT(bytesOf(labels / "label_map.pbtxt"), HasSubstr("id: 4\n  name: 'fox'"));
  }
}

TEST_F(RoundTrip, YoloNeverTrainsOnAHeldOutSplit) {
  const auto yamlFor = [&](std::vector<SplitShare> splits) {
    must(tryExport(&kYolo, fixture("detection"), {.splits = std::move(splits), .partDuplicates = true}));
    return bytesOf(labels / "data.yaml");
  };
  EXPECT_THAT(yamlFor({{"train", 0.6}, {"val", 0.2}, {"holdout", 0.2}}),
              testing::StartsWith("train: images/train\nval: images/val\ntest: images/holdout\n"));
  EXPECT_THAT(yamlFor({{"fit", 0.7}, {"holdout", 0.3}}),
              testing::StartsWith("train: images/fit\nval: images/holdout\n"));
  EXPECT_THAT(
      yamlFor({{"train", 0.25}, {"val", 0.25}, {"test", 0.25}, {"holdout", 0.25}}),
      testing::StartsWith("train: images/train\nval: images/val\ntest: images/test\nholdout: images/holdout\n"));
  EXPECT_THAT(imagesOf(labels), Contains(testing::StartsWith("holdout ")));
}

TEST_F(RoundTrip, YoloHoldsOnlyWhatUltralyticsTrainsOn) {
  const Box sound{0.25F, 0.25F, 0.75F, 0.75F};
  const std::string gif = fromHex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b");
  const std::string cut = jpegOf({64, 64}, {5, 5, 30, 30});
  const fs::path dataset = folder.write(
      "x/x.tfrecord",
      fileOf({recordOf("boxes.jpg", photo,
                       {{0.75F, 0.75F, 0.25F, 0.25F}, sound, {0.5F, -1, 1.5F, 0.5F}, {0.5F, 0, 0.5F, 1}}),
              recordOf("drawn.gif", gif, {sound}), recordOf("saved.jfif", photo, {sound}),
              recordOf("cut.jpg", cut.substr(0, cut.size() - 40), {sound}),
              recordOf("pixels.jpg", photo, {{0, 0, 8, 12}}), recordOf("outside.jpg", photo, {{1.2F, 0, 1.4F, 1}})}));
  EXPECT_EQ(must(tryExport(&kYolo, dataset)).records, 3U);
  TextList names;
  for (const auto& [name, bytes] : filesIn(labels / "images")) names.push_back(name);
  EXPECT_THAT(names, ElementsAre("boxes.jpg", "drawn.png", "saved.jpg"));
  EXPECT_EQ(bytesOf(labels / "labels/boxes.txt"), "0 0.5 0.5 0.5 0.5\n0 0.75 0.25 0.5 0.5\n");
  EXPECT_EQ(must(probeImage(bytesOf(labels / "images/drawn.png"))), QSize(10, 10));
}

}  // namespace
}  // namespace rl::test
