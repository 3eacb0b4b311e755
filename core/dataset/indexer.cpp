#include <algorithm>
#include <chrono>
#include <mutex>

#include "core/base/limits.h"
#include "core/dataset/open.h"
#include "core/dataset/schema.h"
#include "core/dataset/shard_scan.h"
#include "core/record/framing.h"

namespace rl {
namespace {

constexpr auto kGrowthInterval = std::chrono::milliseconds(40);

class Indexer {
 public:
  Indexer(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth)
      : dataset_(opened), payloads_(payloads), job_(job), onGrowth_(onGrowth), damage_(opened.shards.size()) {
    dataset_.index = {};
    dataset_.indexComplete = false;
  }

  Result<DatasetPtr> run() {
    std::uint64_t total = 0;
    for (const Shard& shard : dataset_.shards) total += shard.source->file().bytes().size();
    job_.beginStage(payloads_ == Payloads::Check ? "Verifying" : "Indexing", total);
    plan();
    RL_TRY(runInParallel(job_, stretches_.size(), [&](std::size_t number) { return scan(stretches_[number]); }));
    RL_TRY(dataset_.checkUnchanged());
    for (const Stretch& stretch : stretches_) {
      if (stretch.number == 0 && !stretch.cached && damage_[stretch.shard].empty()) cacheIndex(dataset_, stretch.shard);
    }
    for (std::size_t shard = 0; shard < damage_.size(); ++shard) collectNotices(shard);
    dataset_.indexComplete = true;
    RL_TRY(resolveSchema(dataset_, job_));
    return std::make_shared<Dataset>(std::move(dataset_));
  }

 private:
  /// A file, or a part of a large one.
  struct Stretch {
    std::size_t shard = 0;
    std::size_t number = 0;           // within the file
    std::vector<IndexChunk> waiting;  // for the stretches before to finish
    std::optional<ScannedStretch> finished;
    bool cached = false;
  };

  void plan() {
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      starts_.push_back(proposeStarts(dataset_.shards[shard], dataset_.options.stretchBytes));
      for (std::size_t number = 0; number < starts_.back().size(); ++number) stretches_.push_back({shard, number});
    }
  }

  Result<> scan(Stretch& stretch) {
    const auto take = [&](IndexChunk chunk) {
      const std::scoped_lock lock(mutex_);
      stretch.waiting.push_back(std::move(chunk));
      return publish();
    };
    const std::span<const ByteOffset> starts = std::span(starts_[stretch.shard]).subspan(stretch.number);
    if (const std::scoped_lock lock(mutex_); isCovered(stretch)) return {};
    auto cached =
        stretch.number == 0 && payloads_ == Payloads::Trust ? loadCachedIndex(dataset_, stretch.shard) : std::nullopt;
    RL_ASSIGN(ScannedStretch scanned, cached ? ScannedStretch{{}, starts.size() - 1}
                                             : scanStretch(dataset_, stretch.shard, starts, payloads_, job_, take));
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
      for (IndexChunk& chunk : std::exchange(stretch.waiting, {})) {
        if (dataset_.index.size() + chunk.offsets.size() > limits::kRecords)
          return fail("the dataset is past the limit of {} records", formatCount(limits::kRecords));
        dataset_.index.append(std::make_shared<IndexChunk>(std::move(chunk)));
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
    std::ranges::stable_sort(damage, {}, &Damage::offset);
    for (const Damage& each : damage) {
      Notice notice{each.kind == Damage::Kind::Corrupt ? Notice::Kind::RecordCorrupt : Notice::Kind::FileTruncated,
                    fmt::format("{}: {}", displayPath(file.path), each.message),
                    file.path,
                    each.offset,
                    std::nullopt,
                    each.bytesLost};
      if (each.kind == Damage::Kind::TooLarge) {
        notice.kind = Notice::Kind::RecordTooLarge;
        notice.record = dataset_.index.recordAt(shard, each.offset);
        notice.message = fmt::format("{}: {}", dataset_.describe(*notice.record),
                                     checkRecordSize(each.bytesLost - kFramingBytes).error().message);
      } else if (each.message.empty()) {
        notice.record = dataset_.index.recordAt(shard, each.offset);
        notice.message = fmt::format("{}: the payload fails its checksum; {} lost", dataset_.describe(*notice.record),
                                     countOf(each.bytesLost, "byte"));
      }
      dataset_.fileNotices.push_back(std::move(notice));
    }
    const RecordSet::Run records = dataset_.index.recordsOfShard(shard);
    if (records.first == records.end && damage.empty()) {
      note(Notice::Kind::FileEmpty, file,
           file.start == ByteOffset(0) ? "the file is empty: it holds no records"
                                       : fmt::format("it holds no records from byte {} on", file.start.value));
    }
    if (const auto stated = statedLength(file); stated && *stated != records.end - records.first && damage.empty()) {
      note(Notice::Kind::ShardMissing, file,
           fmt::format("it holds {}, but {} says {}; TFDS refuses that", countOf(records.end - records.first, "record"),
                       kTfdsInfoFile, *stated));
    }
  }

  std::optional<std::int64_t> statedLength(const Shard& file) const {
    if (!file.tfdsPlace || file.start != ByteOffset(0)) return std::nullopt;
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
  std::vector<std::vector<ByteOffset>> starts_;  // by shard, like the next
  std::vector<std::vector<Damage>> damage_;
  std::vector<Stretch> stretches_;
  std::size_t nextStretch_ = 0;
  std::chrono::steady_clock::time_point lastGrowth_;
};

}  // namespace

Result<DatasetPtr> indexRecords(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth) {
  return Indexer(opened, payloads, job, onGrowth).run();
}

}  // namespace rl
