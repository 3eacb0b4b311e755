#include <algorithm>

#include <yaml-cpp/yaml.h>

#include "core/dataset/open/shard_name.h"
#include "core/formats/yolo/yolo_source.h"
#include "core/layout/label_map/label_map_reader.h"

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

Result<> readClassCount(std::string_view text, YoloConfig& config) {
  const double count = parseDouble(text).value_or(-1);
  if (!(count >= 0 && count <= kMostUnnamedClasses) || count != std::trunc(count))
    return fail("\"{}\" is not a number of classes from 0 to {}", printable(text), formatCount(kMostUnnamedClasses));
  config.count = static_cast<std::int64_t>(count);
  return {};
}

Result<> readYamlField(const std::string& key, const YAML::Node& value, YoloConfig& config) {
  if (key == "names" && value.IsScalar() && isClassListName(Location(yamlText(value)).filename().text())) {
    config.namesFile = yamlText(value);
    return {};
  }
  if (key == "names") return readYamlNames(value, config);
  if (key == "nc") return readClassCount(value.IsScalar() ? yamlText(value) : "", config);
  if (key == "path") config.base = yamlText(value);
  if (key == "kpt_shape") {
    const auto shape = value.as<std::vector<std::uint16_t>>();
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) return fail("\"kpt_shape\" must be as in [17, 3]");
    config.keypoints = shape[0];
    config.keypointValues = shape[1];
  }
  // Any other split shows by where it points.
  const std::optional<std::string> usual = canonicalSplit(key);
  const auto add = [&](const YAML::Node& node) {
    const std::string place = node.IsScalar() ? yamlText(node) : "";
    const bool isOwnSplit = key != "path" && key != "download" && labelPlaceOf(place) != place && !wordsOf(key).empty();
    if (!place.empty() && (usual || isOwnSplit))
      config.parts.push_back({usual.value_or(join(wordsOf(key), "_")), place});
  };
  add(value);
  for (std::size_t i = 0; value.IsSequence() && i < value.size(); ++i) add(value[i]);
  return {};
}

/// Text that was copied from a web page has no-break spaces, which YAML and Darknet take for letters.
std::string withPlainSpaces(const std::string& text) {
  return QString::fromStdString(text).replace(QChar::Nbsp, QChar::Space).toStdString();
}

Result<> readYaml(const std::string& text, YoloConfig& config) {
  try {
    const YAML::Node document = YAML::Load(withPlainSpaces(text));
    if (!document.IsMap()) return fail("it is not a YOLO dataset's YAML, which has \"names\", \"train\" and \"val\"");
    for (const auto& field : document) {
      if (!field.second.IsNull()) RL_TRY(readYamlField(lowerAscii(yamlText(field.first)), field.second, config));
    }
    return {};
  } catch (const YAML::Exception& error) {
    const bool indentsWithTabs = text.find("\n\t") != std::string::npos;
    return fail("line {}: not valid YAML for a dataset: {}{}", error.mark.line + 1, printable(error.msg),
                indentsWithTabs ? "; indent with spaces, and not with tabs" : "");
  }
}

