#include "core/vision/fit/fit.h"

namespace rl::vision {
namespace {

/// Many more than it has labels, which must not decide what is found.
std::size_t mostProposalsFor(const Scene& scene) {
  return std::min<std::size_t>(60 + 3 * scene.things.size(), 2000);
}

std::vector<Thing> thingsOf(std::span<const Sampled> sample) {
  std::vector<Thing> things;
  for (const Sampled& image : sample) std::ranges::copy(image.scene->things, std::back_inserter(things));
  return things;
}

bool hasEnoughLabels(std::span<const Sampled> sample) {
  constexpr std::size_t kLeastOutsideAnyFold = 20;
  std::array<std::size_t, kFolds> counts{};
  for (const Sampled& image : sample) counts[image.fold()] += image.scene->things.size();
  return thingsOf(sample).size() - std::ranges::max(counts) >= kLeastOutsideAnyFold;
}

void addInspection(const Inspection& inspection, SeenImage& seen) {
  seen.labels = inspection.examineLabels();
  seen.finds = inspection.examineFinds().only(inspection.findsWithLabel(false));
}

}  // namespace

Result<> Fit::learnBoxes(std::span<const Sampled> sample, std::vector<std::vector<Proposal>>& proposals, Job& job) {
  RL_TRY(runInParallel(job, kFolds, [&](std::size_t fold) -> Result<> {
    std::vector<const Sampled*> others;
    for (const Sampled& image : sample) {
      if (image.fold() != fold && !image.scene->things.empty()) others.push_back(&image);
    }
    RL_ASSIGN(finders_[fold], ObjectFinder::train(others, job));
    return {};
  }));
  const std::size_t casesForLabel = std::clamp<std::size_t>(100'000 / thingsOf(sample).size(), 2, 120);
  std::vector<Lesson> lessons(sample.size());
  RL_TRY(runInParallel(job, sample.size(), [&](std::size_t i) -> Result<> {
    proposals[i] = finders_[sample[i].fold()].propose(sample[i].map, mostProposalsFor(*sample[i].scene));
    lessons[i] = BoxJudge::lessonOn(sample[i], proposals[i], casesForLabel);
    return {};
  }));
  knowsBoxes_ = true;
  return runInParallel(job, kFolds, [&](std::size_t fold) -> Result<> {
    std::vector<const Lesson*> others;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      if (sample[i].fold() != fold) others.push_back(&lessons[i]);
    }
    RL_ASSIGN(boxJudges_[fold], BoxJudge::train(others, job));
    return {};
  });
}

Result<Fit::Outcome> Fit::learn(const Scenes& scenes, std::span<Sampled> sample, Projection projection, bool judges,
                                Job& job) {
  const auto fit = std::make_shared<Fit>(std::move(projection), sample);
  judges = judges && hasEnoughLabels(sample);
  job.beginStage(
      "Learning from the labels",
      kFolds * (scenes.ofBoxes ? ObjectFinder::kSteps + BoxJudge::kSteps + 2 * Weigher::kSteps : Weigher::kSteps));
  std::vector<std::vector<Proposal>> proposals(sample.size());
  if (judges && scenes.ofBoxes) RL_TRY(fit->learnBoxes(sample, proposals, job));

  const std::vector<Thing> things = thingsOf(sample);
  Outcome outcome{fit, std::vector<std::shared_ptr<const SeenImage>>(sample.size())};
  std::vector<Scene> seenScenes(sample.size());
  std::vector<Planted> planted(sample.size());
  RL_TRY(runInParallel(job, sample.size(), [&](std::size_t i) -> Result<> {
    const Sampled& image = sample[i];
    SeenImage seen{image.part, image.whole, examinePlainly(image.map, image.scene->boxes())};
    if (fit->knowsBoxes_) {
      const Inspection inspection(*image.scene, image.map, proposals[i], fit->boxJudges_[image.fold()]);
      addInspection(inspection, seen);
      planted[i] = Planted(*image.scene, inspection, plantingRounds(things.size()), things);
    }
    seenScenes[i] = *image.scene;
    seenScenes[i].seen = outcome.seen[i] = std::make_shared<SeenImage>(std::move(seen));
    return {};
  }));
  if (!judges) return outcome;

  std::vector<const Scene*> all;
  for (const Scene& scene : seenScenes) all.push_back(&scene);
  RL_ASSIGN(fit->weigher_, Weigher::train(all, planted, ClassJudge(all, scenes.classes.size()), job));
  return outcome;
}

SeenImage Fit::see(const Scene& scene, const Features& features, std::optional<std::size_t> part) const {
  const PatchMap map(features, projection_);
  SeenImage seen{part ? *part : parts_.of(features.whole), features.whole, examinePlainly(map, scene.boxes())};
  if (!knowsBoxes_) return seen;
  const std::size_t fold = seen.part % kFolds;
  addInspection(Inspection(scene, map, finders_[fold].propose(map, mostProposalsFor(scene)), boxJudges_[fold]), seen);
  return seen;
}

}  // namespace rl::vision
