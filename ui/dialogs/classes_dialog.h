#pragma once

#include <QTreeWidget>

#include "ui/dialogs/form_dialog.h"
#include "ui/document/document.h"

namespace rl::ui {

/// The class manager. Each change is an edit of its own, made at once and undone like any other.
class ClassesDialog : public FormDialog {
  Q_OBJECT

 public:
  ClassesDialog(QWidget* parent, Document& document);
  void select(const std::string& title);

 private:
  enum Column { Name, Id, Boxes, Records };

  const ClassCount* selected() const;
  void refill();
  void edited(QTreeWidgetItem* item, int column);
  void pickClass(QWidget* below, const std::function<Op(const std::string&)>& makeOp);
  void recolour();
  void renumberAll();
  void apply(Op op);

  Document& document_;
  std::vector<ClassCount> classes_;  // by id
  QTreeWidget* table_;
};

}  // namespace rl::ui
