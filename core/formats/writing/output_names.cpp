#include "core/formats/writing/output_names.h"

#include <algorithm>

#include "core/formats/common/csv_text.h"
#include "core/formats/reading/file_index.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

bool isWindowsDevice(std::string_view stem) {
  const std::string name = lowerAscii(stem.substr(0, stem.find('.')));
  const bool port =
      name.size() == 4 && (name.starts_with("com") || name.starts_with("lpt")) && parseInt(name.substr(3));
  return port || name == "con" || name == "prn" || name == "aux" || name == "nul";
}

std::string safeStem(std::string stem) {
  constexpr std::size_t kMostBytes = 220;
  const bool isText = isUtf8(stem);
  for (char& c : stem) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f || (byte >= 0x80 && !isText) ||
        std::string_view("<>:\"|?*").find(c) != std::string::npos)
      c = '_';
  }
  stem.resize(std::min(stem.size(), kMostBytes));
  while (!isUtf8(stem)) stem.pop_back();
  stem = std::string(trimmed(stem));
  // Such names are hidden, or are taken for options, formulas or devices.
  return stem.starts_with('.') || looksLikeFormula(stem) || isWindowsDevice(stem) ? '_' + stem : stem;
}

}  // namespace

std::string OutputNames::claim(std::string_view filename, std::string_view fallback, ImageFormat format) {
  const std::vector<std::string> parts = partsOfPath(trimmed(filename));
  std::string stem = parts.empty() ? "" : parts.back();
  std::string extension = format == ImageFormat::Jpeg ? ".jpg" : '.' + lowerAscii(kImageFormatNames[format]);
  if (format == ImageFormat::Raw) extension = ".png";
  if (hasImageExtension(stem)) {
    if (format != ImageFormat::Raw) extension = stem.substr(stem.rfind('.'));
    stem.erase(stem.rfind('.'));
  }
  stem = safeStem(std::move(stem));
  if (stem.empty()) stem = fallback;
  const auto keyOf = [&](const std::string& each) { return comparableName(byStem_ ? each : each + extension); };
  std::uint64_t& uses = uses_[keyOf(stem)];
  if (++uses == 1) return stem + extension;
  while (!uses_.emplace(keyOf(fmt::format("{}-{}", stem, uses)), 1).second) ++uses;
  return fmt::format("{}-{}{}", stem, uses, extension);
}

}  // namespace rl
