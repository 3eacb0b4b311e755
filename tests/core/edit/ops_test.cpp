#include "core/edit/preview.h"
#include "core/edit/recipe/recipe.h"
#include "core/image/codec.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::string mapAfter(const EditedDatasetPtr& source) {
  std::string listed;
  for (const LabelClass& each : source->schema()->labelMaps.maps.at(0)->classes())
    listed += fmt::format("{}={};", each.id, each.name);
  return listed;
}

/// One of a fixture's records after one edit by hand.
Features afterHandEdit(const std::string& name, std::size_t record, Op op) {
  return featuresAt(*edited(open(fixture(name)), {editOf(RecordId(record), std::move(op))}), record);
}

TEST(RegexReplace, GivesWhatTensorFlowGives) {
  const TempFolder folder;
  const Json table = jsonIn(fixture("replacements.json"));
  BytesValues texts;
  for (const Json& pair : table[0]["results"]) texts.push_back(pair[0]);
  const DatasetPtr dataset = open(folder.write("x.tfrecord", fileOf({payloadOf({{"s", texts}})})));
  for (const Json& row : table) {
    BytesValues expected;
    for (const Json& pair : row["results"]) expected.push_back(pair[1]);
    EXPECT_EQ(featuresAt(*edited(dataset, {{op::RegexReplace{"s", row["pattern"], row["rewrite"], row["global"]}}}), 0)
                  .at("s"),
              FeatureValues(expected))
        << row;
  }
  for (const char* rewrite : {"\\9", "x\\ny", "x\\"})
    EXPECT_THAT(errorOf(tryEdits(dataset, {{op::RegexReplace{"s", "a", rewrite}}})), HasSubstr("rewrite"));
}

TEST(RegexReplace, FlagsTheRecordsThatMatched) {
  const auto source =
      edited(open(fixture("detection")), {{op::RegexReplace{kFilename, "_data_augmentation", "", true, "augmented"}}});
  EXPECT_EQ(featuresAt(*source, 1).at(kFilename), FeatureValues(BytesValues{"scene_1.jpg"}));
  EXPECT_EQ(featuresAt(*source, 1).at("augmented"), FeatureValues(IntValues{1}));
  EXPECT_EQ(featuresAt(*source, 0).at("augmented"), FeatureValues(IntValues{0}));
}

// Record 1 holds block (2), bar (3) and disc (1).
TEST(Classes, TextIdAndLabelMapChangeTogether) {
  struct Case {
    Edit edit;
    BytesValues texts;
    IntValues ids;
    std::string map;
  };
  const std::vector<Case> cases{
      {{op::Relabel{"bar", "rod"}}, {"block", "rod", "disc"}, {2, 3, 1}, "1=disc;2=block;3=rod;"},
      {{op::Relabel{"#3", "disc"}}, {"block", "disc", "disc"}, {2, 1, 1}, "1=disc;2=block;"},
      {{op::Relabel{"bar", "rod"}, {}, filter("boxes = 3")},
       {"block", "rod", "disc"},
       {2, 4, 1},
       "1=disc;2=block;3=bar;4=rod;"},
      {{op::RegexReplace{"", "^b.*", "b"}}, {"b", "b", "disc"}, {3, 3, 1}, "1=disc;3=b;"},
      {{op::RegexReplace{kClassText, "$", "s"}}, {"blocks", "bars", "discs"}, {2, 3, 1}, "1=discs;2=blocks;3=bars;"},
      {{op::Renumber{{{"disc", 2}, {"block", 1}}}}, {"block", "bar", "disc"}, {1, 3, 2}, "2=disc;1=block;3=bar;"},
      {{op::DeleteClass{"bar"}}, {"block", "disc"}, {2, 1}, "1=disc;2=block;"},
      {editOf(RecordId(1), op::SetObject{0, {}, "ring"}),
       {"ring", "bar", "disc"},
       {4, 3, 1},
       "1=disc;2=block;3=bar;4=ring;"}};
  for (const Case& each : cases) {
    SCOPED_TRACE(describe(each.edit));
    const auto source = edited(open(fixture("detection")), {each.edit});
    EXPECT_EQ(featuresAt(*source, 1).at(kClassText), FeatureValues(each.texts));
    EXPECT_EQ(featuresAt(*source, 1).at(kClassId), FeatureValues(each.ids));
    EXPECT_EQ(mapAfter(source), each.map);
  }
  EXPECT_THAT(errorOf(tryEdits(open(fixture("detection")), {{op::Renumber{{{"disc", 2}}}}})),
              HasSubstr("two classes would have the id 2"));
}

