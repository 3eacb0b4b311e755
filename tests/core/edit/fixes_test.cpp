#include "core/edit/fixes/fix.h"
#include "core/edit/recipe/edit_json.h"
#include "core/edit/recipe/recipe.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

const Edit kFixAll{op::FixFindings()};

Box firstBoxAt(const RecordSource& source, std::size_t record) {
  Features features = featuresAt(source, record);
  const auto first = [&](const std::string& key) { return std::get<FloatValues>(features[key]).at(0); };
  return {first(kXMin), first(kYMin), first(kXMax), first(kYMax)};
}

TEST(Fixes, AllMakesThoseThatGuessNothingAndLeavesTheRest) {
  PlantedDataset data(14);
  const PlantedDataset sound(14);
  data.records[0][kWidth] = FloatValues{128};
  setBoxes(data.records[1], {{{16, 24, 64, 72}}, {{64, 12, 112, 48}, 2, "dog"}});
  setBoxes(data.records[2], {{kCatBox, 0, "cat"}, {kDogBox, 2, " DOG"}, {kCatBox, 1, "cat"}});
  data.records[3][kWidth] = IntValues{640};
  data.records[4]["image/format"] = BytesValues{"png"};
  data.records[5]["image/key/sha256"] = BytesValues{std::string(64, '0')};
  setBoxes(data.records[6], {{{0, 0, 129, 96}}});
  setBoxes(data.records[7], {{{0, 0, 1.03F, 1}}});
  setBoxes(data.records[8], {{{0.5F, 0, 0.25F, 1}}});
  setBoxes(data.records[9], {{kCatBox, 2, "Cat"}});
  setBoxes(data.records[10], {{kCatBox}, {{0.125F, 0.25F, 0.5F, 0.76F}}});
  setBoxes(data.records[11], {{{16, 24, 64, 72}}});
  data.records[11][kWidth] = IntValues{640};
  data.records[12][kWidth] = FloatValues{128.5F};
  const EditedDatasetPtr fixed = data.with({kFixAll});
  for (std::size_t record = 0; record <= 4; ++record)
    EXPECT_EQ(featuresAt(*fixed, record), sound.records[record]) << record;
  EXPECT_EQ(firstBoxAt(*fixed, 6), (Box{0, 0, 1, 1}));
  EXPECT_THAT(found(fixed),
              ElementsAre("7 box-out-of-range 0", "8 box-inverted 0", "9 label-mismatch 0", "10 box-duplicate 1",
                          "11 box-in-pixels", "11 image-size-mismatch", "12 feature-type"));
}

TEST(Fixes, AClassListThatWasMostlyOfTheWrongTypeIsJudgedOnceItIsCast) {
  PlantedDataset data(3);
  data.records[0][kClassId] = BytesValues{"1", "2"};
  data.records[1][kClassId] = BytesValues{"2", "2"};
  EXPECT_THAT(found(data.with({kFixAll})), ElementsAre("1 label-mismatch 0"));
}

TEST(Fixes, KeepingOneBoxDeletesOnlyTrueCopies) {
  PlantedDataset data(4);
  const std::string mask = must(encodeImage(patchwork(0), ImageFormat::Png));
  for (Features& each : data.records) {
    setBoxes(each, {{kCatBox}, {kCatBox}});
    each["image/object/mask"] = BytesValues{mask, mask};
    each["image/object/keypoint/x"] = each["image/object/keypoint/y"] = FloatValues{0.25F, 0.5F, 0.25F, 0.5F};
  }
  data.records[1][kClassId] = IntValues{1, 2};
  data.records[2]["image/object/mask"] = BytesValues{mask, must(encodeImage(patchwork(1), ImageFormat::Png))};
  data.records[3]["image/object/keypoint/y"] = FloatValues{0.25F, 0.5F, 0.25F, 0.75F};
  const EditedDatasetPtr fixed = data.with({kFixAll});
  EXPECT_EQ(featuresAt(*fixed, 0)["image/object/mask"], FeatureValues(BytesValues{mask}));
  for (const std::size_t record : {1U, 2U, 3U}) EXPECT_EQ(featuresAt(*fixed, record), data.records[record]) << record;
}

