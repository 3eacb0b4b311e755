#include <yaml-cpp/yaml.h>

#include "core/formats/common/numbers.h"
#include "core/formats/writing/label_changes.h"
#include "core/formats/yolo/yolo_source.h"

namespace rl {
namespace {

class YoloReviser {
 public:
  explicit YoloReviser(LabelChanges& changes) : changes_(changes), config_(*changes.intake.yoloConfig) {
    std::int64_t next = 0;
    for (const RevisedClass& each : changes.classes) {
      numbers_.push_back(each.was ? *each.was->ownId - 1 : next);
      next = std::max(next, numbers_.back() + 1);
    }
    const auto polygons = std::ranges::count_if(changes.intake.objects, isPolygon);
    isMostlyPolygons_ = polygons * 2 > std::ssize(changes.intake.objects);
  }

  Result<> run() {
    for (const auto& [file, images] : changes_.images) {
      for (const ImageRevision& image : images) RL_TRY(reviseLabels(image));
    }
    if (changes_.changesNames()) reviseNameLists();
    for (const Location& file : changes_.otherFiles) {
      if (isYamlName(file.text())) RL_TRY(reviseYaml(file));
    }
    if (!isYamlName(config_.file.text()) && changes_.withImages && leadsToSource())
      changes_.obstacle = "their settings name the source's own folder";
    if (changes_.changesNames() && !hasNewNames_) changes_.obstacle = "they have no list of classes to change";
    for (const RevisedClass& each : changes_.classes) {
      if (each.isGone)
        changes_.warnings.push_back(fmt::format(
            "\"{}\" stays in the list of classes, so that the others keep their numbers", printable(each.name)));
    }
    return {};
  }

 private:
  static bool isPolygon(const SourceObject& object) { return object.details && !object.details->mask.empty(); }

  Result<> reviseLabels(const ImageRevision& image) {
    if (image.objects.empty()) return {};
    // Trainers refuse a file that mixes boxes and polygons.
    const std::vector<std::uint32_t>& others = image.image->objects;
    const bool addsPolygons = others.empty() ? isMostlyPolygons_ : isPolygon(changes_.intake.objects[others.front()]);
    const std::string& own = image.image->labelFile;
    RL_ASSIGN(const std::string text, own.empty() ? std::string() : readTextFile(own));
    std::vector<std::optional<std::string>> lines;
    for (const std::string_view line : split(text, '\n')) lines.emplace_back(line);
    if (!lines.empty() && lines.back()->empty()) lines.pop_back();
    for (const ObjectRevision& object : image.objects) {
      if (object.was && object.was->entry >= lines.size())
        return failAt(own, ErrorCode::SourceChanged, "it changed during the export");
      std::optional<std::string>& line = object.was ? lines[object.was->entry] : lines.emplace_back("");
      RL_ASSIGN(const std::string revised, object.isDeleted ? std::string() : lineOf(object, *line, addsPolygons));
      line = object.isDeleted ? std::nullopt : std::optional(revised);
    }
    std::string revised;
    for (const auto& line : lines) revised += line ? *line + '\n' : "";
    if (revised != text && revised != text + '\n')
      changes_.rewritten[own.empty() ? labelPlaceOf(changes_.intake.pathOf(*image.image)).withExtension(".txt")
                                     : Location(own)] = revised;
    return {};
  }

  /// Numbers that do not change keep their digits.
  Result<std::string> lineOf(const ObjectRevision& object, std::string_view line, bool addsPolygons) const {
    RL_ASSIGN(const std::vector<double> before, numbersOfLine(trimmed(line)));
    std::vector<double> numbers = object.was ? before : blankLine(addsPolygons);
    if (object.classIndex) numbers[0] = static_cast<double>(numbers_[*object.classIndex]);
    if (const auto& box = object.box; box && (object.was ? isPolygon(*object.was) : addsPolygons)) {
      // A polygon is all that such a line says of its box.
      const ExactBox from = object.was ? object.was->box : ExactBox{0, 0, 1, 1};
      for (std::size_t i = 1; i + 1 < numbers.size(); i += 2) {
        numbers[i] = box->xmin + (from.width() > 0 ? (numbers[i] - from.xmin) / from.width() : 0) * box->width();
        numbers[i + 1] =
            box->ymin + (from.height() > 0 ? (numbers[i + 1] - from.ymin) / from.height() : 0) * box->height();
      }
    } else if (box) {
      std::ranges::copy(std::array{box->centreX(), box->centreY(), box->width(), box->height()}, numbers.begin() + 1);
    }
    if (object.keypoints.size() == config_.keypoints * 3 && config_.keypoints > 0) {
      numbers.resize(5 + config_.keypoints * config_.keypointValues);
      for (std::size_t i = 0; i < config_.keypoints * config_.keypointValues; ++i)
        numbers[5 + i] = object.keypoints[i / config_.keypointValues * 3 + i % config_.keypointValues];
    }
    if (numbers == before) return std::string(line);
    std::vector<std::string> words = listOf(split(trimmed(line), ' '), std::identity());
    const bool keepsWords = words.size() == before.size();
    words.resize(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (keepsWords && i < before.size() && std::abs(numbers[i] - before[i]) < 1e-7) continue;
      words[i] = numbers[i] == std::trunc(numbers[i]) ? fmt::format("{}", numbers[i]) : formatFraction(numbers[i]);
    }
    return join(words, " ");
  }

