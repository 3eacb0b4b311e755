#include "core/edit/recipe/recipe.h"
#include "core/edit/resolve.h"
#include "core/query/outside_terms.h"
#include "core/query/select.h"
#include "tests/core/predictions/predicted.h"

namespace rl::test {
namespace {

/// The labels of one of write_eval_cases.py's cases as records, in the order in which it lists the images.
ComparedPtr compareCase(const Json& each, const TempFolder& folder) {
  std::vector<std::string> payloads;
  for (const Json& image : each["images"]) {
    const double width = image["width"];
    const double height = image["height"];
    std::vector<PlantedBox> boxes;
    IntValues crowds;
    FloatValues areas;
    for (const Json& label : each["labels"]) {
      if (label["image_id"] != image["id"]) continue;
      const std::vector<double> box = label["bbox"];
      const ExactBox fractions = PixelBox{box[0], box[1], box[2], box[3]}.fractionsOf({width, height});
      boxes.push_back({fractions.as<float>(), label["category_id"], "c" + label["category_id"].dump()});
      crowds.push_back(label["iscrowd"]);
      if (label.contains("area")) areas.push_back(label["area"]);
    }
    Features features{{kImage, BytesValues{""}},
                      {kSourceId, BytesValues{image["id"].dump()}},
                      {kWidth, IntValues{image["width"].get<std::int64_t>()}},
                      {"image/height", IntValues{image["height"].get<std::int64_t>()}},
                      {"image/object/is_crowd", crowds},
                      {"image/object/area", areas}};
    setBoxes(features, boxes);
    payloads.push_back(payloadOf(features));
  }
  std::string map;
  for (const std::int64_t id : each["classes"]) map += fmt::format("item {{ id: {0} name: 'c{0}' }}\n", id);
  folder.write("in/label_map.pbtxt", map);
  const fs::path file = folder.write("in/val.tfrecord", fileOf(payloads));
  return must(tryCompare(edited(open(file), {}), folder.write("results.json", each["predictions"].dump())));
}

/// RECORDLENS_EVAL_CASES names a larger file from the same script.
Json evalCases() {
  const char* other = std::getenv("RECORDLENS_EVAL_CASES");
  return jsonIn(other ? fs::path(other) : fixture("eval.json"));
}

TEST(Scores, EqualPycocotoolsAndTidecvOnRandomInputs) {
  std::size_t withGains = 0;
  for (std::size_t number = 0; const Json& each : evalCases()) {
    SCOPED_TRACE(number++);
    const TempFolder folder;
    const Evaluation evaluation = evaluationOf(compareCase(each, folder));
    for (std::size_t i = 0; i < kMetricNames.names.size(); ++i)
      EXPECT_NEAR(evaluation.metrics.values[i].value_or(-1), each["metrics"][i], 1e-9) << kMetricNames.names[i];

    const Json& errors = each["errors"];
    for (std::size_t i = 0; i < evaluation.errors.size() && !errors.is_null(); ++i) {
      EXPECT_EQ(evaluation.errors[i].count, errors["counts"][i]) << kErrorKindNames.names[i];
      if (!errors.contains("gains")) continue;
      // tidecv rounds the steps of recall otherwise than pycocotools, which can move one of 101.
      EXPECT_NEAR(evaluation.errors[i].ap50Gain, errors["gains"][i], 0.01) << kErrorKindNames.names[i];
      ++withGains;
    }
  }
  EXPECT_GT(withGains, 0);
}

class OneOfEachError : public testing::Test {
 protected:
  OneOfEachError() {
    data.labels[0][0] = {data.labels[0][0].box, 1, "cat"};
    data.guesses[0] = {0, 2, data.guesses[0].box, 0.8};  // a cat is taken for a dog
    data.guesses[5].score = 0.1;                         // the second box of record 1 is barely seen
    data.guesses.push_back({2, 3, {0.45F, 0.45F, 0.5F, 0.5F}, 0.7});
    data.guesses.push_back({3, 1, {0.45F, 0.45F, 0.5F, 0.5F}, 0.05});
  }

