#include "core/convert/record_maker.h"

#include "core/base/limits.h"
#include "core/convert/mask_png.h"
#include "core/dataset/companion_keys.h"
#include "core/image/codec.h"
#include "core/image/header.h"
#include "core/io/mapped_file.h"
#include "core/layout/known_layouts.h"
#include "core/record/framing.h"

namespace rl {
namespace {

/// Overshoot this small is rounding. Any more is left for the audit to report.
float storedFraction(double fraction) {
  constexpr double kRounding = 1e-5;
  const double inside = std::clamp(fraction, 0.0, 1.0);
  return static_cast<float>(std::abs(fraction - inside) < kRounding ? inside : std::clamp(fraction, -1e38, 1e38));
}

Result<ImageHeader> headerOfImage(std::string_view bytes) {
  if (bytes.size() > limits::kRecordBytes) return fail("it is past the limit of 2 GiB for a record");
  auto header = readImageHeader(bytes);
  if (!header) return fail("{}", bytes.empty() ? "the file is empty" : "it is not an image in any known format");
  if (header->size.isEmpty()) {
    RL_ASSIGN(header->size, probeImage(bytes));
  }
  return *header;
}

}  // namespace

RecordMaker::RecordMaker(const Intake& intake)
    : intake_(intake), layout_(findKnownLayout("object-detection-api")->layout), keys_(layout_) {
  for (const SourceObject& object : intake.objects) {
    if (object.details) keypoints_ = std::max(keypoints_, object.details->keypoints.size() / 3);
    anyOccluded_ = anyOccluded_ || object.occluded;
  }
  namesKeypoints_ =
      std::ranges::any_of(intake.classes, [](const SourceClass& each) { return !each.keypoints.empty(); });
}

void RecordMaker::note(const SourceImage& image, ImportFinding::Kind kind, std::string_view message,
                       MadeRecord& made) const {
  made.findings.push_back(intake_.finding(kind, intake_.imageFiles.files()[image.file].path, message));
}

Result<MadeRecord> RecordMaker::make(const SourceImage& image, std::string filename, std::int64_t sourceId) const {
  MadeRecord made;
  const auto file = MappedFile::open(intake_.imageFiles.files()[image.file].path);
  const auto header = file.and_then([](const auto& opened) { return headerOfImage(opened->bytes()); });
  if (!header) {
    note(image, ImportFinding::Kind::ImageUnreadable,
         fmt::format("{}; it is left out, with {}", header.error().message,
                     countOf(image.objects.size(), "box", "boxes")),
         made);
    made.leftOut = true;
    return made;
  }
  if (image.objects.empty())
    note(image, ImportFinding::Kind::ImageWithoutLabels, "it has no labels, and becomes a record without boxes", made);
  const QSizeF unit = measure(image, header->size, header->orientation, made);
  if (intake_.options.dryRun) return made;

  Example example;
  const CompanionKeys companions(layout_);
  example.set(layout_[Role::Image], BytesValues{std::string((*file)->bytes())});
  RL_TRY((*file)->checkUnchanged());
  example.set(layout_[Role::Filename], BytesValues{std::move(filename)});
  example.set(companions.format, BytesValues{lowerAscii(kImageFormatNames[header->format])});
  example.set(companions.sourceId, BytesValues{std::to_string(sourceId)});
  example.set(layout_[Role::Width], IntValues{header->size.width()});
  example.set(layout_[Role::Height], IntValues{header->size.height()});
  setObjects(image, unit, example);
  if (keypoints_ > 0) setKeypoints(image, unit, example);
  if (intake_.options.masks) {
    RL_ASSIGN(BytesValues masks, drawMasks(image, unit, made));
    example.set(layout_[Role::InstanceMasks], std::move(masks));
  }
  std::string payload;
  example.serialize(payload);
  RL_ASSIGN(made.bytes, framed(payload));
  return made;
}

QSizeF RecordMaker::measure(const SourceImage& image, QSize size, int orientation, MadeRecord& made) const {
  const QSizeF stated = image.stated;
  const bool differs = !stated.isEmpty() && stated != QSizeF(size);
  // Fractions of the upright picture are what either of the audit's fixes for a rotation needs.
  const bool drawnUpright = differs && orientation >= 5 && stated == QSizeF(size.transposed());
  if (orientation != 1) {
    note(image, ImportFinding::Kind::ExifRotated,
         fmt::format("its EXIF orientation is {}, which labelling tools apply and TensorFlow does not{}", orientation,
                     drawnUpright ? "; its size in the labels shows that they were drawn on the turned picture" : ""),
         made);
  }
  const bool usesStated = drawnUpright || (differs && intake_.options.statedSizes);
  if (differs && !drawnUpright) {
    note(image, ImportFinding::Kind::SizeDisagrees,
         fmt::format("it is {} × {}, but its labels say {:g} × {:g}; boxes are measured against {}", size.width(),
                     size.height(), stated.width(), stated.height(), usesStated ? "the stated size" : "the image"),
         made);
  }
  return image.inFractions ? QSizeF(1, 1) : usesStated ? stated : QSizeF(size);
}

void RecordMaker::setObjects(const SourceImage& image, QSizeF unit, Example& example) const {
  using Each = const SourceObject&;
  const auto set = [&](const std::string& key, auto valueOf) {
    std::vector<std::invoke_result_t<decltype(valueOf), Each>> values;
    for (const std::uint32_t object : image.objects) values.push_back(valueOf(intake_.objects[object]));
    example.set(key, std::move(values));
  };
  const auto setFlags = [&](const std::string& key, bool SourceObject::* flag) {
    set(key, [&](Each object) -> std::int64_t { return object.*flag ? 1 : 0; });
  };
  constexpr std::array kSides{&ExactBox::xmin, &ExactBox::ymin, &ExactBox::xmax, &ExactBox::ymax};
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    const double length = side % 2 == 0 ? unit.width() : unit.height();
    set(layout_.boxKeys[side], [&](Each object) { return storedFraction(object.box.*kSides[side] / length); });
  }
  set(layout_[Role::ObjectId], [&](Each object) { return *intake_.classes[object.classIndex].id; });
  set(layout_[Role::ObjectText], [&](Each object) { return intake_.classes[object.classIndex].name; });
  if (intake_.options.format == LabelFormat::Coco) {
    set(layout_[Role::ObjectArea],
        [](Each object) { return object.area.value_or(static_cast<float>(object.box.area())); });
    setFlags(keys_.crowd, &SourceObject::crowd);
  } else if (intake_.options.format == LabelFormat::Voc) {
    setFlags(keys_.difficult, &SourceObject::difficult);
    setFlags(keys_.truncated, &SourceObject::truncated);
    if (anyOccluded_) setFlags(keys_.occluded, &SourceObject::occluded);
    set(keys_.pose, [](Each object) { return object.details ? object.details->pose : std::string("Unspecified"); });
  }
}

