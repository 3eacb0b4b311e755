#include "core/report/versions.h"

#include <nlohmann/json.hpp>

#include "core/dataset/open/open.h"
#include "core/dataset/pass.h"
#include "core/edit/ops/object_ops.h"
#include "core/edit/preview.h"
#include "core/edit/recipe/edit_json.h"
#include "core/example/compare.h"
#include "core/image/likeness.h"
#include "core/report/pairing.h"
#include "core/workspace/journal/journal.h"
#include "core/workspace/workspace_file.h"

namespace rl {
namespace {

/// Reads versions of records through a reader of its own.
class VersionReader {
 public:
  explicit VersionReader(const RecordSource& source) : source_(source), reader_(source.reader()) {}

  /// Nothing for a record that is damaged, or no Example.
  std::optional<RecordVersion> read(RecordId id) {
    const Record& record = reader_->read(id, Payloads::Check);
    if (!record.damage.empty() || record.example.kind() == PayloadKind::Other) return std::nullopt;
    return RecordVersion(record, source_);
  }
  const Result<>& status() const { return reader_->status(); }

 private:
  const RecordSource& source_;
  std::unique_ptr<RecordReader> reader_;
};

class ProposalReader {
 public:
  ProposalReader(const VersionComparison& comparison, const RecordSource& ours)
      : ours_(ours), theirs_(*comparison.other.history.source) {
    if (comparison.shared) base_.emplace(*comparison.shared);
  }

  Result<std::vector<Proposal>> read(RecordId record, std::optional<RecordId> partner) {
    const std::optional<RecordVersion> own = ours_.read(record);
    const std::optional<RecordVersion> other = partner ? theirs_.read(*partner) : RecordVersion();
    const std::optional<RecordVersion> base = base_ ? base_->read(record) : own;
    RL_TRY(ours_.status());
    RL_TRY(theirs_.status());
    std::vector<Proposal> proposals = own && other && base ? propose(*base, *other, *own) : std::vector<Proposal>();
    for (Proposal& each : proposals) each.key += record.value;
    return proposals;
  }

