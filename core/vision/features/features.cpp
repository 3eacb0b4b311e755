#include "core/vision/features/features.h"

#include <xxhash.h>

#include "core/base/packer.h"

namespace rl::vision {
namespace {

constexpr int kPatch = Backbone::kPatchPixels;

/// One tile's extent along an axis, in patches.
struct TileSpan {
  int first = 0;
  int length = 0;
  int firstUsed = 0;  ///< those before it are better seen in the tile before
};

/// Tiles are no larger than the images that the model was trained on, which also keeps the time linear in the area.
std::vector<TileSpan> tilesAlong(int length) {
  constexpr int kLongest = 37;
  constexpr int kOverlap = 4;
  if (length <= kLongest) return {{0, length, 0}};
  const int count = (length - kOverlap - 1) / (kLongest - kOverlap) + 1;
  const int each = (length + (count - 1) * kOverlap - 1) / count + 1;
  std::vector<TileSpan> spans;
  for (int i = 0; i < count; ++i) spans.push_back({i * (length - each) / (count - 1), each, i == 0 ? 0 : kOverlap / 2});
  return spans;
}

Result<Features> embedInTiles(const Backbone& backbone, const QImage& pixels, bool keepsPatches, const Job& job) {
  Features features{.grid = pixels.size() / kPatch, .whole = Row::Zero(backbone.width())};
  Matrix patches(Index{features.grid.width()} * features.grid.height(), backbone.width());
  float tiles = 0;
  for (const TileSpan& down : tilesAlong(features.grid.height())) {
    for (const TileSpan& across : tilesAlong(features.grid.width())) {
      const QRect place(QPoint(across.first, down.first) * kPatch, QSize(across.length, down.length) * kPatch);
      RL_ASSIGN(const Matrix tokens, backbone.embed(pixels.copy(place), job));
      features.whole += (tokens.row(0) - features.whole) / ++tiles;
      const Index used = across.length - across.firstUsed;
      for (Index y = down.firstUsed; y < down.length; ++y) {
        patches.middleRows((down.first + y) * features.grid.width() + across.first + across.firstUsed, used) =
            tokens.middleRows(1 + y * across.length + across.firstUsed, used);
      }
    }
  }
  if (!keepsPatches) {
    Matrix summary(1, 2 * backbone.width());
    summary << features.whole, patches.colwise().mean();
    patches = std::move(summary);
    features.grid = {1, 1};
  }
  features.steps = patches.cwiseAbs().rowwise().maxCoeff().cwiseMax(1e-20F) / 127;
  features.levels = (patches.array().colwise() / features.steps.array()).rint().cast<std::int8_t>();
  return features;
}

/// Takes a Packer or an Unpacker.
void visitFeatures(Features& features, auto& field) {
  const auto visit = [&](auto& matrix) {
    std::array size{matrix.rows(), matrix.cols()};
    std::vector values(matrix.data(), matrix.data() + matrix.size());
    field(size);
    field(values);
    if (std::ssize(values) == size[0] * size[1])
      matrix = std::remove_cvref_t<decltype(matrix)>::Map(values.data(), size[0], size[1]);
  };
  field(features.grid);
  visit(features.whole);
  visit(features.levels);
  visit(features.steps);
}

}  // namespace

std::string Features::toBytes() const {
  Features copy = *this;
  Packer pack;
  visitFeatures(copy, pack);
  return std::move(pack.bytes);
}

std::optional<Features> Features::fromBytes(std::string_view bytes) {
  Features features;
  Unpacker unpack(bytes);
  visitFeatures(features, unpack);
  return unpack.fitted() ? std::optional(std::move(features)) : std::nullopt;
}

Framing Framing::forBoxes(std::vector<float> sizes) {
  if (sizes.empty()) return {.side = 16};
  // Each step doubles the work. They are few, so that edits seldom lead to another and the cached features still serve.
  constexpr std::array kSides{28, 40, 56, 80};
  constexpr float kLeastPatches = 1.75F;  // along the side of three boxes in four
  const auto small = sizes.begin() + std::ssize(sizes) / 4;
  std::ranges::nth_element(sizes, small);
  const auto shows = [&](int side) { return *small * static_cast<float>(side) >= kLeastPatches; };
  return {.side = *std::find_if(kSides.begin(), kSides.end() - 1, shows), .keepsPatches = true};
}

QSize Framing::gridFor(QSize pixels) const {
  // Enlarging an image more than twice shows nothing new, but the model needs some patches to work with.
  const double enlarged = 2 * std::sqrt(static_cast<double>(pixels.width()) * pixels.height()) / kPatch;
  const double patches = std::min<double>(side, std::max(enlarged, keepsPatches ? 16.0 : 10.0));
  const double stretch = std::clamp(std::sqrt(static_cast<double>(pixels.width()) / pixels.height()), 0.25, 4.0);
  return {qRound(patches * stretch), qRound(patches / stretch)};
}

Result<std::optional<Features>> FeatureReader::read(const RecordContext& record, const Job& job) const {
  const DecodedImage image = loadPicture(record, {}, {.maxSide = 2 * framing.side * kPatch}).image;
  if (image.pixels.isNull()) return std::nullopt;
  const QImage pixels =
      image.pixels.convertToFormat(QImage::Format_RGB32)
          .scaled(framing.gridFor(image.fullSize) * kPatch, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  if (pixels.isNull()) throw std::bad_alloc();
  const XXH128_hash_t hash = XXH3_128bits(pixels.constBits(), pixels.sizeInBytes());
  const std::string key = fmt::format("features {} {} {} {} {}", backbone->identity(), framing.keepsPatches,
                                      pixels.width(), hash.high64, hash.low64);
  if (auto cached = cache ? Features::fromBytes(cache->read(key).value_or("")) : std::nullopt) return cached;
  RL_ASSIGN(Features features, embedInTiles(*backbone, pixels, framing.keepsPatches, job));
  if (cache) cache->write(key, features.toBytes());
  return features;
}

}  // namespace rl::vision
