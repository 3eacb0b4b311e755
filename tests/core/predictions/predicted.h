#pragma once

#include "core/import/predictions/loaded_predictions.h"
#include "core/predictions/scores/evaluation.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {

inline Result<ComparedPtr> tryCompare(const EditedDatasetPtr& source, const Location& path) {
  Job job;
  LoadedPredictions loaded;
  loaded.update(source, std::array{path}, job);
  if (!loaded.failures().empty()) return Failure(loaded.failures().at(path));
  return loaded.compared().front();
}

inline Evaluation evaluationOf(const ComparedPtr& compared, double minScore = 0) {
  Job job;
  return must(evaluate({compared, minScore}, nullptr, job));
}

/// Records of 400 × 300 pixels without images, each with four boxes of cats, dogs and foxes in places of its own, and a
/// model that sees them all, a few pixels off. A test changes either before it writes them.
class PredictedDataset {
 public:
  static constexpr std::array kNames{"cat", "dog", "fox"};

  struct Guess {
    std::size_t record = 0;
    std::int64_t id = 1;
    Box box;
    double score = 0.9;
  };

  explicit PredictedDataset(std::size_t count = 40, unsigned seed = 1) : labels(count) {
    std::mt19937 random(seed);
    const auto between = [&](float low, float high) {
      return low + (high - low) * static_cast<float>(random() % 1000) / 1000;
    };
    for (std::size_t record = 0; record < count; ++record) {
      for (const auto& [left, top] : {std::pair(0.0F, 0.0F), {0.5F, 0.0F}, {0.0F, 0.5F}, {0.5F, 0.5F}}) {
        const Box corner{left + between(0.01F, 0.3F), top + between(0.01F, 0.3F), between(0.1F, 0.18F),
                         between(0.1F, 0.18F)};
        const Box box{corner.xmin, corner.ymin, corner.xmin + corner.xmax, corner.ymin + corner.ymax};
        const std::size_t kind = random() % kNames.size();
        labels[record].push_back({box, static_cast<std::int64_t>(kind) + 1, kNames[kind]});
        const auto off = [&](float side) { return side + between(-0.008F, 0.008F); };
        guesses.push_back({record,
                           labels[record].back().id,
                           {off(box.xmin), off(box.ymin), off(box.xmax), off(box.ymax)},
                           between(0.3F, 0.6F)});
      }
    }
  }

  static std::string stemOf(std::size_t record) { return fmt::format("{:06}", 700 + 3 * record); }
  static std::int64_t sourceIdOf(std::size_t record) { return static_cast<std::int64_t>(record) + 1; }

  Features featuresOf(std::size_t record) const {
    Features features{{kFilename, BytesValues{stemOf(record) + ".jpg"}},
                      {kSourceId, BytesValues{std::to_string(sourceIdOf(record))}},
                      {kImage, BytesValues{""}},
                      {kWidth, IntValues{400}},
                      {"image/height", IntValues{300}}};
    setBoxes(features, labels[record]);
    return features;
  }

  fs::path write(const std::function<void(std::size_t, Features&)>& change = {},
                 const std::string& name = "in/val.tfrecord") const {
    std::vector<std::string> payloads;
    for (std::size_t record = 0; record < labels.size(); ++record) {
      Features features = featuresOf(record);
      if (change) change(record, features);
      payloads.push_back(payloadOf(features));
    }
    folder.write("in/label_map.pbtxt",
                 "item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' }\nitem { id: 3 name: 'fox' }\n");
    return folder.write(name, fileOf(payloads)).parent_path();
  }

  EditedDatasetPtr with(std::vector<Edit> edits = {}) const { return edited(open(write()), std::move(edits)); }

  fs::path writeCoco(const std::function<void(const Guess&, Json&)>& change = {}) const {
    Json list = Json::array();
    for (const Guess& each : guesses) {
      const Box& box = each.box;
      list.push_back({{"image_id", sourceIdOf(each.record)},
                      {"category_id", each.id},
                      {"bbox", {box.xmin * 400, box.ymin * 300, box.width() * 400, box.height() * 300}},
                      {"score", each.score}});
      if (change) change(each, list.back());
    }
    return folder.write("results.json", list.dump());
  }

  ComparedPtr compared(std::vector<Edit> edits = {}) const {
    return must(tryCompare(with(std::move(edits)), writeCoco()));
  }

  std::vector<std::vector<PlantedBox>> labels;  ///< by record
  std::vector<Guess> guesses;                   ///< four for each record, as its labels were
  TempFolder folder;
};

}  // namespace rl::test
