#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/tensor/tensor.h"

namespace rl {

/// Where each row starts, and where the last one ends: 0, 2, 2, 3.
using RowSplits = std::vector<std::int64_t>;

/// Values divided into rows of any lengths. With no splits it is just a dense tensor, so this type stands for both.
struct RaggedTensor {
  Tensor values;                  ///< may have inner dimensions of its own
  std::vector<RowSplits> splits;  ///< outermost first

  bool isRagged() const { return !splits.empty(); }
  /// With kUnknownSize for each ragged dimension.
  Shape shape() const;
  std::size_t rank() const { return splits.size() + values.shape().size(); }
  /// As a tree, whose nodes are numbered from 0 at each depth and whose leaves are the values: the first child of a
  /// node, and one past the last.
  std::pair<std::int64_t, std::int64_t> childrenOf(std::size_t depth, std::int64_t node) const;
  /// Fails unless every level's splits rise from 0 to the row count of the next. Other functions rely on that.
  Result<> validate() const;
};

/// Joins tensors of one dtype and rank along new outer dimensions, which must multiply to their number. Dense tensors
/// of one shape give a dense one unless `alwaysRagged`.
Result<RaggedTensor> stackTensors(std::span<const RaggedTensor> rows, const Shape& outer, bool alwaysRagged = false);

/// As RaggedTensor.to_tensor(): short rows are filled up with zeros or empty strings.
Result<Tensor> padToDense(const RaggedTensor& tensor);

}  // namespace rl
