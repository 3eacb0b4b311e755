#pragma once

#include <QPlainTextEdit>

#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// Every way of opening that the command line has.
class OpenDialog : public FormDialog {
  Q_OBJECT

 public:
  OpenDialog(QWidget* parent, const OpenOptions& start);

  Result<OpenOptions> options() const;

 private:
  QPlainTextEdit* inputs_;
  QComboBox* compression_;
  QLineEdit* offsets_;
  QLineEdit* bufferSize_;
  QLineEdit* labelMap_;
  QComboBox* layout_;
  QLineEdit* images_;
};

}  // namespace rl::ui
