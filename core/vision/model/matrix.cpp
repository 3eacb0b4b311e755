#include "core/vision/model/matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <csignal>

#include <dlfcn.h>
#include <oneapi/dnnl/dnnl.h>

namespace rl::vision {
namespace {

/// oneDNN 2's matrix product points the stack into its workspace, where a signal's handler would overwrite the heap.
class SignalsHeldBack {
 public:
  SignalsHeldBack() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeldBack(const SignalsHeldBack&) = delete;
  SignalsHeldBack& operator=(const SignalsHeldBack&) = delete;
  ~SignalsHeldBack() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void stayOnThisThread() {
  // Looked up and not linked, since it must be that of the OpenMP which oneDNN was built with.
  static const auto setThreads = reinterpret_cast<void (*)(int)>(::dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  if (setThreads) setThreads(1);
}

void multiply(Eigen::Ref<Matrix> product, const MatrixView& first, const MatrixView& second, Transposed which) {
  const Index inner = which == Transposed::First ? first.rows() : first.cols();
  if (product.size() == 0 || inner == 0) return void(product.setZero());
  stayOnThisThread();
  const SignalsHeldBack held;
  const dnnl_status_t status =
      dnnl_sgemm(which == Transposed::First ? 'T' : 'N', which == Transposed::Second ? 'T' : 'N', product.rows(),
                 product.cols(), inner, 1, first.data(), first.outerStride(), second.data(), second.outerStride(), 0,
                 product.data(), product.outerStride());
  if (status != dnnl_success) throw std::bad_alloc();  // the one way in which it fails on matrices that fit each other
}

Matrix times(const MatrixView& first, const MatrixView& second, Transposed which) {
  Matrix product(which == Transposed::First ? first.cols() : first.rows(),
                 which == Transposed::Second ? second.rows() : second.cols());
  multiply(product, first, second, which);
  return product;
}

void normaliseRows(Matrix& matrix) {
  for (auto row : matrix.rowwise()) row.normalize();
}

PrincipalAxes::PrincipalAxes(Matrix rows, Index most) : mean(rows.colwise().mean()) {
  rows.rowwise() -= mean;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(times(rows, rows, Transposed::First) /
                                                              static_cast<float>(rows.rows()));
  const Index count = std::min(most, rows.cols());
  axes = solver.eigenvectors().rightCols(count).rowwise().reverse().transpose();
  variances = solver.eigenvalues().tail(count).reverse().cwiseMax(0).transpose();
}

Matrix whiteningFor(const Matrix& covariance) {
  Eigen::MatrixXf inverse = Eigen::MatrixXf::Identity(covariance.rows(), covariance.cols());
  Eigen::LLT<Eigen::MatrixXf>(covariance).matrixL().solveInPlace(inverse);
  return inverse.transpose();
}

}  // namespace rl::vision