 private:
  VersionReader ours_;
  VersionReader theirs_;
  std::optional<VersionReader> base_;
};

std::size_t countSharedSteps(const EditedDataset& ours, const EditedDataset& theirs) {
  const auto textOfStep = [](const EditedDataset& source, std::size_t i) {
    const Edit& edit = source.steps()[i]->edit;
    return dumpJson(editToJson({.op = edit.op, .records = edit.records, .where = edit.where, .objects = edit.objects},
                               source.dataset()));
  };
  std::size_t shared = 0;
  while (shared < std::min(ours.steps().size(), theirs.steps().size()) &&
         textOfStep(ours, shared) == textOfStep(theirs, shared))
    ++shared;
  return shared;
}

void pairWithOwnWorkspace(const EditedDataset& ours, VersionComparison& comparison) {
  const EditedDataset& theirs = *comparison.other.history.source;
  comparison.shared = theirs.withSteps(std::span(theirs.steps()).first(countSharedSteps(ours, theirs)));
  const RecordIndex& index = comparison.shared->dataset().index;
  const auto isUntouched = [&](RecordSet::Run run) {
    return theirs.revisionOf(run) == comparison.shared->revisionOf(run);
  };
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (isUntouched(index.recordsOfChunk(chunk))) continue;
    for (auto [id, end] = index.recordsOfChunk(chunk); id < end; ++id) {
      if (!isUntouched({id, id + 1})) comparison.pairs.emplace_back(id, id);
    }
  }
  comparison.onlyTheirs.insert({RecordId(index.size()), RecordId(theirs.dataset().index.size())});
}

Result<> pairWithOtherDataset(const EditedDataset& ours, VersionComparison& comparison, Job& job) {
  const EditedDataset& theirs = *comparison.other.history.source;
  RL_ASSIGN(const Pairing pairing, pairRecords({.source = ours, .withDropped = true}, {theirs}, job));
  RL_ASSIGN(const RecordSet dropped, findDropped(ours, nullptr, job));
  const auto splitOf = [](const EditedDataset& source, RecordId id) -> const std::string& {
    return source.dataset().shards[source.dataset().index.place(id).shard].split;
  };
  const auto movesAny = [](const EditedDataset& source) {
    return std::ranges::any_of(source.steps(), [](const StepPtr& step) { return step->traits.movesRecords; });
  };
  const bool splitsAreOfFiles = !movesAny(ours) && !movesAny(theirs);
  for (const RecordPair& pair : pairing.pairs) {
    if (!pair.before) {
      comparison.onlyTheirs.insert(*pair.after);
    } else if (!pair.meanTheSame || dropped.contains(*pair.before) || !splitsAreOfFiles ||
               splitOf(ours, *pair.before) != splitOf(theirs, *pair.after)) {
      comparison.pairs.emplace_back(*pair.before, pair.after);
    }
  }
  if (pairing.damaged > 0)
    comparison.other.warnings.push_back(countOf(pairing.damaged, "damaged record") + " could not be compared");
  return {};
}

/// A record that was paired by its name or place may show another picture.
bool showOnePicture(const RecordSource& first, RecordId ours, const RecordSource& second, RecordId theirs) {
  const auto pictureOf = [](const RecordSource& source, RecordId id) {
    const auto reader = source.reader();
    return loadPicture(source.contextOf(reader->read(id, Payloads::Trust)), {}, {.maxSide = kComparedSide}).image;
  };
  const DecodedImage a = pictureOf(first, ours);
  const DecodedImage b = pictureOf(second, theirs);
  if (a.pixels.isNull() || b.pixels.isNull()) return a.pixels.isNull() && b.pixels.isNull();
  return distanceIfAlike(Sketch(a), Sketch(b)) && showSamePicture(a, b);
}

class Carrier {
 public:
  Carrier(const EditedDataset& old, EditResolver& resolver) : old_(old), resolver_(resolver) {}

  Result<Carried> run() {
    RL_TRY(findPartners());
    const std::span<const StepPtr> steps = old_.steps();
    for (std::size_t first = 0, end = 0; first < steps.size(); first = std::max(end, first + 1)) {
      RecordSet records;
      for (end = first; end < steps.size() && steps[end]->edit.isByHand(); ++end)
        records.insert(*steps[end]->edit.records);
      if (end > first) {
        RL_TRY(carry(records, *old_.withSteps(steps.first(first)), *old_.withSteps(steps.first(end))));
      } else {
        carried_.misfits.push_back(fmt::format("“{}” is no hand edit.", describe(steps[first]->edit)));
      }
    }
    carried_.records = changed_.size();
    return std::move(carried_);
  }

 private:
  Result<> findPartners() {
    const EditedDatasetPtr target = resolver_.result();
    // By what the records were, since an edit may have renamed one or replaced its image.
    const EditedDataset unedited(old_.sharedDataset(), old_.startSchema(), {});
    RL_ASSIGN(const RecordSet dropped, findDropped(old_, nullptr, resolver_.job()));
    RecordSet kept({RecordId(0), RecordId(old_.dataset().index.size())});
    kept.erase(dropped);
    RecordSet unpaired({RecordId(0), RecordId(target->dataset().index.size())});
    const RecordSet wanted = old_.editedByHand();
    // Those that were kept choose first, or the drop of a copy could fall on a picture that is here only once.
    for (const RecordSet* records : {&std::as_const(kept), &dropped}) {
      if (records->empty()) continue;
      const RecordSet candidates = unpaired;
      RL_ASSIGN(const Pairing pairing, pairRecords({unedited, records}, {*target, &candidates, true}, resolver_.job()));
      for (const RecordPair& pair : pairing.pairs) {
        if (resolver_.job().stopRequested()) return cancelled();
        if (!pair.before || !pair.after) continue;
        const bool matters = wanted.contains(*pair.before) || !dropped.empty();
        if (!matters || (!pair.sameImage && !showOnePicture(unedited, *pair.before, *target, *pair.after))) continue;
        unpaired.erase(RecordSet(*pair.after));
        partners_[*pair.before] = *pair.after;
      }
    }
    return {};
  }

