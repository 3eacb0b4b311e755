#include "core/dataset/open/read_schema.h"

#include <algorithm>
#include <numeric>

#include "core/layout/annotations.h"
#include "core/layout/inference/inference.h"

namespace rl {
namespace {

using Shards = std::vector<std::size_t>;

Shards allShardsOf(const Dataset& dataset) {
  Shards shards(dataset.shards.size());
  std::iota(shards.begin(), shards.end(), 0);
  return shards;
}

/// Files that are read alike.
struct Family {
  Shards shards;
  FeatureSample sample;
  InferredLayout inferred;
};

/// `wanted` is a known name or a file, if the user gave one.
Result<Family> readFamily(const Dataset& dataset, Shards shards, const std::string& wanted, const Job& job) {
  Family family{std::move(shards)};
  RL_ASSIGN(family.sample, sampleRecords(dataset, family.shards, job));
  const TfdsMetadata* tfds = nullptr;
  for (const std::size_t shard : family.shards) {
    const auto index = dataset.shards[shard].tfds;
    const TfdsMetadata* own = index ? &dataset.tfds[*index] : tfds;
    if (own != tfds && (!tfds || tfdsLayout(*own).hasBoxes() > tfdsLayout(*tfds).hasBoxes())) tfds = own;
  }
  const KnownLayout* known = isFile(wanted) ? nullptr : findKnownLayout(wanted);
  if (wanted.empty() || (wanted == "tfds" && tfds)) {
    family.inferred = inferLayout(family.sample, tfds);
  } else if (known) {
    family.inferred = adaptLayout(family.sample, *known);
  } else if (isPresent(wanted)) {
    RL_ASSIGN(Layout layout, readLayoutFile(wanted));
    family.inferred = completeLayout(family.sample, std::move(layout));
  } else {
    return failAt(wanted, ErrorCode::NotFound, "no such layout file, nor a known layout ({})",
                  join(knownLayoutNames(), ", "));
  }
  return family;
}

SampledClasses classesIn(const FeatureSample& sample, const Layout& layout) {
  SampledClasses classes;
  for (const Role role : {Role::ObjectId, Role::LabelId, Role::ObjectText, Role::LabelText}) {
    const SampledFeature* feature = sample.find(layout[role]);
    if (!feature) continue;
    for (const auto& [place, occurrence] : feature->occurrences) {
      for (const double id : occurrence.numbers) classes.ids.insert(std::abs(id) < 1e18 ? std::llround(id) : -1);
      if (!occurrence.text.empty()) classes.names.insert(occurrence.text);
    }
  }
  classes.firstId = !classes.ids.empty() && *classes.ids.begin() == 0 ? 0 : layout.firstClassId;
  return classes;
}

/// Whether the file's first records have an image, boxes or their classes, but not under the keys of `layout`.
Result<bool> hasAnotherLayout(const Shard& shard, const Layout& layout) {
  constexpr int kRecordsTried = 8;
  Example example;
  FeatureSample sample;
  const auto has = [&](const std::string& key) { return FrameFeatures{example, 0}.find(key) != nullptr; };
  bool sharesPictures = false;
  bool sharesBoxes = false;
  bool sharesClasses = layout[Role::ObjectId].empty() && layout[Role::ObjectText].empty();
  const auto sharesAll = [&] {
    return (sharesPictures || !layout.hasImages()) && (sharesBoxes || !layout.hasBoxes()) && sharesClasses;
  };
  int peeked = 0;
  RL_TRY(shard.container->peek(shard.start, [&](std::string_view payload) {
    if (!example.parse(payload)) return false;
    sharesPictures |= has(layout[Role::Image]) || has(layout[Role::ImagePath]) || has(layout[Role::Volume]);
    sharesBoxes |= std::ranges::any_of(layout.boxKeys, has);
    sharesClasses |= has(layout[Role::ObjectId]) || has(layout[Role::ObjectText]);
    if (!sharesAll()) sample.add(example);
    return !sharesAll() && ++peeked < kRecordsTried;
  }));
  if (sharesAll()) return false;
  const Layout own = inferLayout(sample, nullptr).layout;
  // Only by another known writer's keys: a file that merely lacks its classes is for the audit to report.
  const KnownLayout* known = own.name == layout.name ? nullptr : findKnownLayout(own.name);
  if (!sharesClasses && known &&
      (sample.find(known->layout[Role::ObjectId]) || sample.find(known->layout[Role::ObjectText])))
    return true;
  return (own.hasBoxes() && own.boxKeys != layout.boxKeys && !sharesBoxes) || (own.hasImages() && !sharesPictures);
}

/// Splits off the files that the layout of `all` does not fit, and so on with those. The user's choice is for the
/// first.
Result<std::vector<Family>> separateFamilies(const Dataset& dataset, Family all, const Job& job) {
  for (const std::size_t shard : all.shards) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    if (!dataset.isRemote() || records.first == records.end) continue;
    const Container& container = *dataset.shards[shard].container;
    const auto [offset, size] = container.extentOf(dataset.index.chunk(dataset.index.chunkOf(records.first)), 0, 1);
    container.file().expect(offset, size);
  }
  std::vector<Family> families;
  for (std::string wanted = dataset.options.layout; all.shards.size() > 1; wanted.clear()) {
    Shards fitting;
    Shards others;
    for (const std::size_t shard : all.shards) {
      RL_ASSIGN(const bool differs, hasAnotherLayout(dataset.shards[shard], all.inferred.layout));
      (differs ? others : fitting).push_back(shard);
    }
    if (others.empty() || fitting.empty()) break;
    RL_ASSIGN(families.emplace_back(), readFamily(dataset, std::move(fitting), wanted, job));
    RL_ASSIGN(all, readFamily(dataset, std::move(others), "", job));
  }
  families.push_back(std::move(all));
  return families;
}

Notice noticeOfOwnLayout(const Dataset& dataset, const Family& family, const Layout& main) {
  const Location& path = dataset.shards[family.shards.front()].path;
  const std::size_t more = family.shards.size() - 1;
  return {Notice::Kind::LayoutDiffers,
          fmt::format("{}: its records lack the keys of the {} layout, so it is read with one of its own ({}){}",
                      displayPath(path), printable(main.name), printable(family.inferred.layout.name),
                      more == 0 ? "" : ", like " + countOf(more, "more file")),
          path};
}

bool namesItsImages(const Family& family) {
  const Layout& layout = family.inferred.layout;
  const SampledFeature* images = family.sample.find(layout[Role::Image]);
  const bool holdsImages = images && images->mostly([](auto, const auto&) { return true; });
  return family.sample.find(layout[Role::ImagePath]) && !holdsImages;
}

/// Some writers count ids from 0 in the records and from 1 in the map.
void noteShiftedIds(Dataset& dataset, const Family& family) {
  const Schema& schema = *dataset.schema;
  const SampledFeature* ids = family.sample.find(family.inferred.layout[Role::ObjectId]);
  const SampledFeature* texts = family.sample.find(family.inferred.layout[Role::ObjectText]);
  if (!ids || !texts || schema.labelMaps.maps.size() != 1) return;
  const LabelMap& map = *schema.labelMaps.maps.front();
  const auto disagrees = [&](SampledFeature::Place place, const SampledFeature::Occurrence& text) {
    const LabelClass* known = map.findName(text.text);
    const SampledFeature::Occurrence* id = ids->at(place);
    return known && id && !id->numbers.empty() && id->numbers[0] != static_cast<double>(known->id);
  };
  if (!texts->mostly(disagrees, 0.9)) return;
  dataset.schemaNotices.push_back(
      {Notice::Kind::LabelMapInvalid,
       fmt::format("{}: its ids are not those in the records; classes go by their text, and edits write the map's ids",
                   displayPath(map.file().path)),
       map.file().path});
}

}  // namespace

