#include "core/convert/export_as.h"

#include <algorithm>

#include "core/convert/export_classes.h"
#include "core/convert/numbers.h"
#include "core/convert/output_names.h"
#include "core/dataset/companion_keys.h"
#include "core/exchange/shard_writer.h"
#include "core/exchange/splitting.h"
#include "core/image/header.h"

namespace rl {
namespace {

Result<> checkFitsFormat(std::string_view title, const EditedDataset& source, const ExportOptions& options) {
  for (const auto& [given, flag] : {std::pair(options.shards.has_value(), "--shards"),
                                    {options.compression.has_value(), "--compress"},
                                    {options.daliIndex, "--index"},
                                    {options.shuffleSeed && options.splits.empty(), "--shuffle without --split"}}) {
    if (given) return fail("{} is for TFRecords, and means nothing for {}", flag, title);
  }
  if (!options.groupBy.empty() && options.splits.empty())
    return fail("grouping keeps records in one split, so it needs splits to be made");
  const Layout& layout = source.layout();
  if (layout.frames) return fail("{} holds single images, and these records are sequences of frames", title);
  if (!layout.hasBoxes()) return fail("{} holds boxes on images, and this dataset has no boxes", title);
  if (const auto conflict = findLabelMapConflict(source.schema()->labelMaps, false); conflict && !options.mergeLabels)
    return fail("the label maps disagree: {}. Merge them by name with --merge-labels", *conflict);
  return {};
}

class LabelExport {
 public:
  LabelExport(LabelFormat format, const EditedDatasetPtr& source, const ExportOptions& options, Job& job)
      : format_(format), source_(source), dataset_(source->dataset()), options_(options), job_(job) {
    constexpr std::array kMakers{makeCocoWriter, makeVocWriter, makeYoloWriter, makeCsvWriter};
    writer_ = kMakers[static_cast<std::size_t>(format)](source->layout(), classes_);
  }

  Result<ExportReport> run(const Known& known) {
    const auto existing = options_.force ? StagedFolder::Existing::ReplaceOurOwn : StagedFolder::Existing::Refuse;
    RL_TRY(checkBeforehand(existing));
    RL_ASSIGN(survey_, surveyForExport(*source_, options_, report_, job_));
    for (std::vector<SurveyedImage>& chunk : survey_.chunks) {
      for (SurveyedImage& image : chunk) images_.push_back(&image);
    }
    classes_ = uniteClasses(source_->schema()->labelMaps, survey_.classes, report_);
    for (const ExportedClass& each : classes_) classIndexes_.emplace(each.name, classIndexes_.size());
    RL_TRY(settleSplits(known));
    warnOfKeys();
    warnOfOddities();
    nameImages();
    numberImages();
    const std::vector<Sidecar> sidecars = listFiles();
    if (options_.dryRun) return std::move(report_);

    RL_ASSIGN(const auto folder, StagedFolder::create(options_.folder, existing));
    RL_TRY(folder->requireSpace(survey_.imageBytes));
    RL_TRY(writeAll(*folder));
    for (const Sidecar& sidecar : sidecars) RL_TRY(folder->writeFile(sidecar.name, sidecar.bytes));
    if (job_.stopRequested()) return cancelled();
    RL_TRY(folder->commit());
    return std::move(report_);
  }

 private:
  Result<> checkBeforehand(StagedFolder::Existing existing) {
    if (!dataset_.indexComplete) return fail("the dataset has not been read to its end");
    RL_TRY(checkFitsFormat(kLabelFormatTitles[format_], *source_, options_));
    if (!options_.dryRun || !options_.folder.empty()) {
      RL_TRY(dataset_.checkOutside(options_.folder));
      RL_TRY(StagedFolder::check(options_.folder, existing));
    }
    for (const Notice& notice : dataset_.fileNotices) {
      if (!notice.isDamage() && notice.kind != Notice::Kind::ShardMissing) continue;
      if (!options_.skipDamaged) return refuseDamage(notice.message);
      report_.skipped.push_back(notice);
    }
    return dataset_.checkUnchanged();
  }

