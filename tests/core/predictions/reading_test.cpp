#include "tests/core/predictions/predicted.h"

namespace rl::test {
namespace {

using Guess = PredictedDataset::Guess;

class ReadingPredictions : public testing::Test {
 protected:
  /// The warnings, once it is clear that every prediction has found its label.
  std::string readPerfectly(const Location& path, const EditedDatasetPtr& source = nullptr) const {
    const ComparedPtr compared = must(tryCompare(source ? source : data.with(), path));
    EXPECT_EQ(evaluationOf(compared).metrics[Metric::Ap50], 1);
    return join(compared->warnings, "\n");
  }

  std::string errorFor(const Location& path) const { return errorOf(tryCompare(data.with(), path)); }

  fs::path writeYolo(std::int64_t firstClass) const {
    std::map<std::size_t, std::string> texts;
    for (const Guess& each : data.guesses) {
      texts[each.record] += fmt::format("{} {} {} {} {} {}\r\n", each.id - 1 + firstClass, each.box.centreX(),
                                        each.box.centreY(), each.box.width(), each.box.height(), each.score);
    }
    for (const auto& [record, text] : texts) data.folder.write("run/labels/" + data.stemOf(record) + ".txt", text);
    return data.folder / "run";
  }

  void addDetections(std::size_t record, Features& features) const {
    for (const Guess& each : std::span(data.guesses).subspan(4 * record, 4)) {
      for (const auto& [key, value] : std::map<std::string, float>{{"bbox/xmin", each.box.xmin},
                                                                   {"bbox/ymin", each.box.ymin},
                                                                   {"bbox/xmax", each.box.xmax},
                                                                   {"bbox/ymax", each.box.ymax},
                                                                   {"score", static_cast<float>(each.score)}})
        std::get<FloatValues>(features.try_emplace("image/detection/" + key, FloatValues()).first->second)
            .push_back(value);
      std::get<IntValues>(features.try_emplace("image/detection/label", IntValues()).first->second).push_back(each.id);
    }
  }

  PredictedDataset data;
};

TEST_F(ReadingPredictions, CocoResultsNameImagesInAnyOfTheUsualWays) {
  EXPECT_EQ(readPerfectly(data.writeCoco()), "");
  EXPECT_EQ(data.compared()->describeMatch(), "160 predictions: matched 40 of 40 images and 3 of 3 classes");
  const std::vector<std::function<void(const Guess&, Json&)>> ways{
      [](const Guess& each, Json& json) { json["image_id"] = 700 + 3 * each.record; },
      [](const Guess& each, Json& json) { json["image_id"] = PredictedDataset::stemOf(each.record); },
      [](const Guess& each, Json& json) {
        json["image_id"] = json["image_id"].dump(), json["score"] = std::to_string(each.score);
      },
      [](const Guess& each, Json& json) {
        json["image_id"] = 40 - each.record;
        json["file_name"] = "C:\\data\\" + PredictedDataset::stemOf(each.record) + ".jpg";
      },
      [](const Guess& each, Json& json) {
        json["category_id"] = 9 - each.id;
        json["category_name"] = PredictedDataset::kNames.at(static_cast<std::size_t>(each.id - 1));
      }};
  for (const auto& way : ways) EXPECT_EQ(readPerfectly(data.writeCoco(way)), "");
}

TEST_F(ReadingPredictions, ShiftedIdsAreNamedAndReadRightly) {
  for (const int shift : {-1, 1}) {
    EXPECT_THAT(
        readPerfectly(data.writeCoco([&](const Guess& each, Json& json) { json["category_id"] = each.id + shift; })),
        HasSubstr("classes plainly have ids that are shifted by one"));
    EXPECT_THAT(readPerfectly(data.writeCoco(
                    [&](const Guess&, Json& json) { json["image_id"] = json["image_id"].get<int>() + shift; })),
                HasSubstr("image ids plainly are shifted by one"));
  }
  EXPECT_THAT(readPerfectly(writeYolo(1)), HasSubstr("shifted by one"));
}

TEST_F(ReadingPredictions, ClassesInAnotherOrderAreRefused) {
  EXPECT_THAT(errorFor(data.writeCoco([](const Guess& each, Json& json) { json["category_id"] = 4 - each.id; })),
              HasSubstr("class 1 (\"cat\") lies on boxes labelled \"fox\""));
}

TEST_F(ReadingPredictions, AModelThatOnlyGuessesIsScoredAsItIs) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const fs::path path = data.writeCoco([&](const Guess&, Json& json) { json["category_id"] = 1 + random() % 3; });
    EXPECT_THAT(must(tryCompare(data.with(), path))->warnings, IsEmpty()) << seed;
  }
}

