#include "ui/panels/history_panel.h"

#include <QMenu>
#include <QVBoxLayout>

#include "ui/theme/widgets.h"

namespace rl::ui {

HistoryPanel::HistoryPanel(Document& document, QAction* loadRecipe, QAction* saveRecipe)
    : document_(document), list_(new RowList("history", tr("History"))) {
  list_->setUniformItemSizes(true);
  auto* header = new QHBoxLayout;
  header->setContentsMargins(6, 0, 0, 0);
  header->setSpacing(0);
  header->addWidget(makeHeading(tr("History")), 1);
  header->addWidget(makeButton(loadRecipe, "quiet"));
  header->addWidget(makeButton(saveRecipe, "quiet"));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addLayout(header);
  layout->addWidget(list_);
  connect(&document, &Document::sourceChanged, this, &HistoryPanel::refill);
  connect(list_, &RowList::chosen, this, [this](int row) { document_.goTo(static_cast<std::size_t>(row)); });
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, this, &HistoryPanel::showMenu);
}

void HistoryPanel::showMenu(const QPoint& position) {
  const std::map<std::size_t, Edit> extensions = document_.history().extensions();
  const auto found = extensions.find(static_cast<std::size_t>(list_->indexAt(position).row() - 1));
  if (found == extensions.end()) return;
  QMenu* menu = makePopupMenu(this);
  menu->addAction(tr("Apply to the Other Records Too"), this, [this, edit = found->second] { document_.apply(edit); });
  menu->popup(list_->viewport()->mapToGlobal(position));
}

void HistoryPanel::showEvent(QShowEvent* /*event*/) {
  refill();
}

void HistoryPanel::refill() {
  if (!isVisible() || !document_.isOpen()) return;
  const History& history = document_.history();
  std::vector<ListRow> rows{{.text = tr("As opened"), .active = history.position() == 0}};
  worded_.resize(history.steps.size());
  for (std::size_t i = 0; i < history.steps.size(); ++i) {
    const Step& step = *history.steps[i];
    if (worded_[i].first != step.revision) worded_[i] = {step.revision, qs(describe(step.edit))};
    rows.push_back({.text = worded_[i].second,
                    .tip = worded_[i].second,
                    .active = i + 1 == history.position(),
                    .faint = i >= history.position()});
  }
  list_->setRows(std::move(rows));
  list_->scrollTo(list_->model()->index(static_cast<int>(history.position()), 0));
}

}  // namespace rl::ui
