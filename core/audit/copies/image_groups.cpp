#include "core/audit/copies/copy_finder.h"
#include "core/audit/copies/first_records.h"
#include "core/audit/survey/survey.h"
#include "core/base/disjoint_sets.h"

namespace rl {
namespace {

struct SeenLook {
  std::uint32_t band = 0;
  Look look{};
  std::uint32_t record = 0;
  bool detailed = false;

  auto operator<=>(const SeenLook&) const = default;
};

/// Every `bands`th bit, starting at `band`: each band gets some of the steadier low frequencies.
std::uint32_t bandOf(const Look& look, int band, int bands) {
  std::uint32_t bits = 0;
  for (int bit = band; bit < kLookBits; bit += bands)
    bits = std::rotl(bits, 1) ^ static_cast<std::uint32_t>(look[static_cast<std::size_t>(bit / 64)] >> bit % 64 & 1);
  return bits;
}

/// Looks that differ in fewer bits than there are bands agree in a whole band, so only those that do are compared. The
/// more looks there are, the wider the bands, which keeps the work near linear and lets a few of the farthest pairs go.
void uniteNearLooks(std::vector<SeenLook> looks, int distance, DisjointSets& sets) {
  constexpr std::size_t kMostNeighbours = 96;
  std::ranges::sort(looks);
  for (std::size_t i = 1; i < looks.size(); ++i) {
    if (looks[i].look == looks[i - 1].look) sets.unite(looks[i].record, looks[i - 1].record);
  }
  looks.erase(std::ranges::unique(looks, {}, &SeenLook::look).begin(), looks.end());
  const int width = std::max(1, static_cast<int>(std::bit_width(looks.size() / 32)));
  const int bands = std::min(distance + 1, kLookBits / width);
  for (int band = 0; band < bands; ++band) {
    for (SeenLook& each : looks) each.band = bandOf(each.look, band, bands);
    std::ranges::sort(looks);
    for (std::size_t i = 0; i < looks.size(); ++i) {
      const std::size_t end = std::min(looks.size(), i + kMostNeighbours);
      for (std::size_t j = i + 1; j < end && looks[j].band == looks[i].band; ++j) {
        if (haveNearLooks(looks[i].look, looks[j].look, looks[i].detailed || looks[j].detailed, distance))
          sets.unite(looks[i].record, looks[j].record);
      }
    }
  }
}

/// The distinct images whose perceptual hash is near another's, in the order of records.
std::vector<Lookalike> findLookalikes(const DatasetSurvey& survey, const std::vector<std::uint32_t>& sameBytes,
                                      int distance) {
  std::vector<Lookalike> images;
  std::vector<SeenLook> looks;
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    const RecordId record = chunk.recordAt(row);
    if (sameBytes[record.value] != record.value || chunk.images[row].appearance.isFlat()) return;
    const ImageFacts& facts = chunk.images[row];
    looks.push_back({0, facts.appearance.look, record.value, facts.detailed});
    images.push_back({record, 0, &facts});
  });
  std::vector<std::uint32_t> circles = sameBytes;
  DisjointSets sets(circles);
  uniteNearLooks(std::move(looks), distance, sets);
  std::vector<bool> shared(circles.size());
  for (Lookalike& image : images) {
    image.circle = sets.find(image.record.value);
    if (image.circle != image.record.value) shared[image.circle] = true;
  }
  std::erase_if(images, [&](const Lookalike& image) { return !shared[image.circle]; });
  return images;
}

}  // namespace

void ImageGroups::setAltered(const AlteredCopies& copies) {
  std::ranges::copy_if(copies, std::back_inserter(altered), [&](const auto& pair) {
    return !sameLook.empty() && sameLook[pair.first.value] != kAlone && sameLook[pair.second.value] != kAlone;
  });
}

std::vector<std::uint32_t> ImageGroups::takeKin() {
  DisjointSets sets(sameLook);
  for (const auto& [part, whole] : altered) sets.unite(part.value, whole.value);
  for (std::uint32_t& first : sameLook) first = first == kAlone ? first : sets.find(first);
  return std::move(sameLook);
}

Result<ImageGroups> groupImages(const DatasetSurvey& survey, CopyFinder& copies, Job& job) {
  ImageGroups groups;
  FirstRecords firstOf;
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    if (chunk.depth != AuditDepth::Images || chunk.images.empty() || !chunk.images[row].isSound()) return;
    groups.sameBytes.resize(survey.dataset().index.size(), ImageGroups::kAlone);
    groups.sameBytes[chunk.recordAt(row).value] = firstOf(chunk.images[row].hash, chunk.recordAt(row)).value;
  });
  if (groups.sameBytes.empty()) return groups;

  const auto distance = static_cast<int>(survey.rules.thresholds().nearDistance);
  const std::vector<Lookalike> lookalikes = findLookalikes(survey, groups.sameBytes, distance);
  RL_ASSIGN(const std::vector<RecordId> originals, copies.findOriginals(survey.source, lookalikes, distance, job));
  groups.sameLook = groups.sameBytes;
  DisjointSets sets(groups.sameLook);
  for (std::size_t i = 0; i < lookalikes.size(); ++i) sets.unite(lookalikes[i].record.value, originals[i].value);
  for (std::uint32_t& first : groups.sameLook) first = first == ImageGroups::kAlone ? first : sets.find(first);
  return groups;
}

}  // namespace rl
