#include "core/export/file_writer.h"

#include <algorithm>
#include <condition_variable>
#include <deque>

#include "core/export/identities.h"
#include "core/layout/annotations.h"

namespace rl {
namespace {

constexpr std::uint64_t kPieceBytes = 256 << 10;  // stays in the core's cache from the first checksum to the write
constexpr std::uint64_t kInflatedPieceBytes = 16 << 20;  // several checkpoints, so that threads inflate different parts

/// What the files of one export have in common.
struct Writing {
  const Export& run;
  EditedDatasetPtr source;  ///< the run's, or the same records in files that are quicker to read
  const ExportPlan& plan;
  const ExportSink& sink;
  StagedFolder* folder;
  std::size_t firstFile = 0;
  std::size_t endFile = plan.files.size();
};

/// Writes one file. Its threads make pieces side by side, and take turns to append them in order.
class FileWriter {
 public:
  FileWriter(const Writing& all, std::size_t file)
      : all_(all), file_(file), planned_(all.plan.files[file]), ascends_(planned_.ascends()) {}

  /// Any number of threads may call it. The whole outcome is known once all have returned.
  Result<> work() {
    PieceMaker maker(*all_.source, all_.sink, all_.run.options, !all_.folder);
    ++workers_;
    while (const std::optional<Claim> claim = claimNext()) {
      // The turn must be passed on, whatever happens.
      const Result<Piece*> piece = catchingOutOfMemory([&] { return makePiece(maker, *claim); });
      std::unique_lock lock(mutex_);
      turn_.wait(lock, [&] { return appended_ == claim->first; });
      Result<> outcome = outcome_;
      lock.unlock();
      if (outcome)
        outcome =
            piece.and_then([&](Piece* made) { return catchingOutOfMemory([&] { return append(*made, *claim); }); });
      all_.run.job.advance(claim->records.size());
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

  /// A file without records has one piece all the same. None is left after a failure.
  std::optional<Claim> claimNext() {
    const Dataset& dataset = all_.source->dataset();
    const std::scoped_lock lock(mutex_);
    if (!outcome_ || (std::exchange(begun_, true) && unclaimed() == 0)) return std::nullopt;
    Claim claim{.first = claimed_};
    if (unclaimed() == 0) return claim;
    const IndexChunk& chunk = dataset.index.chunk(dataset.index.chunkOf(planned_.at(claim.first)));
    if (const IndexChunk* last = std::exchange(lastChunk_, &chunk); ascends_ && last != &chunk) claim.passed = last;
    if (const Container& source = *dataset.shards[chunk.shard].container;
        ascends_ && source.file().isRemote() && std::exchange(fetchedChunk_, &chunk) != &chunk &&
        !all_.run.options.only) {
      const auto [offset, size] = source.extentOf(chunk, 0, chunk.keys.size());
      source.file().expect(offset, size);
    }
    const bool inflates = workers_ > 1 && dataset.shards[chunk.shard].container->compression() != Compression::None;
    const std::uint64_t count = (inflates ? kInflatedPieceBytes : kPieceBytes) * chunk.keys.size() / chunk.bytes + 1;
    claim.records.resize(std::min<std::uint64_t>(count, unclaimed()));
    for (std::size_t place = claim.first; RecordId & id : claim.records) id = planned_.at(place++);
    claimed_ += claim.records.size();
    if (!ascends_ && dataset.shards[chunk.shard].container->file().isRemote()) expectScatteredRecords();
    return claim;
  }

  /// Each takes a request of its own, so many must be on their way.
  void expectScatteredRecords() {
    constexpr std::size_t kRecordsAhead = 64;
    const Dataset& dataset = all_.source->dataset();
    for (; expected_ < std::min(planned_.size(), claimed_ + kRecordsAhead); ++expected_) {
      const RecordId id = planned_.at(expected_);
      const std::size_t chunk = dataset.index.chunkOf(id);
      const std::size_t row = id - dataset.index.recordsOfChunk(chunk).first;
      const Container& source = *dataset.shards[dataset.index.chunk(chunk).shard].container;
      const auto [offset, size] = source.extentOf(dataset.index.chunk(chunk), row, row + 1);
      source.file().expect(offset, size);
    }
  }

  /// Does all that need not wait for its turn.
  Result<Piece*> makePiece(PieceMaker& maker, const Claim& claim) const {
    if (all_.run.job.stopRequested()) return cancelled();
    if (claim.passed) all_.source->dataset().shards[claim.passed->shard].container->release(*claim.passed);
    const Payloads payloads = all_.folder || all_.plan.packing ? Payloads::Check : Payloads::Trust;
    RL_ASSIGN(Piece* const piece, maker.make(file_, claim.records, payloads));
    for (const Sidecar& file : piece->files) RL_TRY(all_.folder->writeFile(file.name, file.bytes));
    return piece;
  }

  Result<> append(Piece& piece, const Claim& claim) {
    tally_.add(std::move(piece.tally));
    if (!all_.folder || !planned_.name.hasFilename()) return {};
    if (claim.first == 0) {
      RL_ASSIGN(auto file, all_.folder->createFile(planned_.name, planned_.mayBeRenamed));
      output_ = all_.sink.wrap(std::move(file), planned_);
      RL_TRY(output_->write(planned_.opening));
    }
    RL_TRY(output_->writeOwn(piece.bytes));
    if (claim.first + claim.records.size() < planned_.size()) return {};
    RL_TRY(all_.sink.close(tally_, *output_));
    return std::exchange(output_, nullptr)->finish();
  }

  const Writing& all_;
  std::size_t file_;
  const PlannedFile& planned_;
  bool ascends_;
  std::atomic<unsigned> workers_ = 0;

  std::mutex mutex_;
  std::condition_variable turn_;
  bool begun_ = false;
  const IndexChunk* lastChunk_ = nullptr;
  const IndexChunk* fetchedChunk_ = nullptr;
  std::atomic<std::size_t> claimed_ = 0;
  std::size_t expected_ = 0;
  std::size_t appended_ = 0;
  Result<> outcome_;

  // These belong to whichever thread has the turn.
  std::unique_ptr<ByteSink> output_;
  ExportTally tally_;
};

Result<std::vector<ExportTally>> writeFiles(const Writing& all) {
  Job& job = all.run.job;
  std::deque<FileWriter> writers;
  std::uint64_t total = 0;
  for (std::size_t file = all.firstFile; file < all.endFile; ++file)
    total += writers.emplace_back(all, file).unclaimed();
  job.beginStage(all.folder ? "Exporting" : "Counting changes", total);
  // Each thread takes a file of its own while there are any, and then helps where most is left.
  const Result<> outcome = runInParallel(job, writers.size() + job.threads(), [&](std::size_t task) -> Result<> {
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

/// Each jump in a compressed file inflates megabytes, and in a remote one takes a request, so a shuffle reads plain
/// copies instead.
Result<EditedDatasetPtr> withPlainCopies(const EditedDataset& source, StagedFolder& folder, Job& job) {
  auto copy = std::make_shared<Dataset>(source.dataset());
  std::uint64_t total = 0;
  for (const Shard& shard : copy->shards)
    total += shard.container->jumpsCheaply() ? 0 : shard.container->unpackedSize().value_or(0);
  RL_TRY(folder.requireSpace(total, /*forScratch=*/true));
  RL_ASSIGN(const Location scratch, folder.scratchFolder());
  job.beginStage("Inflating", total);
  RL_TRY(runInParallel(job, copy->shards.size(), [&](std::size_t index) -> Result<> {
    Shard& shard = copy->shards[index];
    if (shard.container->jumpsCheaply()) return {};
    RL_ASSIGN(shard.container, shard.container->unpackTo(scratch / std::to_string(index), job));
    return {};
  }));
  return std::make_shared<EditedDataset>(std::move(copy), source.startSchema(), source.steps());
}

/// Only if a guess does not fit is it worth a pass to find out exactly.
Result<> checkSpace(const Writing& all) {
  if (Result<> fits = all.folder->requireSpace(all.plan.bytes); fits || !all.plan.packing) return fits;
  RL_ASSIGN(const std::vector<ExportTally> trial, writeFiles({all.run, all.source, all.plan, all.sink, nullptr}));
  double exact = 0;
  for (const ExportTally& file : trial) exact += static_cast<double>(file.bytes);
  return all.folder->requireSpace(static_cast<std::uint64_t>(exact * *all.plan.packing));
}

}  // namespace

PieceMaker::PieceMaker(const EditedDataset& source, const ExportSink& sink, const ExportOptions& options,
                       bool countsOnly)
    : source_(source),
      sink_(sink),
      options_(options),
      marksFilenames_(std::ranges::any_of(source.steps(), &Step::writesFilenames)),
      reader_(source.reader()),
      piece_{.countsOnly = countsOnly} {}

Result<Piece*> PieceMaker::make(std::size_t file, std::span<const RecordId> records, Payloads payloads) {
  piece_.bytes.clear();  // but its room is kept
  piece_.files.clear();
  ExportTally& tally = piece_.tally = {};
  for (const RecordId id : records) {
    if (options_.only && !options_.only->contains(id)) continue;
    const Record& record = reader_->read(id, payloads);
    RL_TRY(reader_->status());
    RL_ASSIGN(const bool admitted, tally.admit(record, source_.dataset(), options_));
    if (!admitted) continue;
    if (const Result<> encoded = sink_.encode(record, file, piece_); !encoded)
      return failIn(source_.dataset().describe(id), encoded.error());
    ++tally.records;
    std::ranges::copy(record.removedByFixes, std::back_inserter(tally.removedByFixes));
    const std::string_view filename = marksFilenames_ ? filenameOf(record.example, source_.layoutOf(record)) : "";
    if (!filename.empty()) tally.filenames.push_back(markOfFilename(filename, id));
  }
  return &piece_;
}

Result<std::vector<ExportTally>> writePieces(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                             StagedFolder* folder) {
  Writing all{run, run.source, plan, sink, folder};
  std::uint64_t toFetch = 0;
  for (const Shard& shard : run.dataset().shards)
    toFetch += shard.container->file().bytesToFetch(0, shard.container->file().size());
  if (const double records = run.dataset().index.size(); run.options.only && records > 0)
    toFetch = static_cast<std::uint64_t>(static_cast<double>(toFetch) * static_cast<double>(run.options.only->size()) /
                                         records);
  RL_TRY(awaitLeaveToFetch(toFetch, run.job));
  if (!std::ranges::all_of(plan.files, &PlannedFile::ascends)) {
    RL_ASSIGN(all.source, withPlainCopies(*run.source, *folder, run.job));
  }
  if (folder) RL_TRY(checkSpace(all));
  return writeFiles(all);
}

Result<std::vector<ExportTally>> writeSomeFiles(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                                StagedFolder* folder, std::size_t first, std::size_t end) {
  return writeFiles({run, run.source, plan, sink, folder, first, end});
}

}  // namespace rl
