#include "core/convert/export_survey.h"

#include "core/base/limits.h"
#include "core/convert/object_keys.h"
#include "core/convert/yolo_rules.h"
#include "core/dataset/pass.h"
#include "core/exchange/shard_writer.h"
#include "core/image/codec.h"
#include "core/image/header.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

/// Writers store ids as text or as numbers.
std::vector<std::optional<std::int64_t>> idsIn(const FeatureView* feature) {
  std::vector<std::optional<std::int64_t>> ids;
  if (!feature) return ids;
  std::visit(Overloaded{[&](const BytesValues& texts) {
                          for (const std::string& text : texts) ids.push_back(parseInt(trimmed(text)));
                        },
                        [&](const IntValues& numbers) { ids.assign(numbers.begin(), numbers.end()); },
                        [&](const FloatValues& numbers) {
                          for (const float number : numbers) ids.push_back(parseInt(fmt::format("{}", double{number})));
                        },
                        [](std::monostate) {}},
             feature->values());
  return ids;
}

/// Surveys one chunk.
class ChunkSurveyor {
 public:
  ChunkSurveyor(LabelFormat format, const EditedDataset& source, const ExportOptions& options)
      : format_(format),
        source_(source),
        layout_(source.mainLayout()),
        options_(options),
        keys_(layout_),
        companions_(layout_) {}

  Result<> add(const Record& record) {
    const Dataset& dataset = source_.dataset();
    if (record.dropped) {
      ++report.dropped;
      return {};
    }
    if (!record.refusal.empty()) return fail("{}: {}", dataset.describe(record.id), record.refusal);
    const Result<> added = record.damage.empty() ? addWhole(record) : fail("{}", record.damage);
    if (added) return {};
    std::string message = fmt::format("{}: {}", dataset.describe(record.id), added.error().message());
    if (!options_.skipDamaged) return refuseDamage(message);
    report.skipped.push_back({Notice::Kind::RecordCorrupt, std::move(message), dataset.shards[record.place.shard].path,
                              record.place.key, record.id});
    return {};
  }

  std::vector<SurveyedImage> images;
  ExportSurvey survey;
  ExportReport report;

 private:
  Result<> addWhole(const Record& record) {
    const RecordContext context = source_.contextOf(record);
    const Annotations& annotations = reader_.read(record.example, layout_, context.labelMaps);
    SurveyedImage image{record.id, std::string(annotations.filename),
                        source_.dataset().shards[record.place.shard].split};
    oddities_.clear();
    RL_TRY(measure(context, annotations, image));
    if (format_ == LabelFormat::Yolo) judgeBoxesForYolo(annotations.objects);
    if (oddities_.contains(Oddity::ImageUnusable) || oddities_.contains(Oddity::LabelsUnusable)) {
      mark(oddities_.contains(Oddity::ImageUnusable) ? Oddity::ImageUnusable : Oddity::LabelsUnusable, image);
      return {};
    }
    addObjects(context, annotations, image);
    for (const Oddity oddity : oddities_) mark(oddity, image);
    record.example.forEachFeature([&](std::string_view key, const FeatureView& feature) {
      if (feature.size() > 0 && !survey.keys.contains(key)) survey.keys.emplace(key);
    });
    if (record.edited()) record.example.serialize(payload_);
    if (record.edited() && payload_ != record.stored.payload) ++report.changed;
    std::ranges::copy(record.removedByFixes, std::back_inserter(report.removedByFixes));
    images.push_back(std::move(image));
    return {};
  }

  Result<> measure(const RecordContext& context, const Annotations& annotations, SurveyedImage& image) {
    RL_ASSIGN(const ImageFileBytes file, imageFileOf(context, false));
    const QSize stated = annotations.size.boundedTo({1e9, 1e9}).toSize();
    const auto header = file.wasRaw ? std::nullopt : readImageHeader(file.bytes());
    if (file.wasRaw) {
      const Picture picture = loadPicture(context, {}, {});
      if (!picture.problem.empty()) return fail("{}", picture.problem);
      image.format = ImageFormat::Raw;
      image.size = picture.image.fullSize;
      oddities_.insert(Oddity::RawPixels);
    } else if (header) {
      image.format = header->format;
      image.size = header->size.isEmpty() ? probeImage(file.bytes()).value_or(stated) : header->size;
      settleFile(context.example, file.bytes(), *header, image);
    } else {
      image.hasPixels = false;
      image.size = stated;
    }
    if (image.size.isEmpty()) return fail("it has neither a readable image nor a size to measure boxes against");
    if (!image.hasPixels) oddities_.insert(Oddity::NoPixels);
    if (!stated.isEmpty() && stated != image.size) oddities_.insert(Oddity::SizeDisagrees);
    if (file.wasRaw && format_ == LabelFormat::Yolo) image.becomesPng = enlargementFor(image.size) > 1;
    survey.imageBytes += file.bytes().size();
    return {};
  }

