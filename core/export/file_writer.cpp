#include "core/export/file_writer.h"

#include <algorithm>
#include <condition_variable>
#include <deque>

namespace rl {
namespace {

constexpr std::uint64_t kPieceBytes = 256 << 10;  // stays in the core's cache from the first checksum to the write
constexpr std::uint64_t kInflatedPieceBytes = 16 << 20;  // several checkpoints, so that threads inflate different parts

/// Writes one file. Its threads make pieces side by side, and take turns to append them in order.
class FileWriter {
 public:
  FileWriter(const Export& run, const ExportPlan& plan, std::size_t file, const ExportSink& sink, StagedFolder* folder)
      : run_(run),
        file_(file),
        planned_(plan.files[file]),
        ascends_(planned_.ascends()),
        payloads_(folder || plan.packing ? Payloads::Check : Payloads::Trust),
        sink_(sink),
        folder_(folder) {}

  /// Any number of threads may call it. The whole outcome is known once all have returned.
  Result<> work() {
    PieceMaker maker(*run_.source, sink_, run_.options, !folder_);
    ++workers_;
    while (const std::optional<Claim> claim = claimNext()) {
      const Result<Piece*> piece = guarded([&] { return makePiece(maker, *claim); });
      std::unique_lock lock(mutex_);
      turn_.wait(lock, [&] { return appended_ == claim->first; });
      Result<> outcome = outcome_;
      lock.unlock();
      if (outcome)
        outcome = piece.and_then([&](Piece* made) { return guarded([&] { return append(*made, *claim); }); });
      run_.job.advance(claim->records.size());
      lock.lock();
      outcome_ = std::move(outcome);
      appended_ += claim->records.size();
      turn_.notify_all();
    }
    const std::scoped_lock lock(mutex_);
    return outcome_;
  }

  std::size_t unclaimed() const { return planned_.size() - claimed_; }
  Result<ExportTally> takeTally() {
    return outcome_.map([&] { return std::move(tally_); });
  }

 private:
  struct Claim {
    std::size_t first = 0;  ///< its place among the file's records
    std::vector<RecordId> records;
    const IndexChunk* passed = nullptr;  ///< a chunk of the source that no later piece reads
  };

  /// The turn must be passed on, whatever happens.
  template <typename Step>
  static std::invoke_result_t<Step> guarded(Step step) {
    try {
      return step();
    } catch (const std::bad_alloc&) {
      return fail({ErrorCode::System}, "out of memory");
    }
  }

  /// A file without records has one piece all the same. None is left after a failure.
  std::optional<Claim> claimNext() {
    const Dataset& dataset = run_.dataset();
    const std::scoped_lock lock(mutex_);
    if (!outcome_ || (std::exchange(begun_, true) && unclaimed() == 0)) return std::nullopt;
    Claim claim{.first = claimed_};
    if (unclaimed() == 0) return claim;
    const IndexChunk& chunk = dataset.index.chunk(dataset.index.chunkOf(planned_.at(claim.first)));
    if (const IndexChunk* last = std::exchange(lastChunk_, &chunk); ascends_ && last != &chunk) claim.passed = last;
    const bool inflates = workers_ > 1 && dataset.shards[chunk.shard].container->compression() != Compression::None;
    const std::uint64_t count = (inflates ? kInflatedPieceBytes : kPieceBytes) * chunk.keys.size() / chunk.bytes + 1;
    claim.records.resize(std::min<std::uint64_t>(count, unclaimed()));
    for (std::size_t place = claim.first; RecordId & id : claim.records) id = planned_.at(place++);
    claimed_ += claim.records.size();
    return claim;
  }

  /// Does all that need not wait for its turn.
  Result<Piece*> makePiece(PieceMaker& maker, const Claim& claim) const {
    if (run_.job.stopRequested()) return cancelled();
    if (claim.passed) run_.dataset().shards[claim.passed->shard].container->release(*claim.passed);
    RL_ASSIGN(Piece* const piece, maker.make(file_, claim.records, payloads_));
    for (const Sidecar& file : piece->files) RL_TRY(folder_->writeFile(file.name, file.bytes));
    return piece;
  }

  Result<> append(Piece& piece, const Claim& claim) {
    tally_.add(std::move(piece.tally));
    if (!folder_ || !planned_.name.hasFilename()) return {};
    if (claim.first == 0) {
      RL_ASSIGN(auto file, folder_->createFile(planned_.name));
      output_ = compressing(std::move(file), planned_.compression);
      RL_TRY(output_->write(planned_.opening));
    }
    RL_TRY(output_->writeOwn(piece.bytes));
    if (claim.first + claim.records.size() < planned_.size()) return {};
    RL_TRY(sink_.close(tally_, *output_));
    return std::exchange(output_, nullptr)->finish();
  }

  const Export& run_;
  std::size_t file_;
  const PlannedFile& planned_;
  bool ascends_;
  Payloads payloads_;
  const ExportSink& sink_;
  StagedFolder* folder_;
  std::atomic<unsigned> workers_ = 0;

  std::mutex mutex_;
  std::condition_variable turn_;
  bool begun_ = false;
  const IndexChunk* lastChunk_ = nullptr;
  std::atomic<std::size_t> claimed_ = 0;
  std::size_t appended_ = 0;
  Result<> outcome_;

  // These belong to whichever thread has the turn.
  std::unique_ptr<ByteSink> output_;
  ExportTally tally_;
};

}  // namespace

Result<std::vector<ExportTally>> writePlannedFiles(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                                   StagedFolder* folder) {
  std::deque<FileWriter> writers;
  std::uint64_t total = 0;
  for (std::size_t file = 0; file < plan.files.size(); ++file)
    total += writers.emplace_back(run, plan, file, sink, folder).unclaimed();
  run.job.beginStage(folder ? "Exporting" : "Counting changes", total);
  // Each thread takes a file of its own while there are any, and then helps where most is left.
  const Result<> outcome =
      runInParallel(run.job, writers.size() + run.job.threads(), [&](std::size_t task) -> Result<> {
        if (task < writers.size()) return writers[task].work();
        while (true) {
          const auto slowest = std::ranges::max_element(writers, {}, &FileWriter::unclaimed);
          if (slowest == writers.end() || slowest->unclaimed() == 0) return {};
          RL_TRY(slowest->work());
        }
      });
  // The first file's failure is the one to tell, so that the message does not depend on timing.
  std::vector<ExportTally> written;
  for (FileWriter& writer : writers) {
    RL_ASSIGN(written.emplace_back(), writer.takeTally());
  }
  return outcome.map([&] { return std::move(written); });
}

}  // namespace rl
