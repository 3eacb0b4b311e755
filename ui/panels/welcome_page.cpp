#include "ui/panels/welcome_page.h"

#include <QAction>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

WelcomePage::WelcomePage(const QList<QAction*>& common, const QList<QAction*>& rarer)
    : target_(new QFrame), recentHeading_(makeHeading(tr("Recent"))), recent_(new QVBoxLayout) {
  setObjectName("stage");
  setAttribute(Qt::WA_StyledBackground);
  auto* logo = new QLabel;
  logo->setPixmap(icon("recordlens").pixmap(QSize(64, 64), devicePixelRatioF()));
  const auto centred = [&](const QList<QAction*>& actions, const char* look) {
    auto* row = new QHBoxLayout;
    row->setSpacing(8);
    row->addStretch();
    for (QAction* action : actions) row->addWidget(makeButton(action, action == common.front() ? "primary" : look));
    row->addStretch();
    return row;
  };

  target_->setObjectName("dropTarget");
  target_->setFixedWidth(580);
  auto* inside = new QVBoxLayout(target_);
  inside->setContentsMargins(30, 40, 30, 40);
  inside->setSpacing(10);
  inside->addWidget(logo, 0, Qt::AlignHCenter);
  inside->addWidget(makeLabel(tr("Drop a dataset here"), "title"), 0, Qt::AlignHCenter);
  inside->addWidget(makeLabel(tr("TFRecord files, or a folder of them. Your files are never changed."), "muted"), 0,
                    Qt::AlignHCenter);
  inside->addSpacing(12);
  inside->addLayout(centred(common, ""));
  inside->addLayout(centred(rarer, "quiet"));

  recent_->setSpacing(1);
  recentHeading_->setContentsMargins(7, 14, 0, 0);
  auto* column = new QVBoxLayout;
  column->addStretch(2);
  column->addWidget(target_);
  column->addWidget(recentHeading_);
  column->addLayout(recent_);
  column->addStretch(3);
  auto* layout = new QHBoxLayout(this);
  layout->addStretch();
  layout->addLayout(column);
  layout->addStretch();
}

void WelcomePage::setRecent(const QList<QAction*>& actions) {
  constexpr qsizetype kMostShown = 6;
  while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) item->widget()->deleteLater();
  for (QAction* action : actions.mid(0, kMostShown)) recent_->addWidget(makeButton(action, "quiet"));
  recentHeading_->setVisible(!actions.isEmpty());
}

void WelcomePage::setDropActive(bool active) {
  setFlag(target_, "active", active);
}

}  // namespace rl::ui
