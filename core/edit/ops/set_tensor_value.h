#pragma once

#include "core/edit/step_applier.h"
#include "core/tensor/encodings/variant.h"

namespace rl::op {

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

}  // namespace rl::op