TEST(Classes, WithoutALabelMapIdsComeFromTheData) {
  const auto merged = edited(open(fixture("pixels")), {{op::Relabel{"bar", "disc"}}});
  EXPECT_EQ(featuresAt(*merged, 1).at(kClassId), FeatureValues(IntValues{2, 1, 1}));
  EXPECT_EQ(mapAfter(merged), "1=disc;2=block;");
  const auto named =
      edited(open(fixture("raw")), {{op::Relabel{"#2", "block"}}, editOf(RecordId(1), op::SetObject{1, {}, "ring"})});
  EXPECT_EQ(featuresAt(*named, 1).at("labels"), FeatureValues(IntValues{2, 4, 1}));
  EXPECT_EQ(mapAfter(named), "2=block;4=ring;");
}

TEST(Objects, DeletingOneKeepsEveryListInStep) {
  const Features before = featuresAt(*edited(open(fixture("rich")), {}), 1);
  const Features after = afterHandEdit("rich", 1, op::DeleteObject{1});
  const auto masks = std::get<BytesValues>(before.at("image/object/mask"));
  const auto xs = std::get<FloatValues>(before.at("image/object/keypoint/x"));
  EXPECT_EQ(after.at("image/object/mask"), FeatureValues(BytesValues{masks[0], masks[2]}));
  EXPECT_EQ(after.at("image/object/keypoint/x"), FeatureValues(FloatValues{xs[0], xs[1], xs[4], xs[5]}));
  EXPECT_EQ(after.at("image/object/is_crowd"), FeatureValues(IntValues{0, 0}));
  EXPECT_EQ(after.at("image/object/densepose/num"), FeatureValues(IntValues{0, 2}));
  EXPECT_EQ(after.at("image/object/densepose/u"), FeatureValues(FloatValues{2, 2}));
  EXPECT_EQ(after.at("team/confidence"), FeatureValues(FloatValues{0.5, 2.5}));
  EXPECT_EQ(after.at("team/note"), before.at("team/note"));

  const Features tfds = afterHandEdit("tfds", 1, op::DeleteObject{1});
  EXPECT_EQ(tfds.at("objects/outline/ragged_row_lengths_0"), FeatureValues(IntValues{1, 3}));
  EXPECT_EQ(tfds.at("objects/outline/ragged_flat_values"), FeatureValues(FloatValues{0, 2, 2, 2}));
  EXPECT_EQ(afterHandEdit("raw", 1, op::DeleteObject{1}).at("objects_number"), FeatureValues(IntValues{2}));
}

// Record 3 is 64 × 40 and has no object keys at all.
TEST(Objects, AreAddedInTheLayoutsOwnOrderAndUnits) {
  const ExactBox box{0.25, 0.1, 0.5, 0.6};
  EXPECT_EQ(afterHandEdit("pixels", 3, op::AddObject{box, "bar"}).at("image/object/bbox/ymax"),
            FeatureValues(FloatValues{24}));
  EXPECT_EQ(afterHandEdit("tfds", 3, op::AddObject{box, "#1"}).at("objects/bbox"),
            FeatureValues(FloatValues{0.1F, 0.25F, 0.6F, 0.5F}));
  EXPECT_EQ(afterHandEdit("unknown-xywh", 3, op::AddObject{box, "#1"}).at("rects"),
            FeatureValues(IntValues{16, 4, 16, 20}));
  const Features rich = afterHandEdit("rich", 3, op::AddObject{box, "bar"});
  EXPECT_EQ(rich.at(kClassId), FeatureValues(IntValues{3}));
  EXPECT_EQ(rich.at("image/object/area"), FeatureValues(FloatValues{320}));
  EXPECT_EQ(rich.at("image/object/keypoint/visibility"), FeatureValues(IntValues{0, 0}));
  EXPECT_EQ(must(probeImage(std::get<BytesValues>(rich.at("image/object/mask")).at(0))), QSize(64, 40));
  const Features copied = afterHandEdit("tfds", 0, op::AddObject{.box = box, .copyOf = 1});
  EXPECT_EQ(copied.at("objects/outline/ragged_flat_values"), FeatureValues(FloatValues{0, 1, 1, 1, 1}));
}

