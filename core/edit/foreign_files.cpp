#include "core/edit/foreign_files.h"

#include <algorithm>

#include "core/dataset/schema.h"
#include "core/edit/class_plan.h"
#include "core/edit/renumbering.h"

namespace rl {
namespace {

bool goesByLayout(const Edit& edit, const Layout& layout) {
  if (asksThroughLayout(edit.where)) return true;
  if (const auto* replace = std::get_if<op::RegexReplace>(&edit.op)) return renamesClasses(*replace, layout);
  return !isAnyOf<op::SetFeature, op::SetTensorValue, op::RenameFeature, op::DeleteFeature, op::CastFeature,
                  op::DropRecords, op::RestoreRecords, op::SetLayout>(edit.op);
}

}  // namespace

bool asksThroughLayout(const Filter& filter) {
  constexpr std::array kOthers{Field::File,   Field::Split,   Field::Bytes,     Field::Record, Field::Reviewed,
                               Field::Edited, Field::Dropped, Field::FailsSpec, Field::Feature};
  return std::ranges::any_of(filter.terms(),
                             [&](const FilterNode* term) { return std::ranges::count(kOthers, term->field) == 0; });
}

std::optional<std::string> spareForeignFiles(Edit& edit, const Layout& layout, const Dataset& dataset) {
  if (!dataset.mixesLayouts() || !goesByLayout(edit, layout)) return std::nullopt;
  const Scope all(dataset);
  RecordSet readable = all.records();
  std::vector<std::string> spared;
  for (const std::size_t shard : filesOfOtherLayouts(dataset, layout)) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    if (edit.reachesAnyOf(records)) spared.push_back(displayPath(dataset.shards[shard].name));
    readable.erase(RecordSet(records));
  }
  if (spared.empty()) return std::nullopt;
  if (!edit.scope) edit.scope = std::make_shared<Scope>(all);
  edit = Renumbering(readable)(std::move(edit));
  return fmt::format("the edit does not reach {}, where the features have other keys; open that by itself to edit it",
                     printable(join(spared, ", "), 400));
}

}  // namespace rl
