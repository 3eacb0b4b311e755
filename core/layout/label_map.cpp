#include "core/layout/label_map.h"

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
  std::string item = fmt::format("item {{\n  id: {}\n", entry.id);
  if (!entry.name.empty()) item += fmt::format("  name: {}\n", quotedForPbtxt(entry.name));
  if (!entry.displayName.empty()) item += fmt::format("  display_name: {}\n", quotedForPbtxt(entry.displayName));
  for (const std::string_view line : split(entry.otherFields, '\n')) {
    if (!line.empty()) item += fmt::format("  {}\n", line);
  }
  return item + "}\n";
}

}  // namespace

LabelMap::LabelMap(std::vector<LabelClass> classes, LabelMapFile file)
    : classes_(std::move(classes)), file_(std::move(file)) {
  for (const LabelClass& entry : classes_) {
    byId_.emplace(entry.id, &entry);
    if (!entry.displayName.empty()) byName_[entry.displayName] = &entry;
  }
  for (const LabelClass& entry : classes_) {
    if (!entry.name.empty()) byName_[entry.name] = &entry;
  }
}

const LabelClass* LabelMap::findId(std::int64_t id) const {
  const auto found = byId_.find(id);
  return found == byId_.end() ? nullptr : found->second;
}

const LabelClass* LabelMap::findName(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

std::string LabelMap::serialize() const {
  if (file_.bytes) return *file_.bytes;
  std::string text;
  for (const LabelClass& entry : classes_) {
    switch (file_.format) {
      case LabelMapFormat::Pbtxt: text += (text.empty() ? "" : "\n") + pbtxtItem(entry); break;
      case LabelMapFormat::NameList: text += entry.title() + '\n'; break;
      case LabelMapFormat::NumberedList: text += fmt::format("{}:{}\n", entry.id, entry.title()); break;
    }
  }
  return text;
}

LabelMapPtr withClasses(const LabelMapPtr& map, std::vector<LabelClass> classes) {
  if (classes == map->classes()) return map;
  if (map->numbersByLine()) std::ranges::stable_sort(classes, {}, &LabelClass::id);
  return std::make_shared<LabelMap>(std::move(classes), LabelMapFile{map->file().path, map->file().format});
}

std::set<std::size_t> LabelMaps::usedAs(std::optional<std::size_t> Use::* role) const {
  std::set<std::size_t> used;
  for (const Use& use : useByShard) {
    if (use.*role) used.insert(*(use.*role));
  }
  return used;
}

RecordLabelMaps LabelMaps::forShard(std::size_t shard) const {
  const auto at = [&](std::optional<std::size_t> index) { return index ? maps[*index].get() : nullptr; };
  return shard < useByShard.size() ? RecordLabelMaps{at(useByShard[shard].objects), at(useByShard[shard].image)}
                                   : RecordLabelMaps();
}

}  // namespace rl
