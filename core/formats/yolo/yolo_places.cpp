#include <algorithm>

#include "core/dataset/open/shard_name.h"
#include "core/formats/yolo/yolo_source.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

Location withSlashes(std::string_view written) {
  std::string path(written);
  std::ranges::replace(path, '\\', '/');
  return path;
}

/// Every end of a path is tried, which would take long for a very long one.
bool isTooLong(const YoloConfig& config, const std::string& written) {
  constexpr std::size_t kMostParts = 64;
  return partsOfPath(config.base).size() + partsOfPath(written).size() > kMostParts;
}

Location withLastPartChanged(const Location& path, std::string_view from, std::string_view to) {
  std::vector<std::string> parts = Location(path.text().substr(path.origin().size())).parts();
  const auto last =
      std::find_if(parts.rbegin(), parts.rend(), [&](const auto& part) { return lowerAscii(part) == from; });
  if (last != parts.rend()) *last = to;
  Location changed = path.origin();
  for (const std::string& part : parts) changed = changed / part;
  return changed;
}

/// Adds ever shorter ends of `written` below `folder`. "test/images" is never cut to "images", which is another
/// split's.
void addEnds(const Location& folder, const std::string& written, std::vector<Location>& candidates) {
  const std::vector<std::string> parts = partsOfPath(written);
  for (std::size_t skip = 0; skip < parts.size(); ++skip) {
    if (skip > 0 && skip + 1 == parts.size() && canonicalSplit(parts[skip - 1]) && !hasExtension(written, ".txt"))
      break;
    if (parts[skip] != "..") candidates.push_back(folder / join(std::span(parts).subspan(skip), "/"));
  }
}

/// Windows and macOS take a path in any letter case.
std::optional<Location> inAnyCase(const Location& path) {
  if (isFolder(path) || isFile(path)) return path;
  const auto parent = path.parent() != path ? inAnyCase(path.parent()) : std::nullopt;
  if (!parent || !path.hasFilename()) return parent;
  for (const FolderEntry& entry : entriesOf(*parent)) {
    if (comparableName(entry.location.filename().text()) == comparableName(path.filename().text()))
      return entry.location;
  }
  return std::nullopt;
}

std::optional<Location> firstThatExists(const std::vector<Location>& candidates) {
  for (const Location& each : candidates) {
    const Location place = each.normalized();
    if (isFolder(place) || isFile(place)) return place.hasFilename() ? place : place.parent();
  }
  return std::nullopt;
}

std::optional<Location> firstInAnyCase(const std::vector<Location>& candidates) {
  std::optional<Location> found = firstThatExists(candidates);
  for (auto each = candidates.begin(); !found && each != candidates.end(); ++each) {
    if (const auto place = inAnyCase(each->normalized())) found = firstThatExists({*place});
  }
  return found;
}

}  // namespace

Location labelPlaceOf(const Location& path) {
  return withLastPartChanged(path, "images", "labels");
}

Location imagePlaceOf(const Location& path) {
  return withLastPartChanged(path, "labels", "images");
}

std::optional<Location> findPlace(const YoloConfig& config, const std::string& written) {
  if (isTooLong(config, written)) return std::nullopt;
  const Location folder = config.file.parent();
  const Location path = withSlashes(written);
  const Location whole = withSlashes(config.base) / path;
  std::vector<Location> candidates;
  // Roboflow writes ../train/images for a folder beside the file.
  if (path.text().starts_with("../") && path.text().size() > 3) candidates.push_back(folder / path.text().substr(3));
  candidates.insert(candidates.end(), {folder / whole, folder / path});
  addEnds(folder, whole, candidates);
  // Trainers read paths from where they are started, which is often above the folder of settings.
  const std::string name = lowerAscii(folder.filename().text());
  const bool holdsSettings = name.starts_with("conf") || name == "cfg" || name == "data" || name == "datasets";
  if (holdsSettings) addEnds(folder.parent(), whole, candidates);
  if (!config.base.empty())
    candidates.insert(candidates.end(), {folder.parent() / whole, folder.parent() / "datasets" / whole});
  return firstInAnyCase(candidates);
}

std::optional<Location> findMovedPlace(const YoloConfig& config, const std::string& written, const Location& images) {
  if (isTooLong(config, written)) return std::nullopt;
  if (auto place = findPlace(config, written); place && isWithin(resolvedPath(*place), images))
    return resolvedPath(*place);
  std::vector<Location> candidates;
  addEnds(images, written, candidates);
  const std::vector<std::string> parts = partsOfPath(written);
  if (parts.size() > 1 && lowerAscii(parts.back()) == "images") candidates.push_back(images / parts.rbegin()[1]);
  if (!parts.empty() && images.filename() == parts.back() &&
      (lowerAscii(parts.back()) != "images" || parts.size() == 1 || images.parent().filename() == parts.rbegin()[1]))
    candidates.push_back(images);
  return firstInAnyCase(candidates);
}

std::optional<Location> findListedImage(const YoloConfig& config, const Location& list, std::string_view line) {
  if (!hasImageExtension(line) || line.find('\0') != std::string_view::npos) return std::nullopt;
  const Location path = withSlashes(line);
  const Location folder = list.parent();
  const Location own = config.file.parent();
  return firstThatExists({folder / path, own / withSlashes(config.base) / path, own / path, folder.parent() / path});
}

}  // namespace rl
