#include "core/vision/fit/box_judge.h"

namespace rl::vision {
namespace {

/// The lines that cut a box and its surroundings into cells, as shares of its side.
constexpr std::array kCuts{-0.5F, -0.2F, 0.0F, 0.2F, 0.5F, 0.8F, 1.0F, 1.2F, 1.5F};
constexpr Index kCells = kCuts.size() - 1;
constexpr Index kStripWidth = 24;
constexpr Index kBoxInputs = kCells * kCells + PatchMap::kCoarseWidth + 8 * kStripWidth + 8;
constexpr std::array kJudgedIous{0.25, 0.5, 0.7};

/// The mean features of any block of those cells.
class Cells {
 public:
  using Mean = Eigen::Matrix<float, 1, PatchMap::kCoarseWidth>;

  Cells(const PatchMap& map, const Box& box) {
    for (Index i = 0; i <= kCells; ++i) {
      xs_[i] = std::clamp(std::lerp(box.xmin, box.xmax, kCuts[i]), 0.0F, static_cast<float>(map.columns()));
      ys_[i] = std::clamp(std::lerp(box.ymin, box.ymax, kCuts[i]), 0.0F, static_cast<float>(map.rows()));
    }
    for (Index y = 0; y <= kCells; ++y) {
      for (Index x = 0; x <= kCells; ++x) sums_[y][x] = map.sumBefore(xs_[x], ys_[y]);
    }
  }

  /// Zero outside the image.
  Mean mean(Index left, Index top, Index right, Index bottom) const {
    const float area = (xs_[right] - xs_[left]) * (ys_[bottom] - ys_[top]);
    if (area < 0.005F) return Mean::Zero();
    return (sums_[bottom][right] - sums_[bottom][left] - sums_[top][right] + sums_[top][left]) * (1 / area);
  }

