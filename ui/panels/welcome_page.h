#pragma once

#include <QBoxLayout>
#include <QFrame>

#include "ui/theme/widgets.h"

namespace rl::ui {

/// What the window shows while nothing is open.
class WelcomePage : public QFrame {
  Q_OBJECT

 public:
  /// The ways to begin. The first is the usual one.
  WelcomePage(const QList<QAction*>& common, const QList<QAction*>& rarer);

  void setRecent(const QList<QAction*>& actions);
  void setDropActive(bool active);

 private:
  QWidget* target_ = named(new QFrame, "dropTarget");
  QWidget* recentHeading_ = makeHeading(tr("Recent"));
  QBoxLayout* recent_ = vbox({}, 1);
};

}  // namespace rl::ui
