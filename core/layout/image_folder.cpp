#include "core/layout/image_folder.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace rl {
namespace {

constexpr std::array<std::string_view, 10> kImageExtensions{".jpg", ".png", ".jpeg", ".bmp",  ".webp",
                                                            ".gif", ".tif", ".tiff", ".jfif", ".jpe"};

/// "a/b/c.jpg" gives itself, "b/c.jpg" and "c.jpg": datasets move, and the start of a path goes stale first.
std::vector<Location> tailsOf(std::string_view storedPath) {
  constexpr std::size_t kMostParts = 8;
  std::string path(storedPath);
  std::ranges::replace(path, '\\', '/');
  const std::vector<std::string_view> parts = split(path, '/');
  std::vector<Location> tails;
  for (auto part = parts.rbegin(); part != parts.rend() && *part != ".." && tails.size() < kMostParts; ++part) {
    if (!part->empty() && *part != ".") tails.push_back(tails.empty() ? Location(*part) : *part / tails.back());
  }
  std::ranges::reverse(tails);
  return tails;
}

}  // namespace

bool hasImageExtension(std::string_view name) {
  const std::string lower = lowerAscii(name);
  return std::ranges::any_of(kImageExtensions, [&](std::string_view extension) { return lower.ends_with(extension); });
}

Result<Location> ImageFolder::find(std::string_view storedPath) const {
  return locate(storedPath).map([](const Found& found) { return found.file; });
}

Result<ImageFolder::Found> ImageFolder::locate(std::string_view storedPath) const {
  const Location root = resolvedPath(folder);
  std::array<std::string_view, 2> names{storedPath, former.path};
  if (former.change == FormerImageName::Change::Rewritten) std::ranges::reverse(names);
  for (const std::string_view name : names) {
    const auto candidate = firstCandidate(name, [&](const ImageCandidate& each) { return isFile(root / each.path()); });
    if (!candidate) continue;
    if (Location real = resolvedPath(root / candidate->path()); isWithin(real, root)) return Found{real, *candidate};
    return fail("\"{}\" is a link that leads out of the image folder {}", printable(name), displayPath(folder));
  }
  return fail("the record holds no image, and \"{}\" is not in {}", printable(storedPath), displayPath(root));
}

std::optional<ImageCandidate> ImageFolder::firstCandidate(
    std::string_view storedPath, const std::function<bool(const ImageCandidate&)>& accepted) const {
  if (storedPath.empty() || storedPath.find('\0') != std::string_view::npos) return std::nullopt;
  std::vector<std::string> endings = {""};
  if (!hasImageExtension(storedPath)) {
    endings.insert(endings.end(), kImageExtensions.begin(), kImageExtensions.end());
    endings.insert(endings.end(), {".JPG", ".PNG", ".JPEG"});
  }
  const std::array<Location, 5> places{"", "images", Location("images") / split, split, "JPEGImages"};
  for (const Location& tail : tailsOf(storedPath)) {
    for (const Location& place : places) {
      for (const std::string& ending : endings) {
        if (ImageCandidate candidate{place, tail, ending}; accepted(candidate)) return candidate;
      }
    }
  }
  return std::nullopt;
}

}  // namespace rl
