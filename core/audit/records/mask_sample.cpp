#include "core/audit/records/mask_sample.h"

#include "core/image/mask.h"

namespace rl {
namespace {

constexpr int kSampledSide = 192;
constexpr std::uint32_t kMostDecoded = 64;

/// Doubt is worth a closer look.
bool wantsMore(std::uint32_t seen, std::uint32_t faulty) {
  return seen < (faulty > 0 ? 32 : 8);
}

std::span<const uchar> levelsOf(const QImage& mask, int y) {
  return {mask.constScanLine(y), static_cast<std::size_t>(mask.width())};
}

void addInstance(const QImage& mask, const Box& box, MaskSample& sample) {
  constexpr double kLeastFilled = 0.05;  // of the box, by the mask's own bounds
  const QRectF own(QPointF(box.xmin, box.ymin) * kSampledSide, QPointF(box.xmax, box.ymax) * kSampledSide);
  const double slack = 2 + std::max(own.width(), own.height()) / 10;
  const QRectF near = own.adjusted(-slack, -slack, slack, slack);
  uchar highest = 0;
  for (int y = 0; y < kSampledSide; ++y) highest = std::max(highest, std::ranges::max(levelsOf(mask, y)));
  int covered = 0;
  int inside = 0;
  QRect bounds;
  for (int y = 0; y < kSampledSide; ++y) {
    for (int x = 0; const uchar level : levelsOf(mask, y)) {
      if (++x; level * 2 <= highest) continue;
      ++covered;
      inside += near.contains(x - 0.5, y + 0.5) ? 1 : 0;
      bounds |= QRect(x - 1, y, 1, 1);
    }
  }
  if (covered == 0) return;
  ++sample.instances;
  if (inside * 2 >= covered && bounds.width() * bounds.height() >= kLeastFilled * own.width() * own.height()) return;
  ++sample.astray;
  sample.whole += covered * 10 > kSampledSide * kSampledSide * 9 ? 1 : 0;
}

void addClassMask(const QImage& mask, const LabelMap* map, MaskSample& sample) {
  std::array<bool, 256> present{};
  for (int y = 0; y < kSampledSide; ++y) {
    for (const uchar value : levelsOf(mask, y)) present[value] = true;
  }
  bool hasClass = false;
  bool hasForeign = false;
  for (std::uint32_t value = 1; value <= MaskSample::kVoid; ++value) {
    const bool isKnown = map && map->findId(value);
    if (!present[value] || (value == MaskSample::kVoid && !isKnown)) continue;
    hasClass = true;
    if (map && !isKnown && !std::exchange(hasForeign, true)) sample.foreignValue = value;
  }
  sample.classMasks += hasClass || present.back() ? 1 : 0;
  sample.onlyVoid += !hasClass && present.back() ? 1 : 0;
  sample.foreign += hasForeign ? 1 : 0;
}

}  // namespace

bool MaskSample::isOfUse(const AuditRules& rules, const Dataset& dataset) {
  const auto isPlain = [&](Role role) {
    return dataset.hasKey(rules.layout[role]) && !rules.layout.hasTensorFormat(rules.layout[role]);
  };
  return !rules.layout.frames && (isPlain(Role::InstanceMasks) || isPlain(Role::ClassMask));
}

void MaskSample::add(const CheckedRecord& record) {
  if (std::ranges::count(record.findings, Check::MaskMismatch, &Finding::check) > 0) return;
  const auto decode = [&](const FeatureView& masks, std::size_t index, std::size_t count) {
    return decodeMask(masks, index, count, record.imageSize.boundedTo({1e6, 1e6}).toSize(),
                      {kSampledSide, kSampledSide});
  };
  const FeatureView* masks = record.features().find(record.layout[Role::InstanceMasks]);
  for (std::size_t i = 0;
       masks && i < record.objects().size() && wantsMore(instances, astray) && decoded < kMostDecoded; ++i, ++decoded) {
    if (record.boxFaults[i]) continue;
    if (const auto mask = decode(*masks, i, record.objects().size()))
      addInstance(*mask, record.objects()[i].box, *this);
  }
  const FeatureView* ofClasses = record.features().find(record.layout[Role::ClassMask]);
  if (!ofClasses || !wantsMore(classMasks, onlyVoid + foreign) || decoded++ >= kMostDecoded) return;
  if (const auto mask = decode(*ofClasses, 0, 1)) addClassMask(*mask, record.labelMaps().objects, *this);
}

MaskSample& MaskSample::operator+=(const MaskSample& other) {
  for (const auto count : {&MaskSample::instances, &MaskSample::astray, &MaskSample::whole, &MaskSample::classMasks,
                           &MaskSample::onlyVoid, &MaskSample::foreign})
    this->*count += other.*count;
  foreignValue = std::max(foreignValue, other.foreignValue);
  return *this;
}

}  // namespace rl
