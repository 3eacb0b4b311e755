#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rl {

/// A field of a protobuf message whose type is unknown.
struct FieldNode {
  std::uint32_t number = 0;  ///< 0 on a note that the rest was left out
  std::string text;
  std::vector<FieldNode> children;
};

/// The fields of `message`, with nested messages, text and numbers told apart by guessing. Nothing if it is not a
/// protobuf message. Stops at `maxFields`, and at the limit on nesting.
std::optional<std::vector<FieldNode>> readFieldTree(std::string_view message, std::size_t maxFields = 5000);

/// Offsets, hex and ASCII, `bytesPerLine` to a line.
std::string hexDump(std::string_view bytes, std::size_t bytesPerLine = 16);

}  // namespace rl
