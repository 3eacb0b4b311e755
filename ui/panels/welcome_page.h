#pragma once

#include <QVBoxLayout>
#include <QWidget>

namespace rl::ui {

/// What the window shows while nothing is open.
class WelcomePage : public QWidget {
  Q_OBJECT

 public:
  WelcomePage(QAction* openFolder, QAction* openFiles, QAction* openDemo, QAction* importLabels);

  void setRecent(const QList<QAction*>& actions);
  void setDropActive(bool active);

 private:
  QWidget* target_;
  QWidget* recentHeading_;
  QVBoxLayout* recent_;
};

}  // namespace rl::ui
