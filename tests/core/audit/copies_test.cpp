// Which pictures are copies, what fixes and splits do with them, and images that are too large to decode.
#include <numeric>

#include "core/audit/copies/copy_finder.h"
#include "core/edit/resolve.h"
#include "core/export/splitting.h"
#include "core/image/plane.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

/// One view from a fixed camera, 512 × 384, with a small thing in it.
QImage cameraFrame(QPoint thing, const QColor& colour = Qt::white) {
  QImage image = patchwork(1).scaled(512, 384, {}, Qt::SmoothTransformation);
  QPainter painter(&image);
  painter.fillRect(QRect(thing - QPoint(3, 3), QSize(18, 18)), Qt::black);
  painter.fillRect(QRect(thing, QSize(12, 12)), colour);
  return image;
}

void setImage(Features& features, const QImage& image, int quality = 90) {
  features[kImage] = BytesValues{jpegOf(image, quality)};
  features[kWidth] = IntValues{image.width()};
  features["image/height"] = IntValues{image.height()};
}

std::vector<std::string> repeatsIn(const EditedDatasetPtr& source) {
  std::vector<std::string> lines = found(source);
  std::erase_if(lines, [](const std::string& line) {
    return line.find("image-near-duplicate") == std::string::npos && line.find("split-leak") == std::string::npos;
  });
  return lines;
}

std::vector<std::uint32_t> droppedIn(const EditedDatasetPtr& source) {
  Job job;
  std::vector<std::uint32_t> numbers;
  for (const RecordId id : must(findDropped(*source, nullptr, job)).toVector()) numbers.push_back(id.value);
  return numbers;
}

TEST(Copies, OneMovedThingTellsFramesApartAndResizingDoesNot) {
  PlantedDataset data(14, 2);
  const auto frame = [](int i) { return cameraFrame({20 + 28 * i, 30 + 20 * i}); };
  for (int i = 0; i < 16; ++i) setImage(data.records[static_cast<std::size_t>(i)], frame(i));
  setImage(data.records[9], frame(2), 25);
  setImage(data.records[10], frame(3).scaled(171, 128, {}, Qt::SmoothTransformation), 60);
  setImage(data.records[11], frame(4).scaled(416, 416, {}, Qt::SmoothTransformation), 75);
  const ChannelPlane luma = planeOf({frame(5)}, Channel::Luma, {512, 384});
  setImage(data.records[12], QImage(luma.levels.data(), 512, 384, QImage::Format_Grayscale8));
  setImage(data.records[15], frame(6).scaled(256, 192, {}, Qt::SmoothTransformation), 40);
  EXPECT_THAT(repeatsIn(data.with()),
              ElementsAre("6 split-leak 15", "9 image-near-duplicate 2", "10 image-near-duplicate 3",
                          "11 image-near-duplicate 4", "12 image-near-duplicate 5"));
}

TEST(Copies, AreFoundThoughResizingSkippedPixels) {
  PlantedDataset data(2);
  QImage fence = cameraFrame({100, 100});
  for (int x = 200; x < 400; x += 13) QPainter(&fence).fillRect(x, 50, 1, 200, Qt::white);
  setImage(data.records[0], fence);
  setImage(data.records[1], fence.scaled(128, 96, {}, Qt::FastTransformation));
  EXPECT_THAT(repeatsIn(data.with()), ElementsAre("1 image-near-duplicate 0"));
}

TEST(Copies, AChangeOfColourAloneTellsFramesApart) {
  PlantedDataset data(2);
  setImage(data.records[0], cameraFrame({100, 100}, QColor(255, 0, 0)));
  setImage(data.records[1], cameraFrame({100, 100}, QColor(0, 130, 0)));
  EXPECT_THAT(repeatsIn(data.with()), IsEmpty());
}

TEST(Copies, ASlowChangeDoesNotLinkItsFirstFrameToItsLast) {
  PlantedDataset data(40);
  for (int i = 0; i < 40; ++i)
    setImage(data.records[static_cast<std::size_t>(i)], cameraFrame({100, 100}, QColor(4 * i, 4 * i, 4 * i)));
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(findings->lookalikesOf(RecordId(0)), Contains(RecordId(1)));
  EXPECT_THAT(findings->lookalikesOf(RecordId(0)), Not(Contains(RecordId(20))));
}

