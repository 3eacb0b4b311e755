#pragma once

#include "core/edit/step_applier.h"

/// Ops that say which records count and how they are read, and change none.
namespace rl::op {

struct DropRecords {
  static constexpr std::string_view kName = "drop-records";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Drop"; }
  static OpTraits traits(const Edit&) { return {.target = Target::WholeRecords, .mayBeRefused = false, .drops = true}; }
  static inline const NothingTo validate, resolve, plan;
  static Result<bool> apply(Record& record, StepApplier&) { return !std::exchange(record.dropped, true); }
};

struct RestoreRecords {
  static constexpr std::string_view kName = "restore-records";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Restore"; }
  static OpTraits traits(const Edit&) { return {.target = Target::WholeRecords, .mayBeRefused = false}; }
  static inline const NothingTo validate, resolve, plan;
  static Result<bool> apply(Record& record, StepApplier&) { return std::exchange(record.dropped, false); }
};

/// For the files that hold the edit's records. Without records it takes the place of the main layout, or of the one
/// that the files in its scope have.
struct SetLayout {
  static constexpr std::string_view kName = "set-layout";
  Layout layout;

  OpFields fields() { return {{"layout", &layout}}; }
  static std::string describe() { return "Change the layout"; }
  static OpTraits traits(const Edit& edit) {
    return {.target = Target::Layouts, .mayBeRefused = false, .takesNoFilter = !edit.where.empty()};
  }
  static inline const NothingTo validate, resolve;

  Result<> plan(SchemaPlan& schema) const {
    const std::size_t files = schema.dataset.shards.size();
    const auto isReached = [&](std::size_t shard) {
      return schema.edit.reachesAnyOf(schema.dataset.index.recordsOfShard(shard));
    };
    if (schema.edit.records) {
      schema.layouts.change(files, isReached, [&](Layout& each) { each = layout; });
      return {};
    }
    std::size_t shard = 0;
    while (schema.edit.scope && shard < files && !isReached(shard)) ++shard;
    schema.layouts.all()[schema.edit.scope ? schema.layouts.indexOf(shard) : 0] = layout;
    return {};
  }

  static Result<bool> apply(Record&, StepApplier&) { return false; }
};

}  // namespace rl::op
