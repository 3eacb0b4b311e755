#include "ui/document/dataset_model.h"

#include <set>

namespace rl::ui {

std::vector<std::string> DatasetModel::featureKeys() const {
  std::set<std::string> keys;
  for (const FeatureKey& feature : dataset().sampledKeys) keys.insert(feature.key);
  for (const StepPtr& step : source()->steps()) keys.emplace(step->traits.addedKey);
  keys.erase("");
  return {keys.begin(), keys.end()};
}

}  // namespace rl::ui
