#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/base/record_set.h"
#include "core/dataset/catalog/distributions.h"

namespace rl {

struct CatalogChunk;
struct ClassVariant;

/// Which classes' boxes and image labels to count; null for all.
using ClassTest = std::function<bool(const ClassVariant&)>;

/// Counts over the records that are not dropped.
struct RecordCounts {
  std::uint64_t records = 0;
  std::uint64_t boxes = 0;
  std::uint64_t edited = 0;
  std::uint64_t dropped = 0;
  std::map<std::size_t, std::uint64_t> recordsByBoxCount;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> recordsBySize;  ///< by stated width and height
  Distributions spread;
};

/// The partial result of statistics: a plain value, which adds up to the same in any order.
struct Tally : RecordCounts {
  struct Class {
    std::string name;
    std::uint64_t boxes = 0;
    std::uint64_t imageLabels = 0;
    std::uint64_t records = 0;
    std::map<std::int64_t, std::uint64_t> usesById;
  };
  std::map<std::string, Class> classes;  ///< those in use, by title

  /// Of `only` those records if given. `recordsByBoxCount` goes by the boxes of all classes.
  static Tally of(const CatalogChunk& chunk, const RecordSet* only = nullptr, const ClassTest& counts = nullptr);
  void add(const Tally& other);
  bool empty() const { return records + dropped == 0; }

  /// For a Packer or an Unpacker.
  static void fields(auto& pack, auto& tally) {
    pack(tally.records, tally.boxes, tally.edited, tally.dropped, tally.spread);
    pack(tally.recordsByBoxCount, tally.recordsBySize);
    pack.each(tally.classes, [&](auto& entry) {
      auto& [title, counted] = entry;
      pack(title, counted.name, counted.boxes, counted.imageLabels, counted.records, counted.usesById);
    });
  }
};

}  // namespace rl
