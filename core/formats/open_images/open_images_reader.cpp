#include <algorithm>

#include "core/export/named_images.h"
#include "core/formats/common/numbers.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"

namespace rl {
namespace {

/// Each image has a text file, with a line for each box.
Result<> readNamedBoxes(Intake& intake, const Location& file) {
  SourceImage image{.split = splitOfFolders(file, intake.root)};
  RL_ASSIGN(const std::string text, readTextFile(file));
  RL_TRY(intake.readObjectLines(file, text, image, [&](std::string_view line) -> Result<SourceObject> {
    RL_ASSIGN(const NamedBox named, readNamedBox(line));
    if (named.scored) intake.noteScores(file);
    return SourceObject{.box = named.box, .classIndex = intake.classNamed(named.name), .difficult = named.difficult};
  }));
  intake.addImage(std::move(image), file.stem().text(), file);
  return {};
}

/// The toolkit puts a photo into the folder of each class on it, with only that class's boxes.
void joinCopies(Intake& intake) {
  std::map<std::pair<std::string, Location>, std::size_t> firstOfName;
  std::vector<SourceImage> joined;
  for (SourceImage& image : intake.images) {
    const auto [first, isNew] =
        firstOfName.try_emplace({image.split, Location(intake.pathOf(image)).filename()}, joined.size());
    if (isNew || joined[first->second].file == image.file ||
        !haveSameBytes(intake.pathOf(joined[first->second]), intake.pathOf(image))) {
      joined.push_back(std::move(image));
      continue;
    }
    intake.accountedFor.insert(image.file);
    std::vector<std::uint32_t>& objects = joined[first->second].objects;
    for (const std::uint32_t added : image.objects) {
      const auto isSame = [&](std::uint32_t other) {
        return intake.objects[other].box == intake.objects[added].box &&
               intake.objects[other].classIndex == intake.objects[added].classIndex;
      };
      if (std::ranges::none_of(objects, isSame)) objects.push_back(added);
    }
  }
  intake.images = std::move(joined);
}

Result<> settleUnits(Intake& intake) {
  const auto isSmall = [](const SourceObject& each) { return std::max(each.box.xmax, each.box.ymax) < 1.5; };
  if (intake.objects.empty() || !std::ranges::all_of(intake.objects, isSmall)) return {};
  if (std::ranges::any_of(intake.objects, [](const SourceObject& each) { return each.box.isInverted(); })) {
    return failAt(intake.source,
                  "the lines have a class's name, but their numbers are not left, top, right and bottom; YOLO's "
                  "lines need the class's number");
  }
  intake.noteFractions(intake.source);
  for (SourceImage& image : intake.images) image.inFractions = true;
  return {};
}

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
  RL_TRY(intake.readEach(files, [&](const Location& file) { return readNamedBoxes(intake, file); }));
  joinCopies(intake);
  return settleUnits(intake);
}

constinit const Format kOpenImages{
    .name = "open-images",
    .title = "Open Images",
    .choice = "Open Images",
    .importer = {.read = readOpenImages, .roleOf = labelsIfOfKind<LabelFileKind::NamedBoxes>, .filePerImage = true}};

}  // namespace rl
