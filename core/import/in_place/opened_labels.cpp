#include "core/import/in_place/opened_labels.h"

#include <QDateTime>

#include "core/base/packer.h"
#include "core/container/tfrecord/crc32c.h"
#include "core/example/compare.h"
#include "core/formats/yolo/yolo_source.h"
#include "core/import/stages.h"
#include "core/storage/remote/transfers.h"

namespace rl {
namespace {

Failure changedWhileOpen(const Location& file) {
  return failAt(file, ErrorCode::SourceChanged, "the file was changed while it was open");
}

}  // namespace

Result<std::pair<std::shared_ptr<const OpenedLabels>, std::string>> OpenedLabels::read(ImportOptions options,
                                                                                       Job& job) {
  auto labels = std::make_shared<OpenedLabels>();
  labels->options_ = std::move(options);
  RL_ASSIGN(labels->intake_, readLabels(labels->options_, job));
  Intake& intake = *labels->intake_;
  settleUnlabelled(intake);
  RL_ASSIGN(ImportedClasses classes, numberClasses(intake));
  numberImages(intake);
  intake.imagesWereResized = [self = labels.get()] { return self->wereResized(); };
  labels->source = intake.source;
  if (const auto profile = intake.format.exporter.profile) labels->trainer = kProfileNames[*profile];
  labels->maker_.emplace(intake);
  RL_TRY(labels->takeStamps(job));

  std::map<std::string, Part> byStem;  // in the order of an import's files
  for (const SourceImage& image : intake.images) {
    Part& part = byStem.try_emplace(image.split.empty() ? "data" : image.split, Part{image.split}).first->second;
    part.images.push_back(&image);
    part.ends.push_back((part.ends.empty() ? 0 : part.ends.back()) + labels->imageStamps_[image.file].size + 1);
  }
  for (auto& [stem, part] : byStem) {
    part.folderLength = commonFolderLength(intake, part.images);
    labels->parts_.push_back(std::move(part));
  }
  if (!labels->version_.empty()) labels->version_ += fmt::format(" {:016x}", hashOfBytes(classes.labelMap));
  return std::pair(std::move(labels), std::move(classes.labelMap));
}

OpenedLabels::Stamp OpenedLabels::stampOf(const Location& file) {
  const FileStatus status = statusOf(file);
  return {status.size, status.modified};
}

Result<> OpenedLabels::takeStamps(Job& job) {
  constexpr std::size_t kFilesInTask = 2048;
  const std::vector<SourceImage>& images = intake_->images;
  std::vector<std::string> paths = listOf(images, &SourceImage::labelFile);
  if (const auto& config = intake_->yoloConfig) paths.insert(paths.end(), {config->file, config->namesFile});
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  for (std::string& path : paths) {
    if (!path.empty()) labelStamps_.emplace_back(std::move(path), Stamp());
  }
  const std::vector<FileIndex::File>& files = intake_->imageFiles.files();
  imageStamps_.resize(files.size());
  std::vector<std::pair<const std::string*, Stamp*>> wanted;
  std::vector<bool> isWanted(files.size());
  for (const SourceImage& image : images) {
    if (!isWanted[image.file]) wanted.emplace_back(&files[image.file].path, &imageStamps_[image.file]);
    isWanted[image.file] = true;
  }
  for (auto& [path, stamp] : labelStamps_) wanted.emplace_back(&path, &stamp);
  RL_TRY(runInParallel(job, wanted.size() / kFilesInTask + 1, [&](std::size_t task) -> Result<> {
    for (std::size_t i = task * kFilesInTask; i < std::min(wanted.size(), (task + 1) * kFilesInTask); ++i)
      *wanted[i].second = stampOf(*wanted[i].first);
    return {};
  }));

  // The splits come from lists and folders too.
  Packer pack;
  std::int64_t latest = 0;
  for (const auto& [path, stamp] : wanted) {
    pack(*path);
    pack(*stamp);
    latest = std::max(latest, stamp->modified);
  }
  for (const SourceImage& image : images) pack(image.split);
  constexpr std::int64_t kClockStepMs = 2000;  // within which a second change might keep the time
  if (std::abs(QDateTime::currentMSecsSinceEpoch() - latest / 1'000'000) > kClockStepMs)
    version_ = fmt::format("{} labels {:016x}", intake_->format.name, hashOfBytes(pack.bytes));
  return {};
}

Result<> OpenedLabels::checkUnchanged() const {
  using Clock = std::chrono::steady_clock;
  const std::unique_lock lock(checkMutex_, std::try_to_lock);
  const Clock::time_point start = Clock::now();
  if (!lock || start < nextCheck_) return {};
  const FailureWatch reads;
  for (const auto& [path, stamp] : labelStamps_) {
    if (stampOf(path) != stamp)
      return reads.status().and_then([&path = path] { return Result<>(changedWhileOpen(path)); });
  }
  constexpr std::size_t kQuicklyChecked = 1000;
  if (labelStamps_.size() > kQuicklyChecked) nextCheck_ = start + (Clock::now() - start) * 50;
  return {};
}

/// It takes a look at every image, so it waits until one is met that gives a reason.
bool OpenedLabels::wereResized() const {
  const std::scoped_lock lock(resizedMutex_);
  if (wereResized_) return *wereResized_;
  Job job;
  const FailureWatch reads;
  const Result<bool> found = wereImagesResized(*intake_, job);
  if (found && reads.status()) wereResized_ = *found;
  return found.value_or(false);
}

Result<bool> OpenedLabels::keepsItsScale(const RevisedBoxes& revised, Job& job) const {
  const auto tells = [&](const auto& each) { return !sizeIfScaled(*intake_, *each.first).isEmpty(); };
  if (std::ranges::none_of(revised, tells)) return true;
  return wereImagesResized(*intake_, job, revised).map([&](bool after) { return after == wereResized(); });
}

Result<WholeFilePtr> OpenedLabels::readImage(const SourceImage& image) const {
  const std::string& path = intake_->pathOf(image);
  if (const FailureWatch reads; stampOf(path) != imageStamps_[image.file]) {
    RL_TRY(reads.status());
    return changedWhileOpen(path);
  }
  const Result<WholeFilePtr> file = readWhole(path);
  // One that cannot be opened, such as a broken link, is a fault of its record alone.
  if (!file && !Location(path).isRemote()) return fail({ErrorCode::Damaged}, "{}", file.error().message());
  return file;
}

Result<std::string> OpenedLabels::recordOf(const Part& part, std::size_t index) const {
  const SourceImage& image = *part.images[index];
  RL_ASSIGN(const WholeFilePtr file, readImage(image));
  Result<std::string> record = maker_->makeOf(file->bytes(), image, intake_->pathOf(image).substr(part.folderLength));
  RL_TRY(file->checkUnchanged());
  if (!record && record.error().code == ErrorCode::Invalid) record.error().code = ErrorCode::Damaged;
  return record;
}

std::uint32_t OpenedLabels::checksumOf(const Part& part, std::size_t index) const {
  const SourceImage& image = *part.images[index];
  Packer pack{intake_->pathOf(image).substr(part.folderLength)};
  pack(imageStamps_[image.file].size);
  for (const std::uint32_t object : image.objects) {
    pack(intake_->objects[object].box);
    pack(intake_->classes[intake_->objects[object].classIndex].name);
  }
  return crc32c(pack.bytes);
}

Result<ExactBox> OpenedLabels::asLabelled(const SourceImage& image, const ExactBox& fractions) const {
  RL_ASSIGN(const WholeFilePtr file, readImage(image));
  const LabelFrame frame = maker_->frameOf(file->bytes(), image);
  return frame.orientation.toUpright(fractions).times(frame.unit);
}

bool OpenedLabels::holds(const Location& path) const {
  const Location real = resolvedPath(path);
  const auto isIt = [&](std::size_t file) { return isSameFile(intake_->imageFiles.files()[file].path, real); };
  const auto isLabel = [&](const auto& each) {
    return each.first.ends_with(real.filename().text()) && isSameFile(each.first, real);
  };
  return isSameFile(real, source) || std::ranges::any_of(intake_->imageFiles.withStem(real.stem().text()), isIt) ||
         std::ranges::any_of(labelStamps_, isLabel);
}

}  // namespace rl
