#include "core/convert/export_survey.h"

#include "core/base/limits.h"
#include "core/convert/object_keys.h"
#include "core/dataset/companion_keys.h"
#include "core/exchange/shard_writer.h"
#include "core/image/codec.h"
#include "core/image/header.h"

namespace rl {
namespace {

/// Surveys one chunk.
class ChunkSurveyor {
 public:
  ChunkSurveyor(const EditedDataset& source, const ExportOptions& options)
      : source_(source), layout_(source.layout()), options_(options), keys_(layout_), companions_(layout_) {}

  Result<> add(const Record& record) {
    const Dataset& dataset = source_.dataset();
    if (record.dropped) {
      ++report.dropped;
      return {};
    }
    if (!record.refusal.empty()) return fail("{}: {}", dataset.describe(record.id), record.refusal);
    const Result<> added = record.damage.empty() ? addWhole(record) : fail("{}", record.damage);
    if (added) return {};
    std::string message = fmt::format("{}: {}", dataset.describe(record.id), added.error().message);
    if (!options_.skipDamaged) return refuseDamage(message);
    report.skipped.push_back({Notice::Kind::RecordCorrupt, std::move(message), dataset.shards[record.place.shard].path,
                              record.place.offset, record.id});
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
    RL_TRY(measure(context, annotations, image));
    if (const FeatureView* id = record.example.find(companions_.sourceId))
      image.id = parseInt(id->firstBytes().value_or(""));
    for (std::size_t i = 0; i < annotations.objects.size(); ++i) {
      if (!annotations.objects[i].box.isFinite()) {
        survey.oddities[Oddity::BoxNotFinite].insert(record.id);
        continue;
      }
      if (const Box& box = annotations.objects[i].box; std::max(box.xmax, box.ymax) > 2)
        survey.oddities[Oddity::BoxFarOutside].insert(record.id);
      ++image.boxes;
      addClass(context, annotations, i);
    }
    if (image.boxes == 0) survey.oddities[Oddity::NoBoxes].insert(record.id);
    record.example.forEachFeature([&](std::string_view key, const FeatureView& feature) {
      if (feature.size() > 0 && !survey.keys.contains(key)) survey.keys.emplace(key);
    });
    if (record.edited()) record.example.serialize(payload_);
    if (record.edited() && payload_ != record.frame.payload()) ++report.changed;
    std::ranges::copy(record.removedByFixes, std::back_inserter(report.removedByFixes));
    images.push_back(std::move(image));
    return {};
  }

  Result<> measure(const RecordContext& context, const Annotations& annotations, SurveyedImage& image) {
    RL_ASSIGN(const ImageFileBytes file, imageFileOf(context, false));
    const QSize stated = annotations.size.boundedTo({1e9, 1e9}).toSize();
    const auto header = file.wasRaw ? std::nullopt : readImageHeader(file.bytes());
    const auto mark = [&](Oddity oddity) { survey.oddities[oddity].insert(image.record); };
    if (file.wasRaw) {
      const Picture picture = loadPicture(context, {}, {});
      if (!picture.problem.empty()) return fail("{}", picture.problem);
      image.format = ImageFormat::Raw;
      image.size = picture.image.fullSize;
      mark(Oddity::RawPixels);
    } else if (header) {
      image.format = header->format;
      image.size = header->size.isEmpty() ? probeImage(file.bytes()).value_or(stated) : header->size;
      if (header->orientation != 1) mark(Oddity::Rotated);
    } else {
      image.hasPixels = false;
      image.size = stated;
    }
    if (image.size.isEmpty()) return fail("it has neither a readable image nor a size to measure boxes against");
    if (!image.hasPixels) mark(Oddity::NoPixels);
    if (!stated.isEmpty() && stated != image.size) mark(Oddity::SizeDisagrees);
    survey.imageBytes += file.bytes().size();
    return {};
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

  const EditedDataset& source_;
  const Layout& layout_;
  const ExportOptions& options_;
  ObjectKeys keys_;
  CompanionKeys companions_;
  AnnotationReader reader_;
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

Result<ExportSurvey> surveyForExport(const EditedDataset& source, const ExportOptions& options, ExportReport& report,
                                     Job& job) {
  const RecordIndex& index = source.dataset().index;
  std::vector<std::unique_ptr<ChunkSurveyor>> parts(index.chunkCount());
  RL_TRY(forEachChunk(
      source, job, "Checking records",
      [&](std::size_t chunk) { return !options.only || options.only->intersects(index.recordsOfChunk(chunk)); },
      [&](RecordReader& reader, std::size_t chunk) -> Result<> {
        parts[chunk] = std::make_unique<ChunkSurveyor>(source, options);
        for (auto [id, end] = index.recordsOfChunk(chunk); id < end; ++id) {
          if (job.stopRequested()) return cancelled();
          if (!options.only || options.only->contains(id)) RL_TRY(parts[chunk]->add(reader.read(id, Payloads::Check)));
        }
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
    for (const auto& [oddity, records] : part->survey.oddities) survey.oddities[oddity].insert(records);
  }
  return survey;
}

}  // namespace rl
