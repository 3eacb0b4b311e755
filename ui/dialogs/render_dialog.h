#pragma once

#include "core/report/render.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// Takes the options for saving records as pictures.
class RenderDialog : public FormDialog {
  Q_OBJECT

 public:
  RenderDialog(QWidget* parent, const RecordList& list, const Location& folder);

  RenderOptions options() const;

 private:
  const RecordList& list_;
  QLineEdit* folder_ = makeField("folder", tr("Output folder"));
  QComboBox* scope_;
  QComboBox* form_ = makeChoice("form", {tr("One JPEG per record"), tr("Contact sheets")});
  QSpinBox* size_;
};

}  // namespace rl::ui
