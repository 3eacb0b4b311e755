#include "core/audit/overlaps.h"

#include <algorithm>

namespace rl {

float overlapOf(const Box& a, const Box& b) {
  const float width = std::min(a.xmax, b.xmax) - std::max(a.xmin, b.xmin);
  const float height = std::min(a.ymax, b.ymax) - std::max(a.ymin, b.ymin);
  if (width <= 0 || height <= 0) return 0;
  return a == b ? 1 : width * height / (a.width() * a.height() + b.width() * b.height() - width * height);
}

std::span<const Overlap> OverlapFinder::find(std::span<const Object> objects, float least) {
  constexpr std::size_t kMostUnsorted = 32;
  found_.clear();
  order_.clear();
  partners_.clear();
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].box.isFinite()) order_.push_back(i);
  }
  const bool sorted = order_.size() > kMostUnsorted;
  if (sorted)
    std::ranges::stable_sort(order_, {},
                             [&](std::size_t i) { return std::pair(objects[i].step, objects[i].box.xmin); });
  for (auto first = order_.begin(); first != order_.end(); ++first) {
    const Object& a = objects[*first];
    // Whatever coincides with an exact copy was found from the original, so a thousand copies take linear time.
    if (!partners_.empty() && partners_[*first] && partners_[*first]->sameClass &&
        objects[partners_[*first]->earlier].box == a.box)
      continue;
    const float reach = a.box.width() * (1 / least - 1);
    for (auto second = first + 1; second != order_.end(); ++second) {
      const Object& b = objects[*second];
      if (b.step != a.step || std::abs(b.box.xmin - a.box.xmin) > reach) {
        if (sorted) break;
      } else if (overlapOf(a.box, b.box) >= least) {
        note(objects, *first, *second);
      }
    }
  }
  for (const auto& partner : partners_) {
    if (partner) found_.push_back(*partner);
  }
  return found_;
}

void OverlapFinder::note(std::span<const Object> objects, std::size_t a, std::size_t b) {
  const ClassRef& ours = objects[a].label;
  const ClassRef& theirs = objects[b].label;
  const Overlap overlap{std::max(a, b), std::min(a, b),
                        ours.name == theirs.name && (!ours.name.empty() || ours.id == theirs.id)};
  const auto merit = [&](const Overlap& each) {
    return std::pair(each.sameClass, objects[each.earlier].box == objects[each.later].box);
  };
  partners_.resize(objects.size());
  std::optional<Overlap>& known = partners_[overlap.later];
  if (!known || merit(overlap) > merit(*known)) known = overlap;
}

}  // namespace rl
