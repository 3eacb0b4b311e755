#include <algorithm>

#include "core/import/stages.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl {
namespace {

class ClassNumbering {
 public:
  explicit ClassNumbering(Intake& intake) : intake_(intake), used_(intake.classes.size()) {
    for (const SourceImage& image : intake.images) {
      for (const std::uint32_t object : image.objects) used_[intake.objects[object].classIndex] = true;
    }
  }

  Result<ImportedClasses> run() {
    setHeadingsAside();
    mapFile_ = intake_.options.labelMap;
    if (const Location beside = intake_.root / kLabelMapName;
        mapFile_.empty() && !intake_.numbersItsClasses && isFile(beside))
      mapFile_ = beside;
    if (mapFile_.empty()) {
      RL_TRY(keepOwnIds());
    } else {
      RL_ASSIGN(const ParsedLabelMap parsed, readLabelMap(mapFile_, 1));
      takeIdsFrom(*parsed.map);
    }
    numberTheRest();
    noteSimilarNames();
    return ImportedClasses{byId_.size(), labelMapText()};
  }

 private:
  /// Roboflow lists the dataset's name as category 0, above all others, and other tools list the background there.
  void setHeadingsAside() {
    for (std::size_t index = 0; index < intake_.classes.size(); ++index) {
      SourceClass& each = intake_.classes[index];
      const auto isBelow = [&](const SourceClass& other) {
        return &other != &each && other.note.supercategory == each.name;
      };
      const bool isHeading = !used_[index] && each.id && *each.id < 1 &&
                             (wordsOf(each.name) == std::vector<std::string>{"background"} ||
                              std::ranges::any_of(intake_.classes, isBelow));
      each.note.isClass = !isHeading;
      if (!isHeading) classes_.push_back(&each);
    }
  }

  Result<> keepOwnIds() {
    std::int64_t lowest = 1;
    for (const SourceClass* each : classes_) {
      if (each->id && std::abs(static_cast<double>(*each->id)) >= 2e9) {
        return fail({.code = ErrorCode::PastLimit, .remedy = Remedy::ChooseLabelMap},
                    "the id {} of \"{}\" is too large for a label map, so the classes need other numbers", *each->id,
                    printable(each->name));
      }
      if (each->id && (*each->id != 0 || each->name != "background")) lowest = std::min(lowest, *each->id);
    }
    if (lowest < 1) {
      intake_.note(ImportFinding::Kind::ClassChanged, intake_.source,
                   "its class ids start at {}, and the trainer's at 1, so each becomes {} higher", lowest, 1 - lowest);
    }
    std::set<std::string> names;
    for (SourceClass* each : classes_) {
      if (!each->id) continue;
      *each->id += 1 - lowest;
      if (!names.insert(each->name).second) tellFromNamesake(*each);
      byId_.emplace(*each->id, LabelClass{*each->id, each->name});
    }
    return {};
  }

  /// The trainer goes by the text, and would take two classes of one name for one.
  void tellFromNamesake(SourceClass& each) {
    const std::string name = fmt::format("{} ({})", each.name, *each.id);
    intake_.note(ImportFinding::Kind::ClassChanged, intake_.source,
                 "two classes are named \"{}\"; the later one becomes \"{}\"", printable(each.name), printable(name));
    each.name = name;
  }

  void takeIdsFrom(const LabelMap& map) {
    std::map<std::string, const LabelClass*> byComposedName;
    for (const LabelClass& each : map.classes()) {
      byId_.emplace(each.id, each);
      byComposedName[composedName(each.name)] = &each;
    }
    // A table may give the ids themselves in place of names.
    const bool areIds = std::ranges::all_of(classes_, [&](const SourceClass* each) {
      const auto number = parseInt(each->name);
      return number && map.findId(*number) && !map.findName(each->name);
    });
    for (SourceClass* each : classes_) {
      const LabelClass* known = areIds ? map.findId(*parseInt(each->name)) : map.findName(each->name);
      if (!known && (known = byComposedName[composedName(each->name)])) each->name = known->name;
      if (areIds) each->name = known->title();
      each->id = known ? std::optional(known->id) : std::nullopt;
    }
  }

  void numberTheRest() {
    std::map<std::string, std::vector<SourceClass*>> unnumbered;
    for (SourceClass* each : classes_) {
      if (!each->id) unnumbered[each->name].push_back(each);
    }
    for (const auto& [name, namesakes] : unnumbered) {
      const std::int64_t id = byId_.empty() ? 1 : std::max<std::int64_t>(byId_.rbegin()->first + 1, 1);
      byId_.emplace(id, LabelClass{id, name});
      for (SourceClass* each : namesakes) each->id = id;
      if (mapFile_.empty()) continue;
      intake_.note(ImportFinding::Kind::ClassUnlisted, mapFile_, "it does not list \"{}\", which gets id {}",
                   printable(name), id);
    }
  }

  /// Names are the user's own and are never merged, but one that was typed another way splits a class in two.
  void noteSimilarNames() {
    std::map<std::string, const SourceClass*> firstOfSpelling;
    for (const SourceClass* each : classes_) {
      std::string plain = comparableName(each->name);
      plain.erase(plain.find_last_not_of(" .") + 1);
      const SourceClass* first = firstOfSpelling.try_emplace(plain, each).first->second;
      if (first->id == each->id || plain.size() < 2) continue;
      intake_.note(ImportFinding::Kind::ClassSimilar, intake_.source,
                   "\"{}\" and \"{}\" are two classes; relabel one if they are the same", printable(first->name),
                   printable(each->name));
    }
  }

  std::string labelMapText() {
    std::string headings;
    std::map<std::int64_t, std::string> comments;
    for (SourceClass& each : intake_.classes) {
      each.note.id = *each.id;
      each.note.name = each.note.isClass ? byId_.at(*each.id).title() : each.name;
      if (each.note.saysAnything()) (each.note.isClass ? comments[*each.id] : headings) += commentOf(each.note);
    }
    std::string text = headings;
    for (const auto& [id, each] : byId_) {
      const std::string item = LabelMap({each}, {}).serialize();
      text += (text.empty() ? "" : "\n") + (item.find(comments[id]) == std::string::npos ? comments[id] : "") + item;
    }
    return text;
  }

  Intake& intake_;
  std::vector<bool> used_;
  std::vector<SourceClass*> classes_;  // without the headings
  Location mapFile_;
  std::map<std::int64_t, LabelClass> byId_;
};

}  // namespace

Result<ImportedClasses> numberClasses(Intake& intake) {
  return ClassNumbering(intake).run();
}

}  // namespace rl