TEST(Fixes, DividingTakesKeypointsAlongAndLeavesWhatIsInFractions) {
  PlantedDataset data;
  setBoxes(data.records[0], {{{16, 24, 64, 72}}});
  data.records[0]["image/object/keypoint/x"] = FloatValues{32};
  data.records[0]["image/object/keypoint/y"] = FloatValues{48};
  setBoxes(data.records[1], {{{16, 24, 64, 72}}, {kDogBox, 2, "dog"}});
  const EditedDatasetPtr fixed = data.with({kFixAll});
  EXPECT_EQ(featuresAt(*fixed, 0)["image/object/keypoint/x"], FeatureValues(FloatValues{0.25F}));
  EXPECT_EQ(featuresAt(*fixed, 0)["image/object/keypoint/y"], FeatureValues(FloatValues{0.5F}));
  Features divided = data.records[1];
  setBoxes(divided, {{{0.125F, 0.25F, 0.5F, 0.75F}}, {kDogBox, 2, "dog"}});
  EXPECT_EQ(featuresAt(*fixed, 1), divided);
}

TEST(Fixes, TheSizeThatBoxesInPixelsMayHaveBeenDrawnOnStays) {
  PlantedDataset data;
  setBoxes(data.records[0], {{{32, 48, 128, 144}}});
  data.records[0][kWidth] = IntValues{256};
  EXPECT_EQ(featuresAt(*data.with({kFixAll, kFixAll}), 0), data.records[0]);
}

TEST(Fixes, CastingFollowsTheTrainerAndNotTheMajority) {
  PlantedDataset data;
  for (Features& each : data.records) each["image/object/is_crowd"] = FloatValues{0, 1};
  data.records[0]["image/object/is_crowd"] = IntValues{0, 1};
  const EditedDatasetPtr fixed = data.with({kFixAll});
  for (const std::size_t record : {0U, 1U})
    EXPECT_EQ(featuresAt(*fixed, record)["image/object/is_crowd"], FeatureValues(IntValues{0, 1}));
}

TEST(Fixes, ALabelMapThatCannotBeReadIsMadeFromTheRecords) {
  PlantedDataset data;
  data.labelMap = "item { id: 1 name: 'cat' \nitem { id: 2 name: 'dog' }\n";
  const EditedDatasetPtr fixed = data.with({kFixAll});
  ASSERT_EQ(fixed->schema()->labelMaps.maps.size(), 1U);
  EXPECT_EQ(fixed->schema()->labelMaps.maps[0]->findId(2)->name, "dog");
  EXPECT_THAT(found(fixed), IsEmpty());
}

TEST(Fixes, WithoutALabelMapLabelsFollowTheOtherRecordsAndNoMapAppears) {
  PlantedDataset data(20);
  data.labelMap.clear();
  setBoxes(data.records[0], {{kCatBox}, {kDogBox, 0, "dog"}});
  setBoxes(data.records[1], {{kCatBox, 1, "Cat"}, {kDogBox, 7, "dog"}});
  setBoxes(data.records[2], {{kCatBox, 1, "owl"}, {kDogBox, 2, "dog"}});
  const EditedDatasetPtr fixed =
      data.with({kFixAll, fixOf(Check::LabelMismatch, Fix::FollowText), fixOf(Check::LabelMismatch, Fix::FollowId)});
  EXPECT_THAT(found(fixed), ElementsAre("label-similar"));
  for (const std::size_t record : {0U, 1U, 2U})
    EXPECT_EQ(featuresAt(*fixed, record)[kClassId], FeatureValues(IntValues{1, 2})) << record;
  EXPECT_THAT(fixed->schema()->labelMaps.maps, IsEmpty());
}

