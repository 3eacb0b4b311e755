#include "core/import/record_maker.h"

#include "core/container/tfrecord/framing.h"
#include "core/formats/common/outline.h"
#include "core/formats/tfrecord/tfrecord.h"
#include "core/image/codec.h"
#include "core/image/header.h"
#include "core/image/mask.h"
#include "core/layout/companion_keys.h"
#include "core/layout/inference/known_layouts.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

/// Overshoot this small is rounding. Any more is left for the audit to report.
float storedFraction(double fraction) {
  constexpr double kRounding = 1e-5;
  const double inside = std::clamp(fraction, 0.0, 1.0);
  return static_cast<float>(std::abs(fraction - inside) < kRounding ? inside : std::clamp(fraction, -1e38, 1e38));
}

Result<ImageHeader> headerOfImage(std::string_view bytes) {
  RL_TRY(checkRecordSize(bytes.size()));
  auto header = readImageHeader(bytes);
  if (!header) return fail("{}", bytes.empty() ? "the file is empty" : "it is not an image in any known format");
  if (header->size.isEmpty()) {
    RL_ASSIGN(header->size, probeImage(bytes));
  }
  return *header;
}

/// In the pixels of the image as it is, whatever size the labels were made for.
std::optional<double> areaIn(const LabelFrame& frame, const SourceObject& object) {
  if (!object.area) return std::nullopt;
  const double pixels = static_cast<double>(frame.stored.width()) * frame.stored.height();
  return *object.area * (pixels / (frame.unit.width() * frame.unit.height()));
}

/// On the picture that the labels were drawn on, at the size of the image.
Result<CocoMask> fittedMask(const CocoMask& mask, const LabelFrame& frame) {
  const QSize size = frame.size();
  if (mask.sizeOfRuns() != size.transposed() || size.width() == size.height()) return mask.placed(frame.unit, {}, size);
  // Runs that lie across the picture were made on its stored pixels, or else have their width and height exchanged.
  if (size != frame.stored) return mask.placed(frame.unit, frame.orientation.toUpright(), size);
  CocoMask unsized = mask;
  unsized.forgetSizeOfRuns();
  return unsized.placed(size, {}, size);
}

/// That of its segmentation, or else of its box.
double measureArea(const LabelFrame& frame, const SourceObject& object) {
  if (object.details && !object.details->mask.empty()) {
    const auto drawn =
        fittedMask(object.details->mask, frame).and_then([&](const CocoMask& mask) { return mask.draw(frame.size()); });
    if (drawn) return countPixels(*drawn);
  }
  return frame.fractionsOf(object.box).area() * frame.stored.width() * frame.stored.height();
}

}  // namespace

RecordMaker::RecordMaker(const Intake& intake)
    : intake_(intake),
      layout_(findKnownLayout("object-detection-api")->layout),
      keys_(layout_),
      hasAreas_(intake.usual.area),
      hasPoses_(intake.usual.pose) {
  for (const SourceObject& object : intake.objects) {
    if (object.details) keypoints_ = std::max(keypoints_, object.details->keypoints.size() / 3);
    hasIds_ = hasIds_ || object.id;
    hasAreas_ = hasAreas_ || object.area;
    hasPoses_ = hasPoses_ || (object.details && !object.details->pose.empty());
    hasOutlines_ = hasOutlines_ || (object.details && !object.details->mask.empty());
  }
  for (const auto& [key, flag] : {std::pair(keys_.crowd, &SourceObject::crowd),
                                  {keys_.group, &SourceObject::group},
                                  {keys_.difficult, &SourceObject::difficult},
                                  {keys_.truncated, &SourceObject::truncated},
                                  {keys_.occluded, &SourceObject::occluded}}) {
    if (std::ranges::count(intake.usual.flags, flag) > 0 || std::ranges::any_of(intake.objects, flag))
      flags_.emplace_back(key, flag);
  }
  namesKeypoints_ =
      std::ranges::any_of(intake.classes, [](const SourceClass& each) { return !each.note.keypoints.empty(); });
}