TEST(Copies, AmongThousandsOfFramesEachIsComparedWithABoundedNumber) {
  constexpr std::size_t kFrames = 6000;
  constexpr std::size_t kCopies = 50;
  std::mt19937 random(3);
  const QImage view = patchwork(1).scaled(256, 256);
  std::vector<Sketch> sketches(kFrames, Sketch(DecodedImage{view, ImageFormat::Raw, view.size()}));
  for (Sketch& sketch : sketches) {
    for (int thing = 0; thing < 2; ++thing) sketch.levels[random() % Sketch::kCells] ^= 0x80;
  }
  for (std::size_t i = 0; i < kCopies; ++i) {
    Sketch copy = sketches[i * 100];
    for (std::uint8_t& level : copy.levels)
      level = static_cast<std::uint8_t>(std::clamp(level + static_cast<int>(random() % 5) - 2, 0, 255));
    sketches.push_back(copy);
  }
  std::vector<const Sketch*> pointers;
  for (const Sketch& sketch : sketches) pointers.push_back(&sketch);
  std::size_t comparisons = 0;
  const auto nearest =
      must(nearestEarlierSketches(pointers, [&](std::size_t, std::size_t) { return ++comparisons > 0; }, Job()));
  EXPECT_LE(comparisons, sketches.size() * 1536);
  for (std::size_t i = 0; i < kCopies; ++i) EXPECT_THAT(nearest[kFrames + i], Contains(i * 100));
}

TEST(Copies, AreDroppedOnlyWhereOneWithTheSameLabelsStays) {
  PlantedDataset data(10);
  for (std::size_t i = 0; i < 10; ++i) {
    data.records[i][kImage] = data.records[0][kImage];
    data.records[i]["image/id"] = IntValues{static_cast<std::int64_t>(i)};
  }
  setBoxes(data.records[1], {{kDogBox, 2, "dog"}, {kCatBox}});
  setBoxes(data.records[2], {{kCatBox}});
  setBoxes(data.records[3], {{kCatBox}});
  setBoxes(data.records[4], {{kCatBox, 2, "dog"}, {kDogBox, 2, "dog"}});
  setBoxes(data.records[5], {{{0.125F, 0.25F, 0.5F, 0.76F}}, {kDogBox, 2, "dog"}});
  data.records[6]["image/object/is_crowd"] = IntValues{0, 1};
  data.records[7]["image/caption"] = BytesValues{"two pets"};
  data.records[8]["image/class/label"] = IntValues{1};
  EXPECT_THAT(droppedIn(data.with({fixOf(Check::ImageDuplicate)})), ElementsAre(1, 3, 9));
  EXPECT_THAT(droppedIn(data.with({editOf(RecordId(9), op::FixFindings{Check::ImageDuplicate})})), ElementsAre(9));

  Job job;
  EditResolver resolver(*data.with(), {}, nullptr, job);
  must(resolver.add(fixOf(Check::ImageDuplicate)));
  EXPECT_THAT(resolver.remarks(), ElementsAre(HasSubstr("6 copies are kept")));
  EditResolver byHand(*data.with(), {}, nullptr, job);
  must(byHand.add(editOf(RecordId(2), op::FixFindings{Check::ImageDuplicate})));
  EXPECT_THAT(byHand.warnings(), ElementsAre(HasSubstr("1 copy is kept")));
}

TEST(Copies, ResizedOnesAndLeaksAreKeptTooIfTheirLabelsDiffer) {
  PlantedDataset data(6, 2);
  for (const unsigned i : {0U, 1U}) {
    setImage(data.records[2 + i], patchwork(i).scaled(256, 192, {}, Qt::SmoothTransformation));
    data.records[4 + i][kImage] = data.records[6 + i][kImage];
  }
  setBoxes(data.records[2], {{{0.129F, 0.25F, 0.5F, 0.75F}}, {kDogBox, 2, "dog"}});  // rounded to another pixel
  setBoxes(data.records[3], {{kCatBox}});
  setBoxes(data.records[7], {{kCatBox}});
  EXPECT_THAT(droppedIn(data.with({fixOf(Check::ImageNearDuplicate), fixOf(Check::SplitLeak)})), ElementsAre(2, 4));
}

