#pragma once

#include <QCheckBox>

#include "ui/audit/record_picture.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/document.h"

namespace rl::ui {

/// The copies of one picture side by side with their labels, to choose which stay. Dropping the others is one edit.
class CompareDialog : public FormDialog {
  Q_OBJECT

 public:
  /// `finding` must name another record, and the document must have findings.
  CompareDialog(QWidget* parent, Document& document, const Finding& finding);

  void accept() override;

 private:
  struct Group {
    std::vector<RecordPicture> shown;
    std::size_t size = 0;
    bool labelsDiffer = false;  // between the two records of the finding
  };

  void show(const Group& group);
  QWidget* makeCopy(const RecordPicture& copy, bool labelsDiffer);
  RecordSet unkept() const;
  void showOutcome();

  Document& document_;
  Finding finding_;
  std::vector<std::pair<RecordId, QCheckBox*>> keeps_;
  Worker worker_;
};

}  // namespace rl::ui
