#include "core/predictions/suspects/regression.h"

#include <Eigen/Cholesky>

namespace rl {
namespace {

/// A column of ones, and then each of the cases' with a mean of 0 and a deviation of 1.
Eigen::MatrixXd standardised(const Cases& cases) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Ones(std::ssize(cases.classes), std::ssize(cases.columns) + 1);
  for (Eigen::Index column = 1; const std::vector<double>& values : cases.columns) {
    Eigen::ArrayXd centred = Eigen::ArrayXd::Map(values.data(), matrix.rows());
    centred -= centred.mean();
    matrix.col(column++) = centred / (std::sqrt(centred.square().mean()) + 1e-6);
  }
  return matrix;
}

/// Newton's method. Each case has one offset, so those are eliminated first, and a small system is left.
class Regression {
 public:
  Regression(const Cases& cases, const Target& target)
      : classes_(cases.classes),
        target_(target),
        x_(standardised(cases)),
        slopes_(Eigen::VectorXd::Zero(x_.cols())),
        offsets_(Eigen::VectorXd::Zero(static_cast<Eigen::Index>(cases.classCount))),
        fit_(Eigen::VectorXd::Zero(x_.rows())) {
    pull_[0] = isChance() ? 0.1 : 0.001;
    linearise();
  }

  void improve() {
    Eigen::VectorXd classGradient = -target_.classPull * offsets_;
    for (Eigen::Index row = 0; const std::uint32_t each : classes_) classGradient[each] += residual_[row++];
    const Eigen::VectorXd change = system_.solve(x_.transpose() * residual_ - pull_.cwiseProduct(slopes_) -
                                                 classMeans_.transpose() * classGradient);
    const Eigen::VectorXd classChange = classGradient.cwiseQuotient(classCurvature_) - classMeans_ * change;

    // A full step can overshoot without end where a class is far from the rest.
    constexpr double kLongestStep = 2;
    const double longest = std::max(change.lpNorm<Eigen::Infinity>(), classChange.lpNorm<Eigen::Infinity>());
    const double length = isChance() ? kLongestStep / std::max(longest, kLongestStep) : 1;
    slopes_ += length * change;
    offsets_ += length * classChange;
    fit_ = x_ * slopes_;
    for (Eigen::Index row = 0; const std::uint32_t each : classes_) fit_[row++] += offsets_[each];
    linearise();
  }

  /// One more step for each case, which takes that case's own pull away.
  std::vector<double> fitsWithoutOwnCases() const {
    const Eigen::MatrixXd inverse = system_.solve(Eigen::MatrixXd::Identity(x_.cols(), x_.cols()));
    std::vector<double> fits;
    Eigen::RowVectorXd centred;
    for (Eigen::Index row = 0; const std::uint32_t each : classes_) {
      centred = x_.row(row) - classMeans_.row(each);
      const double doubt = 1 / classCurvature_[each] + centred.lazyProduct(inverse).dot(centred);
      constexpr double kLargestShift = 3;  // beyond it, one step is no guide
      const double shift = residual_[row] * doubt / std::max(1 - curvature_[row] * doubt, 1e-6);
      fits.push_back(fit_[row++] - std::clamp(shift, -kLargestShift, kLargestShift));
    }
    return fits;
  }

 private:
  bool isChance() const { return target_.kind == Target::Kind::Chance; }

  void linearise() {
    const auto weights = Eigen::ArrayXd::Map(target_.weights.data(), x_.rows());
    const Eigen::ArrayXd mean = isChance() ? Eigen::ArrayXd(1 / (1 + (-fit_.array()).exp())) : fit_.array();
    curvature_ = isChance() ? Eigen::ArrayXd(weights * mean * (1 - mean)) : weights;
    residual_ = weights * (Eigen::ArrayXd::Map(target_.values.data(), x_.rows()) - mean);
    const Eigen::MatrixXd curved = curvature_.asDiagonal() * x_;

    Eigen::MatrixXd cross = Eigen::MatrixXd::Zero(offsets_.size(), x_.cols());
    classCurvature_ = Eigen::VectorXd::Constant(offsets_.size(), target_.classPull);
    for (Eigen::Index row = 0; const std::uint32_t each : classes_) {
      cross.row(each) += curved.row(row);
      classCurvature_[each] += curvature_[row++];
    }
    classMeans_ = classCurvature_.cwiseInverse().asDiagonal() * cross;
    Eigen::MatrixXd system = x_.transpose() * curved - cross.transpose() * classMeans_;
    system.diagonal() += pull_;
    system_.compute(system);
  }

  std::span<const std::uint32_t> classes_;
  const Target& target_;
  Eigen::MatrixXd x_;
  Eigen::VectorXd pull_ = Eigen::VectorXd::Ones(x_.cols());
  Eigen::VectorXd slopes_;
  Eigen::VectorXd offsets_;
  Eigen::VectorXd fit_;
  // At the present fit:
  Eigen::VectorXd residual_;
  Eigen::VectorXd curvature_;
  Eigen::VectorXd classCurvature_;
  Eigen::MatrixXd classMeans_;
  Eigen::LLT<Eigen::MatrixXd> system_;
};

}  // namespace

std::vector<double> regress(const Cases& cases, const Target& target) {
  if (cases.classes.empty()) return {};
  Regression regression(cases, target);
  for (int step = 0; step < (target.kind == Target::Kind::Chance ? 8 : 1); ++step) regression.improve();
  return regression.fitsWithoutOwnCases();
}

}  // namespace rl
