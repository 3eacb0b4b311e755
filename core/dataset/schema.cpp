#include "core/dataset/schema.h"

#include <algorithm>

#include "core/dataset/label_map_search.h"
#include "core/layout/annotations.h"
#include "core/layout/inference.h"
#include "core/record/framing.h"
#include "core/record/scanner.h"

namespace rl {
namespace {

class Sampler {
 public:
  Sampler(const Dataset& dataset, const Job& job) : dataset_(dataset), job_(job) {}

  FeatureSample take() {
    if (dataset_.indexComplete) {
      sampleEvenly();
    } else {
      sampleStarts();
    }
    return std::move(sample_);
  }

 private:
  static constexpr std::size_t kPlaces = 16;
  static constexpr std::size_t kRecordsPerPlace = 32;
  static constexpr std::uint64_t kBytesPerPlace = 1 << 20;

  void sampleStarts() {
    constexpr std::size_t kFiles = 4;
    const std::size_t step = (dataset_.shards.size() + kFiles - 1) / kFiles;
    for (std::size_t i = 0; i < dataset_.shards.size(); i += step) {
      const Shard& shard = dataset_.shards[i];
      sampleFrom(shard, shard.start, kRecordsPerPlace);
    }
  }

  /// Short runs rather than single records, because each jump into a compressed file inflates megabytes.
  void sampleEvenly() {
    const std::size_t total = dataset_.index.size();
    const auto compressed = [](const Shard& shard) { return shard.source->compression() != Compression::None; };
    const std::size_t places = std::ranges::any_of(dataset_.shards, compressed) ? kPlaces / 4 : kPlaces;
    std::vector<std::size_t> starts;
    for (std::size_t place = 0; place < places; ++place) starts.push_back(place * total / places);
    for (std::size_t shard = 0; shard < std::min(dataset_.shards.size(), kPlaces); ++shard) {
      starts.push_back(dataset_.index.recordsOfShard(shard).first.value);
    }
    starts.push_back(total);
    std::ranges::sort(starts);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (starts[i] == starts[i + 1]) continue;
      const RecordPlace place = dataset_.index.place(RecordId(starts[i]));
      sampleFrom(dataset_.shards[place.shard], place.offset,
                 std::min(starts[i + 1] - starts[i], kRecordsPerPlace * kPlaces / places));
    }
  }

  void sampleFrom(const Shard& shard, ByteOffset start, std::size_t count) {
    const auto reader = shard.source->reader();
    ByteOffset offset = start;
    for (std::size_t i = 0; i < count && (i == 0 || offset - start < kBytesPerPlace) && !job_.stopRequested(); ++i) {
      const auto frame = readFrame(*reader, offset);
      if (!frame) return;
      offset = offset + frame->bytes.size();
      example_.parse(frame->payload());
      sample_.add(example_);
    }
  }

