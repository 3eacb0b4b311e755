#pragma once

#include <QMenuBar>

#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// The keys of each menu, and those that the views handle themselves.
class KeysDialog : public FormDialog {
  Q_OBJECT

 public:
  KeysDialog(QWidget* parent, const QMenuBar& menus);
};

/// Messages too many or too long for a banner, as text that can be copied.
class DetailsDialog : public FormDialog {
  Q_OBJECT

 public:
  DetailsDialog(QWidget* parent, const QString& title, const QStringList& lines);
  /// A button that closes the dialog and then acts.
  void addChoice(const QString& text, const std::function<void()>& act);
};

}  // namespace rl::ui
