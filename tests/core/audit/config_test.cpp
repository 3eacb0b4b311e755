#include "tests/core/testing.h"
#include "tests/support/scenes.h"

namespace rl::test {
namespace {

constexpr auto kFiles = R"(label_map_path: "/elsewhere/label_map.pbtxt"
    tf_record_input_reader { input_path: "C:\\data\\train.tfrecord" })";

std::string configWith(std::string_view model, std::string_view reader) {
  return fmt::format(R"(# A comment
model {{ ssd {{ box_coder {{ unknown: [1.5, -2] none: [] kind: L2 }} {} }} }}
train_config: {{ batch_size: 8 batch_size: 4 }}
train_input_reader: {{ {} }})",
                     model, reader);
}

/// The messages of the general findings, and then the other findings.
std::vector<std::string> misfitsOf(const PlantedDataset& data, std::string_view model,
                                   const std::string& reader = kFiles) {
  data.folder.write("in/pipeline.config", configWith(model, reader));
  const FindingsPtr findings = audit(data.with());
  std::vector<std::string> lines = listed(*findings);
  std::ranges::transform(findings->survey->general, lines.begin(), &GeneralFinding::message);
  return lines;
}

TEST(TrainerConfig, ClassesAreHeldToTheHighestId) {
  PlantedDataset data;
  EXPECT_THAT(misfitsOf(data, "num_classes: 2"), IsEmpty());
  EXPECT_THAT(misfitsOf(data, "num_classes: 90"), ElementsAre(HasSubstr("num_classes is 90, but the highest id is 2")));
  EXPECT_EQ(countOf(audit(data.with())->tallies, Severity::Error), 0);
  data.labelMap = "item { id: 1 name: 'cat' } item { id: 5 name: 'dog' }";
  for (Features& each : data.records) each[kClassId] = IntValues{1, 5};
  EXPECT_THAT(misfitsOf(data, "num_classes: 2"), ElementsAre(HasSubstr("the ids go up to 5; set it to 5")));
  EXPECT_THAT(audit(data.with())->outline.causes.at(0).cause->evidence, HasSubstr("the ids have gaps"));
  EXPECT_THAT(found(data.with(), {Profile::ModelGarden}), IsEmpty());
}

TEST(TrainerConfig, ItsReaderSetsTheLimitOnBoxesAndTheFormOfKeypointsAndMasks) {
  PlantedDataset data(2);
  setBoxes(data.records[0], {{kCatBox}});
  EXPECT_THAT(misfitsOf(data, "", kFiles + std::string("max_number_of_boxes: 1")), ElementsAre("1 boxes-too-many"));
  for (Features& each : data.records)
    each["image/object/keypoint/x"] = each["image/object/keypoint/y"] = FloatValues(4, 0.5F);
  EXPECT_THAT(misfitsOf(data, "", "num_keypoints: 2"), ElementsAre("0 config-mismatch"));
  EXPECT_THAT(misfitsOf(data, "", "load_instance_masks: true"), ElementsAre(HasSubstr("the records have no masks")));
  QImage mask = patchwork(0).convertToFormat(QImage::Format_Grayscale8);
  mask.fill(0);
  for (std::size_t i = 0; i < 2; ++i)
    data.records[i]["image/object/mask"] = BytesValues(i + 1, must(encodeImage(mask, ImageFormat::Png)));
  EXPECT_THAT(misfitsOf(data, "", "load_instance_masks: true"), ElementsAre(HasSubstr("set mask_type: PNG_MASKS")));
  EXPECT_THAT(misfitsOf(data, "", "load_instance_masks: true mask_type: PNG_MASKS"), IsEmpty());
}

