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
  OpenOptions start_;  // its label map and image folder follow their fields
  QPlainTextEdit* inputs_ = named(new QPlainTextEdit(qs(join(start_.inputs, "\n"))), "inputs");
  QComboBox* compression_ = makeChoice("compression", {tr("Detect"), tr("None"), "GZIP", "ZLIB"});
  QLineEdit* offsets_ = makeField("offsets", tr("Byte offsets"), tr("One for all files, or one for each"));
  QLineEdit* bufferSize_ = makeField("bufferSize", tr("Buffer size"), tr("262144 bytes"));
  QComboBox* layout_ = makeChoice("layout", {""});
};

}  // namespace rl::ui
