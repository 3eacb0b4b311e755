#include "ui/dialogs/go_to_dialog.h"

namespace rl::ui {

GoToDialog::GoToDialog(QWidget* parent, DatasetPtr dataset, std::size_t currentShard)
    : FormDialog(parent, tr("Go to Record"), tr("Go")), dataset_(std::move(dataset)) {
  for (const Shard& shard : dataset_->shards) file_->addItem(shown(shard.name.text()));
  file_->setCurrentIndex(static_cast<int>(currentShard));
  kind_->setAccessibleName(tr("Go by"));
  form().addRow(kind_, number_);
  form().addRow(tr("In the &file"), file_);
  const auto check = [this] {
    file_->setEnabled(kind_->currentIndex() == 1);
    allowIf(record(), number_->text().isEmpty());
  };
  onAnyChange(check);
  check();
  number_->setFocus();
  resize(440, 0);
}

Result<RecordId> GoToDialog::record() const {
  const auto value = parseInt(number_->text().remove(',').trimmed().toStdString());
  if (!value || *value < 0) return fail("type a whole number");
  if (kind_->currentIndex() == 0) {
    if (*value >= dataset_->index.size())
      return fail("the dataset has {}, numbered from 0", countOf(dataset_->index.size(), "record"));
    return RecordId(*value);
  }
  const auto shard = static_cast<std::size_t>(file_->currentIndex());
  const auto found = dataset_->index.recordAt(shard, RecordKey(*value));
  if (!found || RecordKey(*value).value > dataset_->shards[shard].container->unpackedSize().value_or(0))
    return fail("no record lies at that offset");
  return *found;
}

}  // namespace rl::ui
