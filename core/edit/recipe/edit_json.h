#pragma once

#include "core/base/json.h"
#include "core/edit/edit.h"
#include "core/edit/recipe/record_refs.h"

namespace rl {

Json editToJson(const Edit& edit, const RecordRefs& refs);

/// An unknown op or field is an error, and so is a record that `refs` cannot find.
Result<Edit> editFromJson(const Json& json, const RecordRefs& refs);

}  // namespace rl
