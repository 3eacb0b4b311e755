#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "core/dataset/dataset.h"
#include "core/dataset/parts/part_file.h"

namespace rl {

/// Work on a dataset that falls into units, each of which any process can do by itself.
struct Round {
  std::string_view work;               ///< a word for it, in the names of its parts
  std::string terms;                   ///< all that the results depend on, but for the files and the run's command
  std::vector<std::uint64_t> weights;  ///< for each unit, about the bytes that it reads
  std::size_t parts = 0;               ///< if given, the weights only share the units out among about so many
  bool onlySkims = false;              ///< it decodes and writes no image

  /// Gives the results of the units from `first` up to `end`, and after them the part's annexes, if it has any.
  std::function<Result<std::vector<std::string>>(std::size_t first, std::size_t end)> make;
  /// Receives one result, on any thread.
  std::function<Result<>(std::size_t unit, std::string_view result)> take;
  /// Receives the part that starts at that unit, after its results, on any thread. Null if there are no annexes.
  std::function<Result<>(std::size_t first, PartFilePtr part)> takeAnnexes;
  std::function<bool(std::size_t unit)> isWanted;  ///< null if all are to be taken
};

/// One process's share in a command that many run. Each runs the command from its start, and takes the results of a
/// round from the files of its parts. It stops, as if cancelled, at the first round that lacks some.
class Division {
 public:
  enum class Role {
    Merger,    ///< makes a round of one part itself, and stops to name the missing parts of any other
    Finisher,  ///< makes all that is missing
    Worker,    ///< makes one part, and stops
    Reader,    ///< takes what is there, and writes nothing; only this role is for several threads
  };
  struct Run {
    Location folder;
    std::string id;
    std::size_t parts = 0;  ///< about how many a pass over all records has; 0 to go by their size

    /// Holds this run's parts, and what they have written.
    Location partsFolder() const;
  };
  static constexpr std::string_view kPartsFolder = "recordlens-parts";

  /// `part` is a worker's.
  static Result<std::shared_ptr<Division>> join(Run run, Role role, std::string part = {});
  Division(Run run, Role role, std::string part) : run_(std::move(run)), role_(role), part_(std::move(part)) {}

  /// Has it pass over the parts of all other works.
  void keepOnly(std::span<const std::string_view> works);

  /// False if the caller is to do the work in the usual way.
  Result<bool> share(const Dataset& dataset, const Round& round, Job& job);
  /// Gives what `make` does, which may share rounds of its own. A merger stores it, for all that come after.
  Result<std::string> once(const Dataset& dataset, std::string_view work, std::string terms,
                           const std::function<Result<std::string>()>& make);
  /// Whether once() has stored that.
  bool hasDone(const Dataset& dataset, std::string_view work, std::string terms) const;
  /// For a read whose caller cannot fail. This process then stores and commits nothing more.
  void spoil(const Error& error);
  /// For what only one process may do, such as a commit. Nothing is shared after it.
  Result<> takeOver();

  /// For a round that reads what earlier ones have found of each record, and not the records.
  std::size_t partsOfLightRound(const Dataset& dataset) const;
  const Run& run() const { return run_; }
  Role role() const { return role_; }
  /// The parts for which a merger has stopped.
  const std::vector<std::string>& awaited() const { return awaited_; }
  bool hasOwnPart() const { return present_.contains(part_); }
  bool hasPartsOf(std::string_view work) const {
    return std::ranges::any_of(present_, [&](const std::string& name) { return name.starts_with(work); });
  }
  /// Whether any round was of use, which it is only while the files are unchanged.
  bool hasServed() const { return hasServed_; }

 private:
  struct Part {
    std::string name;
    std::size_t first = 0;
    std::size_t end = 0;
  };

  std::vector<Part> cut(const Dataset& dataset, const Round& round) const;
  Result<> supply(const Dataset& dataset, const Round& round, std::vector<Part> missing);
  Result<> make(const Dataset& dataset, const Round& round, const Part& part);
  Result<> take(const Round& round, const Part& part) const;
  Result<> checkUnspoilt() const;
  Failure misfit() const;

  Run run_;
  Role role_;
  std::string part_;
  std::set<std::string> present_;
  std::vector<std::string> awaited_;
  bool hasTakenOver_ = false;
  std::atomic<bool> hasServed_ = false;
  mutable std::mutex mutex_;
  Result<> reads_;  // guarded by it
};

}  // namespace rl
