#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/record_source.h"
#include "core/edit/op.h"

/// What has become of one record, in words about its objects.
namespace rl {

struct ObjectVersion {
  Box box;
  std::string title;
  std::uint32_t frame = 0;
  ObjectValues values;
};

/// What a record means, as plain values that outlast its reader.
struct RecordVersion {
  RecordVersion() = default;
  RecordVersion(const Record& record, const RecordSource& source);

  const Layout* layout = nullptr;  ///< the source's
  bool dropped = true;
  std::string split;
  std::string filename;
  QSizeF size;
  std::vector<ObjectVersion> objects;
  std::vector<std::string> labels;
  std::map<std::string, FeatureValues> features;  ///< those that hold none of the above
};

struct Change {
  enum class Kind { Relabel, Move, Values, Delete, Add, ImageLabels, Filename, Feature, Split, Drop, Restore };

  Kind kind = Kind::Feature;
  std::optional<std::size_t> before;  ///< the object's number
  std::optional<std::size_t> after;
  std::string key;  ///< of a feature

  bool isAboutObject() const { return before || after; }
};

/// Objects pair up by where they lie, so their order does not count. Features count only where both versions keep
/// their images and boxes under the same keys.
std::vector<Change> changesBetween(const RecordVersion& before, const RecordVersion& after);

/// "box 3: pawn to bishop", "box 5: moved 4 px". The box is called by `number`, or else by the one that it had before.
std::string describe(const Change& change, const RecordVersion& before, const RecordVersion& after,
                     std::optional<std::size_t> number = std::nullopt);

/// But for the rounding that comes of storing one in other units.
bool areSameBox(const Box& a, const Box& b);
/// Those of `after` that `before` has others for. An area that has merely followed its box is left out.
ObjectValues changedValues(const ObjectVersion& before, const ObjectVersion& after, const Layout& layout);
/// For each of `before`, the one of `after` that it has become.
std::vector<std::optional<std::size_t>> matchObjects(std::span<const ObjectVersion> before,
                                                     std::span<const ObjectVersion> after);

}  // namespace rl
