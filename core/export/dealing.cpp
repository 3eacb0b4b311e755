#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "core/export/splitting.h"

namespace rl {
namespace {

// By how much a part may miss its share of the records or of the boxes.
constexpr double kAimedExcess = 0.01;
constexpr double kAcceptedExcess = 0.025;

class Dealer {
 public:
  Dealer(std::vector<SplitGroup>& groups, std::span<const std::uint32_t> order, std::span<const double> shares,
         std::uint64_t seed)
      : groups_(groups), order_(order), shares_(shares), random_(seed) {
    for (const SplitGroup& group : groups) add(all_, group, 1);
  }

  /// Class by class, each group goes to the part that is furthest behind its share. Any stretch of such a walk is
  /// divided in the right shares to within a group, and so are each class and the whole. Large groups go first and only
  /// where they fit, so that the small ones can make up for them.
  void deal(bool largeAtRandom) {
    held_.assign(shares_.size(), {});
    for (const bool large : {true, false}) {
      std::vector<double> wanted;
      double sum = 0;
      for (std::size_t part = 0; part < shares_.size(); ++part)
        sum += wanted.emplace_back(std::max(1e-9, -recordExcess(part)));
      std::vector<double> owed(shares_.size());
      for (const std::uint32_t number : order_) {
        SplitGroup& group = groups_[number];
        if (isLarge(group) != large) continue;
        for (std::size_t part = 0; part < owed.size(); ++part) owed[part] += wanted[part] / sum * group.records;
        group.part = static_cast<std::uint32_t>(std::ranges::max_element(owed) - owed.begin());
        if (large && largeAtRandom) group.part = static_cast<std::uint32_t>(below(shares_.size()));
        if (large && excessWith(group, group.part) > kAimedExcess) group.part = roomiestPart(group);
        owed[group.part] -= group.records;
        add(held_[group.part], group, 1);
      }
    }
  }

  /// Evens out the boxes by exchanging groups of one class, which leaves the classes divided as they were.
  void exchangeWithinClasses() {
    const auto classOf = [&](std::uint32_t number) { return groups_[number].rarestClass; };
    for (std::size_t trial = 0; trial < trials() && worstExcess() > kAimedExcess; ++trial) {
      const std::uint32_t one = order_[below(order_.size())];
      const auto kin = std::ranges::equal_range(order_, classOf(one), std::greater(), classOf);
      const std::uint32_t other = kin.begin()[static_cast<std::ptrdiff_t>(below(kin.size()))];
      tryMoves(std::array{Move{one, groups_[other].part}, Move{other, groups_[one].part}});
    }
  }

  /// Where the groups are too few or too unequal for that, moves a few of any class at a time. No part is emptied, and
  /// the largest keeps some of each class.
  void moveFreely() {
    constexpr std::size_t kMostAtOnce = 4;
    const auto largest = static_cast<std::uint32_t>(std::ranges::max_element(shares_) - shares_.begin());
    std::map<std::uint32_t, int> inLargest;
    for (const SplitGroup& group : groups_) inLargest[group.rarestClass] += int{group.part == largest};
    std::vector<Move> moves;
    for (std::size_t trial = 0; trial < trials() && !isAcceptable(); ++trial) {
      moves.resize(1 + below(kMostAtOnce));
      for (Move& move : moves) move = {order_[below(order_.size())], static_cast<std::uint32_t>(below(shares_.size()))};
      std::ranges::sort(moves);
      moves.erase(std::ranges::unique(moves, {}, &Move::first).begin(), moves.end());
      std::map<std::uint32_t, int> gains;
      for (const auto& [number, part] : moves)
        gains[groups_[number].rarestClass] += int{part == largest} - int{groups_[number].part == largest};
      const auto keepsClass = [&](const auto& gain) {
        return gain.second >= 0 || inLargest[gain.first] + gain.second > 0;
      };
      if (!std::ranges::all_of(gains, keepsClass) || !tryMoves(moves)) continue;
      for (const auto& [rank, gain] : gains) inLargest[rank] += gain;
    }
  }

  bool isAcceptable() const { return worstExcess() <= kAcceptedExcess; }

