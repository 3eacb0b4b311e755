#pragma once

#include <QCheckBox>
#include <QDoubleSpinBox>

#include "ui/dialogs/form_dialog.h"
#include "ui/document/document.h"

namespace rl::ui {

/// The profile, which checks are on, and their thresholds. They can be saved as a file for `rlens audit --settings`.
class AuditSettingsDialog : public FormDialog {
  Q_OBJECT

 public:
  AuditSettingsDialog(QWidget* parent, Document& document);

  void load(const Location& path);
  void save(const Location& path);
  void accept() override;

 private:
  QWidget* makeChecks();
  AuditSettings settings() const;
  void show(const AuditSettings& settings);
  void showProfile();

  Document& document_;
  QComboBox* profile_;
  ByCheck<QCheckBox*> checks_{};
  std::vector<QDoubleSpinBox*> thresholds_;  // in the order of allThresholds()
};

}  // namespace rl::ui
