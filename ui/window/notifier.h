#pragma once

#include "ui/window/commands.h"
#include "ui/window/open_commands.h"

namespace rl::ui {

/// Turns what happens to the document into banners, each with the step that would mend it.
class Notifier : public Commands {
  Q_OBJECT

 public:
  Notifier(const WindowParts& parts, OpenCommands& files);

 private:
  void showNotices();
  void showSiblings();
  void showPartialRules();
  void showJournalState();

  OpenCommands& files_;
};

}  // namespace rl::ui
