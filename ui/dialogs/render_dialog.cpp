#include "ui/dialogs/render_dialog.h"

namespace rl::ui {

RenderDialog::RenderDialog(QWidget* parent, const RecordList& list, const Location& folder)
    : FormDialog(parent, tr("Save Annotated Images"), tr("Save")),
      list_(list),
      scope_(makeChoice("scope", {tr("Selected records (%1)").arg(number(list.selection().size())),
                                  tr("All records shown (%1)").arg(number(static_cast<std::uint64_t>(list.size())))})),
      size_(makeSpinBox("size", 0, kLargestRenderSize, tr("Automatic"))) {
  folder_->setText(qs(folder.text()));
  size_->setSingleStep(160);
  form().addRow(tr("&Folder"), withBrowseButton(folder_, PathKind::Folder));
  form().addRow(tr("&Records"), scope_);
  form().addRow(tr("F&ormat"), form_);
  form().addRow(tr("&Longer side"), makeRow({size_, spring(1)}));
  resize(560, 0);
}

RenderOptions RenderDialog::options() const {
  return {pathFrom(folder_->text()), (scope_->currentIndex() == 0 ? list_.selection() : list_.records()).toVector(),
          size_->value(), form_->currentIndex() == 1};
}

}  // namespace rl::ui