void RecordMaker::note(const SourceImage& image, ImportFinding::Kind kind, std::string_view message,
                       MadeRecord& made) const {
  made.findings.push_back(intake_.finding(kind, intake_.pathOf(image), message));
}

Result<MadeRecord> RecordMaker::make(const SourceImage& image, std::string filename) const {
  MadeRecord made;
  const auto file = readWhole(intake_.pathOf(image));
  const auto header = file.and_then([](const auto& opened) { return headerOfImage(opened->bytes()); });
  if (!header) {
    note(image, ImportFinding::Kind::ImageUnreadable,
         fmt::format("{}; it is left out, with {}", header.error().message(),
                     countOf(image.objects.size(), "box", "boxes")),
         made);
    made.leftOut = true;
    return made;
  }
  if (image.objects.empty())
    note(image, ImportFinding::Kind::ImageWithoutLabels, "it has no labels, and becomes a record without boxes", made);
  const LabelFrame frame = findLabelFrame(intake_, image, *header, made.findings);
  if (intake_.options.dryRun) return made;
  RL_TRY(fill(made, (*file)->bytes(), image, frame, std::move(filename)));
  RL_TRY((*file)->checkUnchanged());
  return made;
}

LabelFrame RecordMaker::frameOf(std::string_view file, const SourceImage& image) const {
  const QSize stated = image.stated.boundedTo({1e9, 1e9}).toSize();
  ImageHeader guess;
  guess.size = stated.isEmpty() ? QSize(1, 1) : stated;
  std::vector<ImportFinding> unwanted;
  return findLabelFrame(intake_, image, headerOfImage(file).value_or(guess), unwanted);
}

Result<std::string> RecordMaker::makeOf(std::string_view file, const SourceImage& image, std::string filename) const {
  MadeRecord made;
  RL_TRY(fill(made, file, image, frameOf(file, image), std::move(filename)));
  return std::move(made.bytes);
}

Result<> RecordMaker::fill(MadeRecord& made, std::string_view file, const SourceImage& image, const LabelFrame& frame,
                           std::string filename) const {
  Example example;
  const CompanionKeys companions(layout_);
  example.set(layout_[Role::Image], BytesValues{withoutOrientation(file)});
  example.set(layout_[Role::Filename], BytesValues{std::move(filename)});
  example.set(companions.format,
              BytesValues{lowerAscii(kImageFormatNames[sniffImageFormat(file).value_or(ImageFormat::Jpeg)])});
  example.set(companions.sourceId, BytesValues{std::to_string(*image.id)});
  example.set(layout_[Role::Width], IntValues{frame.stored.width()});
  example.set(layout_[Role::Height], IntValues{frame.stored.height()});
  example.set(kSourceOrientationKey, IntValues{frame.orientation.exif()});
  setObjects(image, frame, example);
  if (keypoints_ > 0) setKeypoints(image, frame, example);
  if (hasOutlines_ || intake_.options.masks) RL_TRY(setSegmentations(image, frame, example, made));
  RL_ASSIGN(made.bytes, tfRecordOf(example));
  return {};
}

void RecordMaker::setObjects(const SourceImage& image, const LabelFrame& frame, Example& example) const {
  using Each = const SourceObject&;
  const auto set = [&](const std::string& key, auto valueOf) {
    std::vector<std::invoke_result_t<decltype(valueOf), Each>> values;
    for (const std::uint32_t object : image.objects) values.push_back(valueOf(intake_.objects[object]));
    example.set(key, std::move(values));
  };
  constexpr std::array kSides{&ExactBox::xmin, &ExactBox::ymin, &ExactBox::xmax, &ExactBox::ymax};
  for (std::size_t side = 0; side < kSides.size(); ++side)
    set(layout_.boxKeys[side],
        [&](Each object) { return storedFraction(frame.fractionsOf(object.box).*kSides[side]); });
  set(layout_[Role::ObjectId], [&](Each object) { return *intake_.classes[object.classIndex].id; });
  set(layout_[Role::ObjectText], [&](Each object) { return intake_.classes[object.classIndex].name; });
  for (const auto& flag : flags_)
    set(flag.first, [&](Each object) -> std::int64_t { return object.*flag.second ? 1 : 0; });
  if (hasIds_) set(keys_.id, [](Each object) { return object.id ? std::to_string(*object.id) : std::string(); });
  if (hasAreas_) {
    set(layout_[Role::ObjectArea], [&](Each object) {
      return static_cast<float>(object.area ? *areaIn(frame, object) : measureArea(frame, object));
    });
  }
  if (hasPoses_) {
    set(keys_.pose, [](Each object) {
      return object.details && !object.details->pose.empty() ? object.details->pose : std::string("Unspecified");
    });
  }
}

