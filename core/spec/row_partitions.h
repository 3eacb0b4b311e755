#pragma once

#include "core/spec/parsed_tensor.h"

namespace rl {

/// A partition's feature as it was read: its numbers, and which of them each record or step gave.
struct PartitionValues {
  IntValues numbers;
  RowLevel owners;
};

/// Divides parsed values into rows as TensorFlow does for a RaggedFeature, with the checks that it makes and no others.
/// Partitions are added innermost first.
class RowPartitioner {
 public:
  RowPartitioner(const FeatureSpec& feature, ParsedTensor& tensor) : feature_(feature), tensor_(tensor) {}

  /// For the values of one record.
  Result<> divide(const Partition& partition, IntValues numbers);
  /// For a tensor whose outer rows are records or steps, each with a partition of its own.
  Result<> divideEach(const Partition& partition, PartitionValues values);
  /// Puts rows around the tensor.
  Result<> addSplits(IntValues splits);

 private:
  std::int64_t items() const { return tensor_.levels.empty() ? tensor_.shape[0] : tensor_.levels.front().rows(); }
  std::int64_t sum(std::int64_t a, std::int64_t b) const;
  Result<> checkRising(const IntValues& numbers) const;
  Result<> push(RowLevel level);

  Result<> addUniform(std::int64_t length);
  Result<> addLengths(const IntValues& lengths);
  Result<> addStarts(IntValues starts);
  Result<> addRowIds(const IntValues& ids);
  Result<> addRowIdsOfEach(PartitionValues values);

  const FeatureSpec& feature_;
  ParsedTensor& tensor_;
};

}  // namespace rl
