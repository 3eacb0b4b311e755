#include <algorithm>
#include <chrono>
#include <mutex>

#include "core/base/limits.h"
#include "core/dataset/open.h"
#include "core/dataset/schema.h"
#include "core/dataset/shard_name.h"
#include "core/record/framing.h"

namespace rl {
namespace {

constexpr std::size_t kFirstChunkRecords = 128;  // a screenful, to be shown at once
constexpr std::size_t kChunkRecords = 4096;
constexpr std::uint64_t kChunkBytes = 32 << 20;
constexpr auto kGrowthInterval = std::chrono::milliseconds(40);

class Indexer {
 public:
  Indexer(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth)
      : dataset_(opened), payloads_(payloads), job_(job), onGrowth_(onGrowth), scans_(opened.shards.size()) {
    dataset_.index = {};
    dataset_.indexComplete = false;
  }

  Result<DatasetPtr> run() {
    std::uint64_t total = 0;
    for (const Shard& shard : dataset_.shards) total += shard.source->file().bytes().size();
    job_.beginStage(payloads_ == Payloads::Check ? "Verifying" : "Indexing", total);
    RL_TRY(runInParallel(job_, scans_.size(), [&](std::size_t shard) { return scan(shard); }));
    RL_TRY(dataset_.checkUnchanged());
    for (std::size_t shard = 0; shard < scans_.size(); ++shard) collectNotices(shard);
    dataset_.indexComplete = true;
    RL_TRY(resolveSchema(dataset_, job_));
    return std::make_shared<Dataset>(std::move(dataset_));
  }

 private:
  struct ShardScan {
    std::vector<std::shared_ptr<const IndexChunk>> waiting;  // for the shards before to finish
    std::vector<Damage> damage;  // a bad payload has no message yet, as that needs its record number
    bool finished = false;
  };

  Result<> scan(std::size_t shard) {
    const Shard& file = dataset_.shards[shard];
    RecordScanner scanner(*file.source, file.start, payloads_, job_);
    ShardScan& scan = scans_[shard];
    IndexChunk chunk{shard};
    std::size_t capacity = kFirstChunkRecords;
    std::uint64_t reported = 0;
    while (const auto record = scanner.next()) {
      chunk.offsets.push_back(record->offset);
      chunk.checksums.push_back(record->storedChecksum);
      chunk.end = record->offset + record->length + kFramingBytes;
      if (record->payloadFails) {
        scan.damage.push_back({Damage::Kind::Corrupt, record->offset, record->length + kFramingBytes});
      }
      if (chunk.offsets.size() < capacity && chunk.bytes() < kChunkBytes) continue;
      RL_TRY(add(std::exchange(chunk, {shard}), false));
      capacity = kChunkRecords;
      job_.advance(scanner.storedBytesPassed() - std::exchange(reported, scanner.storedBytesPassed()));
    }
    if (job_.stopRequested()) return cancelled();
    job_.advance(file.source->file().bytes().size() - reported);
    std::ranges::move(scanner.takeDamage(), std::back_inserter(scan.damage));
    return add(std::move(chunk), true);
  }

  /// Record numbers run on from file to file, so a chunk gets its own only when all files before it are done.
  Result<> add(IndexChunk chunk, bool last) {
    const std::scoped_lock lock(mutex_);
    ShardScan& scan = scans_[chunk.shard];
    scan.finished = last;
    if (!chunk.offsets.empty()) scan.waiting.push_back(std::make_shared<IndexChunk>(std::move(chunk)));
    const std::uint32_t before = dataset_.index.size();
    for (; nextShard_ < scans_.size(); ++nextShard_) {
      for (auto& waiting : std::exchange(scans_[nextShard_].waiting, {})) {
        if (dataset_.index.size() + waiting->offsets.size() > limits::kRecords) {
          return fail("the dataset is past the limit of {} records", formatCount(limits::kRecords));
        }
        dataset_.index.append(std::move(waiting));
      }
      if (!scans_[nextShard_].finished) break;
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
    std::vector<Damage>& damage = scans_[shard].damage;
    std::ranges::stable_sort(damage, {}, &Damage::offset);
    for (const Damage& each : damage) {
      Notice notice{each.kind == Damage::Kind::Corrupt ? Notice::Kind::RecordCorrupt : Notice::Kind::FileTruncated,
                    fmt::format("{}: {}", displayPath(file.path), each.message),
                    file.path,
                    each.offset,
                    std::nullopt,
                    each.bytesLost};
      if (each.message.empty()) {
        notice.record = dataset_.index.recordAt(shard, each.offset);
        notice.message = fmt::format("{}: the payload fails its checksum; {} lost", dataset_.describe(*notice.record),
                                     countOf(each.bytesLost, "byte"));
      }
      dataset_.fileNotices.push_back(std::move(notice));
    }
    const RecordSet::Run records = dataset_.index.recordsOfShard(shard);
    if (records.first == records.end && damage.empty()) {
      const std::string from = file.start == ByteOffset(0) ? "" : fmt::format(" from byte {} on", file.start.value);
      note(Notice::Kind::FileEmpty, file, fmt::format("the file is empty: it holds no records{}", from));
    }
    if (const auto stated = statedLength(file); stated && *stated != records.end - records.first && damage.empty()) {
      note(Notice::Kind::ShardMissing, file,
           fmt::format("it holds {}, but {} says {}; TFDS refuses that", countOf(records.end - records.first, "record"),
                       kTfdsInfoFile, *stated));
    }
  }

  std::optional<std::int64_t> statedLength(const Shard& file) const {
    const auto name = TfdsName::parse(file.path.filename());
    const auto number = ShardName::parse(file.path.filename());
    if (!file.tfds || !name || !number || file.start != ByteOffset(0)) return std::nullopt;
    const auto& splits = dataset_.tfds[*file.tfds].shardLengths;
    const auto lengths = splits.find(name->split);
    if (lengths == splits.end() || number->index >= std::ssize(lengths->second)) return std::nullopt;
    return lengths->second[static_cast<std::size_t>(number->index)];
  }

  void note(Notice::Kind kind, const Shard& file, std::string_view text) {
    dataset_.fileNotices.push_back({kind, fmt::format("{}: {}", displayPath(file.path), text), file.path});
  }

  Dataset dataset_;
  Payloads payloads_;
  Job& job_;
  const IndexGrowth& onGrowth_;
  std::mutex mutex_;
  std::vector<ShardScan> scans_;
  std::size_t nextShard_ = 0;
  std::chrono::steady_clock::time_point lastGrowth_;
};

}  // namespace

Result<DatasetPtr> indexRecords(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth) {
  return Indexer(opened, payloads, job, onGrowth).run();
}

}  // namespace rl
