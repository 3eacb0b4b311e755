#include "core/layout/image_folder.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace rl {
namespace {

constexpr std::array<std::string_view, 10> kImageExtensions{".jpg", ".png", ".jpeg", ".bmp",  ".webp",
                                                            ".gif", ".tif", ".tiff", ".jfif", ".jpe"};

/// "a/b/c.jpg" gives itself, "b/c.jpg" and "c.jpg": datasets move, and the start of a path goes stale first.
std::vector<fs::path> tailsOf(std::string_view storedPath) {
  constexpr std::size_t kMostParts = 8;
  std::string path(storedPath);
  std::ranges::replace(path, '\\', '/');
  const std::vector<std::string_view> parts = split(path, '/');
  std::vector<fs::path> tails;
  for (auto part = parts.rbegin(); part != parts.rend() && *part != ".." && tails.size() < kMostParts; ++part) {
    if (!part->empty() && *part != ".") tails.push_back(tails.empty() ? fs::path(*part) : *part / tails.back());
  }
  std::ranges::reverse(tails);
  return tails;
}

}  // namespace

bool hasImageExtension(std::string_view name) {
  const std::string lower = lowerAscii(name);
  return std::ranges::any_of(kImageExtensions, [&](std::string_view extension) { return lower.ends_with(extension); });
}

Result<fs::path> ImageFolder::find(std::string_view storedPath) const {
  const fs::path root = resolvedPath(folder);
  std::vector<std::string> endings = {""};
  if (!hasImageExtension(storedPath)) {
    endings.insert(endings.end(), kImageExtensions.begin(), kImageExtensions.end());
    endings.insert(endings.end(), {".JPG", ".PNG", ".JPEG"});
  }
  const std::array<fs::path, 5> places{root, root / "images", root / "images" / split, root / split,
                                       root / "JPEGImages"};
  const bool usable = storedPath.find('\0') == std::string_view::npos;
  for (const fs::path& tail : usable ? tailsOf(storedPath) : std::vector<fs::path>()) {
    for (const fs::path& place : places) {
      for (const std::string& ending : endings) {
        const fs::path candidate = place / (tail.native() + ending);
        if (!isFile(candidate)) continue;
        if (fs::path real = resolvedPath(candidate); isWithin(real, root)) return real;
        return fail("\"{}\" is a link that leads out of the image folder {}", printable(storedPath),
                    displayPath(folder));
      }
    }
  }
  return fail("the record holds no image, and \"{}\" is not in {}", printable(storedPath), displayPath(root));
}

}  // namespace rl
