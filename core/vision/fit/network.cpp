#include "core/vision/fit/network.h"

#include <numbers>

namespace rl::vision {
namespace {

constexpr float kLeak = 0.02F;  // of the rectifier
constexpr Index kBatch = 256;

}  // namespace

class Network::Trainer {
 public:
  explicit Trainer(const Schedule& schedule)
      : schedule_(schedule),
        values_(schedule.widths.size()),
        targets_(kBatch, schedule.targets),
        masks_(16 * schedule.widths.front()) {
    for (std::size_t i = 0; i + 1 < schedule.widths.size(); ++i) {
      const Index inputs = schedule.widths[i];
      const float spread = (i + 2 < schedule.widths.size() ? 1 : 0.1F) / std::sqrt(static_cast<float>(inputs));
      Matrix& layer = network.layers_.emplace_back(Matrix::Zero(inputs + 1, schedule.widths[i + 1]));
      means_.push_back(layer);
      squares_.push_back(layer);
      slopes_.push_back(layer);
      for (float& weight : std::span(layer.data(), inputs * layer.cols())) weight = spread * random_.bell();
    }
    values_.front().resize(kBatch, schedule.widths.front());
    for (float& mask : masks_) mask = random_.fraction() < schedule.dropout ? 0 : 1 / (1 - schedule.dropout);
  }

  void takeStep(int step, const Draw& draw) {
    Matrix& inputs = values_.front();
    for (Index i = 0; i < kBatch; ++i) {
      draw(random_, inputs.row(i), targets_.row(i));
      const auto offset = static_cast<Index>(random_.below(masks_.size() - inputs.cols()));
      inputs.row(i).array() *= masks_.segment(offset, inputs.cols()).array();
    }
    for (std::size_t i = 0; i < network.layers_.size(); ++i) network.applyLayer(i, values_[i], values_[i + 1]);
    for (Index i = 0; i < kBatch; ++i) schedule_.slope(values_.back().row(i), targets_.row(i));

    // Each layer's values give way to the slope at them, from the last to the first.
    for (std::size_t i = network.layers_.size(); i-- > 0;) {
      const Index count = values_[i].cols();
      multiply(slopes_[i].topRows(count), values_[i], values_[i + 1], Transposed::First);
      slopes_[i].row(count).setZero();
      for (const auto& row : values_[i + 1].rowwise()) slopes_[i].row(count) += row;
      if (i > 0) {
        const Matrix back = times(values_[i + 1], network.layers_[i].topRows(count), Transposed::Second);
        values_[i] = back.array() * (1e12F * values_[i].array()).max(kLeak).min(1);
      }
      update(i, static_cast<float>(step));
    }
  }

  Network network;

 private:
  void update(std::size_t layer, float step) {
    constexpr float kWarmUp = 30;
    const float progress = step / static_cast<float>(schedule_.steps);
    const float rate =
        schedule_.rate * std::min(step / kWarmUp, 1.0F) * (1 + std::cos(std::numbers::pi_v<float> * progress)) / 2;
    const float unbiased = std::sqrt(1 - std::pow(0.99F, step)) / (1 - std::pow(0.9F, step));
    means_[layer] = 0.9F * means_[layer] + 0.1F * slopes_[layer];
    squares_[layer] = 0.99F * squares_[layer] + 0.01F * slopes_[layer].cwiseAbs2();
    Matrix& weights = network.layers_[layer];
    weights = (1 - rate * schedule_.decay) * weights.array() -
              rate * unbiased * means_[layer].array() * (squares_[layer].array() + 1e-10F).rsqrt();
  }

  const Schedule& schedule_;
  Random random_{1};
  std::vector<Matrix> values_;  // the inputs, and then each layer's outputs
  Matrix targets_;
  Row masks_;
  std::vector<Matrix> slopes_;
  std::vector<Matrix> means_;
  std::vector<Matrix> squares_;
};

Result<Network> Network::train(const Schedule& schedule, const Draw& draw, Job& job) {
  Trainer trainer(schedule);
  for (int step = 1; step <= schedule.steps; ++step) {
    if (job.stopRequested()) return cancelled();
    trainer.takeStep(step, draw);
    job.advance(1);
  }
  return std::move(trainer.network);
}

Result<Network> Network::train(const Schedule& schedule, std::span<const Lesson* const> lessons, Job& job) {
  std::vector<std::pair<const Lesson*, Index>> cases;
  for (const Lesson* lesson : lessons) {
    for (Index row = 0; row < lesson->inputs.rows(); ++row) cases.emplace_back(lesson, row);
  }
  const auto draw = [&](Random& random, Eigen::Ref<Row> inputs, Eigen::Ref<Row> targets) {
    const auto& [lesson, row] = random.oneOf(cases);
    inputs = lesson->inputs.row(row);
    targets = lesson->targets.row(row);
  };
  return train(schedule, draw, job);
}

void Network::applyLayer(std::size_t layer, const MatrixView& inputs, Matrix& outputs) const {
  outputs.resize(inputs.rows(), layers_[layer].cols());
  multiply(outputs, inputs, layers_[layer].topRows(inputs.cols()));
  outputs.rowwise() += layers_[layer].row(inputs.cols());
  if (layer + 1 < layers_.size()) outputs = outputs.cwiseMax(kLeak * outputs);
}

Matrix Network::operator()(const MatrixView& inputs) const {
  Matrix values = inputs;
  for (std::size_t layer = 0; layer < layers_.size(); ++layer) applyLayer(layer, std::exchange(values, {}), values);
  return values;
}

}  // namespace rl::vision
