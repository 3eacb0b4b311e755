#include "core/vision/fit/sample.h"

#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/vision/fit/network.h"

namespace rl::vision {
namespace {

/// For each image, the first of those that must stay with it. Frames from a fixed camera can form one long chain, so
/// only what is all but the same picture may make a group too large to deal out evenly.
std::vector<std::uint32_t> groupNearCopies(const Matrix& looks) {
  constexpr float kAlike = 0.75F;
  constexpr float kSame = 0.97F;
  const auto count = static_cast<std::uint32_t>(looks.rows());
  std::vector<std::tuple<float, std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t i = 1; i < count; ++i) {
    const Row cosines = times(looks.row(i), looks.topRows(i), Transposed::Second);
    for (std::uint32_t j = 0; j < i; ++j) {
      if (cosines[j] >= kAlike) pairs.emplace_back(cosines[j], i, j);
    }
  }
  std::ranges::sort(pairs, std::greater());
  std::vector<std::uint32_t> groups(count);
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<std::size_t> sizes(count, 1);
  DisjointSets sets(groups);
  for (const auto& [cosine, one, other] : pairs) {
    const std::size_t joined = sizes[sets.find(one)] + sizes[sets.find(other)];
    if (sets.find(one) == sets.find(other) || (cosine < kSame && joined > std::max<std::size_t>(count / kParts, 4)))
      continue;
    sets.unite(one, other);
    sizes[sets.find(one)] = joined;
  }
  for (std::uint32_t& group : groups) group = sets.find(group);
  return groups;
}

}  // namespace

std::vector<std::size_t> orderForSampling(const Scenes& scenes) {
  std::vector<std::size_t> order(scenes.all.size());
  std::iota(order.begin(), order.end(), 0);
  Random random(1);
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);

  // An image's turn is its earliest among the images of its split, or of any of its classes.
  std::vector<std::size_t> turns(order.size());
  std::vector<std::size_t> ofClass(scenes.classes.size());
  std::map<std::string, std::size_t> ofSplit;
  for (const std::size_t index : order) {
    const Scene& scene = scenes.all[index];
    std::set<std::uint32_t> classes;
    for (const Thing& thing : scene.things) classes.insert(thing.classIndex);
    turns[index] = classes.empty() ? order.size() : ofSplit[scenes.splitOf(scene)]++;
    for (const std::uint32_t each : classes) turns[index] = std::min(turns[index], ofClass[each]++);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return turns[index]; });
  return order;
}

std::size_t sampleSizeFor(const Framing& framing) {
  constexpr std::size_t kPatches = 400'000;
  constexpr std::size_t kWholeImages = 4000;
  return framing.keepsPatches ? kPatches / static_cast<std::size_t>(framing.side * framing.side) : kWholeImages;
}

Matrix drawPatches(std::span<const Scene* const> scenes, std::span<const Features> features) {
  Matrix patches(20'000, features.front().levels.cols());
  Random random(1);
  for (Index i = 0; i < patches.rows(); ++i) {
    const std::size_t image = i % scenes.size();
    const bool inBox = random.below(2) == 0 && !scenes[image]->things.empty();
    const Box box = inBox ? random.oneOf(scenes[image]->things).box.cutToImage() : kWholeImage;
    const auto within = [&](float from, float to, int count) {
      return std::min<Index>(static_cast<Index>(std::lerp(from, to, random.fraction()) * static_cast<float>(count)),
                             count - 1);
    };
    const QSize grid = features[image].grid;
    const Index row = within(box.ymin, box.ymax, grid.height());
    patches.row(i) = features[image].patch(row * grid.width() + within(box.xmin, box.xmax, grid.width()));
  }
  return patches;
}

Parts::Parts(std::span<Sampled> sample)
    : looks_(std::ssize(sample), sample.front().whole.size()), parts_(sample.size()) {
  for (Index i = 0; i < looks_.rows(); ++i) looks_.row(i) = sample[i].whole;
  mean_ = looks_.colwise().mean();  // without it, all frames from one camera would look the same
  looks_.rowwise() -= mean_;
  normaliseRows(looks_);

  const std::vector<std::uint32_t> groups = groupNearCopies(looks_);
  std::vector<std::vector<std::size_t>> members(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) members[groups[i]].push_back(i);
  std::ranges::stable_sort(members, std::greater(), &std::vector<std::size_t>::size);
  std::array<std::size_t, kParts> loads{};
  for (const std::vector<std::size_t>& group : members) {
    const auto lightest = static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin());
    loads[lightest] += group.size();
    for (const std::size_t i : group) parts_[i] = sample[i].part = lightest;
  }
}

std::size_t Parts::of(const Row& whole) const {
  Index nearest = 0;
  times(whole - mean_, looks_, Transposed::Second).row(0).maxCoeff(&nearest);
  return parts_[nearest];
}

}  // namespace rl::vision
