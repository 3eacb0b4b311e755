#include "ui/spec/tensor_text.h"

#include <QTextCursor>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

TensorText::TensorText() {
  named(this, "tensorText", tr("The tensor for the current record"));
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setTabChangesFocus(true);
}

void TensorText::setWords(TensorWords words, QString footnote) {
  words_ = std::move(words);
  footnote_ = std::move(footnote);
  write();
}

void TensorText::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) write();
}

void TensorText::write() {
  clear();
  QTextCursor cursor(document());
  const auto add = [&](const QString& text, const QFont& font, const QColor& colour) {
    QTextCharFormat format;
    format.setFont(font);
    format.setForeground(colour);
    cursor.insertText(text, format);
  };
  const auto startLine = [&] {
    if (!cursor.atStart()) cursor.insertBlock();
  };
  if (!words_.error.isEmpty()) add(severityMark(Severity::Error) + "  " + words_.error, font(), colours().error);
  if (!words_.warning.isEmpty())
    add(severityMark(Severity::Warning) + "  " + words_.warning, font(), colours().warning);
  for (const TensorWords::Part& part : words_.parts) {
    startLine();
    if (!part.title.isEmpty()) add(part.title + (part.text.contains('\n') ? "\n" : "  "), font(), colours().muted);
    add(part.text, monoFont(), colours().text);
  }
  if (!footnote_.isEmpty()) {
    if (!cursor.atStart()) add("\n\n", sizedFont(5), colours().muted);
    add(footnote_, font(), colours().muted);
  }
  moveCursor(QTextCursor::Start);
}

}  // namespace rl::ui
