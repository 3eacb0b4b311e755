#include "core/vision/fit/class_judge.h"

namespace rl::vision {
namespace {

constexpr Index kWidth = PatchMap::kDescriptorWidth;

Eigen::RowVector2f shapeOf(const Box& box) {
  return {std::log(box.area() + 1e-8F) / 2, std::log((box.width() + 1e-4F) / (box.height() + 1e-4F))};
}

/// With the look at one length, since a large box averages more patches than a small one and so comes out shorter.
Matrix descriptorsOf(const Examined& boxes) {
  Matrix descriptors = boxes.descriptors.cast<float>();
  for (auto row : descriptors.rowwise()) row.head<kWidth - 3>() *= 8 / (row.head<Projection::kWidth>().norm() + 1e-6F);
  return descriptors;
}

Matrix chancesOf(Matrix scores, float sharpness, const Row& counts) {
  const Row priors = (counts.array() + 1e-6F).log();
  for (auto row : scores.rowwise()) {
    row = sharpness * row + priors;
    row = (row.array() - row.maxCoeff()).max(-50).exp();
    row /= row.sum();
  }
  return scores;
}

}  // namespace

/// The things of one part of the sample.
struct ClassJudge::Labelled {
  Labelled(std::span<const Scene* const> sample, std::size_t part) {
    for (const Scene* scene : sample) {
      if (scene->seen->part == part) things.insert(things.end(), scene->things.begin(), scene->things.end());
    }
    descriptors.resize(std::ssize(things), kWidth);
    for (Index row = 0; const Scene* scene : sample) {
      if (scene->seen->part != part) continue;
      descriptors.middleRows(row, std::ssize(scene->things)) = descriptorsOf(scene->seen->labels);
      row += std::ssize(scene->things);
    }
  }

  std::vector<Thing> things;
  Matrix descriptors;
};

struct ClassJudge::Sums {
  explicit Sums(Index classes)
      : counts(Row::Zero(classes)), descriptors(Matrix::Zero(classes, kWidth)), shapes(Matrix::Zero(classes, 4)) {}

  void add(const Labelled& labelled) {
    const Matrix& own = labelled.descriptors;
    for (Index row = 0; const Thing& thing : labelled.things) {
      counts[thing.classIndex] += 1;
      descriptors.row(thing.classIndex) += own.row(row++);
      shapes.row(thing.classIndex).head<2>() += shapeOf(thing.box);
      shapes.row(thing.classIndex).tail<2>() += shapeOf(thing.box).cwiseAbs2();
    }
    products += times(own, own, Transposed::First);
  }
  void add(const Sums& other, float factor) {
    counts += factor * other.counts;
    descriptors += factor * other.descriptors;
    shapes += factor * other.shapes;
    products += factor * other.products;
  }