/// Each share is cut into groups, so that an exact split exists.
std::vector<SplitGroup> groupsThatMakeUp(const std::vector<double>& shares, unsigned seed, std::mt19937& random) {
  std::vector<SplitGroup> groups;
  for (const double share : shares) {
    auto records = static_cast<std::uint64_t>(std::lround(share * 300));
    for (auto boxes = records * 10; records > 0;) {
      const std::uint64_t size =
          std::min<std::uint64_t>(records, random() % (2 + seed / 2) == 0 ? 1 + random() % 60 : 1);
      records -= size;
      const std::uint64_t own =
          records == 0 ? boxes
                       : std::min<std::uint64_t>(boxes, size * (random() % 4 == 0 ? random() % 65 : random() % 4));
      boxes -= own;
      groups.push_back({static_cast<std::uint32_t>(size), own});
    }
  }
  return groups;
}

TEST(Splits, HaveTheirSharesOfRecordsAndOfBoxesThoughGroupsAreUnequal) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const std::vector<double> shares = seed % 2 == 0 ? std::vector{0.8, 0.2} : std::vector{0.7, 0.2, 0.1};
    std::vector<SplitGroup> groups = groupsThatMakeUp(shares, seed, random);
    std::ranges::shuffle(groups, random);
    for (std::size_t i = 0; i < groups.size(); ++i)
      groups[i].rarestClass = static_cast<std::uint32_t>((groups.size() - i) / 25);
    std::vector<std::uint32_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    dealGroups(groups, order, shares, seed);
    const auto shareOf = [&](std::size_t part, auto amount) {
      double own = 0;
      double all = 0;
      for (const SplitGroup& group : groups) {
        all += static_cast<double>(group.*amount);
        own += group.part == part ? static_cast<double>(group.*amount) : 0;
      }
      return own / all;
    };
    for (std::size_t part = 0; part < shares.size(); ++part) {
      EXPECT_NEAR(shareOf(part, &SplitGroup::records), shares[part], 0.03) << seed;
      EXPECT_NEAR(shareOf(part, &SplitGroup::boxes), shares[part], 0.03) << seed;
    }
  }
}

// TensorFlow 2.19 decodes the first PNG and the first JPEG, and fails on the others.
TEST(Audit, AnImagePastThePixelLimitIsReportedAndStillCheckedForDamage) {
  QImage blank(17000, 17000, QImage::Format_Mono);
  blank.setColorTable({qRgb(0, 0, 0), qRgb(255, 255, 255)});
  blank.fill(0);
  const std::string png = must(encodeImage(blank, ImageFormat::Png));
  std::string flipped = png;
  flipped[png.size() / 2] ^= 1;
  const std::size_t data = png.find("IDAT") - 4;
  const std::string withoutData = png.substr(0, data) + png.substr(png.size() - 12);
  // A decoder takes the rows that this one lacks for grey.
  std::string jpeg = jpegOf(patchwork(0).convertToFormat(QImage::Format_Grayscale8));
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x42\x68\x42\x68");

  const std::vector<std::string> images{png, flipped, withoutData, jpeg, jpeg.substr(0, jpeg.size() - 20)};
  PlantedDataset planted(images.size());
  for (std::size_t i = 0; i < images.size(); ++i) planted.records[i][kImage] = BytesValues{images[i]};
  const FindingsPtr findings = audit(planted.with());
  EXPECT_EQ(findings->tallies[Check::ImageTooLarge].records, 5);
  EXPECT_THAT(findings->recordsWith(Check::ImageUndecodable).toVector(),
              ElementsAre(RecordId(1), RecordId(2), RecordId(4)));
  EXPECT_THAT(wordsFor(*findings, 0), HasSubstr("17000 × 17000 is past the limit"));
}

TEST(Copies, OfOneRecordForEachBoxAllStay) {
  const auto folder = realData("cases/causes/record-per-box");
  if (!folder) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  EXPECT_THAT(droppedIn(edited(open(*folder), {fixOf(Check::ImageDuplicate)})), IsEmpty());
}

TEST(Copies, ChessPositionsFromOneTripodAreNone) {
  const auto folder = realData("corpus/chess");
  if (!folder) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  std::vector<std::string> payloads;
  for (const auto& [name, bytes] : filesIn(*folder)) {
    if (name.ends_with(".jpg")) payloads.push_back(payloadOf({{kImage, BytesValues{bytes}}}));
  }
  ASSERT_EQ(payloads.size(), 289);
  const TempFolder scratch;
  EXPECT_LE(repeatsIn(edited(open(scratch.write("chess.tfrecord", fileOf(payloads))), {})).size(), 15);
}

}  // namespace
}  // namespace rl::test
