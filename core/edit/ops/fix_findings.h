#pragma once

#include "core/edit/fixes/fix.h"
#include "core/edit/step_applier.h"

namespace rl::op {

/// Carries out the fixes in core/edit/fixes. What is not given is filled in when the step is made.
struct FixFindings {
  static constexpr std::string_view kName = "fix";
  std::optional<Check> check;  ///< none for every safe fix
  std::optional<Fix> fix;
  std::optional<std::size_t> object;  ///< only this one's finding
  std::optional<Profile> profile;
  std::optional<Thresholds> thresholds;

  OpFields fields() {
    return {{"check", &check},
            {"fix", &fix, kOptional},
            {"object", &object, kOptional},
            {"profile", &profile, kOptional},
            {"thresholds", &thresholds, kOptional}};
  }
  std::string describe() const;
  OpTraits traits(const Edit& edit) const;
  Result<> validate(const Edit& edit) const;
  Result<> resolve(Edit& edit, EditResolver& resolver);
  Result<> plan(SchemaPlan& schema) const;
  /// A record that cannot be fixed stays as it is, and keeps its finding. That is an error only in a hand edit.
  Result<bool> apply(Record& record, StepApplier& applier) const;
};

}  // namespace rl::op
