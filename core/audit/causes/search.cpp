#include "core/audit/causes/search.h"

#include "core/dataset/parts/shared_pass.h"

namespace rl {
namespace {

/// "val.record", "the split val" or "a.record and 2 more files"; empty if the records are spread over all files.
std::string placeOf(const RecordSet& records, const Dataset& dataset) {
  std::vector<const Shard*> holding;
  std::set<std::string> otherSplits;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const RecordSet::Run own = dataset.index.recordsOfShard(shard);
    if (own.size() == 0) continue;
    if (records.intersects(own)) {
      holding.push_back(&dataset.shards[shard]);
    } else {
      otherSplits.insert(dataset.shards[shard].split);
    }
  }
  if (otherSplits.empty() || holding.empty()) return {};
  if (holding.size() == 1) return displayPath(holding.front()->name);
  const std::string& split = holding.front()->split;
  const bool isSplit = !split.empty() && !otherSplits.contains(split) &&
                       std::ranges::count(holding, split, &Shard::split) == std::ssize(holding);
  return isSplit
             ? "the split " + printable(split)
             : fmt::format("{} and {}", displayPath(holding.front()->name), countOf(holding.size() - 1, "more file"));
}

}  // namespace

RecordSet recordsOf(SurveyedFiles files) {
  RecordSet records;
  for (const SurveyedFile& file : files) records.insert(file.records);
  return records;
}

CauseSearch::CauseSearch(const DatasetSurvey& survey, Job& job)
    : survey(survey), job(job), reader_(survey.source.reader()) {
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    const RecordSet::Run records = survey.dataset().index.recordsOfShard(shard);
    if (records.size() > 0) files.push_back({&survey, shard, &survey.rules.forShard(shard), records});
  }
  std::ranges::stable_sort(files, {}, [&](const SurveyedFile& file) {
    return std::tie(file.rules->layoutIndex, survey.dataset().shards[file.shard].split);
  });
}

void CauseSearch::tryEachScope(const std::function<std::optional<Cause>(SurveyedFiles)>& test) {
  const auto scopeOf = [&](const SurveyedFile& file) {
    return std::tie(file.rules, survey.dataset().shards[file.shard].split,
                    survey.rules.schema->labelMaps.useByShard[file.shard]);
  };
  const auto holds = [&](SurveyedFiles scope) {
    std::optional<Cause> cause = test(scope);
    if (cause && cause->records.empty()) cause->records = recordsOf(scope);
    if (cause) add(std::move(*cause));
    return cause.has_value();
  };
  for (auto first = files.begin(); first != files.end();) {
    const auto end =
        std::find_if(first, files.end(), [&](const SurveyedFile& each) { return scopeOf(each) != scopeOf(*first); });
    if (!holds({first, end}) && end - first > 1)
      std::for_each(first, end, [&](const SurveyedFile& file) { holds({&file, 1}); });
    first = end;
  }
}

void CauseSearch::add(Cause cause) {
  const auto same = std::ranges::find_if(causes_, [&](const Cause& each) {
    return each.check == cause.check && each.message == cause.message && each.undoing == cause.undoing;
  });
  if (same == causes_.end()) return causes_.push_back(std::move(cause));
  if (cause.records.size() > same->records.size()) same->evidence = std::move(cause.evidence);
  same->records.insert(cause.records);
}

bool CauseSearch::explains(Check symptom, RecordSet::Run records) const {
  return std::ranges::any_of(causes_, [&](const Cause& cause) {
    return std::ranges::count(cause.symptoms, symptom) > 0 && cause.records.intersects(records);
  });
}

Result<FoundCauses> CauseSearch::finish() {
  RL_TRY(reader_->status());
  if (job.stopRequested()) return cancelled();
  std::ranges::stable_sort(causes_, {}, &Cause::check);
  std::erase_if(causes_, [&](const Cause& cause) { return survey.rules.settings.off[cause.check]; });
  for (Cause& cause : causes_) {
    cause.subject = cause.message;
    if (const std::string place = placeOf(cause.records, survey.dataset()); !place.empty())
      cause.message = fmt::format("in {}, {}", place, cause.message);
  }
  return FoundCauses{std::move(causes_), std::move(misread)};
}

Result<> findCauses(DatasetSurvey& survey, Job& job) {
  const auto searchAll = [&] {
    CauseSearch search(survey, job);
    for (const auto find : {findBoxCauses, findImageCauses, findRecordCauses, findClassCauses, findMaskCauses})
      find(search);
    return search.finish();
  };
  RL_ASSIGN(FoundCauses found, survey.chunks.division(survey.source)
                                   ? workOnce<FoundCauses>(survey.source, "causes", survey.chunks.terms(), searchAll)
                                   : searchAll());
  for (Cause& cause : found.causes) survey.norms.causes.push_back(std::make_shared<Cause>(std::move(cause)));
  survey.norms.misread = std::move(found.misread);
  return {};
}

void checks::reportCauses(const DatasetSurvey& survey, SurveyResult& result) {
  for (const CausePtr& cause : survey.norms.causes) {
    if (cause->check == result.check) result.report(cause->subject, cause->message);
  }
}

}  // namespace rl
