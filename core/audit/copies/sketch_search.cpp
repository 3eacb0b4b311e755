#include <algorithm>
#include <numeric>

#include "core/audit/copies/copy_finder.h"

// Frames from a fixed camera differ only in a few cells, so no hash of the whole picture tells them apart. Instead,
// each is compared with those that are most like it in the cells where it is least like the others.
namespace rl {
namespace {

constexpr std::size_t kNearestKept = 3;
constexpr std::size_t kTellingCells = 3;
constexpr std::size_t kNeighboursEachWay = 256;

/// How many sketches have each level in each cell.
class LevelCounts {
 public:
  explicit LevelCounts(std::span<const Sketch* const> sketches) : below_(Sketch::kCells) {
    for (const Sketch* sketch : sketches) {
      for (std::size_t cell = 0; cell < Sketch::kCells; ++cell) ++below_[cell][sketch->levels[cell] + 1U];
    }
    for (auto& counts : below_) std::partial_sum(counts.begin(), counts.end(), counts.begin());
  }

  std::array<std::size_t, kTellingCells> tellingCells(const Sketch& sketch) const {
    const int reach = 6 + sketch.coarseness();
    std::array<std::pair<std::uint64_t, std::size_t>, Sketch::kCells> crowds;
    for (std::size_t cell = 0; cell < Sketch::kCells; ++cell) {
      const int level = sketch.levels[cell];
      crowds[cell] = {near(cell, level, reach) + near(cell, level, reach / 2) + near(cell, level, reach / 4), cell};
    }
    std::ranges::partial_sort(crowds, crowds.begin() + kTellingCells);
    std::array<std::size_t, kTellingCells> cells{};
    for (std::size_t i = 0; i < kTellingCells; ++i) cells[i] = crowds[i].second;
    return cells;
  }

  /// The sketches by their level in one cell.
  std::vector<std::size_t> sortBy(std::size_t cell, std::span<const Sketch* const> sketches) const {
    auto next = below_[cell];
    std::vector<std::size_t> order(sketches.size());
    for (std::size_t i = 0; i < sketches.size(); ++i) order[next[sketches[i]->levels[cell]]++] = i;
    return order;
  }

 private:
  std::uint64_t near(std::size_t cell, int level, int reach) const {
    return below_[cell][static_cast<std::size_t>(std::min(level + reach + 1, 256))] -
           below_[cell][static_cast<std::size_t>(std::max(level - reach, 0))];
  }

  std::vector<std::array<std::uint32_t, 257>> below_;
};

class NearestSketches {
 public:
  NearestSketches(std::span<const Sketch* const> sketches, const std::function<bool(std::size_t, std::size_t)>& mayPair)
      : sketches_(sketches), mayPair_(mayPair), nearest_(sketches.size()) {}

  void compare(std::size_t one, std::size_t other) {
    const auto [earlier, later] = std::minmax(one, other);
    if (earlier == later || !mayPair_(later, earlier)) return;
    const auto distance = distanceIfAlike(*sketches_[later], *sketches_[earlier]);
    if (!distance) return;
    auto& nearest = nearest_[later];
    const std::pair entry(*distance, earlier);
    const auto place = std::ranges::lower_bound(nearest, entry);
    if (place != nearest.end() && *place == entry) return;
    nearest.insert(place, entry);
    if (nearest.size() > kNearestKept) nearest.pop_back();
  }

  Result<> compareAll(const Job& job) {
    for (std::size_t later = 0; later < sketches_.size(); ++later) {
      if (job.stopRequested()) return cancelled();
      for (std::size_t earlier = 0; earlier < later; ++earlier) compare(later, earlier);
    }
    return {};
  }

  Result<> compareInTellingCells(const Job& job) {
    const LevelCounts counts(sketches_);
    std::vector<std::vector<std::size_t>> toldBy(Sketch::kCells);
    for (std::size_t i = 0; i < sketches_.size(); ++i) {
      for (const std::size_t cell : counts.tellingCells(*sketches_[i])) toldBy[cell].push_back(i);
    }
    for (std::size_t cell = 0; cell < Sketch::kCells; ++cell) {
      if (toldBy[cell].empty()) continue;
      const std::vector<std::size_t> order = counts.sortBy(cell, sketches_);
      const auto rankOf = [&](std::size_t i) { return std::pair(sketches_[i]->levels[cell], i); };
      for (const std::size_t i : toldBy[cell]) {
        if (job.stopRequested()) return cancelled();
        const auto at =
            static_cast<std::size_t>(std::ranges::lower_bound(order, rankOf(i), {}, rankOf) - order.begin());
        const std::size_t end = std::min(order.size(), at + kNeighboursEachWay);
        for (std::size_t other = at - std::min(at, kNeighboursEachWay); other < end; ++other) compare(i, order[other]);
      }
    }
    return {};
  }

  std::vector<std::vector<std::size_t>> found() const {
    std::vector<std::vector<std::size_t>> found(nearest_.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (const auto& [distance, earlier] : nearest_[i]) found[i].push_back(earlier);
    }
    return found;
  }

 private:
  std::span<const Sketch* const> sketches_;
  const std::function<bool(std::size_t, std::size_t)>& mayPair_;
  std::vector<std::vector<std::pair<std::uint32_t, std::size_t>>> nearest_;
};

}  // namespace

Result<std::vector<std::vector<std::size_t>>> nearestEarlierSketches(
    std::span<const Sketch* const> sketches, const std::function<bool(std::size_t, std::size_t)>& mayPair,
    const Job& job) {
  NearestSketches nearest(sketches, mayPair);
  const bool few = sketches.size() <= kTellingCells * kNeighboursEachWay * 2;
  RL_TRY(few ? nearest.compareAll(job) : nearest.compareInTellingCells(job));
  return nearest.found();
}

}  // namespace rl
