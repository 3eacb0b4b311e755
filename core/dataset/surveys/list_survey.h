#pragma once

#include "core/dataset/record_source.h"

namespace rl {

/// What the records show of lists that their layout, which was made from a sample, does not settle.
struct SurveyedLists {
  std::vector<ObjectList> perObject;
  std::vector<std::string> others;  ///< under an object prefix

  Layout addedTo(Layout layout) const;
};

/// Judges the lists in `only` these records, or in all if that is null, by the records that have them.
Result<SurveyedLists> surveyLists(const RecordSource& source, const RecordSet* only, Job& job);

}  // namespace rl
