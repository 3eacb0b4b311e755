#include "ui/theme/widgets.h"

#include <QAction>
#include <QCoreApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QPixmapCache>
#include <QStyle>
#include <QtMath>

namespace rl::ui {

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value) {
  if (widget->property(name) == value) return;
  widget->setProperty(name, value);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  QEvent restyled(QEvent::StyleChange);  // a frame works out its padding only on this
  QCoreApplication::sendEvent(widget, &restyled);
}

QPoint arrowOf(int key) {
  return {int{key == Qt::Key_Right} - int{key == Qt::Key_Left}, int{key == Qt::Key_Down} - int{key == Qt::Key_Up}};
}

int pageStepOf(int key) {
  return int{key == Qt::Key_PageDown} - int{key == Qt::Key_PageUp};
}

int keyOf(const QEvent& event) {
  const bool isKey = event.type() == QEvent::ShortcutOverride || event.type() == QEvent::KeyPress;
  return isKey ? static_cast<const QKeyEvent&>(event).key() : 0;
}

QLabel* makeLabel(const QString& text, const char* look) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("look", look);
  return label;
}

QLabel* makeReadout(const QString& objectName, const char* look, const QFont& font) {
  QLabel* label = named(makeLabel({}, look), objectName);
  label->setFont(font);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

QLabel* makeParagraph(const QString& text, const char* look) {
  QLabel* label = makeLabel(text, look);
  label->setWordWrap(true);
  return label;
}

QLabel* makeHeading(const QString& text) {
  QLabel* label = makeLabel(text, "heading");
  QFont font = label->font();
  font.setCapitalization(QFont::AllUppercase);
  font.setLetterSpacing(QFont::AbsoluteSpacing, 0.6);
  label->setFont(font);
  return label;
}

QLineEdit* makeField(const QString& objectName, const QString& accessibleName, const QString& placeholder) {
  QLineEdit* field = named(new QLineEdit, objectName, accessibleName);
  field->setPlaceholderText(placeholder);
  field->setFont(monoFont());
  field->setMinimumHeight(28);
  return field;
}

QCheckBox* makeCheck(const QString& objectName, const QString& text, bool checked) {
  QCheckBox* box = named(new QCheckBox(text), objectName);
  box->setChecked(checked);
  return box;
}

QPushButton* makePushButton(const QString& text, const std::function<void()>& onClick) {
  auto* button = new QPushButton(text);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, button, onClick);
  return button;
}

QToolButton* makeTextButton(const QString& objectName, const QString& text, const QString& tip, const char* look) {
  QToolButton* button = named(new QToolButton, objectName);
  button->setText(text);
  button->setToolTip(tip);
  button->setProperty("look", look);
  return button;
}

QToolButton* makeButton(QAction* action, const char* look) {
  QToolButton* button = named(new QToolButton, action->objectName() + "Button", action->iconText());
  button->setDefaultAction(action);
  button->setProperty("look", look);
  return button;
}

QToolButton* makeIconButton(const QString& iconName, const QString& tip) {
  QToolButton* button = named(makeTextButton({}, {}, tip), {}, tip);
  button->setIcon(icon(iconName));
  return button;
}

QMenu* makePopupMenu(QWidget* parent) {
  auto* menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  return menu;
}

QToolButton* withMenu(QToolButton* button, QMenu* menu) {
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

NoteLabel::NoteLabel() {
  setTextFormat(Qt::PlainText);
  setWordWrap(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
  setMinimumWidth(100);  // or a long path would widen the window
  hide();
}

void NoteLabel::say(Severity severity, const QString& text) {
  if (!text.isEmpty()) setStyleProperty(this, "look", severityLook(severity));
  setText(text.isEmpty() || severity == Severity::Note ? text : severityMark(severity) + "  " + text);
  setHidden(text.isEmpty());
}

QString severityMark(Severity severity) {
  return severity == Severity::Error ? "●" : severity == Severity::Warning ? "▲" : "◆";
}

const char* severityLook(Severity severity) {
  return kSeverityNames[severity].data();
}

QColor severityColour(Severity severity) {
  return severity == Severity::Error     ? colours().error
         : severity == Severity::Warning ? colours().warning
                                         : colours().muted;
}

QLabel* makeSeverityMark(Severity severity) {
  QLabel* mark = makeLabel(severityMark(severity));
  mark->setProperty("mark", severityLook(severity));
  mark->setToolTip(qs(kSeverityNames[severity]));
  mark->setFont(sizedFont(12));
  return mark;
}

void paintCard(QPainter& painter, const QRect& card, bool selected, bool current) {
  // Copying a card takes a tenth of the time of drawing its smooth outline.
  const double ratio = painter.device()->devicePixelRatioF();
  const QString key = QString::asprintf("card %d %d %g %d %d %x", card.width(), card.height(), ratio, selected, current,
                                        colours().card.rgb());
  QPixmap drawn;
  if (!QPixmapCache::find(key, &drawn)) {
    drawn = QPixmap(card.size() * ratio);
    drawn.setDevicePixelRatio(ratio);
    drawn.fill(colours().stage);
    QPainter inside(&drawn);
    inside.setRenderHint(QPainter::Antialiasing);
    const double inset = current ? 1 : 0.5;
    inside.setPen(current || selected ? QPen(colours().accent, 2 * inset) : Qt::NoPen);
    inside.setBrush(selected ? colours().selection : colours().card);
    inside.drawRoundedRect(QRectF({}, card.size()).adjusted(inset, inset, -inset, -inset), 6, 6);
    inside.end();
    QPixmapCache::insert(key, drawn);
  }
  painter.drawPixmap(card.topLeft(), drawn);
}

QRect paintText(QPainter& painter, const QRectF& area, const QString& text, const QColor& ink, Qt::Alignment side,
                Qt::TextElideMode cut) {
  QRectF used;
  painter.setPen(ink);
  painter.drawText(area, side | Qt::AlignVCenter, painter.fontMetrics().elidedText(text, cut, qFloor(area.width())),
                   &used);
  return used.toAlignedRect();
}

void paintSwatch(QPainter& painter, const QRectF& rect, const QColor& colour) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(rect, rect.width() * 0.3, rect.width() * 0.3);
  painter.restore();
}

QIcon swatchIcon(const QColor& colour) {
  QPixmap pixmap(48, 48);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  paintSwatch(painter, QRectF(9, 9, 30, 30), colour);
  painter.end();
  QIcon swatch(pixmap);
  swatch.addPixmap(pixmap, QIcon::Selected);
  return swatch;
}

}  // namespace rl::ui
