#include "core/report/record_changes.h"

#include <bit>

#include "core/example/compare.h"
#include "core/predictions/pixel_box.h"

namespace rl {
namespace {

std::string summaryOf(const FeatureValues& values) {
  std::string storage;
  return sizeOf(values) == 0 ? "nothing" : summarizeValues(FeatureView::encode(values, storage), 4);
}

/// Bit for bit, so that NaN equals itself.
bool areSameValues(const FeatureValues& a, const FeatureValues& b) {
  const auto* ours = std::get_if<FloatValues>(&a);
  const auto* theirs = std::get_if<FloatValues>(&b);
  const auto bitsOf = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  return ours && theirs ? std::ranges::equal(*ours, *theirs, {}, bitsOf, bitsOf) : a == b;
}

std::string shownTitle(const std::string& title) {
  return title.empty() ? "no class" : printable(title, 80);
}

std::string describeMove(const Box& before, const Box& after, QSizeF size) {
  if (!before.isFinite() || !after.isFinite()) return "given other corners";
  const QSizeF unit = size.isEmpty() ? QSizeF(100, 100) : size;
  const ExactBox was = before.as<double>().times(unit);
  const ExactBox is = after.as<double>().times(unit);
  const auto shown = [](double length) {
    return fmt::format("{:g}", length >= 1 ? std::round(length) : std::round(length * 100) / 100);
  };
  const char* name = size.isEmpty() ? "% of the image" : " px";
  constexpr double kRounding = 0.01;
  if (std::abs(was.width() - is.width()) < kRounding && std::abs(was.height() - is.height()) < kRounding)
    return fmt::format("moved {}{}", shown(std::hypot(is.xmin - was.xmin, is.ymin - was.ymin)), name);
  return fmt::format("resized by {}{}",
                     shown(std::max({std::abs(is.xmin - was.xmin), std::abs(is.ymin - was.ymin),
                                     std::abs(is.xmax - was.xmax), std::abs(is.ymax - was.ymax)})),
                     name);
}

std::string describeValues(const ObjectVersion& before, const ObjectVersion& after, const Layout& layout) {
  std::vector<std::string> parts;
  for (const auto& [key, values] : changedValues(before, after, layout)) {
    const FeatureValues& old = std::ranges::find(before.values, key, &ObjectValue::key)->values;
    const std::string words =
        key == layout[Role::KeypointX] || key == layout[Role::KeypointY] ? "keypoints moved"
        : key == layout[Role::InstanceMasks]
            ? "another mask"
            : fmt::format("{} {} to {}", printable(attributeName(key)), summaryOf(old), summaryOf(values));
    if (std::ranges::count(parts, words) == 0) parts.push_back(words);
  }
  return join(parts, ", ");
}

/// Nothing if they cannot be one object.
std::optional<double> likenessOfObjects(const ObjectVersion& before, const ObjectVersion& after) {
  const Box was = before.box.ordered();
  const Box is = after.box.ordered();
  const double overlap = areSameBox(was, is) ? 1 : was.isFinite() && is.isFinite() ? iouOf(was, is) : 0;
  const bool sameClass = before.title == after.title;
  const bool sameSize = areSameBox({0, 0, was.width(), was.height()}, {0, 0, is.width(), is.height()});
  if (overlap < (sameClass ? 0.2 : 0.5) && !(sameClass && sameSize)) return std::nullopt;
  return overlap + (sameClass ? 0.1 : 0) + (sameSize ? 0.5 : 0);
}

void addObjectChanges(const RecordVersion& before, const RecordVersion& after, std::vector<Change>& changes) {
  using enum Change::Kind;
  const auto partners = matchObjects(before.objects, after.objects);
  std::vector<bool> isOld(after.objects.size());
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (!partners[i]) {
      changes.push_back({Delete, i});
      continue;
    }
    isOld[*partners[i]] = true;
    const ObjectVersion& was = before.objects[i];
    const ObjectVersion& is = after.objects[*partners[i]];
    if (was.title != is.title) changes.push_back({Relabel, i, partners[i]});
    if (!areSameBox(was.box, is.box)) changes.push_back({Move, i, partners[i]});
    if (!changedValues(was, is, *before.layout).empty()) changes.push_back({Values, i, partners[i]});
  }
  for (std::size_t i = 0; i < isOld.size(); ++i) {
    if (!isOld[i]) changes.push_back({Add, std::nullopt, i});
  }
}

void addFeatureChanges(const RecordVersion& before, const RecordVersion& after, std::vector<Change>& changes) {
  for (const auto& [key, values] : before.features) {
    const auto now = after.features.find(key);
    if (now == after.features.end() || !areSameValues(values, now->second))
      changes.push_back({.kind = Change::Kind::Feature, .key = key});
  }
  for (const auto& [key, values] : after.features) {
    if (!before.features.contains(key)) changes.push_back({.kind = Change::Kind::Feature, .key = key});
  }
}

}  // namespace

