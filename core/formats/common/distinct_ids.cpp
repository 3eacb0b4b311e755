#include "core/formats/common/distinct_ids.h"

#include <algorithm>

namespace rl {

std::size_t makeIdsDistinct(const std::vector<IdSlot>& slots) {
  // Hashes used as ids can be close to the largest number there is.
  constexpr std::int64_t kLargestToFollow = std::int64_t{1} << 62;
  std::vector<const IdSlot*> sorted;
  std::int64_t last = 0;
  for (const IdSlot& slot : slots) {
    if (!*slot.id) continue;
    sorted.push_back(&slot);
    if (**slot.id < kLargestToFollow) last = std::max(last, **slot.id);
  }
  const auto keyOf = [](const IdSlot* slot) { return std::pair(**slot->id, slot->split); };
  std::ranges::stable_sort(sorted, {}, keyOf);
  for (std::size_t i = sorted.size(); i-- > 1;) {
    if (keyOf(sorted[i]) == keyOf(sorted[i - 1])) sorted[i]->id->reset();
  }
  std::size_t given = 0;
  for (const IdSlot& slot : slots) {
    if (*slot.id) continue;
    *slot.id = ++last;
    ++given;
  }
  return given;
}

}  // namespace rl
