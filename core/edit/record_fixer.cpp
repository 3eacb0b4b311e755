#include "core/edit/record_fixer.h"

#include "core/audit/survey.h"
#include "core/edit/image_fixes.h"
#include "core/edit/object_editor.h"
#include "core/example/value_text.h"

namespace rl {
namespace {

/// By its exact name, or else the only one that differs in case and spacing.
const LabelClass* classOfText(const LabelMap& map, std::string_view text) {
  if (const LabelClass* exact = map.findName(text); exact || text.empty()) return exact;
  const std::string folded = foldedName(text);
  const LabelClass* match = nullptr;
  for (const LabelClass& each : map.classes()) {
    if (foldedName(each.name) != folded && foldedName(each.displayName) != folded) continue;
    if (match) return nullptr;
    match = &each;
  }
  return match;
}

std::optional<ClassTarget> fixedClass(const ClassRef& label, const LabelMap* map, Fix fix) {
  if (!map) return std::nullopt;
  const LabelClass* ofId = label.id ? map->findId(*label.id) : nullptr;
  if (fix == Fix::FollowId) return ofId ? std::optional(ClassTarget{ofId->id, ofId->title()}) : std::nullopt;
  const LabelClass* ofText = classOfText(*map, label.name);
  if (!ofText) return std::nullopt;
  const bool spelt = map->findName(label.name) == ofText;
  const bool ofName = foldedName(ofText->name) == foldedName(label.name);
  // Matching a name must not overrule an id that names another class: that is a mismatch, for the user to settle.
  return ClassTarget{fix == Fix::MatchName && ofId ? ofId->id : ofText->id, spelt    ? std::string(label.name)
                                                                            : ofName ? ofText->name
                                                                                     : ofText->title()};
}

ExactBox clipped(const ExactBox& box, double most) {
  constexpr double kRounding = 1e-6;
  const auto inside = [](double value) { return std::clamp(value, 0.0, 1.0); };
  const ExactBox cut{inside(box.xmin), inside(box.ymin), inside(box.xmax), inside(box.ymax)};
  const double excess = std::max({-box.xmin, -box.ymin, box.xmax - 1, box.ymax - 1});
  return excess <= most + kRounding && cut.width() > 0 && cut.height() > 0 ? cut : box;
}

ExactBox swapped(const ExactBox& box) {
  return {std::min(box.xmin, box.xmax), std::min(box.ymin, box.ymax), std::max(box.xmin, box.xmax),
          std::max(box.ymin, box.ymax)};
}

/// Whether deleting one of two objects of a frame loses nothing that a model could learn.
bool areCopies(const CheckedRecord& record, std::size_t first, std::size_t second) {
  const Object& earlier = record.objects()[first];
  const Object& later = record.objects()[second];
  const bool lacksId = record.classFaults[first] == Check::LabelZero || record.classFaults[second] == Check::LabelZero;
  if (earlier.box != later.box || (earlier.label.id != later.label.id && !lacksId)) return false;
  const Layout& layout = record.layout;
  const auto place = locateObject(record.record().example, layout, first);
  if (!place) return false;
  const FrameFeatures features{record.record().example, place->step};
  return std::ranges::all_of(std::array{Role::InstanceMasks, Role::KeypointX, Role::KeypointY}, [&](Role role) {
    const FeatureView* list = features.find(layout[role]);
    if (!list || list->size() == 0) return true;
    const std::size_t count = countObjects(features, layout);
    if (list->size() % count != 0) return false;
    const auto sameSlices = [&, each = list->size() / count](const auto& values) {
      const auto slice = [&](std::size_t index) { return std::span(values).subspan(index * each, each); };
      return std::ranges::equal(slice(place->index), slice(place->index + second - first));
    };
    std::vector<std::string_view> masks;
    std::vector<double> numbers;
    list->readBytes(masks);
    list->readNumbers(numbers);
    return list->isNumeric() ? sameSlices(numbers) : sameSlices(masks);
  });
}

/// Under one pixel at the very corner, it is more likely in fractions already.
bool looksLikeFractions(const Object& object) {
  const Box& box = object.box;
  return box.width() > 0 && box.height() > 0 && std::max(box.xmax, box.ymax) <= 1 && box != Box{0, 0, 1, 1};
}

}  // namespace

RecordFixer::RecordFixer(const Step& step, const Dataset& dataset)
    : step_(step),
      op_(std::get<op::FixFindings>(step.edit.op)),
      layout_(step.rules->layout),
      checked_(*step.rules, dataset, CheckedRecord::Words::Unwanted) {}

Result<bool> RecordFixer::fix(Record& record) {
  const bool byHand = step_.edit.records && step_.edit.records->size() == 1;
  bool matched = false;
  for (const auto& [check, records] : *step_.edit.resolved.found) {
    if (!records.contains(record.id)) continue;
    checked_.load(record);
    for (std::optional<Check>& fault : checked_.classFaults) fault = asAudited(fault);
    pending_.discard();
    const Result<bool> fixed = fix(record, check, op_.fix.value_or(infoOf(check).fixes.front()));
    if (!fixed && byHand) return fixed;
    if (fixed) pending_.commit(record.example);
    matched = matched || fixed.value_or(false);
  }
  if (byHand && !matched) return fail("this fix does not reach it, and would change nothing");
  return matched;
}

Result<bool> RecordFixer::fix(Record& record, Check check, Fix fix) {
  const auto drop = [&] { return !std::exchange(record.dropped, true); };
  switch (fix) {
    case Fix::Drop: return drop();
    case Fix::DropTrainingCopy: return checked_.dataset.shards[record.place.shard].split == "train" && drop();
    case Fix::KeepOne: return check == Check::BoxDuplicate ? fixBoxes(record, check, fix) : drop();
    case Fix::DropObject: return removeObjects(record, check, reportedObjects(check));
    case Fix::Cast: return castFeatures(record);
    case Fix::Divide: return divideBoxes(record);
    case Fix::Swap:
    case Fix::Clip:
    case Fix::ClipFurther:
    case Fix::FromXywh:
    case Fix::FromCentres:
    case Fix::ExchangeSides:
    case Fix::RotateBoxes: return fixBoxes(record, check, fix);
    case Fix::FollowText:
    case Fix::FollowId:
    case Fix::MatchName:
    case Fix::AddToMap: return fixClasses(record, check, fix);
    case Fix::ShiftIds: return shiftIds(record);
    case Fix::Renumber:
    case Fix::AddSuffix: return rename(record, fix);
    case Fix::WriteMap:
    case Fix::Merge: return false;  // the step's class plan does these
    default: return fixImage(fix, checked_, pending_).map([] { return true; });
  }
}

std::optional<Check> RecordFixer::asAudited(std::optional<Check> classFault) const {
  if (classFault != Check::LabelUnknown) return classFault;
  const RecordLabelMaps own = step_.before->labelMaps.forShard(checked_.record().place.shard);
  return own.objects || own.image ? classFault : Check::LabelMismatch;
}

Mask RecordFixer::reportedObjects(Check check) {
  checked_.run(check);
  Mask reported(checked_.objects().size());
  for (const Finding& finding : checked_.findings) {
    if (const auto object = finding.object(); object && op_.object.value_or(*object) == object) reported[*object] = 1;
  }
  return reported;
}

Result<bool> RecordFixer::removeObjects(Record& record, Check check, const Mask& doomed) {
  RL_ASSIGN(const bool removed, rl::removeObjects(record.example, layout_, doomed, pending_));
  for (std::size_t i = 0; i < doomed.size(); ++i) {
    const Object& object = checked_.objects()[i];
    if (doomed[i] != 0)
      record.removedByFixes.push_back(
          {record.id, i, infoOf(check).name, classTitle(object.label.id, object.label.name), object.box});
  }
  return removed;
}

Result<bool> RecordFixer::moveBoxes(Record& record, const Mask& chosen,
                                    const std::function<ExactBox(const ExactBox&)>& move) {
  bool moved = false;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const ExactBox before = checked_.objects()[i].box.as<double>();
    if (chosen[i] == 0 || !before.isFinite() || move(before) == before) continue;
    RL_ASSIGN(const ObjectPlace place, locateObject(record.example, layout_, i));
    const FrameFeatures features{record.example, place.step};
    const auto holdsFloats = [&](const std::string& key) { return features.find(key)->kind() == FeatureKind::Float; };
    if (layout_.boxUnits == BoxUnits::Fractions && !std::ranges::all_of(layout_.boxKeys, holdsFloats))
      return fail("its boxes are stored as whole numbers, which cannot hold fractions; cast them first");
    RL_TRY(ObjectEditor(features, layout_, pending_).setBox(place.index, move(before)));
    pending_.commit(record.example);  // an editor makes one change
    moved = true;
  }
  return moved;
}

