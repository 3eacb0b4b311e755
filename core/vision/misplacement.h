#pragma once

#include <variant>

#include "core/image/box_turn.h"
#include "core/vision/features/scenes.h"

namespace rl::vision {

struct Sampled;

/// A split whose boxes all fit its pictures far better in another place.
struct Misplacement {
  /// The neighbouring record whose boxes fit a picture.
  enum class Owner { Next, Previous };
  /// An order is one to read them in. It is given where the present one is a guess, so the records may well be sound.
  using Remedy = std::variant<BoxTurn, Owner, BoxOrder>;

  std::string split;
  Remedy remedy;

  /// One sentence, without a full stop.
  std::string describe() const;
  bool operator==(const Misplacement&) const = default;
};

/// Needs no fit to the other splits, so it also works where all of them are wrong.
std::vector<Misplacement> findMisplacements(const Scenes& scenes, std::span<const Sampled> sample);

}  // namespace rl::vision
