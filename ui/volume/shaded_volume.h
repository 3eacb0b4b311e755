#pragma once

#include "core/layout/record_volume.h"
#include "core/tensor/volumes/shading.h"

namespace rl::ui {

/// A volume, and how the user has chosen to see it. Workers get a copy.
struct ShadedVolume {
  std::shared_ptr<const RecordVolume> volume;
  std::int64_t channel = 0;
  ValueWindow window;
  ColourMap map = ColourMap::Grey;
  bool labelled = true;

  /// Null if there are none to show.
  const Volume* labels() const { return labelled && volume->labels ? &*volume->labels : nullptr; }
  bool operator==(const ShadedVolume&) const = default;
};

}  // namespace rl::ui
