#include "core/image/raw_pixels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

namespace rl {
namespace {

template <typename Sample>
Sample sampleAt(std::string_view bytes, std::size_t index) {
  Sample sample{};
  std::memcpy(&sample, bytes.data() + index * sizeof(Sample), sizeof(Sample));
  return sample;
}

/// The values to show as black and as white.
template <typename Sample>
std::pair<double, double> displayRange(std::string_view bytes) {
  if (sizeof(Sample) == 1) return {0, 255};
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::size_t i = 0; i < bytes.size() / sizeof(Sample); ++i) {
    const auto value = static_cast<double>(sampleAt<Sample>(bytes, i));
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low >= 0 && high <= 1) return {0, 1};
  if (low >= 0 && high <= 255 && high > 16) return {0, 255};
  return {low, high > low ? high : low + 1};
}

template <typename Sample>
Result<QImage> paintSamples(std::string_view bytes, const RawShape& shape) {
  const auto channels = static_cast<std::size_t>(shape.channels);
  if (bytes.size() != static_cast<std::size_t>(shape.width * shape.height) * channels * sizeof(Sample)) {
    return fail("the pixels changed while they were read");
  }
  // Alpha is left out, as TensorFlow leaves it out: a fourth channel is as often depth or infrared.
  QImage image(static_cast<int>(shape.width), static_cast<int>(shape.height), QImage::Format_RGB32);
  if (image.isNull()) return fail("there is not enough memory to decode the image");
  const auto [low, high] = displayRange<Sample>(bytes);
  const double gain = 255 / (high - low);
  const double black = low;
  const std::size_t channelStep = shape.channelsFirst ? static_cast<std::size_t>(shape.width * shape.height) : 1;
  const std::size_t pixelStep = shape.channelsFirst ? 1 : channels;
  std::size_t first = 0;
  const auto level = [&](std::size_t channel) -> int {
    const Sample sample = sampleAt<Sample>(bytes, first + channel * channelStep);
    if constexpr (sizeof(Sample) == 1) return sample;
    const double scaled = (static_cast<double>(sample) - black) * gain;
    return scaled > 0 ? static_cast<int>(std::lround(std::min(scaled, 255.0))) : 0;
  };
  for (int y = 0; y < image.height(); ++y) {
    auto* row = reinterpret_cast<QRgb*>(image.scanLine(y));
    for (int x = 0; x < image.width(); ++x, first += pixelStep) {
      const int red = level(shape.bgr && channels >= 3 ? 2 : 0);
      row[x] = channels < 3 ? qRgb(red, red, red) : qRgb(red, level(1), level(shape.bgr ? 0 : 2));
    }
  }
  return image;
}

template <typename Sample>
Result<QImage> paintList(const std::vector<Sample>& list, const RawShape& shape) {
  return paintSamples<Sample>({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Sample)}, shape);
}

Result<QImage> paintFeature(const FeatureView& feature, const RawShape& shape) {
  if (feature.kind() == FeatureKind::Float) return paintList(std::get<FloatValues>(feature.values()), shape);
  if (feature.kind() == FeatureKind::Int64) return paintList(std::get<IntValues>(feature.values()), shape);
  const std::string_view bytes = feature.firstBytes().value_or("");
  switch (bytes.size() / static_cast<std::size_t>(shape.height * shape.width * shape.channels)) {
    case 1: return paintSamples<std::uint8_t>(bytes, shape);
    case 2: return paintSamples<std::uint16_t>(bytes, shape);
    case 4: return paintSamples<float>(bytes, shape);
    default: return paintSamples<double>(bytes, shape);
  }
}

}  // namespace

