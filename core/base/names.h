#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/base/text.h"

namespace rl {

/// The spellings of an enum's values in files and on the command line, in the order of the values.
template <typename Enum, std::size_t Count>
struct EnumNames {
  std::array<std::string_view, Count> names;

  constexpr std::string_view operator[](Enum value) const { return names[static_cast<std::size_t>(value)]; }
  std::vector<std::string> all() const { return {names.begin(), names.end()}; }

  Result<Enum> parse(std::string_view name) const {
    for (std::size_t i = 0; i < Count; ++i) {
      if (names[i] == name) return static_cast<Enum>(i);
    }
    return fail("\"{}\" is not one of {}", printable(name), join(all(), ", "));
  }
};

/// Makes one visitor for std::visit out of several lambdas.
template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <typename... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

}  // namespace rl
