#include "core/edit/recipe/recipe.h"
#include "core/image/mask.h"
#include "tests/core/testing.h"
#include "tests/support/scenes.h"

namespace rl::test {
namespace {

std::vector<std::string> causesOf(const PlantedDataset& data, const AuditSettings& settings = {}) {
  return causesIn(*audit(data.with(), settings, AuditDepth::Checksums));
}

/// The records that an export would write.
std::vector<Features> keptRecordsOf(const RecordSource& source) {
  std::vector<Features> kept;
  for (const auto reader = source.reader();
       const RecordId id : RecordSet({RecordId(0), RecordId(source.dataset().index.size())}).toVector()) {
    if (!reader->read(id, Payloads::Check).dropped) kept.push_back(featuresAt(source, id.value));
  }
  return kept;
}

bool areAlike(const Features& first, const Features& second) {
  return std::ranges::equal(first, second, [](const auto& a, const auto& b) {
    const auto* ours = std::get_if<FloatValues>(&a.second);
    const auto* theirs = std::get_if<FloatValues>(&b.second);
    const auto isNear = [](float x, float y) { return std::abs(x - y) < 1e-6F; };
    return a.first == b.first && (ours && theirs ? std::ranges::equal(*ours, *theirs, isNear) : a.second == b.second);
  });
}

/// The one cause is found, it explains every error, and its fix gives `clean`, also when it is saved and replayed.
void expectUndone(const DatasetPtr& dataset, std::string_view name, const std::vector<Features>& clean) {
  const FindingsPtr findings = audit(edited(dataset, {}), {}, AuditDepth::Checksums);
  ASSERT_THAT(causesIn(*findings), ElementsAre(testing::StartsWith(std::string(name) + ' ')));
  EXPECT_EQ(countOf(findings->outline.rest, Severity::Error), 0);
  const EditedDatasetPtr fixed = edited(dataset, {fixOf(must(parseCheck(name)))});
  const TempFolder folder;
  must(writeRecipe(folder / "recipe.json", *fixed));
  for (const EditedDatasetPtr& each :
       {fixed, edited(dataset, must(readRecipe(folder / "recipe.json", *dataset)).edits)}) {
    EXPECT_TRUE(std::ranges::equal(keptRecordsOf(*each), clean, areAlike));
    EXPECT_THAT(causesIn(*audit(each)), IsEmpty());
  }
}

std::vector<std::pair<std::string_view, SceneDataset::Writer>> boxSlips() {
  using B = ExactBox;
  return {
      {"pixel-axes-swapped", withAxesSwapped},
      {"corner-order", [](B b, QSizeF s) { return B{b.xmin, b.xmax, b.ymin, b.ymax}.dividedBy(s); }},
      {"corner-order", [](B b, QSizeF s) { return B{b.ymin, b.ymax, b.xmin, b.xmax}.dividedBy(s); }},
      {"corner-order",
       [](B b, QSizeF s) {
         return B{b.xmin / s.width(), b.xmax / s.width(), b.ymin / s.height(), b.ymax / s.height()};
       }},
      {"corner-order", [](B b, QSizeF s) { return B{b.xmin, b.ymax, b.xmax, b.ymin}.dividedBy(s); }},
      {"box-origin",
       [](B b, QSizeF s) { return B{b.xmin, s.height() - b.ymin, b.xmax, s.height() - b.ymax}.dividedBy(s); }},
      {"box-origin",
       [](B b, QSizeF s) {
         b = b.dividedBy(s / 2);
         return B{b.xmin - 1, b.ymin - 1, b.xmax - 1, b.ymax - 1};
       }},
      {"box-format", [](B b, QSizeF s) { return B{b.xmin, b.ymin, b.width(), b.height()}.dividedBy(s); }},
      {"box-format", [](B b, QSizeF) { return B{b.xmin, b.ymin, b.width(), b.height()}; }},
      {"box-format", [](B b, QSizeF s) { return B{b.centreX(), b.centreY(), b.width(), b.height()}.dividedBy(s); }},
      {"box-format", [](B b, QSizeF s) { return B{b.xmin, b.ymin, b.xmin + b.xmax, b.ymin + b.ymax}.dividedBy(s); }},
      {"not-divided", [](B b, QSizeF) { return b; }},
      {"divided-twice", [](B b, QSizeF s) { return b.dividedBy(s).dividedBy(s); }},
      {"divided-by-wrong-side", [](B b, QSizeF s) { return b.dividedBy(s.transposed()); }},
      {"divided-by-wrong-side", [](B b, QSizeF s) { return b.dividedBy(QSizeF(s.height(), s.height())); }},
      {"box-units", [](B b, QSizeF s) { return b.dividedBy(s / 100); }},
      {"box-units", [](B b, QSizeF s) { return b.dividedBy(s / 1000); }},
  };
}

TEST(Causes, EachSlipWithBoxesIsNamedAndUndone) {
  for (int number = 0; const auto& [name, writer] : boxSlips()) {
    SCOPED_TRACE(fmt::format("slip {}, {}", number++, name));
    SceneDataset data;
    const std::vector<Features> clean = data.records;
    data.writeBoxes(writer);
    expectUndone(open(data.write()), name, clean);
  }
}

TEST(Causes, ASlipInOneSplitIsFoundAndUndoneThereAlone) {
  for (int number = 0; const auto& [name, writer] : boxSlips()) {
    SCOPED_TRACE(fmt::format("slip {}, {}", number++, name));
    SceneDataset data(40, 24, 2);
    const std::vector<Features> clean = data.records;
    data.writeBoxes(writer, 40);
    EXPECT_THAT(causesOf(data), ElementsAre(fmt::format("{} 24", name)));
    expectUndone(open(data.write()), name, clean);
  }
}

TEST(Causes, NoneIsNamedForBoxesThatMerelyStickOutOrAreSpoiltAtRandom) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const std::array<QSize, 3> shapes{{{96, 96}, {128, 96}, {96, 128}}};
    SceneDataset data(30, 0, seed, {shapes[seed % 3]});
    data.writeBoxes([&](ExactBox box, QSizeF size) {
      box = box.dividedBy(size);
      if (seed % 4 == 0 && box.xmax > 0.8) box.xmax += 0.15;
      if (seed % 4 == 1 && box.ymax > 0.8) box.ymax += 0.15;
      if (seed % 4 == 2 && random() % 3 == 0) std::swap(box.xmin, box.xmax);
      if (seed % 4 == 3 && random() % 3 == 0) box = box.times(size);
      return box;
    });
    EXPECT_THAT(causesOf(data), IsEmpty()) << seed;
  }
  PlantedDataset few;
  setBoxes(few.records[0], std::vector<PlantedBox>(12, {{0.5F, 0, 0.25F, 1.25F}}));
  EXPECT_THAT(causesOf(few), IsEmpty());
}

