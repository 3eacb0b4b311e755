
#include <algorithm>

#include "core/dataset/open/shard_name.h"
#include "core/formats/yolo/yolo_source.h"

namespace rl {
namespace {

/// Train, val and test, and then any others.
std::size_t rankOfSplit(std::string_view split) {
  constexpr std::array<std::string_view, 3> kOrder{"train", "val", "test"};
  return static_cast<std::size_t>(std::ranges::find(kOrder, split) - kOrder.begin());
}

class YoloImageFinder {
 public:
  YoloImageFinder(const YoloConfig& config, Intake& intake)
      : config_(config),
        intake_(intake),
        moved_(intake.options.images.empty() ? "" : resolvedPath(intake.options.images)) {}

  Result<std::vector<SourceImage>> run() {
    RL_TRY(intake_.indexImages());
    RL_TRY(labels_.add(intake_.root, intake_.job));
    const auto isLabel = [](const FileIndex::File& each) { return kindOfFile(each.path) == LabelFileKind::YoloLabels; };
    keepsToOwnLabels_ = !moved_.empty() && !isSettingsFile() && std::ranges::any_of(labels_.files(), isLabel);
    if (!moved_.empty()) RL_TRY(addLabelsOf(moved_));
    for (const YoloConfig::Part& part : config_.parts) RL_TRY(addPart(part));
    intake_.listsItsImages = !filesOfSplit_.empty() || !splitOfLabelFolder_.empty();
    if (!intake_.listsItsImages) RL_TRY(addListsByName());
    pairByPlace();
    RL_TRY(pairByName());
    chooseByLabelFolders();
    settleSplits();
    if (!intake_.listsItsImages) chooseTheRest();
    if (!isSettingsFile() && intake_.source != intake_.root)
      std::erase_if(splitOf_, [&](const auto& each) { return !isWithinSource(each.first); });
    noteStrayLabels();
    std::vector<SourceImage> images;
    for (const auto& [file, split] : splitOf_) {
      images.push_back({.file = file, .split = split, .inFractions = true});
      if (labelOf_.contains(file)) images.back().labelFile = labels_.files()[labelOf_[file]].path;
    }
    return images;
  }

 private:
  const std::vector<FileIndex::File>& imageFiles() const { return intake_.imageFiles.files(); }
  Location folderOfImage(std::size_t file) const { return Location(imageFiles()[file].path).parent(); }
  bool isSettingsFile() const {
    return !isFolder(intake_.source) && kindOfFile(intake_.source) != LabelFileKind::YoloLabels;
  }

  /// For a source that is only some of the dataset's labels.
  bool isWithinSource(std::size_t file) const {
    const auto label = labelOf_.find(file);
    return isWithin(
        label != labelOf_.end() ? Location(labels_.files()[label->second].path) : labelPlaceOf(imageFiles()[file].path),
        intake_.source);
  }

  Result<> addLabelsOf(const Location& imageFolder) {
    if (keepsToOwnLabels_) return {};
    RL_TRY(labels_.add(imageFolder, intake_.job));
    const Location beside = labelPlaceOf(imageFolder);
    return isFolder(beside) ? labels_.add(beside, intake_.job) : Result<>();
  }

  Result<> addImageFolder(const Location& folder) {
    if (!added_.insert(folder).second) return {};
    RL_TRY(intake_.imageFiles.add(folder, intake_.job));
    return addLabelsOf(folder);
  }

  Result<> addPart(const YoloConfig::Part& part) {
    std::optional<Location> place = findPlace(config_, part.place);
    if (place && isFile(*place)) return addList(*place, part.split);
    const auto labels = findPlace(config_, labelPlaceOf(join(partsOfPath(part.place), "/")));
    if (!moved_.empty()) {
      place = findMovedPlace(config_, part.place, moved_);
      if (place && isFile(*place)) return addList(*place, part.split);
      if (labels && isFolder(*labels)) {
        RL_TRY(labels_.add(*labels, intake_.job));
        splitOfLabelFolder_.emplace_back(*labels, part.split);
      }
    }
    if (place && isFolder(*place)) {
      place = firstNameOf_.try_emplace(resolvedPath(*place), *place).first->second;
      RL_TRY(addImageFolder(*place));
      for (std::size_t file = 0; file < imageFiles().size(); ++file) {
        if (imageFiles()[file].path.starts_with(place->text() + '/')) filesOfSplit_[part.split].insert(file);
      }
    } else if (moved_.empty() || !labels) {
      intake_.note(ImportFinding::Kind::LabelWithoutImage, config_.file, "\"{}\", which it gives for {}, was not found",
                   printable(part.place), part.split);
    }
    return {};
  }

