#include "core/dataset/open/open.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/container/tfrecord/framing.h"
#include "core/dataset/label_source.h"
#include "core/dataset/open/discovery.h"
#include "core/dataset/open/read_schema.h"
#include "core/dataset/open/shard_name.h"
#include "core/io/manifest.h"
#include "core/storage/folder_names.h"

namespace rl {
namespace {

constexpr unsigned kParallelRequests = 32;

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
  return options.cacheFolder.empty() || (bytes < options.leastBytesCached && !dataset.isRemote())
             ? nullptr
             : std::make_shared<Cache>(options.cacheFolder);
}

/// Gives `dataset` a shard or a notice for each candidate but the stray ones, and returns those candidates.
Result<std::vector<Candidate>> openShards(std::vector<Candidate>& candidates, std::size_t inflateBuffer,
                                          Dataset& dataset, Job& job) {
  job.beginStage("Opening files", candidates.size());
  const auto open = [&, cache = KeptReads::current()](const Candidate& file) {
    const KeptReads kept(cache);
    return openContainer(file.path, {file.expectation, dataset.options.compression, inflateBuffer}, job);
  };
  std::vector<Result<ContainerPtr>> sources(candidates.size());
  Job opening(!candidates.empty() && candidates.front().path.isRemote() ? kParallelRequests : 1);
  const FailureWatch reads;
  RL_TRY(runInParallel(opening, candidates.size(), [&](std::size_t i) {
    sources[i] = open(candidates[i]);
    job.advance(1);
    return job.stopRequested() ? cancelled() : reads.status();
  }));
  SiblingNames siblings;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (sources[i]) siblings.add(candidates[i].path);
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
    return fail({ErrorCode::NotRecords, printable(join(inputs, ", "), 1000)}, "no records or labels were found there");
  const bool anyIsThere = std::ranges::any_of(dataset.fileNotices, isPresent, &Notice::file);
  return fail({anyIsThere ? ErrorCode::NotRecords : ErrorCode::NotFound}, "{}", join(causes, "\n"));
}

/// Addresses lose their secrets here, before anything can store or show them.
OpenOptions withPlainAddresses(OpenOptions options) {
  const auto plain = [](const Location& each) { return each.isRemote() ? resolvedPath(each) : each; };
  for (std::string& input : options.inputs) input = plain(input);
  for (Location* each : {&options.labelMap, &options.imageFolder, &options.config}) *each = plain(*each);
  options.layout = plain(options.layout);
  return options;
}

/// A dataset has one root, below which its files have their names.
Result<> checkOneStorage(const std::vector<std::string>& inputs) {
  for (const Location input : inputs) {
    if (const Location first = inputs.front(); input.origin() != first.origin())
      return failAt(input, "it cannot be opened together with {}, which is on another storage", displayPath(first));
  }
  return {};
}

/// Keeps those that come first, in the order that the dataset will have.
void keepFirstFew(std::vector<Candidate>& candidates) {
  constexpr int kFew = 3;
  std::ranges::sort(candidates, {}, [](const Candidate& each) -> const std::string& { return each.path.text(); });
  int shards = 0;
  const auto isPast = [&](const Candidate& each) {
    return each.expectation == Expectation::Records && ++shards > kFew;
  };
  candidates.erase(std::ranges::find_if(candidates, isPast), candidates.end());
}

Result<> settleRecordFiles(Dataset& dataset, const std::vector<Candidate>& accountedFor, const Job& job) {
  RL_TRY(applyByteOffsets(dataset, job));
  nameShards(dataset);
  ShardSets sets = checkShardSets(accountedFor);
  std::ranges::move(sets.missing, std::back_inserter(dataset.fileNotices));
  dataset.unopenedSiblings = std::move(sets.unopenedSiblings);
  attachTfdsMetadata(dataset);
  return attachTrainerConfig(dataset);
}

enum class Files { All, FirstFew };

Result<std::shared_ptr<Dataset>> findAndOpen(const OpenOptions& options, Files files, Job& job) {
  RL_TRY(checkOneStorage(options.inputs));
  RL_ASSIGN(const std::size_t inflateBuffer, inflateBufferOf(options.bufferSize));
  if (!options.imageFolder.empty() && !isFolder(options.imageFolder)) {
    return failAt(options.imageFolder, ErrorCode::NotFound, "no such folder of images");
  }
  job.beginStage("Finding files", 0);
  RL_ASSIGN(Discovery discovery, discoverFiles(options.inputs, job));
  auto dataset = std::make_shared<Dataset>(Dataset{.options = options, .inputFolders = discovery.folders});
  dataset->fileNotices = std::move(discovery.notices);

  if (files == Files::FirstFew) keepFirstFew(discovery.candidates);
  RL_ASSIGN(const std::vector<Candidate> accountedFor, openShards(discovery.candidates, inflateBuffer, *dataset, job));
  if (!dataset->shards.empty()) {
    RL_TRY(settleRecordFiles(*dataset, accountedFor, job));
  } else {
    // Where a file is named like records and holds none, that is the news, and not the labels beside it.
    const bool expectsRecords = std::ranges::any_of(accountedFor, namedLikeTfRecord, &Candidate::path);
    const bool triesLabels =
        !options.onlyRecords && options.inputs.size() == 1 && !expectsRecords && files == Files::All;
    const Result<bool> hasLabels = triesLabels ? openLabelFiles(*dataset, job) : false;
    const auto isMark = [](const Notice& notice) { return notice.file.filename() == kUnfinishedName; };
    if (!hasLabels && std::ranges::none_of(dataset->fileNotices, isMark)) return Failure(hasLabels.error());
    if (!hasLabels.value_or(false)) return nothingToOpen(*dataset);
  }
  dataset->cache = cacheFor(*dataset);
  RL_TRY(resolveSchema(*dataset, job));
  return dataset;
}

/// What opening reads of remote files is cached, so that reopening need fetch none of it.
Result<std::shared_ptr<Dataset>> openWatched(const OpenOptions& options, Files files, Job& job) {
  const Cache cache(options.cacheFolder);
  const KeptReads kept(options.cacheFolder.empty() ? nullptr : &cache);
  const RememberedNames names;
  const FailureWatch reads;
  auto dataset = findAndOpen(withPlainAddresses(options), files, job);
  RL_TRY(reads.status());
  return dataset;
}

/// Nothing unless the lines of `text` give offsets and sizes that cover the file exactly.
std::optional<std::vector<RecordList>> listsInIndexFile(std::string_view text, std::uint64_t fileSize) {
  std::vector<RecordList> lists;
  std::uint64_t end = 0;
  for (const std::string_view line : split(trimmed(text), '\n')) {
    const std::size_t gap = std::min(line.find_first_of(" \t"), line.size());
    const std::int64_t size = parseInt(trimmed(line.substr(gap))).value_or(0);
    if (parseInt(line.substr(0, gap)) != end || std::cmp_less(size, kFramingBytes) || std::cmp_greater(size, fileSize))
      return std::nullopt;
    if (lists.empty() || lists.back().keys.size() == kListRecords || lists.back().bytes >= kListBytes)
      lists.emplace_back();
    RecordList& list = lists.back();
    list.keys.emplace_back(end);
    list.checksums.push_back(kUnknownChecksum);
    list.end = RecordKey(end += size);
    list.bytes += size;
  }
  return end == fileSize ? std::optional(lists) : std::nullopt;
}

bool isPreviewed(const OpenOptions& options) {
  return !options.inputs.empty() && Location(options.inputs.front()).isRemote() &&
         options.byteOffsets.size() == static_cast<std::size_t>(std::ranges::count(options.byteOffsets, 0));
}

std::shared_ptr<Dataset> openFirstFew(OpenOptions options, Job& job) {
  if (!isPreviewed(options)) return nullptr;
  options.byteOffsets.clear();
  forgetRemoteListings();
  return openWatched(options, Files::FirstFew, job).value_or(nullptr);
}

DatasetPtr withIndexFiles(const Dataset& firstFew, Job& job) {
  // On a web server, each look for one is a request.
  const auto naming = findIndexOf(firstFew.shards.front().path);
  const auto dataset = naming ? openWatched(firstFew.options, Files::All, job).value_or(nullptr) : nullptr;
  if (!dataset) return nullptr;
  const KeptReads kept(dataset->cache.get());
  std::vector<Location> paths;
  for (const Shard& shard : dataset->shards) paths.push_back(naming->of(shard.path));
  const auto coming = expectFiles(paths);
  for (std::size_t shard = 0; shard < paths.size(); ++shard) {
    const Container& container = *dataset->shards[shard].container;
    auto lists = listsInIndexFile(readTextFile(paths[shard]).value_or(""), container.file().size());
    if (!lists || container.kind() != ContainerKind::TfRecord || container.compression() != Compression::None)
      return nullptr;
    for (RecordList& list : *lists)
      dataset->index.append(std::make_shared<IndexChunk>(IndexChunk{std::move(list), shard}));
  }
  return dataset;
}

}  // namespace

