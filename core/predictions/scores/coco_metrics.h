#pragma once

#include "core/base/names.h"
#include "core/predictions/compared.h"
#include "core/predictions/scores/precision.h"

/// COCO's twelve figures for boxes, equal to those of pycocotools.
namespace rl {

enum class Metric { Ap, Ap50, Ap75, ApSmall, ApMedium, ApLarge, Ar1, Ar10, Ar100, ArSmall, ArMedium, ArLarge };
inline constexpr EnumNames<Metric, 12> kMetricNames{{"ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large", "ar1",
                                                     "ar10", "ar100", "ar_small", "ar_medium", "ar_large"}};

/// A figure is absent if there are no labels to measure it on.
struct Metrics {
  std::array<std::optional<double>, 12> values;

  std::optional<double>& operator[](Metric metric) { return values[static_cast<std::size_t>(metric)]; }
  const std::optional<double>& operator[](Metric metric) const { return values[static_cast<std::size_t>(metric)]; }
};

struct ClassMetrics {
  std::size_t labels = 0;  ///< without crowds
  std::size_t predictions = 0;
  Metrics metrics;
  PrecisionCurve curve{};  ///< at an overlap of 0.5
};

/// One for each of `classCount` classes. Of predictions with equal scores, those on earlier images count first.
Result<std::vector<ClassMetrics>> measureClasses(std::span<const ComparedImage* const> images, std::size_t classCount,
                                                 Job& job);

Metrics meanOf(std::span<const ClassMetrics> classes);

}  // namespace rl
