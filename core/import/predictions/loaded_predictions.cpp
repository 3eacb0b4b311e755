#include "core/import/predictions/loaded_predictions.h"

#include "core/dataset/open/open.h"
#include "core/formats/common/numbers.h"
#include "core/formats/reading/file_index.h"
#include "core/formats/reading/file_kind.h"
#include "core/import/predictions/image_matching.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

bool startsLikeJson(const Location& file) {
  const std::string start = startOfFile(file);
  const std::string_view text = trimmed(start);
  return hasExtension(file, ".json") ||
         (isPlainText(text.substr(0, 12)) && (text.starts_with('[') || text.starts_with('{')));
}

/// Ultralytics puts them in a folder "labels" of each run.
std::vector<Location> yoloFilesAt(const Location& path) {
  if (isFile(path)) return hasExtension(path, ".txt") ? std::vector{path} : std::vector<Location>();
  std::vector<Location> files;
  for (const FolderEntry& entry : entriesOf(isFolder(path / "labels") ? path / "labels" : path)) {
    const bool isHidden = entry.location.filename().text().starts_with('.');
    if (!isHidden && hasExtension(entry.location, ".txt")) files.push_back(entry.location);
  }
  return files;
}

bool hasYoloScores(const Location& file) {
  const std::string start = startOfFile(file);
  const auto numbers = numbersOfLine(trimmed(start).substr(0, trimmed(start).find('\n')));
  return numbers && numbers->size() == 6;
}

Result<PredictionFile> readPredictionFile(const Location& path, const RecordSource& own, Job& job) {
  if (path.empty()) return readDetectionRecords(own, /*areOwn=*/true, job);
  if (isFile(path) && startsLikeJson(path)) return readCocoResults(path, job);
  const std::vector<Location> texts = yoloFilesAt(path);
  if (std::ranges::any_of(texts, hasYoloScores)) return readYoloResults(texts, job);
  if (isFile(path / "predictions.json")) return readCocoResults(path / "predictions.json", job);

  const Result<DatasetPtr> records = openDataset({.inputs = {path}, .onlyRecords = true}, job);
  if (!records && !texts.empty()) return readYoloResults(texts, job);  // which says what is wrong with them
  if (!records && records.error().code == ErrorCode::NotRecords)
    return failAt(path, "it is neither COCO results, nor YOLO text files, nor TFRecords");
  RL_TRY(records);
  for (const Notice& notice : (*records)->notices()) {
    if (notice.isDamage() || notice.kind == Notice::Kind::ShardMissing)
      return fail({ErrorCode::Damaged}, "{}", notice.message);
  }
  const bool areOwn = (*records)->fingerprint() == own.dataset().fingerprint();
  RL_ASSIGN(PredictionFile file, readDetectionRecords(RecordSource(*records), areOwn, job));
  if (file.images.empty()) return failAt(path, "its records have no {}score", kDetectionPrefix);
  return file;
}

}  // namespace

std::vector<Location> withOwnPredictions(std::vector<Location> added, const Dataset& dataset) {
  const auto hasList = [&](const char* name) { return dataset.hasKey(std::string(kDetectionPrefix) + name); };
  const auto isOwn = [&](const Location& path) { return dataset.isSource(path) || resolvedPath(path) == dataset.root; };
  if (hasList("score") && hasList("bbox/xmin") && std::ranges::none_of(added, isOwn)) added.emplace_back();
  return added;
}

bool looksLikePredictions(const Location& path) {
  if (isFile(path) && startsLikeJson(path)) {
    const std::string start = startOfFile(path);
    return trimmed(start).starts_with('[') && start.find("\"bbox\"") != std::string::npos;
  }
  constexpr std::size_t kLooks = 20;
  const std::vector<Location> texts = yoloFilesAt(path);
  return std::ranges::any_of(std::span(texts).first(std::min(texts.size(), kLooks)), hasYoloScores);
}

Result<PredictionsPtr> LoadedPredictions::read(const Location& path, const EditedDataset& source, Job& job) const {
  const auto unedited =
      std::make_shared<EditedDataset>(source.sharedDataset(), source.startSchema(), std::vector<StepPtr>());
  RL_ASSIGN(PredictionFile file, readPredictionFile(path, *unedited, job));
  RL_ASSIGN(const LabelledImages before, readLabelledImages(unedited, &labelled_, job));
  Result<Predictions> matched = matchImages(std::move(file), before, labelled_);
  if (!matched) return failIn(subjectOfPredictions(path), matched.error());
  matched->path = path;
  return std::make_shared<const Predictions>(std::move(*matched));
}

void LoadedPredictions::update(const EditedDatasetPtr& source, std::span<const Location> paths, Job& job) {
  if (labelled_.source && !labelled_.source->sameOrigin(*source)) *this = {};
  std::erase_if(read_, [&](const auto& each) {
    return std::ranges::count(paths, each.first) == 0 || statusOf(each.first).modified != each.second.first;
  });
  const std::vector<ComparedPtr> before = std::exchange(compared_, {});
  failures_.clear();

  for (const Location& path : paths) {
    const auto compareOne = [&]() -> Result<ComparedPtr> {
      if (labelled_.source != source) {
        RL_ASSIGN(labelled_, readLabelledImages(source, labelled_.source ? &labelled_ : nullptr, job));
      }
      if (!read_.contains(path)) {
        const std::int64_t modified = statusOf(path).modified;
        RL_ASSIGN(PredictionsPtr predictions, read(path, *source, job));
        read_[path] = {modified, std::move(predictions)};
      }
      const PredictionsPtr& predictions = read_[path].second;
      const auto known = std::ranges::find(before, predictions, &Compared::predictions);
      return known != before.end() && (*known)->source == source ? *known : compare(labelled_, predictions, job);
    };
    const Result<ComparedPtr> compared = compareOne();
    if (compared) compared_.push_back(*compared);
    if (!compared) failures_[path] = compared.error();
  }
}

}  // namespace rl
