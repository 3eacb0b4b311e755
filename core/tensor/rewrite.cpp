#include "core/tensor/rewrite.h"

namespace rl {

Result<std::string> withTensorValue(std::string_view /*serialized*/, std::uint64_t /*element*/,
                                    std::string_view /*text*/) {
  return fail("tensors cannot be edited yet");
}

}  // namespace rl
