#include "core/image/likeness.h"
#include "core/vision/alignment.h"
#include "core/vision/looks.h"

namespace rl::vision {

Result<std::vector<std::pair<RecordId, RecordId>>> findAlteredCopies(const Sight& sight, Job& job) {
  constexpr std::size_t kCompared = 6;
  constexpr float kLeastCosine = 0.3F;
  const Looks looks(sight, false);
  RL_ASSIGN(const auto neighbours, looks.neighbours(kCompared, 1, job));
  const RecordSource& source = *sight.source;
  std::vector<std::vector<std::pair<RecordId, RecordId>>> found(neighbours.size());
  job.beginStage("Comparing cropped and mirrored images", neighbours.size());
  RL_TRY(runInParallel(job, neighbours.size(), [&](std::size_t number) -> Result<> {
    const auto own = static_cast<Index>(number);
    const auto reader = source.reader();
    const auto imageOf = [&](Index item) {
      return loadPicture(source.contextOf(reader->read(looks[item].part.record, Payloads::Trust)), {},
                         {.maxSide = kComparedSide})
          .image.pixels;
    };
    const QImage ours = imageOf(own);
    for (const Looks::Neighbour& other : neighbours[own]) {
      const bool wasCompared =
          other.index < own && std::ranges::count(neighbours[other.index], own, &Looks::Neighbour::index) > 0;
      if (wasCompared || other.cosine < kLeastCosine) continue;
      const QImage theirs = imageOf(other.index);
      const auto [earlier, later] = std::minmax(looks[own].part.record, looks[other.index].part.record);
      const AlteredCopy copy = own < other.index ? whichIsAlteredCopy(ours, theirs) : whichIsAlteredCopy(theirs, ours);
      if (copy != AlteredCopy::Neither)
        found[own].push_back(copy == AlteredCopy::First ? std::pair(earlier, later) : std::pair(later, earlier));
    }
    job.advance(1);
    return reader->status();
  }));
  RL_TRY(source.dataset().checkUnchanged());
  std::vector<std::pair<RecordId, RecordId>> copies;
  for (const auto& each : found) copies.insert(copies.end(), each.begin(), each.end());
  return copies;
}

}  // namespace rl::vision
