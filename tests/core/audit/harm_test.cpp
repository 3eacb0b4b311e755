// Fixes and edits of objects must leave alone what was right.
#include "core/edit/fixes/fix.h"
#include "core/edit/recipe/edit_json.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

const std::string kCrowd = "image/object/is_crowd";
const std::string kTrack = "image/object/track";
const std::string kHeight = "image/height";
const Edit kSafeFixes{op::FixFindings()};

std::vector<Box> shownBoxes(const RecordSource& source, std::size_t record) {
  const auto reader = source.reader();
  AnnotationReader annotations;
  std::vector<Box> boxes;
  for (const Object& object :
       annotations.read(reader->read(RecordId(record), Payloads::Check).example, source.mainLayout(), {}).objects)
    boxes.push_back(object.box);
  return boxes;
}

Box scaledBox(const Box& box, float width, float height) {
  return {box.xmin * width, box.ymin * height, box.xmax * width, box.ymax * height};
}

/// Records with every fault that `all` mends, and with twins that differ in one thing each.
class FaultyDataset {
 public:
  enum class Units { Fractions, PixelsByMistake, PixelsByLayout };

  FaultyDataset(unsigned seed, Units units) : random_(seed), units_(units) {
    for (Features& features : data_.records) spoil(features);
    dataset_ = open(data_.write());
  }

  EditedDatasetPtr with(std::vector<Edit> edits) const {
    if (units_ == Units::PixelsByLayout) {
      Layout layout = dataset_->schema->layouts.main();
      layout.name = "custom";
      edits.insert(edits.begin(), Edit{op::SetLayout{layout}});
    }
    return edited(dataset_, std::move(edits));
  }

 private:
  bool oneIn(unsigned odds) { return random_() % odds == 0; }
  float between(float least, float most) {
    return least + (most - least) * static_cast<float>(random_() % 1000) / 1000;
  }

  void spoil(Features& features) {
    std::vector<PlantedBox> boxes;
    IntValues crowds;
    IntValues tracks;
    for (std::size_t left = 1 + random_() % 4; left > 0; --left) {
      const float reach = oneIn(3) ? 0.45F : oneIn(4) ? 1.015F : 1;
      boxes.push_back({{between(0.05F, 0.2F), between(0.05F, 0.2F), reach, between(0.3F, 0.45F)},
                       oneIn(6) ? 0 : 1,
                       oneIn(6) ? "Cat" : "cat"});
      crowds.push_back(0);
      tracks.push_back(std::ssize(tracks));
      if (!oneIn(2)) continue;
      boxes.push_back(oneIn(4) ? PlantedBox{boxes.back().box, 2, "dog"} : boxes.back());
      crowds.push_back(oneIn(3) ? 1 : 0);
      tracks.push_back(oneIn(3) ? 99 : tracks.back());
    }
    const float scale = oneIn(3) ? std::array{0.5F, 1.5F, 2.0F}[random_() % 3] : 1;
    const bool strayPixels = units_ == Units::Fractions && oneIn(4);
    for (PlantedBox& each : boxes) {
      if (units_ != Units::Fractions || (strayPixels && !oneIn(4)))
        each.box = scaledBox(each.box, 128 * scale, 96 * scale);
    }
    if (strayPixels && oneIn(2)) boxes.back().box = {0, 0, 1, 1};
    setBoxes(features, boxes);
    features[kCrowd] = oneIn(5) ? FeatureValues(FloatValues(crowds.begin(), crowds.end())) : crowds;
    features[kTrack] = tracks;
    features[kWidth] = oneIn(5) ? FeatureValues(FloatValues{128 * scale}) : IntValues{std::lround(128 * scale)};
    features[kHeight] = IntValues{std::lround(96 * scale)};
    if (oneIn(5)) features["image/format"] = BytesValues{"png"};
  }

  PlantedDataset data_{10};
  DatasetPtr dataset_;
  std::mt19937 random_;
  Units units_;
};

/// Each object's place on the picture, under all else that is said of it.
std::multimap<std::string, Box> objectsAt(const RecordSource& source, std::size_t record) {
  Features features = featuresAt(source, record);
  std::multimap<std::string, Box> objects;
  const std::vector<Box> boxes = shownBoxes(source, record);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    std::string traits = lowerAscii(std::get<BytesValues>(features[kClassText]).at(i));
    for (const std::string& key : {kCrowd, kTrack})
      visitList(features[key], [&](const auto& values) { traits += fmt::format(" {}", values.at(i)); });
    objects.emplace(traits, boxes[i]);
  }
  return objects;
}

