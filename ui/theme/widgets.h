#pragma once

#include <cstdint>
#include <string_view>

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "core/base/job.h"
#include "core/dataset/notice.h"

/// Small pieces that make the window's parts look and behave alike.
namespace rl::ui {

inline QString qs(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// Bytes from a dataset, as one safe line.
QString shown(std::string_view bytes);
QString number(std::uint64_t count);
/// "1 record", "12,345 records"
QString counted(std::uint64_t count, const QString& singular, const QString& plural);
/// A message from the core as a sentence: capitalised unless it starts with a path, and ended.
QString sentence(std::string_view message);
/// The same, followed by its remedy in terms of the window's controls.
QString sentence(std::string_view message, Remedy remedy);
inline QString sentence(const Error& error) {
  return sentence(error.message(), error.remedy);
}
/// "Indexing 64%"
QString progressText(const Job::Progress& progress);
/// Qt takes a tooltip for rich text if it looks like it, and a menu's & for a mnemonic.
QString plainTip(const QString& text);
QString plainMenuText(QString text);

/// Either of the two keys.
inline bool isEnter(int key) {
  return key == Qt::Key_Return || key == Qt::Key_Enter;
}

/// Chooses one of the style sheet's looks.
void setLook(QWidget* widget, const char* look);
void setFlag(QWidget* widget, const char* name, bool value);

/// Never takes its text for markup.
QLabel* makeLabel(const QString& text = {}, const char* look = "");
QLabel* makeHeading(const QString& text);
QLineEdit* makeField(const QString& objectName, const QString& accessibleName, const QString& placeholder = {});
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
void paintSwatch(QPainter& painter, const QRectF& rect, const QColor& colour);
QIcon swatchIcon(const QColor& colour);

}  // namespace rl::ui
