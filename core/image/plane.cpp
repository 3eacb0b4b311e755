#include "core/image/plane.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/image/codec.h"

namespace rl {
namespace {

ChannelPlane channelOf(const QImage& image, Channel channel) {
  constexpr int kBandPixels = 1 << 16;
  constexpr std::array<std::array<int, 4>, 3> kWeights{{{77, 150, 29, 0}, {-43, -85, 128, 128}, {128, -107, -21, 128}}};
  const auto [red, green, blue, middle] = kWeights[static_cast<std::size_t>(channel)];
  ChannelPlane plane{static_cast<std::size_t>(image.width()), static_cast<std::size_t>(image.height())};
  plane.levels.resize(plane.width * plane.height);
  std::uint8_t* level = plane.levels.data();
  const int rows = image.format() == QImage::Format_RGB32 ? image.height() : std::max(1, kBandPixels / image.width());
  for (int top = 0; top < image.height(); top += rows) {
    const QImage band = forDisplay(
        rows >= image.height() ? image : image.copy(0, top, image.width(), std::min(rows, image.height() - top)), 0);
    for (int y = 0; y < band.height(); ++y) {
      for (const QRgb pixel : std::span(reinterpret_cast<const QRgb*>(band.constScanLine(y)), plane.width)) {
        *level++ = static_cast<std::uint8_t>(((qRed(pixel) * red + qGreen(pixel) * green + qBlue(pixel) * blue) >> 8) +
                                             middle);
      }
    }
  }
  return plane;
}

ChannelPlane roughnessOf(const QImage& image) {
  ChannelPlane plane = channelOf(image, Channel::Luma);
  for (std::size_t y = 0; y < plane.height; ++y) {
    for (std::size_t x = 0; x < plane.width; ++x) {
      std::uint8_t* at = &plane.levels[y * plane.width + x];
      const int across = x + 1 < plane.width ? std::abs(at[1] - at[0]) : 0;
      const int down = y + 1 < plane.height ? std::abs(at[plane.width] - at[0]) : 0;
      *at = static_cast<std::uint8_t>(std::max(across, down));
    }
  }
  return plane;
}

/// A reduced JPEG rounds its sides up, so its last row and column may reach past the picture.
QSizeF extentOf(const DecodedImage& image) {
  for (const int divisor : {2, 4, 8}) {
    const QSizeF exact = QSizeF(image.fullSize) / divisor;
    if (image.format == ImageFormat::Jpeg &&
        QSizeF(std::ceil(exact.width()), std::ceil(exact.height())) == image.pixels.size())
      return exact;
  }
  return image.pixels.size();
}

/// The pixels of a line that lie under one pixel of a line of another length, each with its share.
using Covered = std::vector<std::pair<std::size_t, float>>;

Covered coveredBy(std::size_t at, double from, std::size_t to) {
  const double start = from * static_cast<double>(at) / static_cast<double>(to);
  const double end = std::min(from, from * static_cast<double>(at + 1) / static_cast<double>(to));
  Covered covered;
  for (auto place = static_cast<std::size_t>(start); static_cast<double>(place) < end; ++place) {
    const auto left = static_cast<double>(place);
    covered.emplace_back(place, (std::min(end, left + 1) - std::max(start, left)) / (end - start));
  }
  return covered;
}

}  // namespace

ChannelPlane planeOf(const DecodedImage& image, Channel channel, QSize size) {
  ChannelPlane plane = channel == Channel::Roughness ? roughnessOf(image.pixels) : channelOf(image.pixels, channel);
  const QSizeF extent = extentOf(image);
  if (extent == size) return plane;
  ChannelPlane scaled{static_cast<std::size_t>(size.width()), static_cast<std::size_t>(size.height())};
  std::vector<Covered> columns;
  for (std::size_t x = 0; x < scaled.width; ++x) columns.push_back(coveredBy(x, extent.width(), scaled.width));
  scaled.levels.reserve(scaled.width * scaled.height);
  std::vector<float> row;
  for (std::size_t y = 0; y < scaled.height; ++y) {
    row.assign(plane.width, 0);
    for (const auto& [place, share] : coveredBy(y, extent.height(), scaled.height)) {
      for (std::size_t x = 0; x < plane.width; ++x)
        row[x] += share * static_cast<float>(plane.levels[place * plane.width + x]);
    }
    for (const Covered& column : columns) {
      float mean = 0.5F;  // so that cutting off the fraction rounds
      for (const auto& [place, share] : column) mean += share * row[place];
      scaled.levels.push_back(static_cast<std::uint8_t>(mean));
    }
  }
  return scaled;
}

}  // namespace rl