  /// Lower is better. Fourth powers, so that the worst excess counts most.
  std::pair<std::ptrdiff_t, double> badness() const {
    const auto fourth = [](double value) { return value * value * value * value; };
    double sum = 0;
    for (std::size_t part = 0; part < shares_.size(); ++part)
      sum += fourth(recordExcess(part)) + fourth(boxExcess(part));
    return {std::ranges::count(held_, 0, &Amount::records), sum};
  }

 private:
  using Move = std::pair<std::uint32_t, std::uint32_t>;  // a group, and the part that it goes to
  struct Amount {
    double records = 0;
    double boxes = 0;
  };

  static void add(Amount& amount, const SplitGroup& group, double times) {
    amount.records += times * group.records;
    amount.boxes += times * static_cast<double>(group.boxes);
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t trials() const { return std::min<std::size_t>(300 * groups_.size(), 30'000) + 10 * groups_.size(); }

  double recordExcess(std::size_t part) const { return held_[part].records / all_.records - shares_[part]; }
  double boxExcess(std::size_t part) const {
    return all_.boxes == 0 ? 0 : held_[part].boxes / all_.boxes - shares_[part];
  }
  double worstExcess() const {
    double worst = 0;
    for (std::size_t part = 0; part < shares_.size(); ++part)
      worst = std::max({worst, std::abs(recordExcess(part)), std::abs(boxExcess(part))});
    return worst;
  }

  Amount shareOf(const SplitGroup& group) const {
    return {group.records / all_.records, static_cast<double>(group.boxes) / std::max(all_.boxes, 1.0)};
  }
  bool isLarge(const SplitGroup& group) const {
    return group.records > 1 && std::max(shareOf(group).records, shareOf(group).boxes) > 0.05;
  }
  double excessWith(const SplitGroup& group, std::size_t part) const {
    return std::max(recordExcess(part) + shareOf(group).records, boxExcess(part) + shareOf(group).boxes);
  }
  std::uint32_t roomiestPart(const SplitGroup& group) const {
    std::uint32_t roomiest = 0;
    for (std::uint32_t part = 1; part < shares_.size(); ++part) {
      if (excessWith(group, part) < excessWith(group, roomiest)) roomiest = part;
    }
    return roomiest;
  }

  /// Returns where it was.
  std::uint32_t place(std::uint32_t number, std::uint32_t part) {
    SplitGroup& group = groups_[number];
    add(held_[group.part], group, -1);
    add(held_[part], group, 1);
    return std::exchange(group.part, part);
  }

  /// Makes the moves if that brings the parts nearer to their shares.
  bool tryMoves(std::span<const Move> moves) {
    const auto before = badness();
    undo_.clear();
    for (const auto& [number, part] : moves) undo_.emplace_back(number, place(number, part));
    if (badness() < before) return true;
    for (auto move = undo_.rbegin(); move != undo_.rend(); ++move) place(move->first, move->second);
    return false;
  }

  std::vector<SplitGroup>& groups_;
  std::span<const std::uint32_t> order_;
  std::span<const double> shares_;
  Amount all_;
  std::vector<Amount> held_;
  std::vector<Move> undo_;
  std::mt19937_64 random_;
};

}  // namespace

void dealGroups(std::vector<SplitGroup>& groups, std::span<const std::uint32_t> order, std::span<const double> shares,
                std::uint64_t seed) {
  if (groups.empty()) return;
  Dealer dealer(groups, order, shares, seed);
  // A few moves cannot undo a bad place for the large groups, so other places are tried while that is cheap.
  const std::size_t attempts = groups.size() < 20'000 ? 16 : 2;
  std::vector<SplitGroup> best;
  std::pair<std::ptrdiff_t, double> leastBadness;
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    dealer.deal(attempt > 0);
    dealer.exchangeWithinClasses();
    dealer.moveFreely();
    if (dealer.isAcceptable()) return;
    if (attempt > 0 && dealer.badness() >= leastBadness) continue;
    best = groups;
    leastBadness = dealer.badness();
  }
  groups = std::move(best);
}

}  // namespace rl
