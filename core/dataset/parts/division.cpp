#include "core/dataset/parts/division.h"

#include <numeric>
#include <ranges>

#include "core/base/packer.h"
#include "core/example/compare.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::size_t kRecordsOfLightPart = 250'000;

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
std::uint64_t weightOfPart(const Dataset& dataset, const Round& round, std::size_t parts) {
  constexpr std::uint64_t kSkimmedInSeconds = std::uint64_t{4} << 30;
  constexpr std::uint64_t kUsualBytes = 256 << 20;
  constexpr std::uint64_t kFewest = 8;
  constexpr std::uint64_t kMost = 2000;
  std::uint64_t bytes = 0;
  for (const Shard& shard : dataset.shards)
    bytes += dataset.indexComplete ? shard.container->unpackedSize().value_or(0) : shard.container->file().size();
  if (parts == 0 && round.onlySkims && !dataset.isRemote() && bytes < kSkimmedInSeconds)
    parts = dataset.index.size() / kRecordsOfLightPart + 1;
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

void Division::keepOnly(std::span<const std::string_view> works) {
  std::erase_if(present_,
                [&](const std::string& name) { return std::ranges::count(works, split(name, '-').front()) == 0; });
}

Location Division::Run::partsFolder() const {
  return folder / kPartsFolder / fmt::format("{:016x}", hashOfBytes(id));
}

std::size_t Division::partsOfLightRound(const Dataset& dataset) const {
  constexpr std::size_t kMost = 500;  // in a shuffle, each part reads from every part of the round before
  return std::min(run_.parts > 0 ? run_.parts : dataset.index.size() / kRecordsOfLightPart + 1, kMost);
}

std::vector<Division::Part> Division::cut(const Dataset& dataset, const Round& round) const {
  const std::uint64_t key = hashOfBytes(
      packed(std::string(kCacheGeneration), stampOfFiles(dataset), round.terms, round.weights, round.parts));
  const std::uint64_t usual =
      round.parts == 0 ? weightOfPart(dataset, round, run_.parts)
                       : (std::reduce(round.weights.begin(), round.weights.end()) + round.parts - 1) / round.parts;
  std::vector<Part> parts;
  std::uint64_t weight = 0;
  for (std::size_t unit = 0; unit < round.weights.size(); ++unit) {
    if (parts.empty() || 2 * weight + round.weights[unit] > 2 * usual) {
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
  RL_TRY(checkUnspoilt());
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

Result<std::string> Division::once(const Dataset& dataset, std::string_view work, std::string terms,
                                   const std::function<Result<std::string>()>& make) {
  std::string value;
  const Round round{.work = work,
                    .terms = std::move(terms),
                    .weights = {0},
                    .make = [&](std::size_t, std::size_t) { return std::vector{value}; },
                    .take =
                        [&](std::size_t, std::string_view result) {
                          value = result;
                          return Result<>();
                        }};
  const Part part = cut(dataset, round).front();
  if (present_.contains(part.name)) return take(round, part).map([&] { return std::move(value); });
  RL_ASSIGN(value, make());
  if (!awaited_.empty() || hasOwnPart()) return cancelled();
  if (role_ == Role::Merger || role_ == Role::Finisher) RL_TRY(supply(dataset, round, {part}));
  return value;
}

bool Division::hasDone(const Dataset& dataset, std::string_view work, std::string terms) const {
  return present_.contains(cut(dataset, {work, std::move(terms), {0}}).front().name);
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
  RL_ASSIGN(std::vector<std::string> items, round.make(part.first, part.end));
  RL_TRY(checkUnspoilt());
  RL_TRY(dataset.checkUnchanged());
  RL_TRY(reads.status());
  const Location folder = run_.partsFolder();
  RL_TRY(createFolders(folder, folder));
  RL_TRY(PartFile::write(folder / part.name, std::move(items), part.end - part.first));
  present_.insert(part.name);
  return {};
}

Result<> Division::take(const Round& round, const Part& part) const {
  std::vector<std::string> results(part.end - part.first);
  RL_ASSIGN(const PartFilePtr file, PartFile::open(run_.partsFolder() / part.name, results));
  for (std::size_t unit = part.first; unit < part.end; ++unit) {
    if (!round.isWanted || round.isWanted(unit)) RL_TRY(round.take(unit, results[unit - part.first]));
  }
  return round.takeAnnexes ? round.takeAnnexes(part.first, file) : Result<>();
}

void Division::spoil(const Error& error) {
  const std::scoped_lock lock(mutex_);
  reads_ = Failure(error);
}

Result<> Division::checkUnspoilt() const {
  const std::scoped_lock lock(mutex_);
  return reads_;
}

Result<> Division::takeOver() {
  if (role_ == Role::Reader) return {};
  if (!awaited_.empty() || hasOwnPart()) return cancelled();
  if (role_ == Role::Worker) return misfit();
  hasTakenOver_ = true;
  return checkUnspoilt();
}

Failure Division::misfit() const {
  return failAt(run_.folder, ErrorCode::SourceChanged,
                "no part \"{}\" is due here; if a file that the command reads has changed, plan again",
                printable(part_));
}

}  // namespace rl
