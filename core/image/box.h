#pragma once

#include <algorithm>
#include <cmath>

namespace rl {

/// Corners as fractions of the image, exactly as stored: possibly inverted, outside the image, or not finite.
template <typename Number>
struct Corners {
  Number xmin = 0;
  Number ymin = 0;
  Number xmax = 0;
  Number ymax = 0;

  Number width() const { return xmax - xmin; }
  Number height() const { return ymax - ymin; }
  Number area() const { return std::abs(width() * height()); }
  /// Width over height in pixels, given the image's.
  Number aspect(Number ofImage) const { return ofImage * width() / height(); }
  Number centreX() const { return (xmin + xmax) / 2; }
  Number centreY() const { return (ymin + ymax) / 2; }
  bool isFinite() const { return std::isfinite(xmin + ymin + xmax + ymax); }
  bool isInverted() const { return xmin > xmax || ymin > ymax; }
  bool leavesImage() const {
    constexpr auto kRounding = static_cast<Number>(1e-5);
    return std::min({xmin, ymin, xmax, ymax}) < -kRounding || std::max({xmin, ymin, xmax, ymax}) > 1 + kRounding;
  }

  /// From pixels to fractions of `size`, and back.
  Corners dividedBy(const auto& size) const {
    return {xmin / size.width(), ymin / size.height(), xmax / size.width(), ymax / size.height()};
  }
  Corners times(const auto& size) const {
    return {xmin * size.width(), ymin * size.height(), xmax * size.width(), ymax * size.height()};
  }
  Corners ordered() const {
    return {std::min(xmin, xmax), std::min(ymin, ymax), std::max(xmin, xmax), std::max(ymin, ymax)};
  }
  Corners cutToImage() const {
    const auto inside = [](Number value) { return std::clamp<Number>(value, 0, 1); };
    return {inside(xmin), inside(ymin), inside(xmax), inside(ymax)};
  }

  template <typename Other>
  Corners<Other> as() const {
    return {static_cast<Other>(xmin), static_cast<Other>(ymin), static_cast<Other>(xmax), static_cast<Other>(ymax)};
  }
  bool operator==(const Corners&) const = default;
};

using Box = Corners<float>;
/// For edits: a typed pixel coordinate must survive the trip through a fraction.
using ExactBox = Corners<double>;

}  // namespace rl
