#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/values_field.h"

namespace rl::ui {

void askForNewFeature(QWidget* parent, const std::vector<std::string>& taken, const UseAnswer<op::SetFeature>& use) {
  auto* dialog = new FormDialog(parent, tr("Add Feature"), tr("Add"));
  QLineEdit* key = makeField("key", tr("Key"));
  auto* values = new ValuesField;
  auto* asList = new QCheckBox(tr("As the first step of a feature list"));
  dialog->form().addRow(tr("&Key"), key);
  dialog->form().addRow(tr("&Values"), values);
  dialog->form().addRow({}, asList);

  const auto feature = [=]() -> Result<op::SetFeature> {
    op::SetFeature set{key->text().trimmed().toStdString()};
    if (set.key.empty()) return fail("a feature needs a key");
    if (std::ranges::count(taken, set.key) > 0)
      return fail("this record has a feature \"{}\" already", printable(set.key));
    if (asList->isChecked()) set.step = 0;
    RL_ASSIGN(set.values, values->values());
    return set;
  };
  dialog->nowAndOnChange([=] { dialog->allowIf(feature(), key->text().isEmpty()); });
  key->setFocus();
  dialog->resize(460, 340);
  dialog->ask([=] { use(feature().value()); });
}

void askForValues(QWidget* parent, const op::SetFeature& existing, const UseAnswer<op::SetFeature>& use) {
  auto* dialog = new FormDialog(parent, tr("Edit Feature"), tr("Set"));
  QLineEdit* key = makeField("key", tr("Key"));
  key->setText(shown(existing.key));
  key->setEnabled(false);
  auto* values = new ValuesField;
  values->setValues(existing.values);
  dialog->form().addRow(tr("&Key"), key);
  dialog->form().addRow(tr("&Values"), values);

  dialog->nowAndOnChange([=] { dialog->allowIf(values->values()); });
  values->setFocus();
  dialog->resize(460, 340);
  dialog->ask([=] { use({existing.key, values->values().value(), existing.step}); });
}

}  // namespace rl::ui
