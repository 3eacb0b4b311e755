#include "core/image/codec.h"
#include "core/layout/known_layouts.h"
#include "core/layout/label_map_reader.h"
#include "core/layout/tfds_rewrite.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

Picture pictureOf(const DatasetPtr& dataset, std::size_t number, const PictureRequest& request = {}) {
  const RecordSource source(dataset);
  const auto reader = source.reader();
  const RecordContext context = source.contextOf(reader->read(RecordId(number), Payloads::Check));
  return loadPicture(context, AnnotationReader().read(context.example, context.layout, context.labelMaps), request);
}

void expectBoxes(const Overlay& overlay, const Json& scene) {
  ASSERT_EQ(overlay.objects.size(), scene["boxes"].size());
  for (std::size_t i = 0; i < overlay.objects.size(); ++i) {
    const Box& box = overlay.objects[i].box;
    EXPECT_THAT(std::vector({box.xmin, box.ymin, box.xmax, box.ymax}),
                testing::Pointwise(testing::FloatNear(1e-6F), scene["boxes"][i].get<std::vector<float>>()));
  }
}

TEST(Layouts, EveryWriterGivesTheBoxesThatTensorFlowReads) {
  const Json scenes = jsonIn(fixture("scenes.json"));
  const std::vector<std::array<std::string, 3>> cases{{"detection", "object-detection-api", "disc"},
                                                      {"pixels", "object-detection-api", "disc"},
                                                      {"rich", "object-detection-api", "disc"},
                                                      {"raw", "raw-pixels", "#1"},
                                                      {"tfds", "tfds", "#0"},
                                                      {"tao", "tao", "disc"},
                                                      {"unknown-xywh", "generic", "#1"},
                                                      {"unknown-yxyx", "generic", "#1"},
                                                      {"unknown-names", "generic", "disc"}};
  for (const auto& [folder, layout, firstLabel] : cases) {
    SCOPED_TRACE(folder);
    const DatasetPtr dataset = open(fixture(folder));
    EXPECT_EQ(dataset->schema->layout.name, layout);
    EXPECT_EQ(pictureOf(dataset, 0).image.pixels.size(), QSize(64, 40));
    EXPECT_EQ(pictureOf(dataset, 0).overlay.objects.at(0).label.toStdString(), firstLabel);
    EXPECT_EQ(must(layoutFromJson(layoutToJson(dataset->schema->layout))), dataset->schema->layout);
    for (std::size_t i = 0; i < scenes.size(); ++i) expectBoxes(pictureOf(dataset, i).overlay, scenes[i]);
  }
}

TEST(Layouts, AGuessedOrderIsAnnouncedAndCanBeCorrectedByAFile) {
  const DatasetPtr guessed = open(fixture("raw"));
  EXPECT_THAT(messagesOf(guessed->notices()), ElementsAre(HasSubstr("taken to be xmin, ymin, xmax, ymax")));
  const TempFolder folder;
  Layout layout = guessed->schema->layout;
  layout.boxOrder = BoxOrder::Yxyx;
  must(writeLayoutFile(folder / "layout.json", layout));
  const DatasetPtr corrected = open(fixture("raw"), {.layout = folder / "layout.json"});
  EXPECT_EQ(pictureOf(corrected, 0).overlay.objects[0].box.xmin, pictureOf(guessed, 0).overlay.objects[0].box.ymin);
  ASSERT_THROWS_WITH(open(fixture("raw"), {.layout = folder.write("bad.json", R"({"version": 1, "box": {}})")}),
                     "did you mean \"boxes\"");
  ASSERT_THROWS_WITH(open(fixture("raw"), {.layout = folder.write("new.json", R"({"version": 2})")}),
                     "version 2 is unknown");
}

TEST(Layouts, AreInferredFromMoreThanTheFirstRecords) {
  const TempFolder folder;
  std::vector<std::string> payloads(900, payloadOf({{"photo", BytesValues{bytesOf(fixture("images/plain.bmp"))}}}));
  payloads.resize(1000, payloadOf({{"bbox", FloatValues{0.1F, 0.2F, 0.5F, 0.6F}}}));
  EXPECT_THAT(open(folder.write("late.tfrecord", fileOf(payloads)))->schema->layout.boxKeys, ElementsAre("bbox"));
}

TEST(Layouts, ListsOfNumbersAreImagesOnlyIfNamedSo) {
  const TempFolder folder;
  FloatValues ramp(std::size_t{28} * 28, -0.5F);
  ramp[1] = 0.5F;
  const DatasetPtr digits =
      open(folder.write("a.tfrecord", fileOf({payloadOf({{"image_floats", ramp}, {"label", IntValues{7}}})})));
  EXPECT_EQ(pictureOf(digits, 0).image.pixels.pixel(1, 0), qRgb(255, 255, 255));
  EXPECT_EQ(pictureOf(digits, 0).image.pixels.pixel(27, 27), qRgb(0, 0, 0));
  EXPECT_THAT(pictureOf(digits, 0).overlay.imageLabels, ElementsAre("#7"));
  EXPECT_FALSE(
      open(folder.write("b.tfrecord", fileOf({payloadOf({{"image_embedding", ramp}})})))->schema->layout.hasImages());
}

