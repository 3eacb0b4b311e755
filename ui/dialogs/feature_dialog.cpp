#include "ui/dialogs/feature_dialog.h"

namespace rl::ui {

FeatureDialog::FeatureDialog(QWidget* parent, const QString& title, const QString& confirm)
    : FormDialog(parent, title, confirm) {
  form().addRow(tr("&Key"), key_);
  form().addRow(tr("&Values"), values_);
  form().addRow({}, asList_);
  onAnyChange([this] { allowIf(result(), key_->text().isEmpty()); });
  resize(460, 340);
}

FeatureDialog::FeatureDialog(QWidget* parent, std::vector<std::string> taken)
    : FeatureDialog(parent, tr("Add Feature"), tr("Add")) {
  taken_ = std::move(taken);
  confirmButton().setEnabled(false);
  key_->setFocus();
}

FeatureDialog::FeatureDialog(QWidget* parent, const op::SetFeature& existing)
    : FeatureDialog(parent, tr("Edit Feature"), tr("Set")) {
  existing_ = existing;
  key_->setText(shown(existing.key));
  key_->setEnabled(false);
  form().setRowVisible(asList_, false);
  values_->setValues(existing.values);
  values_->setFocus();
}

Result<op::SetFeature> FeatureDialog::result() const {
  op::SetFeature set = existing_.value_or(op::SetFeature{key_->text().trimmed().toStdString()});
  if (set.key.empty()) return fail("a feature needs a key");
  if (std::ranges::count(taken_, set.key) > 0)
    return fail("this record has a feature \"{}\" already", printable(set.key));
  if (asList_->isChecked()) set.step = 0;
  RL_ASSIGN(set.values, values_->values());
  return set;
}

}  // namespace rl::ui
