#pragma once

#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// Finds a record by its number, or by a byte offset such as TensorFlow's DataLossError names.
class GoToDialog : public FormDialog {
  Q_OBJECT

 public:
  GoToDialog(QWidget* parent, DatasetPtr dataset, std::size_t currentShard);

  Result<RecordId> record() const;

 private:
  DatasetPtr dataset_;
  QComboBox* kind_ = makeChoice("kind", {tr("Record number"), tr("Byte offset")});
  QComboBox* file_ = makeChoice("file", {});
  QLineEdit* number_ = makeField("number", tr("Number"));
};

}  // namespace rl::ui
