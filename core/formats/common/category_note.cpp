#include "core/formats/common/category_note.h"

#include <nlohmann/json.hpp>

#include "core/base/json.h"

namespace rl {
namespace {

constexpr std::string_view kNoteStart = "# coco v1: ";

std::optional<CategoryNote> readCategoryNote(std::string_view text) {
  const Result<Json> json = parseJson(text);
  if (!json) return std::nullopt;
  try {
    CategoryNote note{json->at("id").get<std::int64_t>(), json->at("name").get<std::string>()};
    note.supercategory = json->value("supercategory", note.supercategory);
    note.keypoints = json->value("keypoints", note.keypoints);
    note.skeleton = json->value("skeleton", note.skeleton);
    note.isClass = json->value("class", true);
    return note;
  } catch (const Json::exception&) {
    return std::nullopt;  // a comment is the user's to change
  }
}

}  // namespace

std::string commentOf(const CategoryNote& note) {
  Json json = {{"id", note.id}, {"name", note.name}, {"supercategory", note.supercategory}};
  if (!note.keypoints.empty()) json["keypoints"] = note.keypoints;
  if (!note.skeleton.empty()) json["skeleton"] = note.skeleton;
  if (!note.isClass) json["class"] = false;
  return fmt::format("{}{}\n", kNoteStart, dumpJson(json));
}

std::vector<CategoryNote> categoryNotesIn(const LabelMap& map) {
  std::vector<CategoryNote> notes;
  const auto read = [&](std::string_view comments, const LabelClass* owner) {
    for (const std::string_view line : split(comments, '\n')) {
      auto note = line.starts_with(kNoteStart) ? readCategoryNote(line.substr(kNoteStart.size())) : std::nullopt;
      if (note && note->isClass && owner) std::tie(note->id, note->name) = std::pair(owner->id, owner->title());
      if (note) notes.push_back(std::move(*note));
    }
  };
  for (const LabelClass& each : map.classes()) read(each.commentsAbove, &each);
  read(map.file().commentsAbove + map.file().commentsBelow, nullptr);
  return notes;
}

}  // namespace rl