RawShape combineShape(RawShape stated, double height, double width, double channels, std::span<const double> list) {
  const bool listed = height == 0 && width == 0 && (list.size() == 2 || list.size() == 3);
  if (listed && list.size() == 3 && list[0] <= 4 && list[2] > 4) {
    stated.channelsFirst = true;
    std::tie(channels, height, width) = std::tuple(list[0], list[1], list[2]);
  } else if (listed && (list.size() == 2 || list[2] <= 4)) {  // with more channels than that, it is a volume
    std::tie(height, width, channels) = std::tuple(list[0], list[1], list.size() == 3 ? list[2] : 0);
  }
  const auto fill = [](std::int64_t& size, double value) {
    constexpr double kAbsurd = 1e15;
    if (size == 0 && value > 0) size = static_cast<std::int64_t>(std::min(value, kAbsurd));
  };
  fill(stated.height, height);
  fill(stated.width, width);
  fill(stated.channels, channels);
  return stated;
}

std::optional<RawShape> fitRawShape(FeatureKind kind, std::uint64_t count, RawShape shape) {
  if (!checkImageSize(shape.width, shape.height) || shape.channels < 0 || count == 0) return std::nullopt;
  const auto pixels = static_cast<std::uint64_t>(shape.width * shape.height);
  if (count % pixels != 0) return std::nullopt;
  const auto perPixel = static_cast<std::int64_t>(count / pixels);
  for (const std::int64_t sampleBytes : {1, 2, 4, 8}) {
    if ((sampleBytes > 1 && kind != FeatureKind::Bytes) || perPixel % sampleBytes != 0) break;
    const std::int64_t channels = perPixel / sampleBytes;
    if (shape.channels != 0 ? channels == shape.channels : channels == 1 || channels == 3 || channels == 4) {
      shape.channels = channels;
      return shape;
    }
  }
  return std::nullopt;
}

std::uint64_t rawCount(const FeatureView& feature) {
  return feature.isNumeric() ? feature.size() : feature.firstBytes().value_or("").size();
}

Result<DecodedImage> decodeRawPixels(const FeatureView& feature, RawShape shape) {
  RL_TRY(checkImageSize(shape.width, shape.height));
  const auto fitted = fitRawShape(feature.kind(), rawCount(feature), shape);
  if (!fitted) {
    return fail("its {} are neither an image file nor raw pixels of {} × {}{}",
                countOf(rawCount(feature), feature.isNumeric() ? "number" : "byte"), shape.width, shape.height,
                shape.channels != 0 ? fmt::format(" × {}", shape.channels) : "");
  }
  RL_ASSIGN(const QImage pixels, paintFeature(feature, *fitted));
  return DecodedImage{pixels, ImageFormat::Raw, pixels.size(), feature.encodedList().size()};
}

std::optional<RawShape> imageShapeOf(Shape shape) {
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() == 2) shape.push_back(1);
  const RawShape raw = combineShape({}, 0, 0, 0, std::vector<double>(shape.begin(), shape.end()));
  return raw.height > 0 && raw.width > 0 && raw.channels > 0 ? std::optional(raw) : std::nullopt;
}

Result<DecodedImage> decodeTensorPixels(const Tensor& tensor, bool bgr) {
  auto shape = imageShapeOf(tensor.shape());
  if (shape) shape->bgr = bgr;
  if (!shape || tensor.dtype() == DType::String)
    return fail("a tensor of {}, {}, is no image", kDTypeNames[tensor.dtype()], formatShape(tensor.shape()));
  RL_TRY(checkImageSize(shape->width, shape->height));
  const auto paint = [&] {
    if (tensor.dtype() == DType::UInt8) return paintSamples<std::uint8_t>(tensor.bytes(), *shape);
    if (tensor.dtype() == DType::Float32) return paintSamples<float>(tensor.bytes(), *shape);
    std::vector<double> numbers(static_cast<std::size_t>(tensor.size()));
    tensor.readNumbers(0, 1, numbers);
    return paintList(numbers, *shape);
  };
  RL_ASSIGN(const QImage pixels, paint());
  return DecodedImage{pixels, ImageFormat::Raw, pixels.size(), tensor.bytes().size()};
}

}  // namespace rl
