#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace rl {

/// A number that does not mix with numbers of another meaning.
template <typename Tag, typename Number>
struct Position {
  Number value = 0;

  constexpr Position() = default;
  constexpr explicit Position(std::integral auto number) : value(static_cast<Number>(number)) {}

  constexpr auto operator<=>(const Position&) const = default;
  constexpr Position operator+(std::integral auto steps) const { return Position(value + static_cast<Number>(steps)); }
  constexpr Number operator-(Position other) const { return value - other.value; }
  constexpr Position& operator++() {
    ++value;
    return *this;
  }
};

/// A record's number: from 0 across the files, before any edit or filter.
using RecordId = Position<struct RecordIdTag, std::uint32_t>;
/// A place in the filtered list that the views show.
using ViewRow = Position<struct ViewRowTag, std::int64_t>;
/// Where a record lies in its file. Only the container knows what the number means; later records have greater ones.
using RecordKey = Position<struct RecordKeyTag, std::uint64_t>;

/// One of a record's boxes, counted from 0 across its frames.
struct ObjectRef {
  RecordId record;
  std::uint32_t object = 0;

  auto operator<=>(const ObjectRef&) const = default;
};

}  // namespace rl

template <typename Tag, typename Number>
struct std::hash<rl::Position<Tag, Number>> {
  std::size_t operator()(rl::Position<Tag, Number> position) const { return std::hash<Number>()(position.value); }
};
