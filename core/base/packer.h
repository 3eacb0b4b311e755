#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rl {

/// Values as their bytes in memory. Packer and Unpacker take the same calls, so that one function
/// can list a type's fields for both.
class Packer {
 public:
  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  void operator()(const Value& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  template <typename Value>
  void operator()(const std::optional<Value>& value) {
    (*this)(static_cast<std::uint8_t>(value.has_value()));
    if (value) (*this)(*value);
  }
  template <typename List>
    requires std::is_trivially_copyable_v<typename List::value_type> && (!std::is_trivially_copyable_v<List>)
  void operator()(const List& list) {
    (*this)(list.size());
    bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(typename List::value_type));
  }
  template <typename List, typename Fields>
  void each(const List& list, Fields fields) {
    (*this)(list.size());
    for (const auto& item : list) fields(item);
  }

  std::string bytes;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  void operator()(Value& value) {
    take(&value, sizeof(value));
  }
  template <typename Value>
  void operator()(std::optional<Value>& value) {
    std::uint8_t present = 0;
    (*this)(present);
    value.reset();
    if (present != 0) (*this)(value.emplace());
  }
  template <typename List>
    requires std::is_trivially_copyable_v<typename List::value_type> && (!std::is_trivially_copyable_v<List>)
  void operator()(List& list) {
    list.resize(count(sizeof(typename List::value_type)));
    take(list.data(), list.size() * sizeof(typename List::value_type));
  }
  template <typename List, typename Fields>
  void each(List& list, Fields fields) {
    list.resize(count(1));
    for (auto& item : list) fields(item);
  }
  template <typename Key, typename Value, typename Fields>
  void each(std::map<Key, Value>& map, Fields fields) {
    std::vector<std::pair<Key, Value>> entries;
    each(entries, fields);
    map = {std::move_iterator(entries.begin()), std::move_iterator(entries.end())};
  }

  /// Whether the bytes were just enough.
  bool fitted() const { return !overran_ && rest_.empty(); }

 private:
  void take(void* target, std::size_t size) {
    overran_ = overran_ || size > rest_.size();
    if (overran_ || size == 0) return;
    std::memcpy(target, rest_.data(), size);
    rest_.remove_prefix(size);
  }
  std::size_t count(std::size_t leastBytesEach) {
    std::size_t items = 0;
    (*this)(items);
    overran_ = overran_ || items > rest_.size() / leastBytesEach;
    return overran_ ? 0 : items;
  }

  std::string_view rest_;
  bool overran_ = false;
};

}  // namespace rl
