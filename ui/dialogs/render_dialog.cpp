#include "ui/dialogs/dialogs.h"

namespace rl::ui {

void askHowToRender(QWidget* parent, const RecordList& list, const Location& folder,
                    const UseAnswer<RenderOptions>& use) {
  auto* dialog = new FormDialog(parent, tr("Save Annotated Images"), tr("Save"));
  QLineEdit* output = makeField("folder", tr("Output folder"));
  output->setText(qs(folder.text()));
  QComboBox* scope =
      makeChoice("scope", {tr("Selected records (%1)").arg(number(list.selection().size())),
                           tr("All records shown (%1)").arg(number(static_cast<std::uint64_t>(list.size())))});
  QComboBox* form = makeChoice("form", {tr("One JPEG per record"), tr("Contact sheets")});
  QSpinBox* size = makeSpinBox("size", 0, kLargestRenderSize, tr("Automatic"));
  size->setSingleStep(160);

  dialog->form().addRow(tr("&Folder"), withBrowseButton(output, chooseFolder));
  dialog->form().addRow(tr("&Records"), scope);
  dialog->form().addRow(tr("F&ormat"), form);
  dialog->form().addRow(tr("&Longer side"), makeRow({size, spring(1)}));
  dialog->resize(560, 0);
  dialog->ask([=, &list] {
    const RecordSet records = scope->currentIndex() == 0 ? list.selection() : list.records();
    use({pathFrom(output->text()), records.toVector(), size->value(), form->currentIndex() == 1});
  });
}

}  // namespace rl::ui
