#pragma once

#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/edit/recipe/record_refs.h"
#include "core/workspace/history.h"

/// A History in one file, for someone else to carry on with. It holds no absolute path.
namespace rl {

struct LoadedHistory {
  History history;
  std::vector<std::string> warnings;
};

inline bool isWorkspaceFile(const Location& path) {
  return lowerAscii(path.extension().text()) == ".rlens";
}

Result<> writeWorkspaceFile(const Location& path, const History& history);
/// Whether the workspace files of two histories of one dataset would be the same.
bool savesAlike(const History& a, const History& b);

/// Fails, loading nothing, if it names records that `dataset` does not hold, or one of its files has changed. Its rules
/// reach only the files that it was saved from.
Result<LoadedHistory> readWorkspaceFile(const Location& path, const DatasetPtr& dataset, Job& job);

/// How to open the dataset that lay near the workspace file when it was saved, or that now lies in `movedTo`. The error
/// is NotFound if it is not there.
Result<OpenOptions> datasetOfWorkspaceFile(const Location& path, const Location& movedTo = {});

/// Whether `dataset` holds any of the files that it was saved from.
bool workspaceConcerns(const Location& path, const Dataset& dataset);

// Parts that the journal holds in the same form.

/// {"check": …, "records": […], "subjects": […]}
Json dismissalToJson(const Dismissal& dismissal, const RecordRefs& refs);

struct ReadDismissal {
  Dismissal dismissal;
  std::optional<Error> firstMiss;  ///< about records that this dataset does not hold
};
Result<ReadDismissal> dismissalFromJson(const Json& json, const RecordRefs& refs);

/// One for each check that has any.
std::vector<Dismissal> listDismissals(const Dismissals& dismissals);

/// [{"records": […], "box": […], "label": …}]. Reading fails if the dataset lacks one of the records.
Json keptToJson(std::span<const Kept> answers, const RecordRefs& refs);
Result<std::vector<Kept>> keptFromJson(const Json& json, const RecordRefs& refs);

/// [{"tag" or "text": …, "object": …, "records": […]}]. Reading fails if the dataset lacks one of the records.
Json notesToJson(const Notes& notes, const RecordRefs& refs);
Result<Notes> notesFromJson(const Json& json, const RecordRefs& refs);

/// {"name": …, "colour": "#rrggbb"}
Json colourToJson(const std::string& title, std::uint32_t colour);
Result<> readColour(const Json& json, History& history);
/// [{"name": …, "place": …}]
Json classRanksToJson(const ClassRanks& ranks);
Result<> readClassRanks(const Json& json, History& history);

}  // namespace rl
