#pragma once

#include <string>
#include <string_view>

#include "core/base/result.h"
#include "core/image/box.h"

namespace rl {

/// A line of the text files that the Open Images toolkit writes: "Traffic light 10 20.5 30 40".
struct NamedBox {
  std::string name;
  ExactBox box;
  bool difficult = false;  ///< that word follows the numbers
  bool scored = false;     ///< a detector's score stands before them
};

Result<NamedBox> readNamedBox(std::string_view line);

}  // namespace rl
