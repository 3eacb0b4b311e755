#pragma once

#include "core/edit/changes/class_lists.h"
#include "core/edit/step_applier.h"

namespace rl::op {

struct SetImageLabels {
  static constexpr std::string_view kName = "set-image-labels";
  std::vector<std::string> labels;

  OpFields fields() { return {{"labels", &labels, kRequired, Titles::GivenToImage}}; }
  std::string describe() const {
    return labels.empty() ? "Remove the image's labels" : "Label the image as " + inQuotes(join(labels, ", "));
  }
  static OpTraits traits(const Edit&) { return {}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const Layout& layout = applier.layoutOf(record);
    if (layout[Role::LabelId].empty() && layout[Role::LabelText].empty())
      return fail("this dataset's layout has no image labels");
    const ClassLists present({record.example, std::nullopt}, layout[Role::LabelId], layout[Role::LabelText]);
    RL_TRY(checkLabelSiblings(record.example, layout, present.size(), labels.size()));
    std::vector<ClassTarget> targets;
    for (const std::string& title : labels) targets.push_back(applier.targetOf(record, title, &RecordLabelMaps::image));
    return setImageLabels(record.example, layout, targets, applier.pending).map([] { return true; });
  }
};

}  // namespace rl::op
