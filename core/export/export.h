#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/edit/resolve.h"
#include "core/query/charts.h"

namespace rl {

struct SplitShare {
  std::string name;
  double share = 0;
};

/// "train=0.8,val=0.2"; percentages will do too.
Result<std::vector<SplitShare>> parseSplitShares(std::string_view text);
std::string formatSplitShares(const std::vector<SplitShare>& shares);

inline constexpr int kMostShards = 99'999;  // as names have five digits for it

inline Result<> checkShardCount(std::optional<std::size_t> shards) {
  if (shards && (*shards < 1 || *shards > kMostShards)) return fail("the number of shards must be from 1 to 99,999");
  return {};
}

struct ExportOptions {
  Location folder;
  std::optional<RecordSet> only;
  std::optional<std::size_t> shards;  ///< for each split
  std::optional<std::uint64_t> shuffleSeed;
  std::vector<SplitShare> splits;
  std::string groupBy;          ///< a pattern on filenames; records with the same capture go to the same split
  bool partDuplicates = false;  ///< new splits need not keep the same picture on one side, which spares decoding
  AuditSettings audit;          ///< says how alike such pictures are
  std::optional<Compression> compression;
  bool mergeLabels = false;
  bool daliIndex = false;
  bool skipDamaged = false;
  bool force = false;
  bool dryRun = false;
  bool labelsOnly = false;  ///< for a format of label files: the images are left out

  /// Whether records move between files or within them.
  bool rearranges() const { return shards || shuffleSeed || !splits.empty(); }
  /// Whether the sources' files give way to others, at the top of the folder.
  bool makesNewFiles() const { return shards || !splits.empty(); }
};

struct ExportedFile {
  Location name;  ///< below the output folder
  std::string split;
  Compression compression = Compression::None;
  std::uint64_t records = 0;
};

/// A class whose id was changed by merging label maps.
struct MergedClass {
  Location labelMap;
  std::string name;
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// What became of the records of a piece, a file or a whole export.
struct ExportCounts {
  std::uint64_t records = 0;
  std::uint64_t changed = 0;
  std::uint64_t dropped = 0;
  std::vector<RemovedObject> removedByFixes;
  std::vector<Notice> skipped;  ///< damage that was left out

  void addCounts(const ExportCounts& later);
};

struct ExportReport : ExportCounts {
  std::uint64_t images = 0;              ///< files that records only name
  std::uint64_t filenameCollisions = 0;  ///< records that edits have given the filename of another
  std::uint64_t newSourceIds = 0;
  std::vector<ExportedFile> files;
  std::vector<Location> sidecars;
  std::vector<MergedClass> mergedClasses;
  ClassBalance newSplits;  ///< how the classes fall, if the records are split anew
  std::vector<std::string> warnings;
};

/// Lists the objects that fixes removed, a line for each.
inline constexpr std::string_view kRemovedObjectsFile = "removed-objects.txt";
std::string describe(const RemovedObject& removed, const Dataset& dataset);

struct Export;
class ExportSink;

/// How one format is written. The registry in core/formats has these.
struct Exporter {
  /// Whether records stay records, in files that can be sharded, shuffled and compressed.
  bool holdsRecords = false;
  /// Null if the format is only read. Fails if it cannot hold this kind of dataset.
  Result<std::unique_ptr<ExportSink>> (*makeSink)(Export& run) = nullptr;
  /// The trainer that reads this format. Its profile is used unless the user has chosen one.
  std::optional<Profile> profile = std::nullopt;
  /// Whether its files can be compressed as a whole, and can have a DALI index.
  bool compresses = false;
};

/// Writes the dataset with its edits applied. The output is put in place only once it is whole, every source checksum
/// is verified, and the same input gives the same bytes. The warnings say what the format cannot hold.
Result<ExportReport> exportAs(const Exporter& exporter, EditedDatasetPtr source, const ExportOptions& options,
                              const Known& known, Job& job);

/// The first conflict between label maps that records of one export would use, if there is one.
std::optional<std::string> findLabelMapConflict(const LabelMaps& maps, bool mustBeOne);

}  // namespace rl
