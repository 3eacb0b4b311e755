#pragma once

#include "core/base/job.h"
#include "core/storage/storage.h"

namespace rl {

inline constexpr std::size_t kDemoTrainRecords = 300;
inline constexpr std::size_t kDemoValRecords = 60;
inline constexpr std::size_t kDemoVolumeRecords = 12;
inline constexpr auto kDemoPredictionsFile = "predictions.json";

/// Draws a detection dataset with faults to find, and writes it in the Object Detection API's layout, with predictions.
/// The folder must be absent or empty, or with `force` an earlier output of ours.
Result<> writeDemo(const Location& folder, bool force, Job& job);

/// The same for a dataset of scanned fruit: a volume, a label volume and a ragged tensor in each record.
Result<> writeVolumeDemo(const Location& folder, bool force, Job& job);

}  // namespace rl
