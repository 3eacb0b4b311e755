#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace rl {

/// A map from numbers, whose copies share all that they have not changed. Copying takes constant time, and changing a
/// copy logarithmic time and memory. Any thread may read or copy one that nobody is changing.
template <typename Value>
class SharedTable {
 public:
  const Value* find(std::uint64_t key) const {
    const Node* node = root_.get();
    for (std::uint64_t path = key; node && node->key != key; path /= kWays) node = node->children[path % kWays].get();
    return node ? &node->value : nullptr;
  }

  Value& operator[](std::uint64_t key) {
    std::shared_ptr<Node>* link = &root_;
    for (std::uint64_t path = key;; path /= kWays) {
      if (link->use_count() != 1) *link = std::make_shared<Node>(*link ? **link : Node{.key = key});
      if ((*link)->key == key) return (*link)->value;
      link = &(*link)->children[path % kWays];
    }
  }

 private:
  static constexpr std::size_t kWays = 4;

  struct Node {
    std::uint64_t key = 0;
    Value value;
    std::array<std::shared_ptr<Node>, kWays> children;
  };

  std::shared_ptr<Node> root_;
};

}  // namespace rl
