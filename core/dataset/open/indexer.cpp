#include <algorithm>
#include <chrono>
#include <mutex>

#include "core/base/limits.h"
#include "core/container/tfrecord/framing.h"
#include "core/dataset/open/open.h"
#include "core/dataset/open/read_schema.h"
#include "core/dataset/parts/division.h"
#include "core/dataset/shard_cache.h"

namespace rl {
namespace {

constexpr auto kGrowthInterval = std::chrono::milliseconds(40);

constexpr std::size_t kFirstChunkRecords = 128;  // a screenful, to be shown at once

std::optional<std::vector<RecordList>> loadCachedIndex(const Dataset& dataset, std::size_t shard) {
  std::vector<RecordList> lists;
  std::string seekPoints;
  const bool loaded = ShardCacheEntry(dataset, shard, "index").load([&](auto& pack) { pack(lists, seekPoints); });
  if (!loaded || !dataset.shards[shard].container->restoreSeekPoints(seekPoints)) return std::nullopt;
  return lists;
}

/// Only for a file that had no damage.
void cacheIndex(const Dataset& dataset, std::size_t shard) {
  ShardCacheEntry(dataset, shard, "index").store([&](auto& pack) {
    std::vector<RecordList> lists;
    const RecordIndex& index = dataset.index;
    for (auto [id, end] = index.recordsOfShard(shard); id < end; id = index.recordsOfChunk(index.chunkOf(id)).end)
      lists.push_back(index.chunk(index.chunkOf(id)));
    pack(lists, dataset.shards[shard].container->saveSeekPoints());
  });
}

class Indexer {
 public:
  Indexer(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth)
      : dataset_(opened), payloads_(payloads), job_(job), onGrowth_(onGrowth), damage_(opened.shards.size()) {
    dataset_.index = {};
    dataset_.indexComplete = false;
  }

  Result<DatasetPtr> run() {
    std::uint64_t total = 0;
    for (const Shard& shard : dataset_.shards) total += shard.container->file().size();
    job_.beginStage(payloads_ == Payloads::Check ? "Verifying" : "Indexing", total);
    const FailureWatch reads;
    RL_TRY(plan());
    RL_ASSIGN(const bool isShared, shareStretches());
    if (!isShared) {
      RL_TRY(askToFetch());
      RL_TRY(runInParallel(job_, stretches_.size(), [&](std::size_t number) { return scan(stretches_[number]); }));
    }
    RL_TRY(dataset_.checkUnchanged());
    for (const Stretch& stretch : stretches_) {
      if (stretch.number == 0 && !stretch.cached && damage_[stretch.shard].empty()) cacheIndex(dataset_, stretch.shard);
    }
    for (std::size_t shard = 0; shard < damage_.size(); ++shard) collectNotices(shard);
    dataset_.indexComplete = true;
    const KeptReads kept(dataset_.cache.get());
    RL_TRY(resolveSchema(dataset_, job_));
    RL_TRY(reads.status());
    return std::make_shared<Dataset>(std::move(dataset_));
  }

 private:
  /// A file, or a part of a large one.
  struct Stretch {
    std::size_t shard = 0;
    std::size_t number = 0;           // within the file
    std::vector<RecordList> waiting;  // for the stretches before to finish
    std::optional<Container::Listing> finished;
    bool cached = false;
  };

  /// What another process has found in a stretch.
  struct Listed {
    std::vector<RecordList> lists;
    Container::Listing listing;
    std::string seekPoints;

    static void fields(auto& pack, auto& listed) {
      pack(listed.lists, listed.listing.startsPassed, listed.seekPoints);
      pack.each(listed.listing.damage,
                [&](auto& each) { pack(each.kind, each.key, each.bytesLost, each.message, each.listed); });
    }
  };

  /// `makeUnit` runs on the job's threads. Label files are listed by opening them.
  Result<bool> share(Round round, const std::function<Result<std::string>(std::size_t)>& makeUnit) {
    if (!dataset_.options.division || dataset_.labels || payloads_ == Payloads::Check) return false;
    round.make = [&](std::size_t first, std::size_t end) {
      std::vector<std::string> results(end - first);
      const auto makeOne = [&](std::size_t i) {
        return makeUnit(first + i).map([&](std::string result) { results[i] = std::move(result); });
      };
      return runInParallel(job_, results.size(), makeOne).map([&] { return std::move(results); });
    };
    return dataset_.options.division->share(dataset_, round, job_);
  }

