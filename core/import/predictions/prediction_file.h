#pragma once

#include <unordered_map>

#include "core/base/job.h"
#include "core/dataset/record_source.h"
#include "core/predictions/predictions.h"

namespace rl {

/// Predictions as they were read, with images that are known only by what the file calls them.
class PredictionFile : public PredictionStyle {
 public:
  struct Image {
    std::string id;                  ///< a source id, or the stem of a filename
    std::string name;                ///< a filename
    std::optional<RecordId> record;  ///< if they were read from the dataset's own
    std::vector<Prediction> predictions;
  };

  std::vector<Image> images;
  bool listsEveryImage = false;  ///< also those on which the model found nothing

  /// Valid until the next call.
  Image& imageCalled(const std::string& id, const std::string& name);
  /// Fails on numbers that are not finite, and past the limit for one image.
  Result<> add(Image& image, const PixelBox& box, double score, const PredictedClass& predicted);

 private:
  std::unordered_map<std::string, std::size_t> imagesByKey_;
  std::map<PredictedClass, std::uint32_t> classIndices_;
};

/// COCO's results: a list of boxes with scores, alone or as the "annotations" of a dataset.
Result<PredictionFile> readCocoResults(const Location& file, Job& job);
/// YOLO's text files, with a confidence at the end of each line.
Result<PredictionFile> readYoloResults(std::span<const Location> files, Job& job);
/// Records with image/detection/*. With `areOwn`, they are those of the dataset itself.
Result<PredictionFile> readDetectionRecords(const RecordSource& source, bool areOwn, Job& job);

}  // namespace rl
