#include "core/tensor/encodings/ragged.h"

#include <algorithm>
#include <numeric>

namespace rl {
namespace {

RowSplits uniformSplits(std::int64_t rows, std::int64_t length) {
  RowSplits splits;
  for (std::int64_t row = 0; row <= rows; ++row) splits.push_back(row * length);
  return splits;
}

Shape innerShape(const Tensor& tensor) {
  return {tensor.shape().begin() + (tensor.shape().empty() ? 0 : 1), tensor.shape().end()};
}

Result<> checkAlike(const RaggedTensor& first, const RaggedTensor& other) {
  if (other.values.dtype() == first.values.dtype() && other.splits.size() == first.splits.size() &&
      other.values.shape().size() == first.values.shape().size() &&
      innerShape(other.values) == innerShape(first.values))
    return {};
  return fail("{} of {} and {} of {} cannot be rows of one tensor", formatShape(first.shape()),
              kDTypeNames[first.values.dtype()], formatShape(other.shape()), kDTypeNames[other.values.dtype()]);
}

}  // namespace

Shape RaggedTensor::shape() const {
  if (!isRagged()) return values.shape();
  Shape sizes = innerShape(values);
  sizes.insert(sizes.begin(), splits.size(), kUnknownSize);
  sizes.insert(sizes.begin(), std::max<std::int64_t>(0, std::ssize(splits.front()) - 1));
  return sizes;
}

std::pair<std::int64_t, std::int64_t> RaggedTensor::childrenOf(std::size_t depth, std::int64_t node) const {
  if (depth > 0 && depth <= splits.size()) return {splits[depth - 1][node], splits[depth - 1][node + 1]};
  const std::int64_t size = depth < splits.size() ? std::ssize(splits[0]) - 1 : values.shape()[depth - splits.size()];
  return {node * size, (node + 1) * size};
}

Result<> RaggedTensor::validate() const {
  if (isRagged() && values.shape().empty()) return fail("a scalar cannot be divided into rows");
  if (rank() > limits::kTensorRank)
    return fail("the tensor has {} dimensions, and the limit is {}", rank(), limits::kTensorRank);
  for (std::size_t level = 0; level < splits.size(); ++level) {
    const RowSplits& each = splits[level];
    if (each.empty() || each.front() != 0 || !std::ranges::is_sorted(each))
      return fail("the row splits of level {} do not rise from 0", level);
    const bool last = level + 1 == splits.size();
    const std::int64_t count = last ? values.shape()[0] : std::ssize(splits[level + 1]) - 1;
    if (each.back() != count) {
      return fail("the rows of level {} take {}, but there are {}", level,
                  countOf(each.back(), last ? "value" : "inner row"), count);
    }
  }
  return {};
}

Result<RaggedTensor> stackTensors(std::span<const RaggedTensor> rows, const Shape& outer, bool alwaysRagged) {
  if (rows.empty()) return Tensor().reshaped(outer).map([](const Tensor& empty) { return RaggedTensor{empty}; });
  if (outer.empty()) return rows.front();
  const RaggedTensor& first = rows.front();
  std::vector<Tensor> parts;
  bool dense = !first.isRagged() && (!alwaysRagged || first.values.shape().empty());
  for (const RaggedTensor& row : rows) {
    RL_TRY(checkAlike(first, row));
    dense = dense && row.values.shape() == first.values.shape();
    parts.push_back(row.values);
  }

  RaggedTensor stacked;
  Shape shape = first.values.shape();
  if (dense) {
    shape.insert(shape.begin(), outer.begin(), outer.end());
  } else {
    std::int64_t count = outer[0];
    for (const std::int64_t size : std::span(outer).subspan(1)) {
      stacked.splits.push_back(uniformSplits(count, size));
      count *= size;
    }
    const std::size_t own = stacked.splits.size();
    stacked.splits.resize(own + 1 + first.splits.size(), {0});
    shape[0] = 0;
    for (const RaggedTensor& row : rows) {
      stacked.splits[own].push_back(stacked.splits[own].back() + row.shape()[0]);
      for (std::size_t level = 0; level < row.splits.size(); ++level) {
        RowSplits& joined = stacked.splits[own + 1 + level];
        const std::int64_t base = joined.back();
        for (const std::int64_t end : std::span(row.splits[level]).subspan(1)) joined.push_back(base + end);
      }
      shape[0] += row.values.shape()[0];
    }
  }
  RL_ASSIGN(stacked.values, concatenateValues(parts).reshaped(shape));
  RL_TRY(stacked.validate());
  return stacked;
}

Result<Tensor> padToDense(const RaggedTensor& tensor) {
  if (!tensor.isRagged()) return tensor.values;
  const Tensor& values = tensor.values;
  Shape shape = tensor.shape();
  for (std::size_t level = 0; level < tensor.splits.size(); ++level) {
    RowSplits lengths(tensor.splits[level].size());
    std::adjacent_difference(tensor.splits[level].begin(), tensor.splits[level].end(), lengths.begin());
    shape[level + 1] = std::ranges::max(lengths);
  }
  RL_TRY(countValues(shape, values.dtype()));

  std::vector<std::int64_t> places(shape[0]);  // of the rows of one level, in the dense tensor
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t level = 0; level < tensor.splits.size(); ++level) {
    std::vector<std::int64_t> inner;
    for (std::size_t row = 0; row < places.size(); ++row) {
      for (std::int64_t i = 0; i < tensor.splits[level][row + 1] - tensor.splits[level][row]; ++i)
        inner.push_back(places[row] * shape[level + 1] + i);
    }
    places = std::move(inner);
  }
  const std::int64_t perRow = places.empty() ? 0 : values.size() / std::ssize(places);
  return scatterValues(values, shape, [&](std::int64_t i) { return places[i / perRow] * perRow + i % perRow; });
}

}  // namespace rl