  /// What a run of hand edits did to each of its records, taken together.
  Result<> carry(const RecordSet& records, const EditedDataset& before, const EditedDataset& after) {
    const EditedDatasetPtr target = resolver_.result();
    VersionReader bases(before);
    VersionReader results(after);
    VersionReader targets(*target);
    for (const RecordId id : records.toVector()) {
      if (resolver_.job().stopRequested()) return cancelled();
      const auto base = bases.read(id);
      const auto result = results.read(id);
      if (!base || !result) continue;
      const auto misfit = [&](std::string_view what, std::string_view why) {
        const std::string name = base->filename.empty() ? "record " + formatCount(id.value) : printable(base->filename);
        carried_.misfits.push_back(fmt::format("{}: “{}” does not fit: {}.", name, what, why));
      };
      const auto partner = partners_.find(id);
      const auto own = partner == partners_.end() ? std::nullopt : targets.read(partner->second);
      if (!own) {
        for (const Change& change : changesBetween(*base, *result)) {
          if (change.kind != Change::Kind::Drop) misfit(describe(change, *base, *result), "its image is not here");
        }
        continue;
      }
      std::vector<Proposal> proposals =
          propose(*base, *result, *own, [&](const std::string& title) { return before.titleNow(title); });
      std::erase_if(proposals, [&](const Proposal& each) {
        if (!each.conflict.empty()) misfit(each.words, each.conflict);
        return !each.conflict.empty();
      });
      RL_TRY(makeAll(editsFor(partner->second, proposals), target, misfit));
    }
    RL_TRY(bases.status());
    RL_TRY(results.status());
    return targets.status();
  }

  Result<> makeAll(std::vector<Edit> edits, const EditedDatasetPtr& target, const auto& misfit) {
    for (Edit& edit : edits) {
      const std::string what = edit.op.describe();
      const Result<> made = make(std::move(edit), target);
      if (!made && made.error().cancelled()) return cancelled();
      if (!made) misfit(what, made.error().cause);
    }
    return {};
  }

  Result<> make(Edit edit, const EditedDatasetPtr& target) {
    RL_ASSIGN(const StepPtr draft, resolver_.complete(edit));
    RL_TRY(checkStepApplies(target, draft, resolver_.job()));
    RL_ASSIGN(const StepPtr step, resolver_.add(std::move(edit)));
    const auto* ofObjects = step->edit.op.as<op::ChangeObjects>();
    carried_.changes += ofObjects ? ofObjects->changes.size() : 1;
    changed_.insert(*step->edit.records);
    return {};
  }

  const EditedDataset& old_;
  EditResolver& resolver_;
  std::map<RecordId, RecordId> partners_;
  RecordSet changed_;
  Carried carried_;
};

}  // namespace

Result<OtherVersion> openVersion(const Location& path, const EditedDataset& open, const Location& journalFolder,
                                 Job& job) {
  const DatasetPtr& sources = open.sources();
  const auto openBeside = [&](OpenOptions options) {
    options.cacheFolder = sources->options.cacheFolder;
    options.addedFolder = sources->options.addedFolder;
    return openDataset(options, job);
  };
  if (isWorkspaceFile(path)) {
    const Result<OpenOptions> own = datasetOfWorkspaceFile(path);
    const bool isOfOpen =
        !own || std::ranges::all_of(own->inputs, [&](const auto& file) { return sources->isSource(file); });
    RL_ASSIGN(DatasetPtr dataset, isOfOpen ? Result<DatasetPtr>(sources) : openBeside(*own));
    if (dataset->fingerprint() == sources->fingerprint()) dataset = sources;
    RL_ASSIGN(LoadedHistory loaded, readWorkspaceFile(path, dataset, job));
    return OtherVersion{std::move(loaded.history), true, std::move(loaded.warnings)};
  }
  RL_ASSIGN(const DatasetPtr dataset, openBeside({.inputs = {path}}));
  OtherVersion version{{std::make_shared<EditedDataset>(dataset)}};
  if (!journalFolder.empty()) {
    RL_ASSIGN(const journal::Search search, journal::search(journalFolder, *dataset, job));
    RL_ASSIGN(journal::Restored restored, journal::restore(search, dataset, job));
    version = {std::move(restored.history), false, std::move(restored.problems)};
  }
  for (const Notice& notice : dataset->fileNotices) {
    if (notice.leavesAGap() || notice.isDamage()) version.warnings.push_back(notice.message);
  }
  return version;
}

