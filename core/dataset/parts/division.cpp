#include "core/dataset/parts/division.h"

#include <ranges>

#include "core/base/packer.h"
#include "core/example/compare.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::string_view kPartHeading = "RecordLens part 1\n";

std::uint64_t sealOfPart(std::string_view name, std::string_view results) {
  return hashOfBytes(packed(hashOfBytes(name), hashOfBytes(results)));
}

/// Machines that share a disk may mount it in different places, so neither a file's path nor its device counts.
std::string stampOfFiles(const Dataset& dataset) {
  Packer pack;
  for (const Shard& shard : dataset.shards) {
    const StoredFile& file = shard.container->file();
    pack(shard.name.text(), shard.start, file.size(), shard.container->compression());
    dataset.isRemote() ? pack(file.version()) : pack(statusOf(shard.path).modified);
  }
  return std::move(pack.bytes);
}

/// A part should outweigh its start, which opens every file and reads the whole index.
std::uint64_t weightOfPart(const Dataset& dataset, std::size_t parts) {
  constexpr std::uint64_t kUsualBytes = 256 << 20;
  constexpr std::uint64_t kFewest = 8;
  constexpr std::uint64_t kMost = 2000;
  std::uint64_t bytes = 0;
  for (const Shard& shard : dataset.shards)
    bytes += dataset.indexComplete ? shard.container->unpackedSize().value_or(0) : shard.container->file().size();
  return bytes / (parts > 0 ? parts : std::clamp(bytes / kUsualBytes, kFewest, kMost)) + 1;
}

}  // namespace

Result<std::shared_ptr<Division>> Division::join(Run run, Role role, std::string part) {
  auto division = std::make_shared<Division>(std::move(run), role, std::move(part));
  forgetRemoteListings();
  const FailureWatch reads;
  for (const FolderEntry& entry : entriesOf(division->run_.partsFolder())) {
    if (entry.kind == EntryKind::File) division->present_.insert(entry.location.filename());
  }
  return reads.status().map([&] { return division; });
}

Location Division::Run::partsFolder() const {
  return folder / kPartsFolder / fmt::format("{:016x}", hashOfBytes(id));
}

std::vector<Division::Part> Division::cut(const Dataset& dataset, const Round& round) const {
  const std::uint64_t key =
      hashOfBytes(packed(std::string(kCacheGeneration), stampOfFiles(dataset), round.terms, round.weights));
  const std::uint64_t usual = weightOfPart(dataset, run_.parts);
  std::vector<Part> parts;
  std::uint64_t weight = 0;
  for (std::size_t unit = 0; unit < round.weights.size(); ++unit) {
    if (parts.empty() || weight + round.weights[unit] / 2 > usual) {
      parts.push_back({fmt::format("{}-{:016x}-{}", round.work, key, parts.size()), unit});
      weight = 0;
    }
    weight += round.weights[unit];
    parts.back().end = unit + 1;
  }
  return parts;
}

Result<bool> Division::share(const Dataset& dataset, const Round& round, Job& job) {
  if (!awaited_.empty() || hasOwnPart()) return cancelled();
  if (hasTakenOver_) return false;
  std::vector<Part> parts = cut(dataset, round);
  std::vector<Part> missing = parts;
  std::erase_if(missing, [&](const Part& part) { return present_.contains(part.name); });
  if (!missing.empty() && role_ == Role::Reader) return false;
  if (!missing.empty()) RL_TRY(supply(dataset, round, std::move(missing)));

  std::erase_if(parts, [&](const Part& part) {
    return round.isWanted && std::ranges::none_of(std::views::iota(part.first, part.end), round.isWanted);
  });
  job.beginStage("Reading the results of parts", parts.size());
  RL_TRY(runInParallel(job, parts.size(),
                       [&](std::size_t i) { return take(round, parts[i]).map([&] { job.advance(1); }); }));
  if (!parts.empty()) hasServed_ = true;
  return true;
}

Result<> Division::supply(const Dataset& dataset, const Round& round, std::vector<Part> missing) {
  RL_TRY(dataset.checkOutside(run_.folder));
  if (role_ == Role::Worker) {
    const auto own = std::ranges::find(missing, part_, &Part::name);
    if (own == missing.end()) return misfit();
    RL_TRY(make(dataset, round, *own));
    return cancelled();
  }
  if (role_ == Role::Merger && (missing.size() > 1 || missing[0].end - missing[0].first < round.weights.size())) {
    awaited_ = listOf(missing, &Part::name);
    return cancelled();
  }
  for (const Part& part : missing) RL_TRY(make(dataset, round, part));
  return {};
}

Result<> Division::make(const Dataset& dataset, const Round& round, const Part& part) {
  const FailureWatch reads;
  RL_ASSIGN(const std::string results, round.make(part.first, part.end).map(packed<std::vector<std::string>>));
  RL_TRY(dataset.checkUnchanged());
  RL_TRY(reads.status());
  const Location folder = run_.partsFolder();
  RL_TRY(createFolders(folder, folder));
  RL_TRY(replaceFile(folder / part.name, [&](ByteSink& file) {
    return file.write(std::string(kPartHeading) + packed(sealOfPart(part.name, results))).and_then([&] {
      return file.writeOwn(results);
    });
  }));
  present_.insert(part.name);
  return {};
}

Result<> Division::take(const Round& round, const Part& part) const {
  const Location path = run_.partsFolder() / part.name;
  RL_ASSIGN(const WholeFilePtr file, readWhole(path));
  const std::string_view head = file->bytes().substr(0, kPartHeading.size() + sizeof(std::uint64_t));
  const std::string_view body = file->bytes().substr(head.size());
  const bool isSound = head == std::string(kPartHeading) + packed(sealOfPart(part.name, body));
  const auto results = unpacked<std::vector<std::string>>(isSound ? body : "");
  if (results.size() != part.end - part.first)
    return failAt(path, ErrorCode::Damaged, "this partial result is spoilt; delete it, and it will be made again");
  for (std::size_t unit = part.first; unit < part.end; ++unit) {
    if (!round.isWanted || round.isWanted(unit)) RL_TRY(round.take(unit, results[unit - part.first]));
  }
  return {};
}

Result<> Division::takeOver() {
  if (role_ == Role::Reader) return {};
  if (!awaited_.empty() || hasOwnPart()) return cancelled();
  if (role_ == Role::Worker) return misfit();
  hasTakenOver_ = true;
  return {};
}

Failure Division::misfit() const {
  return failAt(run_.folder, ErrorCode::SourceChanged,
                "no part \"{}\" is due here; if a file that the command reads has changed, plan again",
                printable(part_));
}

}  // namespace rl
