#include "core/vision/features/scene_features.h"

#include "core/dataset/parts/shared_pass.h"
#include "core/example/compare.h"
#include "core/vision/fit/sample.h"

namespace rl::vision {
namespace {

Result<> makeFeatures(const RecordSource& source, std::span<const Scene* const> scenes, const FeatureReader& features,
                      Job& job, const UseFeatures& use) {
  RL_TRY(runInParallel(job, scenes.size(), [&](std::size_t i) -> Result<> {
    const auto reader = source.reader();
    const RecordContext record = source.contextOf(reader->read(scenes[i]->record, Payloads::Check));
    RL_ASSIGN(std::optional<Features> read, features.read(record, job));
    const std::uint64_t picture = hashOfPicture(record);
    RL_TRY(reader->confirm());
    use(i, picture, std::move(read));
    job.advance(1);
    return {};
  }));
  return source.dataset().checkUnchanged();
}

/// The units are in the order for sampling, so that the first sample needs only the first parts.
Result<bool> shareFeatures(Division& division, const Scenes& scenes, std::span<const Scene* const> wanted,
                           const FeatureReader& features, Job& job, const UseFeatures& use) {
  constexpr std::uint64_t kUsualBytes = 256 << 10;  // of one image's patches, which a part holds until it is whole
  const RecordSource& source = *scenes.source;
  Round round{.work = "look",
              .terms = packed(source.identity(), features.backbone->identity(), features.framing.side,
                              features.framing.keepsPatches)};
  std::vector<const Scene*> units;
  for (const std::size_t index : orderForSampling(scenes)) {
    units.push_back(&scenes.all[index]);
    round.weights.push_back(
        std::max(source.dataset().bytesOf(units.back()->record), features.framing.keepsPatches ? kUsualBytes : 0));
  }
  std::unordered_map<const Scene*, std::size_t> places;
  for (const Scene* scene : wanted) places.emplace(scene, places.size());
  round.isWanted = [&](std::size_t unit) { return places.contains(units[unit]); };
  round.make = [&](std::size_t first, std::size_t end) {
    std::vector<std::string> results(end - first);
    const auto keep = [&](std::size_t i, std::uint64_t picture, const std::optional<Features>& read) {
      results[i] = packed(picture, read ? read->toBytes() : std::string());
    };
    return makeFeatures(source, std::span(units).subspan(first, end - first), features, job, keep).map([&] {
      return std::move(results);
    });
  };
  round.take = [&](std::size_t unit, std::string_view result) {
    const auto [picture, bytes] = unpacked<std::pair<std::uint64_t, std::string>>(result);
    use(places.at(units[unit]), picture, Features::fromBytes(bytes));
    return Result<>();
  };
  return division.share(source.dataset(), round, job);
}

}  // namespace

std::uint64_t hashOfPicture(const RecordContext& record) {
  std::uint64_t hash = 0;
  for (const Role role : {Role::Image, Role::ImagePath, Role::Volume}) {
    if (const FeatureView* feature = record.example.find(record.layout[role]))
      hash ^= hashOfBytes(feature->encodedList());
  }
  return hash;
}

Result<> readFeatures(const Scenes& scenes, std::span<const Scene* const> wanted, const FeatureReader& features,
                      Job& job, const UseFeatures& use) {
  Division* division = wanted.empty() ? nullptr : divisionOf(*scenes.source);
  RL_ASSIGN(const bool isShared, division ? shareFeatures(*division, scenes, wanted, features, job, use) : false);
  return isShared ? Result<>() : makeFeatures(*scenes.source, wanted, features, job, use);
}

}  // namespace rl::vision
