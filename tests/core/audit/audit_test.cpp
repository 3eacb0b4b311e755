#include "core/edit/fixes/fix.h"
#include "core/query/charts.h"
#include "core/query/object_order.h"
#include "core/query/select.h"
#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

TEST(Audit, TheRegistryIsInOrderAndTheManualListsItAsItIs) {
  const std::string manual = bytesOf(fixture("../../../docs/audit.md")) + bytesOf(fixture("../../../docs/causes.md"));
  std::size_t rows = 0;
  for (const CheckInfo& each : allChecks()) {
    EXPECT_EQ(static_cast<std::size_t>(each.check), rows++);
    EXPECT_TRUE(each.onRecord || each.onDataset) << each.name;
    std::vector<std::string> fixes;
    for (const Fix fix : fixesFor(each.check))
      fixes.push_back(fmt::format("{1}`{0}`{1}", infoOf(fix).name, safeFix(each.check) == fix ? "**" : ""));
    EXPECT_THAT(manual, HasSubstr(fmt::format("| `{}`{} | {} | {} | {}{}|\n", each.name, each.decodes ? " †" : "",
                                              kSeverityNames[each.severity], each.finds, join(fixes, ", "),
                                              fixes.empty() ? "" : " ")));
  }
  const auto isRowOfCheck = [](std::string_view line) {
    return std::ranges::any_of(kSeverityNames.names,
                               [&](auto name) { return line.find(fmt::format(" | {} | ", name)) != line.npos; });
  };
  EXPECT_EQ(std::ranges::count_if(split(manual, '\n'), isRowOfCheck), kCheckCount);
  for (const ThresholdInfo& each : allThresholds())
    EXPECT_THAT(manual,
                HasSubstr(fmt::format("| `{}` | {:g} | {} |\n", each.name, Thresholds().*each.value, each.meaning)));
}

TEST(Audit, SoundDataHasNoFindings) {
  PlantedDataset data(8, 2);
  data.records[1]["image/format"] = BytesValues{"JPG"};
  data.records[2]["image/object/is_crowd"] = IntValues{};
  data.records[3]["image/key/sha256"] = BytesValues{""};
  setBoxes(data.records[4], {{{-4e-6F, 0, 1.000004F, 1}}, {{0.5F, 0.5F, 0.5F + 2.0F / 128, 0.75F}, 2, "dog"}});
  data.records[9][kFilename] = data.records[0][kFilename];  // in another split
  EXPECT_THAT(found(data.with()), IsEmpty());
}

TEST(Audit, EachBadBoxGetsItsOneCauseAndItsNeighboursAreStillChecked) {
  PlantedDataset data;
  setBoxes(data.records[0], {{{NAN, 0, 1, 1}},
                             {{0.9F, 0, 0.1F, 1.5F}},
                             {{0.5F, 0, 0.5F, 1}},
                             {{0, 0, 1.25F, 1}},
                             {{0, 0, 0.01F, 1}},
                             {kDogBox}});
  setBoxes(data.records[1], {{{16, 24, 64, 72}}, {{0, 0, 200, 50}}});
  setBoxes(data.records[2], {{kCatBox}, {kDogBox, 2, "dog"}, {kCatBox}, {{0.5F, 0.125F, 0.875F, 0.51F}}});
  setBoxes(data.records[3], {});
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings),
              ElementsAre("0 box-not-finite 0", "0 box-inverted 1", "0 box-empty 2", "0 box-out-of-range 3",
                          "0 box-tiny 4", "1 box-in-pixels", "2 box-duplicate 2", "2 box-conflict 3", "3 boxes-none"));
  EXPECT_THAT(wordsFor(*findings, 0), HasSubstr("box 3 (cat) leaves the image by 25% (32 px): xmax is 1.25"));
}

