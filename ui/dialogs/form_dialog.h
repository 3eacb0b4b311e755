#pragma once

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>

#include "core/dataset/dataset.h"
#include "ui/document/worker.h"
#include "ui/theme/choosers.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The frame of our dialogs: a form, a body below it, a line for problems, and buttons. Deletes itself when closed.
class FormDialog : public QDialog {
  Q_OBJECT

 protected:
  /// Without `confirm` there is only a Close button.
  FormDialog(QWidget* parent, const QString& title, const QString& confirm);

  QFormLayout& form() const { return *form_; }
  QVBoxLayout& body() const { return *body_; }
  NoteLabel& note() const { return *note_; }
  QPushButton& confirmButton() const { return *confirm_; }
  QPushButton* addSideButton(const QString& text);

  /// Calls `slot` whenever the user changes any field, box or choice that the dialog holds by now.
  void onAnyChange(const std::function<void()>& slot);

  /// While `worker` is busy, `label` says how far it has come.
  void followProgress(const Worker& worker, QLabel* label);

  enum class PathKind { File, Folder };
  /// The field with a button beside it that browses.
  QWidget* withBrowseButton(QLineEdit* field, PathKind kind);

 private:
  QFormLayout* form_;
  QVBoxLayout* body_;
  NoteLabel* note_;
  QDialogButtonBox* buttons_;
  QPushButton* confirm_ = nullptr;
};

QComboBox* makeChoice(const QString& objectName, const QStringList& items);
QSpinBox* makeSpinBox(const QString& objectName, int least, int most, const QString& textForLeast = {});
enum class Stretch { First, Last, None };
/// Widgets side by side. The first takes the focus.
QWidget* makeRow(std::initializer_list<QWidget*> widgets, Stretch stretch = Stretch::Last);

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
