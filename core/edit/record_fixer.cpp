#include "core/edit/record_fixer.h"

#include "core/audit/survey.h"
#include "core/edit/box_fixes.h"
#include "core/edit/changes/record_changes.h"
#include "core/edit/image_fixes.h"
#include "core/example/value_text.h"

namespace rl {
namespace {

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

}  // namespace

RecordFixer::RecordFixer(const Step& step, const Dataset& dataset)
    : step_(step),
      op_(std::get<op::FixFindings>(step.edit.op)),
      layout_(step.rules->layout),
      checked_(*step.rules, dataset, CheckedRecord::Words::Unwanted) {}

Result<bool> RecordFixer::fix(Record& record) {
  const bool byHand = step_.edit.records && step_.edit.records->size() == 1;
  bool matched = false;
  sizeIsInDoubt_ = false;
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
    case Fix::KeepOne: return check == Check::BoxDuplicate ? removeTwins(record, fix) : drop();
    case Fix::DropObject:
      return check == Check::BoxDuplicate ? removeTwins(record, fix)
                                          : removeObjects(record, check, reportedObjects(check));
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
    case Fix::TakeImageSize:
      if (sizeIsInDoubt_) return false;  // its finding stays, for someone to look at the boxes
      [[fallthrough]];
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
  std::vector<std::optional<ExactBox>> boxes(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Object& object = checked_.objects()[i];
    const ExactBox before = object.box.as<double>();
    if (chosen[i] == 0 || !before.isFinite() || move(before) == before) continue;
    const FrameFeatures features{record.example,
                                 layout_.frames ? std::optional<std::size_t>(object.step) : std::nullopt};
    const auto holdsFloats = [&](const std::string& key) { return features.find(key)->kind() == FeatureKind::Float; };
    if (layout_.boxUnits == BoxUnits::Fractions && !std::ranges::all_of(layout_.boxKeys, holdsFloats))
      return fail("its boxes are stored as whole numbers, which cannot hold fractions; cast them first");
    boxes[i] = move(before);
  }
  return setObjectBoxes(record.example, layout_, boxes, pending_);
}

Result<bool> RecordFixer::removeTwins(Record& record, Fix fix) {
  RL_ASSIGN(const Mask twins, fix == Fix::KeepOne ? findExactTwins(checked_) : findNearTwins(checked_));
  Mask doomed = reportedObjects(Check::BoxDuplicate);
  for (std::size_t i = 0; i < doomed.size(); ++i) doomed[i] &= twins[i];
  return removeObjects(record, Check::BoxDuplicate, doomed);
}

Result<bool> RecordFixer::fixBoxes(Record& record, Check check, Fix fix) {
  const Mask reported = reportedObjects(check);
  const Mask all(reported.size(), 1);
  switch (fix) {
    case Fix::Swap: return moveBoxes(record, reported, swapped);
    case Fix::Clip:
    case Fix::ClipFurther: {
      const double most = fix == Fix::Clip ? step_.rules->thresholds().clipShare : std::numeric_limits<double>::max();
      return moveBoxes(record, reported, [&](const ExactBox& box) { return clipped(box, most); });
    }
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
  const Mask inPixels = findPixelBoxes(checked_);
  if (!(checked_.inPixels || checked_.rules.overridesUnits()) || std::ranges::count(inPixels, 1) == 0) return false;
  RL_ASSIGN(const DrawnSize drawn, findDrawnSize(checked_, inPixels));
  const QSizeF size = drawn.size;
  sizeIsInDoubt_ = !drawn.certain;
  for (const std::string& key : layout_.boxKeys) RL_TRY(castFeature(record.example, key, FeatureKind::Float, pending_));
  pending_.commit(record.example);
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

const LabelClass* RecordFixer::classOfText(const LabelMap& map, std::string_view text) {
  if (const LabelClass* exact = map.findName(text); exact || text.empty()) return exact;
  auto& classes = byFoldedName_[&map];
  if (classes.empty()) {
    for (const LabelClass& each : map.classes()) {
      for (const std::string* name : {&each.name, &each.displayName}) {
        const LabelClass*& known = classes.try_emplace(foldedName(*name), &each).first->second;
        if (known != &each) known = nullptr;
      }
    }
    classes[""] = nullptr;
  }
  const auto match = classes.find(foldedName(text));
  return match == classes.end() ? nullptr : match->second;
}

std::optional<ClassTarget> RecordFixer::fixedClass(const ClassRef& label, const LabelMap* map, Fix fix) {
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
    const std::int64_t number = step_.edit.resolved.firstNumber + step_.edit.numberOf(record.id).value;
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