  void mark(Oddity oddity, const SurveyedImage& image) {
    survey.oddities.try_emplace(oddity, OddRecords{{}, image.filename}).first->second.records.insert(image.record);
  }

  /// A photo that an import has cleared of its orientation gets it back. YOLO's trainers always apply one. Readers of
  /// the other formats differ on that, so for them any other photo loses it.
  void settleFile(const Example& example, std::string_view bytes, const ImageHeader& header, SurveyedImage& image) {
    const double cleared = FrameFeatures{example}.number(kSourceOrientationKey);
    if (header.orientation != 1) {
      oddities_.insert(Oddity::Rotated);
      if (format_ == LabelFormat::Yolo) image.orientation = Orientation(header.orientation);
    } else if (header.orientationAt != 0 && cleared >= 2 && cleared <= 8) {
      image.orientation = Orientation(static_cast<int>(cleared));
    }
    const YoloImage verdict = format_ == LabelFormat::Yolo ? judgeForYolo(bytes, header, image.size) : YoloImage::Fit;
    if (verdict == YoloImage::Fit) return;
    oddities_.insert(verdict == YoloImage::NeedsPng ? Oddity::ImageRewritten : Oddity::ImageUnusable);
    image.becomesPng = true;
    image.format = ImageFormat::Raw;
    image.orientation = Orientation();
  }

  void judgeBoxesForYolo(const std::vector<Object>& objects) {
    std::set<std::tuple<std::optional<std::int64_t>, std::string_view, double, double, double, double>> seen;
    for (const Object& object : objects) {
      const std::optional<ExactBox> box = trainableBox(object.box.as<double>());
      if (!box) {
        if (object.box.isFinite()) oddities_.insert(Oddity::BoxUnusable);
        continue;
      }
      if (object.box.isInverted() || object.box.leavesImage()) oddities_.insert(Oddity::BoxMended);
      if (!seen.emplace(object.label.id, object.label.name, box->xmin, box->ymin, box->xmax, box->ymax).second)
        oddities_.insert(Oddity::BoxRepeated);
    }
    // Cutting boxes that are in pixels would leave nonsense, and an image that lost its boxes is no background.
    const auto inPixels = [](const Object& each) { return std::min(each.box.xmax, each.box.ymax) > 2; };
    if (!objects.empty() && (seen.empty() || std::ranges::all_of(objects, inPixels)))
      oddities_.insert(Oddity::LabelsUnusable);
  }

  void addObjects(const RecordContext& context, const Annotations& annotations, SurveyedImage& image) {
    const FeatureView* sourceId = context.example.find(companions_.sourceId);
    const auto imageIds = idsIn(sourceId ? sourceId : context.example.find(kTfdsImageIdKey));
    if (!imageIds.empty()) image.id = imageIds.front();
    const auto ids = idsIn(format_ == LabelFormat::Coco ? context.example.find(keys_.id) : nullptr);
    bool any = false;
    for (std::size_t i = 0; i < annotations.objects.size(); ++i) {
      const Box& box = annotations.objects[i].box;
      if (!box.isFinite()) {
        oddities_.insert(Oddity::BoxNotFinite);
        continue;
      }
      if (std::max(box.xmax, box.ymax) > 2) oddities_.insert(Oddity::BoxFarOutside);
      if (format_ == LabelFormat::Coco)
        image.objectIds.push_back(ids.size() == annotations.objects.size() ? ids[i] : std::nullopt);
      addClass(context, annotations, i);
      any = true;
    }
    if (!any && format_ == LabelFormat::Csv) oddities_.insert(Oddity::NoBoxes);
  }

  void addClass(const RecordContext& context, const Annotations& annotations, std::size_t object) {
    const ClassRef& label = annotations.objects[object].label;
    UsedClass& used =
        survey.classes.try_emplace(exportedTitle(label, context.labelMaps.objects), UsedClass{label.id}).first->second;
    const FeatureView* names = used.keypoints.empty() ? context.example.find(keys_.keypointNames) : nullptr;
    if (!names) return;
    names->readBytes(texts_);
    const std::size_t each = texts_.size() / annotations.objects.size();
    for (const std::string_view name : std::span(texts_).subspan(object * each, each)) {
      if (!name.empty()) used.keypoints.emplace_back(name);
    }
  }

