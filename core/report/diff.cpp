#include "core/report/diff.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "core/dataset/pass.h"
#include "core/export/named_images.h"
#include "core/layout/annotations.h"

namespace rl {
namespace {

struct Digest {
  RecordId id;
  std::uint64_t name = 0;  // 0 without a filename
  std::uint64_t content = 0;
  std::uint64_t contentButName = 0;
  bool present = false;
  bool damaged = false;
  std::uint64_t classes = 0;  // of what its label maps call its ids; 0 without any
  std::uint64_t picture = 0;  // of the file that it only names; 0 without one
};

/// Null unless the record only names its image, and that is found.
WholeFilePtr namedPictureOf(const Record& record, const RecordSource& source) {
  if (!namesItsImage(record.example, source.layoutOf(record))) return nullptr;
  const std::string_view name = textOf({record.example, 0}, source.layoutOf(record)[Role::ImagePath]);
  return imageFolderOf(source.dataset(), record).find(name).and_then(readWhole).value_or(nullptr);
}

bool differWhereKnown(std::uint64_t a, std::uint64_t b) {
  return a != b && a != 0 && b != 0;
}

/// What the label maps call the class ids of a record, by the key that holds them.
std::map<std::string, std::string> mappedClassesOf(const Record& record, const RecordSource& source,
                                                   AnnotationReader& reader) {
  const RecordLabelMaps maps = source.schema()->labelMaps.forShard(record.place.shard);
  std::map<std::string, std::string> names;
  if (!maps.objects && !maps.image) return names;
  const auto add = [&](Role role, const LabelMap* map, const ClassRef& label) {
    if (!map || !label.id) return;
    const LabelClass* known = map->findId(*label.id);
    std::string& list = names[source.layoutOf(record)[role]];
    list += list.empty() ? "" : ", ";
    list += known ? '"' + known->title() + '"' : classTitle(label.id, "");
  };
  const Annotations& annotations = reader.read(record.example, source.layoutOf(record), maps);
  for (const Object& object : annotations.objects) add(Role::ObjectId, maps.objects, object.label);
  for (const ClassRef& label : annotations.labels) add(Role::LabelId, maps.image, label);
  return names;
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

Digest digestOf(Record& record, const Layout& layout) {
  if (record.example.kind() == PayloadKind::Other)
    return {record.id, 0, hashOfBytes(record.example.payload()), 0, true};
  const std::string_view name = filenameOf(record.example, layout);
  const std::uint64_t ofName = name.empty() ? 0 : hashOfBytes(name);
  const FeatureView* feature = record.example.find(layout[Role::Filename]);
  if (ofName != 0 && feature && feature->size() == 1) record.example.remove(layout[Role::Filename]);
  const std::uint64_t ofRest = hashOfMeaning(record.example);
  return {record.id, ofName, ofRest + ofName, ofRest, true};
}

Result<std::vector<Digest>> digestRecords(DiffSide side, DatasetDiff& diff, Job& job) {
  const RecordIndex& index = side.source.dataset().index;
  std::vector<Digest> digests(index.size());
  const std::vector<bool> withImages = findShardsWithImages(side.source.dataset());
  const Pass pass{"Comparing", Pass::Records::Undropped, side.only, Payloads::Check};
  RL_TRY(forEachChunk(side.source, pass, job, [&](ChunkRecords& records) -> Result<> {
    AnnotationReader annotations;
    while (Record* next = records.next()) {
      Record& record = *next;
      const RecordId id = record.id;
      digests[id.value].damaged = !record.damage.empty();
      if (!record.damage.empty()) continue;
      const auto picture = withImages[record.place.shard] ? namedPictureOf(record, side.source) : nullptr;
      digests[id.value] = digestOf(record, records.layout);
      if (picture) digests[id.value].picture = hashOfBytes(picture->bytes());
      for (const auto& [key, names] : mappedClassesOf(record, side.source, annotations))
        digests[id.value].classes += hashOfBytes(key + names);
    }
    return {};
  }));
  diff.damaged += static_cast<std::uint64_t>(std::ranges::count(digests, true, &Digest::damaged));
  std::erase_if(digests, [](const Digest& digest) { return !digest.present; });
  return digests;
}

bool meanTheSame(const Digest& a, const Digest& b) {
  return a.content == b.content && !differWhereKnown(a.classes, b.classes) && !differWhereKnown(a.picture, b.picture);
}

using DigestPair = std::pair<const Digest*, const Digest*>;

/// A record that went and one that came, alike in all but their names, are one record renamed.
void joinRenames(std::vector<DigestPair>& pairs) {
  std::multimap<std::uint64_t, DigestPair*> arrivals;
  for (DigestPair& pair : pairs) {
    if (!pair.first && pair.second->name != 0) arrivals.emplace(pair.second->contentButName, &pair);
  }
  for (DigestPair& pair : pairs) {
    if (!pair.first || pair.second) continue;
    const auto arrival = arrivals.lower_bound(pair.first->contentButName);
    if (arrival == arrivals.end() || arrival->first != pair.first->contentButName) continue;
    std::swap(pair.second, arrival->second->second);
    arrivals.erase(arrival);
  }
  std::erase(pairs, DigestPair());
}

std::vector<DigestPair> pairUp(const std::vector<Digest>& before, const std::vector<Digest>& after) {
  struct NameUses {
    std::uint32_t before = 0;
    std::uint32_t after = 0;
    const Digest* partner = nullptr;
  };
  std::unordered_map<std::uint64_t, NameUses> names;
  for (const Digest& digest : before) ++names[digest.name].before;
  for (const Digest& digest : after) {
    ++names[digest.name].after;
    names[digest.name].partner = &digest;
  }
  // Names mean nothing if only one side has them.
  const bool named = names[0].before < before.size() && names[0].after < after.size();
  const auto isUnique = [&](const Digest& digest) {
    return named && digest.name != 0 && names[digest.name].before <= 1 && names[digest.name].after <= 1;
  };

  std::vector<DigestPair> pairs;
  auto byPosition = after.begin();
  for (const Digest& digest : before) {
    if (isUnique(digest)) {
      pairs.emplace_back(&digest, names[digest.name].partner);
      continue;
    }
    byPosition = std::find_if_not(byPosition, after.end(), isUnique);
    pairs.emplace_back(&digest, byPosition == after.end() ? nullptr : &*byPosition++);
  }
  for (auto digest = after.begin(); digest != after.end(); ++digest) {
    if (isUnique(*digest) ? names[digest->name].before == 0 : digest >= byPosition)
      pairs.emplace_back(nullptr, &*digest);
  }
  joinRenames(pairs);
  return pairs;
}

}  // namespace

Result<DatasetDiff> diffDatasets(DiffSide before, DiffSide after, std::size_t maxDifferences, Job& job) {
  DatasetDiff diff;
  RL_ASSIGN(const std::vector<Digest> ours, digestRecords(before, diff, job));
  RL_ASSIGN(const std::vector<Digest> theirs, digestRecords(after, diff, job));
  diff.classes = compareLabelMaps(before.source.schema()->labelMaps, after.source.schema()->labelMaps);
  AnnotationReader annotations;
  const auto beforeReader = before.source.reader();
  const auto afterReader = after.source.reader();
  for (const auto& [was, is] : pairUp(ours, theirs)) {
    const bool same = was && is && meanTheSame(*was, *is);
    ++(same ? diff.same : !was ? diff.added : !is ? diff.removed : diff.changed);
    if (same || diff.differences.size() >= maxDifferences) continue;
    if (job.stopRequested()) return cancelled();
    RecordDifference& difference = diff.differences.emplace_back();
    const Record* old = was ? &beforeReader->read(*(difference.before = was->id), Payloads::Trust) : nullptr;
    const Record* now = is ? &afterReader->read(*(difference.after = is->id), Payloads::Trust) : nullptr;
    difference.filename = old ? filenameOf(old->example, before.source.layoutOf(*old))
                              : filenameOf(now->example, after.source.layoutOf(*now));
    if (old && now && old->example.kind() != PayloadKind::Other && now->example.kind() != PayloadKind::Other) {
      difference.changes = compareExamples(old->example, now->example);
      addClassChanges(mappedClassesOf(*old, before.source, annotations),
                      mappedClassesOf(*now, after.source, annotations), difference.changes);
      if (differWhereKnown(was->picture, is->picture))
        difference.changes.push_back({"image file", "one picture", "another"});
    }
  }
  return diff;
}

}  // namespace rl