Result<> readDarknetData(const std::string& text, YoloConfig& config) {
  const std::string plain = withPlainSpaces(text);
  for (const std::string_view line : split(plain, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string key = lowerAscii(trimmed(line.substr(0, equals)));
    std::string_view value = line.substr(equals + 1);
    value = trimmed(value.substr(0, std::min({value.find(" #"), value.find("\t#"), value.find(" ;")})));
    if (value.size() > 1 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front())
      value = value.substr(1, value.size() - 2);
    if (value.empty()) continue;
    if (key == "classes") RL_TRY(readClassCount(value, config));
    if (key == "names") config.namesFile = value;
    if (const auto name = canonicalSplit(key)) config.parts.push_back({*name, std::string(value)});
  }
  if (config.parts.empty() && config.namesFile.empty())
    return fail("it is not Darknet's .data, which has \"names\", \"train\" and \"valid\"");
  return {};
}

/// The line is the number.
void readNameList(const std::string& text, YoloConfig& config) {
  const std::string plain = withPlainSpaces(text);
  if (trimmed(plain).empty()) return;
  for (const std::string_view line : split(trimmed(plain), '\n')) {
    config.names.emplace(std::ssize(config.names), trimmed(line));
    config.hasBlankLines = config.hasBlankLines || trimmed(line).empty();
  }
}

/// The classes of a label map, or of a list such as "0: cat", count from 0 in the order of their ids.
void takeNames(const LabelMap& map, YoloConfig& config) {
  std::vector<LabelClass> classes = map.classes();
  std::ranges::stable_sort(classes, {}, &LabelClass::id);
  const bool ownNumbers = map.file().format == LabelMapFormat::NumberedList && classes.front().id == 0;
  for (const LabelClass& each : classes) {
    if (ownNumbers || each.id != 0 || each.title() != "background")
      config.names.emplace(ownNumbers ? each.id : std::ssize(config.names), each.title());
  }
}

Result<YoloConfig> readYoloConfig(const Location& file) {
  YoloConfig config{file};
  if (hasExtension(file, ".pbtxt")) {
    RL_ASSIGN(const ParsedLabelMap parsed, readLabelMap(file, 1));
    takeNames(*parsed.map, config);
    return config;
  }
  RL_ASSIGN(const std::string text, readTextFile(file));
  if (trimmed(text).empty() && isClassListName(file.filename().text())) return failAt(file, "the file is empty");
  const LabelFileKind kind = kindOfFile(file);
  Result<> read;
  if (kind == LabelFileKind::YoloYaml || isYamlName(file.text())) {
    read = readYaml(text, config);
  } else if (kind == LabelFileKind::DarknetData || hasExtension(file, ".data")) {
    read = readDarknetData(text, config);
  } else if (kind == LabelFileKind::ImageList) {
    config.parts.push_back({splitOfNames(file.filename()), file.filename()});
  } else if (const auto list = parseLabelMap(text, file, 0);
             list && list->map->file().format == LabelMapFormat::NumberedList) {
    takeNames(*list->map, config);
  } else if (kind != LabelFileKind::YoloLabels) {
    readNameList(text, config);
  }
  if (!read) return failIn(displayPath(file), read.error());
  return config;
}

bool isSettings(const Location& file) {
  if (hasImageExtension(file.text())) return false;
  return roleInYolo(file, kindOfFile(file)) == FileRole::Settings ||
         comparableName(file.filename().text()) == "data.yaml";
}

bool isClassList(const Location& file) {
  return isClassListName(file.filename().text()) && kindOfFile(file) == LabelFileKind::Other;
}

/// The one file of a kind that counts. Copies that agree, as in each split's folder, are one.
Result<YoloConfig> chooseConfig(std::vector<Location> files, bool (*isKind)(const Location&), const Location& root) {
  std::erase_if(files, std::not_fn(isKind));
  const auto prefer = [&](const auto& isBetter) {
    if (std::ranges::any_of(files, isBetter)) std::erase_if(files, std::not_fn(isBetter));
  };
  prefer([&](const Location& file) { return isWithin(file, root); });
  prefer([&](const Location& file) { return file.parent() == root; });
  prefer([](const Location& file) { return isYamlName(file.text()); });
  prefer(
      [](const Location& file) { return file.stem() == "data" || file.stem() == "classes" || file.stem() == "obj"; });
  YoloConfig chosen;
  for (const Location& file : files) {
    RL_ASSIGN(YoloConfig config, readYoloConfig(file));
    if (config.names.empty() && config.parts.empty()) continue;
    if (chosen.file.empty()) {
      chosen = std::move(config);
    } else if (chosen.names != config.names || chosen.parts != config.parts) {
      return fail("{} and {} name different {}; give one of them as the source", displayPath(chosen.file),
                  displayPath(file), chosen.names != config.names ? "classes" : "splits");
    }
  }
  return chosen;
}

/// Those below the dataset's folder, those just above it if it is only a part of a dataset, and those with the images.
Result<std::vector<Location>> configFilesAround(const Intake& intake) {
  FileIndex index(isNamedLikeYolo);
  RL_TRY(index.add(intake.root, intake.job));
  std::vector<Location> files;
  for (const FileIndex::File& file : index.files()) files.emplace_back(file.path);
  std::set<Location> folders;
  for (const Location& folder :
       {intake.root, intake.options.images.empty() ? intake.root : resolvedPath(intake.options.images)}) {
    const std::string name = lowerAscii(folder.filename().text());
    if (canonicalSplit(name) || name == "images" || name.starts_with("label")) folders.insert(folder.parent());
    folders.insert(folder);
  }
  folders.erase(intake.root);
  for (const Location& folder : folders) {
    for (const auto& entry : entriesOf(folder)) {
      if (isNamedLikeYolo(entry.location.filename().text())) files.push_back(entry.location);
    }
  }
  return files;
}

Result<YoloConfig> findNames(const YoloConfig& config, const std::vector<Location>& files, const Intake& intake) {
  if (const auto named = config.namesFile.empty() ? std::nullopt : findPlace(config, config.namesFile))
    return readYoloConfig(*named);
  RL_ASSIGN(YoloConfig list, chooseConfig(files, isClassList, intake.root));
  if (!list.names.empty()) return list;
  for (const Location& map : {intake.options.labelMap, intake.root / kLabelMapName}) {
    if (isFile(map)) return readYoloConfig(map);
  }
  return list;
}

}  // namespace

FileRole roleInYolo(const Location& /*file*/, LabelFileKind kind) {
  if (kind == LabelFileKind::YoloYaml || kind == LabelFileKind::DarknetData) return FileRole::Settings;
  if (kind == LabelFileKind::ImageList) return FileRole::List;
  return kind == LabelFileKind::YoloLabels ? FileRole::Labels : FileRole::None;
}

bool isNamedLikeYolo(std::string_view name) {
  return isYamlName(name) || isClassListName(name) || hasExtension(name, ".data");
}

Result<YoloConfig> findYoloConfig(const Intake& intake) {
  YoloConfig config;
  if (!isFolder(intake.source)) {
    RL_ASSIGN(config, readYoloConfig(intake.source));
  }
  if (!config.names.empty() && !config.parts.empty()) return config;
  RL_ASSIGN(const std::vector<Location> files, configFilesAround(intake));
  if (config.names.empty() && !isSettings(config.file)) {
    RL_ASSIGN(YoloConfig found, chooseConfig(files, isSettings, intake.root));
    // A list of images, or one split's folder, takes only the classes from the whole dataset's settings.
    if (!config.parts.empty()) found.parts = {{config.parts.front().split, config.file}};
    if (config.parts.empty() && !isWithin(found.file, intake.root)) found.parts.clear();
    if (!found.file.empty()) config = std::move(found);
  }
  if (config.names.empty()) {
    RL_ASSIGN(YoloConfig list, findNames(config, files, intake));
    config.names = std::move(list.names);
    config.hasBlankLines = list.hasBlankLines;
    config.namesFile = list.file;
  }
  if (config.file.empty()) config.file = intake.root / "data.yaml";
  return config;
}

bool isClassListName(std::string_view name) {
  const std::string lower = lowerAscii(name);
  return lower.ends_with(".names") || lower.ends_with("classes.txt") || lower == "labels.txt" || lower == "names.txt" ||
         lower == "class_names.txt" || lower == "_darknet.labels";
}

}  // namespace rl
