#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/storage/storage.h"

/// What the names of files say. They are never taken as evidence of content or compression.
namespace rl {

/// "train-00003-of-00008.tfrecord", taken apart.
struct ShardName {
  std::string prefix;
  std::int64_t index = 0;
  std::int64_t count = 0;
  int indexDigits = 5;
  std::string suffix;  ///< from "-of-" on

  static std::optional<ShardName> parse(const std::string& filename);
  std::string withIndex(std::int64_t other) const;
};

bool namedLikeTfRecord(const Location& path);

/// "train", "val" or "test" for any usual spelling of those, else nothing.
std::optional<std::string> canonicalSplit(std::string_view word);

/// The split that a file's name or its folders announce; empty if none. `path` should start at the dataset's folder.
std::string splitOf(const Location& path);

/// A file's name without what sets it apart from its siblings: "@-r-#" for "train-r-00003".
std::string shardPatternOf(const Location& path);

/// Kaggle's notebooks read the record count from names such as "train00-230.tfrec". If `filename` ends so and the
/// number is `before`, it becomes `after`.
std::string withRecordCount(const std::string& filename, std::uint64_t before, std::uint64_t after);

/// How a DALI index is named after the file that it lies beside.
struct IndexNaming {
  std::string ending;
  bool replacesExtension = false;

  Location of(const Location& file) const {
    return replacesExtension ? file.withExtension(ending) : Location(file.text() + ending);
  }
};
std::optional<IndexNaming> findIndexOf(const Location& shard);

}  // namespace rl
