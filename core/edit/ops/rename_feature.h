#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct RenameFeature {
  static constexpr std::string_view kName = "rename-feature";
  std::string key;
  std::string to;

  OpFields fields() { return {{"key", &key}, {"to", &to}}; }
  std::string describe() const { return fmt::format("Rename {} to {}", printable(key), printable(to)); }
  OpTraits traits(const Edit&) const { return {.addedKey = to, .movedKey = {{key, to}}}; }
  Result<> validate(const Edit&) const { return checkKey(to); }
  static inline const NothingTo resolve;

  /// A role follows its feature to the new key, so that renaming a key does not make the boxes vanish.
  Result<> plan(SchemaPlan& schema) const {
    schema.changeLayouts([&](Layout& layout) {
      std::ranges::replace(layout.keys, key, to);
      std::ranges::replace(layout.boxKeys, key, to);
      std::ranges::replace(layout.classIdLists, key, to);
      for (ObjectList& list : layout.objectLists) list.key = list.key == key ? to : list.key;
    });
    return {};
  }

  Result<bool> apply(Record& record, StepApplier&) const {
    Example& example = record.example;
    if (key == to || !(example.find(key) || example.findList(key))) return false;
    if (example.find(to) || example.findList(to))
      return fail("it has a feature \"{}\" already; delete that first", printable(to));
    example.rename(key, to);
    return true;
  }
};

}  // namespace rl::op
