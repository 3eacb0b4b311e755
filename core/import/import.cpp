#include "core/import/import.h"

#include <algorithm>

#include "core/formats/common/distinct_ids.h"
#include "core/import/record_maker.h"
#include "core/import/stages.h"
#include "core/io/staged_folder.h"

namespace rl {
namespace {

constexpr std::uint64_t kUsualShardBytes = 128 << 20;

Result<> checkImportOptions(const ImportOptions& options) {
  if (!isFile(options.source) && !isFolder(options.source))
    return failAt(options.source, ErrorCode::NotFound, "no such file or folder");
  if (!options.images.empty() && !isFolder(options.images))
    return failAt(options.images, ErrorCode::NotFound, "no such folder of images");
  return checkShardCount(options.shards);
}

Result<> checkHoldsNoSource(const Location& folder, const std::set<Location>& sources) {
  const Location target = resolvedPath(folder);
  for (const Location& source : sources) {
    if (!folder.empty() && !source.empty() && isWithin(resolvedPath(source), target))
      return failAt(folder, ErrorCode::OutputRefused, "this folder holds the source {}; choose another",
                    displayPath(source));
  }
  return {};
}

}  // namespace

void numberImages(Intake& intake) {
  std::vector<IdSlot> ids;
  for (SourceImage& image : intake.images) ids.push_back({image.split, &image.id});
  makeIdsDistinct(ids);
}

std::size_t commonFolderLength(const Intake& intake, const std::vector<const SourceImage*>& images) {
  std::string_view common = intake.pathOf(*images.front());
  for (const SourceImage* image : images)
    common = {common.begin(), std::ranges::mismatch(common, intake.pathOf(*image)).in1};
  return common.rfind('/') + 1;
}
std::set<Location> settleUnlabelled(Intake& intake) {
  const std::vector<FileIndex::File>& files = intake.imageFiles.files();
  std::vector<bool> used(files.size());
  std::map<std::string_view, std::set<std::string>> splitsByFolder;
  for (const SourceImage& image : intake.images) {
    if (used[image.file]) {
      intake.note(ImportFinding::Kind::ImageLabelledTwice, files[image.file].path,
                  "it is labelled in two places, and becomes a record for each");
    }
    used[image.file] = true;
    splitsByFolder[files[image.file].folder()].insert(image.split);
  }
  std::map<std::string_view, std::uint64_t> elsewhere;
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (used[file] || intake.accountedFor.contains(file)) continue;
    const auto splits = splitsByFolder.find(files[file].folder());
    if (splits == splitsByFolder.end()) {
      ++elsewhere[files[file].folder()];
    } else if (intake.options.keepUnlabelled) {
      intake.images.push_back({.file = file, .split = splits->second.size() == 1 ? *splits->second.begin() : ""});
    } else {
      intake.note(ImportFinding::Kind::ImageWithoutLabels, files[file].path, "no label mentions it; it is left out");
    }
  }
  for (const auto& [folder, count] : elsewhere) {
    intake.note(ImportFinding::Kind::NotImported, folder, "no label mentions this folder's {}",
                countOf(count, "image"));
  }
  std::set<Location> folders;
  for (const auto& [folder, splits] : splitsByFolder) folders.emplace(folder);
  return folders;
}

namespace {

class ImportWriter {
 public:
  /// Without a folder it only counts.
  ImportWriter(const Intake& intake, StagedFolder* folder, ImportReport& report)
      : intake_(intake), maker_(intake), folder_(folder), report_(report) {}

  Result<> run() {
    std::map<std::string, std::vector<const SourceImage*>> byStem;  // in the order of the files' names
    std::map<std::string, std::uint64_t> bytes;
    std::uint64_t allBytes = 0;
    for (const SourceImage& image : intake_.images) {
      const std::string stem = image.split.empty() ? "data" : image.split;
      const std::uint64_t size = statusOf(pathOf(image)).size;
      byStem[stem].push_back(&image);
      bytes[stem] += size;
      allBytes += size;
    }
    if (folder_) RL_TRY(folder_->requireSpace(allBytes));
    intake_.job.beginStage(folder_ ? "Writing records" : "Checking images", intake_.images.size());
    for (const auto& [stem, images] : byStem) {
      const std::size_t count =
          intake_.options.shards.value_or(std::min<std::size_t>(bytes[stem] / kUsualShardBytes + 1, images.size()));
      const std::size_t prefix = commonFolderLength(intake_, images);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t first = images.size() * i / count;
        report_.files.push_back({fmt::format("{}-{:05}-of-{:05}.tfrecord", stem, i, count), images.front()->split});
        RL_TRY(writeShard(std::span(images).subspan(first, images.size() * (i + 1) / count - first), prefix));
      }
    }
    return {};
  }