  Result<> settleSplits(const Known& known) {
    if (!options_.splits.empty()) {
      std::vector<RecordId> records;
      for (const SurveyedImage* image : images_) records.push_back(image->record);
      RL_ASSIGN(const auto parts, splitRecords(source_, records, options_, known, job_));
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string& name = options_.splits[i].name;
        if (parts[i].empty()) report_.warnings.push_back(fmt::format("the split \"{}\" gets no records", name));
        for (const RecordId id : parts[i])
          (*std::ranges::lower_bound(images_, id, {}, &SurveyedImage::record))->split = name;
      }
    }
    const bool anySplit =
        std::ranges::any_of(images_, [](const SurveyedImage* image) { return !image->split.empty(); });
    for (SurveyedImage* image : images_) {
      if (anySplit && image->split.empty()) image->split = "data";
      ++recordsBySplit_[image->split];
    }
    if (images_.empty()) recordsBySplit_[""] = 0;
    return {};
  }

  void nameImages() {
    std::map<fs::path, OutputNames> byFolder;
    std::uint64_t renamed = 0;
    std::string example;
    for (SurveyedImage* image : images_) {
      OutputNames& names =
          byFolder.try_emplace(writer_->imageFolder(image->split), writer_->hasFilePerImage()).first->second;
      std::string name = names.claim(image->filename, fmt::format("record-{:06}", image->record.value), image->format);
      if (name != image->filename && !image->filename.empty() && renamed++ == 0)
        example = fmt::format("\"{}\" becomes \"{}\"", printable(image->filename), printable(name));
      image->filename = std::move(name);
    }
    if (renamed > 0) {
      report_.warnings.push_back(fmt::format("{} had to change to make a safe and distinct image file: {}",
                                             countOf(renamed, "filename"), example));
    }
  }

  /// Records keep their source ids if those can serve as COCO's.
  void numberImages() {
    std::set<std::pair<std::string_view, std::int64_t>> seen;
    const bool ownIds = std::ranges::all_of(images_, [&](const SurveyedImage* image) {
      return image->id && seen.emplace(image->split, *image->id).second;
    });
    std::int64_t number = 0;
    std::uint64_t boxes = 0;
    for (SurveyedImage* image : images_) {
      if (!ownIds) image->id = ++number;
      image->firstBox = std::exchange(boxes, boxes + image->boxes);
    }
    if (!ownIds && format_ == LabelFormat::Coco && survey_.keys.contains(CompanionKeys(source_->layout()).sourceId))
      report_.warnings.emplace_back("the source ids are not distinct numbers, so the images are numbered from 1");
  }

  void warnOfKeys() {
    const Layout& layout = source_->layout();
    const CompanionKeys companions(layout);
    std::vector<std::string> kept = writer_->extraKeys();
    kept.insert(kept.end(), layout.boxKeys.begin(), layout.boxKeys.end());
    kept.insert(kept.end(), {companions.format, companions.digest});
    if (format_ == LabelFormat::Coco) kept.push_back(companions.sourceId);
    for (const Role role : {Role::Image, Role::ImagePath, Role::Filename, Role::Width, Role::Height, Role::Channels,
                            Role::Shape, Role::ObjectId, Role::ObjectText, Role::ObjectCount})
      kept.push_back(layout[role]);
    std::vector<std::string> lost;
    for (const std::string& key : survey_.keys) {
      if (std::ranges::count(kept, key) == 0) lost.push_back(printable(key));
    }
    if (!lost.empty())
      report_.warnings.push_back(fmt::format("{} cannot hold {}", kLabelFormatTitles[format_], join(lost, ", ")));
  }

  void warnOfOddities() {
    constexpr EnumNames<Oddity, 7> kWords{
        {"no image is stored or was found, so only labels are written", "raw pixels are written as PNG",
         "the stored size is not the image's, and boxes are measured on the image",
         "boxes that are not finite are left out",
         "boxes reach far outside the image, and may be pixels taken for fractions",
         "an image without boxes has no row in the CSV",
         "the image has an EXIF rotation, which other tools apply and the boxes do not"}};
    for (const auto& [oddity, records] : survey_.oddities) {
      if (oddity == Oddity::NoBoxes && format_ != LabelFormat::Csv) continue;
      const RecordId first = records.runs().front().first;
      const std::string& name = (*std::ranges::lower_bound(images_, first, {}, &SurveyedImage::record))->filename;
      report_.warnings.push_back(fmt::format(
          "{}: record {}{}{}", kWords[oddity], first.value, name.empty() ? "" : fmt::format(" ({})", printable(name)),
          records.size() > 1 ? fmt::format(" and {} more", formatCount(records.size() - 1)) : ""));
    }
  }

