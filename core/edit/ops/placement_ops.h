#pragma once

#include "core/edit/step_applier.h"
#include "core/image/box_turn.h"

/// Ops for boxes that were all written in the wrong place.
namespace rl::op {

struct TurnBoxes {
  static constexpr std::string_view kName = "turn-boxes";
  std::string how;  ///< one of kBoxTurnNames

  OpFields fields() { return {{"how", &how}}; }
  std::string describe() const;
  static OpTraits traits(const Edit&) { return {.target = Target::Objects}; }
  Result<> validate(const Edit& edit) const;
  static inline const NothingTo resolve, plan;
  Result<bool> apply(Record& record, StepApplier& applier) const;
};

/// Each record takes the objects of its neighbour among those that the step reaches. The two ends are neighbours too,
/// so no object is lost.
struct TakeObjects {
  static constexpr std::string_view kName = "take-objects";
  static constexpr std::string_view kNext = "next";
  static constexpr std::string_view kPrevious = "previous";
  std::string from;

  OpFields fields() { return {{"from", &from}}; }
  std::string describe() const { return fmt::format("Take the boxes of the {} record", printable(from)); }
  static OpTraits traits(const Edit&) { return {.renumbersObjects = true}; }
  Result<> validate(const Edit& edit) const;
  Result<> resolve(Edit& edit, EditResolver& resolver) const;
  static inline const NothingTo plan;
  static Result<bool> apply(Record& record, StepApplier& applier);
};

}  // namespace rl::op
