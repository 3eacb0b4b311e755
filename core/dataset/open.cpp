#include "core/dataset/open.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/dataset/discovery.h"
#include "core/dataset/schema.h"
#include "core/dataset/shard_name.h"
#include "core/dataset/tfds_search.h"
#include "core/record/framing.h"

namespace rl {
namespace {

Result<std::size_t> inflateBufferOf(std::int64_t bufferSize) {
  if (bufferSize == -1) return kDefaultInflateBuffer;
  if (bufferSize < 0) return fail("the buffer size must be 0 or more, or -1 for the default, not {}", bufferSize);
  if (std::cmp_greater(bufferSize, limits::kInflateBufferBytes)) {
    return fail("the buffer size of {} is past the limit of {}",
                countOf(static_cast<std::uint64_t>(bufferSize), "byte"), formatByteLimit(limits::kInflateBufferBytes));
  }
  return static_cast<std::size_t>(bufferSize);
}

/// Read-ahead would fetch all of a file of photos just to index it; but without it, small records come a page at a
/// time.
void chooseReadAhead(const MappedFile& file) {
  constexpr std::uint64_t kSampledRecords = 8;
  constexpr std::uint64_t kLeastSparseRecord = 64 << 10;
  if (parseHeader(file.bytes()).value_or(0) < kLeastSparseRecord / 8) return;
  std::uint64_t end = 0;
  for (std::uint64_t i = 0; i < kSampledRecords && end < file.bytes().size(); ++i)
    end +=
        std::min<std::uint64_t>(parseHeader(file.bytes().substr(end)).value_or(0), file.bytes().size()) + kFramingBytes;
  if (end >= kSampledRecords * kLeastSparseRecord) file.readSparsely();
}

std::shared_ptr<const Cache> cacheFor(const Dataset& dataset) {
  std::uint64_t bytes = 0;
  for (const Shard& shard : dataset.shards) {
    if (shard.source->file().isFresh()) return nullptr;
    bytes += shard.source->file().bytes().size();
  }
  const OpenOptions& options = dataset.options;
  return options.cacheFolder.empty() || bytes < options.leastBytesCached ? nullptr
                                                                         : std::make_shared<Cache>(options.cacheFolder);
}

Result<std::shared_ptr<const ByteSource>> openSource(const Candidate& candidate, const OpenOptions& options,
                                                     std::size_t inflateBuffer, const Job& job) {
  RL_ASSIGN(auto file, MappedFile::open(candidate.path));
  const auto compression = identifyTfRecord(file, candidate.expectation, options.compression, job);
  if (!compression) return failIn(displayPath(candidate.path), compression.error());
  if (compression == Compression::None) chooseReadAhead(*file);
  return makeByteSource(std::move(file), *compression, inflateBuffer);
}

/// Gives `dataset` a shard or a notice for each candidate but the stray ones, and returns those candidates.
Result<std::vector<Candidate>> openShards(std::vector<Candidate>& candidates, std::size_t inflateBuffer,
                                          Dataset& dataset, Job& job) {
  job.beginStage("Opening files", candidates.size());
  std::vector<Result<std::shared_ptr<const ByteSource>>> sources;
  SiblingNames siblings;
  for (const Candidate& candidate : candidates) {
    if (sources.emplace_back(openSource(candidate, dataset.options, inflateBuffer, job))) siblings.add(candidate.path);
    if (job.stopRequested()) return cancelled();
    job.advance(1);
  }
  std::vector<Candidate> accountedFor;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Candidate& candidate = candidates[i];
    auto& source = sources[i];
    if (!source && candidate.expectation == Expectation::Stray) {
      if (!siblings.include(candidate.path)) continue;
      candidate.expectation = Expectation::TfRecord;
      source = openSource(candidate, dataset.options, inflateBuffer, job);
    }
    if (job.stopRequested()) return cancelled();
    accountedFor.push_back(candidate);
    if (source) {
      dataset.shards.push_back({.path = candidate.path, .source = *source, .inputFolder = candidate.inputFolder});
    } else {
      dataset.fileNotices.push_back({Notice::Kind::FileUnreadable, source.error().message, candidate.path});
    }
  }
  return accountedFor;
}

/// TensorFlow would report a corrupt record at an offset inside one; we name the offsets that would have worked.
Result<> checkStart(const Shard& shard, const Job& job) {
  const std::string header(shard.source->reader()->read(shard.start, kHeaderBytes));
  if (shard.start == ByteOffset(0) || header.empty() || parseHeader(header)) return {};
  std::vector<std::string> nearest(1);
  RecordScanner scanner(*shard.source, ByteOffset(0), Payloads::Trust, job);
  while (const auto record = scanner.next()) {
    if (record->offset > shard.start && !nearest[0].empty()) nearest.emplace_back();
    nearest.back() = std::to_string(record->offset.value);
    if (record->offset > shard.start) break;
  }
  if (job.stopRequested()) return cancelled();
  return fail("{}: no record starts at byte {}; the nearest {} at {}", displayPath(shard.path), shard.start.value,
              nearest.size() == 1 ? "starts" : "records start", join(nearest, " and "));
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
    dataset.shards[i].start = ByteOffset(offset);
    RL_TRY(checkStart(dataset.shards[i], job));
  }
  return {};
}

/// A shard that is itself a link keeps the name and place that the user sees.
fs::path locationOf(const Shard& shard) {
  return resolvedPath(shard.path.parent_path()) / shard.path.filename();
}

void nameShards(Dataset& dataset) {
  std::vector<std::pair<fs::path, Shard>> located;
  for (Shard& shard : dataset.shards) {
    const fs::path below = shard.path.lexically_relative(shard.inputFolder);
    const bool inFolder = !shard.inputFolder.empty() && !below.empty();
    located.emplace_back(inFolder ? resolvedPath(shard.inputFolder) / below : locationOf(shard), std::move(shard));
  }
  std::ranges::sort(located, {}, [](const auto& each) -> const std::string& { return each.first.native(); });
  dataset.root = located.front().first.parent_path();
  for (const auto& [location, shard] : located) {
    while (!isWithin(location, dataset.root)) dataset.root = dataset.root.parent_path();
  }
  dataset.shards.clear();
  for (auto& [location, shard] : located) {
    shard.name = location.lexically_relative(dataset.root);
    const fs::path input = resolvedPath(shard.inputFolder);
    shard.split =
        splitOf(location.lexically_relative((isWithin(input, dataset.root) ? dataset.root : input).parent_path()));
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
  if (causes.empty())
    return fail("{}: no TFRecord files were found there", printable(join(dataset.options.inputs, ", "), 1000));
  return fail("{}", join(causes, "\n"));
}

}  // namespace

Result<DatasetPtr> openFiles(const OpenOptions& options, Job& job) {
  RL_ASSIGN(const std::size_t inflateBuffer, inflateBufferOf(options.bufferSize));
  if (!options.imageFolder.empty() && !isFolder(options.imageFolder)) {
    return fail("{}: no such folder of images", displayPath(options.imageFolder));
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
  RL_TRY(resolveSchema(*dataset, job));
  return dataset;
}

Result<DatasetPtr> openDataset(const OpenOptions& options, Job& job, Payloads payloads) {
  RL_ASSIGN(const DatasetPtr opened, openFiles(options, job));
  return indexRecords(*opened, payloads, job);
}

}  // namespace rl