TEST(Fixes, NamedOnesMendBoxesLabelsAndNames) {
  PlantedDataset data(10, 1);
  setBoxes(data.records[0], {{{0.5F, 0.75F, 0.125F, 0.25F}}});
  setBoxes(data.records[1], {{{-0.5F, 0, 0.5F, 1}}, {{1.5F, 0, 2, 1}}});
  setBoxes(data.records[2], {{kCatBox, 2, "cat"}});
  setBoxes(data.records[3], {{kCatBox, 7, "owl"}, {kDogBox, 1, "bat"}});
  data.records[4][kFilename] = data.records[0][kFilename];
  data.records[5][kSourceId] = data.records[0][kSourceId];
  data.records[6][kImage] = data.records[10][kImage];
  data.records[8][kImage] = data.records[7][kImage];
  const EditedDatasetPtr fixed =
      data.with({fixOf(Check::BoxInverted), fixOf(Check::BoxOutOfRange, Fix::ClipFurther),
                 fixOf(Check::BoxOutOfRange, Fix::DropObject), fixOf(Check::LabelMismatch, Fix::FollowId),
                 fixOf(Check::LabelUnknown, Fix::AddToMap), fixOf(Check::FilenameDuplicate),
                 fixOf(Check::SourceIdDuplicate), fixOf(Check::SplitLeak), fixOf(Check::ImageDuplicate)});
  EXPECT_EQ(firstBoxAt(*fixed, 0), kCatBox);
  EXPECT_EQ(featuresAt(*fixed, 1)[kXMin], FeatureValues(FloatValues{0}));
  EXPECT_EQ(featuresAt(*fixed, 2)[kClassText], FeatureValues(BytesValues{"dog"}));
  EXPECT_EQ(featuresAt(*fixed, 3)[kClassId], FeatureValues(IntValues{7, 8}));
  EXPECT_EQ(featuresAt(*fixed, 4)[kFilename], FeatureValues(BytesValues{"0_4.jpg"}));
  EXPECT_THAT(found(fixed), ElementsAre("class-rare", "class-rare"));
  const ExportReport report = must(exportTo(fixed, {.folder = data.folder / "out"}));
  EXPECT_EQ(report.dropped, 2);
  EXPECT_EQ(bytesOf(data.folder / "out" / kRemovedObjectsFile),
            "train.tfrecord, record 1: box 1 (cat) at 1.5, 0, 2, 1, for box-out-of-range\n");
  EXPECT_THAT(errorOf(tryEdits(open(data.write()), {fixOf(Check::LabelMismatch)})),
              HasSubstr("follow-text, follow-id"));
  EXPECT_THAT(errorOf(tryEdits(open(data.write()), {fixOf(Check::BoxTiny, Fix::Swap)})),
              HasSubstr("not one of the fixes"));
}

TEST(Fixes, AMistakeThatManyBoxesShareIsNamedAndConvertedInItsSplitAlone) {
  const std::map<Fix, std::function<Box(Box)>> mistakes{
      {Fix::FromXywh, [](Box box) { return Box{box.xmin, box.ymin, box.width(), box.height()}; }},
      {Fix::FromCentres, [](Box box) { return Box{box.centreX(), box.centreY(), box.width(), box.height()}; }},
      {Fix::ExchangeSides,
       [](Box box) { return Box{box.xmin * 4 / 3, box.ymin * 3 / 4, box.xmax * 4 / 3, box.ymax * 3 / 4}; }}};
  for (const auto& [conversion, mistake] : mistakes) {
    PlantedDataset data(8, 2);
    for (std::size_t record = 0; record < 8; ++record)
      setBoxes(data.records[record], {{mistake(kCatBox)}, {mistake(kDogBox), 2, "dog"}});
    const FindingsPtr findings = audit(data.with());
    const Check symptom = conversion == Fix::ExchangeSides ? Check::BoxOutOfRange : Check::BoxInverted;
    ASSERT_EQ(findings->survey->norms.misread.size(), 1) << infoOf(conversion).name;
    EXPECT_THAT(fixesOffered(symptom, findings->survey->norms), Contains(conversion));
    const EditedDatasetPtr fixed = data.with({fixOf(symptom, conversion)});
    for (const std::size_t record : {0U, 9U}) EXPECT_GT(overlapOf(firstBoxAt(*fixed, record), kCatBox), 0.9999F);
    EXPECT_THAT(found(fixed), IsEmpty());
  }
}

TEST(Fixes, DividingADatasetInPixelsChangesItsLayoutToo) {
  const DatasetPtr dataset = open(fixture("pixels"));
  ASSERT_THAT(found(edited(dataset, {})), Contains("0 box-in-pixels"));
  const EditedDatasetPtr fixed = edited(dataset, {kFixAll});
  EXPECT_EQ(fixed->mainLayout().boxUnits, BoxUnits::Fractions);
  EXPECT_GT(overlapOf(firstBoxAt(*fixed, 0), firstBoxAt(*edited(open(fixture("detection")), {}), 0)), 0.9999F);
  EXPECT_EQ(audit(fixed)->tallies[Check::BoxInPixels].findings, 0);
  EXPECT_THAT(errorOf(tryEdits(dataset, {editOf(RecordId(0), op::FixFindings{Check::BoxInPixels})})),
              HasSubstr("all be divided at once"));
}

