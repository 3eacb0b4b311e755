#include "core/import/predictions/prediction_file.h"

#include "core/base/limits.h"
#include "core/dataset/pass.h"
#include "core/formats/coco/coco_stream.h"
#include "core/formats/common/numbers.h"
#include "core/layout/annotations.h"
#include "core/layout/label_map/label_map_reader.h"
#include "core/predictions/labelled_images.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

std::string textOfField(const CocoField& field) {
  if (!field.texts.empty()) return field.texts.front();
  return field.integer ? std::to_string(*field.integer) : "";
}

/// Some writers put numbers in quotes.
std::optional<double> numberOfField(const CocoField& field, std::size_t index = 0) {
  if (index < field.numbers.size()) return field.numbers[index];
  return index < field.texts.size() ? parseDouble(trimmed(field.texts[index])) : std::nullopt;
}

Result<> addCocoResult(const CocoEntry& entry, PredictionFile& file) {
  const std::string id = textOfField(entry["image_id"]);
  const std::string name = textOfField(entry["file_name"]);
  if (id.empty() && name.empty()) return fail("it has no \"image_id\"");
  const std::optional<double> score = numberOfField(entry["score"]);
  if (!score) return fail("it has no \"score\", so it is a label and not a prediction");

  const CocoField& box = entry["bbox"];
  std::array<double, 4> sides{};
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const std::optional<double> side = numberOfField(box, i);
    if (!side || box.numbers.size() + box.texts.size() != sides.size()) return fail("its \"bbox\" is not four numbers");
    sides[i] = *side;
  }

  const CocoField& category = entry["category_id"];
  const std::optional<std::int64_t> number = category.integer ? category.integer : parseInt(textOfField(category));
  PredictedClass predicted{number.value_or(0), textOfField(entry["category_name"])};
  if (!number && predicted.name.empty()) predicted.name = textOfField(category);
  if (!number && predicted.name.empty()) return fail("it has no \"category_id\"");
  return file.add(file.imageCalled(id, name), {sides[0], sides[1], sides[2], sides[3]}, *score, predicted);
}

Result<> addYoloLine(std::string_view line, PredictionFile& file, PredictionFile::Image& image) {
  RL_ASSIGN(const std::vector<double> numbers, numbersOfLine(line));
  if (numbers.size() == 5)
    return fail("it has no confidence, so it is a label; Ultralytics adds one with save_conf=True");
  if (numbers.size() != 6)
    return fail("it has {}, not a class, centre x, centre y, width, height and confidence",
                countOf(numbers.size(), "number"));
  if (numbers[0] != std::trunc(numbers[0]) || std::abs(numbers[0]) > 2e9)
    return fail("{} is not the number of a class", numbers[0]);
  return file.add(image, {numbers[1] - numbers[3] / 2, numbers[2] - numbers[4] / 2, numbers[3], numbers[4]}, numbers[5],
                  {.number = static_cast<std::int64_t>(numbers[0])});
}

/// One record's lists under kDetectionPrefix.
struct Detections {
  PredictionFile::Image image;
  std::array<std::vector<double>, 6> lists;

  static constexpr std::array kKeys{"bbox/xmin", "bbox/ymin", "bbox/xmax", "bbox/ymax", "score", "label"};

  Result<> addTo(PredictionFile& file) {
    const auto& [xmin, ymin, xmax, ymax, scores, labels] = lists;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (lists[i].size() == scores.size()) continue;
      return fail("{}{} has {} for {}", kDetectionPrefix, kKeys[i], countOf(lists[i].size(), "number"),
                  countOf(scores.size(), "score"));
    }
    PredictionFile::Image& added = file.images.emplace_back(std::move(image));
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (!(std::abs(labels[i]) < 9e15)) return fail("{} is not the id of a class", labels[i]);
      RL_TRY(file.add(added, PixelBox::of({xmin[i], ymin[i], xmax[i], ymax[i]}, {1, 1}), scores[i],
                      {.number = std::llround(labels[i])}));
    }
    return {};
  }
};

}  // namespace

PredictionFile::Image& PredictionFile::imageCalled(const std::string& id, const std::string& name) {
  const bool isLast = !images.empty() && images.back().id == id && images.back().name == name;
  if (isLast) return images.back();
  const auto [entry, fresh] = imagesByKey_.try_emplace(id + '\n' + name, images.size());
  if (fresh) images.push_back({id, name});
  return images[entry->second];
}

