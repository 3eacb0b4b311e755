#include "ui/dialogs/form_dialog.h"

#include <QFileInfo>
#include <QHeaderView>
#include <QPlainTextEdit>

namespace rl::ui {

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& confirm, Task::Priority priority)
    : QDialog(parent), task_(priority) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  form_->setHorizontalSpacing(14);
  form_->setVerticalSpacing(8);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  buttons_->addButton(confirm.isEmpty() ? tr("Close") : tr("Cancel"), QDialogButtonBox::RejectRole)
      ->setAutoDefault(false);
  if (!confirm.isEmpty()) {
    confirm_ = named(buttons_->addButton(confirm, QDialogButtonBox::AcceptRole), "confirm");
    confirm_->setProperty("look", "primary");
    confirm_->setDefault(true);
  }
  connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&task_, &Task::failed, this, [this](const Error& error) { note_->say(Severity::Error, sentence(error)); });
  setLayout(hbox({{vbox({form_, {body_, 1}, note_, buttons_}, 10), 1}}, 16, {18, 16, 18, 14}));
}

void FormDialog::ask(const std::function<void()>& confirmed) {
  connect(this, &QDialog::accepted, this, confirmed);
  open();
}

QPushButton* FormDialog::addSideButton(const QString& text, const std::function<void()>& onClick) {
  QPushButton* button = makePushButton(text, onClick);
  buttons_->addButton(button, QDialogButtonBox::ResetRole);
  return button;
}

void FormDialog::nowAndOnChange(const std::function<void()>& slot) {
  for (auto* field : findChildren<QLineEdit*>()) connect(field, &QLineEdit::textChanged, this, slot);
  for (auto* text : findChildren<QPlainTextEdit*>()) connect(text, &QPlainTextEdit::textChanged, this, slot);
  for (auto* choice : findChildren<QComboBox*>()) connect(choice, &QComboBox::currentIndexChanged, this, slot);
  for (auto* spin : findChildren<QSpinBox*>()) connect(spin, &QSpinBox::valueChanged, this, slot);
  for (auto* button : findChildren<QAbstractButton*>()) connect(button, &QAbstractButton::toggled, this, slot);
  slot();
}

QCheckBox* FormDialog::checkFor(bool& value, const QString& objectName, const QString& text, const QString& tip) {
  QCheckBox* box = makeCheck(objectName, text, value);
  box->setToolTip(tip);
  connect(box, &QCheckBox::toggled, this, [&value](bool checked) { value = checked; });
  return box;
}

QLineEdit* FormDialog::fieldFor(Location& value, const QString& objectName, const QString& title,
                                const QString& placeholder) {
  QLineEdit* field = makeField(objectName, title, placeholder);
  field->setText(qs(value.text()));
  connect(field, &QLineEdit::textChanged, this, [&value](const QString& text) { value = pathFrom(text); });
  return field;
}

QLabel* FormDialog::makeProgressLabel(const QString& objectName) {
  QLabel* label = named(makeLabel({}, "muted"), objectName);
  auto* ticker = new QTimer(this);
  connect(ticker, &QTimer::timeout, this, [this, label] {
    if (const Job::Progress progress = task_.progress(); !progress.stage.empty())
      label->setText(progressText(progress));
  });
  ticker->start(200);
  return label;
}

QPushButton* makeBrowseButton(const QString& text, QLineEdit* field, ChoosePath* choose, const QString& kind) {
  return makePushButton(text, [=] {
    choose(field, {field->accessibleName(), QFileInfo(field->text()).path(), kind},
           [field](const Location& path) { field->setText(qs(path.text())); });
  });
}

QWidget* withBrowseButton(QLineEdit* field, ChoosePath* choose) {
  return makeRow({{field, 1}, makeBrowseButton(tr("Browse…"), field, choose)});
}

void showRows(QFormLayout& form, std::initializer_list<QWidget*> fields, bool visible) {
  for (QWidget* field : fields) form.setRowVisible(field, visible);
}

QComboBox* makeChoice(const QString& objectName, const QStringList& items) {
  QComboBox* choice = named(new QComboBox, objectName);
  choice->setMaxVisibleItems(20);
  choice->addItems(items);
  return choice;
}

QSpinBox* makeSpinBox(const QString& objectName, int least, int most, const QString& textForLeast) {
  QSpinBox* spin = named(new QSpinBox, objectName);
  spin->setRange(least, most);
  spin->setSpecialValueText(textForLeast);
  return spin;
}

QWidget* makeRow(std::initializer_list<BoxItem> widgets) {
  QWidget* row = widgetWith(hbox(widgets, 8));
  row->setFocusPolicy(Qt::ClickFocus);  // a label's mnemonic passes over a widget that takes no focus
  row->setFocusProxy(widgets.begin()->widget);
  return row;
}

OutputList::OutputList(const QString& objectName, const QString& accessibleName) {
  named(this, objectName, accessibleName);
  setColumnCount(2);
  setHeaderHidden(true);
  setMinimumHeight(60);
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  header()->resizeSection(1, 150);
}

QTreeWidgetItem* OutputList::add(const QString& text, const QString& detail) {
  auto* item = new QTreeWidgetItem(this, {text, detail});
  item->setForeground(1, colours().muted);
  item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
  return item;
}

KeyChoice::KeyChoice(const QString& objectName, const std::vector<std::string>& keys) : keys_(keys) {
  setObjectName(objectName);
  setEditable(true);
  setInsertPolicy(QComboBox::NoInsert);
  setCompleter(nullptr);  // or a new key that begins like an old one could not be typed
  setMaxVisibleItems(20);
  setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(12);
  for (const std::string& key : keys) addItem(shown(key));
}

std::string KeyChoice::key() const {
  const int index = findText(currentText());
  return index >= 0 ? keys_[static_cast<std::size_t>(index)] : currentText().toStdString();
}

void KeyChoice::setKey(const std::string& key) {
  setCurrentIndex(findText(shown(key)));
  setEditText(shown(key));
}

}  // namespace rl::ui