TEST(Causes, RecordsThatAreRightAreNotConvertedWithTheirNeighbours) {
  const SceneDataset::Writer byHeight = [](const ExactBox& box, QSizeF size) {
    return box.dividedBy(QSizeF(size.height(), size.height()));
  };
  const SceneDataset::Writer inPercent = [](const ExactBox& box, QSizeF size) { return box.dividedBy(size / 100); };
  for (const SceneDataset::Writer& writer : {byHeight, inPercent}) {
    SceneDataset mixed(80, 0, 1, {{128, 80}});
    mixed.writeBoxes(writer, 50);
    EXPECT_THAT(causesOf(mixed), IsEmpty());
  }
  SceneDataset small(3, 40, 1, {{128, 96}});
  small.writeBoxes(byHeight, 3);
  EXPECT_THAT(causesOf(small), ElementsAre("divided-by-wrong-side 40"));
}

TEST(Causes, PixelsBesideAnExchangedSizeAreDividedByTheRealOneWithTheirKeypoints) {
  SceneDataset data;
  const std::string x = "image/object/keypoint/x";
  const std::string y = "image/object/keypoint/y";
  const auto pointAtCorners = [&] {
    for (Features& each : data.records) std::tie(each[x], each[y]) = std::tie(each[kXMax], each[kYMax]);
  };
  pointAtCorners();
  const std::vector<Features> clean = data.records;
  data.writeBoxes([](const ExactBox& box, QSizeF) { return box; });
  pointAtCorners();
  for (Features& each : data.records) std::swap(each[kWidth], each["image/height"]);
  EXPECT_TRUE(std::ranges::equal(keptRecordsOf(*data.with({fixOf(Check::NotDivided), fixOf(Check::SizeSwapped)})),
                                 clean, areAlike));
  data.writeBoxes([](const ExactBox& box, QSizeF) { return ExactBox{box.xmin, box.ymin, box.width(), box.height()}; });
  EXPECT_TRUE(std::ranges::equal(keptRecordsOf(*data.with({fixOf(Check::SizeSwapped), fixOf(Check::BoxFormat)})), clean,
                                 areAlike));
}

