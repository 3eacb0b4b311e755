#pragma once

#include "core/audit/settings.h"
#include "core/dataset/parts/division.h"

/// The folder in which the processes of a divided command keep its plan, its parts and its result.
namespace rl {

struct RunPlan {
  Division::Run run;
  std::vector<std::string> command;  ///< its name and its arguments
  Location workingFolder;            ///< which relative paths in those start from

  /// Holds what the command prints, as JSON.
  Location resultFile() const { return run.folder / (command.front() + ".json"); }
};

/// How a run has ended.
struct RunOutcome {
  Division::Run run;
  int status = 0;
  std::string messages;
  OpenOptions dataset;
  AuditSettings audit;
};

/// Fails unless the folder is absent or empty, or has served a run before.
Result<> checkRunFolder(const Location& folder);
Result<> writeRunPlan(const RunPlan& plan);
/// Fails if another version of the program has made it.
Result<RunPlan> readRunPlan(const Location& folder);

/// Writes the result and then the outcome, and removes the parts of earlier runs.
Result<> finishRun(const RunPlan& plan, const RunOutcome& outcome, std::string_view result);
/// Of the last run that was finished there, if any was.
Result<std::optional<RunOutcome>> readRunOutcome(const Location& folder);
/// Removes what runs have written, and the folder if that was all.
Result<> clearRunFolder(const Location& folder);

/// If `options` name only the folder of a finished run, or its result, they become those for its dataset, with a
/// Division that reads its parts. Gives the run's audit settings in that case.
Result<std::optional<AuditSettings>> followRun(OpenOptions& options);

}  // namespace rl
