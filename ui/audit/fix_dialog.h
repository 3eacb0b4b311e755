#pragma once

#include "ui/canvas/picture_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/preview_table.h"
#include "ui/document/document.h"

namespace rl::ui {

struct FixRequest {
  std::optional<Check> check;      ///< none for every fix that guesses nothing
  std::optional<RecordId> record;  ///< the one on show, if it has the finding
  bool everywhere = true;          ///< where the choice of records starts
};

/// Whether a fix mends a mistake that all records share, and so makes no sense for one.
bool fixesWholeDataset(Fix fix, const AuditRules& rules);

/// Chooses a fix and its reach, and shows what it would do: as a picture before and after, and value by value.
class FixDialog : public FormDialog {
  Q_OBJECT

 public:
  /// The document must have findings.
  FixDialog(QWidget* parent, Document& document, FixRequest request);

  void accept() override;

 private:
  void addGeneralFindings(const Findings& findings);
  QWidget* makePictures();
  Edit makeEdit() const;
  void preview();
  void show(const Rehearsal& rehearsal);
  void showPictures(RecordId record);

  Document& document_;
  FixRequest request_;
  std::vector<Fix> fixes_;
  bool choosing_ = true;    // for the user, who has not yet
  EditedDatasetPtr fixed_;  // the records as the fix on show would leave them
  QComboBox* fix_;
  QComboBox* scope_;
  std::array<QLabel*, 2> captions_{};
  std::array<PictureView*, 2> views_{};
  QWidget* pictures_;
  QLabel* count_;
  PreviewTable* table_;
  Worker painter_;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
