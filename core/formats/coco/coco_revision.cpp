#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/formats/common/numbers.h"
#include "core/formats/common/outline.h"
#include "core/formats/common/text_splices.h"
#include "core/formats/writing/label_changes.h"

namespace rl {
namespace {

/// The objects of one top-level list, as text. A JSON tree of millions of boxes would not fit.
struct JsonList {
  std::string_view inside;  ///< between its brackets
  std::vector<std::string_view> entries;
  std::map<std::size_t, std::optional<std::string>> revised;  ///< nothing for one that goes
  std::vector<std::string> added;
};

using JsonLists = std::map<std::string, JsonList, std::less<>>;

std::size_t endOfJsonString(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

/// The text is known to be valid JSON.
JsonLists listsInJson(std::string_view text) {
  JsonLists lists;
  std::string_view lastString;
  JsonList* list = nullptr;
  std::array<std::size_t, 4> opened{};
  for (std::size_t at = 0, depth = 0; (at = text.find_first_of("\"[]{}", at)) != std::string_view::npos; ++at) {
    if (text[at] == '"') {
      const std::size_t start = at + 1;
      at = endOfJsonString(text, start);
      lastString = text.substr(start, at - start);
    } else if (text[at] == '[' || text[at] == '{') {
      if (++depth < opened.size()) opened[depth] = at;
      if (depth == 2) list = text[at] == '[' ? &lists[std::string(lastString)] : nullptr;
    } else {
      if (list && depth == 3 && text[at] == '}') list->entries.push_back(text.substr(opened[3], at + 1 - opened[3]));
      if (list && depth == 2) list->inside = text.substr(opened[2] + 1, at - opened[2] - 1);
      --depth;
    }
  }
  return lists;
}

/// Entries that stay keep their text, and what stood between them.
std::string textOfList(const JsonList& list) {
  std::string text;
  std::string_view gap = ", ";
  bool isFirst = true;
  const auto put = [&](std::string_view entry) { (text += std::exchange(isFirst, false) ? "" : gap) += entry; };
  for (std::size_t i = 0; i < list.entries.size(); ++i) {
    if (i > 0) gap = {list.entries[i - 1].end(), list.entries[i].begin()};
    const auto revised = list.revised.find(i);
    if (revised == list.revised.end() || revised->second)
      put(revised == list.revised.end() ? list.entries[i] : *revised->second);
  }
  for (const std::string& entry : list.added) put(entry);
  if (list.entries.empty()) return text;
  return std::string(list.inside.begin(), list.entries.front().begin()) + text +
         std::string(list.entries.back().end(), list.inside.end());
}

std::string withRevisedLists(std::string_view text, const JsonLists& lists) {
  TextSplices splices(text);
  for (const auto& [name, list] : lists) {
    if (list.revised.empty() && list.added.empty()) continue;
    const std::string_view end = text.substr(text.rfind('}'), 0);
    list.inside.data() ? splices.replace(list.inside, textOfList(list))
                       : splices.replace(end, fmt::format(", \"{}\": [{}]", name, textOfList(list)));
  }
  return splices.result();
}

Json pixelsToJson(double pixels) {
  return Json::parse(formatPixels(pixels));
}

/// Numbers that do not change stay as they were written.
void setNumbers(Json& list, std::span<const double> numbers) {
  if (!list.is_array() || list.size() != numbers.size()) list = Json(numbers.size(), Json());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (!list[i].is_number() || std::abs(list[i].get<double>() - numbers[i]) > 2e-3) list[i] = pixelsToJson(numbers[i]);
  }
}

class CocoReviser {
 public:
  CocoReviser(LabelChanges& changes, std::string_view text)
      : changes_(changes), text_(text), lists_(listsInJson(text)) {}

  Result<std::string> revise(const std::string& file, const std::vector<ImageRevision>& images) {
    RL_TRY(reviseCategories(categoriesOfUnread(file)));
    for (const SourceObject& object : changes_.intake.objects) {
      nextId_ = std::max(nextId_, object.id.value_or(0) + 1);
      hasOutlines_ = hasOutlines_ || (object.details && !object.details->mask.empty());
    }
    for (const ImageRevision& image : images) RL_TRY(reviseImage(image));
    return withRevisedLists(text_, lists_);
  }

 private:
  Result<Json> entryOf(const char* list, std::size_t index) {
    if (index >= lists_[list].entries.size()) return fail({ErrorCode::SourceChanged}, "it changed during the export");
    return parseJson(lists_[list].entries[index]);
  }

  /// Annotations whose image is missing are in no record, and stay as they are.
  std::set<std::int64_t> categoriesOfUnread(const std::string& file) {
    std::vector<std::string_view> unread = lists_["annotations"].entries;
    for (const SourceImage& image : changes_.intake.images) {
      for (const std::uint32_t object : image.objects) {
        if (const std::size_t entry = changes_.intake.objects[object].entry;
            image.labelFile == file && entry < unread.size())
          unread[entry] = {};
      }
    }
    std::set<std::int64_t> ids;
    for (const std::string_view text : unread) {
      if (!text.empty()) ids.insert(intFromJson(parseJson(text).value_or(Json())["category_id"]).value_or(-1));
    }
    return ids;
  }

