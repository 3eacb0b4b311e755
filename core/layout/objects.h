#pragma once

#include "core/layout/object_ids.h"
#include "core/layout/object_lists.h"

namespace rl {

/// Some objects on one record, as columns. Its labels are one set. The names of classes point into the record and its
/// label maps.
struct ObjectSet {
  static constexpr std::string_view kLabels = "labels";

  std::string name;
  std::vector<Object> objects;
  std::vector<std::uint32_t> ids;        ///< as ObjectIds gives them
  std::vector<ObjectSlices> attributes;  ///< such as crowd, difficult or score: all but box, class and masks
};

/// "is_crowd" for "image/object/is_crowd".
std::string_view attributeName(std::string_view key);

/// The per-object lists that `wanted` accepts, with the objects numbered across all frames. In a frame where a list is
/// absent or does not divide among the objects, they have no values.
std::vector<ObjectSlices> readAttributes(const Example& example, const Layout& layout,
                                         const std::function<bool(std::string_view key)>& wanted);

/// One object's values in one per-object list.
struct ObjectValue {
  std::string key;
  FeatureValues values;

  bool operator==(const ObjectValue&) const = default;
};
using ObjectValues = std::vector<ObjectValue>;

/// For each object, its values in all lists but those of box and class, in the order of their keys.
std::vector<ObjectValues> readObjectValues(const Example& example, const Layout& layout);
/// Whether a list says where in the picture an object lies, and so is void on a picture of another size.
bool holdsGeometry(const Layout& layout, std::string_view key);

ObjectSet readLabelledObjects(const Example& example, const Layout& layout, RecordLabelMaps maps, const ObjectIds& ids);

}  // namespace rl
