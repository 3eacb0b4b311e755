#pragma once

#include <span>

#include "core/storage/storage.h"

namespace rl {

/// What one part of a round has given: a result for each of its units, and annexes, which are read only when they are
/// asked for. Each is sealed, so nothing that is spoilt or misplaced is taken for a result. Thread-safe.
class PartFile {
 public:
  /// The first `units` of `items` are results. The file appears whole or not at all.
  static Result<> write(const Location& path, std::vector<std::string> items, std::size_t units);
  /// Puts the results into `results`, which must have the size of the part.
  static Result<std::shared_ptr<const PartFile>> open(const Location& path, std::vector<std::string>& results);

  std::size_t annexCount() const { return starts_.size() - 1; }
  Result<std::string> annex(std::size_t number) const { return unseal(starts_.at(number), starts_.at(number + 1)); }

 private:
  Result<std::string> unseal(std::uint64_t start, std::uint64_t end) const;
  Failure spoilt() const;

  StoredFilePtr file_;
  std::vector<std::uint64_t> starts_;  // of each annex, and then the end of the file
};
using PartFilePtr = std::shared_ptr<const PartFile>;

}  // namespace rl