TEST(Causes, NoneIsNamedForAUnitThatNoReadingKnows) {
  for (const double unit : {60, 80, 255, 416, 640}) {
    SceneDataset data;
    data.writeBoxes([&](const ExactBox& box, QSizeF size) { return box.dividedBy(size / unit); });
    EXPECT_THAT(causesOf(data), IsEmpty()) << unit;
  }
}

TEST(Causes, WhereTwoReadingsFitAndThePicturesAreSilentNeitherIsNamed) {
  SceneDataset data;
  data.writeBoxes([](ExactBox b, QSizeF size) { return ExactBox{b.xmin, b.ymax, b.xmax, b.ymin}.dividedBy(size); });
  for (Features& each : data.records) each.erase(kImage);
  EXPECT_THAT(causesOf(data), IsEmpty());
}

TEST(Causes, ExchangedSidesAreUndoneInTheStatedSizeToo) {
  SceneDataset data;
  const std::vector<Features> clean = data.records;
  for (Features& each : data.records) std::swap(each[kWidth], each["image/height"]);
  expectUndone(open(data.write()), "size-swapped", clean);
  data.writeBoxes([](const ExactBox& box, QSizeF size) { return box.dividedBy(size.transposed()); });
  expectUndone(open(data.write()), "divided-by-wrong-side", clean);
}

TEST(Causes, ARecordThatWasMendedByHandIsLeftAlone) {
  SceneDataset data(60);
  data.writeBoxes([](const ExactBox& box, QSizeF size) { return box.dividedBy(size).dividedBy(size); });
  std::vector<Edit> edits;
  for (const auto& [key, value] : {std::pair(kXMin, 0.25F), {kYMin, 0.25F}, {kXMax, 0.5F}, {kYMax, 0.5F}})
    edits.push_back(editOf(RecordId(3), op::SetFeature{key, FloatValues(3, value)}));
  edits.push_back(fixOf(Check::DividedTwice));
  const EditedDatasetPtr fixed = data.with(edits);
  EXPECT_EQ(featuresAt(*fixed, 3)[kXMax], FeatureValues(FloatValues(3, 0.5F)));
  EXPECT_TRUE(areAlike(featuresAt(*fixed, 4), SceneDataset(60).records[4]));
}

TEST(Causes, IntegerDivisionHasNoFixAndSafeFixesSpareWhatIsMisread) {
  SceneDataset data;
  data.writeBoxes([](const ExactBox&, QSizeF) { return ExactBox(); });
  const FindingsPtr findings = audit(data.with());
  ASSERT_THAT(causesIn(*findings), ElementsAre("integer-division 30"));
  EXPECT_EQ(findings->outline.causes[0].cause->fix(), std::nullopt);
  for (const SceneDataset::Writer& writer : std::vector<SceneDataset::Writer>{
           withAxesSwapped, [](const ExactBox& box, QSizeF size) { return box.dividedBy(size / 100); }}) {
    data.writeBoxes(writer);
    EXPECT_EQ(keptRecordsOf(*data.with({{op::FixFindings()}})), data.records);
  }
}

