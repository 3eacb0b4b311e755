#include "core/dataset/surveys/patch_survey.h"

#include "core/dataset/pass.h"
#include "core/layout/record_volume.h"

namespace rl {

void PatchCounts::add(const PatchCounts& other) {
  for (const auto count : {&PatchCounts::volumes, &PatchCounts::patches, &PatchCounts::bytes, &PatchCounts::voxels,
                           &PatchCounts::uncoveredVoxels, &PatchCounts::patchesWithLabelVolume,
                           &PatchCounts::labelledPatches, &PatchCounts::skipped})
    this->*count += other.*count;
}

Result<PatchCounts> surveyPatches(const RecordSource& source, const std::string& key, const PatchOptions& options,
                                  Job& job) {
  const auto count = [&](ChunkRecords& records, PatchCounts& part) -> Result<> {
    while (const Record* record = records.next()) {
      const Result<RecordVolume> volume = loadVolume(record->example, records.layout, nullptr, key);
      const Result<PatchGrid> grid = volume ? PatchGrid::over(volume->voxels, options) : Failure(volume.error());
      if (!grid) {
        ++part.skipped;
        continue;
      }
      RL_ASSIGN(const std::int64_t labelled,
                volume->labels && grid->count() > 0 ? grid->countLabelled(*volume->labels, job) : 0);
      part.add({.volumes = 1,
                .patches = grid->count(),
                .bytes = grid->count() * grid->patchBytes(),
                .voxels = volume->voxels.voxels(),
                .uncoveredVoxels = grid->uncoveredVoxels(),
                .patchesWithLabelVolume = volume->labels ? grid->count() : 0,
                .labelledPatches = labelled});
    }
    return {};
  };
  RL_ASSIGN(const auto parts, mapChunks<PatchCounts>(source, {.stage = "Counting patches"}, job, count));
  PatchCounts all;
  for (const PatchCounts& part : parts) all.add(part);
  return all;
}

}  // namespace rl
