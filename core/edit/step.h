#pragma once

#include "core/edit/classes/class_plan.h"

namespace rl {

/// An edit in its place in a list: checked, and with its effect on the schema worked out. Immutable.
struct Step {
  Edit edit;
  OpTraits traits;
  SchemaPtr before;
  SchemaPtr after;
  SchemaPtr withBorrowedMaps;  ///< the layouts before, and the label maps after with any that it only judges by
  ClassPlan classes;
  std::uint64_t revision = 0;      ///< unique in the process, and greater than that of any step before it
  Filter where;                    ///< the edit's, bound to its answers
  bool reachesAllRecords = false;  ///< records outside `edit.records` may look different afterwards
  DatasetPtr grownFrom;            ///< if it adds records, the dataset without them
  DatasetPtr grown;                ///< and with them

  bool writesFilenames() const {
    const auto isIt = [&](const Layout& layout) { return layout[Role::Filename] == traits.writtenKey; };
    return !traits.writtenKey.empty() && before->layouts.any(isIt);
  }
};
using StepPtr = std::shared_ptr<const Step>;

/// A step's effect on the schema, for its op to complete. The classes that its titles and traits name are planned.
struct SchemaPlan {
  const Edit& edit;
  const Dataset& dataset;
  ClassPlan classes;
  Layouts layouts;   ///< as they will be
  DatasetPtr grown;  ///< the dataset as it will be, if the step adds a file to it

  /// Changes the layout of each file in which the edit reaches every record.
  void changeLayouts(const std::function<void(Layout&)>& change);
  /// Fails if class masks would be left holding the old ids.
  Result<> checkIdsMayChange() const;
};

/// Whether its effect depends on the numbers of records, or on the names of their files.
bool dependsOnPlaces(const Edit& edit);

/// Has `edit` remember that it was made under `layouts`. `files` gives the records of each file.
void noteLayouts(Edit& edit, const Layouts& layouts, std::span<const RecordSet::Run> files);

/// `edit` must have been resolved. Reads no record.
Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const DatasetPtr& shared);

}  // namespace rl
