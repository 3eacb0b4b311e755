#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/names.h"
#include "core/io/files.h"

namespace rl {

struct LabelClass {
  std::int64_t id = 0;
  std::string name;
  std::string displayName;
  std::string otherFields;  ///< keypoints and the like, in text format, kept for rewriting

  /// The readable one of its names.
  const std::string& title() const { return displayName.empty() ? name : displayName; }
  bool operator==(const LabelClass&) const = default;
};

enum class LabelMapFormat { Pbtxt, NameList, NumberedList };

/// Where a label map came from. An export writes it under the same name, and as the same bytes if nothing changed.
struct LabelMapFile {
  fs::path path;
  LabelMapFormat format = LabelMapFormat::Pbtxt;
  std::optional<std::string> bytes;
};

/// Class ids and their names. Immutable.
class LabelMap {
 public:
  LabelMap(std::vector<LabelClass> classes, LabelMapFile file);
  LabelMap(const LabelMap&) = delete;
  LabelMap& operator=(const LabelMap&) = delete;

  const std::vector<LabelClass>& classes() const { return classes_; }
  const LabelMapFile& file() const { return file_; }

  /// As in the trainer's loader: of a repeated id the first counts, and of a repeated name the last.
  const LabelClass* findId(std::int64_t id) const;
  /// By name or display name.
  const LabelClass* findName(std::string_view name) const;

  /// In a plain list of names the line is the id, so classes can be neither removed nor numbered freely.
  bool numbersByLine() const { return file_.format == LabelMapFormat::NameList; }

  /// The content of its file.
  std::string serialize() const;

 private:
  std::vector<LabelClass> classes_;
  LabelMapFile file_;
  std::unordered_map<std::int64_t, const LabelClass*> byId_;
  std::unordered_map<std::string_view, const LabelClass*> byName_;
};

using LabelMapPtr = std::shared_ptr<const LabelMap>;

/// The same file with other classes in it; `map` itself if they are no different.
LabelMapPtr withClasses(const LabelMapPtr& map, std::vector<LabelClass> classes);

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
