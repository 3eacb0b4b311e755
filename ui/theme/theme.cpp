#include "ui/theme/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QDBusVariant>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QSettings>
#include <QStyle>
#include <QSvgRenderer>

namespace rl::ui {
namespace {

constexpr auto kAppearanceGroup = "org.freedesktop.appearance";
constexpr auto kSchemeKey = "color-scheme";

Colours& currentColours() {
  static Colours current(/*dark=*/false);
  return current;
}

QByteArray readResource(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

class TintedIconEngine final : public QIconEngine {
 public:
  explicit TintedIconEngine(QByteArray svg) : svg_(std::move(svg)) {}

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor ink = mode == QIcon::Disabled ? colours().faint : colours().text;
    QSvgRenderer(QByteArray(svg_).replace("currentColor", ink.name().toLatin1())).render(painter, rect);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint(&painter, pixmap.rect(), mode, state);
    return pixmap;
  }

  QIconEngine* clone() const override { return new TintedIconEngine(svg_); }

 private:
  QByteArray svg_;
};

QPalette paletteOf(const Colours& theme) {
  QPalette palette(theme.control, theme.panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.faint);
  }
  palette.setColor(QPalette::Base, theme.field);
  palette.setColor(QPalette::AlternateBase, theme.card);
  palette.setColor(QPalette::ToolTipBase, theme.bar);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::HighlightedText, theme.text);
  palette.setColor(QPalette::PlaceholderText, theme.faint);
  palette.setColor(QPalette::Link, theme.accent);
  return palette;
}

}  // namespace

QString Colours::fillIn(QString sheet) const {
  for (const auto& [name, colour] : byName_.asKeyValueRange()) sheet.replace('@' + name + ';', colour.name() + ';');
  return sheet;
}

const Colours& colours() {
  return currentColours();
}

QFont monoFont() {
  static const QString family = QFontDatabase::hasFamily("DejaVu Sans Mono")
                                    ? "DejaVu Sans Mono"
                                    : QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
  QFont font(family);
  font.setStyleHint(QFont::Monospace);
  font.setPixelSize(12);
  return font;
}

QFont sizedFont(int pixels, QFont::Weight weight) {
  QFont font = QApplication::font();
  font.setPixelSize(pixels);
  font.setWeight(weight);
  return font;
}

QIcon icon(const QString& name) {
  return QIcon(new TintedIconEngine(readResource(":/icons/" + name + ".svg")));
}

Theme::Theme(QObject* parent)
    : QObject(parent),
      choice_(static_cast<Choice>(std::clamp(QSettings().value("theme").toInt(), 0, 2))),
      systemIsDark_(QApplication::palette().window().color().lightness() < 128) {
  QApplication::setStyle("Fusion");
  QFont font = QFontDatabase::hasFamily("Inter") ? QFont("Inter") : QApplication::font();
  font.setPixelSize(13);
  QApplication::setFont(font);
  apply();
  followDesktop();
}

/// Qt 6.4 does not pass on the desktop's preference, so it is asked of the desktop portal.
void Theme::followDesktop() {
  if (qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS") || QGuiApplication::platformName() == "offscreen") return;
  const QString service = "org.freedesktop.portal.Desktop";
  const QString path = "/org/freedesktop/portal/desktop";
  const QString settings = "org.freedesktop.portal.Settings";
  QDBusConnection bus = QDBusConnection::sessionBus();
  qRegisterMetaType<QDBusVariant>();  // or connect() cannot match the slot, and fails without a word
  bus.connect(service, path, settings, "SettingChanged", this,
              SLOT(desktopSettingChanged(QString, QString, QDBusVariant)));
  QDBusMessage read = QDBusMessage::createMethodCall(service, path, settings, "Read");
  read << QString(kAppearanceGroup) << QString(kSchemeKey);
  connect(new QDBusPendingCallWatcher(bus.asyncCall(read), this), &QDBusPendingCallWatcher::finished, this,
          [this](QDBusPendingCallWatcher* call) {
            const QDBusPendingReply<QDBusVariant> reply = *call;
            // Read wraps the value in one variant more than the signal does.
            if (reply.isValid())
              desktopSettingChanged(kAppearanceGroup, kSchemeKey, reply.value().variant().value<QDBusVariant>());
          });
}

void Theme::desktopSettingChanged(const QString& group, const QString& key, const QDBusVariant& value) {
  constexpr uint kPrefersDark = 1;
  if (group != kAppearanceGroup || key != kSchemeKey) return;
  systemIsDark_ = value.variant().toUInt() == kPrefersDark;
  apply();
}

void Theme::choose(Choice choice) {
  choice_ = choice;
  QSettings().setValue("theme", static_cast<int>(choice));
  apply();
}

void Theme::styleWidgets() {
  stylesWidgets_ = true;
  apply();
}

void Theme::apply() {
  currentColours() = Colours(choice_ == Choice::Dark || (choice_ == Choice::System && systemIsDark_));
  const QString sheet = colours().fillIn(QString::fromUtf8(readResource(":/theme/window.qss")));
  QApplication::setPalette(paletteOf(colours()));
  if (stylesWidgets_ && qApp->styleSheet() != sheet) qApp->setStyleSheet(sheet);
}

}  // namespace rl::ui
