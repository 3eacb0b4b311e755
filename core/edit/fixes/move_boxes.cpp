#include "core/edit/fixes/fix.h"

namespace rl {
namespace {

ExactBox clipped(const ExactBox& box) {
  const ExactBox cut = box.cutToImage();
  return cut.width() > 0 && cut.height() > 0 ? cut : box;
}

Result<bool> clipBoxes(const FixApplying& fix) {
  return moveBoxes(fix, fix.annotations().objects, clipped);
}

/// Boxes that are wrong as a whole could no longer be converted once they were clipped.
void spareConvertibleBoxes(FixResolving& fix) {
  for (const MisreadBoxes& each : fix.findings.survey->norms.misread) fix.records.erase(each.records);
}

Located atSlightOvershoots(const FixLocating& at) {
  constexpr double kRounding = 1e-6;
  FixSpots spots{at.reportedObjects()};
  std::erase_if(spots.objects, [&](std::uint32_t object) {
    const ExactBox box = at.record.objects()[object].box.as<double>();
    return std::max({-box.xmin, -box.ymin, box.xmax - 1, box.ymax - 1}) >
           at.record.rules.thresholds().clipShare + kRounding;
  });
  return spots.objects.empty() ? std::nullopt : std::optional(std::move(spots));
}

Result<bool> swapCorners(const FixApplying& fix) {
  return moveBoxes(fix, fix.annotations().objects, &ExactBox::ordered);
}

constexpr BoxReading readingOf(Fix conversion) {
  if (conversion == Fix::ExchangeSides) return {.scale = BoxReading::Scale::OtherSides};
  return {.form = conversion == Fix::FromXywh ? BoxReading::Form::Size : BoxReading::Form::Centre};
}

/// A box that looks sound was written by the same mistake as its neighbours.
template <Fix Conversion>
void chooseMisread(FixResolving& fix) {
  RecordSet misread;
  for (const MisreadBoxes& each : fix.findings.survey->norms.misread) {
    if (converts(Conversion, each) == true) misread.insert(each.records);
  }
  if (misread.empty()) return;
  fix.records = std::move(misread);
  fix.records.erase(fix.findings.dismissals->records[fix.check]);
}

template <Fix Conversion>
Result<bool> convertBoxes(const FixApplying& fix) {
  const QSizeF size = realSizeOf(fix);
  if (Conversion == Fix::ExchangeSides && size.isEmpty()) return fail("the size of its image is unknown");
  return moveBoxes(fix, fix.annotations().objects,
                   [&](const ExactBox& box) { return readingOf(Conversion).meant(box, size); });
}

template <Fix Conversion>
FixInfo defineConversion(std::string_view name, std::string_view title) {
  return {
      .name = name,
      .title = title,
      .mends = {{Conversion == Fix::ExchangeSides ? Check::BoxOutOfRange : Check::BoxInverted, FixInfo::Offer::Other}},
      .wholeDataset = true,
      .choose = chooseMisread<Conversion>,
      .locate = [](const FixLocating&) { return Located(FixSpots()); },
      .apply = convertBoxes<Conversion>};
}

}  // namespace

std::optional<bool> converts(Fix fix, const MisreadBoxes& boxes) {
  if (fix != Fix::FromXywh && fix != Fix::FromCentres && fix != Fix::ExchangeSides) return std::nullopt;
  return std::ranges::any_of(boxes.readings, [&](BoxReading reading) {
    if (fix != Fix::ExchangeSides) reading.scale = {};  // the form is undone alike in any unit
    return reading == readingOf(fix);
  });
}

Result<bool> moveBoxes(const FixApplying& fix, std::span<const Object> objects,
                       const std::function<ExactBox(const ExactBox&)>& move) {
  const Layout& layout = fix.layout;
  const Mask chosen = fix.spots.objects.empty() ? Mask(objects.size(), 1) : fix.chosenObjects(objects.size());
  std::vector<std::optional<ExactBox>> boxes(objects.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const ExactBox before = objects[i].box.as<double>();
    if (chosen[i] == 0 || !before.isFinite() || move(before) == before) continue;
    const FrameFeatures features = frameOf(fix.record.example, layout, objects[i].step);
    const auto holdsFloats = [&](const std::string& key) { return features.find(key)->kind() == FeatureKind::Float; };
    if (layout.boxUnits == BoxUnits::Fractions && !std::ranges::all_of(layout.boxKeys, holdsFloats))
      return fail("its boxes are stored as whole numbers, which cannot hold fractions; cast them first");
    boxes[i] = move(before);
  }
  return setObjectBoxes(fix.record.example, layout, boxes, fix.applier.pending);
}

const FixInfo fixes::kSwap{.name = "swap",
                           .title = "Swap",
                           .mends = {{Check::BoxInverted, Usual}},
                           .locate = atReportedObjects,
                           .apply = swapCorners};

const FixInfo fixes::kClip{.name = "clip",
                           .title = "Clip",
                           .mends = {{Check::BoxOutOfRange, Safe}},
                           .choose = spareConvertibleBoxes,
                           .locate = atSlightOvershoots,
                           .apply = clipBoxes};

const FixInfo fixes::kClipFurther{.name = "clip-further",
                                  .title = "Clip to the image",
                                  .mends = {{Check::BoxOutOfRange, Other}},
                                  .locate = atReportedObjects,
                                  .apply = clipBoxes};

const FixInfo fixes::kFromXywh = defineConversion<Fix::FromXywh>("from-xywh", "Read as x, y, width, height");

const FixInfo fixes::kFromCentres = defineConversion<Fix::FromCentres>("from-centres", "Read as centre and size");

const FixInfo fixes::kExchangeSides =
    defineConversion<Fix::ExchangeSides>("exchange-sides", "Exchange width and height");

}  // namespace rl
