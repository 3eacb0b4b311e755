#pragma once

#include <Eigen/Core>

/// Eigen holds the numbers. Products go through oneDNN, which chooses its instructions when it runs.
namespace rl::vision {

using Eigen::Index;
template <typename Number>
using MatrixOf = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<float>;
using Row = Eigen::RowVectorXf;
using MatrixView = Eigen::Ref<const Matrix>;
using RowView = Eigen::Ref<const Row>;

enum class Transposed { Neither, First, Second };

/// `product` must have its size already.
void multiply(Eigen::Ref<Matrix> product, const MatrixView& first, const MatrixView& second,
              Transposed which = Transposed::Neither);
Matrix times(const MatrixView& first, const MatrixView& second, Transposed which = Transposed::Neither);

/// Scales each row to a length of one, unless it is zero.
void normaliseRows(Matrix& matrix);

/// The directions in which the rows vary most, as the rows of `axes`, the strongest first.
struct PrincipalAxes {
  PrincipalAxes(Matrix rows, Index most);

  Row mean;
  Matrix axes;
  Row variances;
};

/// Rows of that covariance, times this, have none between their columns and a variance of one in each.
Matrix whiteningFor(const Matrix& covariance);

/// A job shares whole images among its threads, so oneDNN must start none of its own. Call it before any use of that.
void stayOnThisThread();

}  // namespace rl::vision
