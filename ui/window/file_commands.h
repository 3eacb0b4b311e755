#pragma once

#include "core/convert/export_as.h"
#include "ui/panels/banner_stack.h"
#include "ui/window/actions.h"
#include "ui/window/import_commands.h"
#include "ui/window/models.h"

namespace rl::ui {

/// The File menu, and recipes: whatever reads or writes files of the user's choosing.
class FileCommands : public QObject {
  Q_OBJECT

 public:
  FileCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners);

  /// Datasets, a single workspace file, or a single file of labels to import.
  void open(const QStringList& paths);
  void open(OpenOptions options);
  void openDemo(bool volumes = false);
  void openWorkspace(const fs::path& path);
  void saveWorkspace(const fs::path& path);
  void saveRecipe(const fs::path& path);
  /// Of the records that pass the filter. It waits for the audit to finish.
  void saveReport(const fs::path& path);

  /// Asks first if leaving the dataset would lose edits, or quitting would stop an export.
  bool mayLeave(bool quitting);

  const QList<QAction*>& recent() const { return recent_; }

 Q_SIGNALS:
  void recentChanged();

 private:
  void connectOpening();
  void connectSaving();
  void remember();
  void listRecent();
  QString startFolder() const;
  void askToExport(const ExportOptions& start);
  void runExport(const ExportOptions& options);
  void savePictures();
  void verify();
  /// Finds a free folder in the background: beside the dataset, or at home if that place is hidden or read-only.
  void withFreeFolder(const std::string& ending, const std::function<void(const fs::path&)>& use);
  void save(const QString& done, const std::function<Result<>(const History&)>& write);
  void reportFailure(const QString& what, const Error& error, std::vector<Banner::Action> actions = {});

  QWidget* window_;
  Models& models_;
  const Actions& actions_;
  BannerStack& banners_;
  QList<QAction*> recent_;
  OpenOptions lastTried_;
  ExportOptions lastExport_;
  std::optional<LabelFormat> lastFormat_;
  ImportCommands* imports_;
  fs::path pendingWorkspace_;  // to load once its dataset is open
  Worker quickTasks_;
};

}  // namespace rl::ui
