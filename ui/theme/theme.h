#pragma once

#include <optional>

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QObject>

class QDBusVariant;

namespace rl::ui {

struct Colours {
  QColor stage;  ///< behind pictures
  QColor panel;
  QColor bar;
  QColor card;
  QColor field;
  QColor well;
  QColor control;
  QColor hover;
  QColor raised;
  QColor raisedEdge;
  QColor line;
  QColor border;
  QColor text;
  QColor muted;
  QColor faint;
  QColor accent;
  QColor accentHover;
  QColor selection;
  QColor error;
  QColor errorWash;
  QColor warning;
  QColor warningWash;
  QColor success;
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