Result<DatasetPtr> openFiles(const OpenOptions& options, Job& job) {
  forgetRemoteListings();
  return openWatched(options, Files::All, job);
}

DatasetPtr openByIndexFiles(const OpenOptions& options, Job& job) {
  const auto firstFew = openFirstFew(options, job);
  const DatasetPtr whole = firstFew ? withIndexFiles(*firstFew, job) : nullptr;
  if (!whole) return nullptr;
  // The layouts must be those that a scan would settle on.
  auto settled = std::make_shared<Dataset>(*whole);
  settled->indexComplete = true;
  const FailureWatch reads;
  const KeptReads kept(settled->cache.get());
  const bool isSettled = resolveSchema(*settled, job) && reads.status();
  settled->indexComplete = false;
  return isSettled ? settled : nullptr;
}

DatasetPtr previewDataset(const OpenOptions& options, Job& job) {
  constexpr std::size_t kScreenful = 24;
  const auto dataset = openFirstFew(options, job);
  if (!dataset) return nullptr;
  if (DatasetPtr whole = withIndexFiles(*dataset, job)) return whole;
  const Shard& first = dataset->shards.front();
  const KeptReads kept(dataset->cache.get());
  Job listing;
  std::ignore = first.container->list(
      std::span(&first.start, 1), kScreenful, Payloads::Trust, listing, [&](RecordList list) -> Result<> {
        dataset->index.append(std::make_shared<IndexChunk>(IndexChunk{std::move(list), 0}));
        return cancelled();
      });
  return dataset->index.size() > 0 ? dataset : nullptr;
}

Result<DatasetPtr> openDataset(const OpenOptions& options, Job& job, Payloads payloads) {
  RL_ASSIGN(const DatasetPtr opened, openFiles(options, job));
  return indexRecords(*opened, payloads, job);
}

}  // namespace rl
