#pragma once

#include <memory>

#include "core/vision/model/matrix.h"

/// A transformer's layers, on oneDNN. A token is a row. They may be used on several threads at once.
namespace rl::vision {

enum class Precision { Float, Integer };

class Linear {
 public:
  Linear() = default;
  /// `weights` has a row for each output.
  Linear(Matrix weights, Row bias, Precision precision);

  /// `output` is resized, which costs nothing if it has been used for this before.
  void apply(const Matrix& input, Matrix& output) const;

 private:
  class Quantised;

  Matrix weights_;
  Row bias_;
  std::shared_ptr<const Quantised> quantised_;
};

struct LayerNorm {
  Row scale;
  Row shift;
  float epsilon = 0;

  void apply(const Matrix& input, Matrix& output) const;
};

void applyGelu(Matrix& values);

/// Each row of `input` has the queries of all heads, already scaled, then their keys and then their values.
void attend(const Matrix& input, Index heads, Matrix& output);

}  // namespace rl::vision