  std::vector<std::uint32_t> select(const std::string& text) const {
    const ShownPredictions shown{data.compared(), 0.25};
    const Filter parsed = filter(text);
    Job job;
    const Filter bound = parsed.boundTo(must(answerOutsideTerms(parsed, nullptr, nullptr, shown)));
    std::vector<std::uint32_t> records;
    for (const RecordId id : must(scanForRecords(*shown.compared->source, bound, {}, job)).toVector())
      records.push_back(id.value);
    return records;
  }

  PredictedDataset data{6};
};

TEST_F(OneOfEachError, TheConfusionMatrixCountsEachBoxOnce) {
  const Evaluation evaluation = evaluationOf(data.compared(), 0.25);
  std::map<std::string, std::size_t> wrong;
  std::size_t right = 0;
  for (const auto& [cell, count] : evaluation.confusion) {
    const auto nameOf = [&](auto index) { return index ? evaluation.shown.compared->classes[*index].title : "-"; };
    (cell.labelled == cell.predicted ? right : wrong[nameOf(cell.labelled) + ' ' + nameOf(cell.predicted)]) += count;
  }
  EXPECT_EQ(right, 22);
  EXPECT_EQ(wrong,
            (std::map<std::string, std::size_t>{{"cat dog", 1}, {data.labels[1][1].text + " -", 1}, {"- fox", 1}}));
}

TEST_F(OneOfEachError, FiltersJoinTheirTermsOnOnePrediction) {
  EXPECT_THAT(select("prediction.false-positive"), ElementsAre(0, 2));
  EXPECT_THAT(select("prediction.false-positive and prediction.label = fox"), ElementsAre(2));
  EXPECT_THAT(select("prediction.false-positive and prediction.score < 0.75"), ElementsAre(2, 3));
  EXPECT_THAT(select("prediction.score >= 0.7 and (prediction.label = #2 or record = 2)"), ElementsAre(0, 2));
  EXPECT_THAT(select("not prediction.false-positive and record < 3"), ElementsAre(1));
  EXPECT_THAT(select("box.missed"), ElementsAre(0, 1));
  EXPECT_THAT(select("box.missed and box.xmin > 0.5"), ElementsAre(1));
  EXPECT_THAT(errorOf(answerOutsideTerms(filter("box.missed"), nullptr, nullptr, {})), HasSubstr("there are none"));
}

TEST_F(OneOfEachError, AStepOnMissedBoxesReachesJustThoseAndReplaysWithoutTheModel) {
  const EditedDatasetPtr source = data.with();
  Known known;
  known.predictions = {must(tryCompare(source, data.writeCoco())), 0.25};
  Job job;
  EditResolver resolver(*source, {}, known, job);
  // This renumbers the boxes of record 1, after the predictions were compared.
  must(resolver.add(editOf(RecordId(1), op::DeleteObject{0})));
  must(resolver.add({.op = op::DropObjects(), .where = filter("box.missed")}));
  must(writeRecipe(data.folder / "recipe.json", *resolver.result()));
  const EditedDatasetPtr replayed =
      edited(source->sharedDataset(), must(readRecipe(data.folder / "recipe.json", source->dataset())).edits);

  for (const EditedDatasetPtr& each : {resolver.result(), replayed}) {
    const auto lefts = [&](std::size_t record) { return std::get<FloatValues>(featuresAt(*each, record).at(kXMin)); };
    EXPECT_EQ(lefts(0).size(), 3);
    EXPECT_THAT(lefts(1), ElementsAre(data.labels[1][2].box.xmin, data.labels[1][3].box.xmin));
    EXPECT_EQ(lefts(2).size(), 4);
  }
}

}  // namespace
}  // namespace rl::test