TEST(Audit, OverlapsAmongManyBoxesAreThoseThatComparingEveryPairFinds) {
  std::mt19937 random(5);
  const auto grid = [&](unsigned steps) { return static_cast<float>(random() % steps) / 200; };
  // With one step, all boxes share that side.
  for (const auto& [count, xSteps, ySteps] :
       {std::tuple(100U, 2U, 2U), {300U, 12U, 6U}, {600U, 1U, 40U}, {600U, 40U, 1U}}) {
    std::vector<Object> objects(count);
    for (Object& each : objects)
      each = {{grid(xSteps), grid(ySteps), 0.5F + grid(30), 0.5F + grid(30)},
              {static_cast<std::int64_t>(random() % 3)}};
    std::vector<std::pair<std::size_t, bool>> expected;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const auto overlaps = [&](const Object& other) { return overlapOf(other.box, objects[i].box) >= 0.97F; };
      const auto repeats = [&](const Object& other) {
        return overlaps(other) && other.label.id == objects[i].label.id;
      };
      const auto earlier = std::span(objects).first(i);
      if (std::ranges::any_of(earlier, overlaps)) expected.emplace_back(i, std::ranges::any_of(earlier, repeats));
    }
    OverlapFinder finder;
    std::vector<std::pair<std::size_t, bool>> later;
    for (const Overlap& each : finder.find(objects, 0.97F)) later.emplace_back(each.later, each.sameClass);
    ASSERT_GT(expected.size(), 20);
    EXPECT_EQ(later, expected);
  }
}

TEST(Audit, ListsAndTypesAreHeldToTheTrainerAndToTheOtherRecords) {
  PlantedDataset data(24);
  for (Features& each : data.records) each["camera"] = IntValues{1};
  data.records[0][kClassId] = IntValues{1, 2, 2};
  data.records[1][kYMax] = FloatValues{0.75F};
  data.records[2]["image/object/difficult"] = IntValues{0, 0, 0};
  data.records[3]["image/object/keypoint/x"] = FloatValues{0, 0, 0, 0, 0, 0};
  data.records[4][kWidth] = FloatValues{128};
  data.records[5]["camera"] = BytesValues{"1"};
  data.records[6].erase("camera");
  data.records[7][kFilename] = BytesValues{""};
  EXPECT_THAT(found(data.with()), ElementsAre("0 lists-uneven", "1 lists-uneven", "2 lists-uneven", "4 feature-type",
                                              "5 feature-type", "6 feature-missing", "7 feature-missing"));
}

TEST(Audit, AWrongTypeInMostRecordsIsStillTheirFault) {
  for (const std::string& key : {kClassId, kClassText}) {
    PlantedDataset data(3);
    data.records[0][key] = data.records[1][key] =
        key == kClassId ? FeatureValues(BytesValues{"1", "2"}) : IntValues{1, 2};
    EXPECT_EQ(audit(data.with())->recordsWith(Check::FeatureType), RecordSet({RecordId(0), RecordId(2)})) << key;
  }
}

TEST(Audit, SeveralValuesWhereTheTrainerReadsOneAreUnparsable) {
  PlantedDataset data;
  data.records[1][kWidth] = IntValues{128, 128};
  std::get<BytesValues>(data.records[2][kImage]).push_back(jpegOf(patchwork(20)));
  EXPECT_THAT(found(data.with()), ElementsAre("1 record-unparsable", "2 record-unparsable"));
}

TEST(Audit, ABoxListWithAStepTooManyIsUneven) {
  const DatasetPtr dataset = open(fixture("sequence"));
  const std::string key = dataset->schema->layouts.main().boxKeys[3];
  const RecordSource source(dataset);
  const std::size_t steps = source.reader()->read(RecordId(0), Payloads::Check).example.findList(key)->size();
  const Edit edit = editOf(RecordId(0), op::SetFeature{.key = key, .values = FloatValues{0.5F}, .step = steps});
  EXPECT_EQ(audit(edited(dataset, {edit}))->recordsWith(Check::ListsUneven), RecordSet(RecordId(0)));
}