Result<bool> RecordFixer::fixBoxes(Record& record, Check check, Fix fix) {
  Mask reported = reportedObjects(check);
  const Mask all(reported.size(), 1);
  switch (fix) {
    case Fix::Swap: return moveBoxes(record, reported, swapped);
    case Fix::Clip:
    case Fix::ClipFurther: {
      const double most = fix == Fix::Clip ? step_.rules->thresholds().clipShare : std::numeric_limits<double>::max();
      return moveBoxes(record, reported, [&](const ExactBox& box) { return clipped(box, most); });
    }
    case Fix::KeepOne:
      for (const Overlap& each : checked_.overlaps) {
        if (reported[each.later] != 0 && !areCopies(checked_, each.earlier, each.later)) reported[each.later] = 0;
      }
      return removeObjects(record, check, reported);
    case Fix::RotateBoxes: {
      RL_TRY(fixImage(fix, checked_, pending_));
      pending_.commit(record.example);  // boxes in pixels are written against the corrected size
      const auto turn = [&](const ExactBox& box) { return toStoredOrientation(box, checked_.header->orientation); };
      return moveBoxes(record, all, turn).map([](bool) { return true; });
    }
    default: {
      // A box that looks sound was written by the same mistake as its neighbours.
      const QSizeF size = checked_.imageSize;
      if (fix == Fix::ExchangeSides && size.isEmpty()) return fail("the size of its image is unknown");
      return moveBoxes(record, all,
                       [&](const ExactBox& box) { return convertBox(box, fix, size.width() / size.height()); });
    }
  }
}

