#pragma once

#include <vector>

#include "core/edit/edit.h"

namespace rl {

/// Takes records from the numbers that they had in one dataset to those that they have in another. Records that the
/// other lacks fall away.
class Renumbering {
 public:
  Renumbering() = default;
  /// Keeps just these records, under the same numbers.
  explicit Renumbering(const RecordSet& kept);

  /// Runs must not overlap. Constant time if they come in ascending order.
  void add(RecordSet::Run from, RecordId to);
  /// The records that it keeps, by their old numbers.
  const RecordSet& domain() const { return domain_; }

  /// Without the records that would get one of these numbers.
  Renumbering avoiding(const RecordSet& taken) const;

  RecordSet operator()(const RecordSet& records) const;
  std::shared_ptr<const Scope> operator()(const Scope& scope) const;
  Edit operator()(Edit edit) const;

 private:
  struct Move {
    RecordSet::Run from;
    RecordId to;
  };
  /// The moves, cut to `run`.
  std::vector<Move> within(RecordSet::Run run) const;

  std::vector<Move> moves_;  // by `from`
  RecordSet domain_;
};

/// Makes one edit again of two that were cut from it.
void rejoin(Edit& edit, const Edit& other);

}  // namespace rl
