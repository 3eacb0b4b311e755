#include "core/formats/writing/image_survey.h"

#include "core/base/limits.h"
#include "core/dataset/pass.h"
#include "core/formats/writing/label_writer.h"
#include "core/image/codec.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

constexpr Oddity kNoPixels{10, "no image is stored or was found, so only labels are written"};
constexpr Oddity kRawPixels{20, "raw pixels are written as PNG"};
constexpr Oddity kSizeDisagrees{30, "the stored size is not the image's, and boxes are measured on the image"};
constexpr Oddity kBoxNotFinite{40, "boxes that are not finite are left out"};
constexpr Oddity kBoxFarOutside{50, "boxes reach far outside the image, and may be pixels taken for fractions"};
constexpr Oddity kRotated{
    200, "the image has an EXIF rotation, and its boxes are written for where they lie on the stored pixels"};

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

Result<DecodedImage> rawPixelsOf(const RecordContext& record) {
  Picture picture = loadPicture(record, {}, {});
  if (!picture.problem.empty()) return fail("{}", picture.problem);
  return std::move(picture.image);
}

/// Surveys one chunk.
class ChunkSurveyor {
 public:
  ChunkSurveyor(const EditedDataset& source, const Layout& layout, const LabelWriter& writer, ImageSurvey& survey)
      : source_(source), writer_(writer), keys_(layout), companions_(layout), survey_(survey) {}

  /// Fails if the record gives nothing to measure its boxes against.
  Result<> add(const Record& record) {
    const RecordContext context = source_.contextOf(record);
    const Annotations& annotations = reader_.read(record.example, context.layout, context.labelMaps);
    RL_ASSIGN(const ImageBytes file, imageBytesOf(context));
    ImageInReview each{.image = {record.id, std::string(annotations.filename), record.splitIn(source_.dataset())},
                       .objects = annotations.objects,
                       .file = file.bytes(),
                       .header = file.areRaw ? std::nullopt : readImageHeader(file.bytes())};
    RL_TRY(measure(context, annotations.size.boundedTo({1e9, 1e9}).toSize(), file.areRaw, each));
    survey_.imageBytes += each.file.size();
    writer_.review(each);
    if (const auto fatal = std::ranges::find_if(each.oddities, &Oddity::leavesOut); fatal != each.oddities.end()) {
      mark(*fatal, each.image);
      return {};
    }
    addObjects(context, annotations, each);
    for (const Oddity& oddity : each.oddities) mark(oddity, each.image);
    auto& keys = survey_.keys[source_.schema()->layouts.indexOf(record.place.shard)];
    record.example.forEachFeature([&](std::string_view key, const FeatureView& feature) {
      if (feature.size() > 0 && !keys.contains(key)) keys.emplace(key);
    });
    survey_.images.push_back(std::move(each.image));
    return {};
  }

 private:
  static Result<> measure(const RecordContext& context, QSize stated, bool isRaw, ImageInReview& each) {
    SurveyedImage& image = each.image;
    if (isRaw) {
      RL_ASSIGN(const DecodedImage raw, rawPixelsOf(context));
      image.format = ImageFormat::Raw;
      image.size = raw.fullSize;
      each.oddities.insert(kRawPixels);
    } else if (const auto& header = each.header) {
      image.format = header->format;
      image.size = header->size.isEmpty() ? probeImage(each.file).value_or(stated) : header->size;
      // A photo that an import has cleared of its orientation gets it back. Readers differ on whether they apply one,
      // so any other photo loses it.
      const double cleared = FrameFeatures{context.example}.number(kSourceOrientationKey);
      if (header->orientation != 1) {
        each.oddities.insert(kRotated);
      } else if (header->orientationAt != 0 && cleared >= 2 && cleared <= 8) {
        image.orientation = Orientation(static_cast<int>(cleared));
      }
    } else {
      image.hasPixels = false;
      image.size = stated;
      each.oddities.insert(kNoPixels);
    }
    if (image.size.isEmpty()) return fail("it has neither a readable image nor a size to measure boxes against");
    if (!stated.isEmpty() && stated != image.size) each.oddities.insert(kSizeDisagrees);
    return {};
  }

  void mark(const Oddity& oddity, const SurveyedImage& image) {
    survey_.oddities.try_emplace(oddity, OddRecords{{}, image.filename}).first->second.records.insert(image.record);
  }

