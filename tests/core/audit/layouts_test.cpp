#include "tests/app/run_rlens.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

/// One split in two files: records 0 to 7 have the keys of the Object Detection API, and 8 to 15 those of TFDS.
class MixedLayouts : public testing::Test {
 protected:
  MixedLayouts() {
    data.labelMap.clear();
    for (unsigned i = 0; i < 8; ++i) {
      others.push_back({{"image", BytesValues{jpegOf(patchwork(50 + i))}},
                        {"image/source_id", IntValues{i}},  // text, in the other layout
                        {"objects/bbox", FloatValues{0.25F, 0.125F, 0.75F, 0.5F, 0.125F, 0.5F, 0.5F, 0.875F}},
                        {"objects/label", IntValues{0, 1}},
                        {"objects/area", IntValues{9, 9}}});
    }
  }

  fs::path write() const {
    std::vector<std::string> payloads;
    for (const Features& features : others) payloads.push_back(payloadOf(features));
    data.folder.write("in/train2/train.tfrecord", fileOf(payloads));
    return data.write();
  }

  PlantedDataset data;
  std::vector<Features> others;
};

TEST_F(MixedLayouts, DifferingKeysAreNoFinding) {
  EXPECT_THAT(found(edited(open(write()), {})), IsEmpty());
}

TEST_F(MixedLayouts, EachFileIsJudgedByItsOwnKeys) {
  setBoxes(data.records[1], {{kCatBox, 0}});
  data.records[2].erase(kFilename);
  others[1]["objects/bbox"] = FloatValues{0.75F, 0.125F, 0.25F, 0.5F, 0.125F, 0.5F, 0.5F, 0.875F};
  others[2].erase("objects/area");
  others[3]["objects/area"] = FloatValues{9, 9};
  others[4]["image"] = BytesValues{""};
  others[5]["image"] = data.records[5][kImage];
  const FindingsPtr findings = audit(edited(open(write()), {}));
  EXPECT_THAT(listed(*findings),
              ElementsAre("1 label-zero 0", "2 feature-missing", "9 box-inverted 0", "10 feature-missing",
                          "11 feature-type", "12 image-missing", "13 image-duplicate 5"));
  EXPECT_THAT(wordsFor(*findings, 9), HasSubstr("ymin 0.75 above ymax 0.25"));
  EXPECT_THAT(wordsFor(*findings, 11), HasSubstr("\"objects/area\" holds float where 6 records have int64"));
}

TEST_F(MixedLayouts, RawPixelsBesideImageFilesAreNotUndecodable) {
  for (unsigned i = 0; i < others.size(); ++i) {
    const QImage image = patchwork(50 + i).convertToFormat(QImage::Format_RGB888);
    others[i] = {{"image_raw", BytesValues{std::string(image.constBits(), image.constBits() + image.sizeInBytes())}},
                 {"width", IntValues{128}},
                 {"height", IntValues{96}}};
  }
  const auto source = edited(open(write()), {});
  ASSERT_EQ(source->schema()->layouts.all().size(), 2);
  EXPECT_THAT(found(source), IsEmpty());
}

TEST_F(MixedLayouts, ALabelMapIsHeldToTheTrainerOfItsOwnFiles) {
  data.labelMap = PlantedDataset(0).labelMap;
  data.folder.write("in/train2/label_map.pbtxt", "item { id: 0 name: 'cat' }\nitem { id: 1 name: 'dog' }\n");
  EXPECT_THAT(found(edited(open(write()), {})), IsEmpty());
  EXPECT_THAT(found(edited(open(write()), {}), {Profile::ObjectDetectionApi}), Contains("label-map-invalid"));
}

TEST_F(MixedLayouts, TheCommandsReadBoth) {
  const Json info = rlens({"info", write(), "--json"}).json();
  ASSERT_EQ(info["layouts"].size(), 2);
  EXPECT_EQ(info["layout"], info["layouts"][0]);
  const auto layoutOf = [&](int file) { return info["layouts"][info["files"][file]["layout"].get<std::size_t>()]; };
  EXPECT_EQ(layoutOf(0)["name"], "object-detection-api");
  EXPECT_EQ(layoutOf(1)["image"], "image");
  EXPECT_THAT(rlens({"info", write()}).out, testing::AllOf(HasSubstr("layout 1\n"), HasSubstr("Layout 1: ")));
  EXPECT_EQ(rlens({"stats", write(), "--json"}).json()["boxes"], 32);
  const std::vector<Json> shown = rlens({"show", write()}).lines();
  EXPECT_EQ(shown.at(8)["objects"][1]["box"], shown.at(0)["objects"][1]["box"]);
  const Json spec = rlens({"spec", write()}).json()["features"];
  EXPECT_EQ(spec["objects/label"]["kind"], "varlen");
  EXPECT_EQ(spec[kClassId]["kind"], "varlen");
  EXPECT_THAT(rlens({"spec", write(), "--python"}).out, HasSubstr("tf.concat([example[\"boxes\"], tf.stack("));
}

}  // namespace
}  // namespace rl::test
