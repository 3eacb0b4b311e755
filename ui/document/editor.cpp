#include "ui/document/editor.h"

namespace rl::ui {

void Editor::apply(Edit edit) {
  const Reach reach = edit.onlyRecord() && !edit.traits().renumbersObjects ? Reach::Known : Reach::Sweeping;
  apply(std::move(edit), reach);
}

void Editor::apply(Edit edit, Reach reach) {
  change(reach,
         [edit = std::move(edit), known = known()](Workspace& to, Job& job) { return to.apply(edit, known, job); });
}

void Editor::apply(MakeEdit makeEdit) {
  change(Reach::Sweeping, [makeEdit = std::move(makeEdit), known = known()](Workspace& to, Job& job) {
    return makeEdit(to.history()).and_then([&](Edit edit) { return to.apply(std::move(edit), known, job); });
  });
}

void Editor::undo() {
  change(Reach::Sweeping, [](Workspace& in, Job&) { return in.goTo(std::max(in.history().position(), 1UL) - 1); });
}

void Editor::redo() {
  change(Reach::Sweeping, [](Workspace& in, Job&) { return in.goTo(in.history().position() + 1); });
}

void Editor::goTo(std::size_t position) {
  change(Reach::Sweeping, [position](Workspace& in, Job&) { return in.goTo(position); });
}

void Editor::mark(RecordSet records, bool asReviewed) {
  change(Reach::Known, [=, records = std::move(records)](Workspace& in, Job&) { return in.mark(records, asReviewed); });
}

void Editor::setColour(std::string title, QColor colour) {
  const QRgb rgb = colour.rgb() & 0xffffffU;
  change(Reach::Sweeping, [rgb, title = std::move(title)](Workspace& in, Job&) { return in.setColour(title, rgb); });
}

void Editor::dismiss(Dismissal dismissal, bool dismissed) {
  change(Reach::Known, [=, what = std::move(dismissal)](Workspace& in, Job&) { return in.dismiss(what, dismissed); });
}

void Editor::keep(std::vector<Kept> answers, bool kept) {
  change(Reach::Known, [kept, answers = std::move(answers)](Workspace& in, Job&) { return in.keep(answers, kept); });
}

void Editor::listPredictions(Location path, bool listed) {
  change(Reach::Known,
         [listed, path = std::move(path)](Workspace& in, Job&) { return in.listPredictions(path, listed); });
}

void Editor::setAuditSettings(const AuditSettings& settings) {
  change(Reach::Known, [settings](Workspace& in, Job&) { return in.setAuditSettings(settings); });
}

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
