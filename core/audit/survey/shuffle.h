#pragma once

#include "core/audit/survey/survey.h"
#include "core/dataset/parts/shared_pass.h"

namespace rl {

/// A round whose units are the survey's chunks, for work that reads no record.
Round lightRoundOver(const DatasetSurvey& survey, std::string_view work);

/// Brings together what records anywhere have under one key. An `Entry` has a `key`, and both types are plain values.
///
/// In a Division it takes two rounds, so that no process holds all entries. A part of the first sorts those of some
/// chunks into buckets by key, and a part of the second reads one bucket from each of them.
template <typename Entry, typename Found>
struct Shuffle {
  /// Shows all entries of some keys to its argument, a few at a time, in the order of records.
  using Batches = std::function<void(const std::function<void(std::span<const Entry>)>&)>;

  std::array<std::string_view, 2> works;  ///< the words for the two rounds
  std::size_t lanes = 1;                  ///< each has keys of its own
  std::function<void(std::size_t lane, const AuditChunk&, std::vector<Entry>&)> emit;
  /// About `share` of all keys are among these. It must find the same whichever others are.
  std::function<std::vector<Found>(const Batches&, double share)> reduce;
  /// Receives what was found in any order, on one thread at a time.
  std::function<void(std::size_t lane, std::span<const Found>)> take;

  Result<> run(const DatasetSurvey& survey, Job& job) const {
    RL_ASSIGN(const bool isShared, share(survey, job));
    for (std::size_t lane = 0; lane < lanes && !isShared; ++lane) {
      if (job.stopRequested()) return cancelled();
      const auto batches = [&](const auto& visit) {
        std::vector<Entry> entries;
        for (std::size_t chunk = 0; chunk < survey.chunks.size(); ++chunk) {
          entries.clear();
          emit(lane, *survey.chunks[chunk], entries);
          visit(entries);
        }
      };
      take(lane, reduce(batches, 1));
    }
    return {};
  }

 private:
  /// Gives empty results, and then an annex for each lane of each bucket.
  std::vector<std::string> spread(const DatasetSurvey& survey, std::size_t first, std::size_t end,
                                  std::size_t buckets) const {
    std::vector<std::vector<Entry>> sorted(buckets * lanes);
    std::vector<Entry> entries;
    for (std::size_t index = first; index < end; ++index) {
      const AuditChunkPtr chunk = survey.chunks[index];
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        entries.clear();
        emit(lane, *chunk, entries);
        for (const Entry& entry : entries)
          sorted[(std::uint64_t{entry.key} * 0xff51afd7ed558ccd >> 32) % buckets * lanes + lane].push_back(entry);
      }
    }
    std::vector<std::string> items(end - first);
    for (std::vector<Entry>& bucket : sorted) items.push_back(packed(std::exchange(bucket, {})));
    return items;
  }

  Result<std::string> gather(const std::vector<PartFilePtr>& parts, std::size_t annex, std::size_t buckets,
                             Job& job) const {
    std::vector<std::vector<Entry>> fetched(parts.size());
    RL_TRY(runInParallel(job, parts.size(), [&](std::size_t i) -> Result<> {
      RL_ASSIGN(fetched[i], parts[i]->annex(annex).map(unpacked<std::vector<Entry>>));
      return {};
    }));
    const auto batches = [&](const auto& visit) {
      for (std::vector<Entry>& entries : fetched) visit(std::exchange(entries, {}));
    };
    return packed(reduce(batches, 1 / static_cast<double>(buckets)));
  }

  Result<bool> share(const DatasetSurvey& survey, Job& job) const {
    Division* division = survey.chunks.division(survey.source);
    if (!division) return false;
    std::mutex mutex;
    std::vector<PartFilePtr> parts(survey.chunks.size());
    Round round = lightRoundOver(survey, works[0]);
    const std::size_t buckets = round.parts;
    round.make = [&](std::size_t first, std::size_t end) { return spread(survey, first, end, buckets); };
    round.take = [](std::size_t, std::string_view) { return Result<>(); };
    round.takeAnnexes = [&](std::size_t first, PartFilePtr part) {
      parts[first] = std::move(part);
      return Result<>();
    };
    RL_ASSIGN(const bool isSpread, division->share(survey.dataset(), round, job));
    if (!isSpread) return false;
    std::erase(parts, nullptr);

    round = {works[1], round.terms, std::vector<std::uint64_t>(buckets * lanes, 1), buckets};
    round.make = [&](std::size_t first, std::size_t end) -> Result<std::vector<std::string>> {
      std::vector<std::string> results;
      for (std::size_t annex = first; annex < end; ++annex) {
        RL_ASSIGN(results.emplace_back(), gather(parts, annex, buckets, job));
      }
      return results;
    };
    round.take = [&](std::size_t unit, std::string_view result) {
      const auto found = unpacked<std::vector<Found>>(result);
      const std::scoped_lock lock(mutex);
      take(unit % lanes, found);
      return Result<>();
    };
    return division->share(survey.dataset(), round, job);
  }
};

}  // namespace rl
