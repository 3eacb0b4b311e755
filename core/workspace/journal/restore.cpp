#include "core/workspace/journal/restore.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/dataset/added_files.h"
#include "core/edit/ops/split_ops.h"
#include "core/query/value_test.h"
#include "core/workspace/workspace_file.h"

namespace rl::journal {
namespace {

Scope scopeOfFiles(const Header& header) {
  std::vector<Scope::Part> parts;
  for (const File& file : header.files) parts.push_back(file.part);
  return Scope(std::move(parts));
}

/// The edit must have records or a scope.
const RecordSet& reachOf(const Edit& edit) {
  return edit.records ? *edit.records : edit.scope->records();
}

bool overlap(const RecordSet& a, const RecordSet& b) {
  return std::ranges::any_of(a.runs(), [&](RecordSet::Run run) { return b.intersects(run); });
}

/// The records that a step adds, by the numbers of its journal; none for any other step.
RecordSet::Run addedBy(const SavedStep& step) {
  const auto* adds = step.edit ? step.edit->op.as<op::AddRecords>() : nullptr;
  const std::size_t room = limits::kRecords - step.firstAdded.value;
  return {step.firstAdded, step.firstAdded + (adds ? std::min(adds->count, room) : 0)};
}

/// Records that were added to a split come back with any file of that split, or with any file if it had none.
bool concernsOpenFiles(const op::AddRecords& adds, const Source& source) {
  const std::vector<File>& files = source.saved.header.files;
  const auto isOfSplit = [&](const File& file) { return file.part.split == adds.split; };
  return std::ranges::none_of(files, isOfSplit) ||
         std::ranges::any_of(source.claims, [&](const Source::Claim& claim) { return isOfSplit(files[claim.file]); });
}

/// Gives added records the numbers that they will have: after the dataset's own, in the order of the steps.
std::vector<Source> withAddedRecords(std::vector<Source> sources, RecordId next) {
  std::map<std::pair<bool, std::int64_t>, std::vector<std::pair<Source*, RecordSet::Run>>> additions;
  for (Source& source : sources) {
    RecordId end = source.saved.header.files.back().part.records.end;
    for (const SavedStep& step : source.saved.steps) {
      const RecordSet::Run run = addedBy(step);
      if (run.size() == 0 || run.first < end) continue;
      end = run.end;
      if (concernsOpenFiles(*step.edit->op.as<op::AddRecords>(), source))
        additions[{!step.done, step.edit->stamp}].emplace_back(&source, run);
    }
  }
  for (const auto& [key, copies] : additions) {
    // Several journals may hold the step. The newest speaks for its records.
    const auto [source, run] = copies.back();
    source->renumbering.add(run, std::exchange(next, next + run.size()));
  }
  return sources;
}

/// The steps of the journals in the order in which they were made, in terms of the open dataset.
class StepCollector {
 public:
  /// Done steps come first. One step may be done in some files and undone in others.
  using Key = std::pair<bool, std::int64_t>;

  explicit StepCollector(std::span<const Source> sources) {
    for (const Source& source : sources) add(source);
  }

  std::map<Key, Edit> steps;
  std::set<std::int64_t> concerned;  ///< the stamps of done steps that were made on any version of the open files
  std::size_t unread = 0;            ///< such steps that have no stamp any more
  std::vector<std::string> losses;