TEST(Causes, ImagesAreGotBackFromTextAndWrappers) {
  using Wrap = QByteArray (*)(const QByteArray&);
  const std::vector<std::pair<std::string_view, Wrap>> wrappers{
      {"image-as-text", [](const QByteArray& file) { return file.toBase64(); }},
      {"image-as-text",
       [](const QByteArray& file) { return file.toBase64(QByteArray::Base64UrlEncoding).insert(76, '\n'); }},
      {"image-as-text", [](const QByteArray& file) { return file.toBase64().prepend("data:image/jpeg;base64,"); }},
      {"image-as-text", [](const QByteArray& file) { return file.toBase64().prepend("b'").append('\''); }},
      {"image-as-text", [](const QByteArray& file) { return file.toHex(); }},
      {"image-as-text",
       [](const QByteArray& file) { return file.toHex(' ').replace(' ', "\\x").prepend("b'\\x").append('\''); }},
      {"image-as-text", [](const QByteArray& file) { return QString::fromLatin1(file.data(), file.size()).toUtf8(); }},
      {"image-wrapped", [](const QByteArray& file) { return qCompress(file).mid(4); }},
      {"image-wrapped",
       [](const QByteArray& file) { return QByteArray(file).prepend("\x80\x04\x95 B").append("\x94."); }},
  };
  for (int number = 0; const auto& [name, wrap] : wrappers) {
    SCOPED_TRACE(number++);
    PlantedDataset data;
    const std::vector<Features> clean = data.records;
    for (Features& each : data.records) {
      std::string& image = std::get<BytesValues>(each[kImage])[0];
      image = wrap(QByteArray::fromStdString(image)).toStdString();
    }
    expectUndone(open(data.write()), name, clean);
  }
}

TEST(Causes, RawPixelsBecomeAFileAndAPathCannot) {
  PlantedDataset data;
  const QImage image = patchwork(0).convertToFormat(QImage::Format_RGB888);
  for (Features& each : data.records)
    each[kImage] =
        BytesValues{std::string(reinterpret_cast<const char*>(image.constBits()), std::size_t{128} * 96 * 3)};
  EXPECT_THAT(causesOf(data), ElementsAre("image-as-pixels 8"));
  Features fixed = featuresAt(*data.with({fixOf(Check::ImageAsPixels)}), 0);
  EXPECT_EQ(must(decodeImage(std::get<BytesValues>(fixed[kImage])[0])).pixels.convertToFormat(QImage::Format_RGB888),
            image);
  for (Features& each : data.records) std::swap(each[kWidth], each["image/height"]);
  EXPECT_EQ(audit(data.with())->outline.causes.at(0).cause->fix(), std::nullopt);
  for (Features& each : data.records) each[kImage] = BytesValues{"images/a.jpg"};
  const FindingsPtr findings = audit(data.with());
  ASSERT_THAT(causesIn(*findings), ElementsAre("image-as-text 8"));
  EXPECT_EQ(findings->outline.causes[0].cause->fix(), std::nullopt);
}