Result<Layout> withObjectLists(const Dataset& dataset, std::span<const std::size_t> shards, Layout layout,
                               const Job& job) {
  RL_ASSIGN(const FeatureSample sample, sampleRecords(dataset, shards, job));
  return completeLayout(sample, std::move(layout)).layout;
}

Result<> resolveSchema(Dataset& dataset, const Job& job) {
  std::vector<Family> families(1);
  RL_ASSIGN(families.front(), readFamily(dataset, allShardsOf(dataset), dataset.options.layout, job));
  dataset.payloadKind = families.front().sample.payloadKind();
  if (dataset.indexComplete) {
    RL_ASSIGN(families, separateFamilies(dataset, std::move(families.front()), job));
  }

  dataset.schemaNotices.clear();
  dataset.sampledKeys.clear();
  dataset.imagesAreFiles = std::ranges::any_of(families, namesItsImages);
  Layouts layouts(families.front().inferred.layout);
  std::vector<std::shared_ptr<const SampledClasses>> classes(dataset.shards.size());
  for (const Family& family : families) {
    const Layout& layout = family.inferred.layout;
    const auto sampled = std::make_shared<SampledClasses>(classesIn(family.sample, layout));
    for (const std::size_t shard : family.shards) {
      layouts.assign(shard, layout);
      classes[shard] = sampled;
    }
    for (const auto& [key, feature] : family.sample.features()) {
      if (families.size() == 1 || !dataset.hasKey(key))
        dataset.sampledKeys.push_back({key, feature.kind(), feature.inLists});
    }
    if (layout != layouts.main()) dataset.schemaNotices.push_back(noticeOfOwnLayout(dataset, family, layouts.main()));
    for (const std::string& guess : family.inferred.guesses)
      dataset.schemaNotices.push_back({Notice::Kind::LayoutGuessed, guess});
  }
  RL_ASSIGN(LabelMaps labelMaps,
            dataset.ownLabelMap
                ? LabelMaps{{dataset.ownLabelMap}, std::vector(dataset.shards.size(), LabelMaps::Use{0, 0})}
                : findLabelMaps(dataset, layouts, classes, dataset.schemaNotices));
  dataset.schema = std::make_shared<Schema>(Schema{std::move(layouts), std::move(labelMaps)});
  for (const Family& family : families) noteShiftedIds(dataset, family);
  return {};
}

}  // namespace rl