void RecordMaker::setKeypoints(const SourceImage& image, QSizeF unit, Example& example) const {
  FloatValues xs;
  FloatValues ys;
  IntValues visibility;
  IntValues counts;
  BytesValues names;
  for (const std::uint32_t index : image.objects) {
    const SourceObject& object = intake_.objects[index];
    std::vector<float> points = object.details ? object.details->keypoints : std::vector<float>();
    points.resize(keypoints_ * 3);
    const std::vector<std::string>& known = intake_.classes[object.classIndex].keypoints;
    counts.push_back(0);
    for (std::size_t i = 0; i < keypoints_; ++i) {
      xs.push_back(storedFraction(points[i * 3] / unit.width()));
      ys.push_back(storedFraction(points[i * 3 + 1] / unit.height()));
      visibility.push_back(std::llround(points[i * 3 + 2]));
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

Result<BytesValues> RecordMaker::drawMasks(const SourceImage& image, QSizeF unit, MadeRecord& made) const {
  const QSize size = unit.boundedTo({1e9, 1e9}).toSize();
  BytesValues masks;
  for (const std::uint32_t index : image.objects) {
    const ObjectDetails* details = intake_.objects[index].details.get();
    Result<QImage> mask = details && !details->mask.empty() ? details->mask.draw(size) : fail("it has no segmentation");
    if (!mask) {
      note(image, ImportFinding::Kind::MaskMissing,
           fmt::format("box {} gets an empty mask: {}", masks.size(), mask.error().message), made);
      mask = CocoMask().draw(size);
    }
    RL_TRY(mask);
    RL_ASSIGN(masks.emplace_back(), encodeMaskPng(*mask));
  }
  return masks;
}

}  // namespace rl
