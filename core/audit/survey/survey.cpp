#include "core/audit/survey/survey.h"

namespace rl {
namespace {

std::vector<KeyNorm> findKeyNorms(const DatasetSurvey& survey) {
  struct Kinds {
    std::array<std::uint64_t, kFeatureKindNames.names.size()> records{};
    const AuditRules* rules = nullptr;
  };
  std::map<std::tuple<std::size_t, std::string_view, bool>, Kinds> byPlace;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    const AuditRules& rules = survey.rulesOf(*chunk);
    for (const KeySignature& signature : chunk->signatures) {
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

}  // namespace

Catalog catalogOf(std::shared_ptr<const RecordSource> source, std::span<const AuditChunkPtr> chunks) {
  Catalog catalog{std::move(source)};
  for (const AuditChunkPtr& chunk : chunks) catalog.chunks.push_back(chunk->catalog);
  return catalog;
}

Result<DatasetSurvey> DatasetSurvey::take(const std::shared_ptr<const RecordSource>& source, const AuditRules& rules,
                                          std::span<const AuditChunkPtr> chunks, CopyFinder& copies, Job& job) {
  DatasetSurvey survey{*source, rules, chunks};
  for (const AuditChunkPtr& chunk : chunks)
    survey.norms.highestSourceId = std::max(survey.norms.highestSourceId, chunk->highestSourceId);
  RL_ASSIGN(survey.images, groupImages(survey, copies, job));
  survey.statistics = computeStatistics(catalogOf(source, chunks));
  survey.norms.keys = findKeyNorms(survey);
  RL_TRY(findCauses(survey, job));
  return survey;
}

}  // namespace rl
