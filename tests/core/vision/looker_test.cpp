#include "core/vision/looker.h"

#include "core/dataset/open/open.h"
#include "core/edit/corrections.h"
#include "core/vision/features/features.h"
#include "core/vision/similar.h"
#include "tests/core/testing.h"
#include "tests/support/drawn.h"

namespace rl::test {
namespace {

using vision::Looker;
using vision::Misplacement;
using vision::SightPtr;

EditedDatasetPtr openCached(const fs::path& path, const TempFolder& cache, std::vector<Edit> edits = {}) {
  return edited(open(path, {.cacheFolder = cache / "scans"}), std::move(edits));
}

std::vector<Suspect> suspectsIn(const SightPtr& sight) {
  Job job;
  return must(findSuspects({}, {}, nullptr, job, &sight->suspects)).list;
}

std::string questionOf(const Suspect& suspect) {
  return fmt::format("{} {} {}", suspect.record.value, kSuspectKindNames[suspect.kind],
                     suspect.kind == Suspect::Kind::SpuriousBox ? suspect.label : suspect.suggestedLabel);
}

TEST(Looker, FindsOneOfEachMistakeAndFollowsEdits) {
  DrawnDataset data(64);
  const ObjectRef wrong = data.largest(Figure::House);
  const ObjectRef loose = data.largest(Figure::Car);
  const ObjectRef missing = data.largest(Figure::Balloon);
  data[wrong] = DrawnDataset::boxOf(data[wrong].box, Figure::Star);
  Box& moved = data[loose].box;
  (moved.xmin > 1 - moved.xmax ? moved.xmin : moved.xmax) +=
      (moved.xmin > 1 - moved.xmax ? -1.0F : 1.0F) * moved.width();
  const Box lost = data[missing].box;
  data.boxes[missing.record.value].erase(data.boxes[missing.record.value].begin() + missing.object);
  const Box corner{0.02F, 0.02F, 0.2F, 0.2F};
  const auto bare = std::ranges::find_if(data.boxes, [&](const auto& boxes) {
    return std::ranges::all_of(boxes, [&](const PlantedBox& each) { return iouOf(each.box, corner) == 0; });
  });
  bare->push_back(DrawnDataset::boxOf(corner, Figure::Boat));
  const auto withSpurious = bare - data.boxes.begin();
  // Copies of a mistake must not vouch for each other.
  for (int copy = 0; copy < 3; ++copy) {
    data.images.push_back(data.images[wrong.record.value].scaledToWidth(150 - copy, Qt::SmoothTransformation));
    data.boxes.push_back(data.boxes[wrong.record.value]);
  }

  const EditedDatasetPtr source = openCached(data.write(), data.folder);
  Job job;
  Looker looker({.sampleSize = 56});
  std::vector<std::size_t> left;
  const SightPtr sight =
      must(looker.run(source, job, [&](const SightPtr& soFar) { left.push_back(soFar->imagesLeft); }));
  EXPECT_THAT(left, ElementsAre(11));
  std::vector<Suspect> suspects = suspectsIn(sight);
  suspects.resize(std::min<std::size_t>(suspects.size(), 12));
  const std::vector<std::string> expected{fmt::format("{} wrong-class house", wrong.record.value),
                                          "64 wrong-class house",
                                          "65 wrong-class house",
                                          "66 wrong-class house",
                                          fmt::format("{} loose-box car", loose.record.value),
                                          fmt::format("{} missing-box balloon", missing.record.value),
                                          fmt::format("{} spurious-box boat", withSpurious)};
  ASSERT_THAT(listOf(suspects, questionOf), testing::IsSupersetOf(expected));
  EXPECT_TRUE(
      std::ranges::any_of(suspects, [&](const Suspect& each) { return !each.object && iouOf(each.box, lost) > 0.6; }));
  EXPECT_THAT(sight->misplacements, IsEmpty());
  EXPECT_LT(sight->likenessOf({wrong.record, data[wrong].box}),
            0.5 * sight->likenessOf({data.largest(Figure::Tree).record, data[data.largest(Figure::Tree)].box}));

  const std::size_t cached = filesIn(data.folder / "features").size();
  const SightPtr mended = must(
      looker.run(edited(source->sharedDataset(), {editOf(wrong.record, op::SetObject{wrong.object, {}, "house"}),
                                                  editOf(missing.record, op::AddObject{lost.as<double>(), "balloon"})}),
                 job));
  EXPECT_THAT(listOf(suspectsIn(mended), questionOf),
              testing::AllOf(Not(Contains(expected[0])), Not(Contains(expected[5])), Contains(expected[1])));
  EXPECT_EQ(mended->all[loose.record.value].seen, sight->all[loose.record.value].seen);
  EXPECT_EQ(filesIn(data.folder / "features").size(), cached);

  Job alone(1);
  const auto exactly = [](const Suspect& each) { return fmt::format("{} {}", questionOf(each), each.chance); };
  EXPECT_EQ(listOf(suspectsIn(must(Looker({.sampleSize = 56}).run(source, alone))), exactly),
            listOf(suspectsIn(sight), exactly));
}

TEST(Looker, SaysOnceThatASplitIsMisplacedAndOffersTheEdit) {
  DrawnDataset data(32);
  for (std::size_t i = 0; i < 5; ++i) data.boxes[3 * i].clear();  // which no mending changes
  const auto truth = data.boxes;
  for (std::size_t i = 0; i < 16; ++i) {
    for (PlantedBox& each : data.boxes[i]) each.box = {each.box.ymin, each.box.xmin, each.box.ymax, each.box.xmax};
  }
  std::rotate(data.boxes.begin() + 16, data.boxes.begin() + 17, data.boxes.end());
  const EditedDatasetPtr source = openCached(data.write(16), data.folder);
  Job job;
  Looker looker({});
  const SightPtr sight = must(looker.run(source, job));
  ASSERT_THAT(sight->misplacements, ElementsAre(Misplacement{"train", BoxTurn::Transpose},
                                                Misplacement{"val", Misplacement::Owner::Previous}));
  EXPECT_THAT(suspectsIn(sight), IsEmpty());

  const EditedDatasetPtr mended = edited(
      source->sharedDataset(), {editFor(sight->misplacements[0], *source), editFor(sight->misplacements[1], *source)});
  for (std::size_t i = 0; i < truth.size(); ++i) {
    Features expected = featuresAt(*source, i);
    setBoxes(expected, truth[i]);
    EXPECT_EQ(featuresAt(*mended, i), expected) << i;
  }
  const SightPtr after = must(looker.run(mended, job));
  EXPECT_THAT(after->misplacements, IsEmpty());
  EXPECT_EQ(after->suspects.judged.size(), 32);
}

TEST(Looker, CorrectsItsOwnGuessAtTheOrderAndNotTheRecords) {
  const DrawnDataset data(20);
  std::vector<std::string> payloads;
  for (std::size_t i = 0; i < data.images.size(); ++i) {
    FloatValues corners;
    for (const PlantedBox& each : data.boxes[i])
      corners.insert(corners.end(), {each.box.ymin, each.box.xmin, each.box.ymax, each.box.xmax});
    payloads.push_back(payloadOf({{"photo", BytesValues{jpegOf(data.images[i])}}, {"bbox", corners}}));
  }
  const EditedDatasetPtr source = edited(open(data.folder.write("a.tfrecord", fileOf(payloads))), {});
  ASSERT_EQ(source->mainLayout().boxOrder, BoxOrder::Xyxy);
  Job job;
  const SightPtr sight = must(Looker({}).run(source, job));
  ASSERT_THAT(sight->misplacements, ElementsAre(Misplacement{"", BoxOrder::Yxyx}));
  const EditedDatasetPtr mended = edited(source->sharedDataset(), {editFor(sight->misplacements[0], *source)});
  EXPECT_EQ(mended->mainLayout().boxOrder, BoxOrder::Yxyx);
  EXPECT_EQ(featuresAt(*mended, 0), featuresAt(*source, 0));
}

TEST(Looker, JudgesTheLabelsOfWholeImagesUnlessTheyAreNoise) {
  const TempFolder folder;
  const auto suspectsWith = [&](const std::function<std::string(std::size_t, Figure)>& labelOf) {
    std::vector<std::string> payloads;
    for (std::uint32_t seed = 1; payloads.size() < 90; ++seed) {
      const Scene scene = drawScene(seed);
      const Scene::Object& object = scene.objects.back();
      if (object.figure > Figure::Balloon) continue;
      const QImage crop = scene.image.copy(placeBox(object.box.as<double>(), scene.image.rect()).toRect())
                              .scaled(64, 64, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
      payloads.push_back(payloadOf({{kImage, BytesValues{jpegOf(crop)}},
                                    {"image/class/text", BytesValues{labelOf(payloads.size(), object.figure)}}}));
    }
    Job job;
    return must(Looker({}).run(openCached(folder.write("a.tfrecord", fileOf(payloads)), folder), job));
  };
  std::string truth;
  const std::vector<Suspect> suspects = suspectsIn(suspectsWith([&](std::size_t record, Figure figure) {
    if (record == 7) truth = kFigureNames[figure];
    return std::string(record != 7 ? kFigureNames[figure] : figure == Figure::Tree ? "car" : "tree");
  }));
  ASSERT_THAT(suspects, Not(IsEmpty()));
  EXPECT_EQ(questionOf(suspects.front()), "7 wrong-class " + truth);
  EXPECT_TRUE(suspects.front().isOfImage());

  const SightPtr ofNoise =
      suspectsWith([](std::size_t record, Figure) { return std::string(record % 2 == 0 ? "even" : "odd"); });
  EXPECT_THAT(suspectsIn(ofNoise), IsEmpty());
  EXPECT_THAT(ofNoise->suspects.warnings, ElementsAre(HasSubstr("cannot tell wrong classes")));
}

TEST(Looker, KeepsQuietWithTooFewLabelsButStillCompares) {
  const DrawnDataset data(3);
  Job job;
  const SightPtr sight = must(Looker({}).run(edited(open(data.write()), {}), job));
  EXPECT_THAT(suspectsIn(sight), IsEmpty());
  EXPECT_THAT(sight->suspects.warnings, ElementsAre(HasSubstr("too few labels")));
  const std::vector<vision::Similar> similar = must(findSimilar(*sight, {.like = {RecordId(2)}, .most = 9}));
  ASSERT_EQ(similar.size(), 3);
  EXPECT_EQ(similar.front().part.record, RecordId(2));
  for (const vision::MapPoint& point : must(layOutMap(*sight, true, job)))
    EXPECT_TRUE(QRectF(-0.01, -0.01, 1.02, 1.02).contains(point.place));
}

TEST(Features, ResolutionFollowsTheBoxesAndTilesJoinUp) {
  using vision::Framing;
  EXPECT_EQ(Framing::forBoxes({0.3F, 0.2F}).gridFor({4000, 3000}), QSize(32, 24));
  EXPECT_EQ(Framing::forBoxes({0.01F, 0.2F}).gridFor({4000, 3000}), QSize(92, 69));
  EXPECT_EQ(Framing::forBoxes({0.01F, 0.2F}).gridFor({210, 210}), QSize(30, 30));

  // Squares on both sides of the seams between three tiles.
  QImage image(80 * 14, 5 * 14, QImage::Format_RGB32);
  image.fill(Qt::white);
  const std::set<int> red{3, 24, 29, 50, 55, 77};
  for (const int column : red) QPainter(&image).fillRect(column * 14, 2 * 14, 14, 14, Qt::red);
  const TempFolder folder;
  const auto source =
      edited(open(folder.write("a.tfrecord", fileOf({payloadOf({{kImage, BytesValues{jpegOf(image)}}})}))), {});
  Job job;
  const vision::FeatureReader reader{must(vision::Backbone::load({}, job)), nullptr, {20, true}};
  const vision::Features features =
      must(reader.read(source->contextOf(source->reader()->read(RecordId(0), Payloads::Check)), job)).value();
  ASSERT_EQ(features.grid, QSize(80, 5));
  vision::Row mark = vision::Row::Zero(384);
  for (const int column : red) mark += features.patch(160 + column) - features.patch(160 + column + 2);
  for (const int column : red) {
    for (const int beside : {-1, 1})
      EXPECT_GT(mark.dot(features.patch(160 + column) - features.patch(160 + column + beside)), 0) << column;
  }
}

}  // namespace
}  // namespace rl::test