TEST(Layouts, FramesFindTheirBoxesByTimestamp) {
  const Json scenes = jsonIn(fixture("scenes.json"));
  const DatasetPtr clip = open(fixture("sequence"));
  EXPECT_EQ(pictureOf(clip, 0).frames, 3);
  expectBoxes(pictureOf(clip, 0, {.frame = 0}).overlay, scenes[0]);
  EXPECT_THAT(pictureOf(clip, 0, {.frame = 1}).overlay.objects, IsEmpty());
  expectBoxes(pictureOf(clip, 0, {.frame = 2}).overlay, scenes[2]);
}

TEST(Layouts, MasksAndKeypointsLieOnTheirObjects) {
  const Overlay overlay = pictureOf(open(fixture("rich")), 2).overlay;
  const Box& box = overlay.objects.at(0).box;
  const QImage& values = overlay.instanceMasks.value().values;
  EXPECT_EQ(
      overlay.instanceMasks->labels.at(values.constScanLine(qRound(box.ymin * 48) + 1)[qRound(box.xmin * 72) + 1]),
      "bar");
  EXPECT_EQ(std::count(values.constBits(), values.constBits() + values.sizeInBytes(), 1),
            (qRound(box.width() * 72) + 1) * (qRound(box.height() * 48) + 1));
  EXPECT_EQ(overlay.keypoints.at(1).position, QPointF(box.xmax, box.ymax));
  EXPECT_TRUE(overlay.keypoints.at(1).occluded);
}

TEST(Layouts, ReadsTheThreeDialectsOfTfdsFeatures) {
  const std::string old =
      R"({"type": "x.FeaturesDict", "content": {"label": {"type": "x.ClassLabel", "content": {"num_classes": 2}}}})";
  const std::string between = Json{{"type", "x.FeaturesDict"}, {"content", Json::parse(old)["content"].dump()}}.dump();
  const std::string current = R"({"pythonClassName": "x.FeaturesDict", "featuresDict": {"features": {"label":
      {"pythonClassName": "x.ClassLabel", "classLabel": {"numClasses": "2"}}}}})";
  const std::string wrapped =
      Json{{"pythonClassName", "x.FeaturesDict"}, {"jsonFeature", {{"json", Json::parse(old)["content"].dump()}}}}
          .dump();
  for (const std::string& dialect : {old, between, current, wrapped}) {
    const TempFolder folder;
    folder.write("features.json", dialect);
    EXPECT_EQ(must(readTfdsMetadata(folder.path())).features.at(0).labelsFile, "label.labels.txt");
    EXPECT_THAT(must(rewriteTfdsFeatures(dialect, {}, {{"label.labels.txt", 39}})).json, HasSubstr("39"));
  }
}

TEST(Images, DecodeAsTensorFlowDecodesThem) {
  for (const Json& expected : jsonIn(fixture("images.json"))) {
    const QImage image = must(decodeImage(bytesOf(fixture("images") / expected["file"].get<std::string>())))
                             .pixels.convertToFormat(QImage::Format_RGB888);
    const std::string rgb(reinterpret_cast<const char*>(image.constBits()),
                          static_cast<std::size_t>(image.sizeInBytes()));
    EXPECT_TRUE(rgb == fromHex(expected["rgb"].get<std::string>())) << expected["file"];
  }
}

