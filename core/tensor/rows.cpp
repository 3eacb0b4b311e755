#include "core/tensor/rows.h"

#include <algorithm>

#include <fmt/ranges.h>

namespace rl {

TensorRows::TensorRows(RaggedTensor tensor) : tensor_(std::move(tensor)), shape_(tensor_.shape()) {
  constexpr std::int64_t kWrappedColumns = 10;
  for (; shape_.size() > 1 && shape_.back() == 1; ++dropped_) shape_.pop_back();
  if (tensor_.isRagged()) {
    for (std::int64_t row = 0; row < shape_[0]; ++row) list({1, row});
    size_ = std::ssize(nodes_);
    return;
  }
  const std::int64_t values = tensor_.values.size();
  longest_ = shape_.size() > 1 ? shape_.back() : std::min(values, kWrappedColumns);
  size_ = values == 0 ? 0 : (values + longest_ - 1) / longest_;
}

void TensorRows::list(Node node) {
  const auto [first, end] = tensor_.childrenOf(node.depth, node.number);
  const bool innermost = node.depth + 1 == shape_.size();
  const bool holdsNothing = first == end || (node.depth > tensor_.splits.size() - 1 && tensor_.values.size() == 0);
  if (innermost) longest_ = std::max(longest_, end - first);
  if (innermost || holdsNothing) return nodes_.push_back(node);
  for (std::int64_t child = first; child < end; ++child) list({node.depth + 1, child});
}

TensorRows::Row TensorRows::at(std::int64_t row) const {
  if (shape_.size() <= 1) {
    const std::int64_t first = row * longest_;
    return {first, std::min(longest_, tensor_.values.size() - first), shape_.empty() ? Shape() : Shape{first}};
  }
  Node node = tensor_.isRagged() ? nodes_[row] : Node{shape_.size() - 1, row};
  const auto [first, end] = tensor_.childrenOf(node.depth, node.number);
  Row line{first, node.depth + 1 == shape_.size() ? end - first : 0, Shape(node.depth)};
  while (node.depth > 0) {
    Node parent{node.depth - 1};
    if (shape_[parent.depth] == kUnknownSize) {
      const RowSplits& splits = tensor_.splits[parent.depth - 1];
      parent.number = std::ranges::upper_bound(splits, node.number) - splits.begin() - 1;
    } else {
      parent.number = node.number / shape_[parent.depth];
    }
    line.path[parent.depth] = node.number - tensor_.childrenOf(parent.depth, parent.number).first;
    node = parent;
  }
  line.startsGroup = shape_.size() > 2 && (line.path.size() == 1 || line.path.back() == 0);
  return line;
}

std::string TensorRows::indicesOf(std::int64_t row, std::int64_t column) const {
  Shape indices = at(row).path;
  if (shape_.size() == 1) indices[0] += column;
  if (shape_.size() > 1) indices.push_back(column);
  indices.resize(indices.size() + dropped_);
  return formatList(indices);
}

}  // namespace rl
