#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/column.h"
#include "core/base/index_list.h"
#include "core/dataset/catalog/tally.h"
#include "core/dataset/record_source.h"
#include "core/layout/annotations.h"

namespace rl {

/// A pair of id and name that occurs in the data.
struct ClassVariant {
  std::optional<std::int64_t> id;
  std::string name;

  std::string title() const { return classTitle(id, name); }
  auto operator<=>(const ClassVariant&) const = default;

  static void fields(auto& pack, auto& variant) { pack(variant.id, variant.name); }
};

/// What filters and statistics need of some consecutive records, as flat columns with no heap object per record.
struct CatalogChunk {
  struct Row {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t payloadBytes = 0;
    bool edited = false;
    bool dropped = false;

    /// Width over height; 1 if the record states no size.
    float aspect() const {
      return width != 0 && height != 0 ? static_cast<float>(width) / static_cast<float>(height) : 1;
    }
  };
  /// Where a row's share of each variable-length column ends.
  struct Ends {
    std::uint64_t filename = 0;
    std::uint32_t objects = 0;
    std::uint32_t labels = 0;
  };

  RecordId first;
  std::size_t shard = 0;
  std::uint64_t revision = 0;
  std::vector<Row> rows;
  std::vector<Ends> ends = {{}};  ///< starts with a row of zeros
  std::string filenames;
  Column<Box> boxes;
  IndexList boxClasses;    ///< indices into `classes`
  IndexList labelClasses;  ///< of image-level labels
  std::vector<ClassVariant> classes;
  Tally tally;                             ///< of a chunk that is kept, so that an edit need not count the others again
  std::map<std::string, RecordSet> moved;  ///< by split, the records that edits have taken out of their file's

  const std::string& splitOf(RecordId record, const Dataset& dataset) const {
    for (const auto& [split, records] : moved) {
      if (records.contains(record)) return split;
    }
    return dataset.shards[shard].split;
  }

  std::string_view filename(std::size_t row) const {
    return std::string_view(filenames).substr(ends[row].filename, ends[row + 1].filename - ends[row].filename);
  }
  auto classesOfObjects(std::size_t row) const { return boxClasses.slice(ends[row].objects, ends[row + 1].objects); }
  auto classesOfImage(std::size_t row) const { return labelClasses.slice(ends[row].labels, ends[row + 1].labels); }

  /// For a Packer or an Unpacker: all but the chunk's place and revision, which keepChunk() gives it.
  static void fields(auto& pack, auto& chunk) {
    pack(chunk.rows, chunk.ends, chunk.filenames, chunk.boxes.values(), chunk.moved);
    pack(chunk.boxClasses.narrow, chunk.boxClasses.wide, chunk.labelClasses.narrow, chunk.labelClasses.wide);
    pack(chunk.classes, chunk.tally);
  }
};
using CatalogChunkPtr = std::shared_ptr<const CatalogChunk>;

/// Fills chunks row by row. Reuse one on a thread.
class CatalogChunkBuilder {
 public:
  void begin(RecordId first, std::size_t shard);
  void add(const Record& record, const Schema& schema);
  void add(const Record& record, const Annotations& found);

  const CatalogChunk& chunk() const { return chunk_; }

 private:
  std::uint32_t indexOf(const ClassRef& label);

  CatalogChunk chunk_;
  AnnotationReader annotations_;
  std::unordered_multimap<std::size_t, std::uint32_t> classesByHash_;
  std::array<std::uint32_t, 256> recentClasses_{};  // by the low bits of the hash
};

}  // namespace rl