TEST(Fixes, IdsFromZeroAreShiftedOrMovedWithTheirMap) {
  PlantedDataset data;
  for (Features& each : data.records) each[kClassId] = IntValues{0, 1};
  EXPECT_THAT(found(data.with({fixOf(Check::LabelZero, Fix::ShiftIds)})), IsEmpty());
  data.labelMap = "\xef\xbb\xbfitem { id: 0 name: “cat” }\nitem { id: 1 name: 'dog' }\n";
  EXPECT_EQ(featuresAt(*data.with({fixOf(Check::LabelZero, Fix::ShiftIds)}), 0)[kClassId],
            FeatureValues(IntValues{1, 2}));
  const EditedDatasetPtr fixed = data.with({kFixAll});
  EXPECT_EQ(featuresAt(*fixed, 0)[kClassId], FeatureValues(IntValues{2, 1}));
  must(exportTo(fixed, {.folder = data.folder / "out"}));
  EXPECT_THAT(found(edited(open(data.folder / "out"), {})), IsEmpty());
}

TEST(Fixes, SimilarNamesMergeIntoTheCommonest) {
  PlantedDataset data;
  data.labelMap += "item { id: 3 name: 'Dogs' }\n";
  setBoxes(data.records[0], {{kCatBox}, {kDogBox, 3, "Dogs"}});
  EXPECT_THAT(found(data.with()), ElementsAre("label-similar"));
  const EditedDatasetPtr fixed = data.with({fixOf(Check::LabelSimilar)});
  EXPECT_EQ(featuresAt(*fixed, 0), PlantedDataset().records[0]);
  EXPECT_THAT(found(fixed), IsEmpty());
}

TEST(Fixes, ExifRotationsTurnPixelsAndBoxesAsPillowDoes) {
  const auto boxOf = [](const Json& corners) { return Box{corners[0], corners[1], corners[2], corners[3]}; };
  for (const Json& each : jsonIn(fixture("audit/rotations.json"))) {
    PlantedDataset data(1);
    const std::string image = fromHex(each["hex"].get<std::string>());
    data.records[0][kImage] = BytesValues{image};
    setBoxes(data.records[0], {{boxOf(each["upright"])}});
    ASSERT_THAT(found(data.with()), Contains("0 image-exif-rotated"));
    for (const Fix fix : {Fix::RotatePixels, Fix::RotateBoxes}) {
      const EditedDatasetPtr fixed = data.with({fixOf(Check::ImageExifRotated, fix)});
      const Box box = firstBoxAt(*fixed, 0);
      EXPECT_EQ(box, boxOf(each[fix == Fix::RotatePixels ? "upright" : "stored"]));
      const QImage pixels = must(decodeImage(std::get<BytesValues>(featuresAt(*fixed, 0)[kImage])[0])).pixels;
      EXPECT_EQ(pixels.size(), fix == Fix::RotatePixels ? QSize(each["size"][0], each["size"][1]) : QSize(32, 16));
      EXPECT_GT(qGray(pixels.pixel(placeBox(box.as<double>(), pixels.rect()).center().toPoint())), 200);
      if (fix == Fix::RotateBoxes) {
        EXPECT_EQ(pixels, must(decodeImage(image)).pixels);
      }
      const Tallies left = audit(fixed)->tallies;
      EXPECT_EQ(left[Check::ImageExifRotated].findings + countOf(left, Severity::Error), 0);
    }
  }
}

TEST(Fixes, BoxesInPixelsAreRotatedFromTheSizeThatWasStated) {
  const Json turned = jsonIn(fixture("audit/rotations.json")).back();
  ASSERT_EQ(turned["size"], Json::parse("[16, 32]"));
  const Json& upright = turned["upright"];
  const auto scaled = [](const Json& box, float width, float height) {
    return FloatValues{box[0].get<float>() * width, box[1].get<float>() * height, box[2].get<float>() * width,
                       box[3].get<float>() * height};
  };
  const TempFolder folder;
  const Features record{{"image", BytesValues{fromHex(turned["hex"].get<std::string>())}},
                        {"width", IntValues{16}},
                        {"height", IntValues{32}},
                        {"boxes", scaled(upright, 16, 32)}};
  const fs::path layout = folder.write("layout.json", R"({"version": 1, "keys": {"image": "image", "width": "width",
      "height": "height"}, "boxes": {"keys": ["boxes"], "order": "xyxy", "units": "pixels"}})");
  const DatasetPtr dataset = open(folder.write("x.tfrecord", fileOf({payloadOf(record)})), {.layout = layout});
  const EditedDatasetPtr fixed = edited(dataset, {fixOf(Check::ImageExifRotated, Fix::RotateBoxes)});
  EXPECT_EQ(featuresAt(*fixed, 0).at("boxes"), FeatureValues(scaled(turned["stored"], 32, 16)));
}

