#include "core/audit/survey/survey.h"

#include "core/audit/survey/shuffle.h"

namespace rl {
namespace {

std::vector<KeyNorm> findKeyNorms(const DatasetSurvey& survey) {
  struct Kinds {
    std::array<std::uint64_t, kFeatureKindNames.names.size()> records{};
    const AuditRules* rules = nullptr;
  };
  std::map<std::tuple<std::size_t, std::string_view, bool>, Kinds> byPlace;
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    const AuditRules& rules = survey.rules.forShard(shard);
    for (const auto& [hash, signature] : survey.files[shard].signatures) {
      for (const auto& [feature, empty] : signature.keys) {
        Kinds& kinds = byPlace.try_emplace({rules.layoutIndex, feature.key, feature.inLists}, Kinds{.rules = &rules})
                           .first->second;
        kinds.records[static_cast<std::size_t>(feature.kind)] += signature.records;
      }
    }
  }
  std::vector<KeyNorm> norms;
  for (const auto& [place, kinds] : byPlace) {
    const auto& [layoutIndex, key, inLists] = place;
    const auto commonest = static_cast<FeatureKind>(std::ranges::max_element(kinds.records) - kinds.records.begin());
    // An export rewrites TFDS's list of features, so edits may change their types.
    const bool isFree = kinds.rules->profile == Profile::Tfds && survey.statistics.edited > 0;
    const FeatureKind fixed = isFree ? FeatureKind::None : kinds.rules->kindOf(key);
    const FeatureKind kind = fixed != FeatureKind::None ? fixed : commonest;
    norms.push_back({layoutIndex, std::string(key), inLists, kind, kinds.records[static_cast<std::size_t>(kind)]});
  }
  return norms;
}

/// Adds `more` to the findings from `first` on. Both are by record, and then by check.
void mergeFindings(std::vector<Finding>& findings, std::size_t first, std::span<const Finding> more) {
  const auto added = findings.insert(findings.end(), more.begin(), more.end());
  std::ranges::inplace_merge(findings.begin() + static_cast<std::ptrdiff_t>(first), added, findings.end(), {},
                             [](const Finding& finding) { return std::pair(finding.record, finding.check); });
}

std::vector<Finding> judgeChunk(const AuditChunk& chunk, std::span<const SurveyResult> results) {
  std::vector<Finding> findings;
  for (const SurveyResult& result : results) {
    if (!result.inChunk) continue;
    SurveyResult own{result.check};
    result.inChunk(chunk, own);
    mergeFindings(findings, 0, own.findings);
  }
  return findings;
}

Result<std::vector<std::vector<Finding>>> judgeChunks(const DatasetSurvey& survey,
                                                      std::span<const SurveyResult> results, Job& job) {
  std::vector<std::vector<Finding>> byChunk(survey.chunks.size());
  const auto judge = [&](std::size_t first, std::size_t end) {
    return runInParallel(job, end - first, [&](std::size_t i) {
      byChunk[first + i] = judgeChunk(*survey.chunks[first + i], results);
      return Result<>();
    });
  };
  if (Division* division = survey.chunks.division(survey.source)) {
    Round round = lightRoundOver(survey, "judge");
    round.make = [&](std::size_t first, std::size_t end) {
      const auto pack = [](const std::vector<Finding>& findings) { return packed(findings); };
      return judge(first, end).map([&] { return listOf(std::span(byChunk).subspan(first, end - first), pack); });
    };
    round.take = [&](std::size_t chunk, std::string_view result) {
      byChunk[chunk] = unpacked<std::vector<Finding>>(result);
      return Result<>();
    };
    RL_ASSIGN(const bool isShared, division->share(survey.dataset(), round, job));
    if (isShared) return byChunk;
  }
  RL_TRY(judge(0, byChunk.size()));
  return byChunk;
}

}  // namespace

Round lightRoundOver(const DatasetSurvey& survey, std::string_view work) {
  const Dataset& dataset = survey.dataset();
  Round round{.work = work,
              .terms = packed(survey.chunks.terms(), survey.source.identity()),
              .parts = dataset.options.division->partsOfLightRound(dataset)};
  for (std::size_t chunk = 0; chunk < dataset.index.chunkCount(); ++chunk)
    round.weights.push_back(dataset.index.recordsOfChunk(chunk).size());
  return round;
}

std::span<const Finding> findingsIn(std::span<const Finding> findings, RecordSet::Run records) {
  return {std::ranges::lower_bound(findings, records.first, {}, &Finding::record),
          std::ranges::lower_bound(findings, records.end, {}, &Finding::record)};
}

Result<DatasetSurvey> DatasetSurvey::take(const RecordSource& source, const AuditRules& rules,
                                          const AuditChunks& chunks, CopyFinder& copies, Job& job) {
  DatasetSurvey survey{source, rules, chunks};
  RL_ASSIGN(survey.files, chunks.summarize(source.dataset(), rules, job));
  StatisticsSum sum(source);
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    survey.norms.highestSourceId = std::max(survey.norms.highestSourceId, survey.files[shard].highestSourceId);
    for (const auto& [split, tally] : survey.files[shard].tallies) sum.add(shard, split, tally);
  }
  survey.statistics = sum.finish();
  survey.norms.keys = findKeyNorms(survey);
  RL_ASSIGN(survey.repeats, findRepeats(survey, job));
  RL_ASSIGN(survey.images, groupImages(survey, copies, job));
  RL_TRY(findCauses(survey, job));
  return survey;
}

Result<std::vector<Finding>> DatasetSurvey::gatherFindings(std::span<const SurveyResult> results, Job& job) const {
  RL_ASSIGN(std::vector<std::vector<Finding>> byChunk, judgeChunks(*this, results, job));
  std::size_t count = 0;
  for (const std::vector<Finding>& findings : byChunk) count += findings.size();
  for (const SurveyResult& result : results) count += result.findings.size();
  std::vector<Finding> all;
  all.reserve(count);
  // A chunk's worth stays in the processor's cache while the checks are merged into it.
  for (std::size_t chunk = 0; chunk < byChunk.size(); ++chunk) {
    const std::size_t first = all.size();
    mergeFindings(all, first, std::exchange(byChunk[chunk], {}));
    for (const SurveyResult& result : results)
      mergeFindings(all, first, findingsIn(result.findings, dataset().index.recordsOfChunk(chunk)));
  }
  return all;
}

}  // namespace rl
