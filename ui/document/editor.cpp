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

void Editor::applyAll(std::function<Result<>(EditResolver&)> make) {
  change(Reach::Sweeping,
         [make = std::move(make), known = known()](Workspace& to, Job& job) { return to.applyAll(make, known, job); });
}

void Editor::undo() {
  change(Reach::UndoOrRedo, [](Workspace& in, Job&) { return in.goTo(std::max(in.history().position(), 1UL) - 1); });
}

void Editor::redo() {
  change(Reach::UndoOrRedo, [](Workspace& in, Job&) { return in.goTo(in.history().position() + 1); });
}

void Editor::goTo(std::size_t position) {
  change(Reach::UndoOrRedo, [position](Workspace& in, Job&) { return in.goTo(position); });
}

void Editor::mark(RecordSet records, bool asReviewed) {
  change(Reach::Known, [=, records = std::move(records)](Workspace& in, Job&) { return in.mark(records, asReviewed); });
}

void Editor::setColour(std::string title, QColor colour) {
  const QRgb rgb = colour.rgb() & 0xffffffU;
  change(Reach::Sweeping, [rgb, title = std::move(title)](Workspace& in, Job&) { return in.setColour(title, rgb); });
}

void Editor::setKey(std::string title, std::size_t key) {
  change(Reach::Sweeping,
         [key, title = std::move(title)](Workspace& in, Job&) { return in.placeClass(title, key - 1); });
}

void Editor::annotate(Annotating request) {
  change(Reach::Known, [request = std::move(request)](Workspace& in, Job&) -> Result<> {
    RL_ASSIGN(const NoteChange made, planNotes(request, *in.history().notes, *in.history().source));
    return in.changeNotes(made.gone, made.added);
  });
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

}  // namespace rl::ui
