#pragma once

#include "core/formats/format.h"
#include "ui/panels/banner_stack.h"
#include "ui/theme/choosers.h"
#include "ui/window/actions.h"
#include "ui/window/models.h"

namespace rl::ui {

/// Whatever writes files of the user's choosing: exports, pictures, reports, workspaces and recipes.
class SaveCommands : public QObject {
  Q_OBJECT

 public:
  SaveCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners);

 Q_SIGNALS:
  void openRequested(const rl::OpenOptions& exported);

 private:
  /// Finds a free folder in the background: beside the dataset, or at home if that place is hidden or read-only.
  void withFreeFolder(const std::string& ending, const UsePath& use);
  void askToExport(const ExportOptions& start);
  void runExport(const ExportOptions& options);
  void savePictures();
  /// Of the records that pass the filter. It waits for the audit to finish.
  void saveReport(const Location& path);
  void saveWorkspace(const Location& path);
  void saveRecipe(const Location& path);
  void save(const QString& done, const std::function<Result<>(const History&)>& write);

  QWidget* window_;
  Models& models_;
  const Actions& actions_;
  BannerStack& banners_;
  ExportOptions lastExport_;
  const Format* lastFormat_ = nullptr;
  Worker folderFinder_;
  Worker writer_;
};

}  // namespace rl::ui
