#include "core/base/limits.h"
#include "core/dataset/label_source.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/writing/label_changes.h"
#include "core/formats/yolo/yolo_source.h"

namespace rl {
namespace {

/// `text` with the mark and the line ends of the file that it replaces.
std::string savedLike(const std::string& text, std::string_view original) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  std::string saved(original.starts_with(kMark) && !text.starts_with(kMark) ? kMark : "");
  const bool addsReturns = original.find("\r\n") != std::string_view::npos && text.find('\r') == std::string::npos;
  return saved + (addsReturns ? join(listOf(split(text, '\n'), std::identity()), "\r\n") : text);
}

/// Whether it lies where Pascal VOC and its kin keep a mask for each image, under that image's name.
bool isMaskFile(const Location& file) {
  const std::string folder = lowerAscii(file.parent().filename().text());
  return hasImageExtension(file.text()) && (folder.starts_with("segmentation") || folder.starts_with("mask"));
}

/// Copies the dataset's files as they lie, but for those that the edits change.
class RevisionSink final : public ExportSink {
 public:
  explicit RevisionSink(Export& run)
      : run_(run),
        intake_(run.dataset().labels->intake()),
        changes_{.intake = intake_, .withImages = !run.options.labelsOnly} {}

  /// Returns why the files cannot be kept; nothing if they can.
  Result<std::string> prepare() {
    const auto isMixed = [](const ImportFinding& each) { return each.kind == ImportFinding::Kind::FormatsMixed; };
    if (!run_.options.splits.empty() || run_.regroups()) return "records are added, or go to other splits";
    if (std::ranges::any_of(intake_.findings, isMixed)) return "they are in more than one format";
    if (run_.options.skipDamaged && std::ranges::any_of(run_.dataset().fileNotices, &Notice::isDamage))
      return "what is damaged in them is to be left out";
    RL_TRY(findOtherFiles());
    RL_TRY(findLabelChanges(run_, changes_, counts_));
    if (changes_.obstacle.empty()) RL_TRY(intake_.format.importer.revise(changes_));
    if (!changes_.obstacle.empty()) return changes_.obstacle;
    placeFiles();
    placeMasks();
    findTop();
    RL_TRY(reviseLists());
    const Location map = intake_.root / kLabelMapName;
    if (changes_.changesClasses() && targets_.contains(map) && !changes_.rewritten.contains(map))
      changes_.rewritten[map] = run_.source->schema()->labelMaps.maps.front()->serialize();
    std::set<Location> names;
    for (const auto& [from, to] : targets_) {
      if (!names.insert(to).second) return fmt::format("two files would be named {}", intake_.shortPath(to));
    }
    return changes_.obstacle;
  }

  Result<ExportPlan> plan() override {
    run_.report.addCounts(counts_);
    ExportPlan plan{.warnings = changes_.warnings};
    for (const auto& [from, to] : targets_) plan.bytes += statusOf(from).size;
    if (!run_.options.dryRun && intake_.root.isRemote()) RL_TRY(awaitLeaveToFetch(plan.bytes, run_.job));
    return plan;
  }

  Result<> encode(const Record& /*record*/, std::size_t /*file*/, Piece& /*piece*/) const override { return {}; }

  Result<std::vector<Sidecar>> commit(std::span<const ExportTally> /*written*/, StagedFolder* folder) override {
    const std::vector<std::pair<Location, Location>> files(targets_.begin(), targets_.end());
    std::set<Location> tops;
    for (const auto& [from, to] : files) {
      const std::vector<std::string> parts = to.relativeTo(top_).parts();
      tops.insert(parts.size() > 1 ? Location(parts.front()) / "" : Location(parts.front()));
    }
    run_.report.sidecars.assign(tops.begin(), tops.end());
    if (!folder) return {};
    run_.job.beginStage("Exporting", files.size());
    Job copying(intake_.root.isRemote() ? 16 : run_.job.threads());
    RL_TRY(runInParallel(copying, files.size(), [&](std::size_t i) -> Result<> {
      const auto& [from, to] = files[i];
      if (run_.job.stopRequested()) return cancelled();
      run_.job.advance(1);
      if (const auto text = changes_.rewritten.find(from); text != changes_.rewritten.end())
        return folder->writeFile(to.relativeTo(top_), savedLike(text->second, readStart(from, 4096).value_or("")));
      RL_ASSIGN(const WholeFilePtr file, readWhole(from));
      RL_TRY(folder->writeFile(to.relativeTo(top_), file->bytes()));
      return file->checkUnchanged();
    }));
    return {};
  }

 private:
  /// A label file that was opened by itself takes nothing along but its images.
  Result<> findOtherFiles() {
    const std::set<std::string> labels = changes_.labelFiles();
    const auto isWanted = [&](std::string_view name) {
      return !name.ends_with(".cache") && name != "removed-objects.txt" &&
             (changes_.withImages || !hasImageExtension(name));
    };
    FileIndex all(isWanted);
    if (isFolder(intake_.source) || intake_.format.importer.hasSettings) RL_TRY(all.add(intake_.root, run_.job));
    std::set<std::string_view> images;
    for (const SourceImage& image : intake_.images) images.insert(intake_.pathOf(image));
    std::set<Location> others;
    for (const FileIndex::File& file : all.files()) {
      if (!labels.contains(file.path) && !images.contains(file.path) && isFile(file.path)) others.emplace(file.path);
    }
    if (const auto& config = intake_.yoloConfig) others.insert({config->file, config->namesFile});
    std::ranges::copy_if(others, std::back_inserter(changes_.otherFiles), isFile);
    return {};
  }

