#include "core/layout/inference/list_evidence.h"

#include <algorithm>

#include "core/base/text.h"

namespace rl {
namespace {

bool namesWholeImage(std::span<const std::string> words) {
  return namesPredictions(words) || mentions(words, {"shape", "size", "dims", "mean", "std", "rgb", "gps", "camera",
                                                     "caption", "captions", "tags", "embedding", "histogram"});
}

/// A trainer reads these as per object, so one whose length is off is faulty and not about something else.
bool trainersReadList(std::string_view key, const Layout& layout) {
  const auto prefix =
      std::ranges::find_if(layout.objectPrefixes, [&](const std::string& each) { return key.starts_with(each); });
  if (prefix == layout.objectPrefixes.end()) return false;
  const std::vector<std::string> words = wordsOf(key.substr(prefix->size()));
  if (words.empty() || namesPredictions(words)) return false;
  return mentions(words, {"ragged"}) ||
         mentions(std::span(words).first(1), {"bbox", "class", "area", "is", "difficult", "truncated", "occluded",
                                              "view", "weight", "group", "depiction", "keypoint", "densepose", "mask"});
}

}  // namespace

bool namesPredictions(std::span<const std::string> words) {
  return mentions(words, {"detection", "detections", "pred", "preds", "predicted", "prediction", "predictions"});
}

bool isUnsettledList(std::string_view key, const Layout& layout) {
  const auto inFolderOf = [&](const std::string& label) {
    const std::string_view folder = std::string_view(label).substr(0, label.rfind('/') + 1);
    return (folder.ends_with("class/") || folder.ends_with("label/")) && key.starts_with(folder);
  };
  return !layout.uses(key) && !inFolderOf(layout[Role::LabelId]) && !inFolderOf(layout[Role::LabelText]) &&
         std::ranges::find(layout.objectLists, key, &ObjectList::key) == layout.objectLists.end() &&
         std::ranges::count(layout.otherLists, key) + std::ranges::count(layout.classIdLists, key) == 0 &&
         !trainersReadList(key, layout);
}

bool measuresList(std::string_view lengthsKey, std::string_view key, const Layout& layout) {
  constexpr std::array<std::string_view, 5> kNames{"num", "length", "lengths", "count", "counts"};
  const std::size_t end = lengthsKey.find_last_of("/_");
  if (end == std::string_view::npos || std::ranges::count(kNames, lengthsKey.substr(end + 1)) == 0) return false;
  const std::string_view stem = lengthsKey.substr(0, end);
  // The "num" beside keypoints counts only the visible ones, and measures nothing.
  if (key == lengthsKey || !key.starts_with(stem) || stem.ends_with("keypoint") || layout.uses(key)) return false;
  return layout.isPerObject(lengthsKey) &&
         std::ranges::none_of(layout.objectPrefixes, [&](const std::string& each) { return each.starts_with(stem); });
}

void ListEvidence::add(std::size_t values, std::size_t objects) {
  if (values == 0) return;
  ++records_;
  lengths_.insert(values);
  counts_.insert(objects);
  if (objects == 0 || values % objects != 0) return;
  Fit& fit = fits_[values / objects];
  fit.perObject = values / objects;
  ++fit.records;
  fit.lengths.insert(values);
}

ListEvidence::Fit ListEvidence::bestFit() const {
  const auto best = std::ranges::max_element(fits_, {}, [](const auto& each) { return each.second.records; });
  return best == fits_.end() ? Fit() : best->second;
}

std::size_t ListEvidence::steadyRatio() const {
  const Fit fit = bestFit();
  return fit.records * 10 >= records_ * 9 ? fit.perObject : 0;
}

bool ListEvidence::refutesPrefix(std::string_view key) const {
  constexpr std::size_t kFewestToJudge = 3;
  if (records_ == 0) return false;
  const Fit fit = bestFit();
  if (namesPredictions(wordsOf(key))) return fit.records < records_ || fit.lengths.size() < 2;
  if (lengths_.size() == 1 && counts_.size() > 1) return true;
  return records_ >= kFewestToJudge && fit.records * 3 < records_ * 2;
}

std::size_t ListEvidence::valuesPerObject(std::string_view key) const {
  if (steadyRatio() == 0) return 0;
  const Fit fit = bestFit();
  const std::vector<std::string> words = wordsOf(key);
  if (fit.lengths.size() > 1) return namesPredictions(words) && fit.records < records_ ? 0 : fit.perObject;
  if (counts_.size() > 1 || namesWholeImage(words)) return 0;
  const bool named = mentions(words, {"object", "objects", "box", "boxes", "bbox", "bboxes", "instance", "instances",
                                      "track", "tracks", "ids", "scores", "keypoints", "landmarks"});
  // Beside a single box, every lone value would fit.
  return named || (fit.perObject == 1 && *fit.lengths.begin() > 1) ? fit.perObject : 0;
}

}  // namespace rl
