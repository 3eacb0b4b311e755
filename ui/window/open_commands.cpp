#include "ui/window/open_commands.h"

#include <QDir>
#include <QMessageBox>
#include <QSettings>
#include <QStandardPaths>

#include "core/dataset/parts/division.h"
#include "core/demo/demo.h"
#include "core/workspace/workspace_file.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

constexpr auto kRecentSetting = "recent";

}  // namespace

OpenCommands::OpenCommands(const WindowParts& parts) : Commands(parts) {
  connectActions();
  listRecent();
  connect(&document_, &Document::replaced, this, &OpenCommands::rememberDataset);
  connect(&document_, &Document::openFailed, this, &OpenCommands::explainFailure);
  connect(&document_, &Document::replaced, this, [this] {
    if (document_.isOpen() && !pendingWorkspace_.empty()) document_.loadWorkspace(std::exchange(pendingWorkspace_, {}));
  });
  connect(&document_, &Document::completed, this, [this] {
    for (const Location& path : std::exchange(pendingPredictions_, {})) {
      const bool isListed = std::ranges::count(document_.history().predictions, resolvedPath(path)) > 0;
      if (!isListed && !document_.readOnly()) Q_EMIT predictionsOffered(path, /*quietly=*/true);
    }
  });
}

void OpenCommands::connectActions() {
  on(actions_.openFiles, [this] {
    chooseFiles(window(), {tr("Open Files"), startFolder()}, [this](const QStringList& paths) { open(paths); });
  });
  on(actions_.openFolder, [this] {
    chooseFolder(window(), {tr("Open Folder"), startFolder()},
                 [this](const Location& folder) { open(OpenOptions{{folder}}); });
  });
  on(actions_.openAddress, [this] {
    const UseAnswer<QString> add = [this](const QString& address) {
      Q_EMIT predictionsOffered(pathFrom(address), /*quietly=*/false);
    };
    askForAddress(
        window(), [this](const QString& address) { open(QStringList{address}); },
        document_.isComplete() ? add : nullptr);
  });
  on(actions_.openWithOptions,
     [this] { askHowToOpen(window(), lastTried_, [this](const OpenOptions& options) { open(options); }); });
  on(actions_.openWorkspace, [this] {
    chooseFile(window(), {tr("Open Workspace"), startFolder(), tr("Workspaces (*.rlens)")},
               [this](const Location& path) { openWorkspace(path); });
  });
  on(actions_.loadRecipe, [this] {
    chooseFile(window(), {tr("Apply Recipe"), startFolder(), tr("Recipes (*.json)")},
               [this](const Location& path) { document_.applyRecipe(path); });
  });
  on(actions_.openDemo, [this] { openDemo(); });
  on(actions_.openVolumeDemo, [this] { openDemo(/*volumes=*/true); });
  on(actions_.reload, [this] { open(document_.dataset().options); });
}

void OpenCommands::rememberDataset() {
  constexpr qsizetype kMostRemembered = 10;
  if (!document_.isOpen()) return;
  QStringList inputs;
  const OpenOptions& options = document_.dataset().options;
  for (const std::string& input :
       options.division ? std::vector{options.division->run().folder.text()} : options.inputs)
    inputs << (Location(input).isRemote() ? qs(input) : QDir::cleanPath(QDir::current().absoluteFilePath(qs(input))));
  QStringList entries = QSettings().value(kRecentSetting).toStringList();
  entries.prepend(inputs.join('\n'));
  entries.removeDuplicates();
  QSettings().setValue(kRecentSetting, entries.mid(0, kMostRemembered));
  listRecent();
}

void OpenCommands::listRecent() {
  QMenu* menu = actions_.recentMenu;
  for (QAction* action : menu->actions()) {
    menu->removeAction(action);
    action->deleteLater();
  }
  for (const QString& entry : QSettings().value(kRecentSetting).toStringList()) {
    const QStringList inputs = entry.split('\n');
    QString text = inputs.front();
    if (text.startsWith(QDir::homePath() + '/')) text.replace(0, QDir::homePath().size(), '~');
    text = menu->fontMetrics().elidedText(text, Qt::ElideMiddle, 460);
    if (inputs.size() > 1) text = tr("%1 and %2 more").arg(text).arg(inputs.size() - 1);
    menu->addAction(plainMenuText(text), this, [this, inputs] { open(inputs); })
        ->setToolTip(plainTip(inputs.mid(0, 10).join('\n')));
  }
  menu->setEnabled(!menu->isEmpty());
  views_.welcome().setRecent(menu->actions());
}

void OpenCommands::explainFailure(const QString& message) {
  pendingWorkspace_ = {};
  pendingPredictions_.clear();
  Banner banner{Severity::Error, message.split('\n'), {offerOf(tr("Open with Options…"), actions_.openWithOptions)}};
  if (lastTried_.inputs.size() == 1 && !Location(lastTried_.inputs.front()).isRemote() &&
      isPresent(lastTried_.inputs.front()))
    banner.actions.push_back(
        {tr("Import Annotations…"), [this, folder = lastTried_.inputs.front()] { Q_EMIT importRequested({folder}); }});
  banners_.post("open", banner);
}

