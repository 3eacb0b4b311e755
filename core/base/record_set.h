#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.h"

namespace rl {

/// A set of records kept as sorted runs, so that "all ten million" costs as little as "this one".
class RecordSet {
 public:
  struct Run {
    RecordId first;
    RecordId end;  ///< one past the last
    std::uint32_t size() const { return end - first; }
    bool operator==(const Run&) const = default;
  };

  RecordSet() = default;
  explicit RecordSet(RecordId only) { insert(only); }
  explicit RecordSet(Run only) { insert(only); }

  void insert(RecordId id) { insert({id, id + 1}); }
  /// Constant time when runs arrive in ascending order.
  void insert(Run run);
  void insert(const RecordSet& other);
  void erase(RecordId id) { erase(RecordSet(id)); }
  void erase(const RecordSet& other);

  /// Those that `other` holds too.
  RecordSet within(const RecordSet& other) const {
    RecordSet outside = *this;
    outside.erase(other);
    RecordSet inside = *this;
    inside.erase(outside);
    return inside;
  }

  bool contains(RecordId id) const { return intersects({id, id + 1}); }
  bool intersects(Run run) const;
  bool empty() const { return runs_.empty(); }
  std::uint64_t size() const { return size_; }
  std::span<const Run> runs() const { return runs_; }
  std::vector<RecordId> toVector() const;

  bool operator==(const RecordSet&) const = default;

  /// For a Packer or an Unpacker.
  static void fields(auto& pack, auto& set) { pack(set.runs_, set.size_); }

 private:
  std::vector<Run> runs_;
  std::uint64_t size_ = 0;
};

}  // namespace rl
