#include "core/spec/row_partitions.h"

#include <algorithm>

namespace rl {
namespace {

std::int64_t floorDivide(std::int64_t number, std::int64_t positive) {
  return number / positive - (number % positive < 0 ? 1 : 0);
}

std::span<std::int64_t> numbersOf(PartitionValues& values, std::size_t owner) {
  const IntValues& splits = values.owners.splits;
  return {values.numbers.begin() + splits[owner], values.numbers.begin() + splits[owner + 1]};
}

/// Each owner's row splits without their first, which TensorFlow drops unread.
PartitionValues withoutFirsts(PartitionValues values) {
  PartitionValues limits;
  for (std::size_t owner = 0; std::cmp_less(owner, values.owners.rows()); ++owner) {
    const auto own = numbersOf(values, owner);
    if (!own.empty()) limits.numbers.insert(limits.numbers.end(), own.begin() + 1, own.end());
    limits.owners.splits.push_back(std::ssize(limits.numbers));
  }
  return limits;
}

}  // namespace

/// Wraps, in the type of the row splits.
std::int64_t RowPartitioner::sum(std::int64_t a, std::int64_t b) const {
  const std::uint64_t bits = static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b);
  return feature_.longSplits ? static_cast<std::int64_t>(bits) : static_cast<std::int32_t>(bits);
}

Result<> RowPartitioner::checkRising(const IntValues& numbers) const {
  const auto falls = [&](std::int64_t a, std::int64_t b) { return sum(sum(b, ~a), 1) < 0; };
  const auto fall = std::ranges::adjacent_find(numbers, falls);
  if (feature_.validate && fall != numbers.end())
    return fail("{} is followed by {}, but they must not fall", *fall, fall[1]);
  return {};
}

Result<> RowPartitioner::push(RowLevel level) {
  if (feature_.validate && !level.splits.empty() && level.splits.back() != items())
    return fail("the rows take {} items, but there are {}", level.splits.back(), items());
  tensor_.form = ParsedTensor::Form::Ragged;
  tensor_.levels.insert(tensor_.levels.begin(), std::move(level));
  return {};
}

Result<> RowPartitioner::addSplits(IntValues splits) {
  if (feature_.validate && splits.empty()) return fail("there are none, but even no rows need the split 0");
  if (feature_.validate && splits.front() != 0) return fail("the first row starts at {} and not at 0", splits.front());
  RL_TRY(checkRising(splits));
  return push({std::move(splits)});
}

Result<> RowPartitioner::addUniform(std::int64_t length) {
  const std::int64_t rows = floorDivide(items(), length);
  if (rows * length != items() && (tensor_.levels.empty() || feature_.validate))
    return fail("{} items do not divide into rows of {}", items(), length);
  if (tensor_.levels.empty()) {
    tensor_.shape[0] = length;
    tensor_.shape.insert(tensor_.shape.begin(), rows);
    return {};
  }
  RowLevel level{{}, length};
  for (std::int64_t row = 0; row <= rows; ++row) level.splits.push_back(row * length);
  return push(std::move(level));
}

Result<> RowPartitioner::addLengths(const IntValues& lengths) {
  RowLevel level;
  for (const std::int64_t length : lengths) {
    if (feature_.validate && length < 0) return fail("a row has the length {}", length);
    level.splits.push_back(sum(level.splits.back(), length));
  }
  return push(std::move(level));
}

Result<> RowPartitioner::addStarts(IntValues starts) {
  if (feature_.validate && !starts.empty()) {
    if (starts.front() != 0) return fail("the first row starts at {} and not at 0", starts.front());
    if (starts.back() > items())
      return fail("the last row starts at {}, but there are {} items", starts.back(), items());
  }
  RL_TRY(checkRising(starts));
  starts.push_back(items());
  return push({std::move(starts)});
}

Result<> RowPartitioner::addRowIds(const IntValues& ids) {
  if (std::ssize(ids) != items()) return fail("there are {} for {} items", countOf(ids.size(), "row id"), items());
  RL_TRY(checkRising(ids));
  const std::int64_t rows = ids.empty() ? 0 : sum(ids.back(), 1);
  RL_TRY(checkMadeValues(rows, "its rows"));
  IntValues lengths(static_cast<std::size_t>(std::max<std::int64_t>(rows, 0)));
  for (const std::int64_t id : ids) {
    const auto row = static_cast<std::int32_t>(id);  // TensorFlow counts them as int32, whatever their type
    if (row < 0 || rows < 0 || (feature_.validate && id < 0)) return fail("{} is not a row id", id);
    if (row < rows) ++lengths[static_cast<std::size_t>(row)];
  }
  return addLengths(lengths);
}

Result<> RowPartitioner::divide(const Partition& partition, IntValues numbers) {
  if (items() < 0) return fail("the row splits inside it are empty");
  for (std::int64_t& number : numbers) number = sum(number, 0);
  switch (partition.kind) {
    case PartitionKind::RowLimits: numbers.insert(numbers.begin(), 0); [[fallthrough]];
    case PartitionKind::RowSplits: return addSplits(std::move(numbers));
    case PartitionKind::RowLengths: return addLengths(numbers);
    case PartitionKind::RowStarts: return addStarts(std::move(numbers));
    case PartitionKind::ValueRowIds: return addRowIds(numbers);
    case PartitionKind::UniformRowLength: break;
  }
  return addUniform(partition.length);
}

Result<> RowPartitioner::addRowIdsOfEach(PartitionValues values) {
  IntValues rowsOfEach;
  std::int64_t before = 0;
  for (std::size_t owner = 0; std::cmp_less(owner, values.owners.rows()); ++owner) {
    std::int64_t& rows = rowsOfEach.emplace_back(0);
    for (std::int64_t& id : numbersOf(values, owner)) {
      rows = std::max(rows, sum(id, 1));
      id = sum(id, before);
    }
    before = sum(before, rows);
  }
  RL_TRY(addRowIds(values.numbers));
  return addLengths(rowsOfEach);
}

/// The owners' partitions are joined into one over all their items, so only the totals are ever compared.
Result<> RowPartitioner::divideEach(const Partition& partition, PartitionValues values) {
  RowLevel owned = std::move(tensor_.levels.front());
  tensor_.levels.erase(tensor_.levels.begin());
  if (partition.isUniform()) {
    RL_TRY(addUniform(partition.length));
    for (std::int64_t& split : owned.splits) split = floorDivide(split, partition.length);
    return addSplits(std::move(owned.splits));
  }
  if (partition.kind == PartitionKind::ValueRowIds) return addRowIdsOfEach(std::move(values));

  Partition joined = partition;
  if (partition.kind == PartitionKind::RowSplits) {
    values = withoutFirsts(std::move(values));
    joined.kind = PartitionKind::RowLimits;
  }
  // A lone owner with no numbers is broadcast.
  if (partition.kind != PartitionKind::RowLengths && (values.owners.rows() != 1 || !values.numbers.empty())) {
    if (values.owners.rows() != owned.rows())
      return fail("there are {} steps of it for {} steps of values", values.owners.rows(), owned.rows());
    for (std::size_t owner = 0; std::cmp_less(owner, owned.rows()); ++owner) {
      for (std::int64_t& number : numbersOf(values, owner)) number = sum(number, owned.splits[owner]);
    }
  }
  RL_TRY(divide(joined, std::move(values.numbers)));
  tensor_.levels.insert(tensor_.levels.begin(), std::move(values.owners));
  return {};
}

}  // namespace rl
