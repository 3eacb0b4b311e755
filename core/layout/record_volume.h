#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/image/overlay.h"
#include "core/layout/label_map/label_map.h"
#include "core/layout/layout.h"
#include "core/tensor/features/feature_tensor.h"
#include "core/tensor/volumes/volume.h"

namespace rl {

/// A record's volume with its labels. Owns its data.
struct RecordVolume {
  TensorFormat format;
  Volume voxels;
  std::optional<Volume> labels;  ///< of the same size, with one channel
  std::string warning;           ///< why there are no labels, if the layout names some
  std::map<std::int64_t, QString> classTitles;

  /// The label map's name for a value of the label volume, or else "#3". Null for 0, the background.
  QString titleOf(double label) const;
  /// A plane of the label volume, ready to paint.
  Overlay::Mask maskOf(const Plane& plane) const;
};

/// `key` is the layout's volume, or another feature that it has a format for.
Result<RecordVolume> loadVolume(const Example& example, const Layout& layout, const LabelMap* classes,
                                const std::string& key);

}  // namespace rl
