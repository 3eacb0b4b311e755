
#include <algorithm>

#include "core/formats/reading/file_kind.h"
#include "core/image/header.h"
#include "core/import/import.h"
#include "core/import/stages.h"
#include "core/layout/layout.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

using IntakePtr = std::unique_ptr<Intake>;

std::ptrdiff_t countLabelled(const Intake& intake) {
  return std::ranges::count_if(intake.images, [](const SourceImage& each) { return !each.labelFile.empty(); });
}

QSizeF uprightSizeOf(const std::string& path) {
  const auto file = readWhole(path);
  const auto header = file ? readImageHeader((*file)->bytes()) : std::nullopt;
  return !header ? QSize() : header->orientation >= 5 ? header->size.transposed() : header->size;
}

/// Whether two descriptions of an image have the same boxes and classes, but for their order and rounding.
bool haveSameBoxes(const Intake& first, const SourceImage& a, const Intake& second, const SourceImage& b) {
  if (a.objects.size() != b.objects.size()) return false;
  QSizeF size = a.stated.isEmpty() ? b.stated : a.stated;
  if (size.isEmpty() && (a.inFractions || b.inFractions)) size = uprightSizeOf(first.pathOf(a));
  const auto sidesOf = [&](const SourceImage& image, const ExactBox& box) {
    return fromCorners(image.inFractions ? box.times(size.expandedTo({1, 1})) : box, BoxOrder::Xyxy);
  };
  constexpr double kRoundingPixels = 1.6;  // some converters shift Pascal VOC's by one
  std::deque<std::uint32_t> left(b.objects.begin(), b.objects.end());
  for (const std::uint32_t index : a.objects) {
    const SourceObject& ours = first.objects[index];
    const auto match = std::ranges::find_if(left, [&](std::uint32_t other) {
      const SourceObject& theirs = second.objects[other];
      return std::ranges::equal(sidesOf(a, ours.box), sidesOf(b, theirs.box),
                                [](double x, double y) { return std::abs(x - y) < kRoundingPixels; }) &&
             (first.namesAreMadeUp != second.namesAreMadeUp ||
              comparableName(first.classes[ours.classIndex].name) ==
                  comparableName(second.classes[theirs.classIndex].name));
    });
    if (match == left.end()) return false;
    left.erase(match);
  }
  return true;
}

/// A table of all images often lies beside those of the splits that were cut from it.
void dropRepeats(Intake& intake) {
  std::map<std::size_t, std::size_t> placeOfFile;
  std::vector<SourceImage> kept;
  for (SourceImage& image : intake.images) {
    const auto [place, isNew] = placeOfFile.try_emplace(image.file, kept.size());
    SourceImage* earlier = isNew ? nullptr : &kept[place->second];
    const bool repeats = earlier && earlier->labelFile != image.labelFile &&
                         (earlier->split == image.split || earlier->split.empty() || image.split.empty()) &&
                         haveSameBoxes(intake, *earlier, intake, image);
    if (!repeats) {
      kept.push_back(std::move(image));
    } else if (earlier->split.empty()) {
      *earlier = std::move(image);
    }
  }
  intake.images = std::move(kept);
}

/// Looks for the labels that one format's reader has not seen.
class OtherLabels {
 public:
  explicit OtherLabels(Intake& intake) : intake_(intake) {
    for (std::size_t file = 0; const FileIndex::File& each : intake.imageFiles.files()) fileByPath_[each.path] = file++;
    for (std::size_t place = 0; const SourceImage& image : intake.images) {
      placeOfFile_.emplace(image.file, place++);
      folders_.emplace(intake.imageFiles.files()[image.file].folder());
    }
  }