void expectNoHarm(const RecordSource& before, const RecordSource& after, std::size_t record) {
  const auto survivors = objectsAt(after, record);
  for (const auto& [traits, box] : objectsAt(before, record)) {
    const auto [first, end] = survivors.equal_range(traits);
    ASSERT_NE(first, end) << "record " << record << " lost " << traits;
    const auto inPlace = [&, &was = box](const auto& each) { return overlapOf(each.second, was) > 0.9999F; };
    EXPECT_TRUE(box.leavesImage() || std::any_of(first, end, inPlace)) << "record " << record << " moved " << traits;
  }
}

TEST(Fixes, NoneInAllMovesASoundBoxOrLosesADistinctObject) {
  std::vector<std::vector<Edit>> trials{{kSafeFixes}, {kSafeFixes, kSafeFixes}};
  for (const CheckInfo& each : allChecks()) {
    if (safeFix(each.check)) trials.push_back({fixOf(each.check)});
  }
  for (unsigned seed = 0; seed < 30; ++seed) {
    const FaultyDataset data(seed, static_cast<FaultyDataset::Units>(seed % 3));
    const EditedDatasetPtr before = data.with({});
    for (const std::vector<Edit>& edits : trials) {
      SCOPED_TRACE(fmt::format("seed {}, {} × {}", seed, edits.size(), describe(edits[0])));
      const EditedDatasetPtr after = data.with(edits);
      for (std::size_t record = 0; record < 10; ++record) expectNoHarm(*before, *after, record);
    }
    EXPECT_LT(countOf(audit(data.with({kSafeFixes}))->tallies, Severity::Error),
              countOf(audit(before)->tallies, Severity::Error));
  }
}

TEST(Fixes, PixelsAreDividedByTheSizeThatTheyFit) {
  PlantedDataset data;
  for (Features& each : data.records) setBoxes(each, {{scaledBox(kCatBox, 128, 96)}});
  const auto state = [&](std::size_t record, std::int64_t width, std::int64_t height) {
    data.records[record][kWidth] = IntValues{width};
    data.records[record][kHeight] = IntValues{height};
  };
  setBoxes(data.records[0], {{scaledBox(kCatBox, 256, 192)}});
  state(0, 256, 192);
  state(1, 64, 48);
  setBoxes(data.records[2], {{scaledBox(kCatBox, 64, 48)}});
  state(2, 64, 48);
  const EditedDatasetPtr fixed = data.with({kSafeFixes});
  for (const std::size_t record : {0U, 1U, 2U, 3U})
    EXPECT_THAT(shownBoxes(*fixed, record), ElementsAre(kCatBox)) << record;
  EXPECT_THAT(found(fixed), ElementsAre("class-rare", "2 image-size-mismatch"));  // whose boxes fit either size
}

TEST(Fixes, ACrowdIsNoDuplicateOfThePlainBoxThatItMatches) {
  PlantedDataset data(1);
  setBoxes(data.records[0], {{kCatBox}, {kCatBox}, {kCatBox}, {{0.125F, 0.25F, 0.5F, 0.76F}}});
  data.records[0][kCrowd] = IntValues{0, 1, 1, 0};
  data.records[0]["image/object/id"] = BytesValues{"1", "2", "3", "4"};
  EXPECT_EQ(featuresAt(*data.with({kSafeFixes}), 0)[kCrowd], FeatureValues(IntValues{0, 1, 0}));
  EXPECT_EQ(featuresAt(*data.with({fixOf(Check::BoxDuplicate, Fix::DropObject)}), 0)[kCrowd],
            FeatureValues(IntValues{0, 1}));
}

/// 2,000 records of a cat and one to three dogs, of which the layout's sample sees neither 1,090 nor those just after.
PlantedDataset& fillWithMany(PlantedDataset& data) {
  data.records.resize(2000);
  for (std::size_t i = 0; i < data.records.size(); ++i) {
    std::vector<PlantedBox> boxes(2 + (i + 2) % 3, {kDogBox, 2, "dog"});
    boxes[0] = {kCatBox};
    data.records[i] = {};
    setBoxes(data.records[i], boxes);
  }
  return data;
}

