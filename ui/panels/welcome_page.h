#pragma once

#include <QVBoxLayout>
#include <QWidget>

namespace rl::ui {

/// What the window shows while nothing is open.
class WelcomePage : public QWidget {
  Q_OBJECT

 public:
  /// The ways to begin. The first is the usual one.
  WelcomePage(const QList<QAction*>& common, const QList<QAction*>& rarer);

  void setRecent(const QList<QAction*>& actions);
  void setDropActive(bool active);

 private:
  QWidget* target_;
  QWidget* recentHeading_;
  QVBoxLayout* recent_;
};

}  // namespace rl::ui