Result<bool> RecordFixer::divideBoxes(Record& record) {
  if (!checked_.inPixels) return false;
  const QSizeF size = checked_.imageSize;
  const QSizeF stated = checked_.annotations().size;
  if (size.isEmpty()) return fail("the size of its image is unknown");
  if (!stated.isEmpty() && stated != size)
    return fail("the size that it states is not its image's, so it is unclear which to divide by");
  Mask inPixels;
  for (const Object& object : checked_.objects()) inPixels.push_back(looksLikeFractions(object) ? 0 : 1);
  divideKeypoints(record, size);
  return moveBoxes(record, inPixels, [&](const ExactBox& box) {
    return ExactBox{box.xmin / size.width(), box.ymin / size.height(), box.xmax / size.width(),
                    box.ymax / size.height()};
  });
}

void RecordFixer::divideKeypoints(const Record& record, QSizeF size) {
  for (const auto step : objectSteps(record.example, layout_)) {
    const auto read = [&](Role role) {
      FloatValues values;
      if (const FeatureView* list = FrameFeatures{record.example, step}.find(layout_[role]);
          list && list->kind() == FeatureKind::Float)
        list->readFloats(values);
      return values;
    };
    FloatValues xs = read(Role::KeypointX);
    FloatValues ys = read(Role::KeypointY);
    if (xs.size() != ys.size() || std::ranges::none_of(xs, [](float x) { return x > 2; })) continue;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      if (std::max(xs[i], ys[i]) <= 1) continue;
      xs[i] = static_cast<float>(xs[i] / size.width());
      ys[i] = static_cast<float>(ys[i] / size.height());
    }
    pending_.set(layout_[Role::KeypointX], step, std::move(xs));
    pending_.set(layout_[Role::KeypointY], step, std::move(ys));
  }
}

