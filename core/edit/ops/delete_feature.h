#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct DeleteFeature {
  static constexpr std::string_view kName = "delete-feature";
  std::string key;

  OpFields fields() { return {{"key", &key}}; }
  std::string describe() const { return "Delete " + printable(key); }
  OpTraits traits(const Edit&) const { return {.mayBeRefused = false, .movedKey = {{key, {}}}}; }
  static inline const NothingTo validate, resolve;

  Result<> plan(SchemaPlan& schema) const {
    const auto isIt = [&](const ObjectList& list) { return list.key == key; };
    schema.changeLayouts([&](Layout& layout) { std::erase_if(layout.objectLists, isIt); });
    return {};
  }

  Result<bool> apply(Record& record, StepApplier&) const {
    if (!record.example.find(key) && !record.example.findList(key)) return false;
    record.example.remove(key);
    return true;
  }
};

}  // namespace rl::op
