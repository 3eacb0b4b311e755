#include "core/edit/changes/taken_objects.h"

#include "core/query/mask.h"

namespace rl {
namespace {

std::vector<std::string> keysOfObjectLists(const Example& example, const Layout& layout) {
  std::vector<std::string> keys;
  for (const auto& [key, feature] : example.features()) {
    if (layout.isPerObject(key) || key == layout[Role::ObjectCount] || isMeasuredList({example}, layout, key))
      keys.emplace_back(key);
  }
  return keys;
}

}  // namespace

TakenObjects ownObjectsOf(const Record& record, const Layout& layout) {
  Example lists;
  lists.parse({});
  for (const std::string& key : keysOfObjectLists(record.example, layout))
    lists.set(key, record.example.find(key)->values());
  TakenObjects own{{record.id, record.id + 1}};
  lists.serialize(own.lists);
  return own;
}

const TakenObjects* findTaken(const Edit& edit, RecordId record) {
  const auto& taken = edit.resolved.taken;
  if (!taken) return nullptr;
  const auto own =
      std::ranges::lower_bound(*taken, record, {}, [](const TakenObjects& each) { return each.record.first; });
  return own == taken->end() || own->record.first != record ? nullptr : &*own;
}

Result<> takeObjects(Record& record, const Layout& layout, const TakenObjects& taken, PendingChanges& pending) {
  Example lists;
  if (!lists.parse(taken.lists)) return fail("the objects that were saved for it are damaged");
  pending.setObjectIds(record.objectIds.without(Mask(countObjectsUpTo(record.example, layout, {}), 1)));
  for (const std::string& key : keysOfObjectLists(record.example, layout)) {
    if (!lists.find(key)) record.example.remove(key);
  }
  for (const auto& [key, feature] : lists.features()) pending.set(key, std::nullopt, feature.values());
  return {};
}

}  // namespace rl