  Result<> plan() {
    constexpr std::uint64_t kReadInProposing = 1000;  // about one byte in so many
    const auto propose = [&](std::size_t shard) {
      const Shard& file = dataset_.shards[shard];
      return file.container->proposeStarts(file.start, dataset_.options.stretchBytes);
    };
    starts_.resize(dataset_.shards.size());
    Round round{.work = "starts", .take = [&](std::size_t shard, std::string_view result) {
                  starts_[shard] = unpacked<std::vector<RecordKey>>(result);
                  return Result<>();
                }};
    for (const Shard& shard : dataset_.shards)
      round.weights.push_back(shard.container->file().size() / kReadInProposing / dataset_.shards.size());
    RL_ASSIGN(const bool isShared,
              share(round, [&](std::size_t shard) { return propose(shard).map(packed<std::vector<RecordKey>>); }));
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      if (!isShared) {
        RL_ASSIGN(starts_[shard], propose(shard));
      }
      for (std::size_t number = 0; number < starts_[shard].size(); ++number) stretches_.push_back({shard, number});
    }
    return {};
  }

  Result<Container::Listing> list(const Stretch& stretch, const Container::TakeList& take) const {
    const std::size_t first = stretch.number == 0 ? kFirstChunkRecords : kListRecords;
    return dataset_.shards[stretch.shard].container->list(std::span(starts_[stretch.shard]).subspan(stretch.number),
                                                          first, payloads_, job_, take);
  }

  Result<bool> shareStretches() {
    Round round{.work = "index", .onlySkims = true};
    for (const Stretch& stretch : stretches_)
      round.weights.push_back(dataset_.shards[stretch.shard].container->file().size() / starts_[stretch.shard].size());
    round.take = [&](std::size_t unit, std::string_view result) {
      Stretch& stretch = stretches_[unit];
      auto [lists, listing, seekPoints] = unpacked<Listed>(result);
      // Without them, a file is only slower to jump in.
      std::ignore = dataset_.shards[stretch.shard].container->restoreSeekPoints(seekPoints);
      const std::scoped_lock lock(mutex_);
      stretch.waiting = std::move(lists);
      stretch.finished = std::move(listing);
      return publish();
    };
    return share(round, [&](std::size_t unit) -> Result<std::string> {
      Listed listed;
      RL_ASSIGN(listed.listing, list(stretches_[unit], [&](RecordList each) {
                  listed.lists.push_back(std::move(each));
                  return Result<>();
                }));
      listed.seekPoints = dataset_.shards[stretches_[unit].shard].container->saveSeekPoints();
      return packed(listed);
    });
  }

  Result<> askToFetch() {
    std::uint64_t bytes = 0;
    for (std::size_t shard = 0; shard < dataset_.shards.size() && dataset_.isRemote(); ++shard) {
      const Container& container = *dataset_.shards[shard].container;
      if (payloads_ == Payloads::Trust && (!container.listsByReading() || loadCachedIndex(dataset_, shard))) continue;
      streamed_.push_back(shard);
      bytes += container.file().bytesToFetch(0, container.file().size());
    }
    return awaitLeaveToFetch(bytes, job_);
  }

  /// Or each small file would wait for its first reply with nothing else on its way.
  void expectFilesAfter(std::size_t shard) const {
    constexpr std::ptrdiff_t kFiles = 4;
    const auto next = std::ranges::lower_bound(streamed_, shard);
    for (const std::size_t each : std::ranges::subrange(next, next + std::min(kFiles, streamed_.end() - next)))
      dataset_.shards[each].container->file().expect(0, 8 << 20);
  }

  Result<> scan(Stretch& stretch) {
    const auto take = [&](RecordList list) {
      const std::scoped_lock lock(mutex_);
      stretch.waiting.push_back(std::move(list));
      return publish();
    };

    if (const std::scoped_lock lock(mutex_); isCovered(stretch)) return {};
    auto cached =
        stretch.number == 0 && payloads_ == Payloads::Trust ? loadCachedIndex(dataset_, stretch.shard) : std::nullopt;
    expectFilesAfter(stretch.shard);
    RL_ASSIGN(Container::Listing scanned,
              cached ? Container::Listing{.startsPassed = starts_[stretch.shard].size() - 1} : list(stretch, take));
    const std::scoped_lock lock(mutex_);
    stretch.cached = cached.has_value();
    if (cached) stretch.waiting = std::move(*cached);
    stretch.finished = std::move(scanned);
    return publish();
  }