QString OpenCommands::startFolder() const {
  return document_.isOpen() && !document_.dataset().isRemote() ? qs(document_.dataset().root.text())
                                                               : QDir::currentPath();
}

void OpenCommands::open(const QStringList& paths) {
  // A look at a remote file would stall the window, so those go by their names.
  const bool isRemote = !paths.isEmpty() && pathFrom(paths.front()).isRemote();
  if (paths.size() == 1 && (isRemote ? paths.front().endsWith(".rlens") : isWorkspaceFile(pathFrom(paths.front()))))
    return openWorkspace(pathFrom(paths.front()));
  const auto isImage = [](const QString& path) { return hasImageExtension(path.toStdString()); };
  if (document_.isComplete() && !paths.isEmpty() && std::ranges::all_of(paths, isImage))
    return Q_EMIT imagesOffered(paths);
  const auto arePredictions = [](const QString& path) { return looksLikePredictions(pathFrom(path)); };
  if (document_.isOpen() && !paths.isEmpty() && !isRemote && std::ranges::all_of(paths, arePredictions)) {
    for (const QString& path : paths) Q_EMIT predictionsOffered(pathFrom(path), /*quietly=*/false);
    return;
  }
  OpenOptions options;
  for (const QString& path : paths) options.inputs.push_back(QFile::encodeName(path).toStdString());
  if (!paths.isEmpty()) open(std::move(options));
}

void OpenCommands::open(OpenOptions options) {
  if (!mayLeave(false)) return;
  lastTried_ = std::move(options);
  document_.open(lastTried_);
}

bool OpenCommands::mayLeave(bool quitting) {
  QStringList losses;
  if (document_.journalError()) losses << tr("Your edits could not be saved, and will be lost.");
  if (quitting && models_.tasks.busy())
    losses << tr("A task is still running. Closing cancels it and removes its partial output.");
  if (quitting && models_.spec.hasUnsavedEdits())
    losses << tr("Your changes to the spec will be lost. To keep them, choose Save in the Spec panel (Ctrl+P).");
  if (losses.isEmpty()) return true;
  QMessageBox question(QMessageBox::Warning, tr("Close"), losses.join("\n\n"), QMessageBox::Cancel, window());
  const QAbstractButton* leave = question.addButton(tr("Close Anyway"), QMessageBox::DestructiveRole);
  question.setDefaultButton(QMessageBox::Cancel);
  question.exec();
  return question.clickedButton() == leave;
}

void OpenCommands::openDemo(bool volumes) {
  const Location folder = pathFrom(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
                          "recordlens" / RECORDLENS_VERSION / (volumes ? "volume-demo" : "detection-demo");
  const auto write = volumes ? writeVolumeDemo : writeDemo;
  models_.tasks.queue([folder, write](Job& job) { return isFolder(folder) ? Result<>() : write(folder, false, job); },
                      [this, folder, volumes](const Result<>& written) {
                        if (!written)
                          return banners_.postFailure(tr("The demo could not be written."), written.error());
                        open(OpenOptions{{folder}});
                        if (!volumes) addPredictionsLater({folder / kDemoPredictionsFile});
                      });
}

void OpenCommands::offerToLocate(const Location& path, const Error& error) {
  const auto locate = [this, path] {
    chooseFolder(window(), {tr("Locate the Dataset"), qs(path.parent().text())},
                 [this, path](const Location& folder) { openWorkspace(path, folder); });
  };
  const bool hasMoved = error.code == ErrorCode::NotFound && isFile(path);
  banners_.postFailure(tr("The workspace could not be opened."), error,
                       hasMoved ? std::vector<Offer>{{tr("Locate…"), locate}} : std::vector<Offer>());
}

void OpenCommands::openWorkspace(const Location& path, const Location& movedTo) {
  const DatasetPtr current = document_.isOpen() ? document_.source()->sharedDataset() : nullptr;
  task_.queue(
      [path, movedTo, current]() -> Result<std::optional<OpenOptions>> {
        // It is for the open dataset unless it lies beside another, or names none of its files.
        const Result<OpenOptions> own = datasetOfWorkspaceFile(path, movedTo);
        const auto isOpen = [&](const std::string& file) { return current->isSource(file); };
        if (current && (own ? std::ranges::all_of(own->inputs, isOpen) : workspaceConcerns(path, *current)))
          return std::nullopt;
        return own;
      },
      [this, path](const Result<std::optional<OpenOptions>>& other) {
        if (!other) return offerToLocate(path, other.error());
        banners_.dismiss(BannerStack::kTaskTopic);
        if (!*other) return document_.loadWorkspace(path);
        pendingWorkspace_ = path;
        open(**other);
      });
}

}  // namespace rl::ui