TEST(Audit, RawPixelsAreUndecodableWhereAnImageFileIsExpected) {
  const auto rawPixels = [](unsigned seed) {
    const QImage image = patchwork(seed).convertToFormat(QImage::Format_RGB888);
    return BytesValues{std::string(reinterpret_cast<const char*>(image.constBits()), std::size_t{128} * 96 * 3)};
  };
  PlantedDataset data(3);
  data.records[0][kImage] = rawPixels(0);
  data.records[1][kImage] = IntValues{1, 2, 3};
  EXPECT_THAT(found(data.with()), ElementsAre("0 image-undecodable", "1 feature-type"));
  for (unsigned i = 0; i < 3; ++i) data.records[i][kImage] = rawPixels(i);
  EXPECT_EQ(audit(data.with())->tallies[Check::ImageUndecodable].findings, 3);
  for (Features& each : data.records) each["image/format"] = BytesValues{"RAW"};
  EXPECT_THAT(found(data.with(), {Profile::Generic}), IsEmpty());
  EXPECT_EQ(audit(data.with())->tallies[Check::ImageUndecodable].findings, 3);  // a detector gets them without a shape
}

TEST(Audit, AMaskThatIsCutShortOrNoImageIsAnError) {
  PlantedDataset data(3);
  const std::string mask = must(encodeImage(patchwork(0), ImageFormat::Png));
  data.records[0]["image/object/mask"] = BytesValues{mask, mask.substr(0, 60)};
  data.records[1]["image/object/mask"] = BytesValues{"junk", mask};
  data.records[2]["image/object/mask"] = BytesValues{mask, mask};
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings), ElementsAre("0 mask-mismatch", "1 mask-mismatch"));
  EXPECT_THAT(wordsFor(*findings, 0), HasSubstr("it is cut short"));
}

TEST(Audit, VolumesAreReadAndComparedButNotJudgedByTheirLooks) {
  for (const char* name : {"depth-last", "dims", "flat", "proto", "raw"}) {
    EXPECT_THAT(found(edited(open(fixture(fmt::format("tensors/volume-{}.tfrecord.gz", name))), {})),
                testing::Each(Not(HasSubstr("image-"))))
        << name;
  }
  const EditedDatasetPtr source = edited(open(fixture("tensors/volume-proto.tfrecord.gz")), {});
  const std::string key = source->mainLayout()[Role::Volume];
  std::vector<Features> records(8, featuresAt(*source, 0));
  const std::string volume = std::get<BytesValues>(records[0][key])[0];
  records[1][key] = BytesValues{volume.substr(0, volume.size() - 8)};
  records[2][key] = BytesValues{""};
  std::vector<std::string> payloads;
  for (const Features& each : records) payloads.push_back(payloadOf(each));
  const TempFolder folder;
  EXPECT_THAT(found(edited(open(folder.write("x.tfrecord", fileOf(payloads))), {})),
              testing::IsSupersetOf({"1 image-undecodable", "2 image-missing", "3 image-duplicate 0"}));
}

TEST(Audit, BoxesInPixelsAreNotMeasuredAgainstAWrongSize) {
  PlantedDataset data(4);
  for (Features& each : data.records) {
    each = {{"frame/id", each[kFilename]},
            {"frame/encoded", each[kImage]},
            {"frame/width", IntValues{128}},
            {"frame/height", IntValues{96}},
            {"target/coordinates_x1", FloatValues{16}},
            {"target/coordinates_y1", FloatValues{24}},
            {"target/coordinates_x2", FloatValues{127}},
            {"target/coordinates_y2", FloatValues{72}}};
  }
  data.labelMap.clear();
  data.records[0]["frame/width"] = IntValues{126};
  Layout layout = data.with()->schema()->layouts.main();
  layout.name = "custom";
  layout.boxUnits = BoxUnits::Pixels;
  EXPECT_THAT(found(data.with({{op::SetLayout{layout}}})), ElementsAre("0 image-size-mismatch"));
}

TEST(Audit, WhatTheTrainerReadsAsOneValueMayNotHaveTwo) {
  PlantedDataset data;
  data.records[1][kFilename] = BytesValues{"a.jpg", "b.jpg"};
  data.records[2][kSourceId] = BytesValues{"1", "2"};
  EXPECT_THAT(found(data.with()), ElementsAre("1 record-unparsable", "2 record-unparsable"));
}