 private:
  void add(const Source& source) {
    auto whole = std::make_shared<const Scope>(scopeOfFiles(source.saved.header));
    RecordSet claimed = source.renumbering.domain();
    claimed.insert(source.changed);
    const Renumbering ofChanged(source.changed);
    for (std::size_t i = 0; i < source.saved.steps.size(); ++i) {
      const SavedStep& step = source.saved.steps[i];
      const auto lose = [&](std::string_view what) {
        if (step.done) losses.push_back(fmt::format("Edit {} ({}) {}.", i + 1, step.description, what));
      };
      if (!step.edit) {
        lose("does not apply: " + step.edit.error().message());
        unread += static_cast<std::size_t>(step.done);
        continue;
      }
      Edit edit = *step.edit;
      if (!edit.scope && (!edit.records || dependsOnPlaces(edit))) edit.scope = whole;
      if (const auto* adds = edit.op.as<op::AddRecords>()) {
        const RecordSet::Run added = addedBy(step);
        if (whole->records().intersects(added)) continue;
        std::vector<Scope::Part> parts = whole->parts();
        parts.push_back({added, added.first, shownNameOfAddedFile(adds->file), adds->split});
        whole = std::make_shared<const Scope>(std::move(parts));
        if (!claimed.intersects(added)) continue;
      }
      if (!overlap(reachOf(edit), claimed)) continue;
      if (step.done) concerned.insert(edit.stamp);
      const std::uint64_t missing = edit.records ? ofChanged(*edit.records).size() : 0;
      edit = source.renumbering(std::move(edit));
      if (reachOf(edit).empty()) {
        lose("does not apply: its records have changed");
        continue;
      }
      if (missing > 0) lose(fmt::format("leaves out {} that changed", countOf(missing, "record")));
      const auto [known, fresh] = steps.try_emplace({!step.done, edit.stamp}, edit);
      if (!fresh) rejoin(known->second, edit);
    }
  }
};

/// Whether the edit chooses what it changes by one of these names.
bool picksAnyOf(const Edit& edit, const std::set<std::string>& names) {
  if (names.empty()) return false;
  const auto isAmong = [&](const std::string& title) { return names.contains(title); };
  const auto asksForOne = [&](const FilterNode* term) {
    if (term->field != Field::Label && term->field != Field::Word) return false;
    const ValueTest test(*term);
    const bool onOthers = test.onClass(std::nullopt, "\n");  // no class has this name
    return std::ranges::any_of(names, [&](const std::string& name) { return test.onClass({}, name) != onOthers; });
  };
  return edit.traits().picksEveryClass || std::ranges::any_of(classesPickedBy(edit), isAmong) ||
         std::ranges::any_of(edit.where.terms(), asksForOne);
}

class Restorer {
 public:
  Restorer(std::span<const Source> sources, const DatasetPtr& dataset, Job& job)
      : sources_(sources), dataset_(dataset), collected_(sources), job_(job) {}

  Result<Restored> run() {
    History& history = restored_.history;
    for (const Source& source : sources_) addJudgements(source);
    EditResolver resolver({dataset_, startSchema(), {}}, history.judgements(), nullptr, job_);
    findDoubts(resolver.schema()->labelMaps);
    std::size_t done = 0;
    for (auto& [key, edit] : collected_.steps) {
      RL_ASSIGN(const bool added, addStep(resolver, std::move(edit), /*done=*/!key.first));
      done += added && !key.first ? 1 : 0;
    }
    history.adopt(resolver.result());
    history.goTo(done);
    if (lostAdded_) history.forgetRecordsFrom(RecordId(history.source->dataset().index.size()));
    report();
    return std::move(restored_);
  }

 private:
  /// Files whose label map now gives some names another meaning than it did when they were edited.
  struct Doubt {
    RecordSet records;
    const LabelMap* map = nullptr;
    std::set<std::string> names;
  };

  /// What the files were read with is remembered only while they are opened together, and alone.
  SchemaPtr startSchema() {
    if (sources_.size() != 1) return dataset_->schema;
    Origin origin = sources_.front().saved.origin;
    // Someone who mends a label map between two sittings means it, so the files win over the journal's copies of them.
    const auto nameOf = [&](const LabelMapPtr& map) { return dataset_->sidecarName(map->file().path); };
    if (origin.labelMaps &&
        (origin.labelMaps->maps.empty() ||
         std::ranges::equal(origin.labelMaps->maps, dataset_->schema->labelMaps.maps, {}, nameOf, nameOf)))
      origin.labelMaps.reset();
    return origin.schemaFor(*dataset_, restored_.notes);
  }

  void addJudgements(const Source& source) {
    History& history = restored_.history;
    const History& saved = source.saved.rest;
    const RecordSet& changed = source.changed;
    lostMarks_ = lostMarks_ || source.saved.lostMarks || overlap(*saved.reviewed, changed);
    history.mark(source.renumbering(*saved.reviewed), true);
    for (Dismissal& dismissal : listDismissals(*saved.dismissals)) {
      lostMarks_ = lostMarks_ || overlap(dismissal.records, changed);
      dismissal.records = source.renumbering(dismissal.records);
      history.dismiss(dismissal, true);
    }
    std::vector<Kept> kept;
    for (const Kept& each : *saved.kept) {
      lostMarks_ = lostMarks_ || changed.contains(each.record);
      for (const RecordId record : source.renumbering(RecordSet(each.record)).toVector())
        kept.push_back({record, each.box, each.label});
    }
    history.keep(kept, true);
    Notes notes = *saved.notes;
    for (auto& [note, records] : notes) {
      lostMarks_ = lostMarks_ || overlap(records, changed);
      records = source.renumbering(records);
    }
    history.changeNotes({}, notes);
    for (const Location& path : saved.predictions) history.listPredictions(path, true);
    for (const auto& [title, colour] : saved.colours) history.colours[title] = colour;
    if (saved.audit != AuditSettings()) history.audit = saved.audit;
    if (!saved.classRanks->empty()) history.classRanks = saved.classRanks;
  }

