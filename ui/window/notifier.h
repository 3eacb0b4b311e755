#pragma once

#include <QTimer>

#include "ui/panels/banner_stack.h"
#include "ui/window/actions.h"
#include "ui/window/open_commands.h"

namespace rl::ui {

/// Turns what happens to the document into banners, each with the step that would mend it.
class Notifier : public QObject {
  Q_OBJECT

 public:
  Notifier(Document& document, const Actions& actions, OpenCommands& files, BannerStack& banners);

  /// For something that the user has just tried. It goes away by itself.
  void refuse(const QString& message);

 private:
  void showNotices();
  void showSiblings();
  void showPartialRules();
  void showJournalState();
  Banner::Action actionFor(const QString& text, QAction* action) const;

  Document& document_;
  const Actions& actions_;
  OpenCommands& files_;
  BannerStack& banners_;
  QTimer refusalTimer_;
};

}  // namespace rl::ui
