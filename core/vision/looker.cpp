#include "core/vision/looker.h"

#include "core/base/limits.h"
#include "core/example/compare.h"
#include "core/vision/features/scene_features.h"
#include "core/vision/ranking.h"

namespace rl::vision {
namespace {

std::uint64_t hashOfBoxes(const Scene& scene) {
  std::vector<Box> boxes = scene.boxes();
  boxes.push_back({scene.isAllLabelled ? 1.0F : 0.0F});
  boxes.insert(boxes.end(), scene.crowds.begin(), scene.crowds.end());
  return hashOfBytes({reinterpret_cast<const char*>(boxes.data()), boxes.size() * sizeof(Box)});
}

std::uint64_t revisionOf(const RecordSource& source, const Scene& scene) {
  return source.revisionOf({scene.record, scene.record + 1});
}

std::size_t countThings(const Scenes& scenes) {
  std::size_t count = 0;
  for (const Scene& scene : scenes.all) count += scene.things.size();
  return count;
}

Framing framingFor(const Scenes& scenes) {
  std::vector<float> sizes;
  for (const Scene& scene : std::span(scenes.all).first(scenes.ofBoxes ? scenes.all.size() : 0)) {
    for (const Thing& thing : scene.things) sizes.push_back(std::sqrt(thing.box.area()));
  }
  if (sizes.empty() && scenes.ofBoxes) sizes.push_back(1);
  return Framing::forBoxes(std::move(sizes));
}

}  // namespace

Result<> Looker::prepare(const Scenes& scenes, Job& job) {
  const std::uint64_t count = scenes.all.size() + (scenes.ofBoxes ? countThings(scenes) : 0);
  if (count > limits::kSeenImagesAndBoxes) {
    return fail({ErrorCode::PastLimit},
                "the dataset has {} images and boxes, and the vision model's limit is {}; open fewer of its files",
                formatCount(count), formatCount(limits::kSeenImagesAndBoxes));
  }
  if (scenes.all.empty()) return fail("there are no records to look at");
  if (features_) return {};
  RL_ASSIGN(auto backbone, Backbone::load(options_.model, job));
  constexpr std::uint64_t kCacheBytes = 8ULL << 30;
  const Location& scans = scenes.source->dataset().options.cacheFolder;
  const auto cache = scans.empty() ? nullptr : std::make_shared<Cache>(scans.withFilename("features"), kCacheBytes);
  features_ = std::make_shared<FeatureReader>(FeatureReader{std::move(backbone), cache});
  return {};
}

/// What was learnt no longer holds once the boxes are largely others, as when a misplaced split is mended, or once
/// there is far more to learn from.
bool Looker::hasOutgrownFit(const Scenes& scenes) const {
  constexpr std::size_t kLeastChanged = 8;
  std::map<std::string, std::pair<std::size_t, std::size_t>> changedAndAll;
  for (const auto& [record, boxes] : learntBoxes_) {
    const Scene* scene = scenes.find(record);
    const bool hasChanged = scene && hashOfBoxes(*scene) != boxes;
    if (!scene || (scene->things.empty() && !hasChanged)) continue;
    auto& [changed, all] = changedAndAll[scenes.splitOf(*scene)];
    changed += hasChanged ? 1 : 0;
    ++all;
  }
  const auto isLargelyOther = [](const auto& split) {
    const auto [changed, all] = split.second;
    return changed >= kLeastChanged && 5 * changed > 4 * all;
  };
  return scenes.ofBoxes != features_->framing.keepsPatches || std::ranges::any_of(changedAndAll, isLargelyOther) ||
         2 * countThings(scenes) > 3 * learntThings_ || (learntClasses_ < 2 && scenes.classes.size() >= 2);
}

Result<> Looker::learn(const Scenes& scenes, std::span<const std::size_t> order, Job& job) {
  features_->framing = framingFor(scenes);
  std::vector<const Scene*> chosen;
  const std::size_t size = options_.sampleSize > 0 ? options_.sampleSize : sampleSizeFor(features_->framing);
  for (const std::size_t index : order.first(std::min(order.size(), size))) chosen.push_back(&scenes.all[index]);
  std::vector<Features> features(chosen.size());
  std::vector<std::optional<Look>> looks(scenes.source->dataset().index.size());
  job.beginStage(chosen.size() < order.size() ? "Looking at a first sample of the images" : "Looking at the images",
                 chosen.size());
  RL_TRY(readFeatures(scenes, chosen, *features_, job,
                      [&](std::size_t i, std::uint64_t picture, std::optional<Features> read) {
                        looks[chosen[i]->record.value] = {nullptr, hashOfBoxes(*chosen[i]), picture,
                                                          revisionOf(*scenes.source, *chosen[i])};
                        read ? void(features[i] = std::move(*read)) : void(chosen[i] = nullptr);
                      }));
  std::erase(chosen, nullptr);
  std::erase_if(features, [](const Features& each) { return each.grid.isEmpty(); });
  if (chosen.empty())
    return fail({.remedy = Remedy::ChooseImages},
                "none of the records that were tried has an image that can be decoded");

  Projection projection(drawPatches(chosen, features));
  std::vector<Sampled> sample;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Features own = std::move(features[i]);
    sample.push_back({chosen[i], PatchMap(own, projection), own.whole});
  }
  std::vector<Misplacement> misplacements =
      scenes.ofBoxes && options_.judges ? findMisplacements(scenes, sample) : std::vector<Misplacement>();
  const auto isMisplaced = [&](const Sampled& image) {
    return std::ranges::count(misplacements, scenes.splitOf(*image.scene), &Misplacement::split) > 0;
  };
  const bool judges = options_.judges && !std::ranges::all_of(sample, isMisplaced);
  for (const Sampled& image : sample) {
    if (judges && isMisplaced(image)) looks[image.scene->record.value].reset();
  }
  if (judges) std::erase_if(sample, isMisplaced);
  RL_ASSIGN(Fit::Outcome outcome, Fit::learn(scenes, sample, std::move(projection), judges, job));

