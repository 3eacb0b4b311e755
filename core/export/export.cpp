#include "core/export/export.h"

#include <algorithm>
#include <set>

#include "core/export/file_writer.h"
#include "core/export/identities.h"
#include "core/export/merged_labels.h"

namespace rl {
namespace {

Result<> checkBeforePlanning(Export& run, bool holdsRecords) {
  const Dataset& dataset = run.dataset();
  const ExportOptions& options = run.options;
  if (!dataset.indexComplete) return fail("the dataset has not been read to its end");
  if (!options.groupBy.empty() && options.splits.empty())
    return fail("grouping by filename works only when making new splits");
  if (!options.dryRun || !options.folder.empty()) {
    RL_TRY(dataset.checkOutside(options.folder));
    RL_TRY(StagedFolder::check(options.folder, StagedFolder::replacingIf(options.force), &run.job));
  }
  RL_TRY(dataset.checkUnchanged());
  // A gap stays visible as long as files keep their names and nothing counts them.
  const bool hidesGaps = !holdsRecords || options.rearranges() || !dataset.tfds.empty();
  for (const Notice& notice : dataset.fileNotices) {
    if (!notice.isDamage() && !(hidesGaps && notice.kind == Notice::Kind::ShardMissing)) continue;
    if (!options.skipDamaged) return refuseDamage(notice.message);
    run.report.skipped.push_back(notice);
  }
  return {};
}

Result<ExportPlan> makePlan(Export& run, ExportSink& sink, bool holdsRecords) {
  RL_TRY(checkBeforePlanning(run, holdsRecords));
  RL_TRY(settleLabelMaps(run, holdsRecords && run.options.rearranges()));
  RL_ASSIGN(ExportPlan plan, sink.plan());
  std::set<Location> names;
  for (PlannedFile& file : plan.files) {
    if (!names.insert(file.name).second) return refuseSecondFile(file.name);
    // A dry run gives the same counts in any order, and ascending is by far the quickest.
    if (run.options.dryRun && file.list()) std::ranges::sort(std::get<std::vector<RecordId>>(file.records));
  }
  return plan;
}

/// Jumping about in a compressed file inflates megabytes for each record, so a shuffle reads an inflated copy instead.
Result<EditedDatasetPtr> withPlainCopies(const EditedDataset& source, StagedFolder& folder, Job& job) {
  auto copy = std::make_shared<Dataset>(source.dataset());
  std::uint64_t total = 0;
  for (const Shard& shard : copy->shards)
    total += shard.container->compression() == Compression::None ? 0 : shard.container->unpackedSize().value_or(0);
  RL_TRY(folder.requireSpace(total));
  RL_ASSIGN(const Location scratch, folder.scratchFolder());
  job.beginStage("Inflating", total);
  RL_TRY(runInParallel(job, copy->shards.size(), [&](std::size_t index) -> Result<> {
    Shard& shard = copy->shards[index];
    if (shard.container->compression() == Compression::None) return {};
    RL_ASSIGN(shard.container, shard.container->unpackTo(scratch / std::to_string(index), job));
    return {};
  }));
  return std::make_shared<EditedDataset>(std::move(copy), source.startSchema(), source.steps());
}

/// Only if a guess does not fit is it worth a pass to find out exactly.
Result<> checkSpace(const Export& run, const ExportPlan& plan, const ExportSink& sink, const StagedFolder& folder) {
  if (Result<> fits = folder.requireSpace(plan.bytes); fits || !plan.packing) return fits;
  RL_ASSIGN(const std::vector<ExportTally> trial, writePlannedFiles(run, plan, sink, nullptr));
  double exact = 0;
  for (const ExportTally& file : trial) exact += static_cast<double>(file.bytes);
  return folder.requireSpace(static_cast<std::uint64_t>(exact * *plan.packing));
}

Result<std::vector<ExportTally>> writePieces(Export run, const ExportPlan& plan, const ExportSink& sink,
                                             StagedFolder* folder) {
  if (!std::ranges::all_of(plan.files, &PlannedFile::ascends)) {
    RL_ASSIGN(run.source, withPlainCopies(*run.source, *folder, run.job));
  }
  if (folder) RL_TRY(checkSpace(run, plan, sink, *folder));
  return writePlannedFiles(run, plan, sink, folder);
}

Result<> commitExport(Export& run, const ExportPlan& plan, ExportSink& sink, std::span<const ExportTally> written,
                      StagedFolder* folder) {
  ExportReport& report = run.report;
  for (auto tally = written.begin(); const PlannedFile& file : plan.files) {
    report.files.push_back({file.name, file.split, file.compression, tally->records});
    tally++->addTo(report);
  }
  std::ranges::stable_sort(report.removedByFixes, {}, &RemovedObject::record);
  RL_TRY(reportFilenameCollisions(run, written));
  std::ranges::copy(plan.warnings, std::back_inserter(report.warnings));

  RL_ASSIGN(std::vector<Sidecar> sidecars, sink.commit(written, folder));
  if (!report.removedByFixes.empty()) sidecars.push_back({kRemovedObjectsFile});
  for (const RemovedObject& each : report.removedByFixes) sidecars.back().bytes += describe(each, run.dataset()) + '\n';
  for (const Sidecar& sidecar : sidecars) {
    if (folder) RL_TRY(folder->writeFile(sidecar.name, sidecar.bytes));
    report.sidecars.push_back(sidecar.name);
  }
  RL_TRY(run.dataset().checkUnchanged());
  if (run.job.stopRequested()) return cancelled();
  return folder ? folder->commit() : Result<>();
}

Result<> runPhases(Export& run, const Exporter& exporter) {
  RL_ASSIGN(const std::unique_ptr<ExportSink> sink, exporter.makeSink(run));
  RL_ASSIGN(const ExportPlan plan, makePlan(run, *sink, exporter.holdsRecords));
  std::unique_ptr<StagedFolder> folder;
  if (!run.options.dryRun) {
    RL_ASSIGN(folder, StagedFolder::create(run.options.folder, StagedFolder::replacingIf(run.options.force)));
  }
  RL_ASSIGN(const std::vector<ExportTally> written, writePieces(run, plan, *sink, folder.get()));
  return commitExport(run, plan, *sink, written, folder.get());
}

}  // namespace

Result<StepPtr> Export::addStep(Edit edit) {
  RL_ASSIGN(StepPtr step, EditResolver(*source, {}, known.catalog, job).add(std::move(edit)));
  source = source->with(step);
  return step;
}

std::string describe(const RemovedObject& removed, const Dataset& dataset) {
  const Box& box = removed.box;
  return fmt::format("{}, record {}: box {} ({}) at {:.6g}, {:.6g}, {:.6g}, {:.6g}, for {}",
                     displayPath(dataset.shards[dataset.index.place(removed.record).shard].name), removed.record.value,
                     removed.object, printable(removed.label), box.xmin, box.ymin, box.xmax, box.ymax, removed.check);
}

Result<ExportReport> exportAs(const Exporter& exporter, EditedDatasetPtr source, const ExportOptions& options,
                              const Known& known, Job& job) {
  Export run{.source = std::move(source), .options = options, .known = known, .job = job};
  const Result<> outcome = runPhases(run, exporter);
  if (outcome) return std::move(run.report);
  RL_TRY(run.dataset().checkUnchanged());  // the likelier cause of whatever went wrong
  return Failure(outcome.error());
}

}  // namespace rl