Result<> PredictionFile::add(Image& image, const PixelBox& box, double score, const PredictedClass& predicted) {
  if (!std::isfinite(box.x + box.y + box.area() + score)) return fail("its box or its score is not finite");
  if (image.predictions.size() == limits::kPredictionsOnImage) {
    return fail({ErrorCode::PastLimit}, "its image is past the limit of {} predictions",
                formatCount(limits::kPredictionsOnImage));
  }
  const auto [entry, fresh] = classIndices_.try_emplace(predicted, classes.size());
  if (fresh) classes.push_back(predicted);
  image.predictions.push_back({box, score, entry->second});
  return {};
}

Result<PredictionFile> readCocoResults(const Location& file, Job& job) {
  PredictionFile read;
  std::map<std::string, std::string> filenames;
  std::map<std::int64_t, std::string> classNames;
  job.beginStage("Reading predictions", statusOf(file).size);
  RL_TRY(streamCoco(file, job, [&](const CocoEntry& entry) -> Result<> {
    if (entry.list == "images") filenames[textOfField(entry["id"])] = textOfField(entry["file_name"]);
    if (entry.list == "categories" && entry["id"].integer)
      classNames[*entry["id"].integer] = textOfField(entry["name"]);
    if (!entry.list.empty() && entry.list != "annotations") return {};
    const Result<> added = addCocoResult(entry, read);
    return added ? added : failIn(fmt::format("{}: prediction {}", displayPath(file), entry.index + 1), added.error());
  }));
  for (PredictionFile::Image& image : read.images) {
    if (image.name.empty()) image.name = filenames[image.id];
  }
  for (PredictedClass& each : read.classes) {
    if (each.name.empty()) each.name = classNames[each.number];
  }
  return read;
}

Result<PredictionFile> readYoloResults(std::span<const Location> files, Job& job) {
  PredictionFile read;
  read.inPixels = false;
  read.countsClassesFromZero = true;
  LabelMapPtr names;
  job.beginStage("Reading predictions", files.size());
  for (const Location& file : files) {
    if (job.stopRequested()) return cancelled();
    job.advance(1);
    if (lowerAscii(file.filename().text()) == "classes.txt") {
      RL_ASSIGN(const ParsedLabelMap parsed, readLabelMap(file, 0));
      names = parsed.map;
      continue;
    }
    RL_ASSIGN(const std::string text, readTextFile(file));
    PredictionFile::Image& image = read.imageCalled(file.stem().text(), file.filename().text());
    for (std::size_t number = 0; const std::string_view line : split(text, '\n')) {
      ++number;
      if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
      if (const Result<> added = addYoloLine(trimmed(line), read, image); !added)
        return failIn(fmt::format("{}: line {}", displayPath(file), number), added.error());
    }
  }
  for (PredictedClass& each : read.classes) {
    if (const LabelClass* named = names ? names->findId(each.number) : nullptr) each.name = named->title();
  }
  return read;
}

Result<PredictionFile> readDetectionRecords(const RecordSource& source, bool areOwn, Job& job) {
  using Part = std::vector<std::pair<RecordId, Detections>>;
  const auto readChunk = [&](ChunkRecords& records, Part& part) -> Result<> {
    while (const Record* record = records.next()) {
      if (!record->damage.empty() && !areOwn)
        return fail({ErrorCode::Damaged, source.dataset().describe(record->id)}, "{}", record->damage);
      Detections found{{.id = sourceIdOf(record->example, records.layout),
                        .name = std::string(filenameOf(record->example, records.layout)),
                        .record = areOwn ? std::optional(record->id) : std::nullopt}};
      bool hasAny = false;
      for (std::size_t i = 0; i < found.lists.size(); ++i) {
        const FeatureView* list = record->example.find(std::string(kDetectionPrefix) + Detections::kKeys[i]);
        if (list) list->readNumbers(found.lists[i]);
        hasAny = hasAny || list != nullptr;
      }
      if (hasAny) part.emplace_back(record->id, std::move(found));
    }
    return {};
  };
  const Pass pass{.stage = "Reading predictions",
                  .records = Pass::Records::All,
                  .payloads = areOwn ? Payloads::Trust : Payloads::Check};
  RL_ASSIGN(std::vector<Part> parts, mapChunks<Part>(source, pass, job, readChunk));

  PredictionFile read;
  read.inPixels = false;
  read.listsEveryImage = true;
  for (Part& part : parts) {
    for (auto& [record, found] : std::exchange(part, {})) {
      if (const Result<> added = found.addTo(read); !added)
        return failIn(source.dataset().describe(record), added.error());
    }
  }
  return read;
}

}  // namespace rl
