#include "core/import/adding/adding.h"

#include <QFile>
#include <QTemporaryDir>

#include "core/base/limits.h"
#include "core/dataset/added_files.h"
#include "core/dataset/catalog/statistics.h"
#include "core/dataset/open/open.h"
#include "core/dataset/open/shard_name.h"
#include "core/edit/ops/ops.h"
#include "core/import/adding/record_mould.h"
#include "core/import/import.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

/// Gathers what is to be added, and then writes it as one file.
class Adder {
 public:
  Adder(const std::string& split, EditResolver& resolver)
      : split_(canonicalSplit(split).value_or(split)), resolver_(resolver), job_(resolver.job()) {}

  Result<> takePath(const Location& path) {
    if (!isFile(path) && !isFolder(path)) return failAt(path, ErrorCode::NotFound, "no such file or folder");
    if (isFile(path) && hasImageExtension(path.text())) {
      images_.push_back(path);
      return {};
    }
    Result<DatasetPtr> records = openDataset({.inputs = {path}, .onlyRecords = true}, job_);
    if (!records && records.error().code != ErrorCode::NotRecords) return Failure(records.error());
    if (!records && findImportFormats(path, job_)) {
      RL_ASSIGN(records, importBeside(path));
    }
    if (records) return takeDataset(*records);
    const std::size_t before = images_.size();
    takeImagesIn(path, 0);
    return images_.size() > before ? Result<>() : failAt(path, "it holds no images, records or labels");
  }

  void takeRecords(std::shared_ptr<const RecordSource> source, RecordSet records) {
    datasets_.emplace_back(std::move(source), std::move(records));
  }

  Result<> finish() {
    const EditedDatasetPtr source = resolver_.result();
    const std::size_t model = modelShardFor(source->dataset(), split_);
    RL_ASSIGN(const RecordMould mould, RecordMould::of(*source, model, job_));
    op::AddRecords adds{.split = split_, .layout = source->schema()->layouts.forShard(model)};
    RL_TRY(adds.validate({}));
    RL_ASSIGN(const SchemaPtr schema, planClassesOf(adds.layout));
    const RecordLabelMaps maps = schema->labelMaps.forShard(model);
    const LabelMap* map = adds.layout.hasBoxes() ? maps.objects : maps.image;
    for (const auto& [theirs, title] : titles_) {
      if (const LabelClass* known = map ? map->findName(title) : nullptr) adds.classes[title] = known->id;
    }
    RL_ASSIGN(const Location draft, scratchPlace("records"));
    RL_TRY(replaceFile(draft, [&](ByteSink& sink) { return write(mould, maps, sink, adds.count); }));
    if (adds.count == 0) return fail("there is nothing to add{}", leftOut_.empty() ? "" : ": " + leftOut_.front());
    RL_ASSIGN(const WholeFilePtr written, readWhole(draft));
    adds.file = nameOfAddedFile(written->bytes());
    RL_ASSIGN(const Location place, placeOfAddedFile(source->dataset(), adds.file));
    if (!isFile(place)) RL_TRY(replaceFile(place, written->bytes()));
    RL_TRY(resolver_.add({std::move(adds)}));
    if (unlabelled_ > 0) {
      resolver_.remark(fmt::format("{} no label for the whole image yet, so a parser that expects one will fail",
                                   countOf(unlabelled_, "new record has", "new records have")));
    }
    for (const std::string& each : leftOut_) resolver_.remark("left out: " + each);
    return {};
  }

 private:
  Result<Location> scratchPlace(const std::string& name) {
    const Location& folder = resolver_.dataset().options.addedFolder;
    if (folder.empty()) return fail("there is no folder in which to keep added records");
    RL_TRY(createFolders(folder, folder));
    if (!scratch_) scratch_.emplace(QFile::decodeName((folder / ".adding-XXXXXX").text().c_str()));
    if (!scratch_->isValid()) return failAt(folder, ErrorCode::System, "{}", scratch_->errorString().toStdString());
    return Location(QFile::encodeName(scratch_->path()).toStdString()) / name;
  }

  Result<DatasetPtr> importBeside(const Location& labels) {
    RL_ASSIGN(const Location folder, scratchPlace(fmt::format("import-{}", datasets_.size())));
    const bool masks = resolver_.dataset().hasKey(resolver_.schema()->layouts.main()[Role::InstanceMasks]);
    RL_ASSIGN(const ImportReport report,
              importDataset({.source = labels, .folder = folder, .masks = masks, .keepUnlabelled = true}, job_));
    for (const ImportFinding& finding : report.findings) {
      if (finding.severity() <= Severity::Warning) resolver_.remark(finding.message);
    }
    return openDataset({.inputs = {folder}}, job_);
  }

  Result<> takeDataset(const DatasetPtr& dataset) {
    for (const Notice& notice : dataset->fileNotices) {
      if (notice.isDamage()) return fail({ErrorCode::Damaged}, "{}", notice.message);
    }
    takeRecords(std::make_shared<RecordSource>(dataset), RecordSet({RecordId(0), RecordId(dataset->index.size())}));
    return {};
  }

  void takeImagesIn(const Location& folder, int depth) {
    for (const FolderEntry& entry : entriesOf(folder)) {
      if (entry.location.filename().text().starts_with('.')) continue;
      if (entry.kind == EntryKind::File && hasImageExtension(entry.location.text())) images_.push_back(entry.location);
      if (entry.kind == EntryKind::Folder && depth < kDeepestFolder) takeImagesIn(entry.location, depth + 1);
    }
  }

  bool namesItsClasses(const Layout& layout) const {
    const auto has = [&](Role role) { return resolver_.dataset().hasKey(layout[role]); };
    return !resolver_.schema()->labelMaps.maps.empty() || has(layout.hasBoxes() ? Role::ObjectText : Role::LabelText);
  }

