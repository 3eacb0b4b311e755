#pragma once

#include <QBoxLayout>
#include <QScrollArea>

/// Layouts written as the list of what they hold.
namespace rl::ui {

/// A widget or a layout, with its share of the room that is left over. With neither, it is such a share of empty room.
struct BoxItem {
  BoxItem(QWidget* part, int share = 0) : widget(part), stretch(share) {}
  BoxItem(QLayout* part, int share = 0) : layout(part), stretch(share) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch = 0;
  int gap = 0;
};
BoxItem spring(int share = 0);
BoxItem gap(int pixels);

/// A `spacing` of -1 is the style's, or that of the layout around it.
QBoxLayout* hbox(std::initializer_list<BoxItem> items, int spacing = -1, QMargins margins = {});
QBoxLayout* vbox(std::initializer_list<BoxItem> items, int spacing = -1, QMargins margins = {});

/// The style sheet gives the names "panel", "stage" and "card" their backgrounds.
QWidget* widgetWith(QLayout* layout, const QString& objectName = {});
/// Without a frame, and as wide as its page. An old page is deleted later, since it may be what led here.
void setScrolledPage(QScrollArea& area, QWidget* page);

}  // namespace rl::ui
