#include <yaml-cpp/yaml.h>

#include "core/dataset/open/shard_name.h"
#include "core/formats/common/numbers.h"
#include "core/formats/format.h"
#include "core/formats/writing/label_writer.h"
#include "core/formats/yolo/yolo_rules.h"

namespace rl {
namespace {

using SplitsByRole = std::map<std::string, std::vector<std::string>>;

/// Trainers know train, val and test. A split of another name takes a role that is free, but is only trained on if it
/// is the largest. Any that are left keep their names, and are in the YAML for people to point a trainer at.
SplitsByRole castSplits(const std::map<std::string, std::uint64_t>& records, std::vector<std::string>& warnings) {
  SplitsByRole roles;
  std::vector<std::string> bySize;
  for (const auto& [split, count] : records) {
    bySize.push_back(split);
    if (const auto role = canonicalSplit(split)) roles[*role].push_back(split);
  }
  std::ranges::stable_sort(bySize, std::greater(), [&](const std::string& split) { return records.at(split); });
  const std::set<std::string> otherKeys{"path", "nc", "names", "download", "channels", "kpt_shape", "flip_idx"};
  for (const std::string& split : bySize) {
    if (canonicalSplit(split)) continue;
    const bool isHeldOut = lowerAscii(split).starts_with("hold") || lowerAscii(split).starts_with("held");
    const bool mayTrain = split == "data" || (split == bySize.front() && !isHeldOut);
    const std::string role = mayTrain && !roles.contains("train") ? "train"
                             : !roles.contains("val")             ? "val"
                             : !roles.contains("test")            ? "test"
                             : otherKeys.contains(split)          ? split + "_split"
                                                                  : split;
    roles[role].push_back(split);
    if (!split.empty())
      warnings.push_back(fmt::format("data.yaml gives the split \"{}\" as {}", printable(split), role));
  }
  return roles;
}

class YoloWriter final : public LabelWriter {
 public:
  YoloWriter() : LabelWriter({.title = kYolo.title, .hasFilePerImage = true}) {}

  Location labelPlace(const std::string& split) const override { return below("labels", split) / ""; }
  bool findsImageNamed(std::string_view filename) const override { return hasYoloExtension(filename); }
  void review(ImageInReview& each) const override { reviewForYolo(each); }

  Result<> addImage(const ExportedImage& each, Piece& piece) const override {
    std::string lines;
    std::set<std::string> written;
    for (const ExportedObject& object : each.objects) {
      const std::optional<ExactBox> box = trainableBox(object.fractions);
      if (!box) continue;
      const std::string line =
          fmt::format("{} {} {} {} {}\n", object.classIndex, formatFraction(box->centreX()),
                      formatFraction(box->centreY()), formatFraction(box->width()), formatFraction(box->height()));
      if (written.insert(line).second) lines += line;
    }
    piece.files.push_back({(labelPlace(each.image.split) / each.image.filename).withExtension(".txt"), lines});
    return {};
  }

  std::vector<Sidecar> sidecars(const ExportedClasses& classes, ExportReport& report) const override {
    std::vector<std::string>& warnings = report.warnings;
    std::map<std::string, std::uint64_t> recordsBySplit;
    for (const ExportedFile& file : report.files) recordsBySplit[file.split] = file.records;
    SplitsByRole places = castSplits(recordsBySplit, warnings);
    for (auto& [role, splits] : places) {
      for (std::string& split : splits) split = imageFolder(split);
    }
    if (recordsBySplit.contains("")) {
      places["val"] = places["train"];
      warnings.emplace_back("the dataset has no splits, so data.yaml gives the same images for train and val");
    } else if (!places.contains("train") || !places.contains("val")) {
      warnings.emplace_back("YOLO's trainers need both a train and a val split; make new splits to get them");
    }
    YAML::Emitter yaml;
    yaml << YAML::BeginMap;
    const auto put = [&](const std::string& role, const std::vector<std::string>& folders) {
      yaml << YAML::Key << role << YAML::Value;
      folders.size() == 1 ? yaml << folders.front() : yaml << folders;
    };
    for (const char* role : {"train", "val", "test"}) {
      if (const auto usual = places.extract(role)) put(role, usual.mapped());
    }
    for (const auto& [role, folders] : places) put(role, folders);
    yaml << YAML::Key << "nc" << YAML::Value << classes.size() << YAML::Key << "names" << YAML::Value << YAML::BeginMap;
    for (std::size_t number = 0; const ExportedClass& each : classes)
      yaml << YAML::Key << number++ << YAML::Value << YAML::DoubleQuoted << each.name;
    yaml << YAML::EndMap << YAML::EndMap;
    std::vector<Sidecar> files = LabelWriter::sidecars(classes, report);
    files.insert(files.begin(), {"data.yaml", std::string(yaml.c_str()) + '\n'});
    return files;
  }
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeYoloSink(Export& run) {
  return makeLabelSink(run, std::make_unique<YoloWriter>());
}

}  // namespace rl
