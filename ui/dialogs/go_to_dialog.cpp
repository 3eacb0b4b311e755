#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

/// `typed` is a byte offset if there is a `shard`, and else a record's number.
Result<RecordId> recordMeantBy(QString typed, std::optional<std::size_t> shard, const Dataset& dataset) {
  const auto value = parseInt(typed.remove(',').trimmed().toStdString());
  if (!value || *value < 0) return fail("type a whole number");
  if (!shard) {
    if (*value >= dataset.index.size())
      return fail("the dataset has {}, numbered from 0", countOf(dataset.index.size(), "record"));
    return RecordId(*value);
  }
  const auto found = dataset.index.recordAt(*shard, RecordKey(*value));
  if (!found || RecordKey(*value).value > dataset.shards[*shard].container->unpackedSize().value_or(0))
    return fail("no record lies at that offset");
  return *found;
}

}  // namespace

void askForRecord(QWidget* parent, const DatasetPtr& dataset, std::size_t currentShard,
                  const UseAnswer<RecordId>& use) {
  auto* dialog = new FormDialog(parent, tr("Go to Record"), tr("Go"));
  QComboBox* kind = named(makeChoice({}, {tr("Record number"), tr("Byte offset")}), "kind", tr("Go by"));
  QLineEdit* typed = makeField("number", tr("Number"));
  QComboBox* file = makeChoice("file", {});
  for (const Shard& shard : dataset->shards) file->addItem(shown(shard.name.text()));
  file->setCurrentIndex(static_cast<int>(currentShard));
  dialog->form().addRow(kind, typed);
  dialog->form().addRow(tr("In the &file"), file);

  const auto record = [=] {
    if (kind->currentIndex() == 0) return recordMeantBy(typed->text(), std::nullopt, *dataset);
    return recordMeantBy(typed->text(), static_cast<std::size_t>(file->currentIndex()), *dataset);
  };
  dialog->nowAndOnChange([=] {
    file->setEnabled(kind->currentIndex() == 1);
    dialog->allowIf(record(), typed->text().isEmpty());
  });
  typed->setFocus();
  dialog->resize(440, 0);
  dialog->ask([=] { use(record().value()); });
}

}  // namespace rl::ui
