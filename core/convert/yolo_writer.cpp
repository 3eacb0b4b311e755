#include <yaml-cpp/yaml.h>

#include "core/convert/label_writer.h"
#include "core/convert/numbers.h"
#include "core/dataset/shard_name.h"

namespace rl {
namespace {

class YoloWriter final : public LabelWriter {
 public:
  using LabelWriter::LabelWriter;

  fs::path labelPlace(const std::string& split) const override { return below("labels", split) / ""; }
  bool hasFilePerImage() const override { return true; }

  Result<> addImage(const ExportedImage& each, LabelPieces& /*pieces*/, StagedFolder& folder) const override {
    std::string lines;
    for (const ExportedObject& object : each.objects) {
      const ExactBox& box = object.fractions;
      lines += fmt::format("{} {} {} {} {}\n", object.classIndex, formatFraction(box.centreX()),
                           formatFraction(box.centreY()), formatFraction(box.width()), formatFraction(box.height()));
    }
    return folder.writeFile((labelPlace(each.image.split) / each.image.filename).replace_extension(".txt"), lines);
  }

  Result<> finishSplit(const std::string& /*split*/, std::span<const LabelPieces> /*pieces*/,
                       StagedFolder& /*folder*/) const override {
    return {};
  }

  std::vector<Sidecar> sidecars(const std::vector<std::string>& splits,
                                std::vector<std::string>& warnings) const override {
    // Trainers know three splits, and whatever is in none of them is there to be trained on.
    std::map<std::string, std::vector<std::string>> places;
    for (const std::string& split : splits)
      places[canonicalSplit(split).value_or("train")].push_back(imageFolder(split));
    if (splits == std::vector<std::string>{""}) {
      places["val"] = places["train"];
      warnings.emplace_back("the dataset has no splits, so data.yaml gives the same images for train and val");
    } else if (!places.contains("train") || !places.contains("val")) {
      warnings.emplace_back("YOLO's trainers need both a train and a val split; make new splits (--split) to get them");
    }
    YAML::Emitter yaml;
    yaml << YAML::BeginMap;
    for (const char* split : {"train", "val", "test"}) {
      if (!places.contains(split)) continue;
      yaml << YAML::Key << split << YAML::Value;
      places[split].size() == 1 ? yaml << places[split].front() : yaml << places[split];
    }
    yaml << YAML::Key << "nc" << YAML::Value << classes().size() << YAML::Key << "names" << YAML::Value
         << YAML::BeginMap;
    for (std::size_t number = 0; const ExportedClass& each : classes())
      yaml << YAML::Key << number++ << YAML::Value << YAML::DoubleQuoted << each.name;
    yaml << YAML::EndMap << YAML::EndMap;
    std::vector<Sidecar> files = LabelWriter::sidecars(splits, warnings);
    files.insert(files.begin(), {"data.yaml", std::string(yaml.c_str()) + '\n'});
    return files;
  }
};

}  // namespace

std::unique_ptr<LabelWriter> makeYoloWriter(const Layout& layout, const std::vector<ExportedClass>& classes) {
  return std::make_unique<YoloWriter>(layout, classes);
}

}  // namespace rl
