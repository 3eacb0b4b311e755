#include "core/vision/fit/weigher.h"

namespace rl::vision {
namespace {

constexpr Index kLabelInputs = kLabelSigns + ClassJudge::kSigns;
constexpr Index kFindInputs = kFindSigns + ClassJudge::kSignsWithoutClass;

/// Outputs are the logarithms of how much likelier each kind of planted case is than a sound one. The cases that were
/// not planted are taken to hold some of each kind too, or real mistakes would teach it to overlook them.
void slopeOfWeighing(Eigen::Ref<Row> outputs, const RowView& targets) {
  constexpr float kUnplanted = 0.01F;
  outputs = outputs.cwiseMin(20).array().exp();
  const float unplanted = 1 + kUnplanted * outputs.sum();
  outputs = outputs * ((1 + kUnplanted) / (unplanted + outputs.sum()) - (1 - targets.sum()) * kUnplanted / unplanted) -
            targets;
}

Matrix inputsOfLabels(const Examined& boxes, const ClassViews& views, std::span<const std::uint32_t> labelled,
                      const ClassJudge& classes, std::size_t part) {
  Matrix inputs(boxes.signs.rows(), kLabelInputs);
  for (Index i = 0; i < inputs.rows(); ++i)
    inputs.row(i) << boxes.signs.row(i), classes.signsOf(views, i, boxes.boxes[i], labelled[i], part);
  return inputs;
}

Matrix inputsOfFinds(const Examined& finds, const ClassViews& views) {
  Matrix inputs(finds.signs.rows(), kFindInputs);
  if (inputs.rows() > 0) inputs << finds.signs, ClassJudge::signsWithoutClass(views);
  return inputs;
}

std::vector<std::uint32_t> classesOf(std::span<const Thing> things) {
  std::vector<std::uint32_t> classes;
  for (const Thing& thing : things) classes.push_back(thing.classIndex);
  return classes;
}

/// Most slips are to any class, as often as that is used. Some are to the one that looks most like the right one.
std::uint32_t slipFrom(std::uint32_t right, Row chances, std::span<const std::uint32_t> used, Random& random) {
  constexpr float kConfusions = 0.2F;
  for (int tries = random.fraction() < kConfusions ? 0 : 200; tries > 0; --tries) {
    if (const std::uint32_t other = random.oneOf(used); other != right) return other;
  }
  chances[right] = -1;
  Index likest = 0;
  chances.maxCoeff(&likest);
  return static_cast<std::uint32_t>(likest);
}

/// The lessons of each fold, which are kept apart so that a fold can be left out.
struct Course {
  void add(std::size_t fold, Matrix inputs, std::optional<Index> kind, Index kinds) {
    Lesson lesson{.targets = Matrix::Zero(inputs.rows(), kinds)};
    lesson.inputs = std::move(inputs);
    if (kind) lesson.targets.col(*kind).setOnes();
    if (lesson.inputs.rows() > 0) lessons[fold].push_back(std::move(lesson));
  }
  std::vector<const Lesson*> without(std::size_t fold) const {
    std::vector<const Lesson*> others;
    for (std::size_t each = 0; each < kFolds; ++each) {
      for (const Lesson& lesson : std::span(lessons[each]).first(each == fold ? 0 : lessons[each].size()))
        others.push_back(&lesson);
    }
    return others;
  }

  std::array<std::vector<Lesson>, kFolds> lessons;
};

void addLabelLessons(const Scene& scene, const Planted& planted, const ClassJudge& classes,
                     std::span<const std::uint32_t> used, std::size_t rounds, Course& course) {
  const SeenImage& seen = *scene.seen;
  const std::size_t fold = seen.part % kFolds;
  const ClassViews views = classes.view(seen.labels, seen.part);
  Random random(scene.record.value);
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<std::uint32_t> labelled = classesOf(scene.things);
    course.add(fold, inputsOfLabels(seen.labels, views, labelled, classes, seen.part), std::nullopt, 3);
    for (Index i = 0; i < std::ssize(labelled); ++i)
      labelled[i] = slipFrom(labelled[i], views.chances.row(i), used, random);
    if (views.chances.cols() > 1)
      course.add(fold, inputsOfLabels(seen.labels, views, labelled, classes, seen.part), 0, 3);
  }
  for (Index kind = 1; kind < 3; ++kind) {
    std::vector<Index> chosen;
    std::vector<std::uint32_t> labelled;
    for (Index i = 0; i < std::ssize(planted.kindsAndClasses); ++i) {
      if (planted.kindsAndClasses[i].first != kLabelKinds[kind]) continue;
      chosen.push_back(i);
      labelled.push_back(planted.kindsAndClasses[i].second);
    }
    if (chosen.empty()) continue;
    const Examined boxes = planted.boxes.only(chosen);
    course.add(fold, inputsOfLabels(boxes, classes.view(boxes, seen.part), labelled, classes, seen.part), kind, 3);
  }
}

/// For each kind, how many of the planted cases the network finds, and then how many there are.
Matrix countStandingOut(const Network& network, std::span<const Lesson> lessons, Index kinds) {
  const float plain = std::log(10.0F);
  Matrix counts = Matrix::Zero(2, kinds);
  for (const Lesson& lesson : lessons) {
    counts.row(0) +=
        ((network(lesson.inputs).array() > plain).cast<float>() * lesson.targets.array()).colwise().sum().matrix();
    counts.row(1) += lesson.targets.colwise().sum();
  }
  return counts;
}

}  // namespace

