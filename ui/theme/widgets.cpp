#include "ui/theme/widgets.h"

#include <QAction>
#include <QCoreApplication>
#include <QPainter>
#include <QPixmapCache>
#include <QStyle>
#include <QTextDocument>

#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value) {
  if (widget->property(name) == value) return;
  widget->setProperty(name, value);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  QEvent restyled(QEvent::StyleChange);  // a frame works out its padding only on this
  QCoreApplication::sendEvent(widget, &restyled);
}

}  // namespace

QString shown(std::string_view bytes) {
  return qs(printable(bytes, 400));
}

QString number(std::uint64_t count) {
  return qs(formatCount(count));
}

QString counted(std::uint64_t count, const QString& singular, const QString& plural) {
  return number(count) + ' ' + (count == 1 ? singular : plural);
}

QString sentence(std::string_view message) {
  QString text = qs(message);
  if (text.isEmpty()) return text;
  const QString firstWord = text.section(' ', 0, 0);
  if (std::ranges::all_of(firstWord, [](QChar c) { return c.isLetter(); })) text[0] = text[0].toUpper();
  return text.endsWith('.') || text.endsWith('?') ? text : text + '.';
}

QString sentence(std::string_view message, Remedy remedy) {
  const auto with = [&](const QString& advice) { return sentence(message) + ' ' + advice; };
  switch (remedy) {
    case Remedy::None: break;
    case Remedy::SkipDamaged: return with(QObject::tr("To keep the rest, choose to skip what is damaged."));
    case Remedy::MergeLabels: return with(QObject::tr("To go on, choose to merge the label maps."));
    case Remedy::ChooseImages: return with(QObject::tr("Choose the folder that holds the images."));
    case Remedy::ChooseLabelMap: return with(QObject::tr("Choose a label map."));
    case Remedy::ChooseFormat: return with(QObject::tr("Choose its format."));
    case Remedy::Uncompress: return with(QObject::tr("Choose no compression."));
    case Remedy::OmitMasks: return with(QObject::tr("Choose not to store masks."));
  }
  return sentence(message);
}

QString progressText(const Job::Progress& progress) {
  return qs(progress.stage) + QString(" %1%").arg(qRound(progress.fraction * 100));
}

QString plainTip(const QString& text) {
  return text.isEmpty() ? text
                        : Qt::convertFromPlainText(text, text.size() > 80 ? Qt::WhiteSpaceNormal : Qt::WhiteSpacePre);
}

QString plainMenuText(QString text) {
  return text.replace('&', "&&");
}

void setLook(QWidget* widget, const char* look) {
  setStyleProperty(widget, "look", QString(look));
}

void setFlag(QWidget* widget, const char* name, bool value) {
  setStyleProperty(widget, name, value);
}

QLabel* makeLabel(const QString& text, const char* look) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("look", look);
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
  auto* field = new QLineEdit;
  field->setObjectName(objectName);
  field->setAccessibleName(accessibleName);
  field->setPlaceholderText(placeholder);
  field->setFont(monoFont());
  field->setMinimumHeight(28);
  return field;
}

QToolButton* makeButton(QAction* action, const char* look) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setObjectName(action->objectName() + "Button");
  button->setAccessibleName(action->iconText());
  button->setProperty("look", look);
  return button;
}

QToolButton* makeIconButton(const QString& iconName, const QString& tip) {
  auto* button = new QToolButton;
  button->setIcon(icon(iconName));
  button->setToolTip(tip);
  button->setAccessibleName(tip);
  button->setProperty("look", "quiet");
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
  if (!text.isEmpty()) setLook(this, severityLook(severity));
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
