#pragma once

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>
#include <QTreeWidget>

#include "core/dataset/dataset.h"
#include "ui/document/task.h"
#include "ui/theme/choosers.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The frame of our dialogs: a form, a body below it, a line for problems, and buttons. Deletes itself when closed.
class FormDialog : public QDialog {
  Q_OBJECT

 public:
  /// Without `confirm` there is only a Close button.
  FormDialog(QWidget* parent, const QString& title, const QString& confirm,
             Task::Priority priority = Task::Priority::Normal);

  /// Opens the dialog, and calls `confirmed` if it is accepted.
  void ask(const std::function<void()>& confirmed);

  QFormLayout& form() const { return *form_; }
  QBoxLayout& body() const { return *body_; }
  NoteLabel& note() const { return *note_; }
  QPushButton& confirmButton() const { return *confirm_; }
  QPushButton* addSideButton(const QString& text, const std::function<void()>& onClick);
  /// Enables the main button if `outcome` is a value; else says why not, unless `quietly`.
  template <typename T>
  void allowIf(const Result<T>& outcome, bool quietly = false, Severity severity = Severity::Error) {
    confirm_->setEnabled(outcome.has_value());
    note_->say(severity, outcome || quietly ? QString() : sentence(outcome.error()));
  }

  /// Calls `slot` now, and whenever the user changes any field, box or choice that the dialog holds by now.
  void nowAndOnChange(const std::function<void()>& slot);

  /// Controls that show `value` and keep it up to date. It must be a member of the dialog.
  QCheckBox* checkFor(bool& value, const QString& objectName, const QString& text, const QString& tip = {});
  QLineEdit* fieldFor(Location& value, const QString& objectName, const QString& title,
                      const QString& placeholder = {});

  /// While the task is busy, the label says how far it has come.
  QLabel* makeProgressLabel(const QString& objectName);

 protected:
  Task task_;  ///< for previews. A failure that is left to it is shown in note()

 private:
  QFormLayout* form_ = new QFormLayout;
  QBoxLayout* body_ = vbox({});
  NoteLabel* note_ = named(new NoteLabel, "note");
  QDialogButtonBox* buttons_ = new QDialogButtonBox;
  QPushButton* confirm_ = nullptr;
};

using ChoosePath = void(QWidget*, const PathQuestion&, const UsePath&);
/// Fills `field` from one of the file choosers. `kind` is as in PathQuestion.
QPushButton* makeBrowseButton(const QString& text, QLineEdit* field, ChoosePath* choose, const QString& kind = {});
QWidget* withBrowseButton(QLineEdit* field, ChoosePath* choose);

void showRows(QFormLayout& form, std::initializer_list<QWidget*> fields, bool visible);
QComboBox* makeChoice(const QString& objectName, const QStringList& items);
QSpinBox* makeSpinBox(const QString& objectName, int least, int most, const QString& textForLeast = {});

/// Widgets side by side. The first takes the focus.
QWidget* makeRow(std::initializer_list<BoxItem> widgets);

/// What an import or an export would write: a name in each row, and a count at its right.
class OutputList : public QTreeWidget {
 public:
  static constexpr std::size_t kMostListed = 200;

  OutputList(const QString& objectName, const QString& accessibleName);
  QTreeWidgetItem* add(const QString& text, const QString& detail = {});
};

/// A choice among feature keys, into which another can be typed. Keys that are not text survive being chosen.
class KeyChoice : public QComboBox {
 public:
  KeyChoice(const QString& objectName, const std::vector<std::string>& keys);
  std::string key() const;
  void setKey(const std::string& key);

 private:
  std::vector<std::string> keys_;
};

}  // namespace rl::ui
