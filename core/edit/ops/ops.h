#pragma once

#include "core/edit/ops/class_ops.h"
#include "core/edit/ops/dataset_ops.h"
#include "core/edit/ops/feature_ops.h"
#include "core/edit/ops/fix_findings.h"
#include "core/edit/ops/object_ops.h"
#include "core/edit/ops/placement_ops.h"
#include "core/edit/ops/regex_replace.h"
#include "core/edit/ops/split_ops.h"

namespace rl::op {

/// The registry, by which saved steps are read. docs/recipes.md describes each.
using All = std::tuple<AddClass, AddObject, AddRecords, CastFeature, ChangeObjects, DeleteClass, DeleteFeature,
                       DeleteObject, DropObjects, DropRecords, FixFindings, LabelObjects, MergeLabels, MoveToSplit,
                       RegexReplace, Relabel, RenameFeature, Renumber, RestoreRecords, SetFeature, SetImageLabels,
                       SetLayout, SetObject, SetTensorValue, TakeObjects, TurnBoxes>;

}  // namespace rl::op