  /// Each file numbers its categories by itself. Those that are `stillUsed` are not removed.
  Result<> reviseCategories(const std::set<std::int64_t>& stillUsed) {
    JsonList& list = lists_["categories"];
    const std::vector<RevisedClass>& classes = changes_.classes;
    for (std::size_t entry = 0; entry < list.entries.size(); ++entry) {
      RL_ASSIGN(Json category, entryOf("categories", entry));
      const std::int64_t id = intFromJson(category["id"]).value_or(0);
      nextCategory_ = std::max(nextCategory_, id + 1);
      const std::string name =
          category["name"].is_string() ? category["name"].get<std::string>() : dumpJson(category["name"]);
      const auto fit = [&](const RevisedClass& each) {
        return !each.was || each.was->ownName != trimmed(name) ? 0 : each.was->ownId == id ? 2 : 1;
      };
      const auto own = std::ranges::max_element(classes, {}, fit);
      if (own == classes.end() || fit(*own) == 0) continue;
      categoryIds_.emplace(own - classes.begin(), category["id"]);
      category["name"] = own->name;
      if (own->isRenamed()) list.revised[entry] = dumpJson(category);
      if (own->isGone && !stillUsed.contains(id)) list.revised[entry] = std::nullopt;
    }
    for (std::size_t i = 0; i < classes.size(); ++i) {
      if (classes[i].was) nextCategory_ = std::max(nextCategory_, classes[i].was->ownId.value_or(0) + 1);
      if (!classes[i].was) categoryOf(i);
    }
    return {};
  }

  Json categoryOf(std::size_t index) {
    const auto [known, isNew] = categoryIds_.try_emplace(index, nextCategory_);
    if (isNew)
      lists_["categories"].added.push_back(dumpJson({{"id", nextCategory_++}, {"name", changes_.classes[index].name}}));
    return known->second;
  }

  Result<> reviseImage(const ImageRevision& image) {
    RL_ASSIGN(Json entry, entryOf("images", image.image->entry));
    JsonList& annotations = lists_["annotations"];
    if (image.isDropped) {
      lists_["images"].revised[image.image->entry] = std::nullopt;
      for (const std::uint32_t object : image.image->objects)
        annotations.revised[changes_.intake.objects[object].entry] = std::nullopt;
    }
    if (!image.newName.empty()) {
      Json& name = entry[entry.contains("filename") && !entry.contains("file_name") ? "filename" : "file_name"];
      name = LabelChanges::withNewName(name.is_string() ? name.get<std::string>() : ".jpg", image.newName);
      lists_["images"].revised[image.image->entry] = dumpJson(entry);
    }
    for (const ObjectRevision& object : image.objects) {
      const Json blank = {{"id", nextId_}, {"image_id", entry["id"]},       {"category_id", 0}, {"bbox", 0},
                          {"area", 0},     {"segmentation", Json::array()}, {"iscrowd", 0}};
      RL_ASSIGN(const Json before, object.was ? entryOf("annotations", object.was->entry) : blank);
      Json after = before;
      RL_TRY(reviseObject(object, image.size, after));
      if (!object.was) {
        annotations.added.push_back(dumpJson(after));
        ++nextId_;
      } else if (object.isDeleted || after != before) {
        annotations.revised[object.was->entry] = object.isDeleted ? std::nullopt : std::optional(dumpJson(after));
      }
    }
    return {};
  }

  Result<> reviseObject(const ObjectRevision& object, QSizeF size, Json& entry) {
    if (object.classIndex) entry["category_id"] = categoryOf(*object.classIndex);
    for (const auto& [flag, value] : object.flags) {
      if (flag == &SourceObject::crowd) entry["iscrowd"] = value ? 1 : 0;
    }
    if (std::span<const double> points = object.keypoints; !points.empty()) {
      if (const std::size_t own = entry.contains("keypoints") ? entry["keypoints"].size() : 0; own > 0)
        points = points.first(std::min(own, points.size()));
      setNumbers(entry["keypoints"], points);
      std::size_t labelled = 0;
      for (std::size_t i = 2; i < points.size(); i += 3) labelled += points[i] > 0 ? 1 : 0;
      entry["num_keypoints"] = labelled;
    }
    if (!object.box) return {};
    const ExactBox& box = *object.box;
    setNumbers(entry["bbox"], std::array{box.xmin, box.ymin, box.width(), box.height()});
    if (object.was && object.was->details && !object.was->details->mask.empty())
      return moveOutline(*object.was, box, size, entry);
    if (entry.contains("area")) entry["area"] = pixelsToJson(box.area());
    // pycocotools fails on an object without a segmentation among others that have one.
    if (!object.was && hasOutlines_)
      setNumbers(entry["segmentation"][0],
                 std::array{box.xmin, box.ymin, box.xmax, box.ymin, box.xmax, box.ymax, box.xmin, box.ymax});
    return {};
  }

