#include "ui/document/layout_edits.h"

#include "core/edit/ops/ops.h"

namespace rl::ui {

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

}  // namespace rl::ui
