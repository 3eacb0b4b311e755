#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/json.h"
#include "core/spec/spec.h"

namespace rl {

/// Like FeatureValues, but bytes stay where they are, in a payload or in the spec.
using ValueViews = std::variant<std::vector<std::string_view>, FloatValues, IntValues>;

ValueViews noValueViews(FeatureKind kind);
std::int64_t countOfViews(const ValueViews& values);

/// One dimension of a ragged tensor.
struct RowLevel {
  IntValues splits{0};
  std::int64_t uniformLength = 0;  ///< of every row, if the partition says so

  std::int64_t rows() const { return std::ssize(splits) - 1; }
};

/// What TensorFlow's parser gives for one feature. Unlike a Tensor it copies no bytes values, and it need not be sound:
/// sparse indices can lie outside the shape, and unvalidated row splits can disagree with the values.
struct ParsedTensor {
  enum class Form { Dense, Sparse, Ragged };

  Form form = Form::Dense;
  ValueViews values;
  IntValues shape;               ///< dense: its own; sparse: the dense shape; ragged: that of the flat values
  IntValues indices;             ///< sparse: a row of them for each value
  std::vector<RowLevel> levels;  ///< ragged: outermost first
  IntValues stepCounts;          ///< a dense feature list in a batch: each record's steps, before padding

  FeatureKind dtype() const { return static_cast<FeatureKind>(values.index() + 1); }
  /// With -1 for a ragged dimension.
  IntValues fullShape() const;
  /// Why the rows of a ragged tensor do not divide its values, if they do not.
  std::optional<std::string> malformation() const;
};

/// Fails if `count` values that no record holds would have to be made.
Result<> checkMadeValues(std::optional<std::int64_t> count, std::string_view what);

/// What `tf.sparse.to_dense` gives. Like it, fails on indices that are outside the shape, unordered or repeated.
Result<ParsedTensor> denseForm(const ParsedTensor& sparse);

/// {"shape", "values"}, {"indices", "values", "dense_shape"}, or {"values"} as nested lists.
Result<Json> parsedToJson(const ParsedTensor& tensor, bool withBase64);

/// The values of a dense or ragged tensor as nested lists, a line for each outer row, cut short if they are many.
Result<std::string> parsedToText(const ParsedTensor& tensor);

}  // namespace rl
