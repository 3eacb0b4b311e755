#pragma once

#include <optional>
#include <string>
#include <vector>

#include <QSizeF>

#include "core/example/feature.h"
#include "core/layout/label_map/label_map.h"

namespace rl {

/// What a pipeline.config of the Object Detection API expects of the data.
struct TrainerConfig {
  /// The settings for the training files, or for those of one evaluation.
  struct Reader {
    std::string name;  ///< of its section
    std::vector<std::string> inputs;
    std::string labelMap;
    std::int64_t mostBoxes = 0;
    std::size_t keypoints = 0;              ///< of each object
    FeatureKind masks = FeatureKind::None;  ///< None if it loads no masks

    /// Goes by the name alone, since the folders are often those of another machine.
    bool reads(const Location& file) const;
  };

  Location path;
  std::optional<std::int64_t> classes;
  std::optional<QSize> fixedSize;
  std::optional<std::pair<int, int>> sideLimits;  ///< the shorter and the longer, if it keeps the proportions
  std::vector<Reader> readers;                    ///< that for training first

  /// The one that names the file, or else the one for its kind of split.
  const Reader& readerOf(const Location& file, std::string_view split) const;
  /// The size at which the model sees an image.
  QSizeF resized(QSizeF image) const;
  /// The first file that `named` stands for, seen from the config's folder or one of the two above it, or else by its
  /// name in `dataFolder`.
  std::optional<Location> locate(const std::string& named, const Location& dataFolder) const;
};

/// Passes over the fields that it has no use for.
Result<TrainerConfig> readTrainerConfig(const Location& path);

}  // namespace rl
