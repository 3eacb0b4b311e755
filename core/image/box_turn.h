#pragma once

#include "core/base/names.h"
#include "core/image/turn.h"

namespace rl {

/// The ways in which all boxes of a dataset come out wrong when a writer confuses its axes. Each undoes itself.
enum class BoxTurn { Transpose, TransposePixels, FlipX, FlipY, FlipBoth };
inline constexpr EnumNames<BoxTurn, 5> kBoxTurnNames{
    {"transpose", "transpose-pixels", "flip-x", "flip-y", "flip-both"}};

/// `aspect` is the image's width over its height.
inline ExactBox turned(const ExactBox& box, BoxTurn turn, double aspect) {
  if (turn == BoxTurn::TransposePixels)
    return {box.ymin / aspect, box.xmin * aspect, box.ymax / aspect, box.xmax * aspect};
  constexpr std::array kOrientations{5, 5, 2, 4, 3};
  return toStoredOrientation(box, kOrientations[static_cast<std::size_t>(turn)]);
}

}  // namespace rl
