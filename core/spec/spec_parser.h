#pragma once

#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/spec/parsed_tensor.h"
#include "core/spec/trainer_view.h"

namespace rl {

/// Gives the tensors that `tf.io.parse_example` or `tf.io.parse_sequence_example` would, and fails where they would.
///
/// Set a record or a batch, and then ask for each feature. The spec must have passed checkSpec(). Tensors point into
/// it and into the payloads. Reuse one parser to spare allocations.
class SpecParser {
 public:
  struct Input {
    RecordId id;  ///< for messages
    std::string_view payload;
  };

  explicit SpecParser(const Spec& spec) : spec_(spec) {}

  /// Both fail where TensorFlow would whatever the spec holds.
  Result<> setRecord(std::string_view payload);
  Result<> setBatch(std::span<const Input> records);

  /// `feature` is one of the spec's.
  Result<ParsedTensor> parse(const FeatureSpec& feature);
  /// In the order of the spec's features.
  Result<std::vector<ParsedTensor>> parseAll();

 private:
  /// All that the records hold under one key. Its rows are the records, or for a feature list all their steps.
  struct Column {
    ValueViews values;
    RowLevel rows;
    RowLevel steps;  ///< of a feature list: which rows each record has
  };

  Failure inRecord(std::size_t record, const Error& error) const;
  Result<Column> gather(const FeatureSpec& feature, const std::string& key, FeatureKind dtype);
  Result<> gatherFeature(const FeatureSpec& feature, const std::string& key, TrainerView& view, Column& column);
  Result<> gatherList(const FeatureSpec& feature, const std::string& key, TrainerView& view, Column& column);
  void append(const FeatureView& values, Column& column);

  Result<ParsedTensor> makeDense(const FeatureSpec& feature, Column column) const;
  ParsedTensor makeVarLen(const FeatureSpec& feature, Column column) const;
  Result<ParsedTensor> makeSparse(const FeatureSpec& feature, Column column);
  Result<ParsedTensor> makeRagged(const FeatureSpec& feature, Column column);

  const Spec& spec_;
  bool batched_ = false;
  std::vector<RecordId> ids_;
  std::vector<TrainerView> views_;
  std::vector<FeatureView> steps_;
  ValueViews scratch_;
};

}  // namespace rl
