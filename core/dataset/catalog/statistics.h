#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/dataset/catalog/catalog.h"
#include "core/image/class_colours.h"

namespace rl {

struct ClassCount {
  /// The label map's id for the name, or else the commonest one in the data.
  std::optional<std::int64_t> id;
  std::string name;
  std::uint64_t boxes = 0;
  std::uint64_t imageLabels = 0;
  std::uint64_t records = 0;
  bool alsoUnnamed = false;  ///< some of its uses have only the id

  std::string title() const { return classTitle(id, name); }
  std::uint64_t uses() const { return boxes + imageLabels; }

  static void fields(auto& pack, auto& each) {
    pack(each.id, each.name, each.boxes, each.imageLabels, each.records, each.alsoUnnamed);
  }
};

struct Statistics : RecordCounts {
  std::vector<ClassCount> classes;        ///< those in use, the commonest first
  std::vector<ClassCount> unusedClasses;  ///< only in a label map
  std::vector<std::uint64_t> recordsByShard;
  std::map<std::string, std::uint64_t> recordsBySplit;
  /// Boxes and image labels, by split and then by class title.
  std::map<std::string, std::map<std::string, std::uint64_t>> usesBySplit;

  std::uint64_t usesIn(const std::string& split, const ClassCount& each) const;
  /// Gives colours to the classes that have none yet, the commonest first.
  void addColoursTo(ClassColours& colours) const;

  /// For a Packer or an Unpacker.
  static void fields(auto& pack, auto& all) {
    pack(all.records, all.boxes, all.edited, all.dropped, all.recordsByBoxCount, all.recordsBySize, all.spread);
    pack(all.classes, all.unusedClasses, all.recordsByShard, all.recordsBySplit, all.usesBySplit);
  }
};

/// Calls `visit(split, tally)` for each split that some of the chunk's records are in now.
void forEachSplitIn(const CatalogChunk& chunk, const Dataset& dataset, const RecordSet* only, const ClassTest& counts,
                    const std::function<void(const std::string&, const Tally&)>& visit);

/// Merges the tallies of chunks or of whole shards, in any order. The source must outlive it.
class StatisticsSum {
 public:
  explicit StatisticsSum(const RecordSource& source)
      : source_(source), recordsByShard_(source.dataset().shards.size()) {}

  void add(std::size_t shard, const std::string& split, const Tally& part);
  /// Counts each record in the split that it is in now.
  void add(const CatalogChunk& chunk, const RecordSet* only = nullptr, const ClassTest& counts = nullptr);
  Statistics finish() const;

 private:
  const RecordSource& source_;
  std::vector<std::uint64_t> recordsByShard_;
  std::map<std::string, Tally> bySplit_;
};

Statistics computeStatistics(const Catalog& catalog);

/// The same without keeping a catalog, and of `only` those records if given. `cached` may be null or out of date.
Result<Statistics> scanStatistics(const RecordSource& source, const RecordSet* only, const Catalog* cached, Job& job,
                                  const ClassTest& counts = nullptr);

}  // namespace rl
