#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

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

}  // namespace rl::op
