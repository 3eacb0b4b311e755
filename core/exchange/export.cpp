#include "core/exchange/export.h"

#include <algorithm>
#include <set>

#include "core/edit/resolve.h"
#include "core/exchange/export_plan.h"
#include "core/exchange/identities.h"
#include "core/exchange/named_images.h"
#include "core/exchange/shard_writer.h"
#include "core/exchange/sidecars.h"
#include "core/exchange/tfds_files.h"
#include "core/io/staged_folder.h"

namespace rl {
namespace {

StagedFolder::Existing existingRule(const ExportOptions& options) {
  return options.force ? StagedFolder::Existing::ReplaceOurOwn : StagedFolder::Existing::Refuse;
}

Result<> checkDamage(const Dataset& dataset, const ExportOptions& options, ExportReport& report) {
  for (const Notice& notice : dataset.fileNotices) {
    // A gap stays visible as long as files keep their names and nothing counts them.
    const bool hidden = notice.kind == Notice::Kind::ShardMissing && (options.rearranges() || !dataset.tfds.empty());
    if (!notice.isDamage() && !hidden) continue;
    if (!options.skipDamaged) return refuseDamage(notice.message);
    report.skipped.push_back(notice);
  }
  return {};
}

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

/// What the sources take on disk is a fair guess. Only if that does not fit is it worth a pass to find out exactly.
Result<> checkSpace(const EditedDataset& source, const ExportPlan& plan, const ExportOptions& options,
                    const StagedFolder& folder, Job& job) {
  double stored = 0;
  double inflated = 0;
  for (const Shard& shard : source.dataset().shards) {
    stored += static_cast<double>(shard.container->file().size());
    inflated += static_cast<double>(shard.container->unpackedSize().value_or(0));
  }
  const double ratio = options.compression == Compression::None || inflated == 0 ? 1 : stored / inflated;
  if (folder.requireSpace(static_cast<std::uint64_t>(inflated * ratio))) return {};
  ExportReport trial;
  RL_TRY(writeShards(source, plan, options, nullptr, trial, job));
  double exact = 0;
  for (const ExportedFile& file : trial.files) exact += static_cast<double>(file.bytes);
  return folder.requireSpace(static_cast<std::uint64_t>(exact * ratio));
}

Result<> writeEverything(const EditedDatasetPtr& source, const ExportPlan& plan, const ExportOptions& options,
                         ExportReport& report, Job& job) {
  RL_ASSIGN(const std::vector<FeatureEdits> featureEdits, surveyFeatureEdits(*source, options, job));
  std::unique_ptr<StagedFolder> folder;
  EditedDatasetPtr readFrom = source;
  if (!options.dryRun) {
    RL_ASSIGN(folder, StagedFolder::create(options.folder, existingRule(options)));
    if (options.shuffleSeed) {
      RL_ASSIGN(readFrom, withPlainCopies(*source, *folder, job));
    }
    RL_TRY(checkSpace(*source, plan, options, *folder, job));
  }
  RL_TRY(writeShards(*readFrom, plan, options, folder.get(), report, job));
  RL_TRY(copyNamedImages(*source, folder.get(), report, job));
  RL_ASSIGN(const std::vector<Sidecar> sidecars, makeSidecars(*source, options, plan, featureEdits, report));
  for (const Sidecar& sidecar : sidecars) {
    if (folder) RL_TRY(folder->writeFile(sidecar.name, sidecar.bytes));
    report.sidecars.push_back(sidecar.name);
  }
  RL_TRY(source->dataset().checkUnchanged());
  if (job.stopRequested()) return cancelled();
  return folder ? folder->commit() : Result<>();
}

}  // namespace

Result<std::vector<SplitShare>> parseSplitShares(std::string_view text) {
  std::vector<SplitShare> shares;
  double total = 0;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t equals = part.find('=');
    const std::string name(trimmed(part.substr(0, equals)));
    std::string_view number = equals == std::string_view::npos ? "" : trimmed(part.substr(equals + 1));
    if (number.ends_with('%')) number.remove_suffix(1);
    const double share = parseDouble(number).value_or(0);
    const auto isPlain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
    if (!(share > 0) || name.empty())
      return fail("\"{}\" is not a split and its share, as in train=0.8,val=0.2", printable(part));
    if (!std::ranges::all_of(name, isPlain))
      return fail("the split \"{}\" may have only letters, digits and _ in its name", printable(name));
    if (std::ranges::count(shares, name, &SplitShare::name) > 0) return fail("the split \"{}\" is named twice", name);
    shares.push_back({name, share});
    total += share;
  }
  if (std::abs(total - 1) > 0.011 && std::abs(total - 100) > 1.1)
    return fail("the shares of the splits add up to {:g}, not to 1", total);
  for (SplitShare& each : shares) each.share /= total;
  return shares;
}

