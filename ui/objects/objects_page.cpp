#include "ui/objects/objects_page.h"

#include <QBoxLayout>
#include <QComboBox>

#include "ui/theme/widgets.h"

namespace rl::ui {

ObjectsPage::ObjectsPage(Document& document, RecordList& list, QAction* relabel, QAction* remove)
    : grid_(new ObjectGrid(document, list)), count_(makeLabel({}, "muted")) {
  setObjectName("stage");
  setAttribute(Qt::WA_StyledBackground);
  setFocusProxy(grid_);
  auto* order = new QComboBox;
  order->setObjectName("objectOrder");
  order->setAccessibleName(tr("Order within each class"));
  order->setToolTip(order->accessibleName());
  order->addItems(
      {tr("In record order"), tr("Smallest first"), tr("Largest first"), tr("Tallest first"), tr("Widest first")});
  count_->setObjectName("objectCount");
  count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* controls = new QHBoxLayout;
  controls->setContentsMargins(12, 8, 20, 2);
  controls->setSpacing(6);
  controls->addWidget(count_, 1);
  for (QAction* action : {relabel, remove}) controls->addWidget(makeButton(action));
  controls->addWidget(order);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(controls);
  layout->addWidget(grid_, 1);
  connect(grid_, &ObjectGrid::changed, this, &ObjectsPage::showCount);
  connect(order, &QComboBox::currentIndexChanged, this,
          [this](int index) { grid_->setOrder(static_cast<ObjectOrder>(index)); });
  connect(order, &QComboBox::activated, this, [this] { grid_->setFocus(); });
}

void ObjectsPage::showCount() {
  const QString all = counted(grid_->size(), tr("box"), tr("boxes"));
  count_->setText(grid_->selectedCount() > 1 ? tr("%1 of %2 selected").arg(number(grid_->selectedCount()), all)
                                             : tr("%1, by class · 1–9 or E relabels · Enter opens").arg(all));
}

}  // namespace rl::ui
