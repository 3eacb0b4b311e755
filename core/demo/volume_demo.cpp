#include <algorithm>
#include <cmath>
#include <numbers>

#include <QVector3D>

#include "core/demo/demo.h"
#include "core/demo/dice.h"
#include "core/example/example.h"
#include "core/formats/tfrecord/tfrecord.h"
#include "core/io/staged_folder.h"
#include "core/layout/label_map/label_map.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/encodings/variant.h"

namespace rl {
namespace {

constexpr std::int64_t kScanDepth = 64;
constexpr std::int64_t kScanSide = 80;
constexpr float kAir = -1000;
enum FruitLabel : char { Unlabelled, Seed, Bruise };

/// 1 well inside a surface and 0 well outside, at a signed distance in voxels.
float insideBy(float distance) {
  return std::clamp(0.5F - distance / 1.4F, 0.0F, 1.0F);
}

float blend(float from, float to, float share) {
  return from + (to - from) * share;
}

/// A citrus fruit as a CT scanner sees it, in Hounsfield units. Places are x, y and z from its centre.
class Fruit {
 public:
  explicit Fruit(std::uint32_t seed) : dice_(seed) {
    const float radius = roll(29, 36);
    radii_ = {radius, radius * roll(0.9, 1.04), roll(25, 29)};
    twist_ = roll(0, 1);
    seeds_.resize(7 + dice_.below(5));
    for (std::size_t segment = 0; segment < seeds_.size(); ++segment) {
      const float angle = (static_cast<float>(segment) + 0.5F - twist_) * segmentAngle();
      for (std::size_t i = 0, count = dice_.below(8) == 0 ? 0 : 1 + dice_.below(3); i < count; ++i) {
        const float reach = roll(11, 17);
        const float height = (static_cast<float>(i) - static_cast<float>(count - 1) / 2) * 12 + roll(-1, 1);
        seeds_[segment].emplace_back(reach * std::cos(angle), reach * std::sin(angle), height);
      }
    }
    const float angle = roll(0, 6.28);
    bruise_ = QVector3D(std::cos(angle), std::sin(angle), roll(-0.2, 0.2)) * radii_ * 0.85F;
    bruiseRadius_ = dice_.below(3) == 0 ? -1 : roll(7, 12);
  }

  std::pair<float, FruitLabel> sample(QVector3D place) {
    const float outside = ((place / radii_).length() - 1) * radii_.z();
    if (outside > 1) return {kAir, Unlabelled};
    const float reach = std::hypot(place.x(), place.y());
    const float turn = std::atan2(place.y(), place.x()) / segmentAngle() + twist_;
    const float fromWall = std::abs(turn - std::round(turn)) * segmentAngle() * reach;
    float density = blend(kAir, -60, insideBy(outside));
    density = blend(density, -480, insideBy(outside + 1.6F));
    density = blend(density, 40, insideBy(std::max({outside + 4.5F, 0.8F - fromWall, 3.5F - reach})));
    const float fromBruise = (place - bruise_).length() - bruiseRadius_;
    density = blend(density, -260, insideBy(std::max(fromBruise / 3, outside + 1)) * 0.8F);
    FruitLabel label = fromBruise < 0 && outside < -1 ? Bruise : Unlabelled;
    for (const auto& segment : seeds_) {
      for (const QVector3D& centre : segment) {
        if (std::abs(place.z() - centre.z()) > 7 || reach > 23) continue;
        const float fromSeed = ((place - centre) * QVector3D(1, 1, 0.65F)).length() - 3.3F;
        density = blend(density, 900, insideBy(fromSeed));
        if (fromSeed < 0) label = Seed;
      }
    }
    return {density + roll(-30, 30), label};
  }

  /// The voxels at the seeds' centres, in a row for each segment.
  Result<RaggedTensor> seedVoxels() const {
    IntValues coordinates;
    RowSplits splits{0};
    for (const auto& segment : seeds_) {
      for (const QVector3D& centre : segment) {
        coordinates.insert(coordinates.end(),
                           {std::lround(centre.z()) + kScanDepth / 2, std::lround(centre.y()) + kScanSide / 2,
                            std::lround(centre.x()) + kScanSide / 2});
      }
      splits.push_back(std::ssize(coordinates) / 3);
    }
    RL_ASSIGN(Tensor values, Tensor::of(std::move(coordinates)).reshaped({kUnknownSize, 3}));
    return RaggedTensor{std::move(values), {std::move(splits)}};
  }

 private:
  float roll(double low, double high) { return static_cast<float>(dice_.between(low, high)); }
  float segmentAngle() const { return 2 * std::numbers::pi_v<float> / static_cast<float>(seeds_.size()); }

  Dice dice_;
  QVector3D radii_;
  float twist_ = 0;
  std::vector<std::vector<QVector3D>> seeds_;  // by segment
  QVector3D bruise_;
  float bruiseRadius_ = 0;
};

Result<std::string> scanFruit(std::size_t number) {
  Fruit fruit(static_cast<std::uint32_t>(number) * 104'729 + 5);
  std::string densities;
  std::string labels;
  const auto centred = [](std::int64_t place, std::int64_t size) { return static_cast<float>(2 * place - size) / 2; };
  for (std::int64_t i = 0; i < kScanDepth * kScanSide * kScanSide; ++i) {
    const auto [density, label] =
        fruit.sample({centred(i % kScanSide, kScanSide), centred(i / kScanSide % kScanSide, kScanSide),
                      centred(i / kScanSide / kScanSide, kScanDepth)});
    const auto stored = static_cast<std::int16_t>(density);
    densities.append(reinterpret_cast<const char*>(&stored), sizeof(stored));
    labels += label;
  }
  const Shape shape{kScanDepth, kScanSide, kScanSide};
  RL_ASSIGN(const Tensor volume, Tensor(DType::Int16, std::move(densities)).reshaped(shape));
  RL_ASSIGN(const Tensor mask, Tensor(DType::UInt8, std::move(labels)).reshaped(shape));
  RL_ASSIGN(const RaggedTensor seeds, fruit.seedVoxels());
  Example example;
  example.set("filename", BytesValues{fmt::format("orange_{:02}", number)});
  example.set("volume", BytesValues{serializeTensor(volume)});
  example.set("mask", BytesValues{serializeTensor(mask)});
  example.set("seeds", BytesValues{serializeRagged(seeds)});
  return tfRecordOf(example);
}

}  // namespace

Result<> writeVolumeDemo(const Location& folder, bool force, Job& job) {
  RL_ASSIGN(const auto staged, StagedFolder::create(folder, force));
  std::vector<std::string> records(kDemoVolumeRecords);
  job.beginStage("Drawing the demo", records.size());
  RL_TRY(runInParallel(job, records.size(), [&](std::size_t number) -> Result<> {
    RL_ASSIGN(records[number], scanFruit(number));
    job.advance(1);
    return {};
  }));
  RL_TRY(staged->writeFile("train.tfrecord", join(records, "")));
  RL_TRY(staged->writeFile("label_map.pbtxt", LabelMap({{Seed, "seed"}, {Bruise, "bruise"}}, {}).serialize()));
  return staged->commit();
}

}  // namespace rl
