#pragma once

#include <string>
#include <vector>

#include "core/layout/label_map/label_map.h"

namespace rl {

struct ParsedLabelMap {
  LabelMapPtr map;
  /// What the trainer's loader would refuse or misread, each with its file and line.
  std::vector<std::string> warnings;
};

/// Reads a label map as people write them: protobuf text or binary, or a list of names with or without numbers. What is
/// plainly meant is read, with a warning. The first of a plain list gets `firstId`, or 0 if it is the background.
/// `reservesZero` says whether the trainer keeps id 0 for the background.
Result<ParsedLabelMap> parseLabelMap(std::string bytes, const Location& path, std::int64_t firstId,
                                     bool reservesZero = true);
Result<ParsedLabelMap> readLabelMap(const Location& path, std::int64_t firstId);

/// Whether a file beside a dataset is meant as its label map, going by its name and its first words.
bool looksLikeLabelMap(const Location& path);

}  // namespace rl
