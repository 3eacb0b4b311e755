#pragma once

#include <string>
#include <vector>

#include "core/exchange/export_plan.h"

namespace rl {

struct FeatureEdits;

struct Sidecar {
  Location name;
  std::string bytes;
};

/// The label maps, TFDS's files and the recipe, made true of the files that `report` lists. Adds warnings to it.
Result<std::vector<Sidecar>> makeSidecars(const EditedDataset& source, const ExportOptions& options,
                                          const ExportPlan& plan, const std::vector<FeatureEdits>& featureEdits,
                                          ExportReport& report);

}  // namespace rl