  void findDoubts(const LabelMaps& maps) {
    for (const Source& source : sources_) {
      for (const Source::Claim& claim : source.claims) {
        const RecordLabelMaps then = source.saved.labelMaps.forShard(claim.file);
        const RecordLabelMaps now = maps.forShard(claim.shard);
        for (const auto& pair : {std::pair(then.objects, now.objects), std::pair(then.image, now.image)}) {
          const auto [doubt, fresh] = doubts_.try_emplace(pair);
          if (fresh) doubt->second = {.map = pair.second, .names = namesThatMoved(pair.first, pair.second)};
          doubt->second.records.insert(dataset_->index.recordsOfShard(claim.shard));
        }
      }
    }
  }

  /// Takes these records from the edit, and says why. False if none is left.
  bool withdraw(Edit& edit, const RecordSet& records, bool done, std::string_view why) {
    if (!overlap(reachOf(edit), records)) return true;
    RecordSet kept = reachOf(edit);
    kept.erase(records);
    RecordSet gone = reachOf(edit);
    gone.erase(kept);
    if (edit.traits().renumbersObjects) misnumbered_.insert(gone);
    if (done) {
      collected_.losses.push_back(fmt::format("“{}” does not apply{}: {}.", describe(edit),
                                              kept.empty() ? "" : " to " + countOf(gone.size(), "record"), why));
    }
    edit = Renumbering(kept)(std::move(edit));
    return !kept.empty();
  }

  /// Steps that pick classes by the names that a lost step would have given depend on it.
  static void doubtNamesOf(const Edit& edit, Doubt& doubt) {
    for (const ClassRename& rename : edit.resolved.renames.value_or(std::vector<ClassRename>()))
      doubt.names.insert({rename.from, rename.to});
    for (const std::string& title : classesGivenBy(edit)) doubt.names.insert(title);
  }

  bool withdrawDoubtful(Edit& edit, bool done) {
    for (auto& [maps, doubt] : doubts_) {
      if (!overlap(reachOf(edit), doubt.records)) continue;
      if (edit.resolved.classes && !maps.first) {  // the files had no label map then
        const LabelMap madeThen(*edit.resolved.classes, {});
        doubt.names.merge(namesThatMoved(&madeThen, doubt.map));
      }
      if (!picksAnyOf(edit, doubt.names)) continue;
      doubtNamesOf(edit, doubt);
      if (!withdraw(edit, doubt.records, done, "the classes that it uses have changed in the label map")) return false;
    }
    return !namesObjectsByNumber(edit) ||
           withdraw(edit, RecordSet(misnumbered_), done, "it builds on an edit that was lost");
  }

  Result<bool> addStep(EditResolver& resolver, Edit edit, bool done) {
    if (!withdrawDoubtful(edit, done)) return false;
    if (lostAdded_) {  // and with them the numbers of all that were added later
      const RecordId end(resolver.dataset().index.size());
      const RecordSet gone = edit.traits().addsRecords ? reachOf(edit) : RecordSet({end, RecordId(limits::kRecords)});
      if (!withdraw(edit, gone, done, "it builds on added records that were lost")) return false;
      edit = Renumbering(RecordSet({RecordId(0), end}))(std::move(edit));
    }
    // A label map that was made from some of the files lacks the classes of the others.
    const bool ofOpenFiles = sources_.size() == 1 && sources_.front().saved.origin.fingerprint == fingerprint_;
    if (!ofOpenFiles && !edit.traits().borrowsLabelMap) edit.resolved.classes.reset();
    // And an id that was free in those may be in use in the others.
    if (!hasMetAllRecords_) edit.resolved.newIds.clear();
    const Result<StepPtr> step = resolver.add(edit);
    if (step) return true;
    if (step.error().cancelled()) return cancelled();
    restored_.leftOutSteps = true;
    lostAdded_ = lostAdded_ || edit.traits().addsRecords;
    for (auto& [maps, doubt] : doubts_) {
      if (overlap(reachOf(edit), doubt.records)) doubtNamesOf(edit, doubt);
    }
    return withdraw(edit, RecordSet(reachOf(edit)), done, step.error().message());
  }

