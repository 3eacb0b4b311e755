#include <numeric>

#include "core/audit/copies/copy_finder.h"
#include "core/audit/survey/shuffle.h"
#include "core/base/disjoint_sets.h"

namespace rl {
namespace {

struct SeenLook {
  std::uint32_t key = 0;  ///< its bits in one band
  Lookalike image;
};
using LookShuffle = Shuffle<SeenLook, Lookalike>;

/// Every `bands`th bit, starting at `band`: each band gets some of the steadier low frequencies.
std::uint32_t bandOf(const Look& look, int band, int bands) {
  std::uint32_t bits = 0;
  for (int bit = band; bit < kLookBits; bit += bands)
    bits = std::rotl(bits, 1) ^ static_cast<std::uint32_t>(look[static_cast<std::size_t>(bit / 64)] >> bit % 64 & 1);
  return bits;
}

/// Those that are near another with the same bits in this band. Each has one record of such a chain as its circle.
std::vector<Lookalike> findNearLooks(std::vector<SeenLook> looks, int distance) {
  constexpr std::size_t kMostNeighbours = 96;
  std::ranges::sort(looks, {},
                    [](const SeenLook& each) { return std::tie(each.key, each.image.look, each.image.record); });
  std::vector<std::uint32_t> parents(looks.size());
  std::iota(parents.begin(), parents.end(), 0);
  DisjointSets sets(parents);
  std::vector<std::uint32_t> distinct;
  for (std::uint32_t i = 0; i < looks.size(); ++i)
    i > 0 && looks[i].image.look == looks[i - 1].image.look ? sets.unite(i, i - 1) : distinct.push_back(i);
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    const auto& [key, image] = looks[distinct[i]];
    const std::size_t end = std::min(distinct.size(), i + kMostNeighbours);
    for (std::size_t j = i + 1; j < end && looks[distinct[j]].key == key; ++j) {
      if (haveNearLooks(image, looks[distinct[j]].image, distance)) sets.unite(distinct[i], distinct[j]);
    }
  }
  std::vector<Lookalike> near;
  std::vector<bool> isListed(looks.size());
  for (std::uint32_t i = 0; i < looks.size(); ++i) {
    const std::uint32_t first = sets.find(i);
    for (const std::uint32_t each : {first, i}) {
      if (first == i || isListed[each]) continue;
      isListed[each] = true;
      near.emplace_back(looks[each].image).circle = looks[first].image.record.value;
    }
  }
  return near;
}

/// Looks that differ in fewer bits than there are bands agree in a whole band, so only those that do are compared. The
/// more looks there are, the wider the bands, which keeps the work near linear and lets a few of the farthest pairs go.
int bandsFor(std::uint64_t looks, int distance) {
  return std::min(distance + 1, kLookBits / std::max(1, static_cast<int>(std::bit_width(looks / 32))));
}

/// The distinct images whose perceptual hash is near another's, in the order of records.
Result<std::vector<Lookalike>> findLookalikes(const DatasetSurvey& survey, const std::vector<std::uint32_t>& sameBytes,
                                              int distance, Job& job) {
  std::uint64_t withImage = 0;
  std::uint64_t withLook = 0;
  for (const AuditSummary& file : survey.files) {
    withImage += file.withImage.size();
    withLook += file.withLook;
  }
  const std::uint64_t mostLooks = std::min(withLook, withImage - survey.repeats.images.size());
  const int bands = bandsFor(mostLooks, distance);
  std::vector<Lookalike> images;
  std::vector<bool> isListed(sameBytes.size());
  std::vector<std::uint32_t> circles = sameBytes;
  DisjointSets sets(circles);

  LookShuffle shuffle{.works = {"bands", "looks"}, .lanes = static_cast<std::size_t>(bands)};
  shuffle.emit = [&](std::size_t band, const AuditChunk& chunk, std::vector<SeenLook>& looks) {
    chunk.forEachRow([&](std::size_t row) {
      const RecordId record = chunk.recordAt(row);
      if (sameBytes[record.value] != record.value || chunk.images[row].appearance.isFlat()) return;
      const ImageFacts& facts = chunk.images[row];
      looks.push_back(
          {bandOf(facts.appearance.look, static_cast<int>(band), bands),
           {.look = facts.appearance.look, .hash = facts.hash, .record = record, .detailed = facts.detailed}});
    });
  };
  shuffle.reduce = [&](const LookShuffle::Batches& batches, double share) {
    std::vector<SeenLook> looks;
    looks.reserve(static_cast<std::size_t>(static_cast<double>(mostLooks) * share));
    batches([&](std::span<const SeenLook> more) { looks.insert(looks.end(), more.begin(), more.end()); });
    return findNearLooks(std::move(looks), distance);
  };
  shuffle.take = [&](std::size_t, std::span<const Lookalike> found) {
    for (const Lookalike& image : found) {
      sets.unite(image.record.value, image.circle);
      if (!isListed[image.record.value]) images.push_back(image);
      isListed[image.record.value] = true;
    }
  };
  if (mostLooks > 1) RL_TRY(shuffle.run(survey, job));
  std::ranges::sort(images, {}, &Lookalike::record);
  for (Lookalike& image : images) image.circle = sets.find(image.record.value);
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
  for (const AuditSummary& file : survey.files) {
    for (const auto [first, end] : file.withImage.runs()) {
      groups.sameBytes.resize(survey.dataset().index.size(), ImageGroups::kAlone);
      std::iota(groups.sameBytes.begin() + first.value, groups.sameBytes.begin() + end.value, first.value);
    }
  }
  if (groups.sameBytes.empty()) return groups;

  for (const auto [record, first] : survey.repeats.images) groups.sameBytes[record.value] = first.value;
  const auto distance = static_cast<int>(survey.rules.thresholds().nearDistance);
  RL_ASSIGN(const std::vector<Lookalike> lookalikes, findLookalikes(survey, groups.sameBytes, distance, job));
  RL_ASSIGN(const std::vector<RecordId> originals, copies.findOriginals(survey.source, lookalikes, distance, job));
  groups.sameLook = groups.sameBytes;
  DisjointSets sets(groups.sameLook);
  for (std::size_t i = 0; i < lookalikes.size(); ++i) sets.unite(lookalikes[i].record.value, originals[i].value);
  for (std::uint32_t& first : groups.sameLook) first = first == ImageGroups::kAlone ? first : sets.find(first);
  return groups;
}

}  // namespace rl
