#include "core/edit/ops/placement_ops.h"

#include "core/dataset/pass.h"
#include "core/edit/changes/taken_objects.h"
#include "core/edit/resolve.h"

namespace rl {
namespace {

/// Otherwise the objects would not mean the same in their new record.
bool areReadAlike(const Schema& schema, std::size_t shard, std::size_t other) {
  const LabelMap* ours = schema.labelMaps.forShard(shard).objects;
  const LabelMap* theirs = schema.labelMaps.forShard(other).objects;
  return ours == theirs && schema.layouts.forShard(shard) == schema.layouts.forShard(other);
}

}  // namespace

std::string op::TurnBoxes::describe() const {
  constexpr std::array kWords{"Exchange x and y of boxes", "Exchange x and y of boxes, in pixels",
                              "Flip boxes left to right", "Flip boxes top to bottom", "Flip boxes both ways"};
  return kWords[static_cast<std::size_t>(kBoxTurnNames.parse(how).value_or(BoxTurn()))];
}

Result<> op::TurnBoxes::validate(const Edit& /*edit*/) const {
  RL_TRY(kBoxTurnNames.parse(how));
  return {};
}

Result<bool> op::TurnBoxes::apply(Record& record, StepApplier& applier) const {
  RL_ASSIGN(const BoxTurn turn, kBoxTurnNames.parse(how));
  const Layout& layout = applier.layoutOf(record);
  const QSizeF size = turn == BoxTurn::TransposePixels ? imageSizeOf({record.example}, layout) : QSizeF(1, 1);
  if (size.isEmpty()) return fail("the size of its image is unknown");
  const Mask chosen = applier.chosenObjects(record);
  const std::vector<Object>& objects = applier.annotations.read(record.example, layout, {}).objects;
  std::vector<std::optional<ExactBox>> boxes(objects.size());
  for (std::size_t i = 0; i < std::min(objects.size(), chosen.size()); ++i) {
    if (chosen[i] != 0 && objects[i].box.isFinite())
      boxes[i] = turned(objects[i].box.as<double>(), turn, size.width() / size.height());
  }
  return setObjectBoxes(record.example, layout, boxes, applier.pending);
}

Result<> op::TakeObjects::validate(const Edit& /*edit*/) const {
  return from == kNext || from == kPrevious ? Result<>() : fail(R"("from" must be "next" or "previous")");
}

Result<> op::TakeObjects::resolve(Edit& edit, EditResolver& resolver) const {
  if (edit.resolved.taken) return {};
  RL_ASSIGN(const StepPtr draft, resolver.complete(edit));
  const auto gather = [&](ChunkRecords& records, std::vector<TakenObjects>& part) -> Result<> {
    StepApplier applier(*draft, resolver.dataset());
    while (const Record* record = records.next()) {
      if (!applier.admits(*record) || !applier.passesFilter(*record)) continue;
      if (records.layout.frames) return fail("objects cannot be moved between sequences");
      part.push_back(ownObjectsOf(*record, records.layout));
    }
    return {};
  };
  RL_ASSIGN(auto parts, mapChunks<std::vector<TakenObjects>>(*resolver.result(), {.stage = "Reading boxes"},
                                                             resolver.job(), gather));
  std::vector<TakenObjects> taken;
  for (std::vector<TakenObjects>& part : parts) std::ranges::move(part, std::back_inserter(taken));

  const auto shardOf = [&](const TakenObjects& each) {
    return resolver.dataset().index.place(each.record.first).shard;
  };
  if (from == kPrevious) std::ranges::reverse(taken);
  for (std::size_t i = 1; i < taken.size(); ++i) {
    if (shardOf(taken[i - 1]) != shardOf(taken[i]) &&
        !areReadAlike(*resolver.schema(), shardOf(taken[i - 1]), shardOf(taken[i])))
      return fail("objects cannot be moved between files with different layouts or label maps");
    std::swap(taken[i - 1].lists, taken[i].lists);
  }
  if (from == kPrevious) std::ranges::reverse(taken);
  edit.resolved.taken = std::move(taken);
  return {};
}

Result<bool> op::TakeObjects::apply(Record& record, StepApplier& applier) {
  const TakenObjects* own = findTaken(applier.step.edit, record.id);
  if (!own) return false;
  return takeObjects(record, applier.layoutOf(record), *own, applier.pending).map([] { return true; });
}

}  // namespace rl
