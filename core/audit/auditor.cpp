#include "core/audit/auditor.h"

#include <chrono>
#include <mutex>

#include "core/audit/copies/copy_finder.h"
#include "core/dataset/parts/shared_pass.h"

namespace rl {

Auditor::Auditor(const FindingsPtr& earlier) {
  if (!earlier) return;
  state_ = *earlier;
  surveyIsStale_ = !earlier->finished;
}

void Auditor::prepare(const AuditRequest& request) {
  const RecordSource& source = *request.source;
  if (!state_.source || !state_.source->sameOrigin(source)) {
    const std::size_t chunks = source.dataset().index.chunkCount();
    state_ = {.chunks = AuditChunks(chunks),
              .auditedUnder = std::vector<AuditRulesPtr>(chunks),
              .survey = std::make_shared<SurveyFindings>(),
              .copies = std::make_shared<CopyFinder>()};
  }
  if (!state_.rules || state_.rules->schema != source.schema() || state_.rules->settings != request.settings) {
    state_.rules = AuditRules::of(source, request.settings);
    surveyIsStale_ = true;
  }
  if (request.alteredCopies && request.alteredCopies != state_.alteredCopies) {
    state_.alteredCopies = request.alteredCopies;
    surveyIsStale_ = true;
  }
  state_.source = request.source;
  state_.dismissals = request.dismissals;
  state_.finished.reset();
}

ChunkToAudit Auditor::taskFor(std::size_t chunk, AuditDepth depth) const {
  const std::size_t shard = state_.source->dataset().index.chunk(chunk).shard;
  return {.source = *state_.source, .rules = state_.rules->forShard(shard), .index = chunk, .depth = depth};
}

void Auditor::keep(std::size_t index, AuditChunkPtr chunk) {
  state_.chunks.keep(index, std::move(chunk));
  state_.auditedUnder[index] = state_.rules;
  surveyIsStale_ = true;
}

bool Auditor::isUpToDate(std::size_t chunk, AuditDepth depth) const {
  return state_.auditedUnder[chunk] == state_.rules && state_.chunks.depthOf(chunk) >= depth &&
         state_.chunks.revisionOf(chunk) == state_.source->revisionOf(taskFor(chunk, depth).records());
}

Result<AuditChunkPtr> Auditor::audit(const AuditRequest& request, ChunkRecords& records, const Job& job) const {
  const std::size_t index = records.chunk;
  const AuditChunkPtr earlier = state_.chunks[index];
  // What was once read deeply stays so: that costs little, and its findings do not flicker.
  ChunkToAudit task = taskFor(index, earlier ? std::max(earlier->depth, request.depth) : request.depth);
  task.earlier = earlier.get();
  task.catalog = upToDateChunk(*request.source, request.catalog.get(), index);
  if (!task.catalog && isUpToDate(index, AuditDepth::Labels)) task.catalog = earlier->catalog;
  return auditChunkOnce(task, records.reader, job);
}

Pass Auditor::passFor(const AuditRequest& request) const {
  return {.stage = request.depth == AuditDepth::Images ? "Checking images" : "Checking records",
          .wanted = [this, depth = request.depth](std::size_t chunk) { return !isUpToDate(chunk, depth); }};
}

Result<bool> Auditor::shareAudit(const AuditRequest& request, Job& job) {
  if (!divisionOf(*request.source)) return false;
  const RecordIndex& index = request.source->dataset().index;
  std::vector<bool> isStale(request.source->dataset().shards.size());
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (!isUpToDate(chunk, request.depth)) isStale[index.chunk(chunk).shard] = true;
  }
  Pass pass = passFor(request);
  pass.wanted = [&](std::size_t chunk) -> bool { return isStale[index.chunk(chunk).shard]; };
  const auto make = [&](ChunkRecords& records) {
    return isUpToDate(records.chunk, request.depth) ? state_.chunks[records.chunk] : audit(request, records, job);
  };
  RL_ASSIGN(const bool isShared, state_.chunks.share(request.source, *state_.rules, pass, request.depth, make, job));
  if (!isShared) return false;
  std::ranges::fill(state_.auditedUnder, state_.rules);
  return surveyIsStale_ = true;
}

