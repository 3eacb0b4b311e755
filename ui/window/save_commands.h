#pragma once

#include "ui/window/commands.h"

namespace rl::ui {

/// Whatever writes files of the user's choosing: exports, pictures, reports, workspaces and recipes.
class SaveCommands : public Commands {
  Q_OBJECT

 public:
  explicit SaveCommands(const WindowParts& parts);

 Q_SIGNALS:
  void openRequested(const rl::OpenOptions& exported);

 private:
  /// Finds a free folder in the background: beside the dataset, or at home if that place is hidden or read-only.
  void withFreeFolder(const std::string& ending, const UsePath& use);
  void askToExport(const ExportOptions& start);
  void runExport(const ExportOptions& options, const Format& format);
  void savePictures(RenderOptions options);
  /// Of the records that pass the filter. It waits for the audit to finish.
  void saveReport(const Location& path);
  void saveWorkspace(const Location& path);
  void saveRecipe(const Location& path);
  void save(const QString& done, const std::function<Result<>(const History&)>& write);

  ExportOptions lastExport_;
  const Format* lastFormat_ = nullptr;
  Task folderFinder_;
  Task writer_;
};

}  // namespace rl::ui
