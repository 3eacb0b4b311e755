#pragma once

#include <QCheckBox>
#include <QTimer>
#include <QTreeWidget>

#include "core/formats/format.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// Sums up the changes and takes an export's options. A dry run behind it lists the files, and finds problems early.
class ExportDialog : public FormDialog {
  Q_OBJECT

 public:
  ExportDialog(QWidget* parent, const Document& document, const RecordList& list, const ExportOptions& start,
               const Format* startFormat);

  Result<ExportOptions> options() const;
  const Format* format() const;

 private:
  void addSummary();
  void setOptions(const ExportOptions& start);
  void invalidate();
  void rehearse();
  void show(const ExportReport& report);

  const Document& document_;
  RecordSet filtered_;
  QComboBox* format_;
  QLineEdit* folder_;
  QCheckBox* force_;
  QComboBox* scope_;
  QCheckBox* split_;
  QLineEdit* shares_;
  QLineEdit* groupBy_;
  QCheckBox* keepDuplicates_;
  QSpinBox* shards_;
  QCheckBox* shuffle_;
  QSpinBox* seed_;
  QComboBox* compression_;
  QCheckBox* index_;
  QCheckBox* merge_;
  QCheckBox* skipDamaged_;
  QLabel* totals_;
  QTreeWidget* files_;
  QTimer pause_;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