TEST(Fixes, ReencodingGivesPlainRgbAndKeepsTheRecordInStep) {
  PlantedDataset data(10);
  for (const auto& [record, name] :
       {std::pair(0U, "cmyk.jpg"), {1U, "alpha.png"}, {2U, "deep.png"}, {3U, "lossless.webp"}}) {
    data.records[record][kImage] = BytesValues{bytesOf(fixture("images") / name)};
    data.records[record]["image/key/sha256"] = BytesValues{std::string(64, '0')};
  }
  const Tallies left =
      audit(data.with({kFixAll, fixOf(Check::ImageChannels), fixOf(Check::ImageUndecodable, Fix::Reencode)}))->tallies;
  EXPECT_EQ(countOf(left, Severity::Error), 0);
  for (const Check check : {Check::ImageChannels, Check::ImageFormatMismatch, Check::HashMismatch})
    EXPECT_EQ(left[check].findings, 0);
}

TEST(Fixes, ASavedStepHoldsItsSettingsAndFindsItsRecordsAnewInOtherData) {
  PlantedDataset data;
  setBoxes(data.records[1], {{{0, 0, 1.04F, 1}}});
  setBoxes(data.records[2], {{{0.5F, 0, 0.25F, 1}}});
  const EditedDatasetPtr fixed =
      data.with({{op::FixFindings{.check = Check::BoxOutOfRange, .thresholds = Thresholds{.clipShare = 0.05}}},
                 {.op = op::DropRecords(), .where = filter("severity = error")}});
  must(writeRecipe(data.folder / "recipe.json", *fixed));
  EXPECT_EQ(jsonIn(data.folder / "recipe.json")["steps"][0]["profile"], "object-detection-api");
  PlantedDataset other;
  std::swap(other.records[5], data.records[1]);
  std::swap(other.records[6], data.records[2]);
  const DatasetPtr dataset = open(other.write());
  const EditedDatasetPtr replayed = edited(dataset, must(readRecipe(data.folder / "recipe.json", *dataset)).edits);
  EXPECT_EQ(firstBoxAt(*replayed, 5), (Box{0, 0, 1, 1}));
  Job job;
  EXPECT_EQ(must(findDropped(*replayed, nullptr, job)), RecordSet(RecordId(6)));
}

TEST(Edits, ChosenObjectsAcrossRecordsAreRelabelledOrDeletedInOneStep) {
  const PlantedDataset data;
  const DatasetPtr dataset = open(data.write());
  RecordSet records(RecordId(1));
  records.insert(RecordId(4));
  const Edit edit{.op = op::LabelObjects{"owl"}, .records = records, .objects = {{RecordId(1), 1}, {RecordId(4), 0}}};
  Edit saved = must(editFromJson(editToJson(edit, *dataset), *dataset));
  EXPECT_EQ(featuresAt(*edited(dataset, {saved}), 1)[kClassId], FeatureValues(IntValues{1, 3}));
  saved.op = op::DropObjects();
  EXPECT_EQ(featuresAt(*edited(dataset, {saved}), 4)[kClassText], FeatureValues(BytesValues{"dog"}));
}

TEST(Export, NewSplitsKeepDuplicatesAndNearDuplicatesTogether) {
  PlantedDataset data(24);
  for (unsigned i = 0; i < 24; ++i) data.records[i][kImage] = BytesValues{jpegOf(patchwork(i % 8), i < 16 ? 90 : 40)};
  ExportOptions options{.folder = data.folder / "out", .splits = must(parseSplitShares("train=0.5,val=0.5"))};
  EXPECT_EQ(must(exportTo(data.with(), options)).files[0].records, 12);
  EXPECT_EQ(audit(edited(open(options.folder), {}))->tallies[Check::SplitLeak].findings, 0);
  options.partDuplicates = options.force = true;
  must(exportTo(data.with(), options));
  EXPECT_GT(audit(edited(open(options.folder), {}))->tallies[Check::SplitLeak].findings, 0);
}

}  // namespace
}  // namespace rl::test
