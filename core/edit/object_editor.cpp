#include "core/edit/object_editor.h"

#include <algorithm>

#include "core/image/mask.h"

namespace rl {
namespace {

constexpr double kFarthestCoordinate = 1e9;

double numberAt(const FeatureView* feature, std::size_t index) {
  std::vector<double> numbers;
  if (feature) feature->readNumbers(numbers);
  return index < numbers.size() ? numbers[index] : 0;
}

void appendCopy(ObjectSlices& list, std::size_t object) {
  visitList(list.values, [&](auto& values) {
    for (std::size_t i = list.bounds[object]; i < list.bounds[object + 1]; ++i) values.push_back(values[i]);
  });
}

}  // namespace

Result<> putClass(FeatureValues& values, std::size_t index, const ClassTarget& target) {
  const auto put = [&](auto& list, const auto& value) {
    index < list.size() ? void(list[index] = value) : list.push_back(value);
  };
  if (auto* texts = std::get_if<BytesValues>(&values)) {
    if (target.text) put(*texts, *target.text);
  } else if (!target.id) {
    return fail("the class \"{}\" has no id", printable(target.text.value_or("")));
  } else if (auto* ids = std::get_if<IntValues>(&values)) {
    put(*ids, *target.id);
  } else {
    putNumber(values, index, static_cast<double>(*target.id));
  }
  return {};
}

ObjectEditor::ObjectEditor(FrameFeatures features, const Layout& layout, PendingChanges& pending)
    : features_(features), layout_(layout), pending_(pending), count_(countObjects(features, layout)) {}

Result<StoredBox> ObjectEditor::toStored(const ExactBox& box) const {
  const QSizeF unit = layout_.boxUnits == BoxUnits::Pixels ? imageSizeOf(features_, layout_) : QSizeF(1, 1);
  if (unit.isEmpty()) return fail("its boxes are in pixels, but the size of its image is unknown");
  const StoredBox stored = fromCorners(
      {box.xmin * unit.width(), box.ymin * unit.height(), box.xmax * unit.width(), box.ymax * unit.height()},
      layout_.boxOrder);
  if (!std::ranges::all_of(stored, [](double value) { return std::abs(value) < kFarthestCoordinate; })) {
    return fail("a box's coordinates must be finite, and below a billion");
  }
  return stored;
}

StoredBox ObjectEditor::storedBox(std::size_t object) const {
  const bool packed = layout_.boxKeys.size() == 1;
  StoredBox stored;
  for (std::size_t i = 0; i < 4; ++i)
    stored[i] = numberAt(features_.find(layout_.boxKeys[packed ? 0 : i]), packed ? object * 4 + i : object);
  return stored;
}

/// What a box's area, as a fraction of the image, is multiplied by in the area list: the image's pixels, or 1.
std::optional<double> ObjectEditor::areaUnit(std::size_t object, bool onlyIfOfBox) const {
  const QSizeF size = imageSizeOf(features_, layout_);
  const double pixels = size.isEmpty() ? 1 : size.width() * size.height();
  if (object >= count_) return pixels;
  const ExactBox box = toCorners(storedBox(object), layout_.boxOrder);
  const double fraction = box.width() * box.height() / (layout_.boxUnits == BoxUnits::Pixels ? pixels : 1);
  const double area = numberAt(features_.find(layout_[Role::ObjectArea]), object);
  const double unit = area > 0 && area <= 1 ? 1 : pixels;
  const bool ofBox = area > 0 && std::abs(area - fraction * unit) <= std::max(0.002 * area, unit > 1 ? 1.0 : 0.0);
  return ofBox || !onlyIfOfBox ? std::optional(unit) : std::nullopt;
}

Result<> ObjectEditor::setBox(std::size_t object, const ExactBox& box) {
  RL_ASSIGN(const StoredBox wanted, toStored(box));
  const StoredBox before = storedBox(object);
  double scale = 0;
  for (const double value : wanted) scale = std::max(scale, std::abs(value));
  const bool packed = layout_.boxKeys.size() == 1;
  bool moved = false;
  for (std::size_t list = 0; list < layout_.boxKeys.size(); ++list) {
    FeatureValues values = features_.find(layout_.boxKeys[list])->values();
    for (std::size_t i = packed ? 0 : list; i < (packed ? 4 : list + 1); ++i) {
      // A side that was not touched comes back through a float fraction, and must keep its exact bits.
      if (std::abs(wanted[i] - before[i]) <= 2e-7 * scale) continue;
      putNumber(values, packed ? object * 4 + i : object, wanted[i]);
      moved = true;
    }
    pending_.set(layout_.boxKeys[list], features_.step, std::move(values));
  }
  // An area follows the box only if it was the box's own, and not a mask's.
  const FeatureView* areas = features_.find(layout_[Role::ObjectArea]);
  if (const auto unit = moved && areas && areas->size() == count_ ? areaUnit(object, true) : std::nullopt) {
    FeatureValues values = areas->values();
    putNumber(values, object, std::abs(box.width() * box.height()) * *unit);
    pending_.set(layout_[Role::ObjectArea], features_.step, std::move(values));
  }
  return {};
}

Result<> ObjectEditor::setClasses(std::span<const std::optional<ClassTarget>> targets) {
  bool written = false;
  for (const Role role : {Role::ObjectId, Role::ObjectText}) {
    const FeatureView* list = features_.find(layout_[role]);
    if (!list || list->size() == 0) continue;
    FeatureValues values = list->values();
    for (std::size_t object = 0; object < targets.size(); ++object) {
      if (!targets[object]) continue;
      if (object > sizeOf(values)) {
        return fail("\"{}\" has only {} for {}", printable(layout_[role]), countOf(list->size(), "value"),
                    countOf(count_, "box", "boxes"));
      }
      RL_TRY(putClass(values, object, *targets[object]));
    }
    pending_.set(layout_[role], features_.step, std::move(values));
    written = true;
  }
  if (!written) return fail("it has no list of classes for its boxes");
  return {};
}

Result<> ObjectEditor::remove(std::span<const std::uint8_t> doomed) {
  RL_ASSIGN(std::vector<ObjectSlices> lists, sliceObjectLists(features_, layout_));
  for (ObjectSlices& list : lists) {
    visitList(list.values, [&](auto& values) {
      for (std::size_t object = count_; object-- > 0;) {
        if (doomed[object] == 0) continue;
        values.erase(values.begin() + static_cast<std::ptrdiff_t>(list.bounds[object]),
                     values.begin() + static_cast<std::ptrdiff_t>(list.bounds[object + 1]));
      }
    });
    pending_.set(list.key, features_.step, std::move(list.values));
  }
  writeCount(static_cast<std::size_t>(std::ranges::count(doomed, 0)));
  return {};
}

Result<> ObjectEditor::add(const ExactBox& box, const std::optional<ClassTarget>& target,
                           std::optional<std::size_t> copyOf) {
  if (!layout_.hasBoxes()) return fail("this dataset's layout has no boxes");
  RL_ASSIGN(const StoredBox stored, toStored(box));
  RL_ASSIGN(std::vector<ObjectSlices> lists, sliceObjectLists(features_, layout_));
  if (count_ == 0) lists = listsForFirstObject(target.has_value());
  for (ObjectSlices& list : lists) {
    const auto boxList = std::ranges::find(layout_.boxKeys, list.key);
    const bool ofClass = list.key == layout_[Role::ObjectId] || list.key == layout_[Role::ObjectText];
    if (boxList != layout_.boxKeys.end()) {
      const auto first = static_cast<std::size_t>(boxList - layout_.boxKeys.begin());
      for (const double value : std::span(stored).subspan(first, 4 / layout_.boxKeys.size()))
        putNumber(list.values, sizeOf(list.values), value);
    } else if (ofClass && target) {
      RL_TRY(putClass(list.values, count_, *target));
    } else if (copyOf) {
      appendCopy(list, *copyOf);
    } else if (ofClass) {
      return fail("a new box needs a class");
    } else {
      RL_TRY(appendNeutral(list, box));
    }
    pending_.set(list.key, features_.step, std::move(list.values));
  }
  writeCount(count_ + 1);
  return {};
}

/// A record without objects may lack their keys, so they come from the layout. `bounds` holds the values per object.
std::vector<ObjectSlices> ObjectEditor::listsForFirstObject(bool labelled) const {
  std::vector<ObjectList> wanted = layout_.objectLists;
  const auto want = [&](const std::string& key, FeatureKind kind) {
    if (!key.empty() && std::ranges::find(wanted, key, &ObjectList::key) == wanted.end()) wanted.push_back({key, kind});
  };
  if (wanted.empty() && labelled) {
    want(layout_[Role::ObjectId], FeatureKind::Int64);
    want(layout_[Role::ObjectText], FeatureKind::Bytes);
  }
  for (const std::string& key : layout_.boxKeys) want(key, FeatureKind::Float);
  if (features_.find(layout_[Role::InstanceMasks])) want(layout_[Role::InstanceMasks], FeatureKind::Bytes);
  std::vector<ObjectSlices> lists;
  for (const ObjectList& list : wanted) {
    const FeatureView* present = features_.find(list.key);
    const FeatureKind kind = present && present->kind() != FeatureKind::None ? present->kind() : list.kind;
    const bool ragged = list.key.find("/ragged_") != std::string::npos && !list.key.ends_with("_0");
    lists.push_back({list.key, emptyValues(kind), {0, list.perObject}, ragged});
  }
  return lists;
}

Result<> ObjectEditor::appendNeutral(ObjectSlices& list, const ExactBox& box) const {
  if (list.ragged) return {};  // its length is one of the zeros that other lists get
  std::size_t perObject = list.bounds[1];
  auto* texts = std::get_if<BytesValues>(&list.values);
  if (list.key == layout_[Role::InstanceMasks]) {
    const QSize size = imageSizeOf(features_, layout_).boundedTo({1e6, 1e6}).toSize();
    if (!checkImageSize(size.width(), size.height()))
      return fail("a new box needs a mask, but the size of the image is unknown");
    if (texts) {
      RL_ASSIGN(texts->emplace_back(), encodeEmptyMask(size));
      return {};
    }
    perObject = static_cast<std::size_t>(size.width()) * static_cast<std::size_t>(size.height());
  }
  if (texts && std::ranges::any_of(*texts, [](const std::string& value) { return !isPlainText(value); })) {
    return fail("\"{}\" holds binary data for each box, which cannot be made up; duplicate a box instead",
                printable(list.key));
  }
  const bool isWeight = list.key.ends_with("object/weight") || list.key.ends_with("objects/weight");
  const double number = list.key == layout_[Role::ObjectArea]
                            ? std::abs(box.width() * box.height()) * areaUnit(0, false).value_or(1)
                            : (isWeight ? 1 : 0);
  for (std::size_t i = 0; i < perObject; ++i) {
    // Several texts for each object are the names of its keypoints, which are the same for all.
    if (texts) texts->push_back(perObject > 1 && count_ > 0 ? std::string((*texts)[i]) : "");
    putNumber(list.values, sizeOf(list.values), number);
  }
  return {};
}

void ObjectEditor::writeCount(std::size_t count) {
  const std::string& key = layout_[Role::ObjectCount];
  const FeatureView* stored = features_.find(key);
  if (!stored || !stored->isNumeric() || (features_.step && !features_.example.findList(key))) return;
  FeatureValues values = emptyValues(stored->kind());
  putNumber(values, 0, static_cast<double>(count));
  pending_.set(key, features_.step, std::move(values));
}

}  // namespace rl
