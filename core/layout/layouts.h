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
    if (forShard(shard) == layout) return;
    const auto index = static_cast<std::size_t>(std::ranges::find(all_, layout) - all_.begin());
    if (index == all_.size()) all_.push_back(layout);
    byShard_.resize(std::max(byShard_.size(), shard + 1));
    byShard_[shard] = index;
  }

  /// Has `change` work on the layouts of the files that are `chosen`. The others keep theirs.
  template <typename Chosen, typename Change>
  void change(std::size_t files, Chosen chosen, Change change) {
    std::vector<bool> keptByOthers(all_.size());
    std::vector<Layout> changed = all_;
    for (Layout& layout : changed) change(layout);
    for (std::size_t shard = 0; shard < files; ++shard) {
      if (!chosen(shard)) keptByOthers[indexOf(shard)] = true;
    }
    for (std::size_t i = 0; i < changed.size(); ++i) {
      if (!keptByOthers[i]) all_[i] = changed[i];
    }
    for (std::size_t shard = 0; shard < files; ++shard) {
      if (const std::size_t was = indexOf(shard); chosen(shard) && all_[was] != changed[was])
        assign(shard, changed[was]);
    }
  }

  /// The lowest id that a new class may have in any file.
  std::int64_t firstClassId() const { return std::ranges::max_element(all_, {}, &Layout::firstClassId)->firstClassId; }

  bool operator==(const Layouts&) const = default;

 private:
  std::vector<Layout> all_;
  std::vector<std::size_t> byShard_;  // files beyond its end have the main one
};

}  // namespace rl
