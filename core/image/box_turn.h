#pragma once

#include "core/base/names.h"
#include "core/image/turn.h"

namespace rl {

/// The ways in which all boxes of a dataset come out wrong when a writer confuses its axes. Each undoes itself.
enum class BoxTurn { Transpose, FlipX, FlipY, FlipBoth };
inline constexpr EnumNames<BoxTurn, 4> kBoxTurnNames{{"transpose", "flip-x", "flip-y", "flip-both"}};

inline ExactBox turned(const ExactBox& box, BoxTurn turn) {
  constexpr std::array kOrientations{5, 2, 4, 3};
  return toStoredOrientation(box, kOrientations[static_cast<std::size_t>(turn)]);
}

}  // namespace rl
