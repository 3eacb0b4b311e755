#include "core/audit/survey.h"

namespace rl {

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
  const std::array<std::function<void()>, 5> parts{
      [&] { survey.statistics = computeStatistics(catalogOf(source, chunks)); },
      [&] { survey.norms.boxes = findBoxNorms(survey); }, [&] { survey.norms.diagnoses = diagnoseBoxes(survey); },
      [&] { survey.norms.pairing = findLabelPairing(survey); }, [&] { survey.norms.keys = findKeyNorms(survey); }};
  RL_TRY(runInParallel(job, parts.size(), [&](std::size_t part) -> Result<> {
    parts[part]();
    return {};
  }));
  return survey;
}

}  // namespace rl
