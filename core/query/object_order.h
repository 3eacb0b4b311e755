#pragma once

#include <map>

#include "core/audit/findings.h"
#include "core/query/filter.h"

namespace rl {

enum class ObjectOrder { Record, Smallest, Largest, Tallest, Widest };

struct ObjectQuery {
  RecordSet records;
  Filter filter;  ///< bound; it is asked of each object
  std::shared_ptr<const RecordSet> reviewed;
  FindingsPtr findings;                           ///< may be null
  std::map<std::string, std::size_t> classRanks;  ///< by title; others come last
  ObjectOrder order = ObjectOrder::Record;
};

struct ListedObjects {
  std::vector<ObjectRef> objects;
  bool byFilterAlone = true;  ///< they are just those that a step with the same records and filter would reach
};

/// The boxes of records that are not dropped: class by class, and within each in the order asked for. A filter that is
/// just one finding about boxes gives the boxes that were reported, and not their neighbours.
Result<ListedObjects> listObjects(const Catalog& catalog, const ObjectQuery& query, Job& job);

}  // namespace rl
