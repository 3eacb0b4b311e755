#include "ui/spec/part_rows.h"

namespace rl::ui {

PartRows::PartRows(Holds holds, std::vector<std::string> keys) : holds_(holds), keys_(std::move(keys)) {
  QPushButton* more = makePushButton(holds == Holds::Partitions ? tr("Add Partition") : tr("Add Dimension"), [this] {
    add({});
    rows_.back().key->setFocus();
  });
  column_->addWidget(named(more, holds == Holds::Partitions ? "addPartition" : "addIndex"), 0, Qt::AlignLeft);
  setLayout(column_);
  setFocusProxy(more);
}

void PartRows::add(const Partition& part) {
  const bool indices = holds_ == Holds::Indices;
  Row row{nullptr,
          makeChoice("partKind", {tr("Row splits"), tr("Row lengths"), tr("Row starts"), tr("Row limits"),
                                  tr("Row ids"), tr("Uniform row length")}),
          new KeyChoice("partKey", keys_),
          makeField("partNumber", indices ? tr("Size") : tr("Length"), indices ? tr("size") : tr("length"))};
  row.kind->setAccessibleName(tr("Partition"));
  row.kind->setCurrentIndex(static_cast<int>(part.kind));
  row.key->setAccessibleName(tr("Key"));
  row.key->lineEdit()->setPlaceholderText(tr("an int64 feature"));
  row.key->setKey(part.key);
  row.number->setText(part.length > 0 ? QString::number(part.length) : QString());
  if (indices) row.number->setMaximumWidth(110);
  QToolButton* remove = makeIconButton("close", tr("Remove"));
  row.whole = makeRow({row.kind, {row.key, 1}, {row.number, 1}, remove});
  column_->insertWidget(column_->count() - 1, row.whole);
  rows_.push_back(row);

  const auto arrange = [this, row, indices] {
    const bool uniform = static_cast<PartitionKind>(row.kind->currentIndex()) == PartitionKind::UniformRowLength;
    row.kind->setHidden(indices);
    row.key->setHidden(uniform);
    row.number->setVisible(uniform || indices);
    Q_EMIT changed();
  };
  connect(row.kind, &QComboBox::currentIndexChanged, this, arrange);
  connect(row.key, &QComboBox::currentTextChanged, this, &PartRows::changed);
  connect(row.number, &QLineEdit::textChanged, this, &PartRows::changed);
  connect(remove, &QToolButton::clicked, this, [this, whole = row.whole] {
    std::erase_if(rows_, [&](const Row& each) { return each.whole == whole; });
    whole->hide();
    whole->deleteLater();
    Q_EMIT changed();
  });
  arrange();
}

Result<std::vector<Partition>> PartRows::parts() const {
  std::vector<Partition> parts;
  for (const Row& row : rows_) {
    Partition& part = parts.emplace_back(Partition{static_cast<PartitionKind>(row.kind->currentIndex())});
    if (!part.isUniform()) part.key = row.key->key();
    if (!part.isUniform() && part.key.empty())
      return fail("choose the feature that holds the {}", holds_ == Holds::Indices ? "indices" : "rows");
    if (!part.isUniform() && holds_ == Holds::Partitions) continue;
    const auto length = parseInt(row.number->text().trimmed().toStdString());
    if (!length) return fail("give the {} as a whole number", part.isUniform() ? "length of the rows" : "size");
    part.length = *length;
  }
  return parts;
}

}  // namespace rl::ui