RecordVersion::RecordVersion(const Record& record, const RecordSource& source)
    : layout(&source.layoutOf(record)), dropped(record.dropped), split(record.splitIn(source.dataset())) {
  AnnotationReader reader;
  const Annotations& found = reader.read(record.example, *layout, source.contextOf(record).labelMaps);
  filename = found.filename;
  size = imageSizeOf(frameOf(record.example, *layout, 0), *layout);
  std::vector<ObjectValues> values = readObjectValues(record.example, *layout);
  values.resize(found.objects.size());
  for (const Object& object : found.objects)
    objects.push_back(
        {object.box, classTitle(object.label.id, object.label.name), object.step, std::move(values[objects.size()])});
  for (const ClassRef& label : found.labels) labels.push_back(classTitle(label.id, label.name));
  for (const auto& [key, feature] : record.example.features()) {
    constexpr std::array kHeldAbove{Role::Filename, Role::LabelId, Role::LabelText, Role::ObjectCount};
    const bool ofObjects = layout->isPerObject(key) || isMeasuredList({record.example}, *layout, key);
    if (!ofObjects && std::ranges::none_of(kHeldAbove, [&, key = key](Role role) { return (*layout)[role] == key; }))
      features.emplace(key, feature.values());
  }
}

bool areSameBox(const Box& a, const Box& b) {
  const auto isNear = [](float ours, float theirs) {
    constexpr float kRounding = 1e-6F;
    return ours == theirs || std::abs(ours - theirs) <= kRounding || (std::isnan(ours) && std::isnan(theirs));
  };
  return isNear(a.xmin, b.xmin) && isNear(a.ymin, b.ymin) && isNear(a.xmax, b.xmax) && isNear(a.ymax, b.ymax);
}

ObjectValues changedValues(const ObjectVersion& before, const ObjectVersion& after, const Layout& layout) {
  ObjectValues changed;
  for (const ObjectValue& value : after.values) {
    const auto old = std::ranges::find(before.values, value.key, &ObjectValue::key);
    const bool followsBox = value.key == layout[Role::ObjectArea] && !areSameBox(before.box, after.box);
    if (old != before.values.end() && !followsBox && !areSameValues(old->values, value.values))
      changed.push_back(value);
  }
  return changed;
}

std::vector<std::optional<std::size_t>> matchObjects(std::span<const ObjectVersion> before,
                                                     std::span<const ObjectVersion> after) {
  std::vector<std::optional<std::size_t>> partners(before.size());
  std::vector<bool> taken(after.size());
  // Most are untouched and in order, so that few are left to be compared with each other.
  for (std::size_t i = 0, next = 0; i < before.size() && !after.empty(); ++i) {
    for (std::size_t step = 0; step < after.size() && !partners[i]; ++step) {
      const std::size_t j = (next + step) % after.size();
      if (taken[j] || !areSameBox(before[i].box, after[j].box) || before[i].title != after[j].title ||
          before[i].frame != after[j].frame)
        continue;
      partners[i] = j;
      taken[j] = true;
      next = j + 1;
    }
  }
  std::vector<std::tuple<double, std::size_t, std::size_t>> candidates;
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (std::size_t j = 0; j < after.size() && !partners[i]; ++j) {
      if (taken[j] || before[i].frame != after[j].frame) continue;
      if (const auto likeness = likenessOfObjects(before[i], after[j])) candidates.emplace_back(-*likeness, i, j);
    }
  }
  std::ranges::sort(candidates);
  for (const auto& [rank, i, j] : candidates) {
    if (partners[i] || taken[j]) continue;
    partners[i] = j;
    taken[j] = true;
  }
  return partners;
}

std::vector<Change> changesBetween(const RecordVersion& before, const RecordVersion& after) {
  using enum Change::Kind;
  if (after.dropped) return before.dropped ? std::vector<Change>() : std::vector<Change>{{Drop}};
  std::vector<Change> changes;
  if (before.dropped) changes.push_back({Restore});
  addObjectChanges(before, after, changes);
  if (before.labels != after.labels) changes.push_back({ImageLabels});
  if (before.filename != after.filename && !after.filename.empty()) changes.push_back({Filename});
  if (before.split != after.split && !after.split.empty()) changes.push_back({Split});
  if ((*before.layout)[Role::Image] == (*after.layout)[Role::Image] && before.layout->boxKeys == after.layout->boxKeys)
    addFeatureChanges(before, after, changes);
  return changes;
}

std::string describe(const Change& change, const RecordVersion& before, const RecordVersion& after,
                     std::optional<std::size_t> number) {
  const std::string box = fmt::format("box {}", number.value_or(change.before.value_or(0)));
  const auto was = [&]() -> const ObjectVersion& { return before.objects[*change.before]; };
  const auto is = [&]() -> const ObjectVersion& { return after.objects[*change.after]; };
  const auto labelsOf = [](const RecordVersion& version) { return shownTitle(join(version.labels, ", ")); };
  const auto featureOf = [&](const RecordVersion& version) {
    const auto found = version.features.find(change.key);
    return found == version.features.end() ? "absent" : summaryOf(found->second);
  };
  switch (change.kind) {
    using enum Change::Kind;
    case Relabel: return fmt::format("{}: {} to {}", box, shownTitle(was().title), shownTitle(is().title));
    case Move: return fmt::format("{}: {}", box, describeMove(was().box, is().box, before.size));
    case Values: return fmt::format("{}: {}", box, describeValues(was(), is(), *before.layout));
    case Delete: return fmt::format("{}: {} deleted", box, shownTitle(was().title));
    case Add: return "new box: " + shownTitle(is().title);
    case ImageLabels: return fmt::format("image label: {} to {}", labelsOf(before), labelsOf(after));
    case Filename: return "renamed to " + printable(after.filename);
    case Split: return "moved to the split " + printable(after.split);
    case Drop: return "record dropped";
    case Restore: return "record restored";
    case Feature: break;
  }
  return fmt::format("{}: {} to {}", printable(change.key), featureOf(before), featureOf(after));
}

}  // namespace rl
