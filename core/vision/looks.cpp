#include "core/vision/looks.h"

namespace rl::vision {
namespace {

Row lookOf(const SeenImage& image, const Examined& boxes, Index box, bool ofObjects) {
  if (!ofObjects) return image.whole;
  return boxes.descriptors.row(box).head<Projection::kWidth + PatchMap::kTiltWidth>().cast<float>();
}

void keepNearest(std::vector<Looks::Neighbour>& nearest, Looks::Neighbour other, std::size_t most) {
  if (nearest.size() == most && other.cosine <= nearest.back().cosine) return;
  if (nearest.size() == most) nearest.pop_back();
  nearest.insert(std::ranges::upper_bound(nearest, other.cosine, std::greater(), &Looks::Neighbour::cosine), other);
}

/// Among its labels, or else its finds. The box of a suspect may be another model's.
std::pair<const Examined*, Index> nearestBoxIn(const SeenImage& image, const Box& box) {
  std::pair<const Examined*, Index> nearest;
  double best = kMatchingIou;
  for (const Examined* boxes : {&image.labels, &image.finds}) {
    for (Index i = 0; i < std::ssize(boxes->boxes); ++i) {
      const double iou = iouOf(boxes->boxes[i], box);
      if (iou > best) std::tie(nearest, best) = std::pair(std::pair(boxes, i), iou);
    }
  }
  return nearest;
}

}  // namespace

Looks::Looks(const Sight& sight, bool ofObjects) : ofObjects_(ofObjects) {
  for (const Scene& scene : sight.all) {
    if (!scene.seen) continue;
    for (Index i = 0; i < (ofObjects ? std::ssize(scene.things) : 1); ++i) {
      Item& item = items_.emplace_back(Item{.part = {scene.record}, .shard = scene.shard});
      places_.emplace_back(scene.seen.get(), i);
      if (!scene.things.empty()) item.classIndex = scene.things[i].classIndex;
      if (ofObjects) std::tie(item.part.box, item.object) = std::pair(scene.things[i].box, scene.things[i].object);
    }
  }
  constexpr Index kEnough = 4096;
  for (Index i = 0, count = 0; i < size(); i += size() / kEnough + 1) {
    const Row look = lookOf(*places_[i].first, places_[i].first->labels, places_[i].second, ofObjects);
    if (count++ == 0) mean_ = Row::Zero(look.size());
    mean_ += (look - mean_) /
             static_cast<float>(count + 1);  // as if from one more at zero, so that two items are not opposites
  }
}

Row Looks::directionOf(const SeenImage& image, const Examined& boxes, Index box) const {
  return (lookOf(image, boxes, box, ofObjects_) - mean_).normalized();
}

Matrix Looks::rows(Index first, Index count, Index step) const {
  Matrix all(count, mean_.size());
  for (Index i = 0; i < count; ++i) {
    const auto& [image, box] = places_[first + i * step];
    all.row(i) = directionOf(*image, image->labels, box);
  }
  return all;
}

Result<std::vector<std::vector<Looks::Neighbour>>> Looks::neighbours(std::size_t most, Index step, Job& job) const {
  constexpr Index kAtOnce = 1024;
  const Index others = (size() + step - 1) / step;
  std::vector<std::vector<Neighbour>> nearest(size());
  job.beginStage("Finding what looks alike", size());
  RL_TRY(runInParallel(job, (size() + kAtOnce - 1) / kAtOnce, [&](std::size_t part) -> Result<> {
    const Index first = static_cast<Index>(part) * kAtOnce;
    const Matrix ours = rows(first, std::min(kAtOnce, size() - first));
    for (Index other = 0; other < others; other += kAtOnce) {
      if (job.stopRequested()) return cancelled();
      const Matrix cosines =
          times(ours, rows(other * step, std::min(kAtOnce, others - other), step), Transposed::Second);
      for (Index i = 0; i < cosines.rows(); ++i) {
        for (Index j = 0; j < cosines.cols(); ++j) {
          if ((other + j) * step != first + i)
            keepNearest(nearest[first + i], {cosines(i, j), (other + j) * step}, most);
        }
      }
    }
    job.advance(ours.rows());
    return {};
  }));
  return nearest;
}

Result<std::vector<Similar>> findSimilar(const Sight& sight, const SimilarQuery& query) {
  const Scene* scene = sight.find(query.like.record);
  const std::string subject = fmt::format("record {}", query.like.record.value);
  if (!scene) return fail({ErrorCode::NotFound, subject}, "it is dropped or damaged");
  if (!scene->seen)
    return fail(
        {ErrorCode::NotFound, subject}, "{}",
        sight.imagesLeft > 0 ? "the model has not looked at its image yet" : "it has no image that can be decoded");
  const bool ofObjects = query.like.box.has_value();
  const auto [boxes, box] =
      ofObjects ? nearestBoxIn(*scene->seen, *query.like.box) : std::pair(&scene->seen->labels, Index{0});
  if (!boxes)
    return fail({ErrorCode::NotFound, subject}, "that box is a crowd, or is not a sound box within the image");

  const Looks looks(sight, ofObjects);
  if (looks.size() == 0) return std::vector<Similar>();
  const Row direction = looks.directionOf(*scene->seen, *boxes, box);
  std::vector<Similar> similar;
  for (Index i = 0; i < looks.size(); ++i) {
    const Item& item = looks[i];
    if ((query.inOtherRecords && item.part.record == scene->record) ||
        (query.only && !query.only->contains(item.part.record)))
      continue;
    if (query.ofClass && (!item.classIndex || sight.classes[*item.classIndex] != *query.ofClass)) continue;
    similar.push_back({item, std::min(looks.rows(i, 1).row(0).dot(direction), 1.0F)});
  }
  std::ranges::stable_sort(similar, std::greater(),
                           [&](const Similar& each) { return std::pair(each.part == query.like, each.similarity); });
  similar.resize(std::min(similar.size(), query.most));
  return similar;
}

}  // namespace rl::vision