  Result<> addList(const Location& list, const std::string& name) {
    RL_ASSIGN(const std::string text, readTextFile(list));
    lists_.insert(list);
    const auto base = config_.base.empty() ? std::nullopt : findPlace({config_.file}, config_.base);
    const Location home = base && isWithin(list, *base) ? *base : list.parent();
    RL_TRY(moved_.empty() ? addImageFolder(home) : labels_.add(home, intake_.job));
    for (const std::string_view written : split(text, '\n')) {
      std::string line(trimmed(written));
      if (line.empty() || line.starts_with('#')) continue;
      if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
      if (const auto exact = moved_.empty() ? findListedImage(config_, list, line) : std::nullopt) {
        RL_TRY(addImageFolder(exact->parent()));
        line = *exact;
      }
      if (const auto found = intake_.imageFiles.find(line, list, name); found.size() == 1) {
        filesOfSplit_[name].insert(found.front());
      } else {
        intake_.addImage({.split = name}, line, list);
      }
    }
    return {};
  }

  /// Darknet's train.txt and valid.txt, or lists with such a word in their names, where nothing points to them.
  Result<> addListsByName() {
    std::map<bool, std::vector<Location>> byPlainName;
    for (const FileIndex::File& each : labels_.files()) {
      const Location path = each.path;
      if (splitOfNames(path.filename()).empty() || !intake_.imageFiles.withStem(path.stem().text()).empty()) continue;
      const LabelFileKind kind = kindOfFile(path);
      const bool plain = canonicalSplit(path.stem().text()).has_value();
      const bool listsStems = plain && lowerAscii(each.path).find("/imagesets/") != std::string::npos;
      if (kind == LabelFileKind::ImageList || listsStems) byPlainName[plain].push_back(path);
    }
    for (const Location& list : byPlainName[byPlainName.contains(true)])
      RL_TRY(addList(list, splitOfNames(list.filename())));
    return {};
  }

  /// Where trainers look: in the labels folder that matches the image's, or beside the image.
  void pairByPlace() {
    std::unordered_multimap<std::string, std::size_t> byPath;
    for (std::size_t label = 0; const FileIndex::File& each : labels_.files())
      byPath.emplace(comparableName(each.path), label++);
    std::string_view folder = "?";
    std::string labelFolder;
    for (std::size_t file = 0; file < imageFiles().size(); ++file) {
      const std::string& path = imageFiles()[file].path;
      const std::string beside = path.substr(0, path.rfind('.')) + ".txt";
      if (imageFiles()[file].folder() != folder) labelFolder = labelPlaceOf(folder = imageFiles()[file].folder()) / "";
      for (const std::string& place : {labelFolder + beside.substr(folder.size() + 1), beside}) {
        const auto [first, end] = byPath.equal_range(comparableName(place));
        for (const auto& [key, label] : std::ranges::subrange(first, end)) {
          if (!labelOf_.contains(file) || labels_.files()[label].path == place) labelOf_[file] = label;
        }
        if (labelOf_.contains(file)) break;
      }
      if (labelOf_.contains(file)) paired_.insert(labelOf_[file]);
    }
  }

  /// How sure it is that a label file which is not where trainers look is this image's own; 0 if it is not.
  int claimOf(const Location& label, std::size_t file) const {
    const auto holds = [&](const auto& each) { return isWithin(label, each.first); };
    if (std::ranges::any_of(splitOfLabelFolder_, holds)) return 3;
    if (isNamedLikePredictions(label, intake_.root)) return 0;
    if (liesBeside(label, imageFiles()[file].path)) return 2;
    return paired_.empty() ? 1 : 0;
  }

  /// Folders of images that have no labels in the usual places take them from elsewhere, by name. In any other folder
  /// an image without labels is a background, and a file of its name elsewhere is a backup or a prediction.
  Result<> pairByName() {
    if (paired_.size() == labels_.files().size()) return {};
    std::set<Location> settled;
    for (const auto& [file, label] : labelOf_) settled.insert(folderOfImage(file));
    std::map<int, std::multimap<std::size_t, std::size_t>> offers;
    for (std::size_t label = 0; label < labels_.files().size(); ++label) {
      const FileIndex::File& each = labels_.files()[label];
      if (paired_.contains(label) || lists_.contains(each.path)) continue;
      const auto found = intake_.imageFiles.find(imagePlaceOf(each.path).withExtension().text(), each.path, each.split);
      if (found.size() != 1 || labelOf_.contains(found.front())) continue;
      const bool addsToName = Location(each.path).withExtension() == labelPlaceOf(imageFiles()[found.front()].path);
      if ((settled.contains(folderOfImage(found.front())) && !addsToName) ||
          kindOfFile(each.path) == LabelFileKind::NamedBoxes)
        continue;
      if (const int claim = claimOf(each.path, found.front()); claim > 0) offers[claim].emplace(found.front(), label);
    }
    if (offers.empty()) return {};
    for (const auto& [file, label] : offers.rbegin()->second) {
      if (const auto [earlier, isNew] = labelOf_.emplace(file, label); !isNew) {
        return fail("{} and {} both label {}; give the folder of the right one as the source",
                    displayPath(labels_.files()[earlier->second].path), displayPath(labels_.files()[label].path),
                    displayPath(imageFiles()[file].path));
      }
      paired_.insert(label);
    }
    return {};
  }

