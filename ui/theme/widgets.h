#pragma once

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

#include "ui/theme/arrange.h"
#include "ui/theme/theme.h"
#include "ui/theme/words.h"

/// Small pieces that make the window's parts look and behave alike.
namespace rl::ui {

/// Either of the two keys.
inline bool isEnter(int key) {
  return key == Qt::Key_Return || key == Qt::Key_Enter;
}

/// The way that an arrow key points; null for other keys.
QPoint arrowOf(int key);
/// -1 for Page Up, 1 for Page Down, and else 0.
int pageStepOf(int key);

/// Changes a property by which the style sheet chooses, such as "look".
void setStyleProperty(QWidget* widget, const char* name, const QVariant& value);

/// Tests find a widget by its object name, and screen readers say its accessible name.
template <typename Widget>
Widget* named(Widget* widget, const QString& objectName, const QString& accessibleName = {}) {
  widget->setObjectName(objectName);
  widget->setAccessibleName(accessibleName);
  return widget;
}

/// The key of a press, or of the offer that comes before one to overrule a shortcut; else 0.
int keyOf(const QEvent& event);

/// Never takes its text for markup.
QLabel* makeLabel(const QString& text = {}, const char* look = "");
/// An empty label that is cut short where there is no room, rather than widening the window.
QLabel* makeReadout(const QString& objectName, const char* look = "muted", const QFont& font = {});
QLabel* makeParagraph(const QString& text, const char* look = "");
QLabel* makeHeading(const QString& text);
QLineEdit* makeField(const QString& objectName, const QString& accessibleName, const QString& placeholder = {});
QCheckBox* makeCheck(const QString& objectName, const QString& text, bool checked = false);
/// Enter does not press it, so that it stays with a dialog's main button.
QPushButton* makePushButton(const QString& text, const std::function<void()>& onClick);
QToolButton* makeTextButton(const QString& objectName, const QString& text = {}, const QString& tip = {},
                            const char* look = "quiet");
QToolButton* makeButton(QAction* action, const char* look = "");
QToolButton* makeIconButton(const QString& iconName, const QString& tip);
/// Deletes itself when it closes.
QMenu* makePopupMenu(QWidget* parent);
/// Makes a click on the button open the menu.
QToolButton* withMenu(QToolButton* button, QMenu* menu);

/// A coloured line of text that is hidden while it has nothing to say.
class NoteLabel : public QLabel {
 public:
  NoteLabel();
  void say(Severity severity, const QString& text);
  void clearNote() { say(Severity::Note, {}); }
};

/// Severity has a shape as well as a colour.
QString severityMark(Severity severity);
const char* severityLook(Severity severity);
QColor severityColour(Severity severity);
QLabel* makeSeverityMark(Severity severity);

/// The ground of a tile in a grid. The painter should be antialiasing.
void paintCard(QPainter& painter, const QRect& card, bool selected, bool current);
/// One line, in the middle of `area`'s height and cut short to its width. Returns the room that it took.
QRect paintText(QPainter& painter, const QRectF& area, const QString& text, const QColor& ink,
                Qt::Alignment side = Qt::AlignLeft, Qt::TextElideMode cut = Qt::ElideRight);
void paintSwatch(QPainter& painter, const QRectF& rect, const QColor& colour);
QIcon swatchIcon(const QColor& colour);

}  // namespace rl::ui
