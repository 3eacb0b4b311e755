#include "core/export/shared_files.h"

#include <QUuid>

#include "core/export/file_writer.h"

namespace rl {
namespace {

/// For a Packer or an Unpacker.
void sharedFileFields(auto& pack, SharedFile& file) {
  ExportTally& tally = file.tally;
  pack(file.place, file.digest, file.stamp, tally.records, tally.changed, tally.dropped, tally.bytes);
  pack(tally.filenames, tally.sizes, tally.namingImages, tally.deferred);
  pack.each(tally.removedByFixes, [&](RemovedObject& removed) {
    Check check = parseCheck(removed.check).value_or(Check());
    pack(removed.record, removed.object, check, removed.label, removed.box);
    removed.check = infoOf(check).name;
  });
  pack.each(tally.skipped, [&](Notice& notice) {
    std::string path = notice.file;
    pack(notice.kind, notice.message, path, notice.key, notice.record);
    notice.file = path;
  });
}

/// A jump in a compressed file inflates megabytes, and one in a remote file takes a request.
bool canShuffleInPlace(const Dataset& dataset) {
  constexpr std::uint64_t kWorthARequest = 16 << 10;
  std::uint64_t bytes = 0;
  for (const Shard& shard : dataset.shards) {
    if (shard.container->compression() != Compression::None) return false;
    bytes += shard.container->file().size();
  }
  return !dataset.isRemote() || bytes >= kWorthARequest * dataset.index.size();
}

constexpr std::string_view kOwnOutputWork = "placed";

Result<std::string> stampOfSharedFile(const Location& path) {
  return openFile(path).map([&](const StoredFilePtr& file) {
    return file->isRemote() ? file->version() : std::to_string(statusOf(path).modified);
  });
}

/// Each attempt writes a folder of its own, so a twin never touches the files that a result names.
Result<std::vector<std::string>> writePart(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                           std::size_t first, std::size_t end) {
  const Location attempt = "files-" + QUuid::createUuid().toString(QUuid::Id128).toStdString();
  const Location place = run.dataset().options.division->run().partsFolder() / attempt;
  std::unique_ptr<StagedFolder> folder;
  if (!run.options.dryRun) {
    RL_ASSIGN(folder, StagedFolder::create(place, false));
  }
  RL_ASSIGN(std::vector<ExportTally> written, writeSomeFiles(run, plan, sink, folder.get(), first, end));
  if (folder) RL_TRY(folder->commit());
  forgetRemoteListings();
  std::vector<std::string> results;
  for (std::size_t i = first; i < end; ++i) {
    const Location& name = plan.files[i].name;
    SharedFile file{std::move(written[i - first])};
    if (folder) {
      RL_ASSIGN(std::string stamp, stampOfSharedFile(place / name));
      file = {std::move(file.tally), attempt / name, folder->digestOf(name), std::move(stamp)};
    }
    Packer pack;
    sharedFileFields(pack, file);
    results.push_back(std::move(pack.bytes));
  }
  return results;
}

}  // namespace

Result<std::optional<std::vector<SharedFile>>> shareFiles(const Export& run, const ExportPlan& plan,
                                                          const ExportSink& sink) {
  const Dataset& dataset = run.dataset();
  Division* division = dataset.options.division.get();
  if (!division || division->role() == Division::Role::Reader) return std::nullopt;
  if (!std::ranges::all_of(plan.files, &PlannedFile::ascends) && !canShuffleInPlace(dataset)) return std::nullopt;

  std::uint64_t bytes = 0;
  for (std::size_t chunk = 0; chunk < dataset.index.chunkCount(); ++chunk) bytes += dataset.index.chunk(chunk).bytes;
  Packer terms(run.source->identity());
  terms(run.options.only);
  Round round{.work = "write"};
  for (const PlannedFile& file : plan.files) {
    round.weights.push_back(file.size() * (bytes / std::max(dataset.index.size(), 1U)));
    terms(file.name.text(), file.list() ? hashOfBytes(packed(*file.list())) : 0);
  }
  round.terms = std::move(terms.bytes);
  round.make = [&](std::size_t first, std::size_t end) { return writePart(run, plan, sink, first, end); };
  std::vector<SharedFile> files(plan.files.size());
  round.take = [&](std::size_t unit, std::string_view result) {
    Unpacker unpack(result);
    sharedFileFields(unpack, files[unit]);
    return Result<>();
  };
  RL_ASSIGN(const bool isShared, division->share(dataset, round, run.job));
  return isShared ? std::optional(std::move(files)) : std::nullopt;
}

Result<std::vector<ExportTally>> gatherFiles(const Export& run, const ExportPlan& plan, std::vector<SharedFile> files,
                                             StagedFolder* folder) {
  const Location parts = run.dataset().options.division->run().partsFolder();
  run.job.beginStage("Gathering the files", files.size());
  RL_TRY(runInParallel(run.job, folder ? files.size() : 0, [&](std::size_t i) -> Result<> {
    run.job.advance(1);
    const Location path = parts / files[i].place;
    RL_ASSIGN(const std::string stamp, stampOfSharedFile(path));
    if (stamp != files[i].stamp && digestOfFile(path, &run.job) != files[i].digest)
      return failAt(path, ErrorCode::Damaged, "it is not as it was written");
    return folder->adoptFile(plan.files[i].name, path, files[i].digest, plan.files[i].mayBeRenamed);
  }));
  std::vector<ExportTally> written;
  for (SharedFile& file : files) written.push_back(std::move(file.tally));
  return written;
}

Result<> noteOwnOutput(const Export& run, const StagedFolder& folder) {
  Division* division = run.dataset().options.division.get();
  if (!division) return {};
  RL_ASSIGN(std::string manifest, folder.manifest());
  RL_TRY(division->once(run.dataset(), kOwnOutputWork, std::move(manifest), [] { return std::string(); }));
  return {};
}

bool holdsOwnOutput(const Export& run) {
  const Division* division = run.dataset().options.division.get();
  const Location path = run.options.folder / kManifestName;
  if (!division || division->role() == Division::Role::Reader || !division->hasPartsOf(kOwnOutputWork) || !isFile(path))
    return false;
  const Result<std::string> manifest = readTextFile(path);
  return manifest && division->hasDone(run.dataset(), kOwnOutputWork, *manifest);
}

}  // namespace rl
