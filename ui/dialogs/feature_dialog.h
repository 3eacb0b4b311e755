#pragma once

#include "core/edit/ops/ops.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/values_field.h"

namespace rl::ui {

/// Adds a feature to one record, or sets all of a feature's values at once.
class FeatureDialog : public FormDialog {
  Q_OBJECT

 public:
  /// For a new feature, which may not have one of the `taken` keys.
  FeatureDialog(QWidget* parent, std::vector<std::string> taken);
  FeatureDialog(QWidget* parent, const op::SetFeature& existing);

  Result<op::SetFeature> result() const;

 private:
  FeatureDialog(QWidget* parent, const QString& title, const QString& confirm);

  std::vector<std::string> taken_;
  std::optional<op::SetFeature> existing_;
  QLineEdit* key_ = makeField("key", tr("Key"));
  ValuesField* values_ = new ValuesField;
  QCheckBox* asList_ = new QCheckBox(tr("As the first step of a feature list"));
};

}  // namespace rl::ui