  /// With `isEqual`, nothing has chosen between the two formats, so they must agree where both label an image.
  Result<> join(Intake& other, bool isEqual) {
    if (countLabelled(other) == 0) return {};
    if (other.holdsScores || other.namesAreMadeUp) {
      intake_.note(ImportFinding::Kind::NotImported, intake_.root, "its {} files are passed over, since {}",
                   other.format.title,
                   other.holdsScores ? "they have a detector's scores" : "nothing names their classes");
      return {};
    }
    std::uint64_t taken = 0;
    for (SourceImage& theirs : other.images) {
      const auto file = fileByPath_.find(other.pathOf(theirs));
      if (theirs.labelFile.empty() || file == fileByPath_.end()) continue;
      if (isLabelled(file->second)) {
        if (isEqual) RL_TRY(compare(intake_.images[placeOfFile_.at(file->second)], other, theirs));
      } else if (isEqual || (lacksLabels(file->second) && liesBeside(theirs.labelFile, file->first))) {
        if (!isEqual && !takesOtherFiles(file->second)) {
          leaveOut(file->second, theirs.labelFile, "which is not being imported");
          continue;
        }
        take(file->second, other, theirs);
        ++taken;
      }
    }
    if (taken > 0) {
      intake_.note(ImportFinding::Kind::FormatsMixed, intake_.source,
                   "{} labelled as {} and not as {}; those labels are imported too",
                   countOf(taken, "image is", "images are"), other.format.title, intake_.format.title);
    }
    return {};
  }

  /// Reads whatever else the dataset's folder holds, apart from the formats that are `done`.
  Result<> searchAround(const FormatSet& done) {
    const auto lacking = [&](const auto& each) { return lacksLabels(each.second); };
    if (std::ranges::none_of(fileByPath_, lacking)) return {};
    FileIndex files(mayHoldLabels);
    RL_TRY(files.add(intake_.root, intake_.job));
    for (const Location folder : folders_) {
      if (!isWithin(folder, intake_.root)) RL_TRY(files.add(folder, intake_.job));
    }
    RL_ASSIGN(const FormatSet formats, formatsAmong(files, intake_.root, intake_.job));
    for (const Format* format : formats) {
      if (done.contains(format) && (intake_.source == intake_.root || format->importer.hasSettings)) continue;
      RL_TRY(readAround(*format));
    }
    for (const auto& [path, file] : fileByPath_) {
      if (lacksLabels(file)) leaveOutIfLabelled(file, files);
    }
    std::erase_if(intake_.images, [&](const SourceImage& image) { return leftOut_.contains(image.file); });
    return {};
  }

 private:
  bool isLabelled(std::size_t file) const {
    const auto place = placeOfFile_.find(file);
    return place != placeOfFile_.end() && !intake_.images[place->second].labelFile.empty();
  }

  bool takesOtherFiles(std::size_t file) const {
    return placeOfFile_.contains(file) || (intake_.source == intake_.root && !intake_.listsItsImages);
  }

  /// Whether an image would otherwise be a background, or be missing from the folder that it is in.
  bool lacksLabels(std::size_t file) const {
    if (isLabelled(file) || intake_.accountedFor.contains(file)) return false;
    return placeOfFile_.contains(file) || ((intake_.options.keepUnlabelled || takesOtherFiles(file)) &&
                                           folders_.contains(intake_.imageFiles.files()[file].folder()));
  }

  Result<> readAround(const Format& format) {
    Intake other(intake_.options, format, intake_.root, intake_.job);
    other.imageFiles = intake_.imageFiles;
    const Result<> read = format.importer.read(other);
    if (intake_.job.stopRequested()) return cancelled();
    if (!read) {
      intake_.note(ImportFinding::Kind::NotImported, intake_.root, "its {} files cannot be read: {}", format.title,
                   read.error().message());
      return {};
    }
    std::erase_if(other.images,
                  [&](const SourceImage& each) { return isNamedLikePredictions(each.labelFile, intake_.root); });
    return join(other, false);
  }

  Result<> compare(SourceImage& ours, const Intake& other, const SourceImage& theirs) const {
    if (!haveSameBoxes(intake_, ours, other, theirs)) {
      return fail({.subject = displayPath(intake_.options.source), .remedy = Remedy::ChooseFormat},
                  "{} and {} give {} different boxes, so only one of {} and {} can be read",
                  intake_.shortPath(ours.labelFile), intake_.shortPath(theirs.labelFile),
                  intake_.shortPath(intake_.pathOf(ours)), intake_.format.title, other.format.title);
    }
    if (ours.split.empty()) ours.split = theirs.split;
    return {};
  }

