#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "core/container/array_record/riegeli.h"
#include "core/container/tfrecord/framing.h"
#include "core/dataset/open/shard_name.h"
#include "core/edit/ops/ops.h"
#include "core/edit/recipe/edit_json.h"
#include "core/edit/recipe/recipe.h"
#include "core/export/identities.h"
#include "core/export/named_images.h"
#include "core/formats/format.h"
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

/// As `rlens` takes them, since a recipe is replayed there.
std::string describeOptions(const ExportOptions& options) {
  std::vector<std::string> flags;
  if (options.shards) flags.push_back(fmt::format("--shards {}", *options.shards));
  if (options.shuffleSeed) flags.push_back(fmt::format("--shuffle {}", *options.shuffleSeed));
  if (!options.splits.empty()) flags.push_back("--split " + formatSplitShares(options.splits));
  if (!options.groupBy.empty()) flags.push_back(fmt::format("--group-by '{}'", options.groupBy));
  if (options.compression) flags.push_back(fmt::format("--compress {}", kCompressionNames[*options.compression]));
  if (options.partDuplicates) flags.emplace_back("--part-duplicates");
  if (options.daliIndex) flags.emplace_back("--index");
  if (options.skipDamaged) flags.emplace_back("--skip-damaged");
  return join(flags, " ");
}

/// The pieces of an ArrayRecord file are TFRecord frames too, until they are written.
class TfRecordSink final : public ExportSink {
 public:
  TfRecordSink(Export& run, ContainerKind kind) : run_(run), kind_(kind) {}

  std::unique_ptr<ByteSink> wrap(std::unique_ptr<ByteSink> file, const PlannedFile& planned) const override {
    return kind_ == ContainerKind::ArrayRecord ? riegeli::asArrayRecord(std::move(file))
                                               : ExportSink::wrap(std::move(file), planned);
  }

  Result<ExportPlan> plan() override {
    RL_ASSIGN(shards_, planShards(run_, kind_));
    ExportPlan plan{.files = {shards_.files.begin(), shards_.files.end()}};
    RL_TRY(makeSourceIdsDistinct(run_, plan.warnings));
    RL_TRY(makeImageNamesDistinct(run_, plan));
    RL_ASSIGN(featureEdits_, surveyFeatureEdits(run_));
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
    RL_TRY(addLabelMaps());
    for (std::size_t index = 0; index < featureEdits_.size(); ++index) {
      RL_ASSIGN(auto files, makeTfdsFiles(run_, index, featureEdits_[index], shards_, written));
      for (Sidecar& file : files) RL_TRY(addSidecar(shards_.tfdsFolders[index] / file.name, std::move(file.bytes)));
    }
    RL_TRY(addRecipe());
    if (report.records == 0 && report.dropped > 0)
      report.warnings.emplace_back("every record is dropped, so the files are empty");
    return std::move(sidecars_);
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

  Result<> addSidecar(Location name, std::string bytes) {
    const auto same = std::ranges::find(sidecars_, name, &Sidecar::name);
    if (same != sidecars_.end() && same->bytes == bytes) return {};
    if (same != sidecars_.end() || std::ranges::count(run_.report.files, name, &ExportedFile::name) > 0)
      return refuseSecondFile(name);
    sidecars_.push_back({std::move(name), std::move(bytes)});
    return {};
  }

  /// New shards all lie at the top of the folder, and so must their label maps, which are alike by then.
  Result<> addLabelMaps() {
    const bool atTop = run_.options.makesNewFiles();
    const LabelMaps& maps = run_.source->schema()->labelMaps;
    std::set<std::size_t> used;
    for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
      const std::set<std::size_t> all = maps.usedAs(role);
      used.insert(all.begin(), atTop && !all.empty() ? std::next(all.begin()) : all.end());
    }
    for (const std::size_t index : used) {
      const LabelMap& map = *maps.maps[index];
      if (isTfdsLabelFile(map, *run_.source)) continue;
      const Location& path = map.file().path;
      RL_TRY(addSidecar(atTop ? path.filename() : shards_.prefix / run_.dataset().sidecarName(path), map.serialize()));
    }
    return {};
  }

  Result<> addRecipe() {
    const ExportOptions& options = run_.options;
    Json recipe = recipeToJson(*run_.source);
    RecordSet unselected(RecordSet::Run{RecordId(0), RecordId(options.only ? run_.dataset().index.size() : 0)});
    if (options.only) unselected.erase(*options.only);
    if (!unselected.empty())
      recipe["steps"].push_back(editToJson({op::DropRecords(), std::move(unselected)}, run_.dataset()));
    if (recipe["steps"].empty() && !options.rearranges()) return {};
    if (const std::string flags = describeOptions(options); !flags.empty()) recipe["note"] = "Exported with " + flags;
    return addSidecar("recipe.json", formatSavedJson(recipe));
  }

  Export& run_;
  ContainerKind kind_;
  ShardPlan shards_;
  std::vector<FeatureEdits> featureEdits_;
  std::vector<Sidecar> sidecars_;
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeTfRecordSink(Export& run) {
  if (run.options.labelsOnly) return fail("records hold their images, so their labels cannot be written alone");
  return std::make_unique<TfRecordSink>(run, ContainerKind::TfRecord);
}

Result<std::unique_ptr<ExportSink>> makeArrayRecordSink(Export& run) {
  RL_TRY(makeTfRecordSink(run));
  if (run.options.compression || run.options.daliIndex)
    return fail("ArrayRecord files have their own compression and index");
  return std::make_unique<TfRecordSink>(run, ContainerKind::ArrayRecord);
}

Result<std::string> tfRecordOf(const Example& example) {
  std::string bytes;
  RL_TRY(appendFramed(example, bytes));
  return bytes;
}

constinit const Format kTfRecord{.name = "tfrecord",
                                 .title = "TFRecord",
                                 .choice = "TFRecord",
                                 .exporter = {.holdsRecords = true, .makeSink = makeTfRecordSink, .compresses = true}};

constinit const Format kArrayRecord{.name = "array-record",
                                    .title = "ArrayRecord",
                                    .choice = "ArrayRecord",
                                    .exporter = {.holdsRecords = true, .makeSink = makeArrayRecordSink}};

}  // namespace rl
