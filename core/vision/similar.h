#pragma once

#include "core/vision/sight.h"

namespace rl::vision {

/// An object or an image that the model has seen.
struct Item {
  ImagePart part;
  std::optional<std::uint32_t> object;
  std::optional<std::uint32_t> classIndex;  ///< among the sight's; for an image, that of its first thing
  std::size_t shard = 0;
};

struct Similar : Item {
  float similarity = 0;  ///< a cosine
};

struct SimilarQuery {
  /// An image is compared with images. A box, which is that of an object or of a missing one, is compared with objects.
  ImagePart like;
  std::size_t most = 0;
  std::optional<std::string> ofClass;
  bool inOtherRecords = false;
  const RecordSet* only = nullptr;  ///< null for all
};

/// The most similar first, so with the thing itself unless that is ruled out. Fails if it has not been seen.
Result<std::vector<Similar>> findSimilar(const Sight& sight, const SimilarQuery& query);

struct MapPoint : Item {
  QPointF place;  ///< from 0 to 1
};

/// All objects or all images on a plane, with those that look alike near each other.
Result<std::vector<MapPoint>> layOutMap(const Sight& sight, bool ofObjects, Job& job);

/// Pairs of records of which the first shows a part of the second's picture, or its mirror image. The model only says
/// which to compare; the pixels decide.
Result<std::vector<std::pair<RecordId, RecordId>>> findAlteredCopies(const Sight& sight, Job& job);

}  // namespace rl::vision