std::string formatSplitShares(const std::vector<SplitShare>& shares) {
  std::vector<std::string> parts;
  for (const SplitShare& each : shares) parts.push_back(fmt::format("{}={:g}", each.name, each.share));
  return join(parts, ",");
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

Result<EditedDatasetPtr> settleLabelMaps(EditedDatasetPtr source, const ExportOptions& options,
                                         const CatalogPtr& catalog, ExportReport& report, Job& job) {
  const auto conflict = findLabelMapConflict(source->schema()->labelMaps, options.rearranges());
  if (conflict && !options.mergeLabels)
    return fail({.code = ErrorCode::LabelMapsDisagree, .remedy = Remedy::MergeLabels}, "the label maps disagree: {}",
                *conflict);
  const std::vector<LabelMaps::Use>& uses = source->schema()->labelMaps.useByShard;
  if (!options.mergeLabels || std::ranges::count(uses, uses.front()) == std::ssize(uses)) return source;

  EditResolver resolver(*source, {}, catalog, job);
  RL_ASSIGN(const StepPtr step, resolver.add({op::MergeLabels()}));
  const std::vector<LabelMapPtr>& maps = step->before->labelMaps.maps;
  for (std::size_t map = 0; map < maps.size(); ++map) {
    for (const auto& [id, target] : step->classes.rewrites[map].byIdWithoutText) {
      if (target.id != id)
        report.mergedClasses.push_back({maps[map]->file().path, maps[map]->findId(id)->title(), id, *target.id});
    }
  }
  return resolver.result();
}

Result<ExportReport> exportRecords(EditedDatasetPtr source, const ExportOptions& options, const Known& known,
                                   Job& job) {
  const DatasetPtr dataset = source->sharedDataset();
  if (!dataset->indexComplete) return fail("the dataset has not been read to its end");
  if (!options.dryRun || !options.folder.empty()) {
    RL_TRY(dataset->checkOutside(options.folder));
    RL_TRY(StagedFolder::check(options.folder, existingRule(options), &job));
  }
  RL_TRY(dataset->checkUnchanged());
  ExportReport report;
  RL_TRY(checkDamage(*dataset, options, report));
  RL_ASSIGN(source, settleLabelMaps(source, options, known.catalog, report, job));
  RL_ASSIGN(const ExportPlan plan, planExport(source, options, known, job));
  report.dropped = plan.dropped;
  report.warnings = plan.warnings;
  RL_TRY(reportFilenameCollisions(*source, options, report, job));
  RL_ASSIGN(source, withDistinctSourceIds(source, options, report, job));
  RL_ASSIGN(source, withDistinctImageNames(source, plan, report, job));
  if (const Result<> written = writeEverything(source, plan, options, report, job); !written) {
    RL_TRY(dataset->checkUnchanged());  // the likelier cause of whatever went wrong
    return Failure(written.error());
  }
  if (report.records == 0 && report.dropped > 0)
    report.warnings.emplace_back("every record is dropped, so the files are empty");
  return report;
}

}  // namespace rl
