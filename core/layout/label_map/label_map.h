#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/names.h"
#include "core/layout/label_map/class_table.h"
#include "core/storage/storage.h"

namespace rl {

enum class LabelMapFormat { Pbtxt, NameList, NumberedList };

/// Where a label map came from. An export writes it under the same name, and as the same bytes if nothing changed.
struct LabelMapFile {
  Location path;
  LabelMapFormat format = LabelMapFormat::Pbtxt;
  std::optional<std::string> bytes;
  std::string commentsAbove;  ///< its first item
  std::string commentsBelow;  ///< its last

  /// The same file, for other classes than it holds.
  LabelMapFile rewritten() const { return {path, format, std::nullopt, commentsAbove, commentsBelow}; }
};

/// Class ids and their names. Immutable.
class LabelMap {
 public:
  LabelMap(ClassTable table, LabelMapFile file) : table_(std::move(table)), file_(std::move(file)) {}
  LabelMap(std::vector<LabelClass> classes, LabelMapFile file)
      : LabelMap(ClassTable(std::move(classes)), std::move(file)) {}
  LabelMap(const LabelMap&) = delete;
  LabelMap& operator=(const LabelMap&) = delete;

  /// Made at the first call, so steps that only look classes up should not ask for it.
  const std::vector<LabelClass>& classes() const;
  const ClassTable& table() const { return table_; }
  const LabelMapFile& file() const { return file_; }

  /// As in the trainer's loader: of a repeated id the first counts, and of a repeated name the last.
  const PlacedClass* findId(std::int64_t id) const {
    const ClassTable::Matches matches = table_.withId(id);
    return matches.empty() ? nullptr : matches.front().get();
  }
  /// By name or display name.
  const PlacedClass* findName(std::string_view name) const;

  /// In a plain list of names the line is the id, so classes can be neither removed nor numbered freely.
  bool numbersByLine() const { return file_.format == LabelMapFormat::NameList; }

  /// The content of its file.
  std::string serialize() const;

 private:
  ClassTable table_;
  LabelMapFile file_;
  mutable std::once_flag listed_;
  mutable std::vector<LabelClass> classes_;
};

using LabelMapPtr = std::shared_ptr<const LabelMap>;

/// The same file with other classes in it; `map` itself if they are no different.
LabelMapPtr withClasses(const LabelMapPtr& map, std::vector<LabelClass> classes);

/// Whether two maps give the same ids to the same classes.
bool agree(const LabelMap& first, const LabelMap& second);

/// The maps that one file's records are read with. Either may be null; mostly they are the same.
struct RecordLabelMaps {
  const LabelMap* objects = nullptr;
  const LabelMap* image = nullptr;
};

/// Every label map of a dataset, and which of them each file uses.
struct LabelMaps {
  struct Use {
    std::optional<std::size_t> objects;
    std::optional<std::size_t> image;
    bool operator==(const Use&) const = default;
  };

  std::vector<LabelMapPtr> maps;
  std::vector<Use> useByShard;

  RecordLabelMaps forShard(std::size_t shard) const;
  /// The maps that any file uses for its objects, or for its image labels.
  std::set<std::size_t> usedAs(std::optional<std::size_t> Use::* role) const;
};

}  // namespace rl
