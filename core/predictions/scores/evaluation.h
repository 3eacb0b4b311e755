#pragma once

#include "core/predictions/scores/coco_metrics.h"
#include "core/predictions/scores/confusion.h"
#include "core/predictions/scores/error_kinds.h"

namespace rl {

/// How well a model does on some records.
struct Evaluation {
  ShownPredictions shown;
  std::size_t images = 0;
  Metrics metrics;
  std::vector<ClassMetrics> classes;  ///< as Compared::classes
  std::vector<ErrorsOfKind> errors;
  std::map<ConfusionCell, std::size_t> confusion;  ///< this alone goes by the lowest score shown

  /// The classes with labels or predictions, those with the most labels first.
  std::vector<std::uint32_t> classesInUse() const;
};

/// Of `only` those records, if given.
Result<Evaluation> evaluate(const ShownPredictions& shown, const RecordSet* only, Job& job);

}  // namespace rl
