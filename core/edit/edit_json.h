#pragma once

#include "core/base/json.h"
#include "core/dataset/dataset.h"
#include "core/edit/edit.h"

namespace rl {

Json editToJson(const Edit& edit, const Dataset& dataset);

/// An unknown op or field is an error, and so is a record that `dataset` does not hold.
Result<Edit> editFromJson(const Json& json, const Dataset& dataset);

}  // namespace rl