void RecordMaker::setKeypoints(const SourceImage& image, const LabelFrame& frame, Example& example) const {
  FloatValues xs;
  FloatValues ys;
  IntValues visibility;
  IntValues counts;
  BytesValues names;
  for (const std::uint32_t index : image.objects) {
    const SourceObject& object = intake_.objects[index];
    std::vector<float> points = object.details ? object.details->keypoints : std::vector<float>();
    points.resize(keypoints_ * 3);
    const std::vector<std::string>& known = intake_.classes[object.classIndex].note.keypoints;
    counts.push_back(0);
    for (std::size_t i = 0; i < keypoints_; ++i) {
      const double x = points[i * 3];
      const double y = points[i * 3 + 1];
      visibility.push_back(std::llround(points[i * 3 + 2]));
      const ExactBox point = visibility.back() == 0 && x == 0 && y == 0 ? ExactBox() : frame.fractionsOf({x, y, x, y});
      xs.push_back(storedFraction(point.xmin));
      ys.push_back(storedFraction(point.ymin));
      names.push_back(i < known.size() ? known[i] : "");
      counts.back() += visibility.back() > 0 ? 1 : 0;
    }
  }
  example.set(layout_[Role::KeypointX], std::move(xs));
  example.set(layout_[Role::KeypointY], std::move(ys));
  example.set(layout_[Role::KeypointVisibility], std::move(visibility));
  example.set(keys_.keypointCount, std::move(counts));
  if (namesKeypoints_) example.set(keys_.keypointNames, std::move(names));
}

Result<> RecordMaker::setSegmentations(const SourceImage& image, const LabelFrame& frame, Example& example,
                                       MadeRecord& made) const {
  const QTransform turn = frame.orientation.toStored();
  const bool withMasks = intake_.options.masks;
  BytesValues outlines;
  BytesValues masks;
  for (const std::uint32_t index : image.objects) {
    const SourceObject& object = intake_.objects[index];
    const bool hasOne = object.details && !object.details->mask.empty();
    Result<CocoMask> fitted = hasOne ? fittedMask(object.details->mask, frame) : fail("it has no segmentation");
    Result<QImage> drawn =
        fitted.and_then([&](const CocoMask& mask) { return withMasks ? mask.draw(frame.size()) : Result<QImage>(); });
    if (!drawn) {
      if (hasOne || withMasks) {
        note(image, ImportFinding::Kind::MaskMissing,
             fmt::format("box {} gets {}: {}", outlines.size(), withMasks ? "an empty mask" : "no outline",
                         drawn.error().message()),
             made);
      }
      fitted = CocoMask();
      drawn = withMasks ? fitted->draw(frame.size()) : Result<QImage>();
    }
    RL_ASSIGN(CocoMask stored, fitted->placed(frame.size(), turn, frame.stored));
    const ExactBox box = frame.fractionsOf(object.box);
    const Box kept{storedFraction(box.xmin), storedFraction(box.ymin), storedFraction(box.xmax),
                   storedFraction(box.ymax)};
    outlines.push_back(textOf({std::move(stored), frame.stored, kept.as<double>(), areaIn(frame, object)}));
    if (!withMasks) continue;
    RL_TRY(drawn);
    RL_ASSIGN(masks.emplace_back(), movedMask(*drawn, turn, frame.stored).and_then(encodeMaskPng));
  }
  if (hasOutlines_) example.set(keys_.outline, std::move(outlines));
  if (withMasks) example.set(layout_[Role::InstanceMasks], std::move(masks));
  return {};
}

}  // namespace rl