DatasetPtr openAsOneFile(const PlantedDataset& data) {
  std::vector<std::string> payloads;
  for (const Features& features : data.records) payloads.push_back(payloadOf(features));
  data.folder.write("label_map.pbtxt", data.labelMap);
  return open(data.folder.write("train.tfrecord", fileOf(payloads)));
}

TEST(Lists, ThatTheSampleMissedAreJudgedByAllRecordsThatHaveThem) {
  PlantedDataset data(0);
  fillWithMany(data);
  Features& late = data.records[1090];  // with two boxes; the next has three
  late["track_ids"] = IntValues{70, 71};
  late["image/mean"] = FloatValues{3, 4};
  late["lens"] = data.records[1091]["lens"] = FloatValues{5, 6};
  late["image/object/guess"] = data.records[1091]["image/object/guess"] = FloatValues{1, 2, 3, 4, 5, 6};
  late["tips"] = FloatValues{1, 2, 3, 4};
  data.records[1091]["tips"] = FloatValues{1, 2, 3, 4, 5, 6};
  const DatasetPtr dataset = openAsOneFile(data);
  ASSERT_FALSE(dataset->hasKey("track_ids"));

  Features expected = late;
  setBoxes(expected, {{kDogBox, 2, "dog"}});
  expected["track_ids"] = IntValues{71};
  expected["tips"] = FloatValues{3, 4};
  for (const Edit& edit : {Edit{op::DeleteClass{"cat"}}, editOf(RecordId(1090), op::DeleteObject{0}),
                           Edit{op::DropObjects(), {}, filter("label = cat")}}) {
    const EditedDatasetPtr source = edited(dataset, {edit});
    EXPECT_EQ(featuresAt(*source, 1090), expected) << describe(edit);
    const Edit saved = must(editFromJson(editToJson(source->steps()[0]->edit, *dataset), *dataset));
    const EditedDataset replayed(dataset, dataset->schema, {must(makeStep(saved, dataset->schema, dataset))});
    EXPECT_EQ(featuresAt(replayed, 1090), expected) << describe(edit);
  }
  const Edit add = editOf(RecordId(1090), op::AddObject{kCatBox.as<double>(), "cat"});
  EXPECT_EQ(featuresAt(*edited(dataset, {add}), 1090)["track_ids"], FeatureValues(IntValues{70, 71, 0}));
}

TEST(Lists, UnderThePrefixThatDoNotFollowTheBoxesAreNeitherCutNorUneven) {
  PlantedDataset data(0);
  for (Features& each : fillWithMany(data).records) {
    const std::size_t boxes = sizeOf(each[kXMin]);
    each["image/object/pred/score"] = each["image/object/anchors"] = FloatValues{1, 2, 3, 4, 5, 6};
    each["image/object/reviewer"] = BytesValues{"ann"};
    each["image/object/pred/iou"] = FloatValues(boxes, 0.5F);
    IntValues corners(boxes, 1);
    corners[0] = static_cast<std::int64_t>(boxes);
    each["image/object/outline/length"] = corners;
    FloatValues outline(2 * (2 * boxes - 1));
    std::fill_n(outline.begin(), 2 * boxes, 1);
    each["image/object/outline/xy"] = outline;
  }
  const DatasetPtr dataset = openAsOneFile(data);
  EXPECT_EQ(audit(edited(dataset, {}))->tallies[Check::ListsUneven].findings, 0);
  const EditedDatasetPtr source = edited(dataset, {{op::DeleteClass{"cat"}}});
  for (const std::size_t record : {0U, 1U, 2U}) {
    Features expected = data.records[record];
    const std::size_t dogs = sizeOf(expected[kXMin]) - 1;
    setBoxes(expected, std::vector<PlantedBox>(dogs, {kDogBox, 2, "dog"}));
    expected["image/object/pred/iou"] = FloatValues(dogs, 0.5F);
    expected["image/object/outline/length"] = IntValues(dogs, 1);
    expected["image/object/outline/xy"] = FloatValues(2 * dogs);
    EXPECT_EQ(featuresAt(*source, record), expected) << record;
  }
}

}  // namespace
}  // namespace rl::test