  /// It stays where it is while the box still holds it.
  static Result<> moveOutline(const SourceObject& was, const ExactBox& box, QSizeF size, Json& entry) {
    const ObjectOutline outline{was.details->mask, size.toSize(), was.box.dividedBy(size)};
    const QTransform move = outline.moveAlongWith(box.dividedBy(size));
    if (move.isIdentity()) return {};
    RL_ASSIGN(const CocoMask moved, outline.mask.placed(size, move, size.toSize()));
    RL_ASSIGN(entry["segmentation"], parseJson(moved.json()));
    if (was.area) entry["area"] = pixelsToJson(*was.area * move.determinant());
    return {};
  }

  LabelChanges& changes_;
  std::string_view text_;
  JsonLists lists_;
  std::map<std::size_t, Json> categoryIds_;  // by class
  std::int64_t nextCategory_ = 1;
  std::int64_t nextId_ = 1;
  bool hasOutlines_ = false;
};

/// The images that are renamed or dropped, by their file's name where no other image has it.
std::map<std::string, const ImageRevision*> findMovedImages(const LabelChanges& changes) {
  const auto nameOf = [&](const SourceImage& image) {
    return Location(changes.intake.pathOf(image)).filename().text();
  };
  std::map<std::string, const ImageRevision*> moved;
  for (const auto& [file, images] : changes.images) {
    for (const ImageRevision& each : images) {
      if (each.isDropped || !each.newName.empty()) moved[nameOf(*each.image)] = &each;
    }
  }
  for (const SourceImage& image : changes.intake.images) {
    if (const auto same = moved.find(nameOf(image)); same != moved.end() && same->second->image->file != image.file)
      moved.erase(same);
  }
  return moved;
}

/// Files that were not read, such as those with captions or keypoints, list the same images.
std::string followImages(std::string_view text, const std::map<std::string, const ImageRevision*>& moved) {
  JsonLists lists = listsInJson(text);
  std::set<Json> dropped;
  for (std::size_t i = 0; i < lists["images"].entries.size(); ++i) {
    Json entry = Json::parse(lists["images"].entries[i]);
    const std::string name = entry["file_name"].is_string() ? entry["file_name"].get<std::string>() : "";
    const auto found = moved.find(Location(name).filename());
    if (found == moved.end()) continue;
    if (found->second->isDropped) dropped.insert(entry["id"]);
    entry["file_name"] = LabelChanges::withNewName(name, found->second->newName);
    lists["images"].revised[i] = found->second->isDropped ? std::nullopt : std::optional(dumpJson(entry));
  }
  for (std::size_t i = 0; i < lists["annotations"].entries.size() && !dropped.empty(); ++i) {
    if (dropped.contains(Json::parse(lists["annotations"].entries[i])["image_id"]))
      lists["annotations"].revised[i] = std::nullopt;
  }
  return withRevisedLists(text, lists);
}

void reviseCocoSiblings(LabelChanges& changes) {
  const std::map<std::string, const ImageRevision*> moved = findMovedImages(changes);
  for (const Location& file : changes.otherFiles) {
    if (moved.empty() || !hasExtension(file, ".json")) continue;
    const std::string text =
        readWhole(file).and_then([](const WholeFilePtr& whole) { return decodeText(whole->bytes()); }).value_or("");
    if (!trimmed(text).starts_with('{') || !Json::accept(text)) continue;
    if (std::string revised = followImages(text, moved); revised != text) changes.rewritten[file] = std::move(revised);
  }
}

}  // namespace

Result<> reviseCoco(LabelChanges& changes) {
  for (const std::string& file : changes.labelFiles()) {
    if (!changes.images.contains(file) && !changes.changesClasses()) continue;
    RL_ASSIGN(const WholeFilePtr whole, readWhole(file));
    const bool isPlain = whole->bytes().starts_with('{');
    RL_ASSIGN(const std::string decoded, isPlain ? std::string() : inFile(file, decodeText(whole->bytes())));
    const std::string_view text = isPlain ? whole->bytes() : decoded;
    // Python also writes NaN, which is no JSON.
    if (!Json::accept(text)) {
      changes.obstacle = fmt::format("{} is not strictly JSON", changes.intake.shortPath(file));
      return {};
    }
    RL_ASSIGN(changes.rewritten[file], inFile(file, CocoReviser(changes, text).revise(file, changes.images[file])));
    RL_TRY(whole->checkUnchanged());
  }
  reviseCocoSiblings(changes);
  return {};
}

}  // namespace rl