  std::vector<Sidecar> listFiles() {
    std::vector<std::string> splits;
    std::set<fs::path> folders;
    for (const auto& [split, records] : recordsBySplit_) {
      splits.push_back(split);
      report_.files.push_back({.name = writer_->labelPlace(split), .split = split, .records = records});
    }
    for (const SurveyedImage* image : images_) {
      if (image->hasPixels) folders.insert(writer_->imageFolder(image->split) / "");
    }
    if (format_ == LabelFormat::Voc && !images_.empty()) folders.insert("Annotations/");
    report_.sidecars.assign(folders.begin(), folders.end());
    std::vector<Sidecar> sidecars = writer_->sidecars(splits, report_.warnings);
    if (!report_.removedByFixes.empty()) sidecars.push_back({kRemovedObjectsFile});
    for (const RemovedObject& each : report_.removedByFixes) sidecars.back().bytes += describe(each, dataset_) + '\n';
    for (const Sidecar& sidecar : sidecars) report_.sidecars.push_back(sidecar.name);
    return sidecars;
  }

  Result<> writeAll(StagedFolder& folder) const {
    std::map<std::string, std::vector<LabelPieces>> pieces;  // for each split and chunk
    for (const auto& [split, records] : recordsBySplit_) pieces[split].resize(survey_.chunks.size());
    RL_TRY(forEachChunk(
        *source_, job_, "Exporting", [&](std::size_t chunk) { return !survey_.chunks[chunk].empty(); },
        [&](RecordReader& reader, std::size_t chunk) -> Result<> {
          AnnotationReader annotations;
          for (const SurveyedImage& image : survey_.chunks[chunk]) {
            if (job_.stopRequested()) return cancelled();
            const Result<> written = writeImage(image, reader.read(image.record, Payloads::Check), annotations,
                                                pieces.at(image.split)[chunk], folder);
            if (!written) return failIn(dataset_.describe(image.record), written.error());
          }
          return {};
        }));
    for (const auto& [split, parts] : pieces) RL_TRY(writer_->finishSplit(split, parts, folder));
    return dataset_.checkUnchanged();
  }

  Result<> writeImage(const SurveyedImage& image, const Record& record, AnnotationReader& reader, LabelPieces& pieces,
                      StagedFolder& folder) const {
    if (!record.damage.empty()) return fail("{}", record.damage);
    const RecordContext context = source_->contextOf(record);
    RL_ASSIGN(const ImageFileBytes file, imageFileOf(context, true));
    if (image.hasPixels) RL_TRY(folder.writeFile(writer_->imageFolder(image.split) / image.filename, file.bytes()));
    const std::vector<Object>& objects = reader.read(record.example, context.layout, context.labelMaps).objects;
    const bool isGrey = readImageHeader(file.bytes()).value_or(ImageHeader()).pixels == PixelKind::Grey;
    ExportedImage exported{image, record.example, isGrey, objects.size()};
    const double width = image.size.width();
    const double height = image.size.height();
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (!objects[i].box.isFinite()) continue;
      const auto known = classIndexes_.find(exportedTitle(objects[i].label, context.labelMaps.objects));
      if (known == classIndexes_.end()) return fail("it changed during the export");
      const ExactBox box = objects[i].box.as<double>();
      exported.objects.push_back({i,
                                  known->second,
                                  box,
                                  {roundPixels(box.xmin * width), roundPixels(box.ymin * height),
                                   roundPixels(box.xmax * width), roundPixels(box.ymax * height)}});
    }
    return writer_->addImage(exported, pieces, folder);
  }

  LabelFormat format_;
  const EditedDatasetPtr& source_;
  const Dataset& dataset_;
  const ExportOptions& options_;
  Job& job_;
  ExportReport report_;
  ExportSurvey survey_;
  std::vector<SurveyedImage*> images_;  // in the order of records
  std::map<std::string, std::uint64_t> recordsBySplit_;
  std::vector<ExportedClass> classes_;
  std::map<std::string, std::size_t> classIndexes_;
  std::unique_ptr<LabelWriter> writer_;
};

}  // namespace

Result<ExportReport> exportAs(std::optional<LabelFormat> format, const EditedDatasetPtr& source,
                              const ExportOptions& options, const Known& known, Job& job) {
  if (!format) return exportRecords(source, options, known, job);
  Result<ExportReport> report = LabelExport(*format, source, options, job).run(known);
  if (!report) RL_TRY(source->dataset().checkUnchanged());  // the likelier cause of whatever went wrong
  return report;
}

}  // namespace rl
