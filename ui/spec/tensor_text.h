#pragma once

#include <QPlainTextEdit>

#include "ui/spec/spec_words.h"

namespace rl::ui {

/// One feature's tensor for one record, or why there is none, as text that can be selected and copied.
class TensorText : public QPlainTextEdit {
  Q_OBJECT

 public:
  TensorText();

  /// `footnote` stands below the values.
  void setWords(TensorWords words, QString footnote = {});

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void write();

  TensorWords words_;
  QString footnote_;
};

}  // namespace rl::ui
