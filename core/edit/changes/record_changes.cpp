#include "core/edit/changes/record_changes.h"

#include "core/example/value_text.h"
#include "core/layout/inference/known_layouts.h"

namespace rl {

Result<> putClass(FeatureValues& values, std::size_t index, const ClassTarget& target) {
  if (auto* texts = std::get_if<BytesValues>(&values)) {
    if (target.text) putValue(*texts, index, *target.text);
  } else if (!target.id) {
    return fail("the class \"{}\" has no id", printable(target.text.value_or("")));
  } else if (auto* ids = std::get_if<IntValues>(&values)) {
    putValue(*ids, index, *target.id);
  } else {
    putNumber(values, index, static_cast<double>(*target.id));
  }
  return {};
}

Result<> setImageLabels(const Example& example, const Layout& layout, std::span<const ClassTarget> labels,
                        PendingChanges& pending) {
  const FrameFeatures context{example, std::nullopt};
  const bool hasAny = context.find(layout[Role::LabelId]) || context.find(layout[Role::LabelText]);
  for (const auto& [role, usualKind] :
       {std::pair(Role::LabelId, FeatureKind::Int64), std::pair(Role::LabelText, FeatureKind::Bytes)}) {
    const FeatureView* present = context.find(layout[role]);
    if (layout[role].empty() || (hasAny && !present)) continue;
    FeatureValues values = emptyValues(present && present->kind() != FeatureKind::None ? present->kind() : usualKind);
    for (const ClassTarget& label : labels) RL_TRY(putClass(values, sizeOf(values), label));
    pending.set(layout[role], std::nullopt, std::move(values));
  }
  return {};
}

Result<> checkLabelSiblings(const Example& example, const Layout& layout, std::size_t before, std::size_t after) {
  const std::string& key = layout[Role::LabelId].empty() ? layout[Role::LabelText] : layout[Role::LabelId];
  const std::string folder = key.substr(0, key.rfind('/') + 1);
  if (before == after || !(folder.ends_with("class/") || folder.ends_with("label/"))) return {};
  for (const auto& [other, feature] : example.features()) {
    if (other.starts_with(folder) && !layout.uses(other) && feature.size() == before && before > 0) {
      return fail("\"{}\" has a value for each label, and cannot be kept in step; delete it first", printable(other));
    }
  }
  return {};
}

Result<> checkKey(const std::string& key) {
  if (key.empty()) return fail("a feature needs a key");
  if (!isUtf8(key)) return fail("the key \"{}\" is not UTF-8, and protobuf would refuse the record", printable(key));
  return {};
}

void noteImageName(Record& record, const Layout& layout, const std::string& key, FormerImageName::Change change) {
  FormerImageName& former = record.formerImageName;
  const FeatureView* name = key == layout[Role::ImagePath] ? record.example.find(key) : nullptr;
  if (!name || (!former.path.empty() && change == FormerImageName::Change::Rewritten)) return;
  if (former.path.empty()) former.path = name->firstBytes().value_or("");
  former.change = change;
}

void followCasts(Layout& layout, std::span<const FeatureCast> casts) {
  const KnownLayout* known = findKnownLayout(layout.name);
  for (const FeatureCast& cast : casts) {
    for (ObjectList& list : layout.objectLists) list.kind = list.key == cast.key ? cast.to : list.kind;
    const bool isText = cast.to == FeatureKind::Bytes;
    const Role role = isText ? Role::ObjectText : Role::ObjectId;
    const Role other = isText ? Role::ObjectId : Role::ObjectText;
    if (!known || known->layout[role] != cast.key || !layout[role].empty()) continue;
    layout[role] = cast.key;
    if (layout[other] == cast.key) layout[other] = known->layout[other];
  }
}

Result<bool> castFeature(const Example& example, const std::string& key, FeatureKind to, PendingChanges& pending) {
  bool matched = false;
  RL_TRY(forEachOccurrence(example, key, [&](const FeatureView& feature, std::optional<std::size_t> step) -> Result<> {
    if (feature.kind() == to) return {};
    auto cast = castValues(feature.values(), to);
    if (!cast)
      return failIn(fmt::format("\"{}\" cannot become {}", printable(key), kFeatureKindNames[to]), cast.error());
    pending.set(key, step, std::move(*cast));
    matched = true;
    return {};
  }));
  return matched;
}

}  // namespace rl
