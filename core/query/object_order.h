#pragma once

#include <map>

#include "core/audit/findings.h"
#include "core/dataset/notes.h"
#include "core/dataset/picked.h"
#include "core/query/filter.h"

namespace rl {

enum class ObjectOrder { Record, Smallest, Largest, Tallest, Widest, LeastLikeClass };

struct ObjectQuery {
  RecordSet records;
  Filter filter;  ///< bound; it is asked of each object
  std::shared_ptr<const RecordSet> reviewed;
  FindingsPtr findings;                           ///< may be null
  std::map<std::string, std::size_t> classRanks;  ///< by title; others come last
  ObjectOrder order = ObjectOrder::Record;
  std::shared_ptr<const Picked> picked;             ///< may be null
  std::shared_ptr<const Notes> notes;               ///< likewise
  std::function<float(const ImagePart&)> likeness;  ///< to its class, for that order
};

/// Boxes in some order. There can be many millions, so each is held as its number among all of the catalog's.
struct ListedObjects {
  CatalogPtr catalog;
  std::vector<std::uint32_t> firstOfChunk;  ///< the number of each chunk's first box, and then the count of all
  std::vector<std::uint32_t> numbers;
  bool byFilterAlone = true;  ///< they are just those that a step with the same records and filter would reach

  std::size_t size() const { return numbers.size(); }
  ObjectRef operator[](std::size_t place) const;
  /// Those at the places that `chosen` marks, which are `count`, in the order of their records.
  std::vector<ObjectRef> pick(const std::vector<bool>& chosen, std::size_t count) const;
};

/// The boxes of records that are not dropped: class by class, and within each in the order asked for. A filter that is
/// just one finding about boxes gives the boxes that were reported, and not their neighbours. Boxes that were picked in
/// a ranking keep that order whatever their classes, unless another is asked for.
Result<ListedObjects> listObjects(CatalogPtr catalog, ObjectQuery query, Job& job);

/// The same boxes in the same order after edits, without those that were deleted. Nothing if boxes have come, or come
/// back, since those have no place in the order.
std::optional<ListedObjects> keepOrder(const ListedObjects& listed, CatalogPtr catalog);

}  // namespace rl
