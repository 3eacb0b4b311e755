#include "ui/panels/change_card.h"

namespace rl::ui {

ChangeCard::ChangeCard(Comparer& comparer, const RecordList& list, QAction* accept, QAction* reject, QAction* acceptAll)
    : comparer_(comparer), list_(list), acceptAll_(makeButton(acceptAll, "quiet")) {
  named(this, "changeCard", tr("Changes in the other version"));
  setProperty("look", "card");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  rows_->setMostRowsShown(5);
  rows_->setStyleSheet("background: transparent");
  notes_->setFont(sizedFont(12));
  notes_->setIndent(6);
  QLayout* answers = hbox({makeButton(accept, "raised"), makeButton(reject, "raised"), spring(1), acceptAll_}, 4);
  setLayout(vbox({rows_, notes_, answers}, 4, {6, 6, 6, 6}));
  connect(&comparer, &Comparer::changed, this, &ChangeCard::refill);
  connect(rows_, &RowList::chosen, this, [this](int row) { comparer_.choose(static_cast<std::size_t>(row)); });
  refill();
}

void ChangeCard::refill() {
  std::vector<ListRow> rows;
  for (const Proposal& each : comparer_.proposals()) {
    rows.push_back({.text = qs(each.words),
                    .subtext = each.conflict.empty() ? "" : tr("But %1").arg(qs(each.conflict)),
                    .tip = qs(each.words),
                    .severity = each.conflict.empty() ? std::nullopt : std::optional(Severity::Warning),
                    .active = rows.size() == comparer_.chosen()});
  }
  // Between two records that differ it keeps its place, so that the panel does not jump.
  if (rows.empty() && list_.current() && comparer_.differing().contains(*list_.current())) return rows_->setRows({{}});
  setVisible(!rows.empty());
  if (rows.empty()) return;
  acceptAll_->setVisible(rows.size() > 1);
  rows_->setRows(std::move(rows));
  rows_->scrollTo(rows_->model()->index(static_cast<int>(comparer_.chosen()), 0));
  const std::string notes = join(comparer_.comparison()->notesOn(*list_.current()), "; ");
  notes_->setText(tr("They noted: %1").arg(qs(printable(notes, 400))));
  notes_->setVisible(!notes.empty());
}

}  // namespace rl::ui
