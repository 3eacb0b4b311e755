#include "core/container/tfrecord/framing.h"
#include "core/dataset/open/shard_name.h"
#include "core/export/identities.h"
#include "core/export/named_images.h"
#include "core/formats/format.h"
#include "core/formats/tfrecord/sidecars.h"
#include "core/formats/tfrecord/tfds_files.h"
#include "core/formats/tfrecord/tfrecord.h"

namespace rl {
namespace {

Result<> appendFramed(const Example& example, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.append(kHeaderBytes, '\0');
  example.appendTo(bytes);
  return sealRecord(bytes, start);
}

std::string daliIndexOf(const ExportTally& file) {
  std::string lines;
  for (std::uint64_t offset = 0; const std::uint32_t size : file.sizes)
    lines += fmt::format("{} {}\n", std::exchange(offset, offset + size), size);
  return lines;
}

class TfRecordSink final : public ExportSink {
 public:
  explicit TfRecordSink(Export& run) : run_(run) {}

  Result<ExportPlan> plan() override {
    RL_ASSIGN(shards_, planShards(run_));
    ExportPlan plan{.files = {shards_.files.begin(), shards_.files.end()}};
    RL_TRY(makeSourceIdsDistinct(run_, plan.warnings));
    RL_TRY(makeImageNamesDistinct(run_, plan));
    RL_ASSIGN(featureEdits_, surveyFeatureEdits(*run_.source, run_.options, run_.job));
    guessSize(plan);
    return plan;
  }

  /// Untouched records are copied with their own checksums.
  Result<> encode(const Record& record, std::size_t file, Piece& piece) const override {
    if (piece.countsOnly) piece.bytes.clear();
    std::string_view stored = record.stored.framed;
    if (record.edited() || stored.empty()) {
      const std::size_t start = piece.bytes.size();
      RL_TRY(appendFramed(record.example, piece.bytes));
      stored = std::string_view(piece.bytes).substr(start);
      // Edits that cancel each other leave a record marked as rewritten, but not different.
      if (Frame{stored}.payload() != record.stored.payload) ++piece.tally.changed;
    } else if (!piece.countsOnly) {
      piece.bytes += stored;
    }
    piece.tally.bytes += stored.size();
    if (shards_.files[file].index) piece.tally.sizes.push_back(static_cast<std::uint32_t>(stored.size()));
    if (namesItsImage(record.example, run_.source->layoutOf(record))) piece.tally.namingImages.push_back(record.id);
    return {};
  }

  Result<std::vector<Sidecar>> commit(std::span<const ExportTally> written, StagedFolder* folder) override {
    ExportReport& report = run_.report;
    for (std::size_t i = 0; i < written.size(); ++i)
      RL_TRY(completeShard(shards_.files[i], written[i], report.files[i].name, folder));
    RL_TRY(copyNamedImages(run_, written, folder));
    RL_ASSIGN(std::vector<Sidecar> sidecars, makeSidecars(run_, shards_, written, featureEdits_));
    if (report.records == 0 && report.dropped > 0)
      report.warnings.emplace_back("every record is dropped, so the files are empty");
    return sidecars;
  }

 private:
  /// What the sources take on disk is a fair guess.
  void guessSize(ExportPlan& plan) const {
    std::uint64_t stored = 0;
    std::uint64_t inflated = 0;
    for (const Shard& shard : run_.dataset().shards) {
      stored += shard.container->file().size();
      inflated += shard.container->unpackedSize().value_or(0);
    }
    const bool isPlain = run_.options.compression == Compression::None || inflated == 0;
    plan.bytes = isPlain ? inflated : stored;
    plan.packing = isPlain ? 1 : static_cast<double>(stored) / static_cast<double>(inflated);
  }

  /// Gives it the `name` that its count of records calls for, and its index.
  Result<> completeShard(const PlannedShard& shard, const ExportTally& written, Location& name, StagedFolder* folder) {
    if (shard.statedCount)
      name = name.withFilename(withRecordCount(name.filename(), *shard.statedCount, written.records));
    if (shard.index) run_.report.sidecars.push_back(shard.index->of(name));
    if (!folder) return {};
    RL_TRY(folder->renameFile(shard.name, name));
    return shard.index ? folder->writeFile(shard.index->of(name), daliIndexOf(written)) : Result<>();
  }

  Export& run_;
  ShardPlan shards_;
  std::vector<FeatureEdits> featureEdits_;
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeTfRecordSink(Export& run) {
  return std::make_unique<TfRecordSink>(run);
}

Result<std::string> tfRecordOf(const Example& example) {
  std::string bytes;
  RL_TRY(appendFramed(example, bytes));
  return bytes;
}

constinit const Format kTfRecord{.name = "tfrecord",
                                 .title = "TFRecord",
                                 .choice = "TFRecord",
                                 .exporter = {.holdsRecords = true, .makeSink = makeTfRecordSink}};

}  // namespace rl
