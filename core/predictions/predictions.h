#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/location.h"
#include "core/base/record_set.h"
#include "core/predictions/pixel_box.h"

namespace rl {

struct Prediction {
  PixelBox box;
  double score = 0;
  std::uint32_t classIndex = 0;
};

/// A class as a file of predictions gives it. A name, if there is one, counts for more than the number.
struct PredictedClass {
  std::int64_t number = 0;
  std::string name;

  auto operator<=>(const PredictedClass&) const = default;
};

/// What a file of predictions holds, apart from the images that they are on.
struct PredictionStyle {
  std::vector<PredictedClass> classes;
  bool inPixels = true;                ///< or else in fractions of the image
  bool countsClassesFromZero = false;  ///< or else its numbers are the label map's ids
};

/// What messages call the predictions at `path`, which is empty for those in a dataset's own records.
std::string subjectOfPredictions(const Location& path);
/// More briefly, for lists.
std::string nameOfPredictions(const Location& path);

/// One model's output, with each image matched to a record. No edit changes that, so it is done once. Immutable.
struct Predictions : PredictionStyle {
  struct Image {
    RecordId record;
    std::vector<Prediction> predictions;  ///< the strongest first
  };

  Location path;              ///< empty if they are in the dataset's own records
  std::vector<Image> images;  ///< in the order of their records
  std::size_t imagesInFile = 0;
  RecordSet covered;             ///< the records that the model was run on, as far as can be told
  bool mayBePartial = false;     ///< too many of those have no predictions, so it may not have been
  bool onUprightPhotos = false;  ///< or else on the stored pixels, where an import found a photo rotated
  std::map<std::int64_t, std::string> titlesById;  ///< before any edit
  bool fitUneditedClasses = false;                 ///< so if they fit no longer, that is what the user has asked for
  std::vector<std::string> warnings;

  std::span<const Prediction> of(RecordId record) const;
  std::size_t count() const;
  std::string subject() const { return subjectOfPredictions(path); }
};

/// Where the Object Detection API's inference tool puts its output.
inline constexpr std::string_view kDetectionPrefix = "image/detection/";

using PredictionsPtr = std::shared_ptr<const Predictions>;

}  // namespace rl
