#include "core/report/diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/report/record_changes.h"

namespace rl {
namespace {

void addObjectWords(const RecordVersion& before, const RecordVersion& after, RecordDifference& difference) {
  for (const Change& change : changesBetween(before, after)) {
    if (change.isAboutObject()) difference.objects.push_back(describe(change, before, after));
  }
  if (difference.objects.empty()) return;
  for (const FeatureChange& change : difference.changes) {
    const bool ofObjects = before.layout->isPerObject(change.key) || change.key == (*before.layout)[Role::ObjectCount];
    if (ofObjects && !change.before.empty() && !change.after.empty()) difference.objectKeys.push_back(change.key);
  }
}

void addClassChanges(const std::map<std::string, std::string>& before, const std::map<std::string, std::string>& after,
                     std::vector<FeatureChange>& changes) {
  for (const auto& [key, names] : before) {
    const auto now = after.find(key);
    if (now != after.end() && now->second != names && std::ranges::count(changes, key, &FeatureChange::key) == 0)
      changes.push_back({key, printable(names), printable(now->second)});
  }
}

/// Every way in which the maps used in one role describe each id.
std::map<std::int64_t, std::set<std::string>> describeClasses(const LabelMaps& maps,
                                                              std::optional<std::size_t> LabelMaps::Use::* role) {
  std::map<std::int64_t, std::set<std::string>> descriptions;
  for (const std::size_t map : maps.usedAs(role)) {
    for (const LabelClass& each : maps.maps[map]->classes()) {
      std::string text = each.title();
      if (!each.name.empty() && each.name != text) text += fmt::format(" ({})", each.name);
      for (const std::string_view line : split(each.otherFields, '\n')) {
        if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) text += fmt::format(" {}", trimmed(line));
      }
      descriptions[each.id].insert(std::move(text));
    }
  }
  return descriptions;
}

std::vector<ClassDifference> compareLabelMaps(const LabelMaps& before, const LabelMaps& after) {
  std::set<ClassDifference> found;
  const auto joined = [](const std::set<std::string>& texts) {
    return join(std::vector(texts.begin(), texts.end()), " or ");
  };
  for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
    if (before.usedAs(role).empty() || after.usedAs(role).empty()) continue;
    auto ours = describeClasses(before, role);
    auto theirs = describeClasses(after, role);
    for (const auto& [id, texts] : theirs) ours.try_emplace(id);
    for (const auto& [id, texts] : ours) {
      if (texts != theirs[id]) found.insert({id, joined(texts), joined(theirs[id])});
    }
  }
  return {found.begin(), found.end()};
}

std::string splitOfRecord(const RecordSource& source, RecordReader& reader, RecordId id) {
  const Dataset& dataset = source.dataset();
  return source.revisionOf({id, id + 1}) == 0 ? dataset.shards[dataset.index.place(id).shard].split
                                              : reader.read(id, Payloads::Trust).splitIn(dataset);
}

void countMove(const std::string& from, const std::string& to, DatasetDiff& diff) {
  if (from != to && !from.empty() && !to.empty()) ++diff.moved[{from, to}];
}

bool areExamples(const Record& one, const Record& other) {
  return one.example.kind() != PayloadKind::Other && other.example.kind() != PayloadKind::Other;
}

}  // namespace

Result<DatasetDiff> diffDatasets(DiffSide before, DiffSide after, std::size_t maxDifferences, Job& job) {
  RL_ASSIGN(const Pairing pairing, pairRecords(before, after, job));
  DatasetDiff diff{.damaged = pairing.damaged};
  diff.classes = compareLabelMaps(before.source.schema()->labelMaps, after.source.schema()->labelMaps);
  AnnotationReader annotations;
  const auto beforeReader = before.source.reader();
  const auto afterReader = after.source.reader();
  for (const auto& [was, is, same, sameImage, namedImagesDiffer] : pairing.pairs) {
    ++(same ? diff.same : !was ? diff.added : !is ? diff.removed : diff.changed);
    if (was && is) {
      countMove(splitOfRecord(before.source, *beforeReader, *was), splitOfRecord(after.source, *afterReader, *is),
                diff);
    }
    if (same || diff.differences.size() >= maxDifferences) continue;
    if (job.stopRequested()) return cancelled();
    RecordDifference& difference = diff.differences.emplace_back(RecordDifference{was, is});
    const Record* old = was ? &beforeReader->read(*was, Payloads::Trust) : nullptr;
    const Record* now = is ? &afterReader->read(*is, Payloads::Trust) : nullptr;
    difference.filename = old ? filenameOf(old->example, before.source.layoutOf(*old))
                              : filenameOf(now->example, after.source.layoutOf(*now));
    if (old && now && areExamples(*old, *now)) {
      difference.changes = compareExamples(old->example, now->example);
      addClassChanges(mappedClassesOf(*old, before.source, annotations),
                      mappedClassesOf(*now, after.source, annotations), difference.changes);
      if (namedImagesDiffer) difference.changes.push_back({"image file", "one picture", "another"});
      addObjectWords({*old, before.source}, {*now, after.source}, difference);
    }
  }
  return diff;
}

}  // namespace rl