Planted::Planted(const Scene& scene, const Inspection& inspection, std::size_t rounds, std::span<const Thing> anyThings)
    : labelledFinds(inspection.examineFinds().only(inspection.findsWithLabel(true))) {
  Random random(scene.record.value);
  std::vector<Box> all;
  std::vector<std::size_t> inPlaceOf;
  const auto plant = [&](Suspect::Kind kind, std::uint32_t classIndex, std::size_t replaced, const auto& make,
                         const auto& isMistake) {
    for (int tries = 0; tries < 20; ++tries) {
      const Box box = make();
      if (!isMistake(box)) continue;
      all.push_back(box);
      inPlaceOf.push_back(replaced);
      return void(kindsAndClasses.emplace_back(kind, classIndex));
    }
  };
  for (std::size_t i = 0; i < rounds * scene.things.size(); ++i) {
    const Thing& own = scene.things[i / rounds];
    plant(
        Suspect::Kind::LooseBox, own.classIndex, i / rounds, [&] { return jittered(own.box, 0.25F, random); },
        [&](const Box& box) { return iouOf(box, own.box) > 0.3 && iouOf(box, own.box) < 0.65; });
    const Thing& like = random.oneOf(anyThings);
    plant(
        Suspect::Kind::SpuriousBox, like.classIndex, scene.things.size(), [&] { return scattered(like.box, random); },
        [&](const Box& box) {
          return std::ranges::none_of(scene.things, [&](const Thing& each) { return iouOf(box, each.box) > 0.2; });
        });
  }
  boxes = inspection.examineLabels(std::move(all), inPlaceOf);
}

Result<Weigher> Weigher::train(std::span<const Scene* const> sample, std::span<const Planted> planted,
                               const ClassJudge& classes, Job& job) {
  std::vector<std::uint32_t> used;
  for (const Scene* scene : sample) std::ranges::copy(classesOf(scene->things), std::back_inserter(used));
  Course ofLabels;
  Course ofFinds;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const SeenImage& seen = *sample[i]->seen;
    addLabelLessons(*sample[i], planted[i], classes, used, plantingRounds(used.size()), ofLabels);
    for (const Examined* finds : {&seen.finds, &planted[i].labelledFinds}) {
      if (finds->boxes.empty()) continue;
      ofFinds.add(seen.part % kFolds, inputsOfFinds(*finds, classes.view(*finds, seen.part)),
                  finds == &seen.finds ? std::nullopt : std::optional<Index>(0), 1);
    }
  }

  Weigher weigher;
  std::array<Matrix, kFolds> counts;
  RL_TRY(runInParallel(job, kFolds, [&](std::size_t fold) -> Result<> {
    Schedule schedule{.widths = {kLabelInputs, 32, 3},
                      .targets = 3,
                      .slope = slopeOfWeighing,
                      .steps = kSteps,
                      .rate = 0.01F,
                      .decay = 0.1F};
    RL_ASSIGN(weigher.ofLabels_[fold], Network::train(schedule, ofLabels.without(fold), job));
    counts[fold] = Matrix::Zero(2, 4);
    counts[fold].leftCols<3>() = countStandingOut(weigher.ofLabels_[fold], ofLabels.lessons[fold], 3);
    if (ofFinds.without(fold).empty()) return {};
    schedule.widths = {kFindInputs, 16, 1};
    schedule.targets = 1;
    RL_ASSIGN(weigher.ofFinds_[fold], Network::train(schedule, ofFinds.without(fold), job));
    counts[fold].rightCols<1>() = countStandingOut(*weigher.ofFinds_[fold], ofFinds.lessons[fold], 1);
    return {};
  }));
  Matrix total = Matrix::Zero(2, 4);
  for (const Matrix& each : counts) total += each;
  for (Index kind = 0; kind < 3; ++kind)
    weigher.recalls_[static_cast<std::size_t>(kLabelKinds[kind])] = total(0, kind) / std::max(total(1, kind), 1.0F);
  weigher.recalls_[static_cast<std::size_t>(Suspect::Kind::MissingBox)] = total(0, 3) / static_cast<float>(used.size());
  return weigher;
}

Matrix Weigher::weighLabels(const Scene& scene, const ClassViews& views, const ClassJudge& classes) const {
  const SeenImage& seen = *scene.seen;
  return ofLabels_[seen.part % kFolds](inputsOfLabels(seen.labels, views, classesOf(scene.things), classes, seen.part))
      .cwiseMin(20)
      .array()
      .exp();
}

Matrix Weigher::weighFinds(const Scene& scene, const ClassViews& views) const {
  const std::optional<Network>& network = ofFinds_[scene.seen->part % kFolds];
  if (!network) return Matrix::Zero(views.chances.rows(), 1);
  return (*network)(inputsOfFinds(scene.seen->finds, views)).cwiseMin(20).array().exp();
}

}  // namespace rl::vision
