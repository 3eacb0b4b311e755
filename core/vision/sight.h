#pragma once

#include "core/dataset/picked.h"
#include "core/predictions/suspects/suspects.h"
#include "core/vision/misplacement.h"

namespace rl::vision {

/// What the vision model has made of a dataset's pictures so far, beside its labels as they are edited now. Immutable.
struct Sight : Scenes {
  explicit Sight(Scenes scenes) : Scenes(std::move(scenes)) {}

  std::size_t imagesLeft = 0;  ///< to look at
  SeenSuspects suspects;
  std::vector<Misplacement> misplacements;  ///< no label of those splits is judged

  /// How like the others of its class an object is. Above 1 if it has not been seen.
  float likenessOf(const ImagePart& object) const;
};
using SightPtr = std::shared_ptr<const Sight>;

}  // namespace rl::vision