TEST(Images, SayWhyTheyCannotBeShown) {
  const std::string jpeg = bytesOf(fixture("images/colour.jpg"));
  EXPECT_THAT(must(decodeImage(jpeg.substr(0, jpeg.size() - 2))).warning, HasSubstr("cut short"));
  EXPECT_THAT(errorOf(decodeImage(jpeg.substr(0, 30))), HasSubstr("cut short"));
  EXPECT_THAT(errorOf(decodeImage(bytesOf(fixture("images/alpha.png")).substr(0, 60))),
              HasSubstr("damaged or cut short"));
  EXPECT_THAT(errorOf(decodeImage("nonsense")), HasSubstr("not a JPEG"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xff\xc0") + 5, 4, fromHex("f000f000"));
  EXPECT_THAT(errorOf(decodeImage(huge)), HasSubstr("limit of 268,435,456 pixels"));
}

TEST(Images, BesideTheDatasetAreNeverSoughtOutsideTheFolder) {
  const TempFolder folder;
  const fs::path inside = folder.write("set/images/a.jpg", "x");
  const fs::path outside = folder.write("secret.jpg", "x");
  fs::create_symlink(outside, folder / "set/link.jpg");
  const ImageFolder images{folder / "set"};
  for (const char* stored : {"a.jpg", "a", "C:\\data\\images\\a.jpg", "/old/place/a.jpg"})
    EXPECT_EQ(must(images.find(stored)), resolvedPath(inside));
  for (const std::string& stored : {outside.native(), std::string("../secret.jpg"), std::string("link.jpg")})
    EXPECT_FALSE(images.find(stored)) << stored;
}

std::string classesIn(const std::string& text, const std::string& file = "map.pbtxt") {
  std::string listed;
  const ParsedLabelMap parsed = must(parseLabelMap(text, file, 1));
  for (const LabelClass& each : parsed.map->classes()) listed += fmt::format("{}={};", each.id, each.title());
  return listed;
}

TEST(LabelMaps, ReadTheSameHoweverTheyAreWritten) {
  for (const char* text : {"item {\n id: 1\n name: 'cat'\n}\nitem {\n id: 2\n name: 'é dog'\n}\n",
                           "item{name:\"cat\",id:1,}\r\nitem:{id:2;name:\"\\303\\251\" \" dog\"} # two\r\n",
                           "item <id: 1 name: 'x' display_name: 'cat'>\titem: [{id: 2 name: 'é dog'}]"}) {
    EXPECT_EQ(classesIn(text), "1=cat;2=é dog;");
    EXPECT_THAT(must(parseLabelMap(text, "map.pbtxt", 1)).warnings, IsEmpty());
  }
  for (const char* text : {"cat\né dog\n",
                           "\xef\xbb\xbf"
                           "cat\r\n\r\né dog ",
                           "1:cat\n2:é dog", "cat,1\né dog,2"})
    EXPECT_EQ(classesIn(text, "labels.txt"), "1=cat;2=é dog;");
  EXPECT_EQ(classesIn("id,name\n1,cat\n2,dog", "labels.csv"), "1=cat;2=dog;");
  for (const char* text : {"names:\n  0: cat", "[\"cat\"]"})
    ASSERT_THROWS_WITH(classesIn(text, "labels.txt"), "JSON or YAML");
  EXPECT_EQ(classesIn("background\ncat", "labels.txt"), "0=background;1=cat;");
  EXPECT_EQ(classesIn("20 km/h\n30 km/h", "labels.txt"), "1=20 km/h;2=30 km/h;");
  EXPECT_EQ(classesIn(fromHex("0a07 0a03636174 1005")), "5=cat;");
  EXPECT_EQ(classesIn(fromHex("fffe 6300 6100 7400"), "labels.txt"), "1=cat;");
}

TEST(LabelMaps, WhatTheTrainerRefusesIsReadAsMeantWithAWarningAndItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"item {\n id: 1\n name: ‘cat’\n}\nitem { id: 2 name: “dog” }", "line 3: the trainer refuses curly quotes"},
      {"item { id: 1 name: 'cat' }\nitem {\n name: dog\n id: 2 }", "line 3: the trainer refuses a name without quotes"},
      {"\nitem { id: 1 name: 'cat' id: 2 name: 'dog' }", "line 2: one item holds 2 classes"},
      {"\xef\xbb\xbfitem { id: 1 name: 'cat' } item { id: 2 name: 'dog' }",
       "line 1: the file starts with a byte-order mark"},
      {"cat\ndog", "line 1: this is a plain list"},
      {"label { name: 'cat' label_id: 1 } label { name: 'dog' label_id: 2 }", "line 1: the trainer needs \"item\""},
      {"item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' colour: 'red' }",
       "line 2: the trainer refuses the unknown field \"colour\""}};
  for (const auto& [text, warning] : cases) {
    EXPECT_EQ(classesIn(text), "1=cat;2=dog;");
    EXPECT_THAT(must(parseLabelMap(text, "map.pbtxt", 1)).warnings, Contains(HasSubstr("map.pbtxt, " + warning)));
  }
  EXPECT_THAT(must(parseLabelMap("item { id: 0 name: 'cat' }", "map.pbtxt", 1)).warnings,
              ElementsAre(HasSubstr("reserved")));
  ASSERT_THROWS_WITH(classesIn("item {\n id: 1\n name: 'cat'\n"), "map.pbtxt: line");
  ASSERT_THROWS_WITH(classesIn("cat\ncaf\xe9\n", "labels.txt"), "line 2 is not UTF-8");
}

TEST(LabelMaps, RewritingKeepsKeypointsAndAnyName) {
  const LabelMapPtr map =
      must(parseLabelMap("item { id: 1 name: 'face' keypoints { id: 0 label: 'eye' } }", "map.pbtxt", 1)).map;
  std::vector<LabelClass> classes = map->classes();
  classes.push_back({2, "it's \"é\" \\ \t }"});
  const std::string text = withClasses(map, classes)->serialize();
  EXPECT_THAT(text, HasSubstr("label: \"eye\""));
  EXPECT_EQ(must(parseLabelMap(text, "map.pbtxt", 1)).map->classes(), classes);
}

}  // namespace
}  // namespace rl::test
