#pragma once

#include "core/edit/step_applier.h"

/// Ops that say which records a split holds.
namespace rl::op {

struct MoveToSplit {
  static constexpr std::string_view kName = "move-to-split";
  std::string split;

  OpFields fields() { return {{"split", &split}}; }
  std::string describe() const { return "Set the split to " + inQuotes(split); }
  static OpTraits traits(const Edit&) {
    return {.target = Target::AnyPayload, .mayBeRefused = false, .movesRecords = true};
  }
  Result<> validate(const Edit& edit) const;
  Result<> resolve(Edit& edit, EditResolver& resolver);
  static inline const NothingTo plan;
  Result<bool> apply(Record& record, StepApplier& applier) const;
};

/// Brings in a file that addRecords() has written. Earlier steps do not reach its records.
struct AddRecords {
  static constexpr std::string_view kName = "add-records";
  std::string file;
  std::size_t count = 0;
  std::string split;
  Layout layout;     ///< that the file was written in
  ClassIds classes;  ///< likewise, its class ids

  OpFields fields() {
    return {{"file", &file},
            {"count", &count},
            {"split", &split, kOptional},
            {"layout", &layout},
            {"classes", &classes, kOptional, Titles::GivenToObjects}};
  }
  std::string describe() const {
    return "Add " + countOf(count, "record") + (split.empty() ? "" : " to " + inQuotes(split));
  }
  static OpTraits traits(const Edit&) { return {.mayBeRefused = false, .takesNoFilter = true, .addsRecords = true}; }
  Result<> validate(const Edit& edit) const;
  static Result<> resolve(Edit& edit, EditResolver& resolver);
  Result<> plan(SchemaPlan& schema) const;
  Result<bool> apply(Record& record, StepApplier& applier) const;
};

/// It becomes part of a file's name.
Result<> checkSplitName(std::string_view split);

}  // namespace rl::op
