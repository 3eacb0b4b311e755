#include "core/vision/ranking.h"

namespace rl::vision {
namespace {

using enum Suspect::Kind;

/// Below it, a suspect is hardly likelier than any other label.
constexpr double kLeastListed = 0.005;
/// A kind is judged only if this share of its planted mistakes stood out.
constexpr float kLeastRecall = 0.1F;

struct Guess {
  std::uint32_t classIndex = 0;
  float chance = 0;
};

/// The evidence in one scene, with a row and a guess for each of its things, and for each of its finds.
struct Weighed {
  Scene* scene = nullptr;
  Matrix labels;
  std::vector<Guess> otherClasses;
  Matrix finds;
  std::vector<Guess> foundClasses;
};

Guess likeliestIn(const RowView& chances) {
  Index likeliest = 0;
  const float chance = chances.maxCoeff(&likeliest);
  return {static_cast<std::uint32_t>(likeliest), chance};
}

void weigh(Weighed& weighed, const ClassJudge& classes, const Weigher* weigher) {
  Scene& scene = *weighed.scene;
  ClassViews views = classes.view(scene.seen->labels, scene.seen->part);
  for (Index i = 0; Thing & thing : scene.things) thing.likeness = views.likenesses(i++, thing.classIndex);
  if (!weigher) return;
  weighed.labels = weigher->weighLabels(scene, views, classes);
  for (Index kind = 0; kind < 3; ++kind) {
    if (weigher->recallOf(kLabelKinds[kind]) < kLeastRecall) weighed.labels.col(kind).setZero();
  }
  for (Index i = 0; i < std::ssize(scene.things); ++i) {
    if (!classes.knows(scene.things[i].classIndex)) weighed.labels(i, 0) = 0;
    views.chances(i, scene.things[i].classIndex) = -1;
    weighed.otherClasses.push_back(likeliestIn(views.chances.row(i)));
  }
  if (scene.seen->finds.boxes.empty() || weigher->recallOf(MissingBox) < kLeastRecall) return;
  views = classes.view(scene.seen->finds, scene.seen->part);
  weighed.finds = weigher->weighFinds(scene, views);
  for (const auto& chances : views.chances.rowwise()) weighed.foundClasses.push_back(likeliestIn(chances));
}

Eigen::RowVector3f chancesOf(const RowView& evidence, const MistakeRates& rates) {
  const Eigen::RowVector3f odds = rates.ofLabels.cwiseProduct(evidence);
  return odds / (1 - rates.ofLabels.sum() + odds.sum());
}

float chanceOfMissing(float odds, const MistakeRates& rates) {
  return rates.ofMissing * odds / (1 + rates.ofMissing * odds);
}

/// By expectation and maximisation, on the sample alone, so that it does not matter how many other images have been
/// seen.
MistakeRates estimateRates(std::span<const Weighed> all, const RecordSet& sample) {
  constexpr float kUsual = 0.004F;
  constexpr double kPull = 100;     // labels' worth of that
  constexpr double kHighest = 0.1;  // beyond it, a poor fit is likelier than such labels
  MistakeRates rates{Eigen::RowVector3f::Constant(kUsual), kUsual};
  for (int round = 0; round < 8; ++round) {
    Eigen::RowVector3d mistakes = Eigen::RowVector3d::Constant(kPull * kUsual);
    double missing = kPull * kUsual;
    double labels = kPull;
    for (const Weighed& each : all) {
      if (!sample.contains(each.scene->record)) continue;
      for (const auto& evidence : each.labels.rowwise()) mistakes += chancesOf(evidence, rates).cast<double>();
      for (const float odds : each.finds.reshaped()) missing += chanceOfMissing(odds, rates);
      labels += static_cast<double>(each.labels.rows());
    }
    rates = {(mistakes / labels).cwiseMin(kHighest).cast<float>(),
             static_cast<float>(std::min(missing / labels, kHighest))};
  }
  return rates;
}

void addSuspects(const Sight& sight, const Weighed& weighed, const MistakeRates& rates,
                 std::vector<Suspect>& suspects) {
  const Scene& scene = *weighed.scene;
  for (Index i = 0; i < weighed.labels.rows(); ++i) {
    const Eigen::RowVector3f chances = chancesOf(weighed.labels.row(i), rates);
    if (chances.sum() < kLeastListed) continue;
    const Thing& thing = scene.things[i];
    const Suspect::Kind kind = kLabelKinds[likeliestIn(chances).classIndex];
    suspects.push_back(
        {.record = scene.record,
         .object = sight.ofBoxes ? std::optional(thing.object) : std::nullopt,
         .kind = kind,
         .chance = std::min(chances.sum(), 1.0F),
         .label = sight.classes[thing.classIndex],
         .box = thing.box,
         .suggestedLabel = sight.classes[kind == WrongClass ? weighed.otherClasses[i].classIndex : thing.classIndex],
         .suggestedBox = kind == LooseBox ? scene.seen->labels.betterBoxes[i] : thing.box,
         .modelScore = weighed.otherClasses[i].chance});
  }
  for (Index i = 0; i < weighed.finds.rows(); ++i) {
    const float chance = chanceOfMissing(weighed.finds(i, 0), rates);
    if (chance < kLeastListed) continue;
    const std::string& title = sight.classes[weighed.foundClasses[i].classIndex];
    const Box& box = scene.seen->finds.boxes[i];
    suspects.push_back({.record = scene.record,
                        .kind = MissingBox,
                        .chance = chance,
                        .label = title,
                        .box = box,
                        .suggestedLabel = title,
                        .suggestedBox = box,
                        .modelScore = weighed.foundClasses[i].chance});
  }
}

std::vector<std::string> describeLimits(const Sight& sight, const Weigher* weigher, const ClassJudge& classes) {
  if (!weigher) return {"there are too few labels on distinct images to learn from, so none is judged by its picture"};
  constexpr std::array kWords{"wrong classes", "missing boxes", "loose boxes", "spurious boxes"};
  std::vector<std::string> kinds;
  for (const Suspect::Kind kind : {WrongClass, MissingBox, LooseBox, SpuriousBox}) {
    const bool canOccur = kind == WrongClass ? sight.classes.size() > 1 : sight.ofBoxes;
    if (canOccur && weigher->recallOf(kind) < kLeastRecall) kinds.emplace_back(kWords[static_cast<std::size_t>(kind)]);
  }
  std::vector<std::string> warnings;
  if (!kinds.empty())
    warnings.push_back(fmt::format("on these pictures the model cannot tell {} from sound labels, so it lists none",
                                   join(kinds, " or ")));

  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> unknown;
  for (std::uint32_t i = 0; i < sight.classes.size() && weigher->recallOf(WrongClass) >= kLeastRecall; ++i) {
    if (!classes.knows(i) && !sight.classes[i].empty())
      unknown.push_back(fmt::format("\"{}\"", printable(sight.classes[i], 60)));
  }
  if (unknown.empty()) return warnings;
  const std::string more =
      unknown.size() > kMostNamed ? " and " + countOf(unknown.size() - kMostNamed, "other class", "other classes") : "";
  unknown.resize(std::min(unknown.size(), kMostNamed));
  warnings.push_back(
      fmt::format("the model has too few examples of {}{}, or recognises too few, to doubt such a label's class",
                  join(unknown, ", "), more));
  return warnings;
}

}  // namespace

Result<> rankSuspects(Sight& sight, const Fit& fit, const RecordSet& sample, std::shared_ptr<const MistakeRates>& rates,
                      Job& job) {
  std::vector<Weighed> all;
  std::vector<const Scene*> sampled;
  sight.suspects = {{}, sight.source};
  for (Scene& scene : sight.all) {
    if (!scene.seen || std::ranges::count(sight.misplacements, sight.splitOf(scene), &Misplacement::split) > 0)
      continue;
    all.push_back({&scene});
    if (sample.contains(scene.record)) sampled.push_back(&scene);
    if (fit.weigher()) sight.suspects.judged.insert(scene.record);
  }
  if (sight.classes.empty()) sight.suspects.warnings = {"there are no labels to judge"};
  if (sight.classes.empty() || all.empty()) return {};

  const ClassJudge classes(sampled, sight.classes.size());
  RL_TRY(runInParallel(job, all.size(), [&](std::size_t i) -> Result<> {
    weigh(all[i], classes, fit.weigher());
    return {};
  }));
  if (!rates) rates = std::make_shared<MistakeRates>(estimateRates(all, sample));
  for (const Weighed& each : all) addSuspects(sight, each, *rates, sight.suspects.list);
  sight.suspects.warnings = describeLimits(sight, fit.weigher(), classes);
  return {};
}

float Sight::likenessOf(const ImagePart& object) const {
  constexpr float kUnseen = 2;
  const Scene* scene = find(object.record);
  if (!scene || !scene->seen) return kUnseen;
  const auto found = std::ranges::find(scene->things, object.box, &Thing::box);
  return found == scene->things.end() ? kUnseen : found->likeness;
}

}  // namespace rl::vision