  Row counts;
  Matrix descriptors;
  Matrix shapes;
  Matrix products = Matrix::Zero(kWidth, kWidth);
};

ClassJudge::ClassJudge(std::span<const Scene* const> sample, std::size_t classCount) : known_(classCount) {
  Sums all(static_cast<Index>(classCount));
  std::vector<Sums> ofParts(kParts, all);
  std::vector<Labelled> labelled;
  for (std::size_t part = 0; part < kParts; ++part) ofParts[part].add(labelled.emplace_back(sample, part));
  for (const Sums& sums : ofParts) all.add(sums, 1);
  for (std::size_t part = 0; part < kParts; ++part) {
    Sums others = all;
    others.add(ofParts[part], -1);
    parts_[part] = discriminantsOf(others);
  }
  calibrate(labelled);
}

ClassJudge::Discriminants ClassJudge::discriminantsOf(const Sums& sums) {
  const float total = std::max(sums.counts.sum(), 1.0F);
  Discriminants fit{.mean = sums.descriptors.colwise().sum() / total, .counts = sums.counts};
  Matrix means = sums.counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums.descriptors;
  Matrix within = (sums.products - times(means, sums.descriptors, Transposed::First)) / total;
  // The fewer the examples, the less their covariance is believed.
  within.diagonal().array() += (0.02F + std::pow(640 / total, 1.5F)) * within.diagonal().mean() + 1e-3F;
  means = sums.counts.cwiseMin(1).asDiagonal() * (means.rowwise() - fit.mean);
  fit.whitening = whiteningFor(within);
  fit.directions = times(means, fit.whitening);
  normaliseRows(fit.directions);

  constexpr float kPull = 3;  // boxes' worth of the shapes of all classes
  const Row usual = sums.shapes.colwise().sum() / total;
  fit.shapes = (sums.counts.array() + kPull).inverse().matrix().asDiagonal() * (sums.shapes.rowwise() + kPull * usual);
  fit.shapes.rightCols<2>() =
      (fit.shapes.rightCols<2>() - fit.shapes.leftCols<2>().cwiseAbs2()).cwiseMax(1e-3F).cwiseSqrt();
  return fit;
}

Matrix ClassJudge::likenessesOf(const Matrix& descriptors, std::size_t part) const {
  const Discriminants& fit = parts_[part];
  Matrix whitened = times(descriptors.rowwise() - fit.mean, fit.whitening);
  normaliseRows(whitened);
  return times(whitened, fit.directions, Transposed::Second);
}

/// The held-out labels tell what a difference between two cosines is worth, and which classes are recognised.
void ClassJudge::calibrate(std::span<const Labelled> labelled) {
  constexpr float kSlips = 0.02F;
  constexpr Index kTries = 16;
  const auto sharpnessAt = [](Index step) { return 140 * std::pow(0.75F, static_cast<float>(step)); };
  Row likelihoods = Row::Zero(kTries);
  Row counts = Row::Zero(std::ssize(known_));
  Row recognised = counts;
  for (std::size_t part = 0; part < kParts; ++part) {
    const Discriminants& fit = parts_[part];
    const Matrix scores = likenessesOf(labelled[part].descriptors, part);
    for (Index step = 0; step < kTries; ++step) {
      const Matrix chances = chancesOf(scores, sharpnessAt(step), fit.counts);
      for (Index row = 0; const Thing& thing : labelled[part].things)
        likelihoods[step] += std::log(chances(row++, thing.classIndex) + kSlips / static_cast<float>(known_.size()));
    }
    for (Index row = 0; const Thing& thing : labelled[part].things) {
      counts[thing.classIndex] += 1;
      recognised[thing.classIndex] += scores(row, thing.classIndex) >= scores.row(row).maxCoeff() ? 1.0F : 0.0F;
      ++row;
    }
  }
  Index best = 0;
  likelihoods.maxCoeff(&best);
  sharpness_ = sharpnessAt(best);
  for (Index i = 0; i < counts.size(); ++i) known_[i] = recognised[i] >= std::max(2.0F, 0.25F * counts[i]);
}

ClassViews ClassJudge::view(const Examined& boxes, std::size_t part) const {
  const Matrix likenesses = likenessesOf(descriptorsOf(boxes), part);
  return {chancesOf(likenesses, sharpness_, parts_[part].counts), likenesses};
}

Row ClassJudge::signsOf(const ClassViews& views, Index row, const Box& box, std::uint32_t classIndex,
                        std::size_t part) const {
  const Discriminants& fit = parts_[part];
  const auto chances = views.chances.row(row);
  const float ofOthers = chances.head(classIndex).sum() + chances.tail(chances.size() - classIndex - 1).sum();
  const float share = (fit.counts[classIndex] + 0.5F) / (fit.counts.sum() + 1);
  const float againstClass = std::log((ofOthers + 1e-9F) * share / (chances[classIndex] + 1e-9F));
  const Eigen::RowVector2f oddness = (shapeOf(box) - fit.shapes.row(classIndex).head<2>())
                                         .cwiseQuotient(fit.shapes.row(classIndex).tail<2>())
                                         .cwiseAbs()
                                         .cwiseMin(6);
  Row signs(kSigns);
  signs << std::asinh(againstClass / 2), 4 * views.likenesses(row, classIndex) - 2,
      4 * views.likenesses.row(row).maxCoeff() - 2, 2 * chances.maxCoeff() - 1,
      3 / std::sqrt(fit.counts[classIndex] + 1), oddness[0] / 2, oddness[1] / 2;
  return signs;
}

Matrix ClassJudge::signsWithoutClass(const ClassViews& views) {
  Matrix signs(views.chances.rows(), kSignsWithoutClass);
  signs << 4 * views.likenesses.rowwise().maxCoeff().array() - 2, 2 * views.chances.rowwise().maxCoeff().array() - 1;
  return signs;
}

}  // namespace rl::vision