  /// The schema as it will be once the newcomers' classes are in the label map.
  Result<SchemaPtr> planClassesOf(const Layout& layout) {
    op::ChangeObjects ofObjects;
    for (const auto& [source, records] : datasets_) {
      RL_ASSIGN(const Statistics statistics, scanStatistics(*source, &records, nullptr, job_));
      if (statistics.boxes > 0 && !layout.hasBoxes())
        return fail("those records have boxes, and this dataset has none");
      for (const ClassCount& each : statistics.classes) {
        if (each.title().empty() || (layout.hasBoxes() ? each.boxes : each.imageLabels) == 0) continue;
        if (each.name.empty() && namesItsClasses(layout)) {
          return failAt(
              source->dataset().root,
              "nothing names its class {}, so it cannot be matched with one here; put its label map beside it",
              each.title());
        }
        std::string title = each.title();
        RL_TRY(resolver_.respell(title, {}));
        titles_[each.title()] = title;
        if (each.alsoUnnamed) titles_[classTitle(each.id, {})] = title;
      }
    }
    for (const auto& [theirs, title] : titles_) ofObjects.changes.push_back({.object = 0, .label = title});
    std::ranges::sort(ofObjects.changes, {}, &ObjectChange::label);
    Edit trial{ofObjects};
    RL_ASSIGN(const StepPtr step, resolver_.complete(trial));
    return step->after;
  }

  Result<Newcomer> newcomerOf(const Record& record, const RecordSource& source) const {
    if (!record.damage.empty()) return fail("{}", record.damage);
    const RecordContext context = source.contextOf(record);
    if (context.layout.frames || context.layout.hasVolume()) return fail("it is a video or a volume");
    Newcomer newcomer{.known = {record, source}};
    RL_ASSIGN(const ImageBytes file, imageBytesOf(context));
    newcomer.image = file.bytes();
    if (file.areRaw) {
      const Picture picture = loadPicture(context, {}, {});
      if (!picture.problem.empty()) return fail("{}", picture.problem);
      RL_ASSIGN(newcomer.image, encodeImage(picture.image.pixels, ImageFormat::Png));
    }
    if (newcomer.image.empty()) return fail("it holds no image");
    const auto respell = [&](std::string& title) { title = titles_.contains(title) ? titles_.at(title) : title; };
    for (ObjectVersion& object : newcomer.known.objects) respell(object.title);
    for (std::string& title : newcomer.known.labels) respell(title);
    return newcomer;
  }

  Result<> write(const RecordMould& mould, RecordLabelMaps maps, ByteSink& sink, std::size_t& count) {
    std::uint64_t total = images_.size();
    for (const auto& [source, records] : datasets_) total += records.size();
    job_.beginStage("Adding records", total);
    const auto add = [&](const std::string& subject, const Result<Newcomer>& newcomer) -> Result<> {
      if (job_.stopRequested()) return cancelled();
      job_.advance(1);
      const Result<std::string> bytes = newcomer.and_then(
          [&](const Newcomer& each) { return mould.make(each, static_cast<std::int64_t>(count), maps); });
      if (!bytes) leftOut_.push_back(fmt::format("{}: {}", subject, bytes.error().cause));
      count += bytes ? 1 : 0;
      unlabelled_ += bytes && mould.wantsLabels() && newcomer->known.labels.empty() ? 1 : 0;
      return bytes ? sink.writeOwn(*bytes) : Result<>();
    };
    for (const Location& path : images_) {
      RL_TRY(add(displayPath(path),
                 readFile(path, limits::kRecordBytes).and_then([&](std::string bytes) -> Result<Newcomer> {
                   RL_ASSIGN(const DecodedImage decoded, decodeImage(bytes, /*minSide=*/64));
                   if (!decoded.refusal.empty() && decoded.format <= ImageFormat::Png)
                     return fail("{}", decoded.refusal);
                   Newcomer newcomer{std::move(bytes)};
                   newcomer.known.filename = path.filename();
                   return newcomer;
                 })));
    }
    for (const auto& [source, records] : datasets_) {
      const auto reader = source->reader();
      for (const RecordId id : records.toVector()) {
        const Record& record = reader->read(id, Payloads::Check);
        RL_TRY(reader->status());
        if (!record.dropped) RL_TRY(add(source->dataset().describe(id), newcomerOf(record, *source)));
      }
      RL_TRY(source->dataset().checkUnchanged());
    }
    return {};
  }

  static constexpr int kDeepestFolder = 8;  // links may lead round in a circle

  std::string split_;
  EditResolver& resolver_;
  Job& job_;
  std::optional<QTemporaryDir> scratch_;
  std::vector<Location> images_;
  std::vector<std::pair<std::shared_ptr<const RecordSource>, RecordSet>> datasets_;
  std::map<std::string, std::string> titles_;  // what we call each of their classes
  std::vector<std::string> leftOut_;
  std::uint64_t unlabelled_ = 0;
};

}  // namespace

Result<> addFromPaths(std::span<const Location> paths, const std::string& split, EditResolver& resolver) {
  Adder adder(split, resolver);
  for (const Location& path : paths) RL_TRY(adder.takePath(path));
  return adder.finish();
}

Result<> addFromDataset(const std::shared_ptr<const RecordSource>& other, const RecordSet& records,
                        const std::string& split, EditResolver& resolver) {
  Adder adder(split, resolver);
  adder.takeRecords(other, records);
  return adder.finish();
}

std::string usualSplitFor(const Dataset& dataset) {
  return std::ranges::count(dataset.shards, "train", &Shard::split) > 0 ? "train" : dataset.shards.front().split;
}

}  // namespace rl
