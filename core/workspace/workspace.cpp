#include "core/workspace/workspace.h"

#include <nlohmann/json.hpp>

#include "core/edit/preview.h"
#include "core/edit/recipe/recipe.h"
#include "core/edit/resolve.h"
#include "core/workspace/workspace_file.h"

namespace rl {

Result<std::unique_ptr<Workspace>> Workspace::open(const DatasetPtr& dataset, const Location& journalFolder, Job& job) {
  auto workspace = std::make_unique<Workspace>(journalFolder, dataset);
  RL_ASSIGN(journal::Restored restored, workspace->journal_.restore(job));
  workspace->history_ = std::move(restored.history);
  workspace->joinsOtherFiles_ = restored.joinsOtherFiles;
  workspace->warnings_ = std::move(restored.problems);
  std::ranges::move(restored.notes, std::back_inserter(workspace->warnings_));
  return workspace;
}

Result<> Workspace::requireWritable() const {
  if (readOnly())
    return fail({ErrorCode::Locked}, "this dataset is being edited in another window; close that one, and reload here");
  return {};
}

Result<> Workspace::noteJournal(const Result<>& written) {
  journalError_ = written ? std::nullopt : std::optional(written.error());
  return {};
}

/// The next new object gets the id of one that an undone step had made, and must not get its notes too.
Result<bool> Workspace::adopt(EditedDatasetPtr edited) {
  Notes orphans;
  const auto reader = history_.source->reader();
  for (const auto& [note, records] : *history_.notes) {
    if (!note.object || history_.position() == history_.steps.size()) continue;
    for (const RecordId id : records.toVector()) {
      const Record& record = reader->read(id, Payloads::Trust);
      const std::size_t count = history_.source->objectSetsOf(record).front().objects.size();
      if (record.damage.empty() && *note.object >= record.objectIds[count]) orphans[note].insert(id);
    }
  }
  RL_TRY(reader->status());
  if (!orphans.empty()) history_.changeNotes(orphans, {});
  history_.adopt(std::move(edited));
  undoneMarks_ = {};
  return !orphans.empty();
}

Result<> Workspace::apply(Edit edit, const Known& known, Job& job) {
  RL_TRY(requireWritable());
  EditResolver resolver(*history_.source, history_.judgements(), known, job);
  RL_ASSIGN(const StepPtr step, resolver.add(std::move(edit)));
  if (!resolver.warnings().empty()) return fail("{}", resolver.warnings().front());
  RL_TRY(checkStepApplies(history_.source, step, job));
  RL_ASSIGN(const bool lostNotes, adopt(resolver.result()));
  warnings_ = resolver.remarks();
  return lostNotes ? retryJournal() : record(journal::stepEntry(history_));
}

Result<> Workspace::applyAll(const std::function<Result<>(EditResolver&)>& make, const Known& known, Job& job) {
  RL_TRY(requireWritable());
  EditResolver resolver(*history_.source, history_.judgements(), known, job);
  RL_TRY(make(resolver));
  warnings_ = resolver.remarks();
  const EditedDatasetPtr result = resolver.result();
  if (result->steps().size() == history_.position()) return {};
  RL_TRY(adopt(result));
  return retryJournal();
}

Result<> Workspace::goTo(std::size_t position) {
  RL_TRY(requireWritable());
  if (position == history_.position() || position > history_.steps.size()) return {};
  const History before = history_;
  history_.goTo(position);
  const RecordId had(before.source->dataset().index.size());
  const RecordId has(history_.source->dataset().index.size());
  if (had == has) return record(journal::positionEntry(position));
  if (has < had) {
    const History later = std::exchange(undoneMarks_, {});
    undoneMarks_.takeMarksOf(later, RecordSet({had, RecordId(std::numeric_limits<std::uint32_t>::max())}));
    undoneMarks_.takeMarksOf(before, RecordSet({has, had}));
  } else {
    history_.takeMarksOf(undoneMarks_, RecordSet({had, has}));
  }
  return retryJournal();
}

Result<> Workspace::mark(const RecordSet& records, bool asReviewed) {
  RL_TRY(requireWritable());
  history_.mark(records, asReviewed);
  return record(journal::markEntry(records, asReviewed));
}

Result<> Workspace::setColour(const std::string& title, std::uint32_t colour) {
  RL_TRY(requireWritable());
  history_.colours[title] = colour;
  return record(journal::colourEntry(title, colour));
}

Result<> Workspace::placeClass(const std::string& title, std::size_t rank) {
  RL_TRY(requireWritable());
  ClassColours colours;
  history_.addColoursTo(colours);
  auto ranks = std::make_shared<ClassRanks>(*history_.classRanks);
  std::size_t next = 0;
  for (const auto& [each, place] : *ranks) next = std::max(next, place + 1);
  const std::size_t old = ranks->try_emplace(title, next).first->second;
  for (auto& [each, place] : *ranks) {
    if (place != old && place != rank) continue;
    history_.colours[each] = colours[displayTitle({std::nullopt, each})].rgb() & 0xffffffU;
    place = place == old ? rank : old;
  }
  history_.classRanks = std::move(ranks);
  return retryJournal();
}

Result<> Workspace::changeNotes(const Notes& gone, const Notes& added) {
  RL_TRY(requireWritable());
  history_.changeNotes(gone, added);
  return record(journal::notesEntry(gone, added));
}

void Workspace::setClassRanks(std::shared_ptr<const ClassRanks> ranks) {
  const bool differ = *ranks != *history_.classRanks;
  history_.classRanks = std::move(ranks);
  if (differ && journal_.isUpToDate()) (void)record(journal::classRanksEntry(*history_.classRanks));
}

Result<> Workspace::dismiss(const Dismissal& dismissal, bool dismissed) {
  RL_TRY(requireWritable());
  history_.dismiss(dismissal, dismissed);
  return record(journal::dismissalEntry(dismissal, dismissed));
}

Result<> Workspace::keep(const std::vector<Kept>& answers, bool asKept) {
  RL_TRY(requireWritable());
  history_.keep(answers, asKept);
  return record(journal::keptEntry(answers, asKept));
}

Result<> Workspace::listPredictions(const Location& path, bool listed) {
  RL_TRY(requireWritable());
  history_.listPredictions(path, listed);
  return record(journal::predictionsEntry(history_.predictions));
}

Result<> Workspace::setAuditSettings(const AuditSettings& settings) {
  RL_TRY(requireWritable());
  history_.audit = settings;
  return record(journal::auditEntry(settings));
}

Result<> Workspace::applyRecipe(const Location& path, const Known& known, Job& job) {
  RL_TRY(requireWritable());
  const DatasetPtr& dataset = history_.source->sharedDataset();
  RL_ASSIGN(Recipe recipe, readRecipe(path, *dataset));
  History next = history_;
  std::vector<std::string> warnings;
  if (next.position() == 0)
    next.source =
        std::make_shared<EditedDataset>(dataset, recipe.origin.schemaFor(*dataset, warnings), std::vector<StepPtr>());
  EditResolver resolver(*next.source, next.judgements(), known, job);
  for (std::size_t i = 0; i < recipe.edits.size(); ++i) {
    if (history_.position() > 0) recipe.edits[i].resolved.forgetSpots();
    const EditedDatasetPtr before = recipe.edits[i].traits().mayBeRefused ? resolver.result() : nullptr;
    const Result<> added = resolver.add(std::move(recipe.edits[i])).and_then([&](const StepPtr& step) {
      return before ? checkStepApplies(before, step, job) : Result<>();
    });
    if (!added) return failIn(fmt::format("{}: step {}", displayPath(path), i + 1), added.error());
  }
  RL_TRY(adopt(resolver.result()));
  warnings_ = resolver.warnings();
  warnings_.insert(warnings_.end(), resolver.remarks().begin(), resolver.remarks().end());
  warnings_.insert(warnings_.end(), warnings.begin(), warnings.end());
  return retryJournal();
}

Result<> Workspace::load(const Location& path, Job& job) {
  RL_TRY(requireWritable());
  RL_ASSIGN(LoadedHistory loaded, readWorkspaceFile(path, history_.source->sources(), job));
  if (loaded.history.classRanks->empty()) loaded.history.classRanks = history_.classRanks;
  const bool hasWork = history_.position() > 0 || !history_.reviewed->empty() || *history_.dismissals != Dismissals() ||
                       !history_.kept->empty() || !history_.notes->empty();
  if (hasWork && !savesAlike(history_, loaded.history)) {
    Location backup;
    for (int number = 1; backup.empty() || isFile(backup); ++number)
      backup = fmt::format("{}.replaced-{}.rlens", journal_.path().text(), number);
    RL_TRY(writeWorkspaceFile(backup, history_));
    loaded.warnings.push_back(
        fmt::format("The workspace has replaced the edits and marks that you had here. To get them back, open {}.",
                    displayPath(backup)));
  }
  history_ = std::move(loaded.history);
  undoneMarks_ = {};
  warnings_ = std::move(loaded.warnings);
  return retryJournal();
}

Result<> Workspace::retryJournal() {
  return noteJournal(journal_.rewrite(history_));
}

}  // namespace rl
