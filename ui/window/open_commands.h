#pragma once

#include "ui/panels/banner_stack.h"
#include "ui/window/actions.h"
#include "ui/window/import_commands.h"
#include "ui/window/models.h"

namespace rl::ui {

/// Whatever opens files of the user's choosing: datasets, the demos, workspaces and recipes.
class OpenCommands : public QObject {
  Q_OBJECT

 public:
  OpenCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners);

  /// Datasets, a single workspace file, or a single file of labels to import.
  void open(const QStringList& paths);
  void open(OpenOptions options);
  void openDemo(bool volumes = false);

  /// Asks first if leaving the dataset would lose edits, or quitting would lose a spec or stop an export.
  bool mayLeave(bool quitting);

 private:
  void connectActions();
  void explainFailure(const QString& message);
  void openWorkspace(const Location& path);
  QString startFolder() const;

  QWidget* window_;
  Models& models_;
  const Actions& actions_;
  BannerStack& banners_;
  OpenOptions lastTried_;
  ImportCommands* imports_;
  Location pendingWorkspace_;  // to load once its dataset is open
  Worker worker_;
};

}  // namespace rl::ui
