#include <algorithm>

#include "core/base/limits.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"
#include "core/formats/reading/named_box.h"

namespace rl {
namespace {

/// A text file for each image, with a line for each box.
class NamedBoxReader {
 public:
  explicit NamedBoxReader(Intake& intake) : intake_(intake) {}

  Result<> read(const std::vector<Location>& files) {
    RL_TRY(intake_.readEach(files, [&](const Location& file) { return readFileOfImage(file); }));
    joinCopies();
    return settleUnits();
  }

 private:
  Result<> readFileOfImage(const Location& file) {
    SourceImage image{.split = splitOfFolders(file, intake_.root)};
    RL_TRY(intake_.readObjectLines(file, image, [&](std::string_view line) -> Result<SourceObject> {
      RL_ASSIGN(const NamedBox named, readNamedBox(line));
      if (named.scored) intake_.noteScores(file);
      return SourceObject{.box = named.box, .classIndex = intake_.classNamed(named.name), .difficult = named.difficult};
    }));
    intake_.addImage(std::move(image), file.stem().text(), file);
    return {};
  }

  bool areSameFile(const SourceImage& a, const SourceImage& b) const {
    const auto first = readFile(intake_.pathOf(a), limits::kRecordBytes);
    const auto second = readFile(intake_.pathOf(b), limits::kRecordBytes);
    return first && second && *first == *second;
  }

  /// The toolkit puts a photo into the folder of each class on it, with only that class's boxes.
  void joinCopies() {
    std::map<std::pair<std::string, Location>, std::size_t> firstOfName;
    std::vector<SourceImage> joined;
    for (SourceImage& image : intake_.images) {
      const auto [first, isNew] =
          firstOfName.try_emplace({image.split, Location(intake_.pathOf(image)).filename()}, joined.size());
      if (isNew || joined[first->second].file == image.file || !areSameFile(joined[first->second], image)) {
        joined.push_back(std::move(image));
        continue;
      }
      intake_.accountedFor.insert(image.file);
      std::vector<std::uint32_t>& objects = joined[first->second].objects;
      for (const std::uint32_t added : image.objects) {
        const auto isSame = [&](std::uint32_t other) {
          return intake_.objects[other].box == intake_.objects[added].box &&
                 intake_.objects[other].classIndex == intake_.objects[added].classIndex;
        };
        if (std::ranges::none_of(objects, isSame)) objects.push_back(added);
      }
    }
    intake_.images = std::move(joined);
  }

  Result<> settleUnits() {
    const auto isSmall = [](const SourceObject& each) { return std::max(each.box.xmax, each.box.ymax) < 1.5; };
    if (intake_.objects.empty() || !std::ranges::all_of(intake_.objects, isSmall)) return {};
    if (std::ranges::any_of(intake_.objects, [](const SourceObject& each) { return each.box.isInverted(); })) {
      return failAt(intake_.source,
                    "the lines have a class's name, but their numbers are not left, top, right and bottom; YOLO's "
                    "lines need the class's number");
    }
    intake_.noteFractions(intake_.source);
    for (SourceImage& image : intake_.images) image.inFractions = true;
    return {};
  }

  Intake& intake_;
};

}  // namespace

Result<> readOpenImages(Intake& intake) {
  RL_ASSIGN(std::vector<Location> files, intake.labelFiles({".txt", ".csv", ".tsv"}));
  RL_TRY(intake.indexImages());
  std::map<Location, LabelFileKind> kinds;
  std::set<Location> folders;
  for (const Location& file : files) {
    if ((kinds[file] = kindOfFile(file)) == LabelFileKind::NamedBoxes) folders.insert(file.parent());
  }
  const auto isTable = [&](const Location& file) { return kinds[file] == LabelFileKind::Table; };
  if (folders.empty() && std::ranges::any_of(files, isTable)) return readCsv(intake);
  // An empty or damaged file shows nothing by its content, and counts if it is named like an image.
  std::erase_if(files, [&](const Location& file) {
    if (file == intake.source || kinds[file] == LabelFileKind::NamedBoxes) return false;
    if (kinds[file] == LabelFileKind::YoloLabels || !hasExtension(file, ".txt")) return true;
    const std::vector<std::size_t> found = intake.imageFiles.find(file.stem().text(), file, "");
    return found.empty() ||
           !(folders.contains(file.parent()) || liesBeside(file, intake.imageFiles.files()[found.front()].path));
  });
  return NamedBoxReader(intake).read(files);
}

constinit const Format kOpenImages{
    .name = "open-images",
    .title = "Open Images",
    .choice = "Open Images",
    .importer = {.read = readOpenImages, .roleOf = labelsIfOfKind<LabelFileKind::NamedBoxes>, .filePerImage = true}};

}  // namespace rl
