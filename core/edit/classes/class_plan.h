#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/dataset.h"
#include "core/edit/edit.h"

namespace rl {

/// What to write for a class. A part that is not given stays as it is.
struct ClassTarget {
  std::optional<std::int64_t> id;
  std::optional<std::string> text;
};

/// How an edit changes the classes in records that use one label map.
struct ClassRewrite {
  std::map<std::int64_t, ClassTarget> byId;                ///< whatever their text says
  std::map<std::string, ClassTarget, std::less<>> byText;  ///< text decides where there is one, as in the trainer
  std::map<std::int64_t, ClassTarget> byIdWithoutText;

  const ClassTarget* find(std::optional<std::int64_t> id, std::string_view text) const;
};

/// An edit's effect on the label maps, worked out without looking at any record.
struct ClassPlan {
  LabelMaps before;  ///< the schema's, then the forks, then a map made from the data if the edit brought one
  LabelMaps after;
  std::vector<ClassRewrite> rewrites;  ///< for each map in `before`, and lastly for files with none
  std::vector<std::string> newNames;   ///< of the classes that it adds under new ids
  std::size_t forks = 0;               ///< copies of maps, made so that files outside the edit's scope keep their ids

  bool changesIds() const;
  bool rewritesRecords() const {
    return std::ranges::any_of(rewrites,
                               [](const ClassRewrite& each) { return !each.byId.empty() || !each.byText.empty(); });
  }
  const ClassRewrite& rewriteFor(std::optional<std::size_t> map) const {
    return map ? rewrites[*map] : rewrites.back();
  }
};

/// For the classes that the edit's titles, renames and traits name.
Result<ClassPlan> planClasses(const Edit& edit, const Schema& schema, const Dataset& dataset);

/// The class that one of the edit's titles names in `map`, which may be null.
const PlacedClass* findClass(const LabelMap* map, std::string_view title, const Edit& edit);

// What an edit's scope means for label maps, which files inside and outside it may share.

/// How many of the records that use a label map are in the scope.
enum class MapReach { None, Some, All };

/// For each of `maps`.
std::vector<MapReach> reachInMaps(const Edit& edit, const LabelMaps& maps, const Dataset& dataset);

/// The schema's maps. If the edit gives classes other ids, the files in its scope first get a copy of each map that
/// they share with others, whose records it will not rewrite.
Result<LabelMaps> withMapsOfItsOwn(const Edit& edit, const Schema& schema, const Dataset& dataset);

}  // namespace rl
