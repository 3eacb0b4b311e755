#include "core/exchange/shard_writer.h"

#include <algorithm>
#include <condition_variable>
#include <set>

#include "core/dataset/open/shard_name.h"
#include "core/exchange/piece_encoder.h"

namespace rl {
namespace {

constexpr std::uint64_t kPieceBytes = 256 << 10;  // stays in the core's cache from the first checksum to the write
constexpr std::uint64_t kInflatedPieceBytes = 16 << 20;  // several checkpoints, so that threads inflate different parts

void absorb(ExportReport& report, ExportReport& part) {
  report.changed += part.changed;
  report.dropped += part.dropped;
  std::ranges::move(part.sidecars, std::back_inserter(report.sidecars));
  std::ranges::move(part.skipped, std::back_inserter(report.skipped));
  std::ranges::move(part.removedByFixes, std::back_inserter(report.removedByFixes));
}

std::size_t countPlanned(const PlannedFile& file) {
  return std::visit(Overloaded{[](RecordSet::Run run) -> std::size_t { return run.end - run.first; },
                               [](const std::vector<RecordId>& list) { return list.size(); }},
                    file.records);
}

/// Writes one file. Its threads encode pieces side by side, and take turns to append them in order.
class ShardWriter {
 public:
  ShardWriter(const EditedDataset& source, const PlannedFile& planned, const ExportOptions& options,
              StagedFolder* folder, Job& job)
      : source_(source),
        planned_(planned),
        options_(options),
        folder_(folder),
        job_(job),
        file_{.name = planned.name,
              .split = planned.split,
              .compression = planned.compression,
              .tfdsPlace = planned.tfdsPlace} {}

  Result<ExportReport> run(std::size_t threads) {
    RL_TRY(openFiles());
    // A dry run gives the same counts in any order, and ascending is by far the quickest.
    if (const auto* list = std::get_if<1>(&planned_.records); list && !folder_) std::ranges::sort(sorted_ = *list);
    shared_ = threads > 1;
    RL_TRY(runInParallel(job_, threads, [&](std::size_t) { return work(); }));
    RL_TRY(outcome_);
    RL_TRY(finishFiles());
    report_.files = {file_};
    return std::move(report_);
  }

 private:
  RecordId recordAt(std::size_t place) const {
    if (const auto* run = std::get_if<RecordSet::Run>(&planned_.records)) return run->first + place;
    return folder_ ? std::get<1>(planned_.records)[place] : sorted_[place];
  }

  /// Takes the next piece's records, and returns its place in the order. None are left after a failure.
  std::size_t claim(std::vector<RecordId>& records) {
    const Dataset& dataset = source_.dataset();
    const std::scoped_lock lock(mutex_);
    records.clear();
    const std::size_t first = claimed_;
    if (!outcome_ || claimed_ == countPlanned(planned_)) return first;
    const IndexChunk& chunk = dataset.index.chunk(dataset.index.chunkOf(recordAt(first)));
    const bool inflates = shared_ && dataset.shards[chunk.shard].container->compression() != Compression::None;
    const std::uint64_t count = (inflates ? kInflatedPieceBytes : kPieceBytes) * chunk.keys.size() / chunk.bytes + 1;
    while (records.size() < count && claimed_ < countPlanned(planned_)) records.push_back(recordAt(claimed_++));
    return first;
  }

  Result<> work() {
    PieceEncoder encoder(source_, options_, folder_ != nullptr);
    std::vector<RecordId> records;
    for (std::size_t first = claim(records); !records.empty(); first = claim(records)) {
      Result<Piece*> piece = cancelled();
      try {
        if (!job_.stopRequested()) piece = encoder.encode(records);
      } catch (const std::bad_alloc&) {  // the turn must still be passed on
        piece = fail("out of memory");
      }
      std::unique_lock lock(mutex_);
      turn_.wait(lock, [&] { return appended_ == first; });
      Result<> outcome = outcome_;
      lock.unlock();
      if (outcome) outcome = piece.and_then([&](Piece* encoded) { return append(*encoded); });
      job_.advance(records.size());
      lock.lock();
      outcome_ = std::move(outcome);
      appended_ += records.size();
      turn_.notify_all();
    }
    return {};
  }

