#include "core/vision/alignment.h"

#include <Eigen/Cholesky>

#include "core/image/likeness.h"
#include "core/image/plane.h"
#include "core/vision/model/matrix.h"

namespace rl::vision {
namespace {

DecodedImage asDecoded(const QImage& image) {
  return {.pixels = image, .fullSize = image.size()};
}

/// An image's luma, of which any part can be averaged into cells.
class LumaSums {
 public:
  explicit LumaSums(const QImage& image) {
    const ChannelPlane plane = planeOf(asDecoded(image), Channel::Luma, image.size().boundedTo({512, 512}));
    sums_.setZero(static_cast<Index>(plane.height) + 1, static_cast<Index>(plane.width) + 1);
    for (Index y = 1, next = 0; y < sums_.rows(); ++y) {
      for (Index x = 1; x < sums_.cols(); ++x)
        sums_(y, x) = plane.levels[next++] + sums_(y - 1, x) + sums_(y, x - 1) - sums_(y - 1, x - 1);
    }
  }

  /// With a mean of zero and a length of one, so that exposure does not count. Edges are left, top, right and bottom,
  /// as fractions; they may be inverted, which mirrors the part.
  Eigen::VectorXd cellsOf(const Eigen::Vector4d& edges, Index side) const {
    MatrixOf<double> corners(side + 1, side + 1);
    for (Index y = 0; y <= side; ++y) {
      for (Index x = 0; x <= side; ++x) {
        corners(y, x) =
            sumBefore(edges[0] + (edges[2] - edges[0]) * static_cast<double>(x) / static_cast<double>(side),
                      edges[1] + (edges[3] - edges[1]) * static_cast<double>(y) / static_cast<double>(side));
      }
    }
    const MatrixOf<double> cells = (corners.bottomRightCorner(side, side) - corners.bottomLeftCorner(side, side) -
                                    corners.topRightCorner(side, side) + corners.topLeftCorner(side, side)) /
                                   ((edges[2] - edges[0]) * (edges[3] - edges[1]));
    return (Eigen::ArrayXd::Map(cells.data(), cells.size()) - cells.mean()).matrix().normalized();
  }

 private:
  double sumBefore(double x, double y) const {
    x = std::clamp(x, 0.0, 1.0) * static_cast<double>(sums_.cols() - 1);
    y = std::clamp(y, 0.0, 1.0) * static_cast<double>(sums_.rows() - 1);
    const Index column = std::min(static_cast<Index>(x), sums_.cols() - 2);
    const Index row = std::min(static_cast<Index>(y), sums_.rows() - 2);
    const double right = x - static_cast<double>(column);
    const double above = sums_(row, column) + right * (sums_(row, column + 1) - sums_(row, column));
    const double below = sums_(row + 1, column) + right * (sums_(row + 1, column + 1) - sums_(row + 1, column));
    return above + (y - static_cast<double>(row)) * (below - above);
  }

  MatrixOf<double> sums_;
};

struct Placement {
  Eigen::Vector4d edges;  // of the part within the whole
  bool mirrorsX = false;
  bool mirrorsY = false;
  double agreement = -1;

