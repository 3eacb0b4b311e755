#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace rl {

/// A long list whose versions can be stored once while they are equal, as they are after most edits. It behaves as a
/// value.
template <typename Value>
class Column {
 public:
  Column() = default;
  Column(const Column& other) : values_(std::make_shared<std::vector<Value>>(other.values())) {}
  Column(Column&&) noexcept = default;
  Column& operator=(Column other) noexcept {
    values_ = std::move(other.values_);
    return *this;
  }
  ~Column() = default;

  const std::vector<Value>& values() const { return *values_; }
  std::vector<Value>& values() {
    if (values_.use_count() > 1) *this = Column(*this);
    return *values_;
  }

  /// Gives up its own storage if `other` holds the same.
  template <typename Equal = std::ranges::equal_to>
  void shareWith(const Column& other, Equal equal = {}) {
    if (std::ranges::equal(*values_, *other.values_, equal)) values_ = other.values_;
  }

  bool empty() const { return values_->empty(); }
  std::size_t size() const { return values_->size(); }
  const Value* data() const { return values_->data(); }
  const Value* begin() const { return data(); }
  const Value* end() const { return data() + size(); }
  const Value& operator[](std::size_t index) const { return (*values_)[index]; }

 private:
  std::shared_ptr<std::vector<Value>> values_ = std::make_shared<std::vector<Value>>();
};

}  // namespace rl
