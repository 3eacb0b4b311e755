#include "core/edit/recipe/recipe.h"
#include "core/edit/renumbering.h"
#include "core/edit/resolve.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

/// Records with one, no, two and three boxes. The one without has none of their lists.
DatasetPtr fourRecords(const TempFolder& folder) {
  std::vector<std::string> payloads;
  for (const int count : {1, 0, 2, 3}) {
    Features features{{kImage, BytesValues{jpegOf(patchwork(count))}}, {kFilename, BytesValues{std::to_string(count)}}};
    std::vector<PlantedBox> boxes;
    for (int i = 0; i < count; ++i) boxes.push_back({{0.125F * static_cast<float>(i), 0.25F, 0.5F, 1}});
    if (count > 0) setBoxes(features, boxes);
    if (count > 0) features["image/object/is_crowd"] = IntValues(count, count % 2);
    payloads.push_back(payloadOf(features));
  }
  return open(folder.write("a.tfrecord", fileOf(payloads)));
}

TEST(TurnBoxes, MovesTheChosenBoxes) {
  const TempFolder folder;
  const DatasetPtr dataset = fourRecords(folder);
  const std::map<std::string, Box> expected{{"transpose", {0.25F, 0.125F, 1, 0.5F}},
                                            {"flip-x", {0.5F, 0.25F, 0.875F, 1}},
                                            {"flip-y", {0.125F, 0, 0.5F, 0.75F}},
                                            {"flip-both", {0.5F, 0, 0.875F, 0.75F}}};
  for (const auto& [how, box] : expected) {
    Features features = featuresAt(*edited(dataset, {}), 2);
    setBoxes(features, {{{0, 0.25F, 0.5F, 1}}, {box}});
    EXPECT_EQ(featuresAt(*edited(dataset, {{op::TurnBoxes{how}, {}, filter("box.xmin > 0")}}), 2), features) << how;
  }
  // Of 128 × 96 pixels, its rows 24 to 96 become its columns.
  const Features inPixels = featuresAt(*edited(dataset, {{op::TurnBoxes{"transpose-pixels"}}}), 0);
  EXPECT_EQ(inPixels.at(kXMin), FeatureValues(FloatValues{24.0F / 128}));
  EXPECT_EQ(inPixels.at(kYMax), FeatureValues(FloatValues{64.0F / 96}));
  EXPECT_THAT(errorOf(tryEdits(dataset, {{op::TurnBoxes{"spin"}}})), HasSubstr("flip-x"));
}

TEST(TakeObjects, MovesEveryListAndLosesNone) {
  const TempFolder folder;
  const DatasetPtr dataset = fourRecords(folder);
  const auto before = edited(dataset, {});
  const auto moved = edited(dataset, {{op::TakeObjects{"next"}, {}, filter("record < 3")}});
  must(writeRecipe(folder / "recipe.json", *moved));
  const auto replayed = edited(dataset, must(readRecipe(folder / "recipe.json", *dataset)).edits);
  const auto back = edited(dataset, {{op::TakeObjects{"next"}}, {op::TakeObjects{"previous"}}});
  for (std::size_t record = 0; const std::size_t owner : {1, 2, 0, 3}) {
    Features expected = featuresAt(*before, owner);
    for (const std::string& key : {kImage, kFilename}) expected[key] = featuresAt(*before, record).at(key);
    EXPECT_EQ(featuresAt(*moved, record), expected) << record;
    EXPECT_EQ(featuresAt(*replayed, record), expected) << record;
    EXPECT_EQ(featuresAt(*back, record), featuresAt(*before, record)) << record;
    ++record;
  }

  // As the journal cuts a step into files, and joins them again.
  const Edit& step = moved->steps().front()->edit;
  Edit joined = Renumbering(RecordSet({RecordId(1), RecordId(4)}))(step);
  EXPECT_EQ(joined.resolved.taken->size(), 2);
  rejoin(joined, Renumbering(RecordSet(RecordId(0)))(step));
  EXPECT_EQ(listOf(*joined.resolved.taken, &TakenObjects::lists), listOf(*step.resolved.taken, &TakenObjects::lists));
}

TEST(Picked, BoxesAreKnownByTheirPlacesThoughTheirNumbersChange) {
  const TempFolder folder;
  const DatasetPtr dataset = fourRecords(folder);
  Known known;
  known.picked = std::make_shared<Picked>(Picked{{{RecordId(3), Box{0.125F, 0.25F, 0.5F, 1}}}});
  Job job;
  EditResolver resolver(*edited(dataset, {editOf(RecordId(3), op::DeleteObject{0})}), {}, known, job);
  must(resolver.add({op::LabelObjects{"dog"}, {}, filter("box.picked")}));
  must(resolver.add({op::SetFeature{"mark", IntValues{1}}, {}, filter("picked")}));
  EXPECT_EQ(featuresAt(*resolver.result(), 3).at(kClassText), FeatureValues(BytesValues{"dog", "cat"}));
  EXPECT_TRUE(featuresAt(*resolver.result(), 3).contains("mark"));
  EXPECT_EQ(featuresAt(*resolver.result(), 2), featuresAt(*edited(dataset, {}), 2));
  EXPECT_THAT(errorOf(tryEdits(dataset, {{op::DropObjects(), {}, filter("box.picked")}})),
              HasSubstr("nothing was chosen"));
}

}  // namespace
}  // namespace rl::test