TEST(TrainerConfig, TheFilesThatItNamesMustBeThereAndAgree) {
  const PlantedDataset data;
  EXPECT_THAT(misfitsOf(data, "", R"(label_map_path: "PATH_TO_BE_CONFIGURED/coco.pbtxt"
                                     tf_record_input_reader { input_path: ["tr?in.*", "coco.record@10"] })"),
              ElementsAre(HasSubstr("reads \"coco.record@10\", and there is no such file"),
                          HasSubstr("coco.pbtxt\", and there is no such file")));
  data.folder.write("maps/other.pbtxt", "item { id: 2 name: 'dog' } item { id: 1 name: 'cat' }");
  EXPECT_THAT(misfitsOf(data, "", "label_map_path: 'maps/other.pbtxt'"), IsEmpty());
  data.folder.write("maps/other.pbtxt", "item { id: 1 name: 'dog' } item { id: 2 name: 'cat' }");
  EXPECT_THAT(misfitsOf(data, "", "label_map_path: 'maps/other.pbtxt'"),
              ElementsAre(HasSubstr("are not those of label_map.pbtxt")));
}

TEST(TrainerConfig, ABoxThatItsResizerShrinksUnderAPixelVanishes) {
  PlantedDataset data;
  setBoxes(data.records[2], {{kCatBox}, {{0.5F, 0, 0.5F + 3.0F / 128, 1}, 2, "dog"}});
  EXPECT_THAT(misfitsOf(data, "image_resizer { fixed_shape_resizer { height: 32 width: 64 } }"), IsEmpty());
  EXPECT_THAT(misfitsOf(data, "image_resizer { fixed_shape_resizer { height: 64 width: 32 } }"),
              ElementsAre("2 box-vanishes 1"));
  EXPECT_THAT(misfitsOf(data, "image_resizer { keep_aspect_ratio_resizer { min_dimension: 60 max_dimension: 40 } }"),
              ElementsAre("2 box-vanishes 1"));
}

TEST(TrainerConfig, OneNearbyMustNameTheDataAndABrokenOneNamesItsLine) {
  const PlantedDataset data;
  const fs::path in = data.write();
  data.folder.write("training/pipeline.config",
                    configWith("", "tf_record_input_reader { input_path: 'other.record' }"));
  EXPECT_EQ(open(in)->config, nullptr);
  const fs::path near =
      data.folder.write("training/pipeline.config", "\xef\xbb\xbf" + configWith("num_classes: 2", kFiles));
  ASSERT_NE(open(in)->config, nullptr);
  EXPECT_TRUE(open(in)->isSource(near));
  const fs::path broken = data.folder.write("in/pipeline.config", configWith("num_classes: two", ""));
  EXPECT_THAT(messagesOf(open(in)->notices()), ElementsAre(HasSubstr("pipeline.config: line 2: Expected integer")));
  EXPECT_EQ(open(in, {.config = near})->config->classes, 2);
  ASSERT_THROWS_WITH(open(in, {.config = broken}), "line 2");
}

TEST(LabelMapSearch, OneInANeighbouringFolderIsUsedIfItFitsAndTwoThatAgreeAreNoWarning) {
  PlantedDataset data;
  const std::string map = std::exchange(data.labelMap, "");
  data.folder.write("training/label_map.pbtxt", "item { id: 1 name: 'car' }");
  EXPECT_THAT(open(data.write())->schema->labelMaps.maps, IsEmpty());
  data.folder.write("annotations/label_map.pbtxt", map);
  EXPECT_THAT(messagesOf(open(data.write())->notices()),
              ElementsAre(testing::ContainsRegex("label-map-nearby: .*annotations/label_map.pbtxt is used")));
  data.labelMap = map;
  data.folder.write("in/classes.txt", "cat\ndog\n");
  EXPECT_THAT(messagesOf(open(data.write())->notices()), IsEmpty());
  data.folder.write("in/classes.txt", "dog\ncat\n");
  EXPECT_THAT(messagesOf(open(data.write())->notices()), ElementsAre(HasSubstr("label-map-ambiguous")));
}

}  // namespace
}  // namespace rl::test