TEST(Audit, BoxesNeedTheClassesThatTheirTrainerReads) {
  PlantedDataset data(2);
  for (Features& each : data.records) each.erase(kClassId);
  EXPECT_THAT(found(data.with()), IsEmpty());
  EXPECT_THAT(found(data.with(), {Profile::ModelGarden}), testing::IsSupersetOf({"0 lists-uneven", "1 lists-uneven"}));
}

TEST(Audit, RecordsThatOnlyTensorFlowRejectsAreUnparsable) {
  const PlantedDataset data;
  std::vector<std::string> payloads;
  for (const Features& each : data.records) payloads.push_back(payloadOf(each));
  payloads[1] = "not a message";
  payloads[2] += fromHex("0a0e0a0c0a016112071a0508010a0102");  // a feature of unpacked and then packed numbers
  payloads[3] += fromHex("0a0d0a0b0a016112061a0408010802");    // unpacked throughout, which is fine
  EXPECT_THAT(found(edited(open(data.folder.write("x.tfrecord", fileOf(payloads))), {})),
              ElementsAre("1 record-unparsable", "2 record-unparsable"));
}

TEST(Audit, TheProfileDecidesWhatIsAnError) {
  PlantedDataset data;
  setBoxes(data.records[0], {{kCatBox, 0, "cat"}, {kDogBox, 2, "Dog"}});
  setBoxes(data.records[1], {{kCatBox, 2, "cat"}, {kDogBox, 9, "dog"}});
  data.records[2][kSourceId] = BytesValues{"a.jpg"};
  const EditedDatasetPtr source = data.with();
  EXPECT_THAT(found(source),
              ElementsAre("0 label-zero 0", "0 label-unknown 1", "1 label-unknown 1", "1 label-mismatch 0"));
  EXPECT_THAT(found(source, {Profile::ModelGarden}),
              ElementsAre("0 label-zero 0", "1 label-unknown 1", "1 label-mismatch 0", "2 source-id-not-numeric"));
  EXPECT_THAT(found(source, {Profile::Generic}), Contains("0 label-unknown 0"));
  EXPECT_THAT(found(source, {Profile::EfficientDet, {.boxLimit = 2}}), Contains("7 boxes-too-many"));
  AuditSettings lenient;
  lenient.off[Check::LabelUnknown] = true;
  EXPECT_THAT(found(source, lenient), ElementsAre("0 label-zero 0", "1 label-mismatch 0"));
}

TEST(Audit, WithoutALabelMapTheDataSpeaksForItself) {
  PlantedDataset data(12, 1);
  data.labelMap.clear();
  setBoxes(data.records[0], {{kCatBox, 1, "dog"}, {kDogBox, 2, "Dog"}});
  setBoxes(data.records[12], {{kCatBox}, {kDogBox, 3, "owl"}});
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings),
              ElementsAre("label-similar", "class-rare", "class-rare", "class-rare", "0 label-mismatch 0"));
  EXPECT_EQ(findings->survey->general.back().message, "\"owl\" has 1 use but none in train, so it is never learnt");
}

TEST(Audit, WithoutALabelMapATextKeepsToItsIdUnlessTwoClassesShareIt) {
  PlantedDataset data(12);
  data.labelMap.clear();
  setBoxes(data.records[3], {{kCatBox}, {kDogBox, 7, "dog"}});
  for (std::size_t i = 6; i < 12; ++i) setBoxes(data.records[i], {{kCatBox, 3, "cat"}, {kDogBox, 2, "dog"}});
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings), ElementsAre("3 label-mismatch 1"));
  EXPECT_THAT(wordsFor(*findings, 3), HasSubstr("has the id 7, while its text mostly goes with 2"));
}

TEST(Audit, WithoutALabelMapImageLabelsAreHeldToTheOthersToo) {
  PlantedDataset data(12);
  data.labelMap.clear();
  for (std::size_t i = 0; i < 12; ++i) {
    std::erase_if(data.records[i], [](const auto& each) { return each.first.starts_with("image/object/"); });
    data.records[i]["image/class/label"] = IntValues{i > 6 ? 1 : 0};
    data.records[i]["image/class/text"] = BytesValues{i >= 6 ? "dog" : "cat"};
  }
  EXPECT_THAT(found(data.with()), ElementsAre("6 label-mismatch"));
  EXPECT_THAT(found(data.with({fixOf(Check::LabelMismatch, Fix::FollowText)})), IsEmpty());
}

