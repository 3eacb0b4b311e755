#include "ui/dialogs/form_dialog.h"

#include <QFileInfo>
#include <QPlainTextEdit>
#include <QTimer>

namespace rl::ui {

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& confirm)
    : QDialog(parent),
      form_(new QFormLayout),
      body_(new QVBoxLayout),
      note_(new NoteLabel),
      buttons_(new QDialogButtonBox) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  note_->setObjectName("note");
  form_->setHorizontalSpacing(14);
  form_->setVerticalSpacing(8);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  buttons_->addButton(confirm.isEmpty() ? tr("Close") : tr("Cancel"), QDialogButtonBox::RejectRole)
      ->setAutoDefault(false);
  if (!confirm.isEmpty()) {
    confirm_ = buttons_->addButton(confirm, QDialogButtonBox::AcceptRole);
    confirm_->setObjectName("confirm");
    confirm_->setProperty("look", "primary");
    confirm_->setDefault(true);
  }
  connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(18, 16, 18, 14);
  layout->setSpacing(10);
  layout->addLayout(form_);
  layout->addLayout(body_, 1);
  layout->addWidget(note_);
  layout->addWidget(buttons_);
}

QPushButton* FormDialog::addSideButton(const QString& text) {
  QPushButton* button = buttons_->addButton(text, QDialogButtonBox::ResetRole);
  button->setAutoDefault(false);
  return button;
}

void FormDialog::onAnyChange(const std::function<void()>& slot) {
  for (auto* field : findChildren<QLineEdit*>()) connect(field, &QLineEdit::textChanged, this, slot);
  for (auto* text : findChildren<QPlainTextEdit*>()) connect(text, &QPlainTextEdit::textChanged, this, slot);
  for (auto* choice : findChildren<QComboBox*>()) connect(choice, &QComboBox::currentIndexChanged, this, slot);
  for (auto* spin : findChildren<QSpinBox*>()) connect(spin, &QSpinBox::valueChanged, this, slot);
  for (auto* button : findChildren<QAbstractButton*>()) connect(button, &QAbstractButton::toggled, this, slot);
}

void FormDialog::followProgress(const Worker& worker, QLabel* label) {
  auto* ticker = new QTimer(this);
  connect(ticker, &QTimer::timeout, this, [&worker, label] {
    const auto progress = worker.busy() ? worker.progress() : std::nullopt;
    if (progress && !progress->stage.empty()) label->setText(progressText(*progress));
  });
  ticker->start(200);
}

QWidget* FormDialog::withBrowseButton(QLineEdit* field, PathKind kind) {
  auto* browse = new QPushButton(tr("Browse…"));
  browse->setAutoDefault(false);
  connect(browse, &QPushButton::clicked, this, [this, field, kind] {
    const auto choose = kind == PathKind::File ? chooseFile : chooseFolder;
    choose(this, {field->accessibleName(), QFileInfo(field->text()).path()},
           [field](const Location& path) { field->setText(qs(path.text())); });
  });
  return makeRow({field, browse}, Stretch::First);
}

QComboBox* makeChoice(const QString& objectName, const QStringList& items) {
  auto* choice = new QComboBox;
  choice->setObjectName(objectName);
  choice->setMaxVisibleItems(20);
  choice->addItems(items);
  return choice;
}

QSpinBox* makeSpinBox(const QString& objectName, int least, int most, const QString& textForLeast) {
  auto* spin = new QSpinBox;
  spin->setObjectName(objectName);
  spin->setRange(least, most);
  spin->setSpecialValueText(textForLeast);
  return spin;
}

QWidget* makeRow(std::initializer_list<QWidget*> widgets, Stretch stretch) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  layout->setSpacing(8);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  if (stretch == Stretch::None) layout->addStretch();
  layout->setStretch(stretch == Stretch::First ? 0 : layout->count() - 1, 1);
  row->setFocusPolicy(Qt::ClickFocus);  // a label's mnemonic passes over a widget that takes no focus
  row->setFocusProxy(*widgets.begin());
  return row;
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
