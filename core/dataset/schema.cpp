#include "core/dataset/schema.h"

#include <algorithm>
#include <map>

#include "core/dataset/label_map_search.h"
#include "core/dataset/shard_name.h"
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
    return inferLayout(sample, dataset.tfds.empty() ? nullptr : &dataset.tfds.front());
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

}  // namespace

void attachTfdsMetadata(Dataset& dataset) {
  std::map<fs::path, std::optional<std::size_t>> byFolder;
  for (Shard& shard : dataset.shards) {
    const fs::path folder = shard.path.parent_path();
    const auto [known, fresh] = byFolder.try_emplace(folder);
    if (fresh && (isFile(folder / kTfdsInfoFile) || isFile(folder / kTfdsFeaturesFile))) {
      auto metadata = readTfdsMetadata(folder);
      if (!metadata) {
        dataset.fileNotices.push_back({Notice::Kind::MetadataInvalid, metadata.error().message, folder});
      } else if (!metadata->features.empty() || !metadata->shardLengths.empty()) {
        known->second = dataset.tfds.size();
        dataset.tfds.push_back(std::move(*metadata));
      }
    }
    shard.tfds = known->second;
    if (const auto name = shard.tfds ? TfdsName::parse(shard.path.filename()) : std::nullopt) {
      shard.split = name->split == "validation" ? "val" : name->split;
    }
  }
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
  return {};
}

}  // namespace rl