Result<CatalogPtr> Auditor::takeFinishedRun(AuditRequest request, Job& job) {
  prepare(request);
  for (const AuditDepth depth : {AuditDepth::Images, AuditDepth::Checksums}) {
    request.depth = depth;
    RL_ASSIGN(const bool isTaken, shareAudit(request, job));
    if (isTaken) return state_.catalog();
  }
  return nullptr;
}

Result<> Auditor::auditChunks(const AuditRequest& request, Job& job, const Growth& onGrowth) {
  using Clock = std::chrono::steady_clock;
  RL_TRY(shareAudit(request, job));
  std::mutex mutex;
  auto nextGrowth = Clock::now() + std::chrono::milliseconds(300);
  return forEachChunk(*request.source, passFor(request), job, [&](ChunkRecords& records) -> Result<> {
    RL_ASSIGN(AuditChunkPtr chunk, audit(request, records, job));
    const std::scoped_lock lock(mutex);
    keep(records.chunk, std::move(chunk));
    if (const auto now = Clock::now(); onGrowth && now > nextGrowth) {
      onGrowth(snapshot());
      nextGrowth = now + std::max<Clock::duration>(std::chrono::milliseconds(300), (Clock::now() - now) * 20);
    }
    return {};
  });
}

Result<> Auditor::auditDataset(Job& job) {
  std::vector<SurveyResult> results;
  for (const CheckInfo& each : allChecks()) {
    if (each.onDataset && state_.rules->on[each.check]) results.push_back({each.check});
  }
  RL_ASSIGN(DatasetSurvey survey,
            DatasetSurvey::take(*state_.source, *state_.rules, state_.chunks, *state_.copies, job));
  if (state_.alteredCopies) survey.images.setAltered(*state_.alteredCopies);
  job.beginStage("Comparing records", results.size());
  RL_TRY(runInParallel(job, results.size(), [&](std::size_t i) -> Result<> {
    infoOf(results[i].check).onDataset(survey, results[i]);
    job.advance(1);
    return {};
  }));
  RL_ASSIGN(std::vector<Finding> findings, survey.gatherFindings(results, job));
  SurveyFindings found{
      .findings = std::move(findings), .norms = std::move(survey.norms), .sameLook = survey.images.takeKin()};
  for (SurveyResult& result : results) {
    found.wording[result.check] = std::move(result.word);
    std::ranges::move(result.general, std::back_inserter(found.general));
  }
  state_.survey = std::make_shared<SurveyFindings>(std::move(found));
  surveyIsStale_ = false;
  return {};
}

FindingsPtr Auditor::snapshot() const {
  auto findings = std::make_shared<Findings>(state_);
  findings->tallies = findings->tally(nullptr);
  findings->outline = findings->outlineOf(nullptr);
  return findings;
}

Result<FindingsPtr> Auditor::run(const AuditRequest& request, Job& job, const Growth& onGrowth) {
  prepare(request);
  RL_TRY(auditChunks(request, job, onGrowth));
  if (surveyIsStale_ && onGrowth) onGrowth(snapshot());
  if (surveyIsStale_) RL_TRY(auditDataset(job));
  state_.finished = AuditDepth::Images;
  for (std::size_t chunk = 0; chunk < state_.chunks.size(); ++chunk)
    state_.finished = std::min(*state_.finished, state_.chunks.depthOf(chunk));
  return snapshot();
}

AuditDepth depthFor(const CheckSet& checks) {
  const bool decodes =
      std::ranges::any_of(allChecks(), [&](const CheckInfo& each) { return checks[each.check] && each.decodes; });
  return decodes ? AuditDepth::Images : checks[Check::RecordCorrupt] ? AuditDepth::Checksums : AuditDepth::Labels;
}

}  // namespace rl