 private:
  std::array<float, kCells + 1> xs_{};
  std::array<float, kCells + 1> ys_{};
  std::array<std::array<Mean, kCells + 1>, kCells + 1> sums_;
};

void describeBox(const PatchMap& map, const Box& fractions, Eigen::Ref<Row> inputs) {
  const Box box = map.inPatches(fractions);
  const Cells cells(map, box);
  const Cells::Mean core = cells.mean(3, 3, 5, 5);
  const Cells::Mean direction = core.normalized();
  for (Index i = 0; i < kCells * kCells; ++i) {
    const Cells::Mean cell = cells.mean(i % kCells, i / kCells, i % kCells + 1, i / kCells + 1);
    const float length = cell.norm();
    inputs[i] = length > 0 ? 5 * cell.dot(direction) / length - 3 : -2;
  }
  Index next = kCells * kCells;
  inputs.segment<PatchMap::kCoarseWidth>(next) = core;
  next += PatchMap::kCoarseWidth;
  constexpr float kStrip = 0.5F;  // so that their many inputs do not drown the rest
  for (const Index strip : {1, 2, 5, 6}) {
    inputs.segment<kStripWidth>(next) = kStrip * (cells.mean(strip, 2, strip + 1, 6) - core).head<kStripWidth>();
    inputs.segment<kStripWidth>(next + kStripWidth) =
        kStrip * (cells.mean(2, strip, 6, strip + 1) - core).head<kStripWidth>();
    next += 2 * kStripWidth;
  }
  const auto atBorder = [](float distance) { return 2 * std::exp(-2 * std::max(distance, 0.0F)); };
  inputs.tail<8>() << 2 * std::log(box.width() / 4 + 0.01F), 2 * std::log(box.height() / 4 + 0.01F),
      4 * fractions.centreX() - 2, 4 * fractions.centreY() - 2, atBorder(box.xmin), atBorder(box.ymin),
      atBorder(static_cast<float>(map.columns()) - box.xmax), atBorder(static_cast<float>(map.rows()) - box.ymax);
}

constexpr float kOffsetScale = 4;

/// How well it fits the nearest label, how far that one's edges are, and whether those count.
void describeFit(const Scene& scene, const Box& box, Eigen::Ref<Row> targets) {
  const Box nearest = std::ranges::max(scene.things, {}, [&](const Thing& thing) { return iouOf(thing.box, box); }).box;
  const double iou = iouOf(nearest, box);
  for (Index i = 0; i < 3; ++i) targets[i] = chanceOf(static_cast<float>((iou - kJudgedIous[i]) / 0.04));
  targets.segment<4>(3) << (nearest.xmin - box.xmin) / box.width(), (nearest.ymin - box.ymin) / box.height(),
      (nearest.xmax - box.xmax) / box.width(), (nearest.ymax - box.ymax) / box.height();
  targets.segment<4>(3) *= kOffsetScale;
  targets[7] = iou > 0.3 ? 1 : 0;
}

void slopeOfJudging(Eigen::Ref<Row> outputs, const RowView& targets) {
  for (Index i = 0; i < 3; ++i) outputs[i] = chanceOf(outputs[i]) - targets[i];
  outputs.tail<4>() = 0.5F * targets[7] * (5 * (outputs.tail<4>() - targets.segment<4>(3))).cwiseMax(-1).cwiseMin(1);
}

/// `moved`, unless that leaves next to nothing of `box`.
Box movedBy(const Box& box, const std::array<float, 4>& shares) {
  const Box moved = Box{box.xmin + shares[0] * box.width(), box.ymin + shares[1] * box.height(),
                        box.xmax + shares[2] * box.width(), box.ymax + shares[3] * box.height()}
                        .cutToImage();
  return moved.width() > 0.2F * box.width() && moved.height() > 0.2F * box.height() ? moved : box;
}

}  // namespace

Box jittered(const Box& box, float slack, Random& random) {
  return movedBy(box, {slack * random.bell(), slack * random.bell(), slack * random.bell(), slack * random.bell()});
}

Box scattered(const Box& box, Random& random) {
  const Box cut = box.cutToImage();
  const float x = random.fraction() * (1 - cut.width());
  const float y = random.fraction() * (1 - cut.height());
  return {x, y, x + cut.width(), y + cut.height()};
}

Lesson BoxJudge::lessonOn(const Sampled& image, std::span<const Proposal> proposals, std::size_t casesForLabel) {
  constexpr std::array kSlacks{0.0F, 0.03F, 0.06F, 0.12F, 0.2F, 0.25F, 0.35F};
  const Scene& scene = *image.scene;
  Random random(scene.record.value);
  std::vector<Box> boxes;
  for (const Thing& thing : scene.things) {
    for (std::size_t i = 0; i < casesForLabel; ++i) {
      const float kind = scene.isAllLabelled ? random.fraction() : 1;
      const Box box = kind < 0.15F && !proposals.empty() ? jittered(random.oneOf(proposals).box, 0.05F, random)
                      : kind < 0.3F                      ? scattered(thing.box, random)
                                                         : jittered(thing.box, random.oneOf(kSlacks), random);
      if (kind >= 0.3F || !scene.isInCrowd(box)) boxes.push_back(box);
    }
  }
  Lesson lesson{Matrix(std::ssize(boxes), kBoxInputs), Matrix(std::ssize(boxes), 8)};
  for (Index i = 0; i < std::ssize(boxes); ++i) {
    describeBox(image.map, boxes[i], lesson.inputs.row(i));
    describeFit(scene, boxes[i], lesson.targets.row(i));
  }
  return lesson;
}

Result<BoxJudge> BoxJudge::train(std::span<const Lesson* const> lessons, Job& job) {
  const Schedule schedule{.widths = {kBoxInputs, 192, 128, 7},
                          .targets = 8,
                          .slope = slopeOfJudging,
                          .steps = kSteps,
                          .rate = 0.004F,
                          .decay = 0.2F,
                          .dropout = 0.25F};
  BoxJudge judge;
  RL_ASSIGN(judge.network_, Network::train(schedule, lessons, job));
  return judge;
}

std::vector<BoxVerdict> BoxJudge::judge(const PatchMap& map, std::span<const Box> boxes) const {
  Matrix inputs(std::ssize(boxes), kBoxInputs);
  for (Index i = 0; i < inputs.rows(); ++i) describeBox(map, boxes[i], inputs.row(i));
  const Matrix outputs = network_(inputs);
  std::vector<BoxVerdict> verdicts;
  for (Index i = 0; i < outputs.rows(); ++i) {
    const Eigen::RowVector4f offsets = outputs.row(i).tail<4>() / kOffsetScale;
    verdicts.push_back({{outputs(i, 0), outputs(i, 1), outputs(i, 2)},
                        movedBy(boxes[i], {offsets[0], offsets[1], offsets[2], offsets[3]})});
  }
  return verdicts;
}

}  // namespace rl::vision
