#include "core/predictions/predictions.h"

namespace rl {

std::span<const Prediction> Predictions::of(RecordId record) const {
  const auto found = std::ranges::lower_bound(images, record, {}, &Image::record);
  if (found == images.end() || found->record != record) return {};
  return found->predictions;
}

std::size_t Predictions::count() const {
  std::size_t total = 0;
  for (const Image& image : images) total += image.predictions.size();
  return total;
}

std::string subjectOfPredictions(const Location& path) {
  return path.empty() ? std::string(kDetectionPrefix) + '*' : displayPath(path);
}

std::string nameOfPredictions(const Location& path) {
  return subjectOfPredictions(path.hasFilename() ? path.filename() : path.parent().filename());
}

}  // namespace rl