 private:
  const std::string& pathOf(const SourceImage& image) const { return intake_.pathOf(image); }

  Result<> writeShard(std::span<const SourceImage* const> images, std::size_t prefix) {
    Job& job = intake_.job;
    std::unique_ptr<ByteSink> sink;
    if (folder_) {
      RL_ASSIGN(sink, folder_->createFile(report_.files.back().name));
    }
    std::vector<MadeRecord> batch;
    for (; !images.empty(); images = images.subspan(batch.size())) {
      batch.resize(std::min(images.size(), std::size_t{job.threads()} * 16));
      std::vector<Location> paths;
      for (const SourceImage* image : images.first(batch.size())) paths.emplace_back(pathOf(*image));
      const auto coming = expectFiles(paths);
      RL_TRY(runInParallel(job, batch.size(), [&](std::size_t i) -> Result<> {
        const SourceImage& image = *images[i];
        RL_ASSIGN(batch[i], inFile(pathOf(image), maker_.make(image, pathOf(image).substr(prefix))));
        job.advance(1);
        return {};
      }));
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (sink) RL_TRY(sink->write(batch[i].bytes));
        count(*images[i], batch[i]);
      }
    }
    return sink ? sink->finish() : Result<>();
  }

  void count(const SourceImage& image, MadeRecord& made) {
    for (ImportFinding& finding : made.findings) {
      if (!made.leftOut) finding.record = RecordId(static_cast<std::uint32_t>(report_.records));
      report_.findings.push_back(std::move(finding));
    }
    if (made.leftOut) return;
    ++report_.records;
    ++report_.files.back().records;
    report_.boxes += image.objects.size();
  }

  const Intake& intake_;
  RecordMaker maker_;
  StagedFolder* folder_;
  ImportReport& report_;
};

Failure nothingToImport(const Intake& intake, const std::vector<ImportFinding>& findings) {
  const auto first = std::ranges::min_element(findings, {}, &ImportFinding::kind);
  const auto isLoss = [](const ImportFinding& each) { return each.kind <= ImportFinding::Kind::ImageUnreadable; };
  if (!intake.imageFiles.files().empty() && std::ranges::none_of(findings, isLoss))
    return failAt(intake.options.source, "there is nothing to import, since its labels list no image");
  const bool imagesMissing = intake.imageFiles.files().empty() ||
                             (first != findings.end() && (first->kind == ImportFinding::Kind::LabelWithoutImage ||
                                                          first->kind == ImportFinding::Kind::ImageAmbiguous));
  return fail(
      {.subject = displayPath(intake.options.source), .remedy = imagesMissing ? Remedy::ChooseImages : Remedy::None},
      "there is nothing to import{}", first == findings.end() ? "" : fmt::format(" ({})", first->message));
}

}  // namespace

Result<ImportReport> importDataset(const ImportOptions& options, Job& job) {
  const FailureWatch reads;
  RL_TRY(checkImportOptions(options));
  RL_TRY(checkHoldsNoSource(options.folder, {options.source, options.images, options.labelMap}));
  if (!options.dryRun || !options.folder.empty()) RL_TRY(StagedFolder::check(options.folder, options.force));

  RL_ASSIGN(const std::unique_ptr<Intake> read, readLabels(options, job));
  Intake& intake = *read;
  RL_TRY(checkHoldsNoSource(options.folder, settleUnlabelled(intake)));
  RL_ASSIGN(const ImportedClasses classes, numberClasses(intake));
  RL_ASSIGN(const bool wereResized, options.statedSizes ? Result<bool>(true) : wereImagesResized(intake, job));
  intake.imagesWereResized = [wereResized] { return wereResized; };
  numberImages(intake);

  ImportReport report{.format = &intake.format, .classes = classes.count, .findings = std::move(intake.findings)};
  std::unique_ptr<StagedFolder> folder;
  if (!options.dryRun) {
    RL_ASSIGN(folder, StagedFolder::create(options.folder, options.force));
    RL_TRY(folder->writeFile(kLabelMapName, classes.labelMap));
  }
  RL_TRY(ImportWriter(intake, folder.get(), report).run());
  RL_TRY(reads.status());
  if (report.records == 0) return nothingToImport(intake, report.findings);
  std::ranges::stable_sort(report.findings, {}, &ImportFinding::kind);
  if (job.stopRequested()) return cancelled();
  if (folder) RL_TRY(folder->commit());
  return report;
}

}  // namespace rl
