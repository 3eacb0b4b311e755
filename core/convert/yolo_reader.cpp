#include <algorithm>

#include "core/convert/intake.h"
#include "core/convert/numbers.h"
#include "core/convert/yolo_config.h"
#include "core/dataset/shard_name.h"

namespace rl {
namespace {

/// A comma separates numbers, unless it is the only mark between a word's digits.
Result<std::vector<double>> numbersOfLine(std::string_view line) {
  std::string text(line);
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == ';'; }, ' ');
  std::vector<double> numbers;
  for (const std::string_view word : split(text, ' ')) {
    const bool decimalComma = std::ranges::count(word, ',') == 1 && word.find('.') == std::string_view::npos &&
                              !word.starts_with(',') && !word.ends_with(',');
    for (const std::string_view part : split(word, decimalComma ? ' ' : ',')) {
      if (part.empty()) continue;
      RL_ASSIGN(numbers.emplace_back(), readNumber(part, decimalComma ? DecimalMark::Comma : DecimalMark::Point));
    }
  }
  return numbers;
}

class YoloReader {
 public:
  explicit YoloReader(Intake& intake) : intake_(intake) {}

  Result<> read() {
    RL_TRY(readConfig());
    for (const auto& [number, name] : config_.names) {
      classByNumber_[number] = static_cast<std::uint32_t>(intake_.classes.size());
      intake_.classes.push_back({name, number + 1});
    }
    RL_TRY(intake_.indexImages());
    RL_TRY(labels_.add(intake_.root, intake_.job));
    RL_TRY(chooseImages());
    pairLabels();
    if (labelOf_.empty() && !splitOf_.empty())
      return fail("{}: no image has a .txt file of its name, beside it or in a labels folder",
                  displayPath(intake_.source));
    intake_.job.beginStage("Reading labels", splitOf_.size());
    for (const auto& [file, split] : splitOf_) {
      if (intake_.job.stopRequested()) return cancelled();
      SourceImage image{.file = file, .split = split, .inFractions = true};
      if (const auto label = labelOf_.find(file); label != labelOf_.end()) {
        const fs::path path = labels_.files()[label->second].path;
        if (split.empty() && config_.parts.empty()) image.split = labels_.files()[label->second].split;
        RL_TRY(readLabels(path, image));
      }
      intake_.images.push_back(std::move(image));
      intake_.job.advance(1);
    }
    noteStrayLabels();
    return {};
  }

 private:
  /// The file of one kind in the source folder. Copies that agree, as in each split's folder, count as one.
  Result<std::optional<YoloConfig>> findConfig(bool (*isKind)(std::string_view)) const {
    FileIndex index(isKind);
    RL_TRY(index.add(intake_.root, intake_.job));
    std::vector<fs::path> files;
    for (const FileIndex::File& file : index.files()) files.emplace_back(file.path);
    const auto isOnTop = [&](const fs::path& file) { return file.parent_path() == intake_.root; };
    if (std::ranges::any_of(files, isOnTop)) std::erase_if(files, std::not_fn(isOnTop));
    std::optional<YoloConfig> chosen;
    for (const fs::path& file : files) {
      RL_ASSIGN(YoloConfig config, readYoloConfig(file));
      if (config.names.empty()) continue;
      if (chosen && chosen->names != config.names) {
        return fail("{} and {} name different classes; give one of them as the source", displayPath(chosen->file),
                    displayPath(file));
      }
      if (!chosen) chosen = std::move(config);
    }
    return chosen;
  }

  Result<> readConfig() {
    if (!isFolder(intake_.source)) {
      RL_ASSIGN(config_, readYoloConfig(intake_.source));
    } else {
      for (const auto isKind : {isYamlName, isClassListName}) {
        if (!config_.names.empty()) break;
        RL_ASSIGN(const auto found, findConfig(isKind));
        config_ = found.value_or(YoloConfig());
      }
    }
    if (config_.names.empty() && !intake_.options.labelMap.empty()) {
      RL_ASSIGN(YoloConfig given, readYoloConfig(intake_.options.labelMap));
      config_.names = std::move(given.names);
    }
    if (!config_.names.empty()) return {};
    return fail("{}: nothing names the classes; it needs a data.yaml with \"names\", a classes.txt, or --label-map",
                displayPath(intake_.source));
  }

