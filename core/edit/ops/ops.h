#pragma once

#include "core/edit/ops/class_ops.h"
#include "core/edit/ops/dataset_ops.h"
#include "core/edit/ops/feature_ops.h"
#include "core/edit/ops/fix_findings.h"
#include "core/edit/ops/object_ops.h"
#include "core/edit/ops/placement_ops.h"
#include "core/edit/ops/regex_replace.h"

namespace rl::op {

/// The registry, by which saved steps are read. docs/recipes.md describes each.
using All =
    std::tuple<AddClass, AddObject, CastFeature, DeleteClass, DeleteFeature, DeleteObject, DropObjects, DropRecords,
               FixFindings, LabelObjects, MergeLabels, RegexReplace, Relabel, RenameFeature, Renumber, RestoreRecords,
               SetFeature, SetImageLabels, SetLayout, SetObject, SetTensorValue, TakeObjects, TurnBoxes>;

}  // namespace rl::op
