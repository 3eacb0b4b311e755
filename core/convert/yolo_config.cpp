#include "core/convert/yolo_config.h"

#include <algorithm>

#include <yaml-cpp/yaml.h>

#include "core/convert/file_index.h"
#include "core/dataset/shard_name.h"
#include "core/layout/label_map_reader.h"

namespace rl {
namespace {

/// YAML reads a class named null as nothing at all.
std::string yamlText(const YAML::Node& node) {
  return node.IsNull() ? "null" : std::string(trimmed(node.as<std::string>()));
}

Result<> readYamlNames(const YAML::Node& names, YoloConfig& config) {
  if (!names.IsMap() && !names.IsSequence()) return fail("\"names\" must list the classes, as in [cat, dog]");
  for (const auto& entry : names) {
    const auto number = names.IsMap() ? parseInt(yamlText(entry.first)) : std::ssize(config.names);
    if (!number || *number < 0 || *number >= std::numeric_limits<std::int32_t>::max())
      return fail("line {}: \"{}\" is not a class number", entry.first.Mark().line + 1,
                  printable(yamlText(entry.first)));
    if (!config.names.emplace(*number, yamlText(names.IsMap() ? entry.second : entry)).second)
      return fail("line {}: class {} is named twice", entry.first.Mark().line + 1, *number);
  }
  return {};
}

Result<> readYamlField(const std::string& key, const YAML::Node& value, YoloConfig& config) {
  if (key == "names") return readYamlNames(value, config);
  if (key == "path") config.base = yamlText(value);
  if (key == "kpt_shape") {
    const auto shape = value.as<std::vector<std::uint16_t>>();
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) return fail("\"kpt_shape\" must be as in [17, 3]");
    config.keypoints = shape[0];
    config.keypointValues = shape[1];
  }
  if (const auto split = canonicalSplit(key)) {
    if (value.IsScalar()) config.parts.push_back({*split, yamlText(value)});
    for (std::size_t i = 0; value.IsSequence() && i < value.size(); ++i)
      config.parts.push_back({*split, yamlText(value[i])});
  }
  return {};
}

Result<> readYaml(const std::string& text, YoloConfig& config) {
  try {
    const YAML::Node document = YAML::Load(text);
    if (!document.IsMap()) return fail("it is not a YOLO dataset's YAML, which has \"names\", \"train\" and \"val\"");
    for (const auto& field : document) {
      if (!field.second.IsNull()) RL_TRY(readYamlField(lowerAscii(yamlText(field.first)), field.second, config));
    }
    return {};
  } catch (const YAML::Exception& error) {
    return fail("line {}: not valid YAML for a dataset: {}", error.mark.line + 1, printable(error.msg));
  }
}

/// The line is the number.
Result<> readNameList(const std::string& text, YoloConfig& config) {
  for (std::int64_t number = 0; const std::string_view line : split(trimmed(text), '\n')) {
    if (trimmed(line).empty() && number > 0)
      return fail("there is a blank line after \"{}\", so the numbers of the classes below it are unclear; remove it",
                  printable(config.names.rbegin()->second));
    if (!line.empty()) config.names[number++] = trimmed(line);
  }
  return {};
}

}  // namespace

bool isYamlName(std::string_view name) {
  return hasExtension(name, ".yaml") || hasExtension(name, ".yml");
}

bool isClassListName(std::string_view name) {
  const std::string lower = lowerAscii(name);
  return lower.ends_with(".names") || lower == "classes.txt" || lower == "labels.txt" || lower == "_darknet.labels";
}

Result<YoloConfig> readYoloConfig(const fs::path& file) {
  YoloConfig config{file};
  if (hasExtension(file, ".pbtxt")) {
    RL_ASSIGN(const ParsedLabelMap parsed, readLabelMap(file, 1));
    std::vector<LabelClass> classes = parsed.map->classes();
    std::ranges::stable_sort(classes, {}, &LabelClass::id);
    for (const LabelClass& each : classes) config.names.emplace(std::ssize(config.names), each.title());
    return config;
  }
  RL_ASSIGN(const std::string text, readTextFile(file));
  const Result<> read = isYamlName(file.native()) ? readYaml(text, config) : readNameList(text, config);
  if (!read) return failIn(displayPath(file), read.error());
  return config;
}

}  // namespace rl
