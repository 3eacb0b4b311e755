#pragma once

#include <limits>

#include "core/image/overlay.h"
#include "core/predictions/labelled_images.h"
#include "core/predictions/predictions.h"

namespace rl {

struct ComparedLabel : Label {
  double foundAt = -std::numeric_limits<double>::infinity();  ///< the score of the prediction that found it

  bool isMissedAt(double minScore) const { return counts() && foundAt < minScore; }
};

struct ComparedPrediction : Prediction {
  enum class Outcome : std::uint8_t { FalsePositive, Found, InCrowd };

  Outcome outcome = Outcome::FalsePositive;
  std::uint32_t label = 0;  ///< the one that it found
};

struct ComparedImage {
  RecordId record;
  std::size_t shard = 0;
  std::optional<std::int64_t> sourceId;
  QSizeF unit;
  bool hasSize = false;
  std::vector<ComparedLabel> labels;            ///< one for each of the record's objects
  std::vector<ComparedPrediction> predictions;  ///< the strongest first
};

struct ComparedClass {
  std::string title;
  std::optional<std::int64_t> id;
  bool inDataset = true;  ///< or else only the model has it
};

/// One model's predictions beside the labels as they are edited now, with one list of classes for both. Strongest
/// first, each prediction finds the free label of its class that it overlaps most, as in COCO's AP50. Immutable.
struct Compared {
  std::shared_ptr<const RecordSource> source;
  PredictionsPtr predictions;
  std::vector<ComparedClass> classes;
  std::vector<ComparedImage> images;  ///< all that the model was run on, in the order of their records
  std::size_t classesMatched = 0;     ///< of those in the file
  double bestMinScore = 0;            ///< the one that gives the best F1
  std::vector<std::string> warnings;  ///< with those of the file, each complete in itself

  const ComparedImage* find(RecordId record) const;
  bool wasSurelyRunOn(const ComparedImage& image) const {
    return !predictions->mayBePartial || !image.predictions.empty();
  }
  /// "12,345 predictions: matched 60 of 60 images and 5 of 5 classes"
  std::string describeMatch() const;
};

using ComparedPtr = std::shared_ptr<const Compared>;

/// Fails if the classes cannot be matched.
Result<ComparedPtr> compare(const LabelledImages& labelled, PredictionsPtr predictions, Job& job);

/// What the user looks at: predictions of a lower score are left out.
struct ShownPredictions {
  ComparedPtr compared;  ///< null if there are none
  double minScore = 0;

  /// The same, compared with the labels of `source`, which may have other edits of the same dataset.
  Result<ShownPredictions> comparedWith(std::shared_ptr<const RecordSource> source, Job& job) const;
  /// The strongest first.
  std::span<const ComparedPrediction> on(const ComparedImage& image) const;
  std::vector<Overlay::Prediction> shapesOn(RecordId record) const;

  bool operator==(const ShownPredictions&) const = default;
};

}  // namespace rl
