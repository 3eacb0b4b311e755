#include "core/image/codec.h"
#include "core/layout/inference/known_layouts.h"
#include "core/layout/label_map/label_map_reader.h"
#include "core/layout/tfds/tfds_rewrite.h"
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
    EXPECT_EQ(dataset->schema->layouts.main().name, layout);
    EXPECT_EQ(pictureOf(dataset, 0).image.pixels.size(), QSize(64, 40));
    EXPECT_EQ(pictureOf(dataset, 0).overlay.objects.at(0).label.toStdString(), firstLabel);
    EXPECT_EQ(must(layoutFromJson(layoutToJson(dataset->schema->layouts.main()))), dataset->schema->layouts.main());
    for (std::size_t i = 0; i < scenes.size(); ++i) expectBoxes(pictureOf(dataset, i).overlay, scenes[i]);
  }
}

TEST(Layouts, AGuessedOrderIsAnnouncedAndCanBeCorrectedByAFile) {
  const DatasetPtr guessed = open(fixture("raw"));
  EXPECT_THAT(messagesOf(guessed->notices()), ElementsAre(HasSubstr("taken to be xmin, ymin, xmax, ymax")));
  const TempFolder folder;
  Layout layout = guessed->schema->layouts.main();
  layout.boxOrder = BoxOrder::Yxyx;
  must(writeLayoutFile(folder / "layout.json", layout));
  const DatasetPtr corrected = open(fixture("raw"), {.layout = folder / "layout.json"});
  EXPECT_EQ(pictureOf(corrected, 0).overlay.objects[0].box.xmin, pictureOf(guessed, 0).overlay.objects[0].box.ymin);
  ASSERT_THROWS_WITH(open(fixture("raw"), {.layout = folder.write("bad.json", R"({"version": 1, "box": {}})")}),
                     "did you mean \"boxes\"");
  ASSERT_THROWS_WITH(open(fixture("raw"), {.layout = folder.write("new.json", R"({"version": 3})")}),
                     "version 3 is unknown");
}

TEST(Layouts, AreInferredFromMoreThanTheFirstRecords) {
  const TempFolder folder;
  std::vector<std::string> payloads(900, payloadOf({{"photo", BytesValues{bytesOf(fixture("images/plain.bmp"))}}}));
  payloads.resize(1000, payloadOf({{"bbox", FloatValues{0.1F, 0.2F, 0.5F, 0.6F}}}));
  EXPECT_THAT(open(folder.write("late.tfrecord", fileOf(payloads)))->schema->layouts.main().boxKeys,
              ElementsAre("bbox"));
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
  EXPECT_FALSE(open(folder.write("b.tfrecord", fileOf({payloadOf({{"image_embedding", ramp}})})))
                   ->schema->layouts.main()
                   .hasImages());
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

}  // namespace
}  // namespace rl::test
