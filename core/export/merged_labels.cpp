#include "core/export/merged_labels.h"

#include <algorithm>
#include <set>

#include "core/edit/ops/ops.h"

namespace rl {
namespace {

std::optional<std::string> findConflict(const LabelMap& a, const LabelMap& b) {
  const std::string first = displayPath(a.file().path);
  const std::string second = displayPath(b.file().path);
  for (const LabelClass& ours : a.classes()) {
    if (const LabelClass* theirs = b.findId(ours.id);
        theirs && theirs->name != ours.name && theirs->title() != ours.title()) {
      return fmt::format("id {} is \"{}\" in {} but \"{}\" in {}", ours.id, printable(ours.title()), first,
                         printable(theirs->title()), second);
    }
    if (const LabelClass* theirs = b.findName(ours.title()); theirs && theirs->id != a.findName(ours.title())->id) {
      return fmt::format("\"{}\" has id {} in {} but {} in {}", printable(ours.title()), ours.id, first, theirs->id,
                         second);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> findLabelMapConflict(const LabelMaps& maps, bool mustBeOne) {
  for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
    const std::set<std::size_t> used = maps.usedAs(role);
    for (const std::size_t first : used) {
      for (const std::size_t second : std::ranges::subrange(used.upper_bound(first), used.end())) {
        const LabelMap& a = *maps.maps[first];
        const LabelMap& b = *maps.maps[second];
        if (auto conflict = findConflict(a, b)) return conflict;
        if (mustBeOne && !std::ranges::is_permutation(a.classes(), b.classes(), {}, &LabelClass::id, &LabelClass::id)) {
          return fmt::format("{} and {} list different classes", displayPath(a.file().path),
                             displayPath(b.file().path));
        }
      }
    }
  }
  return std::nullopt;
}

Result<> settleLabelMaps(Export& run, bool mustBeOne) {
  const auto conflict = findLabelMapConflict(run.source->schema()->labelMaps, mustBeOne);
  if (conflict && !run.options.mergeLabels)
    return fail({.code = ErrorCode::LabelMapsDisagree, .remedy = Remedy::MergeLabels}, "the label maps disagree: {}",
                *conflict);
  const std::vector<LabelMaps::Use>& uses = run.source->schema()->labelMaps.useByShard;
  if (!run.options.mergeLabels || std::ranges::count(uses, uses.front()) == std::ssize(uses)) return {};

  RL_ASSIGN(const StepPtr step, run.addStep({op::MergeLabels()}));
  const std::vector<LabelMapPtr>& maps = step->before->labelMaps.maps;
  for (std::size_t map = 0; map < maps.size(); ++map) {
    for (const auto& [id, target] : step->classes.rewrites[map].byIdWithoutText) {
      if (target.id != id)
        run.report.mergedClasses.push_back({maps[map]->file().path, maps[map]->findId(id)->title(), id, *target.id});
    }
  }
  return {};
}

}  // namespace rl
