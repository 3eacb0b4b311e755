#include "core/edit/corrections.h"

#include "core/edit/ops/ops.h"
#include "core/vision/misplacement.h"

namespace rl {

std::vector<std::size_t> shardsSharingLayout(const RecordSource& source, std::size_t shard) {
  const Layouts& layouts = source.schema()->layouts;
  std::vector<std::size_t> shards;
  for (std::size_t other = 0; other < source.dataset().shards.size(); ++other) {
    if (layouts.indexOf(other) == layouts.indexOf(shard)) shards.push_back(other);
  }
  return shards;
}

Edit editOfLayout(const RecordSource& source, std::size_t shard, Layout layout) {
  const std::vector<std::size_t> shards = shardsSharingLayout(source, shard);
  if (shards.size() == source.dataset().shards.size()) return {op::SetLayout{std::move(layout)}};
  RecordSet records;
  for (const std::size_t each : shards) records.insert(source.dataset().index.recordsOfShard(each));
  return {op::SetLayout{std::move(layout)}, std::move(records)};
}

Edit editFor(const vision::Misplacement& misplacement, const RecordSource& source) {
  using Owner = vision::Misplacement::Owner;
  const auto inSplit = [&](Op mend) {
    return Edit{.op = std::move(mend), .where = Filter::parse("split = " + filterLiteral(misplacement.split)).value()};
  };
  const auto readAs = [&](BoxOrder order) {
    const std::vector<Shard>& shards = source.dataset().shards;
    const auto shard =
        static_cast<std::size_t>(std::ranges::find(shards, misplacement.split, &Shard::split) - shards.begin());
    Layout layout = source.schema()->layouts.forShard(shard);
    layout.boxOrder = order;
    return editOfLayout(source, shard, std::move(layout));
  };
  return std::visit(Overloaded{[&](BoxTurn turn) { return inSplit(op::TurnBoxes{std::string(kBoxTurnNames[turn])}); },
                               [&](Owner owner) {
                                 return inSplit(op::TakeObjects{std::string(
                                     owner == Owner::Next ? op::TakeObjects::kNext : op::TakeObjects::kPrevious)});
                               },
                               readAs},
                    misplacement.remedy);
}

}  // namespace rl
