#include "ui/objects/objects_page.h"

#include "ui/tensor/controls.h"

namespace rl::ui {

ObjectsPage::ObjectsPage(ObjectGrid* grid, QAction* relabel, QAction* remove) : grid_(grid) {
  setObjectName("stage");
  setAttribute(Qt::WA_StyledBackground);
  setFocusProxy(grid_);
  QComboBox* order = makeBarChoice(
      "objectOrder", tr("Order within each class"),
      {tr("In record order"), tr("Smallest first"), tr("Largest first"), tr("Tallest first"), tr("Widest first")});
  QLayout* controls = hbox({{count_, 1}, makeButton(relabel), makeButton(remove), order}, 6, {12, 8, 20, 2});
  setLayout(vbox({controls, {grid_, 1}}, 0));
  connect(grid_, &ObjectGrid::changed, this, &ObjectsPage::showCount);
  connect(order, &QComboBox::currentIndexChanged, this,
          [this](int index) { grid_->setOrder(static_cast<ObjectOrder>(index)); });
  connect(order, &QComboBox::activated, this, [this] { grid_->setFocus(); });
}

void ObjectsPage::showCount() {
  const QString all = boxCount(grid_->size());
  count_->setText(grid_->selectedCount() > 1 ? tr("%1 of %2 selected").arg(number(grid_->selectedCount()), all)
                                             : tr("%1, by class · 1–9 or E changes the class · Enter opens").arg(all));
}

}  // namespace rl::ui
