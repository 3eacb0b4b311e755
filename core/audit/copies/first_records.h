#pragma once

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/base/ids.h"

namespace rl {

/// The first record that was shown with each key. An open table, since a node for each of a million keys would take
/// longer than all other checks together.
class FirstRecords {
 public:
  explicit FirstRecords(std::size_t expectedKeys = 0) : slots_(expectedKeys * 4 / 3 + 16) {}

  /// `record` itself, if the key is new.
  RecordId operator()(std::uint64_t key, RecordId record) {
    if (keys_ * 5 > slots_.size() * 4) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
        if (slot.first != kNone) slotOf(std::bit_cast<std::uint64_t>(slot.key)) = slot;
      }
    }
    Slot& slot = slotOf(key);
    if (slot.first != kNone) return slot.first;
    slot = {std::bit_cast<Halves>(key), record};
    ++keys_;
    return record;
  }

  /// A hint that `key` comes soon. A large table is far slower to reach than to search.
  void expect(std::uint64_t key) const { __builtin_prefetch(&slots_[homeOf(key)]); }

 private:
  static constexpr RecordId kNone{~0U};
  using Halves = std::array<std::uint32_t, 2>;  // of a key, which whole would have each slot padded
  struct Slot {
    Halves key{};
    RecordId first = kNone;
  };

  std::size_t homeOf(std::uint64_t key) const { return (key * 0x9e3779b97f4a7c15 >> 33) * slots_.size() >> 31; }
  Slot& slotOf(std::uint64_t key) {
    std::size_t at = homeOf(key);
    while (slots_[at].first != kNone && std::bit_cast<std::uint64_t>(slots_[at].key) != key)
      at = at + 1 == slots_.size() ? 0 : at + 1;
    return slots_[at];
  }

  std::vector<Slot> slots_;
  std::size_t keys_ = 0;
};

}  // namespace rl
