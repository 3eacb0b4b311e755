#include "core/convert/label_writer.h"

#include "core/convert/format.h"

namespace rl {

std::vector<double> ExportedImage::perObject(std::string_view key) const {
  std::vector<double> values;
  if (const FeatureView* feature = key.empty() ? nullptr : example.find(key)) feature->readNumbers(values);
  if (storedObjects == 0 || values.size() % storedObjects != 0) values.clear();
  return values;
}

std::vector<Sidecar> LabelWriter::sidecars(const std::map<std::string, std::uint64_t>& /*recordsBySplit*/,
                                           std::vector<std::string>& /*warnings*/) const {
  std::vector<LabelClass> entries;
  for (const ExportedClass& each : classes_) entries.push_back({each.id, each.name});
  return {{kLabelMapName, LabelMap(std::move(entries), {}).serialize()}};
}

}  // namespace rl
