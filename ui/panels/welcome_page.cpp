#include "ui/panels/welcome_page.h"

#include <QAction>

#include "ui/theme/theme.h"

namespace rl::ui {

WelcomePage::WelcomePage(const QList<QAction*>& common, const QList<QAction*>& rarer) {
  setObjectName("stage");
  auto* logo = new QLabel;
  logo->setPixmap(icon("recordlens").pixmap(QSize(64, 64), devicePixelRatioF()));
  const auto centred = [&](const QList<QAction*>& actions, const char* look) {
    QBoxLayout* row = hbox({spring()}, 8);
    for (QAction* action : actions) row->addWidget(makeButton(action, action == common.front() ? "primary" : look));
    row->addStretch();
    return row;
  };

  QLabel* title = makeLabel(tr("Drag a dataset here"), "title");
  QLabel* promise =
      makeLabel(tr("TFRecords, or COCO, Pascal VOC, YOLO or CSV. Your files are never changed."), "muted");
  for (QLabel* label : {logo, title, promise}) label->setAlignment(Qt::AlignHCenter);
  target_->setFixedWidth(580);
  target_->setLayout(
      vbox({logo, title, promise, gap(12), centred(common, ""), centred(rarer, "quiet")}, 10, {30, 40, 30, 40}));
  recentHeading_->setContentsMargins(7, 14, 0, 0);
  setLayout(
      hbox({spring(), vbox({spring(2), target_, recentHeading_, recent_, spring(3)}), spring()}, -1, {9, 9, 9, 9}));
}

void WelcomePage::setRecent(const QList<QAction*>& actions) {
  constexpr qsizetype kMostShown = 6;
  while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) item->widget()->deleteLater();
  for (QAction* action : actions.mid(0, kMostShown)) recent_->addWidget(makeButton(action, "quiet"));
  recentHeading_->setVisible(!actions.isEmpty());
}

void WelcomePage::setDropActive(bool active) {
  setStyleProperty(target_, "active", active);
}

}  // namespace rl::ui
