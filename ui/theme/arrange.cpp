#include "ui/theme/arrange.h"

namespace rl::ui {

BoxItem spring(int share) {
  return {static_cast<QWidget*>(nullptr), share};
}

BoxItem gap(int pixels) {
  BoxItem item = spring();
  item.gap = pixels;
  return item;
}

QBoxLayout* hbox(std::initializer_list<BoxItem> items, int spacing, QMargins margins) {
  auto* box = new QBoxLayout(QBoxLayout::LeftToRight);
  box->setContentsMargins(margins);
  box->setSpacing(spacing);
  for (const BoxItem& item : items) {
    if (item.widget) box->addWidget(item.widget, item.stretch);
    if (item.layout) box->addLayout(item.layout, item.stretch);
    if (!item.widget && !item.layout) item.gap > 0 ? box->addSpacing(item.gap) : box->addStretch(item.stretch);
  }
  return box;
}

QBoxLayout* vbox(std::initializer_list<BoxItem> items, int spacing, QMargins margins) {
  QBoxLayout* box = hbox(items, spacing, margins);
  box->setDirection(QBoxLayout::TopToBottom);
  return box;
}

QWidget* widgetWith(QLayout* layout, const QString& objectName) {
  auto* widget = new QWidget;
  widget->setObjectName(objectName);
  widget->setLayout(layout);
  return widget;
}

void setScrolledPage(QScrollArea& area, QWidget* page) {
  area.setFrameShape(QFrame::NoFrame);
  area.setWidgetResizable(true);
  if (QWidget* old = area.takeWidget()) old->deleteLater();
  area.setWidget(page);
}

}  // namespace rl::ui
