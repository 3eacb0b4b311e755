#include "core/example/field_tree.h"

#include <bit>

#include <fmt/ranges.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/example/wire.h"

namespace rl {
namespace {

bool looksLikeMessage(std::string_view bytes) {
  WireReader reader(bytes);
  for (WireField field; reader.next(field);) {
    if (field.type == WireType::Group) return false;  // obsolete, so far more often an accident
  }
  return !reader.failed();
}

std::vector<FieldNode> readFields(std::string_view message, int depth, std::size_t& budget);

FieldNode readField(const WireField& field, int depth, std::size_t& budget) {
  FieldNode node{field.number};
  const std::string size = countOf(field.bytes.size(), "byte");
  if (field.type == WireType::Varint) {
    node.text = std::to_string(static_cast<std::int64_t>(field.scalar));
  } else if (field.type == WireType::Fixed32) {
    node.text = fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(field.scalar)));
  } else if (field.type == WireType::Fixed64) {
    node.text = fmt::format("{}", std::bit_cast<double>(field.scalar));
  } else if (isPlainText(field.bytes) && !(field.bytes.starts_with('\n') && looksLikeMessage(field.bytes))) {
    node.text = fmt::format("\"{}\"", printable(field.bytes));
  } else if (!looksLikeMessage(field.bytes)) {
    constexpr std::size_t kMostInHex = 16;
    node.text = field.bytes.size() > kMostInHex
                    ? size
                    : fmt::format("{}: {:02x}", size,
                                  fmt::join(std::vector<unsigned char>(field.bytes.begin(), field.bytes.end()), " "));
  } else if (depth >= limits::kNesting) {
    node.text = fmt::format("{}, nested past the limit of {} levels", size, limits::kNesting);
  } else {
    node.text = "message, " + size;
    node.children = readFields(field.bytes, depth + 1, budget);
  }
  return node;
}

std::vector<FieldNode> readFields(std::string_view message, int depth, std::size_t& budget) {
  std::vector<FieldNode> nodes;
  WireReader reader(message);
  for (WireField field; reader.next(field);) {
    if (budget == 0) {
      nodes.push_back({0, "more fields follow"});
      break;
    }
    --budget;
    nodes.push_back(readField(field, depth, budget));
  }
  return nodes;
}

}  // namespace

std::optional<std::vector<FieldNode>> readFieldTree(std::string_view message, std::size_t maxFields) {
  if (message.empty() || !looksLikeMessage(message)) return std::nullopt;
  return readFields(message, 1, maxFields);
}

std::string hexDump(std::string_view bytes, std::size_t bytesPerLine) {
  std::string dump;
  for (std::size_t start = 0; start < bytes.size(); start += bytesPerLine) {
    std::string hex;
    std::string ascii;
    for (const char c : bytes.substr(start, bytesPerLine)) {
      hex += fmt::format("{:02x} ", static_cast<unsigned char>(c));
      ascii += c >= ' ' && c <= '~' ? c : '.';
    }
    dump += fmt::format("{:06x}  {:<{}} {}\n", start, hex, bytesPerLine * 3, ascii);
  }
  return dump;
}

}  // namespace rl
