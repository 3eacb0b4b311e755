#include "core/edit/fixes/fix.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// If the layout changes its units, a record that stayed behind would be read wrongly.
void chooseWholeFiles(FixResolving& fix) {
  if (!fix.records.empty()) fix.records.insert(fix.recordsWhere(&AuditRules::overridesUnits));
  for (const Outline::Entry& each : fix.findings.outline.causes) {
    if (each.cause->check == Check::BoxUnits) fix.records.erase(each.cause->records);  // they are no pixels
  }
}

/// Boxes that were shown as pixels are fractions once divided, and one layout cannot describe both.
Result<> planUnits(SchemaPlan& schema, const FixTargets& targets, Profile /*profile*/) {
  if (targets.asFractions.empty()) return {};
  if (!schema.edit.coversEverything())
    return fail("the whole dataset's boxes are in pixels, so they must all be divided at once");
  std::vector<Layout> divided;
  for (std::size_t shard = 0; shard < schema.dataset.shards.size(); ++shard) {
    if (targets.asFractions.intersects(schema.dataset.index.recordsOfShard(shard)))
      divided.push_back(schema.layouts.forShard(shard));
  }
  schema.changeLayouts([&](Layout& layout) {
    if (std::ranges::find(divided, layout) != divided.end()) layout.boxUnits = BoxUnits::Fractions;
  });
  return {};
}

/// In a record whose boxes are in pixels, those that are not in fractions already.
std::vector<std::uint32_t> findPixelBoxes(const CheckedRecord& record) {
  constexpr float kLargestFraction = 1.5F;
  // Among boxes that are read as pixels, one that covers just the first pixel is a placeholder, not the whole image.
  const bool readAsPixels = record.rules.overridesUnits() && record.inPixels;
  std::vector<std::uint32_t> found;
  for (std::uint32_t i = 0; i < record.objects().size(); ++i) {
    const Box& box = record.objects()[i].box;
    const bool large = std::max({box.xmin, box.ymin, box.xmax, box.ymax}) > kLargestFraction;
    if (large || (readAsPixels && box == Box{0, 0, 1, 1})) found.push_back(i);
  }
  return found;
}

/// Where the stated size is not the image's, the boxes were drawn on the one that they fit.
Result<bool> wereDrawnOnStatedSize(const FixLocating& at, std::span<const std::uint32_t> boxes) {
  constexpr double kFitting = 1.02;
  constexpr double kPlainlyOutside = 1.1;
  const QSizeF real = at.record.imageSize;
  const QSizeF stated = at.record.annotations().size;
  if (real.isEmpty()) return fail("the size of its image is unknown");
  if (stated.isEmpty() || stated == real) return false;
  const auto reachIn = [&](QSizeF size) {
    double reach = 0;
    for (const std::uint32_t i : boxes) {
      const Box& box = at.record.objects()[i].box;
      if (box.isFinite()) reach = std::max({reach, box.xmax / size.width(), box.ymax / size.height()});
    }
    return reach;
  };
  if (reachIn(stated) <= kFitting && reachIn(real) > kPlainlyOutside) return true;
  if (reachIn(real) <= kFitting && reachIn(stated) > kPlainlyOutside) return false;
  if (at.record.header->orientation == 1 && sizeDrawnOn(stated, real) == real) return false;  // its sides are exchanged
  if (!at.record.rules.overridesUnits())
    return fail("its stored size differs from the image's real size, so it is unclear which to divide by");
  // A dataset in pixels is shown against the stated sizes, so this leaves the boxes where they were seen.
  at.sizeIsInDoubt = true;
  return true;
}

Located atPixelBoxes(const FixLocating& at) {
  FixSpots spots{findPixelBoxes(at.record)};
  if (spots.objects.empty() || !(at.record.inPixels || at.record.rules.overridesUnits())) return std::nullopt;
  RL_ASSIGN(spots.byStatedSize, wereDrawnOnStatedSize(at, spots.objects));
  if (spots.objects.size() == at.record.objects().size()) spots.objects.clear();
  return spots;
}

