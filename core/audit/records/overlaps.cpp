#include "core/audit/records/overlaps.h"

#include <algorithm>

namespace rl {
namespace {

bool ofOneClass(const ClassRef& a, const ClassRef& b) {
  return a.name == b.name && (!a.name.empty() || a.id == b.id);
}

/// How far a side of another box can lie from this one's, along a side of `length`, if they overlap by `least`.
float reachOf(float length, float least) {
  return length * (1 / least - 1 + 1e-5F);
}

/// A k-d tree over the four sides of some boxes. Each stretch of `members` is a subtree, with its root in the middle.
class BoxTree {
 public:
  BoxTree(std::span<const Object> objects, std::span<std::size_t> members, float least)
      : objects_(objects), members_(members), least_(least), nodes_(members.size()) {
    build(0, members.size());
  }

  std::optional<std::size_t> findEarlier(std::size_t object) const { return find(object, 0, members_.size()); }

 private:
  static constexpr std::array kSides{&Box::xmin, &Box::ymin, &Box::xmax, &Box::ymax};

  struct Node {
    std::size_t side = 0;      // that divides the subtree
    std::size_t earliest = 0;  // object in it
    Box lowest;
    Box highest;
  };

  void build(std::size_t first, std::size_t end) {
    if (first == end) return;
    const auto stretch = members_.subspan(first, end - first);
    const std::size_t middle = (first + end) / 2;
    Node& node = nodes_[middle];
    node = {0, stretch[0], objects_[stretch[0]].box, objects_[stretch[0]].box};
    for (const std::size_t member : stretch) {
      node.earliest = std::min(node.earliest, member);
      for (const auto side : kSides) {
        node.lowest.*side = std::min(node.lowest.*side, objects_[member].box.*side);
        node.highest.*side = std::max(node.highest.*side, objects_[member].box.*side);
      }
    }
    const auto spread = [&](auto side) { return node.highest.*side - node.lowest.*side; };
    node.side = static_cast<std::size_t>(std::ranges::max_element(kSides, {}, spread) - kSides.begin());
    std::ranges::nth_element(stretch, stretch.begin() + std::ssize(stretch) / 2, {},
                             [&](std::size_t member) { return placeOf(member, node); });
    build(first, middle);
    build(middle + 1, end);
  }

  std::pair<float, std::size_t> placeOf(std::size_t object, const Node& node) const {
    return {objects_[object].box.*kSides[node.side], object};
  }

  bool isInReach(const Box& box, const Node& node) const {
    for (std::size_t i = 0; i < kSides.size(); ++i) {
      const float reach = reachOf(i % 2 == 0 ? box.width() : box.height(), least_);
      const float value = box.*kSides[i];
      if (value + reach < node.lowest.*kSides[i] || value - reach > node.highest.*kSides[i]) return false;
    }
    return true;
  }

  std::optional<std::size_t> find(std::size_t object, std::size_t first, std::size_t end) const {
    if (first == end) return std::nullopt;
    const std::size_t middle = (first + end) / 2;
    const Node& node = nodes_[middle];
    const Box& box = objects_[object].box;
    if (node.earliest >= object || !isInReach(box, node)) return std::nullopt;
    for (const std::size_t other : {node.earliest, members_[middle]}) {
      if (other < object && overlapOf(box, objects_[other].box) >= least_) return other;
    }
    const bool below = placeOf(object, node) < placeOf(members_[middle], node);
    const auto nearer = below ? find(object, first, middle) : find(object, middle + 1, end);
    if (nearer) return nearer;
    return below ? find(object, middle + 1, end) : find(object, first, middle);
  }

  std::span<const Object> objects_;
  std::span<std::size_t> members_;
  float least_;
  std::vector<Node> nodes_;
};

}  // namespace

float overlapOf(const Box& a, const Box& b) {
  const float width = std::min(a.xmax, b.xmax) - std::max(a.xmin, b.xmin);
  const float height = std::min(a.ymax, b.ymax) - std::max(a.ymin, b.ymin);
  if (width <= 0 || height <= 0) return 0;
  return a == b ? 1 : width * height / (a.width() * a.height() + b.width() * b.height() - width * height);
}

std::span<const Overlap> OverlapFinder::find(std::span<const Object> objects, float least) {
  constexpr std::size_t kMostPaired = 128;
  found_.clear();
  order_.clear();
  partners_.clear();
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Box& box = objects[i].box;
    if (box.isFinite() && box.width() > 0 && box.height() > 0) order_.push_back(i);
  }
  if (order_.size() <= kMostPaired) {
    compareAllPairs(objects, least);
  } else {
    search(objects, least, false);
    if (!partners_.empty()) search(objects, least, true);
  }
  for (const auto& partner : partners_) {
    if (partner) found_.push_back(*partner);
  }
  return found_;
}

void OverlapFinder::compareAllPairs(std::span<const Object> objects, float least) {
  for (auto later = order_.begin(); later != order_.end(); ++later) {
    const Object& a = objects[*later];
    const float reach = reachOf(a.box.width(), least);
    for (auto earlier = order_.begin(); earlier != later; ++earlier) {
      const Object& b = objects[*earlier];
      if (std::abs(b.box.xmin - a.box.xmin) > reach || b.step != a.step || !(overlapOf(a.box, b.box) >= least))
        continue;
      const bool sameClass = ofOneClass(a.label, b.label);
      partners_.resize(objects.size());
      if (sameClass || !partners_[*later]) partners_[*later] = {*later, *earlier, sameClass};
      if (sameClass) break;
    }
  }
}

void OverlapFinder::search(std::span<const Object> objects, float least, bool byClass) {
  const auto groupOf = [&](std::size_t i) {
    const ClassRef label = byClass ? objects[i].label : ClassRef();
    return std::tuple(objects[i].step, label.name, label.name.empty() ? label.id : std::nullopt);
  };
  std::ranges::sort(order_, {}, groupOf);
  for (auto first = order_.begin(); first != order_.end();) {
    const auto end = std::ranges::upper_bound(first, order_.end(), groupOf(*first), {}, groupOf);
    const std::span members(first, end);
    const BoxTree tree(objects, members, least);
    for (const std::size_t later : members) {
      const auto earlier = tree.findEarlier(later);
      if (!earlier) continue;
      partners_.resize(objects.size());
      partners_[later] = {later, *earlier, byClass};
    }
    first = end;
  }
}

}  // namespace rl