  const Dataset& dataset_;
  const Job& job_;
  Example example_;
  FeatureSample sample_;
};

Result<InferredLayout> chooseLayout(const Dataset& dataset, const FeatureSample& sample) {
  const std::string& wanted = dataset.options.layout;
  if (wanted.empty() || (wanted == "tfds" && !dataset.tfds.empty())) {
    const auto fullest = std::ranges::max_element(dataset.tfds, {},
                                                  [](const TfdsMetadata& each) { return tfdsLayout(each).hasBoxes(); });
    return inferLayout(sample, dataset.tfds.empty() ? nullptr : &*fullest);
  }
  if (const KnownLayout* known = findKnownLayout(wanted); known && !isFile(wanted)) return adaptLayout(sample, *known);
  std::error_code ignored;
  if (!fs::exists(wanted, ignored)) {
    return fail("{}: no such layout file, nor a known layout ({})", displayPath(wanted),
                join(knownLayoutNames(), ", "));
  }
  RL_ASSIGN(Layout layout, readLayoutFile(wanted));
  return completeLayout(sample, std::move(layout));
}

/// The lowest class id in the sample, which hints at where a plain list of names starts.
std::optional<double> lowestClassId(const FeatureSample& sample, const Layout& layout) {
  std::optional<double> lowest;
  for (const Role role : {Role::ObjectId, Role::LabelId}) {
    const SampledFeature* feature = sample.find(layout[role]);
    if (!feature) continue;
    for (const auto& [place, occurrence] : feature->occurrences) {
      for (const double id : occurrence.numbers) lowest = std::min(lowest.value_or(id), id);
    }
  }
  return lowest;
}

bool hasAnotherLayout(const Shard& shard, const Layout& layout) {
  constexpr int kRecordsTried = 8;
  const auto reader = shard.source->reader();
  Example example;
  const auto has = [&](const std::string& key) { return FrameFeatures{example, 0}.find(key) != nullptr; };
  const bool byBoxes = layout.hasBoxes();
  FeatureSample sample;
  bool sharesPictures = false;
  ByteOffset offset = shard.start;
  for (int i = 0; i < kRecordsTried; ++i) {
    const auto frame = readFrame(*reader, offset);
    if (!frame || !example.parse(frame->payload())) break;
    sharesPictures =
        sharesPictures || has(layout[Role::Image]) || has(layout[Role::ImagePath]) || has(layout[Role::Volume]);
    if (byBoxes ? std::ranges::any_of(layout.boxKeys, has) : sharesPictures) return false;
    sample.add(example);
    offset = offset + frame->bytes.size();
  }
  const Layout own = inferLayout(sample, nullptr).layout;
  return (own.hasBoxes() && own.boxKeys != layout.boxKeys) || (own.hasImages() && !sharesPictures);
}

/// One layout serves the whole dataset, so files from another writer would seem to hold nothing.
void noteFilesOfOtherLayouts(Dataset& dataset) {
  const Layout& layout = dataset.schema->layout;
  for (const std::size_t index : filesOfOtherLayouts(dataset, layout)) {
    const Shard& shard = dataset.shards[index];
    dataset.schemaNotices.push_back({Notice::Kind::LayoutMismatch,
                                     fmt::format("{}: its records lack the keys of the {} layout, so its images "
                                                 "and boxes are not shown, counted or edited; open it by itself",
                                                 displayPath(shard.path), printable(layout.name)),
                                     shard.path});
  }
}

/// Some writers count ids from 0 in the records and from 1 in the map.
void noteShiftedIds(Dataset& dataset, const FeatureSample& sample) {
  const Schema& schema = *dataset.schema;
  const SampledFeature* ids = sample.find(schema.layout[Role::ObjectId]);
  const SampledFeature* texts = sample.find(schema.layout[Role::ObjectText]);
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

std::vector<std::size_t> filesOfOtherLayouts(const Dataset& dataset, const Layout& layout) {
  std::vector<std::size_t> shards;
  if (dataset.shards.size() < 2 || !(layout.hasImages() || layout.hasBoxes())) return shards;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    if (hasAnotherLayout(dataset.shards[shard], layout)) shards.push_back(shard);
  }
  return shards;
}

Layout withObjectLists(const Dataset& dataset, Layout layout, const Job& job) {
  return completeLayout(Sampler(dataset, job).take(), std::move(layout)).layout;
}

Result<> resolveSchema(Dataset& dataset, const Job& job) {
  const FeatureSample sample = Sampler(dataset, job).take();
  if (job.stopRequested()) return cancelled();
  dataset.payloadKind = sample.payloadKind();
  dataset.sampledKeys.clear();
  for (const auto& [key, feature] : sample.features())
    dataset.sampledKeys.push_back({key, feature.kind(), feature.inLists});

  RL_ASSIGN(InferredLayout inferred, chooseLayout(dataset, sample));
  dataset.schemaNotices.clear();
  for (std::string& guess : inferred.guesses)
    dataset.schemaNotices.push_back({Notice::Kind::LayoutGuessed, std::move(guess)});
  const std::int64_t firstId = lowestClassId(sample, inferred.layout) == 0 ? 0 : inferred.layout.firstClassId;
  RL_ASSIGN(LabelMaps labelMaps, findLabelMaps(dataset, inferred.layout, firstId, dataset.schemaNotices));
  dataset.schema = std::make_shared<Schema>(Schema{std::move(inferred.layout), std::move(labelMaps)});

  const Layout& layout = dataset.schema->layout;
  const SampledFeature* images = sample.find(layout[Role::Image]);
  dataset.imagesAreFiles =
      sample.find(layout[Role::ImagePath]) && !(images && images->mostly([](auto, const auto&) { return true; }));
  noteShiftedIds(dataset, sample);
  if (dataset.indexComplete) noteFilesOfOtherLayouts(dataset);
  return {};
}

}  // namespace rl
