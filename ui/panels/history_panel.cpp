#include "ui/panels/history_panel.h"

#include "ui/theme/widgets.h"

namespace rl::ui {

namespace {

/// The files that a step keeps to have a line of their own, or they would crowd out what it does.
ListRow rowOf(Edit edit) {
  ListRow row{.tip = qs(describe(edit))};
  const ScopePtr scope = std::exchange(edit.scope, nullptr);
  row.text = qs(describe(edit));
  if (row.text != row.tip) row.subtext = tr("in %1").arg(qs(scope->describe()));
  return row;
}

}  // namespace

HistoryPanel::HistoryPanel(const DatasetModel& data, Editor& editor, QAction* loadRecipe, QAction* saveRecipe)
    : data_(data), editor_(editor) {
  QLayout* header = hbox(
      {gap(6), {makeHeading(tr("History")), 1}, makeButton(loadRecipe, "quiet"), makeButton(saveRecipe, "quiet")}, 0);
  setLayout(vbox({header, list_}, 2));
  connect(&data, &DatasetModel::sourceChanged, this, &HistoryPanel::refill);
  connect(list_, &RowList::chosen, this, [this](int row) { editor_.goTo(static_cast<std::size_t>(row)); });
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, this, &HistoryPanel::showMenu);
}

void HistoryPanel::showMenu(const QPoint& position) {
  const std::map<std::size_t, Edit> extensions = data_.history().extensions();
  const auto found = extensions.find(static_cast<std::size_t>(list_->indexAt(position).row() - 1));
  if (found == extensions.end()) return;
  QMenu* menu = makePopupMenu(this);
  menu->addAction(tr("Apply to All Files"), this, [this, edit = found->second] { editor_.apply(edit); });
  menu->popup(list_->viewport()->mapToGlobal(position));
}

void HistoryPanel::refill() {
  if (!isVisible() || !data_.isOpen()) return;
  const History& history = data_.history();
  std::vector<ListRow> rows{{.text = tr("As opened"), .active = history.position() == 0}};
  worded_.resize(history.steps.size());
  for (std::size_t i = 0; i < history.steps.size(); ++i) {
    const Step& step = *history.steps[i];
    if (worded_[i].first != step.revision) worded_[i] = {step.revision, rowOf(step.edit)};
    rows.push_back(worded_[i].second);
    rows.back().active = i + 1 == history.position();
    rows.back().faint = i >= history.position();
  }
  list_->setRows(std::move(rows));
  list_->scrollTo(list_->model()->index(static_cast<int>(history.position()), 0));
}

}  // namespace rl::ui
