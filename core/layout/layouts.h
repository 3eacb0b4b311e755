#pragma once

#include <span>

#include "core/layout/layout.h"

namespace rl {

/// The layout of each file of a dataset. Files from one writer share one, and most datasets have no other.
class Layouts {
 public:
  Layouts(Layout forAll = {}) : all_{std::move(forAll)} {}

  const Layout& forShard(std::size_t shard) const { return all_[indexOf(shard)]; }
  /// For what must be one for the whole dataset, such as an audit's profile. Never read a record by it.
  const Layout& main() const { return all_.front(); }
  /// The main one first.
  std::span<const Layout> all() const { return all_; }
  std::span<Layout> all() { return all_; }
  /// Into all().
  std::size_t indexOf(std::size_t shard) const { return shard < byShard_.size() ? byShard_[shard] : 0; }

  template <typename Test>
  bool any(Test test) const {
    return std::ranges::any_of(all_, test);
  }

  void assign(std::size_t shard, const Layout& layout) {
    const auto index = static_cast<std::size_t>(std::ranges::find(all_, layout) - all_.begin());
    if (index == indexOf(shard)) return;
    if (index == all_.size()) all_.push_back(layout);
    byShard_.resize(std::max(byShard_.size(), shard + 1));
    byShard_[shard] = index;
  }

  bool operator==(const Layouts&) const = default;

 private:
  std::vector<Layout> all_;
  std::vector<std::size_t> byShard_;  // files beyond its end have the main one
};

}  // namespace rl