TEST_F(ReadingPredictions, YoloCountsClassesInTheLabelMapsOrder) {
  const fs::path run = writeYolo(0);
  EXPECT_TRUE(looksLikePredictions(run));
  EXPECT_EQ(readPerfectly(run), "");
  EXPECT_EQ(readPerfectly(run / "labels"), "");

  for (auto& boxes : data.labels) {
    for (PlantedBox& each : boxes) each.id *= 10;
  }
  const fs::path gapped = data.write();
  data.folder.write("in/label_map.pbtxt",
                    "item { id: 10 name: 'cat' } item { id: 20 name: 'dog' } item { id: 30 name: 'fox' }");
  EXPECT_EQ(readPerfectly(run, edited(open(gapped), {})), "");
}

TEST_F(ReadingPredictions, DetectionsLieInTheSameRecordsOrInOthers) {
  const auto add = [this](std::size_t record, Features& features) { addDetections(record, features); };
  EXPECT_EQ(readPerfectly(data.write(add, "other/detections.tfrecord")), "");
  EXPECT_THAT(withOwnPredictions({}, data.with()->dataset()), IsEmpty());

  const EditedDatasetPtr both = edited(open(data.write(add)), {});
  EXPECT_THAT(withOwnPredictions({}, both->dataset()), ElementsAre(Location()));
  EXPECT_EQ(readPerfectly({}, both), "");
  EXPECT_EQ(readPerfectly(data.folder / "in", both), "");
  EXPECT_FALSE(looksLikePredictions(data.folder / "in"));
}

TEST_F(ReadingPredictions, TheyFollowRenamedFilesAndMergedClasses) {
  const EditedDatasetPtr source = data.with({{op::RegexReplace{kFilename, "^0", "new"}},
                                             {op::Relabel{{"fox"}, "dog"}},
                                             {op::Relabel{{"cat"}, "lion"}},
                                             editOf(RecordId(3), op::DropRecords())});
  EXPECT_EQ(readPerfectly(writeYolo(0), source), "");
  const Evaluation evaluation = evaluationOf(must(tryCompare(source, data.writeCoco())));
  EXPECT_EQ(evaluation.images, 39);
  EXPECT_EQ(evaluation.classesInUse().size(), 2);
}

TEST_F(ReadingPredictions, TheyGoToTheSplitThatTheyFitWhenNamesRepeat) {
  const PredictedDataset others(40, 2);
  data.write([&](std::size_t record, Features& features) { features = others.featuresOf(record); },
             "in/train.tfrecord");
  EXPECT_THAT(readPerfectly(data.writeCoco()), HasSubstr("no predictions for train, so those records are left out"));
}

TEST_F(ReadingPredictions, TheyAreTurnedWithAPhotoThatAnImportFoundRotated) {
  const auto rotated = [](std::size_t, Features& features) { features["image/source_orientation"] = IntValues{6}; };
  const fs::path onStored = data.writeCoco();
  EXPECT_EQ(readPerfectly(onStored, edited(open(data.write(rotated)), {})), "");
  // Turned a quarter clockwise, the picture is 300 wide.
  const fs::path onUpright = data.writeCoco([](const Guess& each, Json& json) {
    json["bbox"] = {(1 - each.box.ymax) * 300, each.box.xmin * 400, each.box.height() * 300, each.box.width() * 400};
  });
  EXPECT_EQ(readPerfectly(onUpright, edited(open(data.write(rotated)), {})), "");
}

TEST_F(ReadingPredictions, FramesOfAVideoAreNotTakenForTheirNeighbours) {
  // Each stem is also the source id of the frame before, and the first frame has no predictions to give that away.
  for (std::size_t record = 0; record < 40; ++record) {
    const float drift = 0.002F * static_cast<float>(record);
    data.labels[record] = {{{0.1F + drift, 0.1F, 0.5F + drift, 0.5F}}};
    if (record > 0)
      data.folder.write(fmt::format("yolo/{:06}.txt", record), fmt::format("0 {} 0.3 0.4 0.4 0.9", 0.3F + drift));
  }
  data.guesses.clear();
  for (std::size_t record = 1; record < 40; ++record) data.guesses.push_back({record, 1, data.labels[record][0].box});
  const EditedDatasetPtr source = edited(open(data.write([](std::size_t record, Features& features) {
                                           features[kFilename] = BytesValues{fmt::format("{:06}.jpg", record)};
                                         })),
                                         {});
  const fs::path byStem = data.writeCoco([](const Guess& each, Json& json) { json["image_id"] = each.record; });
  for (const fs::path& path : {data.folder / "yolo", byStem})
    EXPECT_EQ(must(tryCompare(source, path))->predictions->images.front().record, RecordId(1)) << path;
}