  /// Whether an earlier stretch has already gone on through this one.
  bool isCovered(const Stretch& stretch) const {
    const Stretch& first = *(&stretch - stretch.number);
    return &stretch < stretches_.data() + nextStretch_ || (stretch.number > 0 && first.cached);
  }

  /// Record numbers run on from file to file, so a chunk gets its own only when all stretches before it are done.
  Result<> publish() {
    const std::uint32_t before = dataset_.index.size();
    while (nextStretch_ < stretches_.size()) {
      Stretch& stretch = stretches_[nextStretch_];
      for (RecordList& list : std::exchange(stretch.waiting, {})) {
        if (dataset_.index.size() + list.keys.size() > limits::kRecords)
          return fail({ErrorCode::PastLimit}, "the dataset is past the limit of {} records",
                      formatCount(limits::kRecords));
        dataset_.index.append(std::make_shared<IndexChunk>(IndexChunk{std::move(list), stretch.shard}));
      }
      if (!stretch.finished) break;
      std::ranges::move(stretch.finished->damage, std::back_inserter(damage_[stretch.shard]));
      nextStretch_ += 1 + stretch.finished->startsPassed;
    }
    const auto now = std::chrono::steady_clock::now();
    if (onGrowth_ && dataset_.index.size() > before && (before == 0 || now - lastGrowth_ > kGrowthInterval)) {
      lastGrowth_ = now;
      onGrowth_(std::make_shared<Dataset>(dataset_));
    }
    return {};
  }

  void collectNotices(std::size_t shard) {
    const Shard& file = dataset_.shards[shard];
    std::vector<Damage>& damage = damage_[shard];
    std::ranges::stable_sort(damage, {}, &Damage::key);
    for (const Damage& each : damage) {
      constexpr std::array kKinds{Notice::Kind::RecordCorrupt, Notice::Kind::FileTruncated,
                                  Notice::Kind::RecordTooLarge};
      const auto record = each.listed ? dataset_.index.recordAt(shard, each.key) : std::nullopt;
      const std::string subject = record ? dataset_.describe(*record) : displayPath(file.path);
      dataset_.fileNotices.push_back({.kind = kKinds[static_cast<std::size_t>(each.kind)],
                                      .message = fmt::format("{}: {}", subject, each.message),
                                      .file = file.path,
                                      .key = each.key,
                                      .record = record,
                                      .bytesLost = each.bytesLost});
    }

    const std::uint32_t records = dataset_.index.recordsOfShard(shard).size();
    if (records == 0 && damage.empty()) {
      note(Notice::Kind::FileEmpty, file,
           file.start == RecordKey(0)
               ? "the file is empty: it holds no records"
               : fmt::format("it holds no records from {} on", file.container->describe(file.start)));
    }
    if (const auto stated = statedLength(file); stated && *stated != records && damage.empty()) {
      note(Notice::Kind::ShardMissing, file,
           fmt::format("it holds {}, but {} says {}; TFDS refuses that", countOf(records, "record"), kTfdsInfoFile,
                       *stated));
    }
  }

  std::optional<std::int64_t> statedLength(const Shard& file) const {
    if (!file.tfdsPlace || file.start != RecordKey(0)) return std::nullopt;
    const auto& splits = dataset_.tfds[*file.tfds].splits;
    const auto split = splits.find(file.tfdsPlace->split);
    if (split == splits.end() || file.tfdsPlace->index >= split->second.shardLengths.size()) return std::nullopt;
    return split->second.shardLengths[file.tfdsPlace->index];
  }

  void note(Notice::Kind kind, const Shard& file, std::string_view text) {
    dataset_.fileNotices.push_back({kind, fmt::format("{}: {}", displayPath(file.path), text), file.path});
  }

  Dataset dataset_;
  Payloads payloads_;
  Job& job_;
  const IndexGrowth& onGrowth_;
  std::mutex mutex_;
  std::vector<std::vector<RecordKey>> starts_;  // by shard, like the next
  std::vector<std::vector<Damage>> damage_;
  std::vector<Stretch> stretches_;
  std::vector<std::size_t> streamed_;  // the remote shards that will be read from end to end
  std::size_t nextStretch_ = 0;
  std::chrono::steady_clock::time_point lastGrowth_;
};

}  // namespace

Result<DatasetPtr> indexRecords(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth) {
  return Indexer(opened, payloads, job, onGrowth).run();
}

}  // namespace rl
