#include "core/layout/label_map/label_map.h"

#include <algorithm>

namespace rl {
namespace {

std::string quotedForPbtxt(std::string_view name) {
  const bool keepsHighBytes = isUtf8(name);
  std::string quoted = "'";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\'' || c == '\\') quoted += '\\';
    const bool plain = byte >= 0x80 ? keepsHighBytes : byte >= 0x20 && byte != 0x7f;
    quoted += plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return quoted + "'";
}

std::string pbtxtItem(const LabelClass& entry) {
  std::string item = fmt::format("{}item {{\n  id: {}\n", entry.commentsAbove, entry.id);
  if (!entry.name.empty()) item += fmt::format("  name: {}\n", quotedForPbtxt(entry.name));
  if (!entry.displayName.empty()) item += fmt::format("  display_name: {}\n", quotedForPbtxt(entry.displayName));
  for (const std::string_view line : split(entry.otherFields, '\n')) {
    if (!line.empty()) item += fmt::format("  {}\n", line);
  }
  return item + "}\n";
}

}  // namespace

const std::vector<LabelClass>& LabelMap::classes() const {
  std::call_once(listed_, [this] { classes_ = table_.all(); });
  return classes_;
}

const PlacedClass* LabelMap::findName(std::string_view name) const {
  const PlacedClass* found = nullptr;
  for (const auto& match : table_.withName(name)) {
    if (!found || match->name == name || found->name != name) found = match.get();  // a name before a display name
  }
  return found;
}

std::string LabelMap::serialize() const {
  if (file_.bytes) return *file_.bytes;
  std::string text;
  for (const LabelClass& entry : classes()) {
    switch (file_.format) {
      case LabelMapFormat::Pbtxt: text += (text.empty() ? "" : "\n") + pbtxtItem(entry); break;
      case LabelMapFormat::NameList: text += entry.title() + '\n'; break;
      case LabelMapFormat::NumberedList: text += fmt::format("{}:{}\n", entry.id, entry.title()); break;
    }
  }
  return file_.commentsAbove + text + file_.commentsBelow;
}

LabelMapPtr withClasses(const LabelMapPtr& map, std::vector<LabelClass> classes) {
  if (classes == map->classes()) return map;
  if (map->numbersByLine()) std::ranges::stable_sort(classes, {}, &LabelClass::id);
  return std::make_shared<LabelMap>(std::move(classes), map->file().rewritten());
}

std::set<std::size_t> LabelMaps::usedAs(std::optional<std::size_t> Use::* role) const {
  std::set<std::size_t> used;
  for (const Use& use : useByShard) {
    if (use.*role) used.insert(*(use.*role));
  }
  return used;
}

bool agree(const LabelMap& first, const LabelMap& second) {
  const auto isWithin = [](const LabelMap& map, const LabelMap& other) {
    return std::ranges::all_of(map.classes(), [&](const LabelClass& each) {
      const LabelClass* same = other.findName(each.name) ? other.findName(each.name) : other.findName(each.title());
      return same ? same->id == each.id : each.id == 0 && mentions(wordsOf(each.title()), {"background"});
    });
  };
  return isWithin(first, second) && isWithin(second, first);
}

RecordLabelMaps LabelMaps::forShard(std::size_t shard) const {
  const auto at = [&](std::optional<std::size_t> index) { return index ? maps[*index].get() : nullptr; };
  return shard < useByShard.size() ? RecordLabelMaps{at(useByShard[shard].objects), at(useByShard[shard].image)}
                                   : RecordLabelMaps();
}

}  // namespace rl
