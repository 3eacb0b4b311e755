#pragma once

#include <QColor>
#include <QFont>
#include <QHash>
#include <QIcon>
#include <QObject>

class QDBusVariant;

namespace rl::ui {

/// Each colour with its name in the style sheet, and its values in the dark theme and in the light one.
class Colours {
  bool dark_;  // first, since the colours below are made with these two
  QHash<QString, QColor> byName_;

 public:
  explicit Colours(bool dark) : dark_(dark) {}

  /// `sheet` with a colour in place of each "@name".
  QString fillIn(QString sheet) const;

  QColor stage = define("stage", 0x17191d, 0xe9ebef);  ///< behind pictures
  QColor panel = define("panel", 0x1f2227, 0xf7f8fa);
  QColor bar = define("bar", 0x24272e, 0xffffff);
  QColor card = define("card", 0x252830, 0xffffff);
  QColor field = define("field", 0x16181c, 0xffffff);
  QColor well = define("well", 0x191b20, 0xe9ebef);
  QColor control = define("control", 0x31353f, 0xdde1e8);
  QColor hover = define("hover", 0x3c414d, 0xd0d5de);
  QColor raised = define("raised", 0x3c414d, 0xffffff);
  QColor raisedEdge = define("raisedEdge", 0x454b58, 0xc0c6d0);
  QColor line = define("line", 0x30343d, 0xdde0e6);
  QColor border = define("border", 0x3d424e, 0xc9ced7);
  QColor text = define("text", 0xe4e7ec, 0x1c2027);
  QColor muted = define("muted", 0x9aa2b1, 0x5b6472);
  QColor faint = define("faint", 0x687080, 0x949caa);
  QColor accent = define("accent", 0x3b7dff, 0x2668ec);
  QColor accentHover = define("accentHover", 0x5790ff, 0x1b58d3);
  QColor selection = define("selection", 0x2a3b62, 0xd6e3fd);
  QColor error = define("error", 0xff6b6b, 0xd42f2f);
  QColor errorWash = define("errorWash", 0x45262a, 0xfddede);
  QColor warning = define("warning", 0xf5b73b, 0xb06f00);
  QColor warningWash = define("warningWash", 0x3d3420, 0xfdefc9);
  QColor success = define("success", 0x4ade80, 0x16924a);

 private:
  QColor define(const QString& name, QRgb dark, QRgb light) { return byName_[name] = QColor(dark_ ? dark : light); }
};

/// Those of the theme in force. For the GUI thread.
const Colours& colours();
QFont monoFont();
QFont sizedFont(int pixels, QFont::Weight weight = QFont::Normal);
/// One of resources/icons, drawn in the text colour of whichever theme is in force.
QIcon icon(const QString& name);

/// Styles the whole application, in light or dark.
class Theme : public QObject {
  Q_OBJECT

 public:
  enum class Choice { System, Light, Dark };

  explicit Theme(QObject* parent = nullptr);

  Choice choice() const { return choice_; }
  /// Applies it, and remembers it for the next start.
  void choose(Choice choice);
  /// Sets the style sheet. Call it once the window is put together: under a sheet, each change of a widget's parent
  /// styles it and all its children again.
  void styleWidgets();

 private Q_SLOTS:
  void desktopSettingChanged(const QString& group, const QString& key, const QDBusVariant& value);

 private:
  void followDesktop();
  void apply();

  Choice choice_;
  bool systemIsDark_;
  bool stylesWidgets_ = false;
};

}  // namespace rl::ui