TEST(Causes, IdsAreHeldToTheLabelMapWithTextsOrWithout) {
  for (const auto& [ids, name] : {std::pair(IntValues{2, 3}, "ids-off-by-one"),
                                  {{0, 1}, "ids-off-by-one"},
                                  {{2, 1}, "ids-not-from-map"},
                                  {{1, 1}, "ids-not-from-map"}}) {
    PlantedDataset data;
    std::vector<Features> clean = data.records;
    for (Features& each : data.records) each[kClassId] = ids;
    expectUndone(open(data.write()), name, clean);
    for (std::vector<Features>* records : {&data.records, &clean}) {
      for (Features& each : *records) each.erase(kClassText);
    }
    if (ids[1] == ids[0] + 1) {
      expectUndone(open(data.write()), name, clean);
    } else {
      EXPECT_THAT(causesOf(data), IsEmpty());
    }
  }
  PlantedDataset bare(8, 2);
  for (Features& each : bare.records) {
    setBoxes(each, &each < &bare.records[8] ? std::vector<PlantedBox>{{kCatBox, 2}, {kDogBox, 3}}
                                            : std::vector<PlantedBox>{{kCatBox, 2}});
    each.erase(kClassText);
  }
  EXPECT_THAT(causesOf(bare), ElementsAre("ids-off-by-one 10"));
  PlantedDataset lacking;  // a class that the map lacks is no shift
  for (Features& each : lacking.records) each.erase(kClassText);
  for (std::size_t i = 0; i < 6; ++i) lacking.records[i][kClassId] = IntValues{1, 3};
  EXPECT_THAT(causesOf(lacking), IsEmpty());
}

TEST(Causes, ARecordForEachBoxIsJoinedAcrossFiles) {
  const PlantedDataset clean;
  const TempFolder folder;
  folder.write("in/label_map.pbtxt", clean.labelMap);
  for (int file = 0; const PlantedBox& box : {PlantedBox{kCatBox}, {kDogBox, 2, "dog"}}) {
    std::vector<std::string> payloads;
    for (Features each : clean.records) {
      setBoxes(each, {box});
      payloads.push_back(payloadOf(each));
    }
    folder.write(fmt::format("in/train-0000{}-of-00002.tfrecord", file++), fileOf(payloads));
  }
  expectUndone(open(folder / "in"), "record-per-box", clean.records);

  PlantedDataset twice;  // the same object labelled twice is a duplicate
  for (std::size_t i = 0; i < 8; ++i) {
    twice.records[i] = clean.records[i / 2];
    setBoxes(twice.records[i], {{kCatBox}});
  }
  EXPECT_THAT(causesOf(twice), IsEmpty());
}

TEST(Causes, BoxesThatPileUpGoBackToTheirImages) {
  SceneDataset data(8, 3);
  const std::vector<Features> clean = data.records;
  for (std::size_t i = 1; i < data.records.size(); ++i) {
    for (const std::string& key : {kXMin, kYMin, kXMax, kYMax, kClassId, kClassText}) {
      visitList(data.records[i][key], [&]<typename List>(List& list) {
        const List& earlier = std::get<List>(data.records[i - 1][key]);
        list.insert(list.begin(), earlier.begin(), earlier.end());
      });
    }
  }
  expectUndone(open(data.write()), "boxes-accumulate", clean);
  for (Features& each : data.records) each[kImage] = data.records[0][kImage];  // so the first objects are still there
  EXPECT_THAT(causesOf(data), IsEmpty());
}

TEST(Causes, OnlyLongRunsOfOneClassInTrainingAreSorted) {
  const auto causesWith = [](std::size_t run, const char* name) {
    std::vector<std::string> payloads;
    for (std::size_t i = 0; i < 600; ++i)
      payloads.push_back(payloadOf(
          {{kImage, BytesValues{}}, {"image/class/label", IntValues{static_cast<std::int64_t>(i / run % 3)}}}));
    const TempFolder folder;
    return causesIn(*audit(edited(open(folder.write(name, fileOf(payloads))), {})));
  };
  EXPECT_THAT(causesWith(200, "train.tfrecord"), ElementsAre("sorted-by-class 600"));
  EXPECT_THAT(causesWith(200, "test.tfrecord"), IsEmpty());
  EXPECT_THAT(causesWith(10, "train.tfrecord"), IsEmpty());
}

