#include "core/convert/export_as.h"

#include <algorithm>

#include "core/convert/distinct_ids.h"
#include "core/convert/export_classes.h"
#include "core/convert/numbers.h"
#include "core/convert/output_names.h"
#include "core/dataset/pass.h"
#include "core/exchange/identities.h"
#include "core/exchange/shard_writer.h"
#include "core/exchange/splitting.h"
#include "core/image/header.h"
#include "core/layout/companion_keys.h"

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
  const Layout& layout = source.mainLayout();
  if (layout.frames) return fail("{} holds single images, and these records are sequences of frames", title);
  if (!layout.hasBoxes()) return fail("{} holds boxes on images, and this dataset has no boxes", title);
  return {};
}

class LabelExport {
 public:
  LabelExport(LabelFormat format, const EditedDatasetPtr& source, const ExportOptions& options, Job& job)
      : format_(format), source_(source), dataset_(source->dataset()), options_(options), job_(job) {}

  Result<ExportReport> run(const Known& known) {
    const auto existing = options_.force ? StagedFolder::Existing::ReplaceOurOwn : StagedFolder::Existing::Refuse;
    RL_TRY(checkBeforehand(existing));
    // A merge of label maps is the very step that TFRecords get, so every format has the same ids.
    RL_ASSIGN(source_, settleLabelMaps(source_, {.mergeLabels = options_.mergeLabels}, known.catalog, report_, job_));
    constexpr std::array kMakers{makeCocoWriter, makeVocWriter, makeYoloWriter, makeCsvWriter};
    writer_ = kMakers[static_cast<std::size_t>(format_)](source_->mainLayout(), classes_);
    RL_ASSIGN(survey_, surveyForExport(format_, *source_, options_, report_, job_));
    for (std::vector<SurveyedImage>& chunk : survey_.chunks) {
      for (SurveyedImage& image : chunk) images_.push_back(&image);
    }
    const std::vector<CategoryNote> notes = categoryNotesOf(*source_);
    classes_ = uniteClasses(source_->schema()->labelMaps, notes, survey_.classes, report_);
    if (format_ == LabelFormat::Coco) addHeadings(notes);
    for (std::size_t index = 0; index < classes_.size(); ++index) classIndexes_[classes_[index].name] = index;
    if (images_.empty() && !survey_.oddities.empty())
      return fail("no record has an image and boxes that {} can be trained on; the audit says why",
                  kLabelFormatTitles[format_]);
    RL_TRY(settleSplits(known));
    RL_TRY(reportFilenameCollisions(*source_, options_, report_, job_));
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
      RL_TRY(StagedFolder::check(options_.folder, existing, &job_));
    }
    for (const Notice& notice : dataset_.fileNotices) {
      if (!notice.isDamage() && notice.kind != Notice::Kind::ShardMissing) continue;
      if (!options_.skipDamaged) return refuseDamage(notice.message);
      report_.skipped.push_back(notice);
    }
    return dataset_.checkUnchanged();
  }

  /// Categories that only head the others come back, where their ids are still free.
  void addHeadings(const std::vector<CategoryNote>& notes) {
    for (const CategoryNote& note : notes) {
      if (!note.isClass && (classes_.empty() || note.id < classes_.front().id))
        classes_.insert(classes_.begin(), {note.id, note.name, note});
    }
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
    std::map<Location, OutputNames> byFolder;
    std::uint64_t renamed = 0;
    std::string example;
    for (SurveyedImage* image : images_) {
      OutputNames& names =
          byFolder.try_emplace(writer_->imageFolder(image->split), writer_->hasFilePerImage()).first->second;
      const bool isFound = !hasImageExtension(image->filename) || writer_->findsImageNamed(image->filename);
      std::string name = names.claim(isFound ? image->filename : image->filename.substr(0, image->filename.rfind('.')),
                                     fmt::format("record-{:06}", image->record.value), image->format);
      if (name != image->filename && !image->filename.empty() && renamed++ == 0)
        example = fmt::format("\"{}\" becomes \"{}\"", printable(image->filename), printable(name));
      image->filename = std::move(name);
    }
    if (renamed > 0) {
      report_.warnings.push_back(fmt::format("{} had to change to make a safe and distinct image file: {}",
                                             countOf(renamed, "filename"), example));
    }
  }

  /// Records and their boxes keep the ids that they have, wherever those can serve as COCO's.
  void numberImages() {
    std::vector<IdSlot> images;
    std::vector<IdSlot> objects;
    for (SurveyedImage* image : images_) {
      images.push_back({image->split, &image->id});
      for (std::optional<std::int64_t>& id : image->objectIds) objects.push_back({image->split, &id});
    }
    const std::size_t renumbered = makeIdsDistinct(images);
    makeIdsDistinct(objects);
    if (renumbered > 0 && format_ == LabelFormat::Coco &&
        survey_.keys.contains(CompanionKeys(source_->mainLayout()).sourceId)) {
      report_.warnings.push_back(
          fmt::format("{} a new id, for a source id that is no number or is taken in the same split",
                      countOf(renumbered, "image gets", "images get")));
    }
  }

  void warnOfKeys() {
    const Layout& layout = source_->mainLayout();
    const CompanionKeys companions(layout);
    std::vector<std::string> kept = writer_->extraKeys();
    kept.insert(kept.end(), layout.boxKeys.begin(), layout.boxKeys.end());
    kept.insert(kept.end(), {companions.format, companions.digest, std::string(kSourceOrientationKey)});
    if (format_ == LabelFormat::Coco)
      kept.push_back(survey_.keys.contains(companions.sourceId) ? companions.sourceId : std::string(kTfdsImageIdKey));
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
    constexpr EnumNames<Oddity, 13> kWords{
        {"no image is stored or was found, so only labels are written", "raw pixels are written as PNG",
         "the stored size is not the image's, and boxes are measured on the image",
         "boxes that are not finite are left out",
         "boxes reach far outside the image, and may be pixels taken for fractions",
         "an image without boxes has no row in the CSV",
         "the image has an EXIF rotation, and its boxes are written for where they lie on the stored pixels",
         "boxes that are inverted or leave the image are put in order and cut to it",
         "boxes without an area inside the image are left out", "boxes that repeat another are written once",
         "an image that YOLO's trainers would discard, such as a GIF or one under ten pixels, is written as a PNG",
         "a record whose image is damaged is left out", "a record none of whose boxes can be trained on is left out"}};
    for (const auto& [oddity, odd] : survey_.oddities) {
      const auto& [records, name] = odd;
      const RecordId first = records.runs().front().first;
      report_.warnings.push_back(fmt::format(
          "{}: record {}{}{}", kWords[oddity], first.value, name.empty() ? "" : fmt::format(" ({})", printable(name)),
          records.size() > 1 ? fmt::format(" and {} more", formatCount(records.size() - 1)) : ""));
    }
  }

  std::vector<Sidecar> listFiles() {
    std::set<Location> folders;
    for (const auto& [split, records] : recordsBySplit_) {
      report_.files.push_back({.name = writer_->labelPlace(split), .split = split, .records = records});
    }
    for (const SurveyedImage* image : images_) {
      if (image->hasPixels) folders.insert(writer_->imageFolder(image->split) / "");
    }
    if (format_ == LabelFormat::Voc && !images_.empty()) folders.insert("Annotations/");
    report_.sidecars.assign(folders.begin(), folders.end());
    std::vector<Sidecar> sidecars = writer_->sidecars(recordsBySplit_, report_.warnings);
    if (!report_.removedByFixes.empty()) sidecars.push_back({kRemovedObjectsFile});
    for (const RemovedObject& each : report_.removedByFixes) sidecars.back().bytes += describe(each, dataset_) + '\n';
    for (const Sidecar& sidecar : sidecars) report_.sidecars.push_back(sidecar.name);
    return sidecars;
  }

  Result<> writeAll(StagedFolder& folder) const {
    std::map<std::string, std::vector<LabelPieces>> pieces;  // for each split and chunk
    for (const auto& [split, records] : recordsBySplit_) pieces[split].resize(survey_.chunks.size());
    const Pass pass{.stage = "Exporting", .wanted = [&](std::size_t chunk) { return !survey_.chunks[chunk].empty(); }};
    RL_TRY(forEachChunk(*source_, pass, job_, [&](ChunkRecords& records) -> Result<> {
      const std::size_t chunk = records.chunk;
      AnnotationReader annotations;
      for (const SurveyedImage& image : survey_.chunks[chunk]) {
        if (job_.stopRequested()) return cancelled();
        const Result<> written = writeImage(image, records.reader.read(image.record, Payloads::Check), annotations,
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
    RL_ASSIGN(const ImageFileBytes file, exportedFileOf(context, image));
    if (image.hasPixels) RL_TRY(folder.writeFile(writer_->imageFolder(image.split) / image.filename, file.bytes()));
    const std::vector<Object>& objects = reader.read(record.example, context.layout, context.labelMaps).objects;
    const bool isGrey = readImageHeader(file.bytes()).value_or(ImageHeader()).pixels == PixelKind::Grey;
    ExportedImage exported{image, record.example, isGrey, objects.size()};
    const double width = exported.size().width();
    const double height = exported.size().height();
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (!objects[i].box.isFinite()) continue;
      const auto known = classIndexes_.find(exportedTitle(objects[i].label, context.labelMaps.objects));
      if (known == classIndexes_.end()) return fail("it changed during the export");
      const ExactBox box = image.orientation.toUpright(objects[i].box.as<double>());
      exported.objects.push_back({i,
                                  known->second,
                                  objects[i].box.as<double>(),
                                  box,
                                  {roundPixels(box.xmin * width), roundPixels(box.ymin * height),
                                   roundPixels(box.xmax * width), roundPixels(box.ymax * height)}});
    }
    return writer_->addImage(exported, pieces, folder);
  }

  LabelFormat format_;
  EditedDatasetPtr source_;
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
