#include "ui/window/open_commands.h"

#include <QDir>
#include <QMessageBox>
#include <QStandardPaths>

#include "core/demo/demo.h"
#include "core/workspace/workspace_file.h"
#include "ui/dialogs/open_dialog.h"

namespace rl::ui {

OpenCommands::OpenCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners)
    : QObject(window),
      window_(window),
      models_(models),
      actions_(actions),
      banners_(banners),
      imports_(new ImportCommands(this, window, models, banners)) {
  connectActions();
  connect(imports_, &ImportCommands::imported, this, [this](const OpenOptions& result) { open(result); });
  connect(&models.document, &Document::openFailed, this, &OpenCommands::explainFailure);
  connect(&models.document, &Document::replaced, this, [this] {
    if (models_.document.isOpen() && !pendingWorkspace_.empty())
      models_.document.loadWorkspace(std::exchange(pendingWorkspace_, {}));
  });
}

void OpenCommands::connectActions() {
  connect(actions_.openFiles, &QAction::triggered, this, [this] {
    chooseFiles(window_, {tr("Open Files"), startFolder()}, [this](const QStringList& paths) { open(paths); });
  });
  connect(actions_.openFolder, &QAction::triggered, this, [this] {
    chooseFolder(window_, {tr("Open Folder"), startFolder()},
                 [this](const Location& folder) { open(OpenOptions{{folder}}); });
  });
  connect(actions_.openWithOptions, &QAction::triggered, this, [this] {
    auto* dialog = new OpenDialog(window_, lastTried_);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { open(dialog->options().value()); });
    dialog->open();
  });
  connect(actions_.openWorkspace, &QAction::triggered, this, [this] {
    chooseFile(window_, {tr("Open Workspace"), startFolder(), tr("Workspaces (*.rlens)")},
               [this](const Location& path) { openWorkspace(path); });
  });
  connect(actions_.loadRecipe, &QAction::triggered, this, [this] {
    chooseFile(window_, {tr("Apply Recipe"), startFolder(), tr("Recipes (*.json)")},
               [this](const Location& path) { models_.document.applyRecipe(path); });
  });
  connect(actions_.importLabels, &QAction::triggered, this, [this] { imports_->ask({}); });
  connect(actions_.openDemo, &QAction::triggered, this, [this] { openDemo(); });
  connect(actions_.openVolumeDemo, &QAction::triggered, this, [this] { openDemo(/*volumes=*/true); });
  connect(actions_.reload, &QAction::triggered, this, [this] { open(models_.document.dataset().options); });
}

void OpenCommands::explainFailure(const QString& message) {
  pendingWorkspace_ = {};
  Banner banner{Severity::Error, message.split('\n')};
  banner.actions.push_back({tr("Open with Options…"), [this] { actions_.openWithOptions->trigger(); }});
  if (lastTried_.inputs.size() == 1 && isFolder(lastTried_.inputs.front()))
    banner.actions.push_back({tr("Import…"), [this, folder = lastTried_.inputs.front()] { imports_->ask({folder}); }});
  banners_.post("open", banner);
}

QString OpenCommands::startFolder() const {
  return models_.document.isOpen() ? qs(models_.document.dataset().root.text()) : QDir::currentPath();
}

void OpenCommands::open(const QStringList& paths) {
  if (paths.size() == 1 && paths.front().endsWith(".rlens")) return openWorkspace(pathFrom(paths.front()));
  if (paths.size() == 1 && ImportCommands::isLabelFile(paths.front())) return imports_->ask({pathFrom(paths.front())});
  OpenOptions options;
  for (const QString& path : paths) options.inputs.push_back(QFile::encodeName(path).toStdString());
  if (!paths.isEmpty()) open(std::move(options));
}

void OpenCommands::open(OpenOptions options) {
  if (!mayLeave(false)) return;
  lastTried_ = std::move(options);
  models_.document.open(lastTried_);
}

bool OpenCommands::mayLeave(bool quitting) {
  QStringList losses;
  if (models_.document.journalError()) losses << tr("Your edits could not be saved, and will be lost.");
  if (quitting && models_.tasks.busy())
    losses << tr("A job is still running. It will be cancelled, and leave no files behind.");
  if (quitting && models_.spec.hasUnsavedEdits())
    losses << tr("Your changes to the spec will be lost. To keep them, choose Save in the Spec panel (Ctrl+P).");
  if (losses.isEmpty()) return true;
  QMessageBox question(QMessageBox::Warning, tr("Close"), losses.join("\n\n"), QMessageBox::Cancel, window_);
  const QAbstractButton* leave = question.addButton(tr("Close Anyway"), QMessageBox::DestructiveRole);
  question.setDefaultButton(QMessageBox::Cancel);
  question.exec();
  return question.clickedButton() == leave;
}

void OpenCommands::openDemo(bool volumes) {
  const Location folder = pathFrom(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
                          "recordlens" / RECORDLENS_VERSION / (volumes ? "volume-demo" : "demo");
  const auto write = volumes ? writeVolumeDemo : writeDemo;
  models_.tasks.run([folder, write](Job& job) { return isFolder(folder) ? Result<>() : write(folder, false, job); },
                    [this, folder](const Result<>& written) {
                      written ? open(OpenOptions{{folder}})
                              : banners_.postFailure(tr("The demo could not be written."), written.error());
                    });
}

void OpenCommands::openWorkspace(const Location& path) {
  const DatasetPtr current = models_.document.isOpen() ? models_.document.source()->sharedDataset() : nullptr;
  worker_.run(
      [path, current](Job&) -> Result<std::optional<OpenOptions>> {
        // It is for the open dataset unless it lies beside another.
        const Result<OpenOptions> own = datasetOfWorkspaceFile(path);
        const auto isOpen = [&](const std::string& file) { return current->isSource(file); };
        if (current && (!own || std::ranges::all_of(own->inputs, isOpen))) return std::nullopt;
        return own;
      },
      [this, path](const Result<std::optional<OpenOptions>>& other) {
        if (!other) return banners_.postFailure(tr("The workspace could not be opened."), other.error());
        if (!*other) return models_.document.loadWorkspace(path);
        pendingWorkspace_ = path;
        open(**other);
      });
}

}  // namespace rl::ui
