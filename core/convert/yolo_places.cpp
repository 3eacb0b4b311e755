#include "core/convert/yolo_places.h"

#include <algorithm>

#include "core/convert/file_index.h"
#include "core/dataset/shard_name.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

fs::path withSlashes(std::string_view written) {
  std::string path(written);
  std::ranges::replace(path, '\\', '/');
  return path;
}

/// Every end of a path is tried, which would take long for a very long one.
bool isTooLong(const YoloConfig& config, const std::string& written) {
  constexpr std::size_t kMostParts = 64;
  return partsOfPath(config.base).size() + partsOfPath(written).size() > kMostParts;
}

fs::path withLastPartChanged(const fs::path& path, std::string_view from, std::string_view to) {
  std::vector<std::string> parts(path.begin(), path.end());
  const auto last =
      std::find_if(parts.rbegin(), parts.rend(), [&](const auto& part) { return lowerAscii(part) == from; });
  if (last != parts.rend()) *last = to;
  fs::path changed;
  for (const std::string& part : parts) changed /= part;
  return changed;
}

/// Adds ever shorter ends of `written` below `folder`. "test/images" is never cut to "images", which is another
/// split's.
void addEnds(const fs::path& folder, const std::string& written, std::vector<fs::path>& candidates) {
  const std::vector<std::string> parts = partsOfPath(written);
  for (std::size_t skip = 0; skip < parts.size(); ++skip) {
    if (skip > 0 && skip + 1 == parts.size() && canonicalSplit(parts[skip - 1]) && !hasExtension(written, ".txt"))
      break;
    if (parts[skip] != "..") candidates.push_back(folder / join(std::span(parts).subspan(skip), "/"));
  }
}

/// Windows and macOS take a path in any letter case.
std::optional<fs::path> inAnyCase(const fs::path& path) {
  if (isFolder(path) || isFile(path)) return path;
  const auto parent = path.has_relative_path() ? inAnyCase(path.parent_path()) : std::nullopt;
  if (!parent || !path.has_filename()) return parent;
  for (const fs::directory_entry& entry : listFolder(*parent).value_or(std::vector<fs::directory_entry>())) {
    if (comparableName(entry.path().filename().native()) == comparableName(path.filename().native()))
      return entry.path();
  }
  return std::nullopt;
}

std::optional<fs::path> firstThatExists(const std::vector<fs::path>& candidates) {
  for (const fs::path& each : candidates) {
    const fs::path place = each.lexically_normal();
    if (isFolder(place) || isFile(place)) return place.has_filename() ? place : place.parent_path();
  }
  return std::nullopt;
}

std::optional<fs::path> firstInAnyCase(const std::vector<fs::path>& candidates) {
  std::optional<fs::path> found = firstThatExists(candidates);
  for (auto each = candidates.begin(); !found && each != candidates.end(); ++each) {
    if (const auto place = inAnyCase(each->lexically_normal())) found = firstThatExists({*place});
  }
  return found;
}

}  // namespace

fs::path labelPlaceOf(const fs::path& path) {
  return withLastPartChanged(path, "images", "labels");
}

fs::path imagePlaceOf(const fs::path& path) {
  return withLastPartChanged(path, "labels", "images");
}

std::optional<fs::path> findPlace(const YoloConfig& config, const std::string& written) {
  if (isTooLong(config, written)) return std::nullopt;
  const fs::path folder = config.file.parent_path();
  const fs::path path = withSlashes(written);
  const fs::path whole = withSlashes(config.base) / path;
  std::vector<fs::path> candidates;
  // Roboflow writes ../train/images for a folder beside the file.
  if (path.native().starts_with("../") && path.native().size() > 3)
    candidates.push_back(folder / path.native().substr(3));
  candidates.insert(candidates.end(), {folder / whole, folder / path});
  addEnds(folder, whole, candidates);
  // Trainers read paths from where they are started, which is often above the folder of settings.
  const std::string name = lowerAscii(folder.filename().native());
  const bool holdsSettings = name.starts_with("conf") || name == "cfg" || name == "data" || name == "datasets";
  if (holdsSettings) addEnds(folder.parent_path(), whole, candidates);
  if (!config.base.empty())
    candidates.insert(candidates.end(), {folder.parent_path() / whole, folder.parent_path() / "datasets" / whole});
  return firstInAnyCase(candidates);
}

std::optional<fs::path> findMovedPlace(const YoloConfig& config, const std::string& written, const fs::path& images) {
  if (isTooLong(config, written)) return std::nullopt;
  if (auto place = findPlace(config, written); place && isWithin(resolvedPath(*place), images))
    return resolvedPath(*place);
  std::vector<fs::path> candidates;
  addEnds(images, written, candidates);
  const std::vector<std::string> parts = partsOfPath(written);
  if (parts.size() > 1 && lowerAscii(parts.back()) == "images") candidates.push_back(images / parts.rbegin()[1]);
  if (!parts.empty() && images.filename() == parts.back() &&
      (lowerAscii(parts.back()) != "images" || parts.size() == 1 ||
       images.parent_path().filename() == parts.rbegin()[1]))
    candidates.push_back(images);
  return firstInAnyCase(candidates);
}

std::optional<fs::path> findListedImage(const YoloConfig& config, const fs::path& list, std::string_view line) {
  if (!hasImageExtension(line) || line.find('\0') != std::string_view::npos) return std::nullopt;
  const fs::path path = withSlashes(line);
  const fs::path folder = list.parent_path();
  const fs::path own = config.file.parent_path();
  return firstThatExists(
      {folder / path, own / withSlashes(config.base) / path, own / path, folder.parent_path() / path});
}

}  // namespace rl
