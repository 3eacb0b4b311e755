#include "ui/document/analysis.h"

#include "core/dataset/parts/division.h"
#include "core/query/charts.h"

namespace rl::ui {

Analysis::Analysis(const DatasetModel& data) : data_(data) {
  // As the first to hear of it, so that views find the classes in step with the edits.
  connect(&data, &DatasetModel::sourceChanged, this, &Analysis::catchUp);
  connect(&data, &DatasetModel::sourceChanged, this, &Analysis::followNotes);
  connect(&predictions_, &PredictionSets::shownChanged, this, [this] { known_.predictions = predictions_.shown(); });
}

void Analysis::reset(bool reloading) {
  counter_.drop();
  audit_.drop();
  noteCounter_.drop();
  notes_.clear();
  known_ = {};
  statistics_ = {};
  classes_ = reloading ? ClassList(classes_.ranks()) : ClassList();
  auditor_ = std::make_shared<Auditor>();
  request_ = {};
  labelsAudited_ = auditStopped_ = false;
}

void Analysis::catchUp() {
  if (catalog()) classes_.update(statistics_, data_.history());
  if (catalog() && classes_.ranks() != data_.history().classRanks) Q_EMIT classRanksChanged();
  count();
  // The audit comes after the catalog, which the views need first and which it then shares.
  AuditRequest request = data_.history().auditRequest({});
  if (!catalogIsCurrent() || isAuditing(request)) return;
  request.alteredCopies = request_.alteredCopies;
  request_ = std::move(request);
  request_.catalog = catalog();
  labelsAudited_ = false;
  runAudit(AuditDepth::Labels);
}

void Analysis::followNotes() {
  if (notes_.empty() && data_.history().notes->empty() && !noteCounter_.busy()) return;
  noteCounter_.run([source = data_.source(), notes = data_.history().notes] { return numberObjects(*notes, *source); },
                   [this](const Notes& numbered) {
                     if (std::exchange(notes_, numbered) != numbered) Q_EMIT notesChanged();
                   });
}

/// A running scan is left to finish, since the next one needs only the chunks that have changed again.
void Analysis::count() {
  using Counted = std::tuple<CatalogPtr, Statistics, std::uint64_t>;
  if (!data_.isComplete() || catalogIsCurrent() || isCounting()) return;
  AuditRequest unedited = data_.history().auditRequest({});
  unedited.source = data_.source()->withSteps({});
  counter_.drop();
  const auto doesNotFit = counter_.gate().relay<bool>([this](bool) { Q_EMIT runDoesNotFit(); });
  counter_.queue(
      [source = data_.source(), earlier = catalog(), auditor = auditor_, unedited,
       doesNotFit](Job& job) -> Result<Counted> {
        // The audit has not begun before there is a catalog, so the auditor is free.
        const Division* run = earlier || source->sources() != source->sharedDataset()
                                  ? nullptr
                                  : source->dataset().options.division.get();
        RL_ASSIGN(const CatalogPtr ofRun, run ? auditor->takeFinishedRun(unedited, job) : nullptr);
        if (run && !ofRun && (!run->hasServed() || run->hasPartsOf("audit"))) doesNotFit(true);
        RL_ASSIGN(const CatalogPtr catalog, buildCatalog(source, (ofRun ? ofRun : earlier).get(), job));
        return Counted(catalog, computeStatistics(*catalog), source->editedByHand().size());
      },
      [this](Counted counted) {
        std::tie(known_.catalog, statistics_, editedByHand_) = std::move(counted);
        catchUp();
        Q_EMIT catalogChanged();
      });
}

bool Analysis::isAuditing(const AuditRequest& request) const {
  return request.source == request_.source && request.settings == request_.settings &&
         request.dismissals == request_.dismissals;
}

void Analysis::setAlteredCopies(AlteredCopies copies) {
  request_.alteredCopies = std::make_shared<AlteredCopies>(std::move(copies));
  auditStopped_ = labelsAudited_ = false;
  if (request_.source) runAudit(AuditDepth::Labels);
}

void Analysis::resumeAudit() {
  auditStopped_ = false;
  if (request_.source && !audit_.busy()) runAudit(labelsAudited_ ? AuditDepth::Images : AuditDepth::Labels);
  Q_EMIT findingsChanged();
}

void Analysis::runAudit(AuditDepth depth) {
  request_.depth = depth;
  audit_.drop();
  const auto grew = audit_.gate().relay<FindingsPtr>([this](FindingsPtr soFar) {
    known_.findings = std::move(soFar);
    Q_EMIT findingsChanged();
  });
  audit_.queue([auditor = auditor_, request = request_, grew](Job& job) { return auditor->run(request, job, grew); },
               [this](const Result<FindingsPtr>& findings) {
                 if (findings) {
                   known_.findings = *findings;
                   labelsAudited_ = true;
                   if (!auditIsFinished() && !auditStopped_) runAudit(AuditDepth::Images);
                 } else {
                   auditStopped_ = true;
                   Q_EMIT auditFailed(findings.error());
                 }
                 Q_EMIT findingsChanged();
               });
}

std::vector<std::string> splitsOf(const DatasetModel& data, const Analysis& analysis) {
  std::set<std::string> all;
  for (const Shard& shard : data.dataset().shards) all.insert(shard.split);
  for (const auto& [split, records] : analysis.statistics().recordsBySplit) all.insert(split);
  all.erase("");
  std::vector<std::string> splits(all.begin(), all.end());
  std::ranges::stable_sort(splits, {}, rankOfSplit);
  return splits;
}

}  // namespace rl::ui
