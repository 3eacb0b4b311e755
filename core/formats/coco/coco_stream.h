#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/storage/storage.h"

namespace rl {

/// The values below one field of a COCO entry, in the order of the file and without their nesting.
struct CocoField {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  std::vector<std::size_t> listEnds;    ///< the number of values at the end of each inner list
  std::optional<std::int64_t> integer;  ///< the last number exactly, if it is whole

  bool empty() const { return numbers.empty() && texts.empty(); }
};

/// One element of a top-level list. The fields of an inner object are named as in "segmentation.counts".
struct CocoEntry {
  std::string list;
  std::size_t index = 0;
  std::map<std::string, CocoField, std::less<>> fields;  ///< with empty ones left over from earlier entries

  /// Empty if it is absent or null.
  const CocoField& operator[](std::string_view name) const;
};

/// Reads a JSON file of any size through a small buffer, and calls `visit` for each object in each list of its
/// top-level object, or in its one list, which then has no name. Advances the job by the bytes read. Errors in the JSON
/// name the file.
Result<> streamCoco(const Location& file, Job& job, const std::function<Result<>(const CocoEntry&)>& visit);

}  // namespace rl