TEST(Audit, ABoxFarFromItsClassIsANote) {
  PlantedDataset data(40);
  setBoxes(data.records[7], {{{0.5F, 0.5F, 0.53F, 0.54F}}, {kDogBox, 2, "dog"}});
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings), ElementsAre("7 box-outlier 0"));
  EXPECT_THAT(wordsFor(*findings, 7), HasSubstr("covers 0.12% of the image"));
}

TEST(Audit, AnImageIsUndecodableExactlyWhenTensorFlowFailsOnIt) {
  const Json cases = jsonIn(fixture("audit/verdicts.json"));
  PlantedDataset data(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i)
    data.records[i][kImage] = BytesValues{fromHex(cases[i]["hex"].get<std::string>())};
  const RecordSet undecodable = audit(data.with(), {Profile::Generic})->recordsWith(Check::ImageUndecodable);
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(!undecodable.contains(RecordId(i)), cases[i]["decodes"]) << cases[i]["name"];
}

TEST(Audit, ImagesAreComparedWithWhatTheirRecordsSayAndAQuickAuditDecodesNone) {
  PlantedDataset data(12);
  const auto digestOf = [&](std::size_t record) {
    return QByteArray::fromStdString(sha256Of(std::get<BytesValues>(data.records[record][kImage])[0]));
  };
  data.records[0][kImage] = BytesValues{""};
  data.records[1][kWidth] = IntValues{256};
  data.records[2]["image/format"] = BytesValues{"png"};
  data.records[3][kImage] = BytesValues{jpegOf(patchwork(3).convertToFormat(QImage::Format_Grayscale8))};
  data.records[4]["image/object/mask"] =
      BytesValues(2, must(encodeImage(patchwork(0).scaled(64, 48), ImageFormat::Png)));
  data.records[5]["image/key/sha256"] = BytesValues{digestOf(6).toHex().toStdString()};
  data.records[6]["image/key/sha256"] = BytesValues{digestOf(6).toHex().toUpper().toStdString()};
  data.records[7]["image/key/sha256"] = BytesValues{digestOf(7).toBase64().toStdString()};
  for (const auto& [record, level] : {std::pair(8U, 5), {9U, 250}}) {
    QImage flat = patchwork(0);
    flat.fill(QColor(level, level, level));
    data.records[record][kImage] = BytesValues{jpegOf(flat)};
  }
  data.records[10][kImage] = BytesValues{
      jpegOf(patchwork(10).scaled(8, 6, {}, Qt::SmoothTransformation).scaled(128, 96, {}, Qt::SmoothTransformation))};
  const EditedDatasetPtr source = data.with();
  std::vector<std::string> expected{"0 image-missing", "1 image-size-mismatch", "2 image-format-mismatch",
                                    "3 image-channels", "4 mask-mismatch"};
  EXPECT_EQ(listed(*audit(source, {}, AuditDepth::Checksums)), expected);
  expected.insert(expected.end(), {"5 hash-mismatch", "8 image-dark", "9 image-light", "10 image-blurry"});
  EXPECT_EQ(found(source), expected);
}

TEST(Audit, SoftDarkOrLightImagesAreNotesOnlyWhereTheOthersAreNot) {
  for (const int level : {0, 255}) {
    PlantedDataset data(12);
    for (unsigned i = 0; i < 12; ++i) {
      QImage image =
          patchwork(i).scaled(8, 6, {}, Qt::SmoothTransformation).scaled(128, 96, {}, Qt::SmoothTransformation);
      QPainter(&image).fillRect(image.rect(), QColor(level, level, level, 215));
      data.records[i][kImage] = BytesValues{jpegOf(image)};
    }
    EXPECT_THAT(found(data.with()), IsEmpty()) << level;
  }
}

TEST(Audit, NamedImagesAreMissedThoughTheFirstOnesAreAllGone) {
  PlantedDataset data(30);
  for (std::size_t i = 0; i < 30; ++i) {
    if (i >= 20) data.folder.write(fmt::format("in/{}.jpg", i), std::get<BytesValues>(data.records[i][kImage])[0]);
    data.records[i].erase(kImage);
  }
  EXPECT_EQ(audit(data.with())->recordsWith(Check::ImageMissing), RecordSet({RecordId(0), RecordId(20)}));
}

