#include "core/vision/fit/object_finder.h"

#include <numeric>

namespace rl::vision {
namespace {

constexpr Index kOwnWidth = 128;
constexpr Index kNeighbourWidth = 24;
constexpr std::array<Index, 5> kReaches{1, 2, 3, 5, 8};
constexpr Index kPatchInputs = kOwnWidth + 8 * (kNeighbourWidth + Index{kReaches.size()}) + 2;

/// The patch, its neighbours, and how like it the patches are in each direction, which shows where its object ends.
void describePatch(const PatchMap& map, Index column, Index row, Eigen::Ref<Row> inputs) {
  const Index own = row * map.columns() + column;
  inputs.head<kOwnWidth>() = map.patches().row(own).head<kOwnWidth>();
  Index next = kOwnWidth;
  for (const auto& [right, down] : {std::pair(-1, -1), {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}) {
    for (const Index reach : kReaches) {
      const Index x = column + reach * right;
      const Index y = row + reach * down;
      const Index other =
          std::clamp<Index>(y, 0, map.rows() - 1) * map.columns() + std::clamp<Index>(x, 0, map.columns() - 1);
      inputs[next++] = other == y * map.columns() + x ? 4 * map.likeness(own, other) - 2 : -3;
      if (reach > 1) continue;
      inputs.segment<kNeighbourWidth>(next) = 0.5F * map.patches().row(other).head<kNeighbourWidth>();
      next += kNeighbourWidth;
    }
  }
  const Box place = map.inFractions({static_cast<float>(column), static_cast<float>(row)});
  inputs.tail<2>() << 4 * place.xmin - 2, 4 * place.ymin - 2;
}

/// The centrality of the patch, and the distances to the edges of the box in which that is highest.
void describeTarget(const Sampled& image, Index column, Index row, Eigen::Ref<Row> targets) {
  const float x = static_cast<float>(column) + 0.5F;
  const float y = static_cast<float>(row) + 0.5F;
  Box nearest;
  targets[0] = 0;
  for (const Thing& thing : image.scene->things) {
    const Box box = image.map.inPatches(thing.box);
    const float central = centrality(box, column, row);
    if (central <= targets[0]) continue;
    targets[0] = central;
    nearest = box;
  }
  targets.segment<4>(1) << std::asinh(x - nearest.xmin), std::asinh(y - nearest.ymin), std::asinh(nearest.xmax - x),
      std::asinh(nearest.ymax - y);
  const bool mayLackBox = !image.scene->isAllLabelled ||
                          image.scene->isInCrowd(image.map.inFractions({x - 0.5F, y - 0.5F, x + 0.5F, y + 0.5F}));
  targets[5] = targets[0] < 0.1F && mayLackBox ? 0 : 1;
}

void slopeOfFinding(Eigen::Ref<Row> outputs, const RowView& targets) {
  outputs[0] = targets[5] * (chanceOf(outputs[0]) - targets[0]);
  const float weight = targets[0] > 0.15F ? targets[0] : 0;
  outputs.tail<4>() = weight * (8 * (outputs.tail<4>() - targets.segment<4>(1))).cwiseMax(-1).cwiseMin(1);
}

}  // namespace

Result<ObjectFinder> ObjectFinder::train(std::span<const Sampled* const> images, Job& job) {
  std::vector<std::pair<const Sampled*, Box>> objects;
  for (const Sampled* image : images) {
    for (const Thing& thing : image->scene->things) objects.emplace_back(image, image->map.inPatches(thing.box));
  }
  // Most cases are around objects, each as often as any other whatever its size. The rest are anywhere.
  const auto draw = [&](Random& random, const Eigen::Ref<Row>& inputs, const Eigen::Ref<Row>& targets) {
    const Sampled* image = random.oneOf(images);
    auto column = static_cast<Index>(random.below(image->map.columns()));
    auto row = static_cast<Index>(random.below(image->map.rows()));
    if (random.fraction() < 0.65F) {
      const auto& [owner, box] = random.oneOf(objects);
      const auto around = [&](float centre, float side, Index count) {
        return std::clamp<Index>(static_cast<Index>(centre + random.bell() * std::max(side / 4, 0.6F)), 0, count - 1);
      };
      image = owner;
      column = around(box.centreX(), box.width(), image->map.columns());
      row = around(box.centreY(), box.height(), image->map.rows());
    }
    describePatch(image->map, column, row, inputs);
    describeTarget(*image, column, row, targets);
  };
  const Schedule schedule{.widths = {kPatchInputs, 192, 128, 5},
                          .targets = 6,
                          .slope = slopeOfFinding,
                          .steps = kSteps,
                          .rate = 0.004F,
                          .decay = 0.2F,
                          .dropout = 0.1F};
  ObjectFinder finder;
  RL_ASSIGN(finder.network_, Network::train(schedule, draw, job));
  return finder;
}

std::vector<Proposal> ObjectFinder::propose(const PatchMap& map, std::size_t most) const {
  constexpr float kWeakest = -2;
  constexpr double kSameIou = 0.55;
  Matrix inputs(map.size(), kPatchInputs);
  for (Index i = 0; i < map.size(); ++i) describePatch(map, i % map.columns(), i / map.columns(), inputs.row(i));
  const Matrix outputs = network_(inputs);
  std::vector<Proposal> votes;
  for (Index i = 0; i < map.size(); ++i) {
    const Index row = i / map.columns();
    const float x = static_cast<float>(i % map.columns()) + 0.5F;
    const float y = static_cast<float>(row) + 0.5F;
    const auto reach = [&](Index side) { return std::sinh(std::clamp(outputs(i, 1 + side), -1.0F, 6.0F)); };
    const Box box = map.inFractions({x - reach(0), y - reach(1), x + reach(2), y + reach(3)}).cutToImage();
    if (outputs(i, 0) > kWeakest && std::min(box.width(), box.height()) > 1e-3F) votes.push_back({box, outputs(i, 0)});
  }
  std::ranges::stable_sort(votes, std::greater(), &Proposal::strength);

  std::vector<Proposal> proposals;
  while (!votes.empty() && proposals.size() < most) {
    const Proposal strongest = votes.front();
    Eigen::Vector4f sum = Eigen::Vector4f::Zero();
    float weights = 0;
    std::erase_if(votes, [&](const Proposal& vote) {
      if (iouOf(vote.box, strongest.box) < kSameIou) return false;
      const float weight = chanceOf(vote.strength) * chanceOf(vote.strength);
      sum += weight * Eigen::Vector4f(vote.box.xmin, vote.box.ymin, vote.box.xmax, vote.box.ymax);
      weights += weight;
      return true;
    });
    sum /= weights;
    proposals.push_back({{sum[0], sum[1], sum[2], sum[3]}, strongest.strength});
  }
  return proposals;
}

}  // namespace rl::vision
