#include "ui/dialogs/info_dialogs.h"

#include <QAction>
#include <QPlainTextEdit>

namespace rl::ui {

KeysDialog::KeysDialog(QWidget* parent, const QList<QAction*>& actions) : FormDialog(parent, tr("Keys"), {}) {
  QList<std::pair<QString, QString>> rows{{tr("Enter"), tr("Open the record")},
                                          {tr("Tab"), tr("Next box")},
                                          {tr("1 – 9"), tr("Give the nth class")},
                                          {tr("Arrows"), tr("Nudge the box; Shift for 10 px")},
                                          {tr("PgUp / PgDn"), tr("Previous, next frame or slice")},
                                          {tr("Click again"), tr("The box underneath")},
                                          {tr("Ctrl+drag"), tr("Pan")},
                                          {tr("Ctrl+wheel"), tr("Resize thumbnails")}};
  for (const QAction* action : actions) {
    if (!action->shortcut().isEmpty() && !action->text().isEmpty())
      rows.append({action->shortcut().toString(QKeySequence::NativeText), action->iconText().remove("…")});
  }
  constexpr int kColumns = 3;
  const auto perColumn = static_cast<int>((rows.size() + kColumns - 1) / kColumns);
  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(10);
  for (int i = 0; i < rows.size(); ++i) {
    const int column = i / perColumn * 3;
    grid->addWidget(makeLabel(rows[i].first, "key"), i % perColumn, column, Qt::AlignRight);
    grid->addWidget(makeLabel(rows[i].second), i % perColumn, column + 1);
    if (column > 0) grid->setColumnMinimumWidth(column - 1, 14);
  }
  body().addLayout(grid);
}

DetailsDialog::DetailsDialog(QWidget* parent, const QString& title, const QStringList& lines)
    : FormDialog(parent, title, {}) {
  auto* text = new QPlainTextEdit(lines.join("\n\n"));
  text->setReadOnly(true);
  text->setAccessibleName(title);
  body().addWidget(text);
  resize(760, 420);
}

void DetailsDialog::addChoice(const QString& text, const std::function<void()>& act) {
  connect(addSideButton(text), &QPushButton::clicked, this, [this, act] {
    reject();
    act();
  });
}

}  // namespace rl::ui
