#include <algorithm>

#include "core/edit/changes/record_changes.h"
#include "core/image/mask.h"

namespace rl {
namespace {

constexpr double kFarthestCoordinate = 1e9;

double pixelsOf(QSizeF size) {
  return size.isEmpty() ? 1 : size.width() * size.height();
}

/// What a box's share of the image is multiplied by, in a list of areas that holds `area`: the image's pixels, or 1.
double areaUnit(double area, QSizeF size) {
  return area > 0 && area <= 1 ? 1 : pixelsOf(size);
}

void appendCopy(ObjectSlices& list, std::size_t object) {
  visitList(list.values, [&](auto& values) {
    for (std::size_t i = list.bounds[object]; i < list.bounds[object + 1]; ++i) values.push_back(values[i]);
  });
}

/// Edits the objects of one frame in the layout's own keys, order and units, keeping every per-object list in step.
/// It reads the record as it is and writes to `pending`, so one editor makes one change.
class ObjectEditor {
 public:
  ObjectEditor(FrameFeatures features, const Layout& layout, PendingChanges& pending)
      : features_(features), layout_(layout), pending_(pending), count_(countObjects(features, layout)) {}

  std::size_t count() const { return count_; }

  Result<> setBoxes(std::span<const std::optional<ExactBox>> boxes) {
    const QSizeF size = imageSizeOf(features_, layout_);
    const std::vector<StoredBox> before = storedBoxes();
    const std::size_t perList = 4 / layout_.boxKeys.size();
    std::vector<FeatureValues> lists;
    for (const std::string& key : layout_.boxKeys) lists.push_back(features_.find(key)->values());
    std::vector<double> areas;
    FeatureValues newAreas;
    if (const FeatureView* list = features_.find(layout_[Role::ObjectArea]); list && list->size() == count_) {
      list->readNumbers(areas);
      newAreas = list->values();
    }
    for (std::size_t object = 0; object < count_; ++object) {
      if (!boxes[object]) continue;
      RL_ASSIGN(const StoredBox wanted, toStored(*boxes[object], size));
      double scale = 0;
      for (const double value : wanted) scale = std::max(scale, std::abs(value));
      bool moved = false;
      for (std::size_t i = 0; i < 4; ++i) {
        // A side that was not touched comes back through a float fraction, and must keep its exact bits.
        if (std::abs(wanted[i] - before[object][i]) <= 2e-7 * scale) continue;
        putNumber(lists[i / perList], object * perList + i % perList, wanted[i]);
        moved = true;
      }
      // An area follows the box only if it was the box's own, and not a mask's.
      if (moved && !areas.empty() && isAreaOfBox(areas[object], before[object], size))
        putNumber(newAreas, object, boxes[object]->area() * areaUnit(areas[object], size));
    }
    for (std::size_t i = 0; i < lists.size(); ++i)
      pending_.set(layout_.boxKeys[i], features_.step, std::move(lists[i]));
    if (!areas.empty()) pending_.set(layout_[Role::ObjectArea], features_.step, std::move(newAreas));
    return {};
  }