  void take(std::size_t file, Intake& other, SourceImage& theirs) {
    for (std::uint32_t& index : theirs.objects) {
      SourceObject& object = other.objects[index];
      object.classIndex = intake_.classNamed(other.classes[object.classIndex].name);
      index = intake_.addObject(std::move(object));
    }
    theirs.file = file;
    const auto [place, isNew] = placeOfFile_.try_emplace(file, intake_.images.size());
    if (isNew) intake_.images.emplace_back();
    SourceImage& ours = intake_.images[place->second];
    if (!ours.split.empty()) theirs.split = ours.split;
    ours = std::move(theirs);
  }

  void leaveOut(std::size_t file, const Location& labelFile, std::string_view why) {
    leftOut_.insert(file);
    intake_.accountedFor.insert(file);
    intake_.note(ImportFinding::Kind::FormatsMixed, intake_.imageFiles.files()[file].path,
                 "it is left out, since its labels are in {}, {}", intake_.shortPath(labelFile), why);
  }

  void leaveOutIfLabelled(std::size_t file, const FileIndex& files) {
    const Location image = intake_.imageFiles.files()[file].path;
    for (const std::size_t found : files.withStem(image.stem().text())) {
      const Location path = files.files()[found].path;
      if (liesBeside(path, image) && kindOfFile(path) != LabelFileKind::Other)
        return leaveOut(file, path, "which could not be imported with the rest");
    }
  }

  Intake& intake_;
  std::map<std::string, std::size_t> fileByPath_;
  std::map<std::size_t, std::size_t> placeOfFile_;  // in the intake's images
  std::set<std::string, std::less<>> folders_;      // of those images
  std::set<std::size_t> leftOut_;
};

Result<FormatSet> formatsToRead(const ImportOptions& options, Job& job) {
  FormatSet formats;
  if (options.format) {
    formats = {options.format};
  } else {
    RL_ASSIGN(formats, findImportFormats(options.source, job));
  }
  const auto any = [&](bool Importer::* ability) { return std::ranges::any_of(formats, ability, &Format::importer); };
  const std::string_view title = (*formats.begin())->title;
  if (options.masks && !any(&Importer::hasMasks)) return fail({.remedy = Remedy::OmitMasks}, "{} has no masks", title);
  if (options.statedSizes && !any(&Importer::takesStatedSizes))
    return fail("{} states no sizes to measure boxes against", title);
  return formats;
}

}  // namespace

Result<std::unique_ptr<Intake>> readLabels(const ImportOptions& options, Job& job) {
  RL_ASSIGN(const FormatSet formats, formatsToRead(options, job));
  std::vector<IntakePtr> intakes;
  for (const Format* format : formats) {
    intakes.push_back(std::make_unique<Intake>(options, *format, options.source, job));
    RL_TRY(format->importer.read(*intakes.back()));
    dropRepeats(*intakes.back());
  }
  std::ranges::stable_sort(intakes, std::greater(), [](const IntakePtr& each) {
    return std::tuple(countLabelled(*each) > 0, !each->holdsScores, countLabelled(*each), !each->namesAreMadeUp);
  });
  Intake& chosen = *intakes.front();
  OtherLabels others(chosen);
  for (const IntakePtr& other : std::span(intakes).subspan(1)) {
    RL_TRY(others.join(*other, true));
    std::ranges::copy_if(other->findings, std::back_inserter(chosen.findings),
                         [](const ImportFinding& each) { return each.kind == ImportFinding::Kind::LabelDamaged; });
  }
  RL_TRY(others.searchAround(formats));
  if (!chosen.images.empty() && countLabelled(chosen) == 0)
    return failAt(chosen.source, "no image has a .txt file of its name, beside it or in a labels folder");
  return std::move(intakes.front());
}

}  // namespace rl
