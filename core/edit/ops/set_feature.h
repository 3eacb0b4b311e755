#pragma once

#include "core/edit/step_applier.h"
#include "core/example/compare.h"

namespace rl::op {

struct SetFeature {
  static constexpr std::string_view kName = "set-feature";
  std::string key;
  FeatureValues values;
  std::optional<std::size_t> step;   ///< of a feature list
  std::optional<std::size_t> index;  ///< the values take the place of just this one; the list's size appends

  OpFields fields() { return {{"key", &key}, {"", &values}, {"step", &step, kOptional}, {"index", &index, kOptional}}; }

  std::string describe() const {
    std::string target = printable(key);
    if (step) target += fmt::format("[{}]", *step);
    if (index) target += fmt::format("[{}]", *index);
    if (index && sizeOf(values) == 0) return "Remove " + target;
    std::string storage;
    return fmt::format("Set {} to {}", target, summarizeValues(FeatureView::encode(values, storage), 4));
  }

  OpTraits traits(const Edit&) const {
    return {.writtenKey = key,
            .addedKey = key,
            .namesObjectsByNumber = index.has_value(),
            .renumbersObjects = index && sizeOf(values) != 1};
  }
  Result<> validate(const Edit&) const { return checkKey(key); }
  static inline const NothingTo resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const auto steps = record.example.findList(key);
    if (step && *step > (steps ? steps->size() : 0)) return fail("\"{}\" has no step {}", printable(key), *step);
    if (!step && steps && !record.example.find(key))
      return fail("\"{}\" is a feature list; say which step", printable(key));
    RL_ASSIGN(FeatureValues written, index ? spliced(FrameFeatures{record.example, step}.find(key)) : values);
    noteImageName(record, applier.layoutOf(record), key, FormerImageName::Change::Set);
    applier.pending.set(key, step, std::move(written));
    return true;
  }

 private:
  Result<FeatureValues> spliced(const FeatureView* feature) const {
    if (!feature || *index > feature->size()) return fail("\"{}\" has no value {}", printable(key), *index);
    FeatureValues all = feature->kind() == FeatureKind::None ? emptyValues(kindOf(values)) : feature->values();
    if (kindOf(all) != kindOf(values)) {
      return fail("\"{}\" holds {}, not {}", printable(key), kFeatureKindNames[kindOf(all)],
                  kFeatureKindNames[kindOf(values)]);
    }
    visitList(all, [&]<typename List>(List& list) {
      auto at = list.begin() + static_cast<std::ptrdiff_t>(std::min(*index, list.size()));
      if (at != list.end()) at = list.erase(at);
      list.insert(at, std::get<List>(values).begin(), std::get<List>(values).end());
    });
    return all;
  }
};

}  // namespace rl::op