  void addObjects(const RecordContext& context, const Annotations& annotations, ImageInReview& each) {
    const FeatureView* sourceId = context.example.find(companions_.sourceId);
    const auto imageIds = idsIn(sourceId ? sourceId : context.example.find(kTfdsImageIdKey));
    if (!imageIds.empty()) each.image.id = imageIds.front();
    const auto ids = idsIn(writer_.traits.hasIds ? context.example.find(keys_.id) : nullptr);
    for (std::size_t i = 0; i < each.objects.size(); ++i) {
      const Box& box = each.objects[i].box;
      if (!box.isFinite()) {
        each.oddities.insert(kBoxNotFinite);
        continue;
      }
      if (std::max(box.xmax, box.ymax) > 2) each.oddities.insert(kBoxFarOutside);
      if (writer_.traits.hasIds)
        each.image.objectIds.push_back(ids.size() == each.objects.size() ? ids[i] : std::nullopt);
      addClass(context, annotations, i);
    }
  }

  void addClass(const RecordContext& context, const Annotations& annotations, std::size_t object) {
    const ClassRef& label = annotations.objects[object].label;
    UsedClass& used =
        survey_.classes.try_emplace(exportedTitle(label, context.labelMaps.objects), UsedClass{label.id}).first->second;
    const FeatureView* names = used.keypoints.empty() ? context.example.find(keys_.keypointNames) : nullptr;
    if (!names) return;
    names->readBytes(texts_);
    const std::size_t each = texts_.size() / annotations.objects.size();
    for (const std::string_view name : std::span(texts_).subspan(object * each, each)) {
      if (!name.empty()) used.keypoints.emplace_back(name);
    }
  }

  const EditedDataset& source_;
  const LabelWriter& writer_;
  ObjectKeys keys_;
  CompanionKeys companions_;
  ImageSurvey& survey_;
  AnnotationReader reader_;
  std::vector<std::string_view> texts_;
};

}  // namespace

std::string exportedTitle(const ClassRef& label, const LabelMap* map) {
  const LabelClass* known = map ? map->findName(label.name) : nullptr;
  const std::string title = known ? known->title() : classTitle(label.id, label.name);
  return title.empty() ? "object" : isPlainText(title) ? title : printable(title, std::string::npos);
}

Result<std::string> exportedFileOf(const RecordContext& record, const SurveyedImage& image) {
  RL_ASSIGN(const ImageBytes file, imageBytesOf(record));
  if (!file.areRaw && image.pngScale == 0) {
    const bool liesRight =
        readImageHeader(file.bytes()).value_or(ImageHeader()).orientation == image.orientation.exif();
    return liesRight ? std::string(file.bytes()) : withOrientation(file.bytes(), image.orientation.exif());
  }
  RL_ASSIGN(const DecodedImage decoded, file.areRaw ? rawPixelsOf(record) : decodeImage(file.bytes()));
  const QSize size = decoded.pixels.size() * std::max(image.pngScale, 1);
  RL_TRY(checkImageSize(size.width(), size.height()));
  return encodeImage(decoded.pixels.scaled(size), ImageFormat::Png);
}

Result<ImageSurvey> surveyImages(const Export& run, const LabelWriter& writer) {
  const ExportOptions& options = run.options;
  const auto surveyChunk = [&](ChunkRecords& records, ImageSurvey& part) -> Result<> {
    ChunkSurveyor surveyor(*run.source, records.layout, writer, part);
    while (const Record* record = records.next()) {
      RL_ASSIGN(const bool admitted, part.leftOut.admit(*record, run.dataset(), options));
      if (const Result<> added = admitted ? surveyor.add(*record) : Result<>(); !added)
        RL_TRY(part.leftOut.skip(*record, added.error().message(), run.dataset(), options));
    }
    return {};
  };
  const Pass pass{"Checking records", Pass::Records::All, options.only ? &*options.only : nullptr, Payloads::Check};
  RL_ASSIGN(auto parts, mapChunks<ImageSurvey>(*run.source, pass, run.job, surveyChunk));
  ImageSurvey survey;
  for (ImageSurvey& part : parts) {
    std::ranges::move(std::exchange(part.images, {}), std::back_inserter(survey.images));
    survey.classes.merge(part.classes);
    for (auto& [layout, keys] : part.keys) survey.keys[layout].merge(keys);
    for (const auto& [oddity, odd] : part.oddities)
      survey.oddities.try_emplace(oddity, OddRecords{{}, odd.firstName}).first->second.records.insert(odd.records);
    survey.imageBytes += part.imageBytes;
    survey.leftOut.add(std::move(part.leftOut));
  }
  return survey;
}

}  // namespace rl