TEST(Audit, RepeatsAreReportedOnTheLaterRecordAndLeaksOnTheTrainingCopy) {
  PlantedDataset data(10, 3);
  data.records[3][kImage] = data.records[5][kImage] = data.records[0][kImage];
  data.records[4][kImage] = BytesValues{jpegOf(patchwork(1), 35)};
  data.records[11][kImage] = BytesValues{jpegOf(patchwork(2), 50)};
  data.records[6][kImage] = data.records[7][kImage] = BytesValues{""};
  data.records[8][kFilename] = data.records[1][kFilename];
  data.records[9][kSourceId] = data.records[2][kSourceId];
  EXPECT_THAT(found(data.with()),
              ElementsAre("2 split-leak 11", "3 image-duplicate 0", "4 image-near-duplicate 1", "5 image-duplicate 0",
                          "6 image-missing", "7 image-missing", "8 filename-duplicate 1", "9 source-id-duplicate 2"));
}

TEST(Audit, DamageIsFoundAndALabelMapsFaultsNameTheirLine) {
  PlantedDataset data;
  data.labelMap += "item { id: 2 name: 'owl' }\n";
  std::string bytes = bytesOf(data.write() / "train.tfrecord");
  bytes[40] ^= 1;
  data.folder.write("in/train.tfrecord", bytes.substr(0, bytes.size() - 3));
  const FindingsPtr findings = audit(edited(open(data.folder / "in"), {}), {}, AuditDepth::Checksums);
  EXPECT_THAT(listed(*findings), ElementsAre("file-truncated", "label-map-invalid", "class-rare", "0 record-corrupt"));
  EXPECT_THAT(findings->survey->general[1].message, HasSubstr("line 3: id 2 is also on line 2"));
}

TEST(Audit, AfterEditsItGivesWhatAFreshOneWouldAndReadsOnlyWhatChanged) {
  PlantedDataset data(6, 4);
  data.records[3][kImage] = data.records[0][kImage];
  setBoxes(data.records[7], {{{0.5F, 0, 0.25F, 1}}, {kDogBox, 2, "dog"}});
  const DatasetPtr dataset = open(data.write());
  Job job;
  Auditor auditor;
  const FindingsPtr before = must(auditor.run({edited(dataset, {})}, job));
  EXPECT_THAT(listed(*before), ElementsAre("3 image-duplicate 0", "7 box-inverted 0"));
  const EditedDatasetPtr source = edited(
      dataset,
      {editOf(RecordId(0), op::DropRecords()), editOf(RecordId(1), op::SetFeature{kImage, data.records[8][kImage]})});
  const FindingsPtr after = must(auditor.run({source}, job));
  EXPECT_THAT(listed(*after), ElementsAre("1 split-leak 8", "7 box-inverted 0"));
  EXPECT_EQ(listed(*after), found(source));
  EXPECT_EQ(after->chunks[after->chunks.size() - 1], before->chunks[before->chunks.size() - 1]);
}

TEST(Audit, DismissalsAndSettingsSurviveInTheJournalAndTheWorkspaceFile) {
  PlantedDataset data;
  for (const std::size_t record : {1U, 2U}) setBoxes(data.records[record], {{{0.5F, 0, 0.25F, 1}}});
  const DatasetPtr dataset = open(data.write());
  Job job;
  const AuditSettings settings{Profile::ModelGarden, {.tinyPixels = 3.5}};
  {
    const auto workspace = must(Workspace::open(dataset, data.folder / "journals", job));
    must(workspace->dismiss({Check::BoxInverted, RecordSet({RecordId(1), RecordId(3)})}, true));
    must(workspace->dismiss({Check::BoxInverted, RecordSet(RecordId(2))}, false));
    must(workspace->setAuditSettings(settings));
  }
  const auto workspace = must(Workspace::open(dataset, data.folder / "journals", job));
  must(workspace->apply(fixOf(Check::BoxInverted), nullptr, job));
  must(writeWorkspaceFile(data.folder / "w.rlens", workspace->history()));
  const History loaded = must(readWorkspaceFile(data.folder / "w.rlens", dataset, job)).history;
  EXPECT_EQ(loaded.audit, settings);
  const FindingsPtr findings = must(Auditor().run(loaded.auditRequest(AuditDepth::Labels), job));
  EXPECT_THAT(listed(*findings), IsEmpty());
  EXPECT_EQ(findings->tallies[Check::BoxInverted].dismissed, 1);  // which the fix left alone
}

