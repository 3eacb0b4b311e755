#pragma once

#include "ui/dialogs/form_dialog.h"
#include "ui/document/analysis.h"
#include "ui/document/record_detail.h"

namespace rl::ui {

/// The copies of one picture side by side with their labels, to choose which stay.

class CompareDialog : public FormDialog {
  Q_OBJECT

 public:
  /// `finding` must name another record, and there must be findings.
  CompareDialog(QWidget* parent, const EditedDatasetPtr& source, const Analysis& analysis, const Finding& finding);

  RecordSet unkept() const;

 private:
  struct Group {
    std::vector<RecordDetail> shown;
    std::size_t size = 0;
    bool labelsDiffer = false;  // between the two records of the finding
  };

  void show(const Group& group);
  QWidget* makeCopy(const RecordDetail& copy, bool labelsDiffer);
  void showOutcome();

  DatasetPtr dataset_;
  ClassColours colours_;
  Finding finding_;
  std::vector<std::pair<RecordId, QCheckBox*>> keeps_;
};

}  // namespace rl::ui