  /// A data.yaml is often written for another machine, so the start of its paths may have to go.
  std::optional<fs::path> findPlace(const std::string& written) const {
    const fs::path folder = config_.file.parent_path();
    const auto portable = [](std::string path) {
      std::ranges::replace(path, '\\', '/');
      return fs::path(path);
    };
    std::vector<fs::path> candidates{folder / portable(config_.base) / portable(written), folder / portable(written)};
    const std::vector<std::string> parts = partsOfPath(written);
    // Roboflow writes ../train/images for a folder beside the file.
    if (parts.size() > 1 && parts.front() == "..")
      candidates.insert(candidates.begin(), folder / join(std::span(parts).subspan(1), "/"));
    for (std::size_t skip = 1; skip < parts.size(); ++skip)
      candidates.push_back(folder / join(std::span(parts).subspan(skip), "/"));
    const auto found =
        std::ranges::find_if(candidates, [](const fs::path& each) { return isFolder(each) || isFile(each); });
    if (found == candidates.end()) return std::nullopt;
    const fs::path place = found->lexically_normal();
    return place.has_filename() ? place : place.parent_path();
  }

  /// An image that is in two splits is in neither: that is how a dataset without splits fills in "train" and "val".
  void choose(std::size_t file, const std::string& split) {
    const auto [place, isNew] = splitOf_.try_emplace(file, split);
    if (isNew || place->second == split) return;
    if (split == "test") return;  // mostly "val" once more
    place->second.clear();
  }

  void noteImagesInTwoSplits() {
    const auto isInTwo = [](const auto& each) { return each.second.empty(); };
    if (std::ranges::all_of(splitOf_, isInTwo)) return;
    for (const auto& each : splitOf_) {
      if (!isInTwo(each)) continue;
      intake_.note(ImportFinding::Kind::SplitUnclear, intake_.imageFiles.files()[each.first].path,
                   "it is given for both train and val, and is imported into neither");
    }
  }

  Result<> chooseFolder(const fs::path& folder, const std::string& split) {
    RL_TRY(intake_.imageFiles.add(folder, intake_.job));
    RL_TRY(labels_.add(folder, intake_.job));
    if (const fs::path beside = labelPlaceOf(folder); isFolder(beside)) RL_TRY(labels_.add(beside, intake_.job));
    const std::vector<FileIndex::File>& files = intake_.imageFiles.files();
    for (std::size_t file = 0; file < files.size(); ++file) {
      if (files[file].path.starts_with(folder.native() + '/')) choose(file, split);
    }
    return {};
  }

  Result<> chooseListed(const fs::path& list, const std::string& name) {
    RL_ASSIGN(const std::string text, readTextFile(list));
    for (const std::string_view line : split(text, '\n')) {
      if (trimmed(line).empty()) continue;
      if (const auto found = intake_.imageFiles.find(line, list, name); found.size() == 1) {
        choose(found.front(), name);
      } else {
        intake_.addImage({.split = name}, trimmed(line), list);
      }
    }
    return {};
  }

  Result<> chooseImages() {
    if (!intake_.options.images.empty()) config_.parts.clear();
    for (const auto& [split, written] : config_.parts) {
      if (const auto place = findPlace(written)) {
        RL_TRY(isFolder(*place) ? chooseFolder(*place, split) : chooseListed(*place, split));
      } else {
        intake_.note(ImportFinding::Kind::LabelWithoutImage, config_.file,
                     fmt::format("\"{}\", which it gives for {}, was not found", printable(written), split));
      }
    }
    noteImagesInTwoSplits();
    if (!splitOf_.empty()) return {};
    config_.parts.clear();
    for (std::size_t file = 0; const FileIndex::File& each : intake_.imageFiles.files()) splitOf_[file++] = each.split;
    return intake_.options.images.empty() ? Result<>() : labels_.add(resolvedPath(intake_.options.images), intake_.job);
  }

  /// With its last "images" turned into "labels".
  static fs::path labelPlaceOf(const fs::path& path) {
    std::vector<std::string> parts(++path.begin(), path.end());
    const auto last =
        std::find_if(parts.rbegin(), parts.rend(), [](auto& part) { return lowerAscii(part) == "images"; });
    if (last != parts.rend()) *last = "labels";
    return '/' + join(parts, "/");
  }

  void pairLabels() {
    std::unordered_multimap<std::string, std::size_t> byPath;
    for (std::size_t label = 0; const FileIndex::File& each : labels_.files())
      byPath.emplace(comparableName(each.path), label++);
    for (const auto& [file, split] : splitOf_) {
      const fs::path beside = fs::path(intake_.imageFiles.files()[file].path).replace_extension(".txt");
      for (const fs::path& place : {labelPlaceOf(beside), beside}) {
        const auto [first, end] = byPath.equal_range(comparableName(place.native()));
        for (const auto& [path, label] : std::ranges::subrange(first, end)) {
          if (!labelOf_.contains(file) || labels_.files()[label].path == labelPlaceOf(beside)) labelOf_[file] = label;
        }
      }
      if (labelOf_.contains(file)) paired_.insert(labelOf_[file]);
    }
    // Labels that are kept anywhere else go to the one image of their name.
    for (std::size_t label = 0; label < labels_.files().size(); ++label) {
      if (paired_.contains(label)) continue;
      const FileIndex::File& each = labels_.files()[label];
      const auto found = intake_.imageFiles.find(fs::path(each.path).stem().native(), each.path, each.split);
      if (found.size() == 1 && splitOf_.contains(found.front()) && labelOf_.emplace(found.front(), label).second)
        paired_.insert(label);
    }
  }

