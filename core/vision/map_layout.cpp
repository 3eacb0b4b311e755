#include "core/vision/looks.h"

namespace rl::vision {
namespace {

using Neighbours = std::vector<std::vector<Looks::Neighbour>>;

/// As in UMAP: neighbours pull each other together, and points chosen at random push each other apart. Only every
/// `step`th item takes part.
Result<> settle(std::vector<Eigen::Vector2f>& places, const Neighbours& neighbours, Index step, Job& job) {
  constexpr int kRounds = 200;
  constexpr int kPushes = 4;
  constexpr float kElbowRoom = 4;  // near neighbours pull little, or their dots would hide each other
  const std::size_t anchors = (places.size() + step - 1) / step;
  Random random(1);
  job.beginStage("Laying out the map", kRounds);
  for (int round = 0; round < kRounds; ++round, job.advance(1)) {
    if (job.stopRequested()) return cancelled();
    const float rate = 0.5F * (1 - static_cast<float>(round) / kRounds);
    for (std::size_t i = 0; i < places.size(); i += step) {
      for (const Looks::Neighbour& neighbour : neighbours[i]) {
        const Eigen::Vector2f apart = places[i] - places[neighbour.index];
        const Eigen::Vector2f pull =
            rate * apart * apart.squaredNorm() / ((kElbowRoom + apart.squaredNorm()) * (1 + apart.squaredNorm()));
        places[i] -= pull;
        places[neighbour.index] += pull;
        for (int push = 0; push < kPushes; ++push) {
          const Eigen::Vector2f away = places[i] - places[random.below(anchors) * step];
          places[i] += rate * away / ((0.03F + away.squaredNorm()) * (1 + away.squaredNorm()));
        }
      }
    }
  }
  return {};
}

}  // namespace

Result<std::vector<MapPoint>> layOutMap(const Sight& sight, bool ofObjects, Job& job) {
  constexpr Index kMostAnchors = 6000;
  const Looks looks(sight, ofObjects);
  if (looks.size() == 0) return std::vector<MapPoint>();
  const Index step = (looks.size() + kMostAnchors - 1) / kMostAnchors;
  RL_ASSIGN(const Neighbours neighbours, looks.neighbours(12, step, job));

  const Matrix anchors = looks.rows(0, (looks.size() + step - 1) / step, step);
  const PrincipalAxes principal(anchors, 2);
  const Matrix start =
      times(anchors, principal.axes, Transposed::Second) * (4 / std::sqrt(principal.variances[0] + 1e-9F));
  std::vector<Eigen::Vector2f> places(looks.size());
  Random random(1);
  const auto nudge = [&] { return Eigen::Vector2f{0.1F * random.bell(), 0.1F * random.bell()}; };
  for (Index i = 0; i < start.rows(); ++i) places[i * step] = start.row(i).transpose() + nudge();
  RL_TRY(settle(places, neighbours, step, job));

  Eigen::Vector2f lowest = places.front();
  Eigen::Vector2f highest = lowest;
  for (Index i = 0; i < looks.size(); ++i) {
    if (i % step != 0) places[i] = places[neighbours[i].front().index] + nudge();
    lowest = lowest.cwiseMin(places[i]);
    highest = highest.cwiseMax(places[i]);
  }
  std::vector<MapPoint> points;
  for (Index i = 0; i < looks.size(); ++i) {
    const Eigen::Array2f place =
        (places[i] - (lowest + highest) / 2).array() / (highest - lowest).array().max(1e-3F) + 0.5F;
    points.push_back({looks[i], {place.x(), place.y()}});
  }
  return points;
}

}  // namespace rl::vision