std::string maskOver(const Box& box, int value) {
  QImage mask(128, 96, QImage::Format_Grayscale8);
  mask.fill(0);
  QPainter(&mask).fillRect(QRectF(box.xmin * 128, box.ymin * 96, box.width() * 128, box.height() * 96),
                           QColor(value, value, value));
  return must(encodeMaskPng(mask));
}

TEST(Causes, MasksMustLieInTheirBoxes) {
  PlantedDataset data;
  for (Features& each : data.records)
    each["image/object/mask"] = BytesValues{maskOver(kCatBox, 1), maskOver(kDogBox, 255)};
  EXPECT_THAT(causesOf(data), IsEmpty());
  for (Features& each : data.records) std::ranges::reverse(std::get<BytesValues>(each["image/object/mask"]));
  EXPECT_THAT(causesOf(data), ElementsAre("mask-outside-box 8"));
}

TEST(Causes, AWhiteClassMaskHasAFixOnlyIfThereIsOneClass) {
  PlantedDataset data;
  const auto paint = [&](int value) {
    for (Features& each : data.records) {
      std::erase_if(each, [](const auto& feature) { return feature.first.starts_with("image/object/"); });
      each["image/segmentation/class/encoded"] = BytesValues{maskOver(kCatBox, value)};
    }
    return data.records;
  };
  const std::vector<Features> clean = paint(1);
  EXPECT_THAT(causesOf(data), IsEmpty());
  for (const int value : {38, 255}) {
    paint(value);
    const FindingsPtr findings = audit(data.with());
    ASSERT_THAT(causesIn(*findings), ElementsAre("mask-values 8"));
    EXPECT_EQ(findings->outline.causes[0].cause->fix(), std::nullopt);
  }
  data.labelMap = "item { id: 1 name: 'cat' }";
  expectUndone(open(data.write()), "mask-values", clean);
}

TEST(Causes, ADismissedOneGivesBackItsSymptoms) {
  SceneDataset data;
  data.writeBoxes(withAxesSwapped);
  const FindingsPtr named = audit(data.with());
  ASSERT_EQ(named->outline.causes.size(), 1);
  auto dismissals = std::make_shared<Dismissals>();
  dismissals->subjects[Check::PixelAxesSwapped] = {named->outline.causes[0].cause->subject};
  Job job;
  const FindingsPtr dismissed = must(Auditor().run({.source = named->source, .dismissals = dismissals}, job));
  EXPECT_THAT(causesIn(*dismissed), IsEmpty());
  EXPECT_EQ(named->outline.rest[Check::BoxOutOfRange].findings, 0);
  EXPECT_EQ(dismissed->outline.rest[Check::BoxOutOfRange].findings, named->tallies[Check::BoxOutOfRange].findings);
}

TEST(Causes, TheSlipsOfPublicBugReportsAreNamedAndRealDatasetsHaveNoneToFix) {
  const auto folder = realData("cases/causes");
  if (!folder) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  const std::vector<Features> clean = keptRecordsOf(RecordSource(open(*folder / "clean")));
  for (const char* name :
       {"pixel-axes-swapped", "corner-order", "divided-twice", "image-as-text", "ids-off-by-one", "record-per-box"}) {
    SCOPED_TRACE(name);
    expectUndone(open(*folder / name), name, clean);
  }
  for (const char* name :
       {"integer-division", "sorted-by-class", "mask-values", "mask-outside-box", "config-too-few-classes"})
    EXPECT_THAT(causesIn(*audit(edited(open(*folder / name), {}))), ElementsAre(testing::StartsWith(name)));
  for (const char* name : {"cases/causes/clean", "cases/faults", "corpus/raccoon", "corpus/pets", "corpus/serengeti",
                           "corpus/cifar10", "corpus/datumaro"})
    EXPECT_THAT(causesIn(*audit(edited(open(*realData(name)), {}))), IsEmpty()) << name;
}

}  // namespace
}  // namespace rl::test