TEST(Audit, SettingsAreRefusedWithTheirCause) {
  const auto errorIn = [](std::string_view text) { return errorOf(auditSettingsFromJson(Json::parse(text))); };
  EXPECT_THAT(errorIn(R"({"version": 1, "off": ["box-tinny"]})"), HasSubstr("did you mean \"box-tiny\""));
  EXPECT_THAT(errorIn(R"({"version": 1, "thresholds": {"duplicate_iou": 95}})"), HasSubstr("from 0.1 to 1"));
  EXPECT_THAT(errorIn(R"({"version": 2})"), HasSubstr("version"));
  EXPECT_THAT(errorOf(Filter::parseOrExplain("finding = box-inverse")), HasSubstr("did you mean \"box-inverted\""));
}

TEST(Charts, EveryBarCountsWhatItsFilterFinds) {
  const EditedDatasetPtr source = edited(open(fixture("rich")), {});
  Job job;
  const CatalogPtr catalog = must(buildCatalog(source, nullptr, job));
  const Statistics statistics = computeStatistics(*catalog);
  const RecordSet all({RecordId(0), RecordId(source->dataset().index.size())});
  std::vector<Chart> charts = histograms(statistics);
  charts.push_back(heatMap(statistics));
  for (const ClassBars& each : classBalance(statistics).classes) {
    if (each.counts.imageLabels == 0) charts.push_back({"", "boxes", each.bySplit});
  }
  ASSERT_GE(charts.size(), 6);
  for (const Chart& chart : charts) {
    for (const Bar& bar : chart.bars) {
      const ObjectQuery query{all, filter(bar.filter), std::make_shared<RecordSet>()};
      EXPECT_EQ(bar.count, chart.unit == "boxes" ? must(listObjects(catalog, query, job)).size()
                                                 : must(selectRecords(*catalog, query.filter, {}, job)).size())
          << bar.filter;
    }
  }
}

TEST(Audit, PlantedFaultsInRealPhotosAreFoundOnTheirRecordsAndNothingElseIs) {
  const auto folder = realData("cases/faults");
  if (!folder) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  std::set<std::pair<std::uint32_t, std::string>> planted;
  const Json expected = jsonIn(*folder / "expected.json");
  for (const Json& each : expected["planted"]) planted.emplace(each["record"], each["check"]);
  std::set<std::pair<std::uint32_t, std::string>> reported;
  for (const Finding& each : audit(edited(open(*folder), {}))->within({RecordId(0), RecordId(48)}))
    reported.emplace(each.record.value, infoOf(each.check).name);
  EXPECT_EQ(reported, planted);
}

TEST(Audit, SoundPublicDatasetsRaiseNoAlarm) {
  if (!realData("")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  for (const char* name :
       {"corpus/raccoon", "corpus/pets", "corpus/mnist", "corpus/cifar10", "corpus/flowers", "corpus/serengeti",
        "cases/layouts/tfds", "cases/layouts/masks-keypoints", "cases/layouts/deeplab", "cases/layouts/tao-dali",
        "cases/layouts/raw-pixels", "cases/tensors/volume-raw-int16.tfrecord.gz",
        "cases/tensors/volume-tensorproto.tfrecord.gz", "cases/tensors/volume-floats-no-shape.tfrecord.gz"}) {
    const FindingsPtr findings = audit(edited(open(*realData(name)), {}));
    EXPECT_EQ(countOf(findings->tallies, Severity::Error) + countOf(findings->tallies, Severity::Warning), 0) << name;
  }
}

}  // namespace
}  // namespace rl::test
