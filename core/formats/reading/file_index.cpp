#include "core/formats/reading/file_index.h"

#include <algorithm>
#include <tuple>

#include <QString>

#include "core/base/text.h"
#include "core/dataset/open/shard_name.h"
#include "core/storage/folder_names.h"

namespace rl {
namespace {

std::string comparableStem(std::string_view name) {
  return comparableName(name.substr(0, name.rfind('.')));
}

template <typename Iterator>
std::ptrdiff_t partsInCommon(const Iterator& a, const Iterator& aEnd, const Iterator& b, const Iterator& bEnd) {
  const auto same = [](const std::string& x, const std::string& y) {
    return x == y || comparableName(x) == comparableName(y);
  };
  return std::mismatch(a, aEnd, b, bEnd, same).first - a;
}

bool isAmong(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

/// It holds copies of the dataset's images with boxes painted on, and predictions in the form of labels.
bool isTrainersOutput(const Location& folder) {
  constexpr std::array kPlaces{"detect", "segment", "pose", "obb", "classify", "train/exp", "val/exp"};
  return folder.filename() == "runs" &&
         std::ranges::any_of(kPlaces, [&](const char* each) { return isFolder(folder / each); });
}

}  // namespace

std::string comparableName(std::string_view name) {
  if (std::ranges::all_of(name, [](char c) { return (c & 0x80) == 0; }) || !isUtf8(name)) return lowerAscii(name);
  return QString::fromUtf8(name.data(), std::ssize(name))
      .normalized(QString::NormalizationForm_KC)
      .toCaseFolded()
      .toStdString();
}

std::vector<std::string> partsOfPath(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view outer : split(path, '/')) {
    for (const std::string_view part : split(outer, '\\')) {
      if (!part.empty() && part != ".") parts.emplace_back(part);
    }
  }
  return parts;
}

bool hasExtension(const Location& file, std::string_view extension) {
  const std::string_view text = file.text();
  const std::size_t start = text.size() - extension.size();
  return text.size() > extension.size() && text[start - 1] != '/' && lowerAscii(text.substr(start)) == extension;
}

std::string splitOfNames(const Location& path) {
  Location telling;
  for (const Location part : path.parts()) {
    std::set<std::optional<std::string>> splits;
    for (const std::string& word : wordsOf(part.text())) splits.insert(canonicalSplit(word));
    splits.erase(std::nullopt);
    telling = telling / (splits.size() > 1 ? "x" : part);
  }
  return splitOf(telling);
}

bool isNamedLikePredictions(const Location& file, const Location& root) {
  const Location below = isWithin(file, root) ? file.relativeTo(root) : file.filename();
  // The labels of a single image are named after it, whatever that says.
  const bool ofOneImage = !hasExtension(file, ".json") && !hasExtension(file, ".csv") && !hasExtension(file, ".tsv");
  return std::ranges::any_of(wordsOf((ofOneImage ? below.parent() : below).text()), [](const std::string& word) {
    return isAmong(word.substr(0, word.find_last_not_of("0123456789") + 1),
                   "pred preds predict predicted prediction predictions inference submission results");
  });
}

bool liesBeside(const Location& labelFile, const Location& image) {
  const std::vector<std::string> label = partsOfPath(labelFile.parent().text());
  const std::vector<std::string> own = partsOfPath(image.parent().text());
  const auto parting = std::ranges::mismatch(label, own);
  const auto isForLabels = [](const std::string& word) {
    return canonicalSplit(word) ||
           isAmong(word,
                   "label labels annotation annotations ann anns anno annos annots xml xmls txt txts csv json "
                   "yolo darknet voc pascal coco gt ground truth box boxes bbox bboxes folder");
  };
  return std::all_of(parting.in1, label.end(), [&](const std::string& folder) {
    const std::vector<std::string> words = wordsOf(folder);
    return std::find(parting.in2, own.end(), folder) != own.end() ||
           (!words.empty() && std::ranges::all_of(words, isForLabels));
  });
}

std::string splitOfFolders(const Location& file, const Location& root) {
  const std::string below = isWithin(file, root) ? splitOfNames(file.relativeTo(root).withFilename("x")) : "";
  return below.empty() ? canonicalSplit(root.filename().text()).value_or("") : below;
}

Result<> FileIndex::add(const Location& folder, Job& job) {
  std::vector<Location> above;
  return walk(folder, folder, above, job);
}

Result<> FileIndex::walk(const Location& folder, const Location& root, std::vector<Location>& above, Job& job) {
  if (job.stopRequested()) return cancelled();
  const Location real = resolvedPath(folder);
  const bool leadsBack = std::ranges::any_of(above, [&](const Location& each) { return isWithin(each, real); });
  if (leadsBack || !folders_.insert(folder).second) return {};
  const auto entries = namesIn(folder);
  // A folder on the way that cannot be read shows later, in the images that are missing.
  if (!entries) return above.empty() ? Failure(entries.error()) : Result<>();
  const std::string split = splitOfFolders(folder / "x", root);
  above.push_back(real);
  const std::string folderName = *folderNames_.insert(comparableName(folder.filename().text())).first;
  const std::string prefix = folder / "";
  for (const auto& [name, kind] : **entries) {
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (kind == EntryKind::Folder) {
      if (!isTrainersOutput(prefix + name)) RL_TRY(walk(prefix + name, root, above, job));
    } else if (wanted_(name)) {
      const std::string stem = comparableStem(name);
      byStem_.emplace(stem, files_.size());
      byStem_.emplace(fmt::format("{}/{}", folderName, stem), files_.size());
      files_.push_back({prefix + name, split});
      splits_.insert(split);
    }
  }
  above.pop_back();
  return {};
}

std::vector<std::size_t> FileIndex::find(std::string_view name, const Location& labelFile,
                                         const std::string& split) const {
  const std::vector<std::string> parts = partsOfPath(trimmed(name));
  if (parts.empty()) return {};
  const bool whole = wanted_(parts.back());
  const std::vector<std::string> label = partsOfPath(labelFile.text());
  std::vector<std::size_t> best;
  std::tuple<std::ptrdiff_t, bool, std::ptrdiff_t, bool> bestFit;
  const std::string stem = whole ? comparableStem(parts.back()) : comparableName(parts.back());
  // Thousands of folders of video frames can hold the same names, so a folder that is named narrows the search.
  const std::string named = parts.size() > 1 ? comparableName(parts.rbegin()[1]) : "";
  const std::string inFolder = named.empty() ? stem : named + '/' + stem;
  const auto [first, end] = byStem_.equal_range(byStem_.contains(inFolder) ? inFolder : stem);
  for (const auto& [key, index] : std::ranges::subrange(first, end)) {
    const File& file = files_[index];
    const std::vector<std::string> own = partsOfPath(file.path);
    if (whole && comparableName(own.back()) != comparableName(parts.back())) continue;
    const std::ptrdiff_t folders = partsInCommon(parts.rbegin() + 1, parts.rend(), own.rbegin() + 1, own.rend());
    // A folder that is here is no stale one, and a namesake outside it is another image.
    if (folders == 0 && folderNames_.contains(named) &&
        std::ranges::none_of(own, [&](const std::string& part) { return comparableName(part) == named; }))
      continue;
    // Splits often number their images alike, and a missing one must not be taken from next door.
    if (folders == 0 && !split.empty() && !file.split.empty() && file.split != split && splits_.contains(split))
      continue;
    const std::tuple fit(folders, file.split == split,
                         partsInCommon(label.begin(), label.end(), own.begin(), own.end()),
                         own.back().starts_with(parts.back()));
    if (!best.empty() && fit < bestFit) continue;
    if (fit > bestFit) best.clear();
    bestFit = fit;
    if (best.empty() || !isSameFile(files_[best.front()].path, file.path)) best.push_back(index);
  }
  std::ranges::sort(best);
  return best;
}

std::vector<std::size_t> FileIndex::withStem(std::string_view stem) const {
  std::vector<std::size_t> found;
  const auto [first, end] = byStem_.equal_range(comparableName(stem));
  for (const auto& [key, index] : std::ranges::subrange(first, end)) found.push_back(index);
  std::ranges::sort(found);
  return found;
}

}  // namespace rl