/// Those that are in pixels too; or, by a `size` under 1, those that were divided twice too.
void divideKeypoints(const FixApplying& fix, QSizeF size) {
  const bool enlarges = size.width() < 1;
  for (const auto step : objectSteps(fix.record.example, fix.layout)) {
    const FrameFeatures features{fix.record.example, step};
    FloatValues xs;
    FloatValues ys;
    if (const FeatureView* list = features.find(fix.layout[Role::KeypointX])) list->readFloats(xs);
    if (const FeatureView* list = features.find(fix.layout[Role::KeypointY])) list->readFloats(ys);
    const bool hasLarge = std::ranges::any_of(xs, [&](float x) { return x > (enlarges ? 2 * size.width() : 2); });
    if (xs.empty() || xs.size() != ys.size() || hasLarge == enlarges) continue;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      if (!enlarges && std::max(xs[i], ys[i]) <= 1) continue;
      xs[i] = static_cast<float>(xs[i] / size.width());
      ys[i] = static_cast<float>(ys[i] / size.height());
    }
    fix.applier.pending.set(fix.layout[Role::KeypointX], step, std::move(xs));
    fix.applier.pending.set(fix.layout[Role::KeypointY], step, std::move(ys));
  }
}

Result<> castBoxes(const FixApplying& fix) {
  for (const std::string& key : fix.layout.boxKeys)
    RL_TRY(castFeature(fix.record.example, key, FeatureKind::Float, fix.applier.pending));
  fix.applier.pending.commit(fix.record);
  return {};
}

Result<bool> divideBoxes(const FixApplying& fix) {
  const QSizeF size = fix.spots.byStatedSize ? fix.annotations().size : realSizeOf(fix);
  if (size.isEmpty()) return fail("the size of its image is unknown");
  RL_TRY(castBoxes(fix));
  divideKeypoints(fix, size);
  return moveBoxes(fix, fix.annotations().objects, [&](const ExactBox& box) { return box.dividedBy(size); });
}

/// An edited record whose boxes are sound, and would not be afterwards, has been mended by hand.
Located atMisreadBoxes(const FixLocating& at) {
  const QSizeF size = sizeDrawnOn(at.record.annotations().size, at.record.imageSize);
  const auto allFit = [&](const BoxReading& reading) {
    return std::ranges::all_of(at.record.objects(), [&](const Object& each) {
      return isPlausible(reading.meant(each.box.as<double>(), size), size);
    });
  };
  const bool isMended = at.record.record().edited() && allFit({}) && !allFit(at.undoing.reading.value_or(BoxReading()));
  return isMended ? std::nullopt : std::optional(FixSpots());
}

Result<bool> rereadBoxes(const FixApplying& fix) {
  const BoxReading reading = fix.undoing.reading.value_or(BoxReading());
  const QSizeF stated = fix.annotations().size;
  const QSizeF size = sizeDrawnOn(stated, realSizeOf(fix));
  if (!reading.meant({}, size).isFinite()) return fail("the size of its image is unknown");
  RL_TRY(castBoxes(fix));
  if (reading.scale == BoxReading::Scale::OtherSides && !stated.isEmpty() && stated != size) {
    RL_TRY(infoOf(Fix::TakeImageSize).apply(fix));
    fix.applier.pending.commit(fix.record);
  }
  if (reading.scale >= BoxReading::Scale::Pixels && reading.scale <= BoxReading::Scale::Thousandths) {
    const ExactBox unit = BoxReading{.scale = reading.scale}.meant({0, 0, 1, 1}, size);
    divideKeypoints(fix, {1 / unit.xmax, 1 / unit.ymax});
  }
  return moveBoxes(fix, fix.annotations().objects, [&](const ExactBox& box) { return reading.meant(box, size); });
}

}  // namespace

const FixInfo fixes::kReread{.name = "reread",
                             .title = "Put the boxes right",
                             .mends = {{Check::BoxFormat, Usual},
                                       {Check::CornerOrder, Usual},
                                       {Check::PixelAxesSwapped, Usual},
                                       {Check::BoxOrigin, Usual},
                                       {Check::DividedTwice, Usual},
                                       {Check::DividedByWrongSide, Usual},
                                       {Check::BoxUnits, Usual}},
                             .wholeDataset = true,
                             .plan = planUnits,
                             .locate = atMisreadBoxes,
                             .apply = rereadBoxes};

const FixInfo fixes::kDivide{.name = "divide",
                             .title = "Divide by the size",
                             .mends = {{Check::BoxInPixels, Safe}, {Check::NotDivided, Usual}},
                             .choose = chooseWholeFiles,
                             .plan = planUnits,
                             .locate = atPixelBoxes,
                             .apply = divideBoxes};

}  // namespace rl
