#pragma once

#include <memory>

#include "core/vision/model/matrix.h"

/// A transformer's layers, on oneDNN. A token is a row. They may be used on several threads at once.
namespace rl::vision {

enum class Precision { Float, Integer };

/// Tokens go through the layers in batches of this many, which stay in the processor's cache all the way.
inline constexpr Index kTokenBatch = 32;

class Linear {
 public:
  Linear() = default;
  /// `weights` has a row for each output.
  Linear(const Matrix& weights, const Row& bias, Precision precision);

  /// The layer's work on one image. Its first batch should be spread over all of that.
  class Run {
   public:
    explicit Run(const Linear& layer);
    ~Run();

    /// Its first rows are the outputs for `batch`. Valid until the next call.
    Matrix& operator()(const MatrixView& batch);

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

 private:
  struct Packed;
  std::shared_ptr<const Packed> packed_;
};

struct LayerNorm {
  Row scale;
  Row shift;
  float epsilon = 0;

  Matrix operator()(const MatrixView& input) const;
};

void applyGelu(Matrix& values);

/// Each row of `input` has the queries of all heads, already scaled, then their keys and then their values.
void attend(const Matrix& input, Index heads, Matrix& output);

}  // namespace rl::vision
