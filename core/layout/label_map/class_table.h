#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/shared_table.h"

namespace rl {

struct LabelClass {
  std::int64_t id = 0;
  std::string name;
  std::string displayName;
  // Kept for rewriting the file, each as lines of text:
  std::string otherFields;  ///< keypoints and the like, and the comments inside the item
  std::string commentsAbove;

  /// The readable one of its names.
  const std::string& title() const { return displayName.empty() ? name : displayName; }
  bool operator==(const LabelClass&) const = default;
};

/// A class at its place in a ClassTable. Places keep their order, and removing a class leaves a gap.
struct PlacedClass : LabelClass {
  std::size_t place = 0;
};

/// A list of classes that finds them by id and by name. Copies share what they have in common, so that ten thousand
/// steps can each keep their own version of a large label map.
class ClassTable {
 public:
  using Matches = std::span<const std::shared_ptr<const PlacedClass>>;

  ClassTable() = default;
  explicit ClassTable(std::vector<LabelClass> classes);

  /// In the order of their places. Valid until the table changes.
  Matches withId(std::int64_t id) const { return matchesIn(byId_.find(id)); }
  Matches withName(std::string_view name) const { return matchesIn(byName_.find(name)); }  ///< or that display name
  const PlacedClass* at(std::size_t place) const;
  std::vector<LabelClass> all() const;
  std::optional<std::int64_t> highestId() const;

  /// Returns its place.
  std::size_t append(LabelClass entry);
  void replace(std::size_t place, LabelClass entry);
  void remove(std::size_t place);

 private:
  using List = std::vector<std::shared_ptr<const PlacedClass>>;

  static Matches matchesIn(const List* list) { return list ? Matches(*list) : Matches(); }
  std::vector<List*> listsOf(const LabelClass& entry);

  SharedTable<std::size_t, std::shared_ptr<const PlacedClass>> byPlace_;
  SharedTable<std::int64_t, List> byId_;
  SharedTable<std::string, List, std::string_view> byName_;
  std::size_t end_ = 0;
  std::optional<std::int64_t> idBound_;  // no id is higher, but its class may have gone
};

}  // namespace rl
