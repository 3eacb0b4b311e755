#pragma once

#include "core/predictions/compared.h"

namespace rl {

/// A model repeats the mistakes that it was trained on. This says so if its boxes fit nearly all labels very closely,
/// or fit those of one split far better than the rest.
std::optional<std::string> warnOfMemorising(const Compared& model);

}  // namespace rl
