#include "core/dataset/open/read_schema.h"

namespace rl {
namespace {

constexpr std::size_t kSampledPlaces = 16;
constexpr std::size_t kRecordsPerPlace = 32;
constexpr std::uint64_t kBytesPerPlace = 1 << 20;

/// Short runs rather than single records, because each jump into a compressed file inflates megabytes.
struct SampledRun {
  std::size_t shard = 0;
  RecordKey start;
  std::size_t records = kRecordsPerPlace;
  std::pair<std::uint64_t, std::uint64_t> extent{start.value, kBytesPerPlace * 2};  ///< of the file, at most
};

std::vector<SampledRun> runsAtStarts(const Dataset& dataset, std::span<const std::size_t> shards) {
  constexpr std::size_t kFiles = 4;
  std::vector<SampledRun> runs;
  for (std::size_t i = 0; i < shards.size(); i += (shards.size() + kFiles - 1) / kFiles)
    runs.push_back({shards[i], dataset.shards[shards[i]].start});
  return runs;
}

std::vector<SampledRun> runsSpreadEvenly(const Dataset& dataset, std::span<const std::size_t> shards) {
  std::vector<std::size_t> firsts{0};  // counted across just these files
  std::size_t places = kSampledPlaces;
  for (const std::size_t shard : shards) {
    firsts.push_back(firsts.back() + dataset.index.recordsOfShard(shard).size());
    if (dataset.shards[shard].container->compression() != Compression::None) places = kSampledPlaces / 4;
  }
  std::set<std::size_t> starts(firsts.begin(),
                               firsts.begin() + std::ssize(shards.first(std::min(shards.size(), kSampledPlaces))));
  for (std::size_t place = 0; place <= places; ++place) starts.insert(place * firsts.back() / places);
  std::vector<SampledRun> runs;
  for (auto start = starts.begin(); std::next(start) != starts.end(); ++start) {
    const auto file = std::ranges::upper_bound(firsts, *start) - 1;
    const std::size_t shard = shards[static_cast<std::size_t>(file - firsts.begin())];
    const RecordId first = dataset.index.recordsOfShard(shard).first + (*start - *file);
    const IndexChunk& list = dataset.index.chunk(dataset.index.chunkOf(first));
    const std::size_t row = first - dataset.index.recordsOfChunk(dataset.index.chunkOf(first)).first;
    const std::size_t records = std::min(*std::next(start) - *start, kRecordsPerPlace * kSampledPlaces / places);
    runs.push_back({shard, list.keys[row], records,
                    dataset.shards[shard].container->extentOf(list, row, std::min(row + records, list.keys.size()))});
  }
  return runs;
}

}  // namespace

Result<FeatureSample> sampleRecords(const Dataset& dataset, std::span<const std::size_t> shards, const Job& job) {
  const std::vector<SampledRun> runs =
      dataset.indexComplete ? runsSpreadEvenly(dataset, shards) : runsAtStarts(dataset, shards);
  for (const SampledRun& run : dataset.isRemote() ? std::span(runs) : std::span<const SampledRun>())
    dataset.shards[run.shard].container->file().expect(run.extent.first,
                                                       std::min(run.extent.second, kBytesPerPlace * 3 / 2));
  FeatureSample sample;
  Example example;
  for (SampledRun run : runs) {
    if (job.stopRequested()) return cancelled();
    std::uint64_t bytes = 0;
    RL_TRY(dataset.shards[run.shard].container->peek(run.start, [&](std::string_view payload) {
      example.parse(payload);
      sample.add(example);
      bytes += payload.size();
      return --run.records > 0 && bytes < kBytesPerPlace;
    }));
  }
  return sample;
}

}  // namespace rl
