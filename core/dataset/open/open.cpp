#include "core/dataset/open/open.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/dataset/open/discovery.h"
#include "core/dataset/open/read_schema.h"
#include "core/dataset/open/shard_name.h"

namespace rl {
namespace {

Result<std::size_t> inflateBufferOf(std::int64_t bufferSize) {
  if (bufferSize == -1) return kDefaultInflateBuffer;
  if (bufferSize < 0) return fail("the buffer size must be 0 or more, or -1 for the default, not {}", bufferSize);
  if (std::cmp_greater(bufferSize, limits::kInflateBufferBytes)) {
    return fail({ErrorCode::PastLimit}, "the buffer size of {} is past the limit of {}",
                countOf(static_cast<std::uint64_t>(bufferSize), "byte"), formatByteLimit(limits::kInflateBufferBytes));
  }
  return static_cast<std::size_t>(bufferSize);
}

std::shared_ptr<const Cache> cacheFor(const Dataset& dataset) {
  std::uint64_t bytes = 0;
  for (const Shard& shard : dataset.shards) {
    if (shard.container->file().version().empty()) return nullptr;
    bytes += shard.container->file().size();
  }
  const OpenOptions& options = dataset.options;
  return options.cacheFolder.empty() || bytes < options.leastBytesCached ? nullptr
                                                                         : std::make_shared<Cache>(options.cacheFolder);
}

/// Gives `dataset` a shard or a notice for each candidate but the stray ones, and returns those candidates.
Result<std::vector<Candidate>> openShards(std::vector<Candidate>& candidates, std::size_t inflateBuffer,
                                          Dataset& dataset, Job& job) {
  job.beginStage("Opening files", candidates.size());
  const auto open = [&](const Candidate& file) {
    return openContainer(file.path, {file.expectation, dataset.options.compression, inflateBuffer}, job);
  };
  std::vector<Result<ContainerPtr>> sources;
  SiblingNames siblings;
  for (const Candidate& candidate : candidates) {
    if (sources.emplace_back(open(candidate))) siblings.add(candidate.path);
    if (job.stopRequested()) return cancelled();
    job.advance(1);
  }
  std::vector<Candidate> accountedFor;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Candidate& candidate = candidates[i];
    auto& source = sources[i];
    if (!source && candidate.expectation == Expectation::Stray) {
      if (!siblings.include(candidate.path)) continue;
      candidate.expectation = Expectation::Records;
      source = open(candidate);
    }
    if (job.stopRequested()) return cancelled();
    accountedFor.push_back(candidate);
    if (source) {
      dataset.shards.push_back({.path = candidate.path, .container = *source, .inputFolder = candidate.inputFolder});
    } else {
      dataset.fileNotices.push_back({Notice::Kind::FileUnreadable, source.error().message(), candidate.path});
    }
  }
  return accountedFor;
}

Result<> applyByteOffsets(Dataset& dataset, const Job& job) {
  const std::vector<std::int64_t>& offsets = dataset.options.byteOffsets;
  if (offsets.size() > 1 && offsets.size() != dataset.shards.size()) {
    return fail("{} byte offsets were given for {}; give one for all, or one for each", offsets.size(),
                countOf(dataset.shards.size(), "file"));
  }
  for (std::size_t i = 0; i < dataset.shards.size() && !offsets.empty(); ++i) {
    const std::int64_t offset = offsets[offsets.size() == 1 ? 0 : i];
    if (offset < 0) return fail("a byte offset cannot be negative: {}", offset);
    dataset.shards[i].start = RecordKey(offset);
    RL_TRY(dataset.shards[i].container->checkStart(dataset.shards[i].start, job));
  }
  return {};
}

/// A shard that is itself a link keeps the name and place that the user sees.
Location locationOf(const Shard& shard) {
  return resolvedPath(shard.path.parent()) / shard.path.filename();
}

void nameShards(Dataset& dataset) {
  std::vector<std::pair<Location, Shard>> located;
  for (Shard& shard : dataset.shards) {
    const Location below = shard.path.relativeTo(shard.inputFolder);
    const bool inFolder = !shard.inputFolder.empty() && !below.empty();
    located.emplace_back(inFolder ? resolvedPath(shard.inputFolder) / below : locationOf(shard), std::move(shard));
  }
  std::ranges::sort(located, {}, [](const auto& each) -> const std::string& { return each.first.text(); });
  dataset.root = located.front().first.parent();
  for (const auto& [location, shard] : located) {
    while (!isWithin(location, dataset.root)) dataset.root = dataset.root.parent();
  }
  dataset.shards.clear();
  for (auto& [location, shard] : located) {
    shard.name = location.relativeTo(dataset.root);
    const Location input = resolvedPath(shard.inputFolder);
    shard.split = splitOf(location.relativeTo((isWithin(input, dataset.root) ? dataset.root : input).parent()));
    dataset.shards.push_back(std::move(shard));
  }
}

Failure nothingToOpen(const Dataset& dataset) {
  constexpr std::size_t kMostNamed = 10;
  std::vector<std::string> causes;
  for (const Notice& notice : dataset.fileNotices) {
    if (causes.size() < kMostNamed) causes.push_back(notice.message);
  }
  if (dataset.options.inputs.empty()) return fail("no dataset was given");
  const std::vector<std::string>& inputs = dataset.options.inputs;
  if (causes.empty())
    return fail({ErrorCode::NotRecords, printable(join(inputs, ", "), 1000)}, "no TFRecord files were found there");
  const bool anyIsThere = std::ranges::any_of(dataset.fileNotices, isPresent, &Notice::file);
  return fail({anyIsThere ? ErrorCode::NotRecords : ErrorCode::NotFound}, "{}", join(causes, "\n"));
}

}  // namespace

Result<DatasetPtr> openFiles(const OpenOptions& options, Job& job) {
  RL_ASSIGN(const std::size_t inflateBuffer, inflateBufferOf(options.bufferSize));
  if (!options.imageFolder.empty() && !isFolder(options.imageFolder)) {
    return failAt(options.imageFolder, ErrorCode::NotFound, "no such folder of images");
  }
  job.beginStage("Finding files", 0);
  RL_ASSIGN(Discovery discovery, discoverFiles(options.inputs, job));
  auto dataset = std::make_shared<Dataset>(Dataset{.options = options, .inputFolders = discovery.folders});
  dataset->fileNotices = std::move(discovery.notices);

  RL_ASSIGN(const std::vector<Candidate> accountedFor, openShards(discovery.candidates, inflateBuffer, *dataset, job));
  if (dataset->shards.empty()) return nothingToOpen(*dataset);
  RL_TRY(applyByteOffsets(*dataset, job));
  nameShards(*dataset);
  dataset->cache = cacheFor(*dataset);

  ShardSets sets = checkShardSets(accountedFor);
  std::ranges::move(sets.missing, std::back_inserter(dataset->fileNotices));
  dataset->unopenedSiblings = std::move(sets.unopenedSiblings);
  attachTfdsMetadata(*dataset);
  RL_TRY(attachTrainerConfig(*dataset));
  RL_TRY(resolveSchema(*dataset, job));
  return dataset;
}

Result<DatasetPtr> openDataset(const OpenOptions& options, Job& job, Payloads payloads) {
  RL_ASSIGN(const DatasetPtr opened, openFiles(options, job));
  return indexRecords(*opened, payloads, job);
}

}  // namespace rl