  LabelFormat format_;
  const EditedDataset& source_;
  const Layout& layout_;
  const ExportOptions& options_;
  ObjectKeys keys_;
  CompanionKeys companions_;
  AnnotationReader reader_;
  std::set<Oddity> oddities_;  // of the record at hand
  std::string payload_;
  std::vector<std::string_view> texts_;
};

}  // namespace

std::string exportedTitle(const ClassRef& label, const LabelMap* map) {
  const LabelClass* known = map ? map->findName(label.name) : nullptr;
  const std::string title = known ? known->title() : classTitle(label.id, label.name);
  return title.empty() ? "object" : isPlainText(title) ? title : printable(title, std::string::npos);
}

Result<ImageFileBytes> imageFileOf(const RecordContext& record, bool encode) {
  const FrameFeatures features{record.example};
  ImageFileBytes file;
  const FeatureView* feature = features.find(record.layout[Role::Image]);
  if (!feature || rawCount(*feature) == 0) {
    const FeatureView* path = features.find(record.layout[Role::ImagePath]);
    if (const auto found = record.imageFolder.find(path ? path->firstBytes().value_or("") : "")) {
      RL_ASSIGN(file.made, readFile(*found, limits::kRecordBytes));
    }
    return file;
  }
  file.stored = feature->firstBytes().value_or("");
  // Raw pixels can begin like an image file by chance.
  const bool fitsRaw =
      fitRawShape(feature->kind(), rawCount(*feature), rawShapeOf(features, record.layout)).has_value();
  file.wasRaw = !sniffImageFormat(file.stored) || (fitsRaw && !probeImage(file.stored));
  if (file.wasRaw && encode) {
    const Picture picture = loadPicture(record, {}, {});
    if (!picture.problem.empty()) return fail("{}", picture.problem);
    RL_ASSIGN(file.made, encodeImage(picture.image.pixels, ImageFormat::Png));
  }
  return file;
}

Result<ImageFileBytes> exportedFileOf(const RecordContext& record, const SurveyedImage& image) {
  RL_ASSIGN(ImageFileBytes file, imageFileOf(record, true));
  if (image.becomesPng) {
    RL_ASSIGN(const DecodedImage decoded, decodeImage(file.bytes()));
    const QSize size = decoded.pixels.size() * enlargementFor(decoded.pixels.size());
    RL_TRY(checkImageSize(size.width(), size.height()));
    RL_ASSIGN(file.made, encodeImage(decoded.pixels.scaled(size), ImageFormat::Png));
  } else if (readImageHeader(file.bytes()).value_or(ImageHeader()).orientation != image.orientation.exif()) {
    file.made = withOrientation(file.bytes(), image.orientation.exif());
  }
  return file;
}

Result<ExportSurvey> surveyForExport(LabelFormat format, const EditedDataset& source, const ExportOptions& options,
                                     ExportReport& report, Job& job) {
  using Part = std::unique_ptr<ChunkSurveyor>;
  const Pass pass{"Checking records", Pass::Records::All, options.only ? &*options.only : nullptr, Payloads::Check};
  RL_ASSIGN(const auto parts, mapChunks<Part>(source, pass, job, [&](ChunkRecords& records, Part& part) -> Result<> {
              part = std::make_unique<ChunkSurveyor>(format, source, options);
              while (Record* record = records.next()) RL_TRY(part->add(*record));
              return {};
            }));
  ExportSurvey survey;
  for (const auto& part : parts) {
    survey.chunks.emplace_back();
    if (!part) continue;
    report.records += part->images.size();
    report.changed += part->report.changed;
    report.dropped += part->report.dropped;
    std::ranges::move(part->report.skipped, std::back_inserter(report.skipped));
    std::ranges::move(part->report.removedByFixes, std::back_inserter(report.removedByFixes));
    survey.chunks.back() = std::move(part->images);
    survey.classes.merge(part->survey.classes);
    survey.keys.merge(part->survey.keys);
    survey.imageBytes += part->survey.imageBytes;
    for (const auto& [oddity, odd] : part->survey.oddities)
      survey.oddities.try_emplace(oddity, OddRecords{{}, odd.firstName}).first->second.records.insert(odd.records);
  }
  return survey;
}

}  // namespace rl