TEST(Objects, ResizingRewritesOnlyTheSideThatMoved) {
  const Json stored = jsonIn(fixture("scenes.json"))[2]["boxes"][0];
  const Features after = afterHandEdit("pixels", 2, op::SetObject{0, ExactBox{stored[0], stored[1], 1, stored[3]}});
  EXPECT_THAT(changedKeys(payloadsIn(fixture("pixels/train.tfrecord"))[2], payloadOf(after)),
              ElementsAre("image/object/bbox/xmax"));
  EXPECT_EQ(after.at("image/object/bbox/xmax"), FeatureValues(FloatValues{72}));
}

TEST(Objects, AListThatCannotBeKeptInStepRefusesTheEditWhole) {
  const auto source =
      edited(open(fixture("rich")), {editOf(RecordId(1), op::SetFeature{"image/object/is_crowd", IntValues{0, 0}}),
                                     editOf(RecordId(1), op::DeleteObject{0})});
  const auto reader = source->reader();
  const Record& record = reader->read(RecordId(1), Payloads::Check);
  EXPECT_THAT(record.refusal, HasSubstr("\"image/object/is_crowd\" has 2 values for 3 boxes"));
  EXPECT_EQ(record.example.find("image/object/bbox/xmin")->size(), 3);
  EXPECT_THAT(errorOf(exportTo(source, {.dryRun = true})), HasSubstr("record 1"));
}

TEST(Objects, AFilterChoosesWhichToDrop) {
  EXPECT_EQ(featuresAt(*edited(open(fixture("rich")), {{op::DropObjects(), {}, filter("not label = block")}}), 4)
                .at(kClassId),
            FeatureValues(IntValues{2, 2}));
}

TEST(Objects, InASequenceAreEditedInTheirOwnStep) {
  const auto source = edited(open(fixture("sequence")), {editOf(RecordId(0), op::DeleteObject{1}),
                                                         editOf(RecordId(0), op::AddObject{{0, 0, 1, 1}, "disc", 2})});
  std::string payload;
  source->reader()->read(RecordId(0), Payloads::Check).example.serialize(payload);
  reference::SequenceExample clip;
  ASSERT_TRUE(clip.ParseFromString(payload));
  const auto& labels = clip.feature_lists().feature_list().at("region/label/string");
  EXPECT_EQ(valuesOf(labels.feature(0)), FeatureValues(BytesValues{"bar", "disc"}));
  EXPECT_EQ(valuesOf(labels.feature(1)), FeatureValues(BytesValues{"block"}));
}

TEST(Preview, CountsMatchesAndNewCollisions) {
  const auto source = edited(open(fixture("detection")), {});
  Job job;
  const auto preview = [&](const Edit& edit) {
    return must(previewStep(source, edited(source->sharedDataset(), {edit})->steps()[0], 1, job));
  };
  const EditPreview harmless = preview({op::RegexReplace{kFilename, "_data_augmentation", ""}});
  EXPECT_EQ(harmless.matches, 2);
  EXPECT_EQ(harmless.collisions, 0);
  EXPECT_EQ(harmless.rows.at(0).change.after, "\"scene_1.jpg\"");
  EXPECT_EQ(preview({op::RegexReplace{kFilename, "[14]_data_augmentation", "0"}}).collisions, 3);
  EXPECT_EQ(preview({op::CastFeature{kFilename, FeatureKind::Int64}}).refusals, 6);
}

TEST(Preview, CountsRecordsThatHadNoNameAndGetTheSameOne) {
  const DatasetPtr dataset = open(fixture("detection"));
  const Edit blank{op::SetFeature{kFilename, BytesValues{""}}};
  const Edit name{op::SetFeature{kFilename, BytesValues{"a.jpg"}}};
  Job job;
  const StepPtr step = edited(dataset, {blank, name})->steps()[1];
  EXPECT_EQ(must(previewStep(edited(dataset, {blank}), step, 1, job)).collisions, 6);
}

}  // namespace
}  // namespace rl::test
