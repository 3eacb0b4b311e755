#pragma once

#include <array>
#include <functional>
#include <memory>

namespace rl {

/// A map whose copies share all that they have not changed. Copying takes constant time, and changing a copy
/// logarithmic time and memory. Any thread may read or copy one that nobody is changing. Keys are given as `Lookup`.
template <typename Key, typename Value, typename Lookup = Key>
class SharedTable {
 public:
  const Value* find(Lookup key) const {
    const Node* node = root_.get();
    for (std::size_t path = std::hash<Lookup>()(key); node && node->key != key; path /= kWays)
      node = node->children[path % kWays].get();
    return node ? &node->value : nullptr;
  }

  Value& operator[](Lookup key) {
    std::shared_ptr<Node>* link = &root_;
    for (std::size_t path = std::hash<Lookup>()(key);; path /= kWays) {
      if (link->use_count() != 1) *link = std::make_shared<Node>(*link ? **link : Node{.key = Key(key)});
      if ((*link)->key == key) return (*link)->value;
      link = &(*link)->children[path % kWays];
    }
  }

 private:
  static constexpr std::size_t kWays = 4;

  struct Node {
    Key key;
    Value value;
    std::array<std::shared_ptr<Node>, kWays> children;
  };

  std::shared_ptr<Node> root_;
};

}  // namespace rl