  fit_ = std::move(outcome.fit);
  misplacements_ = std::move(misplacements);
  rates_ = nullptr;
  sample_ = {};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample_.insert(sample[i].scene->record);
    looks[sample[i].scene->record.value]->seen = std::move(outcome.seen[i]);
  }
  looks_ = std::move(looks);
  learntThings_ = countThings(scenes);
  learntClasses_ = scenes.classes.size();
  learntBoxes_.clear();
  for (const Scene* scene : chosen) learntBoxes_[scene->record] = hashOfBoxes(*scene);
  return {};
}

Result<std::vector<const Scene*>> Looker::findOutdated(const Scenes& scenes) {
  std::vector<const Scene*> outdated;
  const RecordSource& source = *scenes.source;
  const auto reader = source.reader();
  for (const Scene& scene : scenes.all) {
    std::optional<Look>& look = looks_[scene.record.value];
    if (!look) continue;
    const bool mayHaveOtherPicture = look->revision != revisionOf(source, scene);
    if (look->boxes != hashOfBoxes(scene) ||
        (mayHaveOtherPicture &&
         look->picture != hashOfPicture(source.contextOf(reader->read(scene.record, Payloads::Trust))))) {
      outdated.push_back(&scene);
    } else {
      look->revision = revisionOf(source, scene);
    }
  }
  return reader->status().map([&] { return std::move(outdated); });
}

Result<> Looker::lookAt(const Scenes& scenes, std::span<const Scene* const> wanted, Job& job) {
  return readFeatures(scenes, wanted, *features_, job,
                      [&](std::size_t i, std::uint64_t picture, const std::optional<Features>& read) {
                        const Scene& scene = *wanted[i];
                        std::optional<Look>& look = looks_[scene.record.value];
                        const auto part = look && look->seen ? std::optional(look->seen->part) : std::nullopt;
                        look = {read ? std::make_shared<SeenImage>(fit_->see(scene, *read, part)) : nullptr,
                                hashOfBoxes(scene), picture, revisionOf(*scenes.source, scene)};
                      });
}

Result<SightPtr> Looker::snapshot(const Scenes& scenes, Job& job) {
  const auto sight = std::make_shared<Sight>(scenes);
  sight->misplacements = misplacements_;
  std::size_t withoutPicture = 0;
  for (Scene& scene : sight->all) {
    const std::optional<Look>& look = looks_[scene.record.value];
    if (look) scene.seen = look->seen;
    sight->imagesLeft += look ? 0 : 1;
    withoutPicture += look && !look->seen ? 1 : 0;
  }
  if (options_.judges) RL_TRY(rankSuspects(*sight, *fit_, sample_, rates_, job));
  if (withoutPicture > 0)
    sight->suspects.warnings.push_back(
        fmt::format("{} no image that can be decoded", countOf(withoutPicture, "record has", "records have")));
  return sight;
}

Result<SightPtr> Looker::run(const std::shared_ptr<const RecordSource>& source, Job& job, const Growth& onGrowth,
                             Reach reach) {
  const Layouts& layouts = source->schema()->layouts;
  if (!layouts.any(std::mem_fn(&Layout::hasImages))) return fail("these records hold no images to look at");
  if (layouts.any(std::mem_fn(&Layout::frames)))
    return fail("the vision model looks only at single images, and these records hold sequences of frames");
  if (labelled_ && !labelled_->source->sameOrigin(*source)) fit_ = nullptr;
  RL_ASSIGN(labelled_, readLabelledImages(source, labelled_ ? &*labelled_ : nullptr, job));
  const Scenes scenes(*labelled_);
  RL_TRY(prepare(scenes, job));
  const std::vector<std::size_t> order = orderForSampling(scenes);
  if (fit_ && hasOutgrownFit(scenes)) fit_ = nullptr;
  if (!fit_) RL_TRY(learn(scenes, order, job));

  RL_ASSIGN(const std::vector<const Scene*> outdated, findOutdated(scenes));
  job.beginStage("Looking at the edited images", outdated.size());
  RL_TRY(lookAt(scenes, outdated, job));

  std::vector<const Scene*> unseen;
  for (const Scene& scene : scenes.all) {
    if (!looks_[scene.record.value] && reach == Reach::AllImages) unseen.push_back(&scene);
  }
  job.beginStage("Looking at the images", unseen.size());
  // Ranking takes longer as more is known, so it is done more seldom. Parts are best read only once.
  const std::size_t least = onGrowth ? 64 : unseen.size();
  for (std::span rest(unseen); !rest.empty();) {
    if (onGrowth) RL_TRY(snapshot(scenes, job).map(onGrowth));
    const std::size_t count = std::min(rest.size(), std::max(least, (scenes.all.size() - rest.size()) / 16));
    RL_TRY(lookAt(scenes, rest.first(count), job));
    rest = rest.subspan(count);
  }
  return snapshot(scenes, job);
}

}  // namespace rl::vision
