#pragma once

#include "ui/window/commands.h"

namespace rl::ui {

/// Whatever opens files of the user's choosing: datasets, recent ones, the demos, workspaces and recipes.
class OpenCommands : public Commands {
  Q_OBJECT

 public:
  explicit OpenCommands(const WindowParts& parts);

  /// Datasets, a single workspace file, predictions or images for the open dataset, or a single file of labels to
  /// import.
  void open(const QStringList& paths);
  void open(OpenOptions options);
  /// Once the next dataset is open.
  void addPredictionsLater(std::vector<Location> paths) { pendingPredictions_ = std::move(paths); }
  void openDemo(bool volumes = false);

  /// Asks first if leaving the dataset would lose edits, or quitting would lose a spec or stop an export.
  bool mayLeave(bool quitting);

 Q_SIGNALS:
  void predictionsOffered(const rl::Location& path, bool quietly);
  void imagesOffered(const QStringList& paths);
  void importRequested(const rl::ImportOptions& start);

 private:
  void connectActions();
  void rememberDataset();
  void listRecent();
  void explainFailure(const QString& message);
  /// `movedTo` is where the user says that its data is now.
  void openWorkspace(const Location& path, const Location& movedTo = {});
  void offerToLocate(const Location& path, const Error& error);
  QString startFolder() const;

  OpenOptions lastTried_;
  Location pendingWorkspace_;  // to load once its dataset is open
  std::vector<Location> pendingPredictions_;
  Task task_;
};

}  // namespace rl::ui
