#pragma once

#include <string>
#include <vector>

#include "core/tensor/encodings/ragged.h"

namespace rl {

/// A tensor of any rank as the lines of a table, one for each innermost list. A ragged tensor also has a line for each
/// empty outer row, and a vector is wrapped. Lines of a dense tensor are worked out as they are asked for.
class TensorRows {
 public:
  struct Row {
    std::int64_t first = 0;  ///< among the flat values
    std::int64_t count = 0;
    Shape path;                ///< its indices; for a vector, that of its first value
    bool startsGroup = false;  ///< it is the first line of an outer row
  };

  explicit TensorRows(RaggedTensor tensor);

  const RaggedTensor& tensor() const { return tensor_; }
  std::int64_t size() const { return size_; }
  std::int64_t longest() const { return longest_; }
  Row at(std::int64_t row) const;
  /// "[2, 0, 5]": the indices of a value.
  std::string indicesOf(std::int64_t row, std::int64_t column) const;

 private:
  struct Node {
    std::size_t depth = 0;
    std::int64_t number = 0;  // among those of its depth
  };

  void list(Node node);

  RaggedTensor tensor_;
  Shape shape_;              // without the sizes of 1 at its end, which would leave a single column
  std::size_t dropped_ = 0;  // how many those were
  std::vector<Node> nodes_;  // of a ragged tensor's lines
  std::int64_t size_ = 0;
  std::int64_t longest_ = 0;
};

}  // namespace rl
