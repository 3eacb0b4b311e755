#pragma once

#include "core/edit/step_applier.h"
#include "core/example/compare.h"
#include "core/tensor/encodings/variant.h"

/// Ops on one feature, named by its key.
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

/// One value inside a serialized tensor or ragged variant.
struct SetTensorValue {
  static constexpr std::string_view kName = "set-tensor-value";
  std::string key;  ///< empty where the whole record is the tensor
  std::optional<std::size_t> step;
  std::size_t index = 0;    ///< which of the feature's values holds the tensor
  std::size_t element = 0;  ///< among the tensor's flat values
  std::string value;        ///< as typed

  OpFields fields() {
    return {{"key", &key, kOptional},
            {"step", &step, kOptional},
            {"index", &index, kOptional},
            {"element", &element},
            {"value", &value}};
  }
  std::string describe() const {
    return fmt::format("Set element {} of {} to {}", element, key.empty() ? "the tensor" : printable(key),
                       printable(value, 80));
  }
  static OpTraits traits(const Edit&) { return {.target = Target::AnyPayload}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    if (key.empty()) {
      RL_ASSIGN(const std::string payload, withTensorValue(record.example.payload(), element, value));
      record.example.replacePayload(payload);
      return true;
    }
    const FeatureView* feature = FrameFeatures{record.example, step}.find(key);
    if (!feature || feature->kind() != FeatureKind::Bytes || index >= feature->size())
      return fail("\"{}\" has no bytes value {}", printable(key), index);
    FeatureValues values = feature->values();
    std::string& tensor = std::get<BytesValues>(values)[index];
    RL_ASSIGN(tensor, withTensorValue(tensor, element, value));
    applier.pending.set(key, step, std::move(values));
    return true;
  }
};

struct CastFeature {
  static constexpr std::string_view kName = "cast-feature";
  std::string key;
  FeatureKind to = FeatureKind::None;

  OpFields fields() { return {{"key", &key}, {"to", &to}}; }
  std::string describe() const { return fmt::format("Cast {} to {}", printable(key), kFeatureKindNames[to]); }
  static OpTraits traits(const Edit&) { return {}; }
  Result<> validate(const Edit&) const {
    return to == FeatureKind::None ? fail("cast to bytes, float or int64") : Result<>();
  }
  static inline const NothingTo resolve;

  Result<> plan(SchemaPlan& schema) const {
    schema.changeLayouts([&](Layout& layout) { followCasts(layout, std::array{FeatureCast{key, to}}); });
    return {};
  }

  Result<bool> apply(Record& record, StepApplier& applier) const {
    return castFeature(record.example, key, to, applier.pending);
  }
};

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