  /// Trainers refuse a line without the keypoints.
  std::vector<double> blankLine(bool asPolygon) const {
    return asPolygon ? std::vector<double>{0, 0, 0, 1, 0, 1, 1, 0, 1}
                     : std::vector<double>(5 + config_.keypoints * config_.keypointValues);
  }

  void reviseNameLists() {
    const auto linesOf = [&](bool revised) {
      std::string text;
      for (const RevisedClass& each : changes_.classes)
        text += revised ? each.name + '\n' : each.was ? each.was->ownName + '\n' : "";
      return text;
    };
    for (const Location& file : changes_.otherFiles) {
      if (!isClassListName(file.filename().text()) && file != config_.namesFile) continue;
      if (trimmed(readTextFile(file).value_or("")) != trimmed(linesOf(false))) continue;
      changes_.rewritten[file] = linesOf(true);
      hasNewNames_ = hasNewNames_ || file == config_.namesFile || file == config_.file;
    }
    if (hasExtension(config_.file, ".data") && changes_.classes.size() > changes_.intake.classes.size())
      changes_.obstacle = "their settings count the classes";
  }

  bool leadsToSource() const {
    const auto isAbsolute = [](const std::string& place) {
      return place.starts_with('/') || place.find(':') != std::string::npos;
    };
    return (!config_.base.empty() && config_.base != ".") ||
           std::ranges::any_of(config_.parts, isAbsolute, &YoloConfig::Part::place);
  }

  /// The copy's settings must lead to the copy's images.
  void leadToCopy(YAML::Node& document) const {
    document.remove("path");
    const auto mend = [&](YAML::Node node) {
      const auto isIt = [&](const YoloConfig::Part& part) {
        return node.IsScalar() && trimmed(node.Scalar()) == part.place;
      };
      const auto place = std::ranges::any_of(config_.parts, isIt)
                             ? findPlace(config_, std::string(trimmed(node.Scalar())))
                             : std::nullopt;
      if (place) node = place->relativeTo(config_.file.parent()).text();
    };
    for (auto field : document) {
      mend(field.second);
      for (std::size_t i = 0; field.second.IsSequence() && i < field.second.size(); ++i) mend(field.second[i]);
    }
  }

  bool listsOurClasses(const YAML::Node& names) const {
    std::vector<std::string> listed;
    for (const auto& entry : names)
      listed.emplace_back(trimmed(names.IsMap() ? entry.second.Scalar() : entry.Scalar()));
    return std::ranges::equal(listed, changes_.intake.classes, {}, {}, &SourceClass::ownName);
  }

  /// Besides the one that was read, a folder may have others for the same classes, such as for a part of the images.
  Result<> reviseYaml(const Location& file) {
    const bool isOwn = file == config_.file;
    const bool mendsPlaces = isOwn && changes_.withImages && leadsToSource();
    if (!mendsPlaces && !changes_.changesNames()) return {};
    const Result<std::string> text = readTextFile(file);
    if (!text) return isOwn ? Failure(text.error()) : Result<>();
    try {
      YAML::Node document = YAML::Load(*text);
      const YAML::Node listed = std::as_const(document)["names"];
      const bool hasNames = listed && !listed.IsScalar();
      if (!isOwn && !(hasNames && listsOurClasses(listed))) return {};
      if (mendsPlaces) leadToCopy(document);
      if (changes_.changesNames() && hasNames) document["names"] = namesNode();
      if (changes_.changesNames() && document["nc"]) document["nc"] = numbers_.size();
      hasNewNames_ = hasNewNames_ || (isOwn && hasNames);
      YAML::Emitter yaml;
      emit(document, yaml);
      changes_.rewritten[file] = std::string(yaml.c_str()) + '\n';
    } catch (const YAML::Exception&) {
      if (isOwn) changes_.obstacle = "their YAML cannot be written again";
    }
    return {};
  }

  YAML::Node namesNode() const {
    YAML::Node names(YAML::NodeType::Map);
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      names[numbers_[i]] = changes_.classes[i].name;
      names[numbers_[i]].SetTag(kQuotedTag);
    }
    return names;
  }

  /// The library would drop quotes, without which "no" and "007" come back as something else.
  static void emit(const YAML::Node& node, YAML::Emitter& yaml, int depth = 0) {
    constexpr int kDeepest = 32;  // an alias can make a circle
    if (depth > kDeepest) throw YAML::Exception(node.Mark(), "too deep");
    if (node.IsScalar() && node.Tag() == kQuotedTag) {
      yaml << YAML::DoubleQuoted << node.Scalar();
    } else if (node.IsMap()) {
      yaml << YAML::BeginMap;
      for (const auto& field : node) {
        emit(field.first, yaml << YAML::Key, depth + 1);
        emit(field.second, yaml << YAML::Value, depth + 1);
      }
      yaml << YAML::EndMap;
    } else if (node.IsSequence()) {
      yaml << (node.Style() == YAML::EmitterStyle::Flow ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
      for (const YAML::Node& item : node) emit(item, yaml, depth + 1);
      yaml << YAML::EndSeq;
    } else {
      yaml << node;
    }
  }

  static constexpr const char* kQuotedTag = "!";

  LabelChanges& changes_;
  const YoloConfig& config_;
  std::vector<std::int64_t> numbers_;  // of the classes
  bool isMostlyPolygons_ = false;
  bool hasNewNames_ = false;
};

}  // namespace

Result<> reviseYolo(LabelChanges& changes) {
  return YoloReviser(changes).run();
}

}  // namespace rl
