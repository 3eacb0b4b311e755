#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/layout/layout.h"
#include "core/storage/storage.h"

/// The files that TensorFlow Datasets keeps beside its shards.
namespace rl {

inline constexpr std::string_view kTfdsFeaturesFile = "features.json";
inline constexpr std::string_view kTfdsInfoFile = "dataset_info.json";
inline constexpr std::string_view kTfdsLabelsEnding = ".labels.txt";
inline constexpr std::string_view kTfdsUsualTemplate = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}";

struct TfdsFeature {
  enum class Kind { Image, ClassLabel, Box, Text, Other };

  std::string key;
  Kind kind = Kind::Other;
  std::string labelsFile;   ///< where a ClassLabel's names would be
  std::string sequenceKey;  ///< of the Sequence that holds it, if any
  std::vector<std::int64_t> shape;
  std::string boxFormat;
  std::optional<DType> dtype;  ///< of a Tensor, as are its shape and encoding
  std::string encoding;
  int sequenceDepth = 0;  ///< how many Sequences hold it

  bool operator==(const TfdsFeature&) const = default;
};

struct TfdsSplit {
  std::string pathTemplate;
  std::vector<std::int64_t> shardLengths;
  std::uint64_t payloadBytes = 0;  ///< only for writing
};

/// What a file is to TFDS.
struct TfdsPlace {
  std::string split;
  std::size_t index = 0;
  std::string pathTemplate;
};

struct TfdsMetadata {
  Location folder;
  std::string name;
  std::vector<TfdsFeature> features;
  std::map<std::string, TfdsSplit> splits;
  std::string fileFormat = "tfrecord";  ///< in the names that pathOf() gives

  const TfdsFeature* find(std::string_view key) const;
  /// Nothing if no template fits `path`. It starts at `folder`, as does the result of pathOf().
  std::optional<TfdsPlace> placeOf(const Location& path) const;
  Location pathOf(const TfdsPlace& place, std::size_t shardCount) const;
};

/// Reads features.json in any of its three dialects, and dataset_info.json. Either may be absent.
Result<TfdsMetadata> readTfdsMetadata(const Location& folder);

Layout tfdsLayout(const TfdsMetadata& metadata);

}  // namespace rl
