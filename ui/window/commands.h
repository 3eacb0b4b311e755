#pragma once

#include "ui/panels/banner_stack.h"
#include "ui/panels/inspector.h"
#include "ui/panels/sidebar.h"
#include "ui/window/views.h"

namespace rl::ui {

/// The parts of a window that its commands work with.
struct WindowParts {
  Models& models;
  const Actions& actions;
  Views& views;
  BannerStack& banners;
  Sidebar& sidebar;
  Inspector& inspector;
};

/// A group of commands. It lives as long as the views do.
class Commands : public QObject {
 protected:
  explicit Commands(const WindowParts& parts)
      : QObject(&parts.views),
        models_(parts.models),
        actions_(parts.actions),
        views_(parts.views),
        banners_(parts.banners) {}

  template <typename Slot>
  void on(QAction* action, Slot slot) {
    connect(action, &QAction::triggered, this, std::move(slot));
  }
  static Offer offerOf(const QString& text, QAction* action) {
    return {text, [action] { action->trigger(); }};
  }
  QWidget* window() const { return views_.window(); }

  Models& models_;
  const Actions& actions_;
  Views& views_;
  BannerStack& banners_;
  Document& document_ = models_.document;
  Analysis& analysis_ = models_.analysis;
};

class OpenCommands;

/// The groups that nothing else calls. Each has a file of its own, and connects itself to its actions and panels.
void addEditCommands(const WindowParts& parts);
void addBoxCommands(const WindowParts& parts);
void addVersionCommands(const WindowParts& parts, OpenCommands& files);
void addPlaceKeeper(const WindowParts& parts);
void addAuditCommands(const WindowParts& parts);
void addImportCommands(const WindowParts& parts, OpenCommands& files);
void addPredictionCommands(const WindowParts& parts, OpenCommands& files);
void addVisionCommands(const WindowParts& parts);
void addSaveCommands(const WindowParts& parts, OpenCommands& files);
void addNotifier(const WindowParts& parts, OpenCommands& files);
void addFetchWatcher(const WindowParts& parts);

/// Enables each action exactly while it can be used, for as long as `views` lives. The commands rely on it, and do not
/// check again.
void keepActionsAvailable(Models& models, const Actions& actions, Views& views);

}  // namespace rl::ui