  Eigen::Vector4d ownEdges() const {
    return {mirrorsX ? 1.0 : 0.0, mirrorsY ? 1.0 : 0.0, mirrorsX ? 0.0 : 1.0, mirrorsY ? 0.0 : 1.0};
  }
};

/// The few best of all placements on a coarse lattice.
std::vector<Placement> searchCoarsely(const LumaSums& whole, const LumaSums& part) {
  constexpr Index kSide = 6;
  constexpr int kLattice = 12;
  constexpr std::size_t kKept = 4;
  std::vector<std::pair<double, double>> spans;
  for (int first = 0; first <= kLattice / 2; ++first) {
    for (int last = first + kLattice / 2; last <= kLattice; ++last)
      spans.emplace_back(1.0 * first / kLattice, 1.0 * last / kLattice);
  }
  std::vector<std::pair<Placement, Eigen::VectorXd>> mirrorings;
  for (int each = 0; each < 4; ++each) {
    const Placement placement{Eigen::Vector4d::Zero(), each % 2 == 1, each >= 2};
    mirrorings.emplace_back(placement, part.cellsOf(placement.ownEdges(), kSide));
  }
  std::vector<Placement> all;
  for (const auto& [left, right] : spans) {
    for (const auto& [top, bottom] : spans) {
      const Eigen::Vector4d edges(left, top, right, bottom);
      const Eigen::VectorXd cells = whole.cellsOf(edges, kSide);
      for (const auto& [mirroring, own] : mirrorings)
        all.push_back({edges, mirroring.mirrorsX, mirroring.mirrorsY, cells.dot(own)});
    }
  }
  std::ranges::partial_sort(all, all.begin() + kKept, std::greater(), &Placement::agreement);
  all.resize(kKept);
  return all;
}

/// By Gauss and Newton's method, on ever finer cells. False as soon as they plainly disagree.
bool refine(Placement& placement, const LumaSums& whole, const LumaSums& part) {
  for (const Index side : {8, 16, 32, 64}) {
    const Eigen::VectorXd wanted = part.cellsOf(placement.ownEdges(), side);
    for (int step = 0; step < 5; ++step) {
      const Eigen::VectorXd cells = whole.cellsOf(placement.edges, side);
      Eigen::MatrixX4d slopes(cells.size(), 4);
      for (Index edge = 0; edge < 4; ++edge) {
        const double inwards = (edge < 2 ? 0.1 : -0.1) / static_cast<double>(side);
        slopes.col(edge) =
            (whole.cellsOf(placement.edges + inwards * Eigen::Vector4d::Unit(edge), side) - cells) / inwards;
      }
      const Eigen::Matrix4d curvature = slopes.transpose().lazyProduct(slopes) + 1e-3 * Eigen::Matrix4d::Identity();
      const Eigen::Vector4d change = curvature.ldlt().solve(slopes.transpose().lazyProduct(wanted - cells));
      placement.edges = (placement.edges + change.cwiseMax(-0.04).cwiseMin(0.04)).cwiseMax(0).cwiseMin(1);
      if ((placement.edges.tail<2>() - placement.edges.head<2>()).minCoeff() < 0.4) return false;
    }
    if (whole.cellsOf(placement.edges, side).dot(wanted) < 0.97) return false;
  }
  return true;
}

bool isPartOf(const QImage& part, const LumaSums& ofPart, const QImage& whole, const LumaSums& ofWhole) {
  for (Placement placement : searchCoarsely(ofWhole, ofPart)) {
    if (!refine(placement, ofWhole, ofPart)) continue;
    const Eigen::Vector4d& edges = placement.edges;
    const QRect place(QPoint(qRound(edges[0] * whole.width()), qRound(edges[1] * whole.height())),
                      QPoint(qRound(edges[2] * whole.width()) - 1, qRound(edges[3] * whole.height()) - 1));
    const double share = (edges.tail<2>() - edges.head<2>()).prod();
    // Plain copies are the audit's own business, and a camera that shook by a pixel has cropped nothing.
    if (!placement.mirrorsX && !placement.mirrorsY && share > 0.97) break;
    const QImage unmirrored = part.mirrored(placement.mirrorsX, placement.mirrorsY);
    return showSamePicture(asDecoded(whole.copy(place)), asDecoded(unmirrored));
  }
  return false;
}

}  // namespace

AlteredCopy whichIsAlteredCopy(const QImage& one, const QImage& other) {
  constexpr int kLeastSide = 64;  // a part of anything smaller fits too many pictures
  if (std::min({one.width(), one.height(), other.width(), other.height()}) < kLeastSide) return AlteredCopy::Neither;
  const LumaSums ofOne(one);
  const LumaSums ofOther(other);
  if (isPartOf(other, ofOther, one, ofOne)) return AlteredCopy::Second;
  return isPartOf(one, ofOne, other, ofOther) ? AlteredCopy::First : AlteredCopy::Neither;
}

}  // namespace rl::vision
