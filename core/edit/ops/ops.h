#pragma once

#include "core/edit/ops/add_class.h"
#include "core/edit/ops/add_object.h"
#include "core/edit/ops/cast_feature.h"
#include "core/edit/ops/delete_class.h"
#include "core/edit/ops/delete_feature.h"
#include "core/edit/ops/delete_object.h"
#include "core/edit/ops/drop_objects.h"
#include "core/edit/ops/drop_records.h"
#include "core/edit/ops/fix_findings.h"
#include "core/edit/ops/label_objects.h"
#include "core/edit/ops/merge_labels.h"
#include "core/edit/ops/regex_replace.h"
#include "core/edit/ops/relabel.h"
#include "core/edit/ops/rename_feature.h"
#include "core/edit/ops/renumber.h"
#include "core/edit/ops/set_feature.h"
#include "core/edit/ops/set_image_labels.h"
#include "core/edit/ops/set_layout.h"
#include "core/edit/ops/set_object.h"
#include "core/edit/ops/set_tensor_value.h"

namespace rl::op {

/// The registry, by which saved steps are read. docs/recipes.md describes each.
using All = std::tuple<AddClass, AddObject, CastFeature, DeleteClass, DeleteFeature, DeleteObject, DropObjects,
                       DropRecords, FixFindings, LabelObjects, MergeLabels, RegexReplace, Relabel, RenameFeature,
                       Renumber, RestoreRecords, SetFeature, SetImageLabels, SetLayout, SetObject, SetTensorValue>;

}  // namespace rl::op