Result<std::vector<Proposal>> VersionComparison::proposalsFor(RecordId record, const RecordSource& ours) const {
  const auto pair = std::ranges::lower_bound(pairs, record, {}, &decltype(pairs)::value_type::first);
  if (pair == pairs.end() || pair->first != record) return {};
  return ProposalReader(*this, ours).read(record, pair->second);
}

std::vector<std::string> VersionComparison::notesOn(RecordId record) const {
  const auto pair = std::ranges::lower_bound(pairs, record, {}, &decltype(pairs)::value_type::first);
  if (pair == pairs.end() || pair->first != record || !pair->second) return {};
  std::set<std::optional<std::uint32_t>> owners;
  for (const auto& [note, records] : *other.history.notes) {
    if (records.contains(*pair->second)) owners.insert(note.object);
  }
  return listOf(owners, [&](auto owner) { return remarksOn(*other.history.notes, *pair->second, owner).describe(); });
}

Result<RecordSet> VersionComparison::findOpen(const RecordSource& ours, const std::set<std::uint64_t>& rejected,
                                              const RecordSet* only, Job& job) const {
  ProposalReader reader(*this, ours);
  RecordSet open;
  if (!only) job.beginStage("Comparing", pairs.size());
  for (const auto& [record, partner] : pairs) {
    if (only && !only->contains(record)) continue;
    if (job.stopRequested()) return cancelled();
    RL_ASSIGN(const std::vector<Proposal> proposals, reader.read(record, partner));
    if (std::ranges::any_of(proposals, [&](const Proposal& each) { return !rejected.contains(each.key); }))
      open.insert(record);
    job.advance(1);
  }
  return open;
}

Result<VersionComparison> compareVersions(const EditedDataset& ours, OtherVersion other, Job& job) {
  VersionComparison comparison{std::move(other)};
  const EditedDataset& theirs = *comparison.other.history.source;
  if (theirs.sources() == ours.sources()) {
    pairWithOwnWorkspace(ours, comparison);
  } else {
    RL_TRY(pairWithOtherDataset(ours, comparison, job));
  }
  if (!comparison.shared || comparison.onlyTheirs.empty()) return comparison;
  // Of the records that they added, we may have taken some over already.
  RL_ASSIGN(const Pairing pairing,
            pairRecords({.source = ours, .withDropped = true}, {theirs, &comparison.onlyTheirs}, job));
  comparison.onlyTheirs = {};
  std::vector<RecordId> missing;
  for (const RecordPair& pair : pairing.pairs) {
    if (pair.after && !pair.sameImage) missing.push_back(*pair.after);
  }
  std::ranges::sort(missing);
  for (const RecordId id : missing) comparison.onlyTheirs.insert(id);
  return comparison;
}

std::string Carried::summary() const {
  return fmt::format("carried {} onto {}{}", countOf(changes, "change"), countOf(records, "record"),
                     misfits.empty() ? "" : fmt::format("; {} left out", formatCount(misfits.size())));
}

Result<Carried> carryHandEdits(const EditedDataset& old, EditResolver& resolver) {
  if (old.editedByHand().empty()) return fail("it has no hand edits to carry");
  return Carrier(old, resolver).run();
}

}  // namespace rl