  Result<> setClasses(std::span<const std::optional<ClassTarget>> targets) {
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

  Result<> remove(std::span<const std::uint8_t> doomed) {
    RL_ASSIGN(std::vector<ObjectSlices> lists, sliceObjectLists(features_, layout_));
    for (ObjectSlices& list : lists) {
      visitList(list.values, [&]<typename List>(List& values) {
        List kept;
        for (std::size_t object = 0; object < count_; ++object) {
          if (doomed[object] != 0) continue;
          for (std::size_t i = list.bounds[object]; i < list.bounds[object + 1]; ++i)
            kept.push_back(std::move(values[i]));
        }
        values = std::move(kept);
      });
      pending_.set(list.key, features_.step, std::move(list.values));
    }
    writeCount(static_cast<std::size_t>(std::ranges::count(doomed, 0)));
    return {};
  }

  /// Lists other than box and class get the values of `copyOf`, or else neutral ones.
  Result<> add(const ExactBox& box, const std::optional<ClassTarget>& target, std::optional<std::size_t> copyOf) {
    if (!layout_.hasBoxes()) return fail("this dataset's layout has no boxes");
    RL_ASSIGN(const StoredBox stored, toStored(box, imageSizeOf(features_, layout_)));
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

 private:
  Result<StoredBox> toStored(const ExactBox& box, QSizeF size) const {
    const QSizeF unit = layout_.boxUnits == BoxUnits::Pixels ? size : QSizeF(1, 1);
    if (unit.isEmpty()) return fail("its boxes are in pixels, but the size of its image is unknown");
    const StoredBox stored = fromCorners(box.times(unit), layout_.boxOrder);
    if (!std::ranges::all_of(stored, [](double value) { return std::abs(value) < kFarthestCoordinate; })) {
      return fail("a box's coordinates must be finite, and below a billion");
    }
    return stored;
  }

  std::vector<StoredBox> storedBoxes() const {
    const std::size_t perList = 4 / layout_.boxKeys.size();
    std::vector<StoredBox> boxes(count_);
    std::vector<double> numbers;
    for (std::size_t list = 0; list < layout_.boxKeys.size(); ++list) {
      features_.find(layout_.boxKeys[list])->readNumbers(numbers);
      for (std::size_t i = 0; i < count_ * perList; ++i) boxes[i / perList][list + i % perList] = numbers[i];
    }
    return boxes;
  }

  bool isAreaOfBox(double area, const StoredBox& stored, QSizeF size) const {
    const ExactBox box = toCorners(stored, layout_.boxOrder);
    const double share = box.width() * box.height() / (layout_.boxUnits == BoxUnits::Pixels ? pixelsOf(size) : 1);
    const double unit = areaUnit(area, size);
    return area > 0 && std::abs(area - share * unit) <= std::max(0.002 * area, unit > 1 ? 1.0 : 0.0);
  }

  /// A record without objects may lack their keys, so they come from the layout. `bounds` holds the values per object.
  std::vector<ObjectSlices> listsForFirstObject(bool labelled) const {
    std::vector<ObjectList> wanted = layout_.objectLists;
    const auto want = [&](const std::string& key, FeatureKind kind) {
      if (!key.empty() && std::ranges::find(wanted, key, &ObjectList::key) == wanted.end())
        wanted.push_back({key, kind});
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

  Result<> appendNeutral(ObjectSlices& list, const ExactBox& box) const {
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
                              ? box.area() * areaUnit(features_.number(list.key), imageSizeOf(features_, layout_))
                              : (isWeight ? 1 : 0);
    for (std::size_t i = 0; i < perObject; ++i) {
      // Several texts for each object are the names of its keypoints, which are the same for all.
      if (texts) texts->push_back(perObject > 1 && count_ > 0 ? std::string((*texts)[i]) : "");
      putNumber(list.values, sizeOf(list.values), number);
    }
    return {};
  }

  void writeCount(std::size_t count) {
    const std::string& key = layout_[Role::ObjectCount];
    const FeatureView* stored = features_.find(key);
    if (!stored || !stored->isNumeric() || (features_.step && !features_.example.findList(key))) return;
    FeatureValues values = emptyValues(stored->kind());
    putNumber(values, 0, static_cast<double>(count));
    pending_.set(key, features_.step, std::move(values));
  }

  FrameFeatures features_;
  const Layout& layout_;
  PendingChanges& pending_;
  std::size_t count_;
};

/// Calls `change` with an editor for each frame in which any entry is set, and with that frame's entries.
template <typename Entry, typename Change>
Result<bool> changeObjects(const Example& example, const Layout& layout, std::span<const Entry> entries,
                           PendingChanges& pending, Change change) {
  bool matched = false;
  for (const auto step : objectSteps(example, layout)) {
    ObjectEditor editor({example, step}, layout, pending);
    if (editor.count() > entries.size()) return fail("it changed while it was read");
    const auto ofFrame = entries.first(editor.count());
    entries = entries.subspan(editor.count());
    if (std::ranges::none_of(ofFrame, [](const Entry& entry) { return static_cast<bool>(entry); })) continue;
    RL_TRY(std::invoke(change, editor, ofFrame));
    matched = true;
  }
  return matched;
}

struct ObjectPlace {
  std::optional<std::size_t> step;
  std::size_t index = 0;
};

Result<ObjectPlace> locateObject(const Example& example, const Layout& layout, std::size_t object) {
  std::size_t index = object;
  for (const auto step : objectSteps(example, layout)) {
    const std::size_t count = countObjects({example, step}, layout);
    if (index < count) return ObjectPlace{step, index};
    index -= count;
  }
  return fail("it has no box {}", object);
}

}  // namespace

std::size_t countObjectsUpTo(const Example& example, const Layout& layout, std::optional<std::size_t> last) {
  std::size_t count = 0;
  for (const auto step : objectSteps(example, layout))
    count += !last || step <= last ? countObjects({example, step}, layout) : 0;
  return count;
}

Result<bool> setObjectBoxes(const Example& example, const Layout& layout,
                            std::span<const std::optional<ExactBox>> boxes, PendingChanges& pending) {
  return changeObjects(example, layout, boxes, pending, &ObjectEditor::setBoxes);
}

Result<bool> removeObjects(const Record& record, const Layout& layout, std::span<const std::uint8_t> doomed,
                           PendingChanges& pending) {
  pending.setObjectIds(record.objectIds.without(doomed));
  return changeObjects(record.example, layout, doomed, pending, &ObjectEditor::remove);
}

Result<bool> setObjectClasses(const Example& example, const Layout& layout,
                              std::span<const std::optional<ClassTarget>> targets, PendingChanges& pending) {
  return changeObjects(example, layout, targets, pending, &ObjectEditor::setClasses);
}

Result<> setObjectValues(const Example& example, const Layout& layout, std::size_t object, const ObjectValues& values,
                         bool strictly, PendingChanges& pending) {
  RL_ASSIGN(const ObjectPlace place, locateObject(example, layout, object));
  const auto isWanted = [&](std::string_view key) { return std::ranges::count(values, key, &ObjectValue::key) > 0; };
  std::vector<ObjectSlices> lists = sliceObjectLists({example, place.step}, layout, isWanted);
  const FrameFeatures features{example, place.step};
  for (const ObjectValue& value : values) {
    // A ragged list in which no object has a value yet is empty, and so is not among those.
    const FeatureView* stored = features.find(value.key);
    const bool isRagged =
        value.key.find("/ragged_") != std::string::npos || isMeasuredList(features, layout, value.key);
    if (stored && stored->size() == 0 && isRagged) {
      std::erase_if(lists, [&](const ObjectSlices& each) { return each.key == value.key; });
      lists.push_back({value.key, emptyValues(kindOf(value.values)), {}, /*ragged=*/true});
      lists.back().bounds.resize(countObjects(features, layout) + 1);
    }
    const auto list = std::ranges::find(lists, value.key, &ObjectSlices::key);
    const auto sizeFits = [&] {
      const bool isAlone = list->bounds.size() == 2;
      return list->ragged || isAlone ||
             list->bounds[place.index + 1] - list->bounds[place.index] == sizeOf(value.values);
    };
    if (list == lists.end() || kindOf(list->values) != kindOf(value.values) || !sizeFits()) {
      if (strictly) return fail("\"{}\" has no place for such values of box {}", printable(value.key), object);
      continue;
    }
    visitList(list->values, [&]<typename List>(List& all) {
      const List& own = std::get<List>(value.values);
      const auto at = all.erase(all.begin() + list->bounds[place.index], all.begin() + list->bounds[place.index + 1]);
      all.insert(at, own.begin(), own.end());
    });
    pending.set(list->key, place.step, std::move(list->values));
  }
  return {};
}

Result<> addObject(const Record& record, const Layout& layout, const ExactBox& box,
                   const std::optional<ClassTarget>& target, std::size_t frame, std::optional<std::size_t> copyOf,
                   PendingChanges& pending) {
  const Example& example = record.example;
  ObjectPlace place;
  if (copyOf) {
    RL_ASSIGN(place, locateObject(example, layout, *copyOf));
  } else if (layout.frames) {
    place.step = objectStepOf(example, layout, frame);
    if (!place.step || frame >= frameCount(example, layout)) return fail("frame {} has no place for boxes", frame);
  }
  pending.setObjectIds(record.objectIds.withOneMore(countObjectsUpTo(example, layout, place.step),
                                                    countObjectsUpTo(example, layout, {})));
  ObjectEditor editor({example, place.step}, layout, pending);
  return editor.add(box, target, copyOf ? std::optional(place.index) : std::nullopt);
}

}  // namespace rl
