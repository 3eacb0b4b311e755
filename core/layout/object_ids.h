#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rl {

/// Tells a record's objects apart while edits add and delete their neighbours. An object of the source has its first
/// index for an id, and a new one gets an id that the record has never used.
class ObjectIds {
 public:
  std::uint32_t operator[](std::size_t index) const {
    return index < ids_.size() ? ids_[index] : next_ + static_cast<std::uint32_t>(index - ids_.size());
  }

  /// `doomed` has a byte for each object.
  ObjectIds without(std::span<const std::uint8_t> doomed) const {
    ObjectIds rest;
    for (std::size_t i = 0; i < doomed.size(); ++i) {
      if (doomed[i] == 0) rest.ids_.push_back((*this)[i]);
    }
    rest.next_ = (*this)[std::max(doomed.size(), ids_.size())];
    return rest;
  }

  /// With a new object at `index`, among `count`.
  ObjectIds withOneMore(std::size_t index, std::size_t count) const {
    ObjectIds more = without(std::vector<std::uint8_t>(count));
    more.ids_.insert(more.ids_.begin() + static_cast<std::ptrdiff_t>(index), more.next_++);
    return more;
  }

 private:
  std::vector<std::uint32_t> ids_;
  std::uint32_t next_ = 0;
};

}  // namespace rl
