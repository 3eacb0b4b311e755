#include "core/layout/objects.h"

#include "core/layout/object_keys.h"

namespace rl {
namespace {

bool holdsBoxOrClass(const Layout& layout, std::string_view key) {
  return std::ranges::count(layout.boxKeys, key) > 0 || key == layout[Role::ObjectId] ||
         key == layout[Role::ObjectText];
}

}  // namespace

std::string_view attributeName(std::string_view key) {
  constexpr std::string_view kRagged = "/ragged_flat_values";  // how TFDS stores any number of values for each object
  if (key.ends_with(kRagged)) key.remove_suffix(kRagged.size());
  return key.substr(key.rfind('/') + 1);
}

std::vector<ObjectSlices> readAttributes(const Example& example, const Layout& layout,
                                         const std::function<bool(std::string_view)>& wanted) {
  std::vector<ObjectSlices> columns;
  std::size_t objects = 0;
  for (const auto step : objectSteps(example, layout)) {
    const FrameFeatures features{example, step};
    for (const ObjectSlices& list : sliceObjectLists(features, layout, wanted)) {
      auto column = std::ranges::find(columns, list.key, &ObjectSlices::key);
      if (column == columns.end())
        column =
            columns.insert(column, {list.key, emptyValues(kindOf(list.values)), std::vector<std::size_t>(objects + 1)});
      if (kindOf(column->values) != kindOf(list.values)) continue;
      for (const std::size_t bound : std::span(list.bounds).subspan(1))
        column->bounds.push_back(sizeOf(column->values) + bound);
      visitList(column->values, [&]<typename List>(List& values) {
        std::ranges::copy(std::get<List>(list.values), std::back_inserter(values));
      });
    }
    objects += countObjects(features, layout);
    for (ObjectSlices& column : columns) column.bounds.resize(objects + 1, sizeOf(column.values));
  }
  return columns;
}

std::vector<ObjectValues> readObjectValues(const Example& example, const Layout& layout) {
  std::size_t count = 0;
  for (const auto step : objectSteps(example, layout)) count += countObjects({example, step}, layout);
  std::vector<ObjectValues> objects(count);
  const auto isOther = [&](std::string_view key) { return !holdsBoxOrClass(layout, key); };
  for (const ObjectSlices& list : readAttributes(example, layout, isOther)) {
    visitList(list.values, [&]<typename List>(const List& values) {
      for (std::size_t i = 0; i < count; ++i)
        objects[i].push_back({list.key, List(values.begin() + list.bounds[i], values.begin() + list.bounds[i + 1])});
    });
  }
  return objects;
}

bool holdsGeometry(const Layout& layout, std::string_view key) {
  constexpr std::array kRoles{Role::InstanceMasks, Role::ObjectArea, Role::KeypointX, Role::KeypointY,
                              Role::KeypointVisibility};
  const ObjectKeys keys(layout);
  return key == keys.outline || key == keys.keypointCount ||
         std::ranges::any_of(kRoles, [&](Role role) { return key == layout[role]; });
}

ObjectSet readLabelledObjects(const Example& example, const Layout& layout, RecordLabelMaps maps,
                              const ObjectIds& ids) {
  ObjectSet set{.name = std::string(ObjectSet::kLabels),
                .objects = AnnotationReader().read(example, layout, maps).objects};
  for (std::size_t i = 0; i < set.objects.size(); ++i) set.ids.push_back(ids[i]);
  set.attributes = readAttributes(example, layout, [&](std::string_view key) {
    return !holdsBoxOrClass(layout, key) && key != layout[Role::InstanceMasks];
  });
  return set;
}

}  // namespace rl
