#pragma once

#include <random>
#include <span>

#include "core/base/job.h"
#include "core/vision/model/matrix.h"

namespace rl::vision {

/// Seeded, so that the same input gives the same fit.
class Random {
 public:
  explicit Random(std::size_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  float fraction() { return std::uniform_real_distribution<float>()(engine_); }
  float bell() { return bell_(engine_); }
  const auto& oneOf(const auto& items) { return items[below(items.size())]; }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<float> bell_;
};

inline float chanceOf(float logOdds) {
  return 1 / (1 + std::exp(-logOdds));
}

/// Cases to learn from, one in each row.
struct Lesson {
  Matrix inputs;
  Matrix targets;
};

struct Schedule {
  std::vector<Index> widths;  ///< of the inputs, of each hidden layer, and of the outputs
  Index targets = 0;
  /// Turns the outputs for one case into the slope of the loss at them.
  void (*slope)(Eigen::Ref<Row> outputs, const RowView& targets) = nullptr;
  int steps = 0;
  float rate = 0;
  float decay = 0;
  float dropout = 0;  ///< of the inputs
};

/// A small fully connected network.
class Network {
 public:
  /// Fills in one case.
  using Draw = std::function<void(Random& random, Eigen::Ref<Row> inputs, Eigen::Ref<Row> targets)>;

  /// By AdamW. Advances the job by one for each step.
  static Result<Network> train(const Schedule& schedule, const Draw& draw, Job& job);
  /// On the cases of these lessons, of which there must be some.
  static Result<Network> train(const Schedule& schedule, std::span<const Lesson* const> lessons, Job& job);

  Matrix operator()(const MatrixView& inputs) const;

 private:
  class Trainer;

  void applyLayer(std::size_t layer, const MatrixView& inputs, Matrix& outputs) const;

  std::vector<Matrix> layers_;  // a row for each input, and then the bias
};

}  // namespace rl::vision
