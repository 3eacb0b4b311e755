#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/io/files.h"
#include "core/layout/layout.h"

/// The files that TensorFlow Datasets keeps beside its shards.
namespace rl {

inline constexpr std::string_view kTfdsFeaturesFile = "features.json";
inline constexpr std::string_view kTfdsInfoFile = "dataset_info.json";

struct TfdsFeature {
  enum class Kind { Image, ClassLabel, Box, Other };

  std::string key;
  Kind kind = Kind::Other;
  std::string labelsFile;   ///< where a ClassLabel's names would be
  std::string sequenceKey;  ///< of the Sequence that holds it, if any
  std::vector<std::int64_t> shape;
  std::string boxFormat;
  std::optional<DType> dtype;  ///< of a Tensor, as are its shape and encoding
  std::string encoding;
  int sequenceDepth = 0;  ///< how many Sequences hold it
};

struct TfdsMetadata {
  fs::path folder;
  std::vector<TfdsFeature> features;
  std::map<std::string, std::vector<std::int64_t>> shardLengths;  ///< by split

  const TfdsFeature* find(std::string_view key) const;
};

/// Reads features.json in any of its three dialects, and dataset_info.json. Either may be absent.
Result<TfdsMetadata> readTfdsMetadata(const fs::path& folder);

Layout tfdsLayout(const TfdsMetadata& metadata);

/// features.json with the class counts of the given label files brought up to date.
Result<std::string> withClassCounts(std::string_view featuresJson,
                                    const std::map<std::string, std::size_t>& countByFile);

struct TfdsSplit {
  std::vector<std::uint64_t> shardLengths;
  std::uint64_t payloadBytes = 0;
};

/// dataset_info.json describing exactly these splits.
Result<std::string> withSplits(std::string_view infoJson, const std::map<std::string, TfdsSplit>& splits);

}  // namespace rl
