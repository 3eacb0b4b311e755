#include "core/report/pairing.h"

#include <algorithm>
#include <unordered_map>

#include "core/dataset/pass.h"
#include "core/example/compare.h"
#include "core/export/named_images.h"

namespace rl {
namespace {

struct Digest {
  RecordId id;
  std::uint64_t name = 0;  // 0 without a filename
  std::uint64_t content = 0;
  std::uint64_t contentButName = 0;
  bool present = false;
  bool damaged = false;
  bool namesImage = false;
  std::uint64_t classes = 0;  // of what its label maps call its ids; 0 without any
  std::uint64_t image = 0;    // its own, or the file that it names; 0 without one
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

Digest digestOf(Record& record, const Layout& layout) {
  if (record.example.kind() == PayloadKind::Other)
    return {record.id, 0, hashOfBytes(record.example.payload()), 0, true};
  const std::string_view name = filenameOf(record.example, layout);
  const std::uint64_t ofName = name.empty() ? 0 : hashOfBytes(name);
  const FeatureView* image = frameOf(record.example, layout, 0).find(layout[Role::Image]);
  const std::uint64_t ofImage = image && rawCount(*image) > 0 ? hashOfBytes(image->encodedList()) : 0;
  const FeatureView* feature = record.example.find(layout[Role::Filename]);
  if (ofName != 0 && feature && feature->size() == 1) record.example.remove(layout[Role::Filename]);
  const std::uint64_t ofRest = hashOfMeaning(record.example);
  return {.id = record.id,
          .name = ofName,
          .content = ofRest + ofName,
          .contentButName = ofRest,
          .present = true,
          .image = ofImage};
}

Result<std::vector<Digest>> digestRecords(DiffSide side, std::uint64_t& damaged, Job& job) {
  const RecordIndex& index = side.source.dataset().index;
  std::vector<Digest> digests(index.size());
  const std::vector<bool> withImages = findShardsWithImages(side.source.dataset());
  const Pass pass{"Comparing", side.withDropped ? Pass::Records::All : Pass::Records::Undropped, side.only,
                  Payloads::Check};
  RL_TRY(forEachChunk(side.source, pass, job, [&](ChunkRecords& records) -> Result<> {
    AnnotationReader annotations;
    while (Record* record = records.next()) {
      Digest& digest = digests[record->id.value];
      digest.damaged = !record->damage.empty();
      if (digest.damaged) continue;
      const auto picture = withImages[record->place.shard] ? namedPictureOf(*record, side.source) : nullptr;
      digest = digestOf(*record, records.layout);
      digest.namesImage = picture != nullptr;
      if (picture) digest.image = hashOfBytes(picture->bytes());
      for (const auto& [key, names] : mappedClassesOf(*record, side.source, annotations))
        digest.classes += hashOfBytes(key + names);
    }
    return {};
  }));
  damaged += static_cast<std::uint64_t>(std::ranges::count(digests, true, &Digest::damaged));
  std::erase_if(digests, [](const Digest& digest) { return !digest.present; });
  return digests;
}

/// Pairs records in rounds, each among those that are still alone.
class Matchmaker {
 public:
  Matchmaker(std::vector<Digest> before, std::vector<Digest> after)
      : before_(std::move(before)), after_(std::move(after)), partners_(before_.size()), taken_(after_.size()) {
    for (const Digest& digest : before_) ++uses_[digest.name].first;
    for (const Digest& digest : after_) ++uses_[digest.name].second;
    // Names mean nothing if only one side has them.
    named_ = uses_[0].first < before_.size() && uses_[0].second < after_.size();
  }

  std::vector<RecordPair> run() {
    pairBy([](const Digest& each) { return each.image == 0 ? 0 : each.image + each.content; });
    pairBy([](const Digest& each) { return each.image == 0 || each.name == 0 ? 0 : each.image + each.name; });
    pairBy([](const Digest& each) { return each.image == 0 ? 0 : each.image + each.contentButName; });
    pairBy([](const Digest& each) { return each.image; });
    pairBy([&](const Digest& each) { return hasUniqueName(each) ? each.name : 0; });
    pairBy([&](const Digest& each) -> std::uint64_t { return hasUniqueName(each) ? 0 : 1; });
    pairBy([](const Digest& each) { return each.name == 0 ? 0 : each.contentButName; });

    std::vector<RecordPair> pairs;
    for (std::size_t i = 0; i < before_.size(); ++i)
      pairs.push_back(partners_[i] ? pairOf(before_[i], *partners_[i]) : RecordPair{before_[i].id});
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (!taken_[i]) pairs.push_back({std::nullopt, after_[i].id});
    }
    return pairs;
  }

 private:
  static RecordPair pairOf(const Digest& was, const Digest& is) {
    const bool namedDiffer = was.namesImage && is.namesImage && was.image != is.image;
    return {.before = was.id,
            .after = is.id,
            .meanTheSame = was.content == is.content && !differWhereKnown(was.classes, is.classes) && !namedDiffer,
            .sameImage = was.image != 0 && was.image == is.image,
            .namedImagesDiffer = namedDiffer};
  }

  bool hasUniqueName(const Digest& digest) const {
    const auto [before, after] = uses_.at(digest.name);
    return named_ && digest.name != 0 && before <= 1 && after <= 1;
  }

  /// Those with equal keys, in order. A key of 0 pairs with nothing.
  void pairBy(const std::function<std::uint64_t(const Digest&)>& keyOf) {
    using Keyed = std::vector<std::pair<std::uint64_t, std::size_t>>;
    const auto keyed = [&](const std::vector<Digest>& digests, auto isAlone) {
      Keyed list;
      for (std::size_t i = 0; i < digests.size(); ++i) {
        if (const std::uint64_t key = isAlone(i) ? keyOf(digests[i]) : 0) list.emplace_back(key, i);
      }
      std::ranges::sort(list);
      return list;
    };
    const Keyed theirs = keyed(after_, [&](std::size_t i) { return !taken_[i]; });
    auto next = theirs.begin();
    for (const auto& [key, i] : keyed(before_, [&](std::size_t each) { return !partners_[each]; })) {
      while (next != theirs.end() && next->first < key) ++next;
      if (next == theirs.end() || next->first != key) continue;
      partners_[i] = &after_[next->second];
      taken_[next++->second] = true;
    }
  }

  std::vector<Digest> before_;
  std::vector<Digest> after_;
  std::vector<const Digest*> partners_;
  std::vector<bool> taken_;
  std::unordered_map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> uses_;  // of each name, on both sides
  bool named_ = false;
};

}  // namespace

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

Result<Pairing> pairRecords(DiffSide before, DiffSide after, Job& job) {
  Pairing pairing;
  RL_ASSIGN(std::vector<Digest> ours, digestRecords(before, pairing.damaged, job));
  RL_ASSIGN(std::vector<Digest> theirs, digestRecords(after, pairing.damaged, job));
  pairing.pairs = Matchmaker(std::move(ours), std::move(theirs)).run();
  return pairing;
}

}  // namespace rl