  void placeFiles() {
    std::map<const SourceImage*, const ImageRevision*> revisions;
    for (const auto& [file, images] : changes_.images) {
      for (const ImageRevision& each : images) revisions[each.image] = &each;
    }
    for (const Location& file : changes_.otherFiles) targets_[file] = file;
    for (const auto& [file, text] : changes_.rewritten) targets_[file] = file;
    for (const SourceImage& image : intake_.images) {
      imageFiles_.insert(image.file);
      placeImage(image, revisions.contains(&image) ? *revisions[&image] : ImageRevision());
    }
    if (!changes_.withImages && std::ranges::any_of(renamed_, [](const auto& each) { return !each.second.empty(); }))
      changes_.warnings.emplace_back("the labels have new filenames, which the images that stay behind do not");
  }

  void placeImage(const SourceImage& image, const ImageRevision& revision) {
    const bool filePerImage = intake_.format.importer.filePerImage;
    const Location path = intake_.pathOf(image);
    const Location label =
        image.labelFile.empty() && filePerImage ? labelPlaceOf(path).withExtension(".txt") : Location(image.labelFile);
    if (!filePerImage && !label.empty()) targets_[label] = label;
    if (revision.isDropped || !revision.newName.empty()) renamed_[image.file] = revision.newName;
    if (revision.isDropped) return;
    if (changes_.withImages) targets_[path] = revision.newName.empty() ? path : path.withFilename(revision.newName);
    if (filePerImage && (!image.labelFile.empty() || targets_.contains(label)))
      targets_[label] = withStemOf(revision.newName, label);
  }

  static Location withStemOf(const Location& newName, const Location& file) {
    return newName.empty() ? file : file.withFilename(newName.stem().text() + file.extension().text());
  }

  /// The one of `files` that is an image of the dataset, if just one is.
  std::optional<std::size_t> soleImageAmong(std::span<const std::size_t> files) const {
    const auto isOurs = [&](std::size_t file) { return imageFiles_.contains(file); };
    if (std::ranges::count_if(files, isOurs) != 1) return std::nullopt;
    return *std::ranges::find_if(files, isOurs);
  }

  void placeMasks() {
    for (const Location& file : changes_.otherFiles) {
      if (!isMaskFile(file)) continue;
      const auto image = soleImageAmong(intake_.imageFiles.withStem(file.stem().text()));
      if (!image || !renamed_.contains(*image)) continue;
      targets_[file] = withStemOf(renamed_[*image], file);
      if (renamed_[*image].empty()) targets_.erase(file);
    }
  }

  void findTop() {
    top_ = intake_.root;
    for (const auto& [from, to] : targets_) {
      if (to.origin() != top_.origin()) changes_.obstacle = "they lie on another storage than their images";
      while (changes_.obstacle.empty() && !isWithin(to, top_)) top_ = top_.parent();
    }
  }

  /// A line of a list of images, as the copy is to have it. Nothing if its image is dropped.
  std::optional<std::string> revisedLine(std::string_view line, const Location& list) const {
    // Pascal VOC's lists for a class have a number after each name.
    const std::string_view whole = trimmed(line);
    const std::string_view name = hasImageExtension(whole) ? whole : whole.substr(0, whole.find(' '));
    auto found = soleImageAmong(intake_.imageFiles.find(name, list, splitOfNames(list.filename())));
    if (!found && !hasImageExtension(name)) found = soleImageAmong(intake_.imageFiles.withStem(name));
    if (!found) return std::string(line);
    std::string written(name);
    // An absolute path would lead the trainer back to the source.
    if (changes_.withImages && (name.starts_with('/') || name.substr(1).starts_with(":\\")))
      written = "./" + Location(intake_.imageFiles.files()[*found].path).relativeTo(list.parent()).text();
    if (const auto now = renamed_.find(*found); now != renamed_.end()) {
      if (now->second.empty()) return std::nullopt;
      written = LabelChanges::withNewName(written, now->second);
    }
    return std::string(line).replace(line.find(name), name.size(), written);
  }

  Result<> reviseLists() {
    for (const Location& file : changes_.otherFiles) {
      if (!hasExtension(file, ".txt") || changes_.rewritten.contains(file) || isClassListName(file.filename().text()))
        continue;
      const std::string text = readTextFile(file).value_or("");
      const bool isList = lowerAscii(file.text()).find("/imagesets/") != std::string::npos ||
                          hasImageExtension(trimmed(text.substr(0, text.find('\n'))));
      if (!isList) continue;
      std::vector<std::string> lines;
      for (const std::string_view line : split(text, '\n')) {
        if (auto revised = trimmed(line).empty() ? std::string(line) : revisedLine(line, file))
          lines.push_back(std::move(*revised));
      }
      if (join(lines, "\n") != text) changes_.rewritten[file] = join(lines, "\n");
    }
    return {};
  }

  Export& run_;
  const Intake& intake_;
  LabelChanges changes_;
  ExportCounts counts_;
  std::map<Location, Location> targets_;        // each file that is written, and where it would lie beside the source
  std::set<std::size_t> imageFiles_;            // those of Intake::imageFiles that are the dataset's images
  std::map<std::size_t, std::string> renamed_;  // some of those; with no name if they are dropped
  Location top_;                                // that all targets lie in
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeRevisionSink(Export& run) {
  auto sink = std::make_unique<RevisionSink>(run);
  RL_ASSIGN(const std::string obstacle, sink->prepare());
  if (obstacle.empty()) return sink;
  run.report.warnings.push_back(fmt::format(
      "the label files are written anew, without their own folders and what else they hold, because {}", obstacle));
  return nullptr;
}

}  // namespace rl
