#pragma once

#include "core/formats/reading/intake.h"

namespace rl {

struct ImportedClasses {
  std::size_t count = 0;
  std::string labelMap;  ///< the content of its file
};

/// Gives every class an id that the trainer accepts. Ids come from a label map, or else from the labels; what is left
/// gets the next ones, in the order of the names.
Result<ImportedClasses> numberClasses(Intake& intake);

}  // namespace rl
