#pragma once

#include "core/edit/ops/placement_ops.h"
#include "core/vision/misplacement.h"

namespace rl {

/// The edit that puts the boxes of a misplaced split where they belong.
inline Edit editFor(const vision::Misplacement& misplacement) {
  using Owner = vision::Misplacement::Owner;
  const Op mend = std::visit(
      Overloaded{[](BoxTurn turn) { return Op(op::TurnBoxes{std::string(kBoxTurnNames[turn])}); },
                 [](Owner owner) {
                   return Op(op::TakeObjects{
                       std::string(owner == Owner::Next ? op::TakeObjects::kNext : op::TakeObjects::kPrevious)});
                 }},
      misplacement.remedy);
  return {.op = mend, .where = Filter::parse("split = " + filterLiteral(misplacement.split)).value()};
}

}  // namespace rl
