#pragma once

#include "ui/dialogs/form_dialog.h"
#include "ui/document/analysis.h"
#include "ui/document/editor.h"

namespace rl::ui {

/// The class manager. Each change is an edit of its own, made at once and undone like any other.
class ClassesDialog : public FormDialog {
  Q_OBJECT

 public:
  ClassesDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor);
  void select(const std::string& title);

 private:
  enum Column { Name, Id, Boxes, Records };

  const ClassCount* selected() const;
  void refill();
  void edited(QTreeWidgetItem* item, int column);
  void pickClass(const QString& button, const std::function<Op(const std::string&)>& makeOp);
  void recolour();
  void renumberAll();
  void apply(Op op);

  const DatasetModel& data_;
  const Analysis& analysis_;
  Editor& editor_;
  std::vector<ClassCount> classes_;  // by id
  QTreeWidget* table_ = named(new QTreeWidget, "classes", tr("Classes"));
};

}  // namespace rl::ui
