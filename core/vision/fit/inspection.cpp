#include "core/vision/fit/inspection.h"

#include <numeric>

namespace rl::vision {
namespace {

float signOfOdds(float logOdds) {
  return std::clamp(logOdds, -9.0F, 9.0F) / 3;
}

float signOfOverlap(double share) {
  return static_cast<float>(4 * share - 2);
}

float signOfSize(const PatchMap& map, const Box& box) {
  return std::log(map.inPatches(box).area() / 16 + 0.001F) / 2;
}

std::vector<Box> betterBoxesOf(const std::vector<BoxVerdict>& verdicts) {
  std::vector<Box> boxes;
  for (const BoxVerdict& verdict : verdicts) boxes.push_back(verdict.better);
  return boxes;
}

}  // namespace

Examined Examined::only(const std::vector<Index>& chosen) const {
  Examined some{.descriptors = descriptors(chosen, Eigen::indexing::all), .signs = signs(chosen, Eigen::indexing::all)};
  for (const Index i : chosen) {
    some.boxes.push_back(boxes[i]);
    some.betterBoxes.push_back(betterBoxes[i]);
  }
  return some;
}

Examined examinePlainly(const PatchMap& map, std::vector<Box> boxes) {
  Examined examined{.betterBoxes = boxes,
                    .descriptors = map.describe(boxes).cast<Eigen::bfloat16>(),
                    .signs = Matrix::Zero(std::ssize(boxes), kLabelSigns)};
  examined.boxes = std::move(boxes);
  return examined;
}

Inspection::Inspection(const Scene& scene, const PatchMap& map, std::span<const Proposal> proposals,
                       const BoxJudge& judge)
    : scene_(scene), map_(map), judge_(judge), isFound_(scene.things.size()) {
  std::vector<Box> boxes;
  for (const Proposal& proposal : proposals) boxes.push_back(proposal.box);
  boxes = betterBoxesOf(judge.judge(map, boxes));
  std::vector<Find> all;
  for (std::size_t i = 0; const BoxVerdict& verdict : judge.judge(map, boxes)) {
    all.push_back({boxes[i], proposals[i].strength, verdict.fits});
    ++i;
  }
  std::ranges::stable_sort(all, std::greater(), &Find::chance);
  for (const Find& find : all) {
    const auto repeats = [&](const Find& likelier) { return iouOf(likelier.box, find.box) >= kMatchingIou; };
    if (find.chance() > 0.1F && std::ranges::none_of(finds_, repeats)) finds_.push_back(find);
  }
  matchLabels();
}

void Inspection::matchLabels() {
  for (Find& find : finds_) {
    for (std::size_t i = 0; i < scene_.things.size(); ++i) {
      const double iou = iouOf(find.box, scene_.things[i].box);
      if (isFound_[i] || iou < std::max(kMatchingIou, find.iou)) continue;
      find.label = i;
      find.iou = iou;
    }
    if (find.label) isFound_[*find.label] = true;
  }
}

Examined Inspection::examineLabels() const {
  std::vector<std::size_t> themselves(scene_.things.size());
  std::iota(themselves.begin(), themselves.end(), 0);
  return examineLabels(scene_.boxes(), themselves);
}

Examined Inspection::examineLabels(std::vector<Box> boxes, std::span<const std::size_t> inPlaceOf) const {
  Examined examined = examinePlainly(map_, std::move(boxes));
  const std::vector<BoxVerdict> verdicts = judge_.judge(map_, examined.boxes);
  const std::vector<BoxVerdict> again = judge_.judge(map_, betterBoxesOf(verdicts));
  for (Index i = 0; i < examined.signs.rows(); ++i) {
    const Box& box = examined.boxes[i];
    // Of the finds that no other label accounts for: the one that is likeliest this label's, and the best close one.
    Find nearest{.strength = -3, .fits = {-3, -3, -3}};
    double support = 0;
    double closeSupport = 0;
    for (const Find& find : finds_) {
      const double iou = iouOf(find.box, box);
      closeSupport = std::max(closeSupport, find.chance() * std::clamp((iou - 0.5) / 0.3, 0.0, 1.0));
      if (iou < 0.2 || (find.label != inPlaceOf[i] && find.iou > iou) || find.chance() * iou <= support) continue;
      support = find.chance() * iou;
      nearest = find;
    }
    examined.betterBoxes[i] = nearest.fits[2] > again[i].fits[2] && support > 0 ? nearest.box : again[i].better;
    examined.signs.row(i) << signOfOdds(verdicts[i].fits[0]), signOfOdds(verdicts[i].fits[1]),
        signOfOdds(verdicts[i].fits[2]), signOfOverlap(iouOf(box, verdicts[i].better)),
        signOfOverlap(iouOf(box, again[i].better)), signOfOdds(again[i].fits[2]),
        signOfOverlap(iouOf(box, nearest.box)), signOfOdds(nearest.strength), signOfOdds(nearest.fits[2]),
        signOfOverlap(support), signOfOverlap(closeSupport), signOfSize(map_, box);
  }
  return examined;
}

Examined Inspection::examineFinds() const {
  std::vector<Box> boxes;
  for (const Find& find : finds_) boxes.push_back(find.box);
  Examined examined = examinePlainly(map_, std::move(boxes));
  examined.signs.resize(std::ssize(finds_), kFindSigns);
  for (Index row = 0; const Find& find : finds_) {
    std::array<double, 2> overlaps{};  // with the labels that nothing has found, and with the others
    double inside = 0;
    double around = 0;
    for (std::size_t i = 0; i < scene_.things.size(); ++i) {
      if (find.label == i) continue;
      const Box& label = scene_.things[i].box;
      overlaps[isFound_[i] ? 1 : 0] = std::max(overlaps[isFound_[i] ? 1 : 0], iouOf(find.box, label));
      inside = std::max(inside, shareIn(find.box, label));
      around = std::max(around, shareIn(label, find.box));
    }
    examined.signs.row(row++) << signOfOdds(find.strength), signOfOdds(find.fits[0]), signOfOdds(find.fits[1]),
        signOfOdds(find.fits[2]), 2 * signOfOverlap(overlaps[0]) + 3, 2 * signOfOverlap(overlaps[1]) + 3,
        signOfOverlap(inside), signOfOverlap(around), signOfSize(map_, find.box),
        find.box.xmin < 0.005F || find.box.ymin < 0.005F || find.box.xmax > 0.995F || find.box.ymax > 0.995F ? 1.0F
                                                                                                             : 0.0F;
  }
  return examined;
}

std::vector<Index> Inspection::findsWithLabel(bool with) const {
  std::vector<Index> chosen;
  for (Index i = 0; scene_.isAllLabelled && i < std::ssize(finds_); ++i) {
    if (finds_[i].label.has_value() == with && (with || !scene_.isInCrowd(finds_[i].box))) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace rl::vision
