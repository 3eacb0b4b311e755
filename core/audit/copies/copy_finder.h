#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "core/audit/records/image_facts.h"
#include "core/image/likeness.h"

namespace rl {

/// An image whose perceptual hash is near another's.
struct Lookalike {
  Look look{};
  std::uint64_t hash = 0;  ///< as in ImageFacts
  RecordId record;
  std::uint32_t circle = 0;  ///< the same for all that a chain of near hashes links
  bool detailed = false;
};

/// Whether two hashes are near enough for the pictures to be compared.
bool haveNearLooks(const Lookalike& a, const Lookalike& b, int distance);

/// For each sketch, the few earlier ones that are nearest and could be of the same picture, the nearest first. Only
/// pairs that `mayPair(later, earlier)` allows are compared, and at most a fixed number for each sketch.
Result<std::vector<std::vector<std::size_t>>> nearestEarlierSketches(
    std::span<const Sketch* const> sketches, const std::function<bool(std::size_t, std::size_t)>& mayPair,
    const Job& job);

/// Finds which lookalikes are copies of one picture, by their pixels. It remembers what it has decoded and compared, by
/// the images' content, so it serves any edited version of a dataset. Thread-safe.
class CopyFinder {
 public:
  /// For each of `images`, which are in the order of records, the record of the largest copy of its picture. Every copy
  /// was compared with that one, so a thing that moves slowly does not link all frames of a video.
  Result<std::vector<RecordId>> findOriginals(const RecordSource& source, std::span<const Lookalike> images,
                                              int distance, Job& job);

 private:
  /// The images of each circle must be in the order of records.
  Result<std::vector<RecordId>> compareAll(const RecordSource& source, std::span<const Lookalike> images, int distance,
                                           Job& job);
  /// The same by way of the dataset's Division, if it has one. Each circle is a unit.
  Result<std::vector<RecordId>> compareShared(const RecordSource& source, std::span<const Lookalike> images,
                                              int distance, Job& job);
  Result<> sketchAll(const RecordSource& source, std::span<const Lookalike> images, Job& job);
  const Sketch* sketchOf(const Lookalike& image);
  Result<> settleCircle(const RecordSource& source, std::vector<const Lookalike*> circle, int distance,
                        const std::function<void(const Lookalike&, RecordId)>& setOriginal, Job& job);
  bool areCopies(const RecordSource& source, RecordReader& reader, const Lookalike& a, const Lookalike& b);

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Sketch> sketches_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, bool> verdicts_;
  std::string lastQuestion_;
  std::vector<RecordId> lastAnswer_;
};

}  // namespace rl
