#pragma once

#include <QDoubleSpinBox>

#include "core/workspace/history.h"
#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// The profile, which checks are on, and their thresholds. They can be saved as a file for `rlens audit --settings`.
class AuditSettingsDialog : public FormDialog {
  Q_OBJECT

 public:
  AuditSettingsDialog(QWidget* parent, const History& history);

  void load(const Location& path);
  void save(const Location& path);
  AuditSettings settings() const;

 private:
  QWidget* makeChecks();
  void show(const AuditSettings& settings);
  void showProfile();

  EditedDatasetPtr source_;
  QComboBox* profile_ =
      makeChoice("profile", {tr("Automatic (%1)").arg(qs(kProfileNames[usualProfile(source_->mainLayout())]))});
  ByCheck<QCheckBox*> checks_{};
  std::vector<QDoubleSpinBox*> thresholds_;  // in the order of allThresholds()
};

}  // namespace rl::ui
