#pragma once

#include <QFrame>
#include <QLineEdit>
#include <QListWidget>

#include "ui/document/class_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// A popup in which a class is found by typing, or a new one named. Deletes itself when closed.
class ClassPicker : public QFrame {
  Q_OBJECT

 public:
  /// A first digit picks the class with that key, unless the names of classes start with digits themselves.
  enum class Digits { AreKeys, AreText };

  /// `current` is the title to start on.
  ClassPicker(ClassList classes, Digits digits, const QString& current, QWidget* parent);
  void popUp(QPoint globalPosition);

 Q_SIGNALS:
  void picked(const std::string& title);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void refill();
  void pickCurrent();
  void pick(const std::string& title);

  ClassList classes_;
  bool takesKeys_;
  std::vector<std::string> offered_;  // a title for each row
  QLineEdit* field_ = named(new QLineEdit, {}, tr("Class"));
  QListWidget* list_ = named(new QListWidget, {}, tr("Classes"));
};

}  // namespace rl::ui