  Result<> append(Piece& piece) {
    if (sink_) RL_TRY(sink_->writeOwn(piece.bytes));
    for (const std::uint64_t size : piece.sizes) {
      if (index_) RL_TRY(index_->write(fmt::format("{} {}\n", file_.bytes, size)));
      file_.bytes += size;
    }
    file_.records += piece.sizes.size();
    std::ranges::copy(piece.namingImages, std::back_inserter(file_.namingImages));
    absorb(report_, piece.report);
    return {};
  }

  Location indexName(const Location& name) const {
    return indexNameFor(name, planned_.indexEnding->first, planned_.indexEnding->second);
  }

  Result<> openFiles() {
    if (!folder_) return {};
    RL_ASSIGN(auto file, folder_->createFile(planned_.name));
    sink_ = compressing(std::move(file), planned_.compression);
    if (planned_.indexEnding) {
      RL_ASSIGN(index_, folder_->createFile(indexName(planned_.name)));
    }
    return {};
  }

  Result<> finishFiles() {
    if (planned_.statedCount)
      file_.name =
          file_.name.withFilename(withRecordCount(file_.name.filename(), *planned_.statedCount, file_.records));
    if (planned_.indexEnding) report_.sidecars.push_back(indexName(file_.name));
    if (sink_) RL_TRY(sink_->finish());
    if (index_) RL_TRY(index_->finish());
    if (sink_) RL_TRY(folder_->renameFile(planned_.name, file_.name));
    if (index_) RL_TRY(folder_->renameFile(indexName(planned_.name), indexName(file_.name)));
    return {};
  }

  const EditedDataset& source_;
  const PlannedFile& planned_;
  const ExportOptions& options_;
  StagedFolder* folder_;
  Job& job_;
  std::vector<RecordId> sorted_;
  bool shared_ = false;

  std::mutex mutex_;
  std::condition_variable turn_;
  std::size_t claimed_ = 0;
  std::size_t appended_ = 0;
  Result<> outcome_;

  // These belong to whichever thread has the turn.
  std::unique_ptr<ByteSink> sink_;
  std::unique_ptr<ByteSink> index_;
  ExportedFile file_;
  ExportReport report_;
};

}  // namespace

Failure refuseDamage(std::string_view what) {
  return fail({.code = ErrorCode::Damaged, .remedy = Remedy::SkipDamaged}, "{}. Nothing was written", what);
}

Result<> writeShards(const EditedDataset& source, const ExportPlan& plan, const ExportOptions& options,
                     StagedFolder* folder, ExportReport& report, Job& job) {
  std::uint64_t total = 0;
  std::set<Location> names;
  for (const PlannedFile& file : plan.files) {
    if (!names.insert(file.name).second) return failAt(file.name, "two output files would have this name");
    total += countPlanned(file);
  }
  job.beginStage(folder ? "Exporting" : "Counting changes", total);
  std::vector<ExportReport> parts(plan.files.size());
  RL_TRY(runInParallel(job, parts.size(), [&](std::size_t i) -> Result<> {
    // A file that is more than one thread's share of the work gets more threads.
    const std::uint64_t share =
        (countPlanned(plan.files[i]) * job.threads() + total / 2) / std::max<std::uint64_t>(total, 1);
    RL_ASSIGN(parts[i],
              ShardWriter(source, plan.files[i], options, folder, job).run(std::max<std::uint64_t>(share, 1)));
    return {};
  }));
  for (ExportReport& part : parts) {
    report.records += part.files.front().records;
    report.files.push_back(part.files.front());
    absorb(report, part);
  }
  std::ranges::stable_sort(report.removedByFixes, {}, &RemovedObject::record);
  return {};
}

}  // namespace rl
