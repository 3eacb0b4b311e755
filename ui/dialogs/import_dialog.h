#pragma once

#include <QCheckBox>
#include <QTimer>
#include <QTreeWidget>

#include "core/import/import.h"
#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// Takes an import's options. A dry run behind it counts the images and boxes, and shows what would be left out.
class ImportDialog : public FormDialog {
  Q_OBJECT

 public:
  ImportDialog(QWidget* parent, const ImportOptions& start);

  ImportOptions options() const;

 private:
  void addRows();
  QWidget* makeSourceRow();
  void invalidate();
  /// Suggests the format and an output folder.
  void lookAtSource();
  void rehearse();
  void show(const ImportReport& report);

  QLineEdit* source_;
  QComboBox* format_;
  QLineEdit* images_;
  QLineEdit* labelMap_;
  QCheckBox* masks_;
  QCheckBox* keepUnlabelled_;
  QCheckBox* statedSizes_;
  QCheckBox* skipDamaged_;
  QLineEdit* folder_;
  QSpinBox* shards_;
  QCheckBox* force_;
  QLabel* totals_;
  QTreeWidget* findings_;
  bool sourceIsNew_ = false;
  QString suggestedFolder_;
  QTimer pause_;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
