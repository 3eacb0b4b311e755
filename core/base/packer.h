#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

namespace rl {

/// Packer and Unpacker take the same calls, so that one function can list a type's fields for both. They take plain
/// values, optionals, pairs, containers, and types with a static `fields(pack, value)`.
template <typename Direction>
class Packing {
 public:
  template <typename... Values>
  void operator()(Values&&... values) {
    (one(values), ...);
  }

 private:
  template <typename Value>
  void one(Value& value) {
    using Type = std::remove_const_t<Value>;
    auto& self = static_cast<Direction&>(*this);
    if constexpr (requires { value.has_value(); }) {
      self.optional(value);
    } else if constexpr (requires { typename Type::first_type; }) {
      self(value.first, value.second);
    } else if constexpr (std::is_trivially_copyable_v<Type>) {
      self.plain(value);
    } else if constexpr (!requires { typename Type::value_type; }) {
      Type::fields(self, value);
    } else if constexpr (std::contiguous_iterator<typename Type::iterator> &&
                         std::is_trivially_copyable_v<typename Type::value_type>) {
      self.array(value);
    } else {
      self.each(value, [&](auto& item) { one(item); });
    }
  }
};

/// Values as their bytes in memory.
class Packer : public Packing<Packer> {
 public:
  Packer() = default;
  explicit Packer(std::string start) : bytes(std::move(start)) {}

  template <typename List, typename Fields>
  void each(List&& list, Fields fields) {
    plain(list.size());
    for (auto& item : list) fields(item);
  }

  std::string bytes;

 private:
  friend Packing;

  void plain(const auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof(value)); }
  void optional(auto& value) {
    plain(static_cast<std::uint8_t>(value.has_value()));
    if (value) (*this)(*value);
  }
  template <typename List>
  void array(const List& list) {
    plain(list.size());
    bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(typename List::value_type));
  }
};

class Unpacker : public Packing<Unpacker> {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename List, typename Fields>
  void each(List& list, Fields fields) {
    if constexpr (requires { typename List::mapped_type; }) {
      eachOfSorted<std::pair<typename List::key_type, typename List::mapped_type>>(list, fields);
    } else if constexpr (requires { typename List::key_type; }) {
      eachOfSorted<typename List::key_type>(list, fields);
    } else {
      list.resize(count(1));
      for (auto& item : list) fields(item);
    }
  }

  /// Whether the bytes were just enough.
  bool fitted() const { return !overran_ && rest_.empty(); }

 private:
  friend Packing;

  void plain(auto& value) { take(&value, sizeof(value)); }
  void optional(auto& value) {
    std::uint8_t present = 0;
    plain(present);
    value.reset();
    if (present != 0) (*this)(value.emplace());
  }
  template <typename List>
  void array(List& list) {
    list.resize(count(sizeof(typename List::value_type)));
    take(list.data(), list.size() * sizeof(typename List::value_type));
  }
  template <typename Item>
  void eachOfSorted(auto& container, auto fields) {
    std::vector<Item> items;
    each(items, fields);
    container = {std::move_iterator(items.begin()), std::move_iterator(items.end())};
  }

  void take(void* target, std::size_t size) {
    overran_ = overran_ || size > rest_.size();
    if (overran_ || size == 0) return;
    std::memcpy(target, rest_.data(), size);
    rest_.remove_prefix(size);
  }
  std::size_t count(std::size_t leastBytesEach) {
    std::size_t items = 0;
    plain(items);
    overran_ = overran_ || items > rest_.size() / leastBytesEach;
    return overran_ ? 0 : items;
  }

  std::string_view rest_;
  bool overran_ = false;
};

template <typename... Values>
std::string packed(Values&&... values) {
  Packer pack;
  pack(values...);
  return std::move(pack.bytes);
}

/// For bytes that a seal vouches for.
template <typename Value>
Value unpacked(std::string_view bytes) {
  Value value{};
  Unpacker{bytes}(value);
  return value;
}

}  // namespace rl
