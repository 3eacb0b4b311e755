#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/record_set.h"
#include "core/query/filter.h"

namespace rl {

struct Dataset;

/// The records that were open when a step was made, and what they were called then. A step that is restored beside
/// other files keeps to these, and its `record`, `file` and `split` terms go by these numbers and names. Immutable.
class Scope {
 public:
  /// Consecutive records of one file.
  struct Part {
    RecordSet::Run records;
    RecordId firstNumber;
    std::string file;
    std::string split;

    bool operator==(const Part&) const = default;
  };

  /// The parts must not overlap.
  explicit Scope(std::vector<Part> parts);
  /// All of a dataset, as it is open now.
  explicit Scope(const Dataset& dataset);

  const std::vector<Part>& parts() const { return parts_; }
  const RecordSet& records() const { return records_; }
  bool covers(RecordSet::Run run) const;
  /// The part that holds one of its records.
  const Part& partOf(RecordId record) const;
  /// The number that one of its records had.
  RecordId numberOf(RecordId record) const;
  /// `filter` with its terms on numbers, files and splits answered.
  Filter bind(const Filter& filter) const;
  /// "40 records of val.tfrecord"
  std::string describe() const;

 private:
  std::vector<Part> parts_;
  RecordSet records_;
};
using ScopePtr = std::shared_ptr<const Scope>;

/// Whether the answer depends on which files are opened together, or on where they lie.
bool asksAboutPlaces(const Filter& filter);

}  // namespace rl