  void noteStrayLabels() {
    std::set<fs::path> folders;
    for (const std::size_t label : paired_) folders.insert(fs::path(labels_.files()[label].path).parent_path());
    for (std::size_t label = 0; label < labels_.files().size(); ++label) {
      const fs::path path = labels_.files()[label].path;
      const std::string name = lowerAscii(path.filename().native());
      const bool amongLabels = folders.contains(path.parent_path()) ||
                               ('/' + lowerAscii(intake_.shortPath(path))).find("/labels/") != std::string::npos;
      const bool isList = isClassListName(name) || path == config_.file || name.starts_with("readme") ||
                          name == "train.txt" || name == "val.txt" || name == "valid.txt" || name == "test.txt";
      if (amongLabels && !isList && !paired_.contains(label))
        intake_.note(ImportFinding::Kind::LabelWithoutImage, path, "no imported image has its name; it is left out");
    }
  }

  Result<SourceObject> objectOf(std::string_view line, const fs::path& file) {
    RL_ASSIGN(const std::vector<double> numbers, numbersOfLine(line));
    const std::size_t poseCount = 5 + config_.keypoints * config_.keypointValues;
    const bool isPolygon = config_.keypoints == 0 && numbers.size() >= 7 && numbers.size() % 2 == 1;
    const bool hasScore = numbers.size() == 6;
    if (numbers.size() != 5 && numbers.size() != poseCount && !isPolygon && !hasScore)
      return fail("it has {}, not a class, centre x, centre y, width and height", countOf(numbers.size(), "number"));
    const bool whole = numbers[0] == std::trunc(numbers[0]) && std::abs(numbers[0]) < 1e15;
    const auto known = classByNumber_.find(whole ? static_cast<std::int64_t>(numbers[0]) : -1);
    if (known == classByNumber_.end()) {
      return fail("class {} has no name; the names go from {} to {}", numbers[0], config_.names.begin()->first,
                  config_.names.rbegin()->first);
    }
    if ((isPolygon || hasScore) && !std::exchange(isPolygon ? sawPolygon_ : sawScore_, true)) {
      intake_.note(ImportFinding::Kind::NotImported, file,
                   isPolygon
                       ? "polygons, here and in other files, are imported as the boxes around them"
                       : "the sixth number of a line, here and in other files, is taken for a score and left out");
    }
    SourceObject object{.box = {numbers[1] - numbers[3] / 2, numbers[2] - numbers[4] / 2, numbers[1] + numbers[3] / 2,
                                numbers[2] + numbers[4] / 2},
                        .classIndex = known->second};
    if (isPolygon) object.box = boundsOf(std::span(numbers).subspan(1));
    if (config_.keypoints > 0 && numbers.size() == poseCount)
      object.details = keypointsOf(std::span(numbers).subspan(5));
    return object;
  }

  std::unique_ptr<ObjectDetails> keypointsOf(std::span<const double> values) const {
    auto details = std::make_unique<ObjectDetails>();
    for (; !values.empty(); values = values.subspan(config_.keypointValues)) {
      const bool placed = values[0] > 0 || values[1] > 0;
      const double visibility = config_.keypointValues == 3 ? values[2] : placed ? 2 : 0;
      for (const double each : {values[0], values[1], visibility})
        details->keypoints.push_back(static_cast<float>(each));
    }
    return details;
  }

  Result<> readLabels(const fs::path& file, SourceImage& image) {
    RL_ASSIGN(const std::string text, readTextFile(file));
    for (std::size_t number = 0; const std::string_view line : split(text, '\n')) {
      ++number;
      if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
      if (auto object = objectOf(trimmed(line), file)) {
        image.objects.push_back(intake_.addObject(std::move(*object)));
      } else {
        RL_TRY(intake_.reject(file, fmt::format("line {}: {}", number, object.error().message)));
      }
    }
    return {};
  }

  Intake& intake_;
  YoloConfig config_;
  FileIndex labels_{[](std::string_view name) { return hasExtension(name, ".txt"); }};
  std::map<std::int64_t, std::uint32_t> classByNumber_;
  std::map<std::size_t, std::string> splitOf_;  // for each image file that is imported
  std::map<std::size_t, std::size_t> labelOf_;
  std::set<std::size_t> paired_;
  bool sawPolygon_ = false;
  bool sawScore_ = false;
};

}  // namespace

Result<> readYolo(Intake& intake) {
  return YoloReader(intake).read();
}

}  // namespace rl
