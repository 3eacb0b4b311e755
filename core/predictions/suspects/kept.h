#pragma once

#include <optional>
#include <string>

#include "core/base/ids.h"
#include "core/image/box.h"

namespace rl {

/// A label that the user has looked at and kept, or a place where they want none. It is known by its box and class, so
/// it holds whatever happens to its neighbours, and lapses if it is changed itself.
struct Kept {
  RecordId record;
  Box box;
  std::optional<std::string> label;  ///< nothing for such a place

  bool operator==(const Kept&) const = default;
};

}  // namespace rl
