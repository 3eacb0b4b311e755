#pragma once

#include "ui/canvas/picture_view.h"
#include "ui/dialogs/edit_dialog.h"

namespace rl::ui {

struct FixRequest {
  std::optional<Check> check;      ///< none for every fix that guesses nothing
  std::optional<RecordId> record;  ///< the one on show, if it has the finding
  bool everywhere = true;          ///< where the choice of records starts
};

/// Whether a fix mends a mistake that all records share, and so makes no sense for one.
bool fixesWholeDataset(Fix fix, const AuditRules& rules);

/// Chooses a fix and its reach, and shows what it would do: as a picture before and after, and value by value.
class FixDialog : public EditDialog {
  Q_OBJECT

 public:
  /// There must be findings.
  FixDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, FixRequest request);

 private:
  void addGeneralFindings(const Findings& findings);
  QWidget* makePictures();
  Edit makeEdit() const;
  void preview();
  void show(const Rehearsal& rehearsal) override;
  void showNoPreview(const QString& problem) override;
  void recordClicked(RecordId record) override;

  FixRequest request_;
  std::vector<Fix> fixes_;
  bool choosing_ = true;    // for the user, who has not yet
  EditedDatasetPtr fixed_;  // the records as the fix on show would leave them
  QComboBox* fix_ = makeChoice("fix", {});
  QComboBox* scope_ = makeChoice("scope", {tr("All records with this finding")});
  std::array<QLabel*, 2> captions_{};
  std::array<PictureView*, 2> views_{};
  QWidget* pictures_ = makePictures();
  Task painter_;
};

}  // namespace rl::ui
