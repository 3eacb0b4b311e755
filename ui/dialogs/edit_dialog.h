#pragma once

#include <QTreeWidget>

#include "core/edit/preview.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/analysis.h"
#include "ui/document/editor.h"

namespace rl::ui {

/// An edit that has been resolved and tried, but not made.
struct Rehearsal {
  StepPtr step;
  EditPreview preview;

  bool changesAnything() const { return preview.matches > 0 || step->before != step->after; }
};

/// A dialog that makes one edit, and first shows the changes that it would make, before and after.
class EditDialog : public FormDialog {
  Q_OBJECT

 public:
  void accept() override;

 protected:
  EditDialog(QWidget* parent, const QString& title, const QString& confirm, const DatasetModel& data,
             const Analysis& analysis, Editor& editor);

  /// Tries it in the background, and then calls show(). It is the edit that confirming makes.
  void rehearse(Edit edit);
  virtual void show(const Rehearsal& rehearsal);
  virtual void showNoPreview(const QString& problem);
  virtual void recordClicked(RecordId /*record*/) {}

  const DatasetModel& data_;
  const Analysis& analysis_;
  QLabel* count_ = makeProgressLabel("count");

 private:
  Editor& editor_;
  std::optional<Edit> edit_;
  QTreeWidget* table_ = named(new QTreeWidget, "preview", tr("Before and after"));
  std::vector<RecordId> records_;  // of the first rows; any others are about label maps
};

}  // namespace rl::ui
