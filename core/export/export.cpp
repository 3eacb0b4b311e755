#include "core/export/export.h"

#include <algorithm>
#include <set>

#include "core/edit/ops/ops.h"
#include "core/export/file_writer.h"
#include "core/export/identities.h"
#include "core/export/shared_files.h"

namespace rl {
namespace {

std::optional<std::string> findConflict(const LabelMap& a, const LabelMap& b) {
  const std::string first = displayPath(a.file().path);
  const std::string second = displayPath(b.file().path);
  for (const LabelClass& ours : a.classes()) {
    if (const LabelClass* theirs = b.findId(ours.id);
        theirs && theirs->name != ours.name && theirs->title() != ours.title()) {
      return fmt::format("id {} is \"{}\" in {} but \"{}\" in {}", ours.id, printable(ours.title()), first,
                         printable(theirs->title()), second);
    }
    if (const LabelClass* theirs = b.findName(ours.title()); theirs && theirs->id != a.findName(ours.title())->id) {
      return fmt::format("\"{}\" has id {} in {} but {} in {}", printable(ours.title()), ours.id, first, theirs->id,
                         second);
    }
  }
  return std::nullopt;
}

/// Adds a step that merges the label maps if the options ask for that, so that every format has the same class ids.
/// Fails if they disagree and are not merged. With `mustBeOne`, they disagree even by listing different classes.
Result<> settleLabelMaps(Export& run, bool mustBeOne) {
  const auto conflict = findLabelMapConflict(run.source->schema()->labelMaps, mustBeOne);
  if (conflict && !run.options.mergeLabels)
    return fail({.code = ErrorCode::LabelMapsDisagree, .remedy = Remedy::MergeLabels}, "the label maps disagree: {}",
                *conflict);
  const std::vector<LabelMaps::Use>& uses = run.source->schema()->labelMaps.useByShard;
  if (!run.options.mergeLabels || std::ranges::count(uses, uses.front()) == std::ssize(uses)) return {};

  RL_ASSIGN(const StepPtr step, run.addStep({op::MergeLabels()}));
  const std::vector<LabelMapPtr>& maps = step->before->labelMaps.maps;
  for (std::size_t map = 0; map < maps.size(); ++map) {
    for (const auto& [id, target] : step->classes.rewrites[map].byIdWithoutText) {
      if (target.id != id)
        run.report.mergedClasses.push_back({maps[map]->file().path, maps[map]->findId(id)->title(), id, *target.id});
    }
  }
  return {};
}

Result<> checkBeforePlanning(Export& run, bool holdsRecords) {
  const Dataset& dataset = run.dataset();
  const ExportOptions& options = run.options;
  if (!dataset.indexComplete) return fail("the dataset has not been read to its end");
  if (!options.groupBy.empty() && options.splits.empty())
    return fail("grouping by filename works only when making new splits");
  // A look at an earlier export reads all of it, which a worker leaves to the merge.
  const bool isWorker = dataset.options.division && dataset.options.division->role() == Division::Role::Worker;
  if ((!options.dryRun || !options.folder.empty()) && !isWorker) {
    RL_TRY(dataset.checkOutside(options.folder));
    RL_TRY(StagedFolder::check(options.folder, options.force || holdsOwnOutput(run), &run.job));
  }
  RL_TRY(dataset.checkUnchanged());
  // A gap stays visible as long as files keep their names and nothing counts them.
  const bool hidesGaps = !holdsRecords || options.rearranges() || run.regroups() || !dataset.tfds.empty();
  for (const Notice& notice : dataset.fileNotices) {
    if (!notice.isDamage() && !(hidesGaps && notice.kind == Notice::Kind::ShardMissing)) continue;
    if (!options.skipDamaged) return refuseDamage(notice.message);
    run.report.skipped.push_back(notice);
  }
  return {};
}

Result<ExportPlan> makePlan(Export& run, ExportSink& sink, bool holdsRecords) {
  RL_TRY(checkBeforePlanning(run, holdsRecords));
  RL_TRY(settleLabelMaps(run, holdsRecords && (run.options.rearranges() || run.movesRecords())));
  RL_ASSIGN(ExportPlan plan, sink.plan());
  std::set<Location> names;
  for (PlannedFile& file : plan.files) {
    if (!names.insert(file.name).second) return refuseSecondFile(file.name);
    // A dry run gives the same counts in any order, and ascending is by far the quickest.
    if (run.options.dryRun && file.list()) std::ranges::sort(std::get<std::vector<RecordId>>(file.records));
  }
  return plan;
}

Result<> commitExport(Export& run, const ExportPlan& plan, ExportSink& sink, std::span<const ExportTally> written,
                      StagedFolder* folder) {
  ExportReport& report = run.report;
  for (auto tally = written.begin(); const PlannedFile& file : plan.files) {
    report.files.push_back({file.name, file.split, file.compression, tally->records});
    report.addCounts(*tally++);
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
  RL_TRY(run.reads.status());
  if (run.job.stopRequested()) return cancelled();
  return folder ? noteOwnOutput(run, *folder).and_then([&] { return folder->commit(); }) : Result<>();
}

Result<> runPhases(Export& run, const Exporter& exporter) {
  RL_ASSIGN(const std::unique_ptr<ExportSink> sink, exporter.makeSink(run));
  RL_ASSIGN(const ExportPlan plan, makePlan(run, *sink, exporter.holdsRecords));
  RL_ASSIGN(auto shared, exporter.holdsRecords ? shareFiles(run, plan, *sink) : std::nullopt);
  if (const auto& division = run.dataset().options.division) RL_TRY(division->takeOver());
  std::unique_ptr<StagedFolder> folder;
  if (!run.options.dryRun) {
    RL_ASSIGN(folder, StagedFolder::create(run.options.folder, run.options.force || holdsOwnOutput(run)));
  }
  RL_ASSIGN(const std::vector<ExportTally> written, shared ? gatherFiles(run, plan, std::move(*shared), folder.get())
                                                           : writePieces(run, plan, *sink, folder.get()));
  return commitExport(run, plan, *sink, written, folder.get());
}

}  // namespace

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

std::optional<std::string> findLabelMapConflict(const LabelMaps& maps, bool mustBeOne) {
  for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
    const std::set<std::size_t> used = maps.usedAs(role);
    for (const std::size_t first : used) {
      for (const std::size_t second : std::ranges::subrange(used.upper_bound(first), used.end())) {
        const LabelMap& a = *maps.maps[first];
        const LabelMap& b = *maps.maps[second];
        if (auto conflict = findConflict(a, b)) return conflict;
        if (mustBeOne && !std::ranges::is_permutation(a.classes(), b.classes(), {}, &LabelClass::id, &LabelClass::id)) {
          return fmt::format("{} and {} list different classes", displayPath(a.file().path),
                             displayPath(b.file().path));
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace rl