Result<bool> RecordFixer::fixClasses(Record& record, Check check, Fix fix) {
  const RecordLabelMaps maps =
      fix == Fix::AddToMap ? step_.after->labelMaps.forShard(record.place.shard) : checked_.labelMaps();
  const Mask reported = reportedObjects(check);
  std::vector<std::optional<ClassTarget>> targets(reported.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (reported[i] != 0) targets[i] = fixedClass(checked_.objects()[i].label, maps.objects, fix);
  }
  RL_ASSIGN(bool matched, setObjectClasses(record.example, layout_, targets, pending_));

  std::vector<ClassTarget> labels;
  bool relabels = false;
  for (const ClassRef& label : checked_.annotations().labels) {
    const bool faulty = !op_.object && checked_.judgesImageLabels() &&
                        asAudited(judgeClass(label, checked_.labelMaps().image, false, checked_.rules)) == check;
    const auto target = faulty ? fixedClass(label, maps.image, fix) : std::nullopt;
    labels.push_back(target.value_or(ClassTarget{label.id, std::string(label.name)}));
    relabels = relabels || target;
  }
  if (relabels) RL_TRY(setImageLabels(record.example, layout_, labels, pending_));
  return matched || relabels || fix == Fix::AddToMap;
}

bool RecordFixer::shiftIds(Record& record) {
  const auto shift = [&](const std::string& key, std::optional<std::size_t> step) {
    const FeatureView* ids = FrameFeatures{record.example, step}.find(key);
    if (!ids || !ids->isNumeric() || ids->size() == 0) return false;
    FeatureValues values = ids->values();
    std::vector<double> numbers;
    ids->readNumbers(numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] >= 0 && numbers[i] < 1e15) putNumber(values, i, numbers[i] + 1);
    }
    pending_.set(key, step, std::move(values));
    return true;
  };
  bool matched = false;
  for (const auto step : objectSteps(record.example, layout_))
    matched = shift(layout_[Role::ObjectId], step) || matched;
  for (const std::string& key : layout_.classIdLists) matched = shift(key, std::nullopt) || matched;
  return matched;
}

Result<bool> RecordFixer::castFeatures(Record& record) {
  Result<bool> outcome = false;
  for (const op::CastFeature& cast : step_.edit.resolved.casts) {
    const Result<bool> done = castFeature(record.example, cast.key, cast.to, pending_);
    done ? pending_.commit(record.example) : pending_.discard();
    if (outcome != true && done != false) outcome = done;
  }
  return outcome;
}

Result<bool> RecordFixer::rename(Record& record, Fix fix) {
  // The record's own number keeps new names apart without a table of them.
  if (fix == Fix::Renumber) {
    const std::string& key = checked_.rules.keys.sourceId;
    const FeatureView* stated = record.example.find(key);
    if (!stated) return false;
    const std::int64_t number = step_.edit.resolved.firstNumber + record.id.value;
    pending_.set(
        key, std::nullopt,
        stated->kind() == FeatureKind::Int64 ? FeatureValues(IntValues{number}) : BytesValues{std::to_string(number)});
    return true;
  }
  const std::string& key = layout_[Role::Filename];
  if (checked_.dataset.imagesAreFiles && key == layout_[Role::ImagePath])
    return fail("its filename leads to its image, and a suffix would break that");
  std::string name(checked_.annotations().filename);
  if (name.empty() || !record.example.find(key)) return false;
  name.insert(hasImageExtension(name) ? name.rfind('.') : name.size(), fmt::format("_{}", record.id.value));
  pending_.set(key, std::nullopt, BytesValues{std::move(name)});
  return true;
}

}  // namespace rl