  /// "train.tfrecord has changed since it was edited"
  std::string wordChangedFiles() const {
    std::vector<std::string> names;
    for (const Source& source : sources_) {
      const Saved& saved = source.saved;
      const bool unknown = saved.header.version == 1 && saved.labelMaps.useByShard.empty();
      for (const Source::Claim& claim : source.claims) {
        if (claim.changed || unknown) names.push_back(displayPath(dataset_->shards[claim.shard].name));
      }
    }
    if (names.size() == 1) return names.front() + " has changed since it was edited";
    return names.empty() ? "" : "The files have changed since they were edited";
  }

  void report() {
    constexpr std::size_t kMostListed = 1000;
    std::vector<std::string>& problems = restored_.problems;
    std::set<std::int64_t> kept;
    for (const StepPtr& step : restored_.history.source->steps()) kept.insert(step->edit.stamp);
    const std::size_t total = collected_.concerned.size() + collected_.unread;
    const std::string count = fmt::format("{} of {} still {}", formatCount(kept.size()), countOf(total, "edit"),
                                          kept.size() == 1 || total == 1 ? "applies" : "apply");
    if (const std::string changed = wordChangedFiles(); !changed.empty() && total > 0) {
      problems.push_back(
          fmt::format("{}: {}{}.", changed, count, kept.empty() ? "" : ", and only to records that have not changed"));
    } else if (kept.size() < total) {
      problems.push_back(fmt::format("Not every edit could be restored: {}.", count));
    }
    std::vector<std::string>& losses = collected_.losses;
    if (losses.size() > kMostListed) {
      losses[kMostListed] = fmt::format("And {} more.", formatCount(losses.size() - kMostListed));
      losses.resize(kMostListed + 1);
    }
    std::ranges::move(losses, std::back_inserter(problems));
    if (lostMarks_)
      problems.emplace_back(
          "Some review marks, notes or dismissals were on records that have changed, and no longer apply.");
  }

  std::span<const Source> sources_;
  const DatasetPtr& dataset_;
  std::string fingerprint_ = dataset_->fingerprint();
  bool hasMetAllRecords_ = sources_.size() == 1 &&
                           sources_.front().renumbering(scopeOfFiles(sources_.front().saved.header).records()).size() ==
                               dataset_->index.size();
  StepCollector collected_;
  Job& job_;
  Restored restored_;
  std::map<std::pair<const LabelMap*, const LabelMap*>, Doubt> doubts_;  // by the map then, and the map now
  RecordSet misnumbered_;  // whose objects a lost step would have given other numbers
  bool lostMarks_ = false;
  bool lostAdded_ = false;
};

}  // namespace

Result<Restored> restore(const Search& search, const DatasetPtr& dataset, Job& job) {
  const std::vector<Source> sources = withAddedRecords(search.sources, RecordId(dataset->index.size()));
  RL_ASSIGN(Restored restored, Restorer(sources, dataset, job).run());
  restored.joinsOtherFiles = !search.sources.empty() && std::ranges::all_of(search.sources, [&](const Source& source) {
    const std::uint32_t records = source.saved.header.files.back().part.records.end.value;
    return source.renumbering.domain().size() == records && records < dataset->index.size();
  });
  std::vector<std::string>& problems = restored.problems;
  if (std::ranges::any_of(search.sources, [](const Source& each) { return each.saved.damaged; }))
    problems.emplace(problems.begin(),
                     "The journal of these files is damaged, and the changes in the damaged part are lost.");
  problems.insert(problems.begin(), search.problems.begin(), search.problems.end());
  return restored;
}

std::size_t countSteps(std::span<const Source> sources) {
  const std::vector<Source> withAdded =
      withAddedRecords({sources.begin(), sources.end()}, RecordId(limits::kRecords / 2));
  const auto isDone = [](const auto& step) { return !step.first.first; };
  return static_cast<std::size_t>(std::ranges::count_if(StepCollector(withAdded).steps, isDone));
}

}  // namespace rl::journal