  /// Images that have been moved into other folders keep the split of their labels.
  void chooseByLabelFolders() {
    for (const auto& [folder, split] : splitOfLabelFolder_) {
      for (const auto& [file, label] : labelOf_) {
        if (labels_.files()[label].path.starts_with(folder.text() + '/')) filesOfSplit_[split].insert(file);
      }
    }
  }

  /// An image that is given for two splits goes to the smaller, which was set aside from the other. Where one folder
  /// fills in for both, it is trained on.
  void settleSplits() {
    std::vector<std::string> splits;
    for (const auto& [split, files] : filesOfSplit_) splits.push_back(split);
    std::ranges::sort(
        splits, {}, [&](const std::string& each) { return std::pair(filesOfSplit_[each].size(), rankOfSplit(each)); });
    for (const std::string& split : splits) {
      std::map<std::string, std::vector<std::size_t>> shared;
      for (const std::size_t file : filesOfSplit_[split]) {
        if (const auto [place, isNew] = splitOf_.emplace(file, split); !isNew) shared[place->second].push_back(file);
      }
      for (const auto& [other, files] : shared) {
        intake_.note(
            ImportFinding::Kind::SplitUnclear, imageFiles()[files.front()].path,
            fmt::format("it is given for both {0} and {1}, and is only in {0}{2}", other, split,
                        files.size() > 1 ? fmt::format("; so are {} more", formatCount(files.size() - 1)) : ""));
      }
    }
  }

  /// Without settings that list them, the dataset's images are those in labelled folders or below an images folder.
  void chooseTheRest() {
    std::map<Location, std::set<std::string>> labelled;  // with the splits that the labels' folders announce
    for (const auto& [file, label] : labelOf_) labelled[folderOfImage(file)].insert(labels_.files()[label].split);
    for (std::size_t file = 0; file < imageFiles().size(); ++file) {
      const Location below = Location(imageFiles()[file].path).relativeTo(intake_.root);
      const auto folder = labelled.find(folderOfImage(file));
      const bool inImages =
          labelPlaceOf(below) != below && !isNamedLikePredictions(imageFiles()[file].path, intake_.root);
      if (folder == labelled.end() && !inImages) continue;
      std::string split = imageFiles()[file].split;
      if (split.empty() && labelOf_.contains(file)) split = labels_.files()[labelOf_[file]].split;
      if (split.empty() && folder != labelled.end() && folder->second.size() == 1) split = *folder->second.begin();
      splitOf_.emplace(file, split);
    }
  }

  void noteStrayLabels() {
    std::set<std::string_view> folders;
    std::set<std::size_t> read;
    for (const auto& [file, label] : labelOf_) {
      folders.insert(labels_.files()[label].folder());
      if (splitOf_.contains(file)) read.insert(label);
    }
    const bool wholeDataset = isSettingsFile();
    for (std::size_t label = 0; label < labels_.files().size(); ++label) {
      if (read.contains(label)) continue;
      const Location path = labels_.files()[label].path;
      const bool amongLabels = folders.contains(labels_.files()[label].folder()) ||
                               ('/' + lowerAscii(intake_.shortPath(path))).find("/labels/") != std::string::npos;
      if (amongLabels && (wholeDataset || isWithin(path, intake_.source)) &&
          kindOfFile(path) == LabelFileKind::YoloLabels)
        intake_.note(ImportFinding::Kind::LabelWithoutImage, path, "it belongs to no imported image, and is left out");
    }
  }

  const YoloConfig& config_;
  Intake& intake_;
  Location moved_;  // the folder of images that the user gave
  FileIndex labels_{[](std::string_view name) { return hasExtension(name, ".txt"); }};
  bool keepsToOwnLabels_ = false;  // and not to any that lie with those images
  std::set<Location> added_;
  std::map<Location, Location> firstNameOf_;  // for each real folder, since one split may be a link to another
  std::set<Location> lists_;
  std::map<std::string, std::set<std::size_t>> filesOfSplit_;
  std::vector<std::pair<Location, std::string>> splitOfLabelFolder_;
  std::map<std::size_t, std::string> splitOf_;  // for each image file that is imported
  std::map<std::size_t, std::size_t> labelOf_;
  std::set<std::size_t> paired_;
};

}  // namespace

Result<std::vector<SourceImage>> findYoloImages(const YoloConfig& config, Intake& intake) {
  return YoloImageFinder(config, intake).run();
}

}  // namespace rl
