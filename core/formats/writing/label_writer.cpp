#include "core/formats/writing/label_writer.h"

namespace rl {

std::vector<double> ExportedImage::perObject(std::string_view key) const {
  std::vector<double> values;
  if (const FeatureView* feature = key.empty() ? nullptr : example.find(key)) feature->readNumbers(values);
  if (storedObjects == 0 || values.size() % storedObjects != 0) values.clear();
  return values;
}

std::vector<Sidecar> LabelWriter::sidecars(const ExportedClasses& classes, ExportReport& /*report*/) const {
  std::vector<LabelClass> entries;
  for (const ExportedClass& each : classes) entries.push_back({each.id, each.name});
  return {{kLabelMapName, LabelMap(std::move(entries), {}).serialize()}};
}

}  // namespace rl