TEST_F(ReadingPredictions, HalfOfASplitIsNotTakenForAllOfIt) {
  data.guesses.resize(80);
  const ComparedPtr half = data.compared();
  EXPECT_THAT(half->warnings, ElementsAre(HasSubstr("predictions for only 20 of the 40 images")));
  EXPECT_FALSE(half->wasSurelyRunOn(half->images.back()));
}

TEST_F(ReadingPredictions, RelabellingWhatTheModelKnowsDoesNotLoseIt) {
  const ComparedPtr compared = data.compared({{.op = op::LabelObjects{"lion"}, .where = filter("label = cat")},
                                              {.op = op::LabelObjects{"wolf"}, .where = filter("label = dog")}});
  EXPECT_THAT(compared->warnings, ElementsAre(HasSubstr("lies on boxes labelled \"lion\"")));
}

TEST_F(ReadingPredictions, RecordsNeedNeitherNamesNorClasses) {
  const auto without = [this](std::initializer_list<std::string> keys, const std::string& name, bool withDetections) {
    return data.write(
        [&](std::size_t record, Features& features) {
          for (const std::string& key : keys) features.erase(key);
          if (withDetections) addDetections(record, features);
        },
        name);
  };
  const fs::path named =
      data.writeCoco([](const Guess& each, Json& json) { json["category_name"] = fmt::format("kind {}", each.id); });
  const auto alone = [](const fs::path& folder) { return edited(open(folder), {}); };
  EXPECT_EQ(readPerfectly(named, alone(without({kClassText}, "a/b/c/ids/val.tfrecord", false))), "");
  EXPECT_EQ(readPerfectly(named, alone(without({kClassText, kClassId}, "a/b/c/none/val.tfrecord", false))), "");
  EXPECT_THAT(readPerfectly(without({kFilename, kSourceId}, "detections/out.tfrecord", true),
                            alone(without({kFilename, kSourceId}, "in/val.tfrecord", false))),
              HasSubstr("in the order of the records"));
}

TEST_F(ReadingPredictions, AnExportKeepsTheRecordsOwnDetectionsInStepWithTheClasses) {
  const DatasetPtr both =
      open(data.write([this](std::size_t record, Features& features) { addDetections(record, features); }));
  must(exportTo(edited(both, {{op::Relabel{{"cat"}, "fox"}}}), {.folder = data.folder / "out"}));
  EXPECT_EQ(readPerfectly({}, edited(open(data.folder / "out"), {})), "");
}

TEST_F(ReadingPredictions, APoorMatchIsNamed) {
  const auto warningsOf = [&](const auto& change) {
    return join(must(tryCompare(data.with(), data.writeCoco(change)))->warnings, "\n");
  };
  EXPECT_THAT(warningsOf([](const Guess& each, Json& json) {
                json["image_id"] = each.record < 5 ? each.record + 1 : each.record + 9000;
              }),
              HasSubstr("few images match: 35 of its 40 images match no record"));
  EXPECT_THAT(
      warningsOf([](const Guess& each, Json& json) { json["bbox"] = {each.box.xmin, each.box.ymin, 0.1, 0.1}; }),
      HasSubstr("its boxes lie on only 0 of 160 labels"));
  EXPECT_THAT(errorFor(data.writeCoco(
                  [](const Guess& each, Json& json) { json["image_id"] = fmt::format("x{}", each.record); })),
              HasSubstr("results.json: no image matches"));
}

TEST_F(ReadingPredictions, BadFilesAreNamedWithTheCause) {
  const auto errorOfFile = [&](const std::string& name, const std::string& text) {
    return errorFor(data.folder.write(name, text));
  };
  EXPECT_THAT(errorOfFile("a.json", "[]"), HasSubstr("a.json: it holds no predictions"));
  EXPECT_THAT(errorOfFile("a.json", R"([{"image_id": 1, "bbox": [1, 2)"), HasSubstr("a.json: not valid JSON"));
  EXPECT_THAT(errorOfFile("a.json", R"({"annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}]})"),
              HasSubstr("a.json: prediction 1: it has no \"score\""));
  EXPECT_THAT(errorOfFile("a.json", R"([{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3], "score": 1}])"),
              HasSubstr("\"bbox\" is not four numbers"));
  EXPECT_THAT(errorOfFile("000700.txt", "0 .5 .5 .1 .1\n"), HasSubstr("000700.txt: line 1: it has no confidence"));
  EXPECT_THAT(errorOfFile("a.bin", "neither this nor that, whatever it may be"), HasSubstr("a.bin"));
  EXPECT_THAT(errorFor(data.folder / "absent.json"), HasSubstr("absent.json"));
  EXPECT_THAT(errorFor(data.folder / "in"), HasSubstr("its records have no image/detection/score"));
}

}  // namespace
}  // namespace rl::test
