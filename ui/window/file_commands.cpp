#include "ui/window/file_commands.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>

#include "core/dataset/open.h"
#include "core/demo/demo.h"
#include "core/edit/recipe.h"
#include "core/exchange/report.h"
#include "core/workspace/workspace_file.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/open_dialog.h"
#include "ui/dialogs/render_dialog.h"

namespace rl::ui {
namespace {

constexpr auto kRecentSetting = "recent";
constexpr auto kWorkspaceEnding = ".rlens";
constexpr auto kTaskTopic = "task";

Banner::Action showAction(const QString& text, const fs::path& path) {
  return {text, [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(qs(path.native()))); }};
}

}  // namespace

FileCommands::FileCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners)
    : QObject(window),
      window_(window),
      models_(models),
      actions_(actions),
      banners_(banners),
      imports_(new ImportCommands(this, window, models, banners)) {
  connectOpening();
  connectSaving();
  connect(&models.document, &Document::replaced, this, &FileCommands::remember);
  connect(&models.document, &Document::openFailed, this, [this](const QString& message) {
    pendingWorkspace_.clear();
    Banner banner{Severity::Error, message.split('\n')};
    banner.actions.push_back({tr("Open with Options…"), [this] { actions_.openWithOptions->trigger(); }});
    if (lastTried_.inputs.size() == 1 && isFolder(lastTried_.inputs.front()))
      banner.actions.push_back(
          {tr("Import…"), [this, folder = lastTried_.inputs.front()] { imports_->ask({folder}); }});
    banners_.post("open", banner);
  });
  listRecent();
}

void FileCommands::connectOpening() {
  connect(actions_.openFiles, &QAction::triggered, this,
          [this] { open(QFileDialog::getOpenFileNames(window_, tr("Open Files"), startFolder())); });
  connect(actions_.openFolder, &QAction::triggered, this, [this] {
    if (const QString folder = QFileDialog::getExistingDirectory(window_, tr("Open Folder"), startFolder());
        !folder.isEmpty())
      open(QStringList{folder});
  });
  connect(actions_.openWithOptions, &QAction::triggered, this, [this] {
    auto* dialog = new OpenDialog(window_, lastTried_);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { open(dialog->options().value()); });
    dialog->open();
  });
  connect(actions_.openWorkspace, &QAction::triggered, this, [this] {
    openWorkspace(pathFrom(QFileDialog::getOpenFileName(window_, tr("Open Workspace"), startFolder(),
                                                        tr("Workspaces (*.rlens);;All files (*)"))));
  });
  connect(actions_.loadRecipe, &QAction::triggered, this, [this] {
    const QString path =
        QFileDialog::getOpenFileName(window_, tr("Apply Recipe"), startFolder(), tr("Recipes (*.json);;All files (*)"));
    if (!path.isEmpty()) models_.document.applyRecipe(pathFrom(path));
  });
  connect(actions_.importLabels, &QAction::triggered, this, [this] { imports_->ask({}); });
  connect(imports_, &ImportCommands::imported, this, [this](const OpenOptions& result) { open(result); });
  connect(actions_.openDemo, &QAction::triggered, this, [this] { openDemo(); });
  connect(actions_.openVolumeDemo, &QAction::triggered, this, [this] { openDemo(/*volumes=*/true); });
  connect(actions_.reload, &QAction::triggered, this, [this] { open(models_.document.dataset().options); });
  connect(actions_.verify, &QAction::triggered, this, &FileCommands::verify);
}

void FileCommands::connectSaving() {
  connect(actions_.saveWorkspace, &QAction::triggered, this, [this] {
    saveWorkspace(pathFrom(QFileDialog::getSaveFileName(
        window_, tr("Save Workspace"), startFolder() + "/workspace" + kWorkspaceEnding, tr("Workspaces (*.rlens)"))));
  });
  connect(actions_.saveRecipe, &QAction::triggered, this, [this] {
    saveRecipe(pathFrom(QFileDialog::getSaveFileName(window_, tr("Save Recipe"), startFolder() + "/recipe.json",
                                                     tr("Recipes (*.json)"))));
  });
  connect(actions_.exportRecords, &QAction::triggered, this, [this] {
    withFreeFolder("-edited", [this](const fs::path& folder) {
      if (lastExport_.folder.empty() || !lastExport_.force) lastExport_.folder = folder;
      askToExport(lastExport_);
    });
  });
  connect(actions_.saveReport, &QAction::triggered, this, [this] {
    saveReport(pathFrom(QFileDialog::getSaveFileName(window_, tr("Save Report"), startFolder() + "-audit.html",
                                                     tr("Web pages (*.html)"))));
  });
  connect(actions_.savePictures, &QAction::triggered, this, &FileCommands::savePictures);
}

QString FileCommands::startFolder() const {
  return models_.document.isOpen() ? qs(models_.document.dataset().root.native()) : QDir::currentPath();
}

void FileCommands::open(const QStringList& paths) {
  if (paths.size() == 1 && paths.front().endsWith(kWorkspaceEnding)) return openWorkspace(pathFrom(paths.front()));
  if (paths.size() == 1 && ImportCommands::isLabelFile(paths.front())) return imports_->ask({pathFrom(paths.front())});
  OpenOptions options;
  for (const QString& path : paths) options.inputs.push_back(QFile::encodeName(path).toStdString());
  if (!paths.isEmpty()) open(std::move(options));
}

void FileCommands::open(OpenOptions options) {
  if (!mayLeave(false)) return;
  lastTried_ = std::move(options);
  models_.document.open(lastTried_);
}

bool FileCommands::mayLeave(bool quitting) {
  const QString loss = models_.document.journalError() ? tr("Your edits could not be saved, and will be lost.")
                       : quitting && models_.tasks.busy()
                           ? tr("A job is still running. It will be cancelled, and leave no files behind.")
                           : "";
  if (loss.isEmpty()) return true;
  QMessageBox question(QMessageBox::Warning, tr("Close"), loss, QMessageBox::Cancel, window_);
  const QAbstractButton* leave = question.addButton(tr("Close Anyway"), QMessageBox::DestructiveRole);
  question.exec();
  return question.clickedButton() == leave;
}

void FileCommands::openDemo(bool volumes) {
  const fs::path folder = pathFrom(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
                          "recordlens" / RECORDLENS_VERSION / (volumes ? "volume-demo" : "demo");
  const auto write = volumes ? writeVolumeDemo : writeDemo;
  models_.tasks.run([folder, write](Job& job) { return isFolder(folder) ? Result<>() : write(folder, false, job); },
                    [this, folder](const Result<>& written) {
                      written ? open(OpenOptions{{folder}})
                              : reportFailure(tr("The demo could not be written."), written.error());
                    });
}

void FileCommands::openWorkspace(const fs::path& path) {
  if (path.empty()) return;
  const DatasetPtr current = models_.document.isOpen() ? models_.document.source()->sharedDataset() : nullptr;
  quickTasks_.run(
      [path, current](Job&) -> Result<std::optional<OpenOptions>> {
        // It is for the open dataset unless it lies beside another.
        const Result<OpenOptions> own = datasetOfWorkspaceFile(path);
        const auto isOpen = [&](const std::string& file) { return current->isSource(file); };
        if (current && (!own || std::ranges::all_of(own->inputs, isOpen))) return std::nullopt;
        return own;
      },
      [this, path](const Result<std::optional<OpenOptions>>& other) {
        if (!other) return reportFailure(tr("The workspace could not be opened."), other.error());
        if (!*other) return models_.document.loadWorkspace(path);
        pendingWorkspace_ = path;
        open(**other);
      });
}

void FileCommands::remember() {
  constexpr qsizetype kMostRemembered = 10;
  lastExport_ = {};
  lastFormat_.reset();
  if (!models_.document.isOpen()) return;
  if (!pendingWorkspace_.empty()) models_.document.loadWorkspace(std::exchange(pendingWorkspace_, {}));
  QStringList inputs;
  for (const std::string& input : models_.document.dataset().options.inputs)
    inputs << QDir::cleanPath(QDir::current().absoluteFilePath(qs(input)));
  QStringList entries = QSettings().value(kRecentSetting).toStringList();
  entries.prepend(inputs.join('\n'));
  entries.removeDuplicates();
  QSettings().setValue(kRecentSetting, entries.mid(0, kMostRemembered));
  listRecent();
}

void FileCommands::listRecent() {
  for (QAction* action : std::exchange(recent_, {})) {
    actions_.recentMenu->removeAction(action);
    action->deleteLater();
  }
  for (const QString& entry : QSettings().value(kRecentSetting).toStringList()) {
    const QStringList inputs = entry.split('\n');
    QString text = inputs.front().startsWith(QDir::homePath() + '/') ? '~' + inputs.front().mid(QDir::homePath().size())
                                                                     : inputs.front();
    text = window_->fontMetrics().elidedText(text, Qt::ElideMiddle, 460);
    if (inputs.size() > 1) text = tr("%1 and %2 more").arg(text).arg(inputs.size() - 1);
    recent_ << actions_.recentMenu->addAction(plainMenuText(text), this, [this, inputs] { open(inputs); });
    recent_.back()->setToolTip(plainTip(inputs.mid(0, 10).join('\n')));
  }
  actions_.recentMenu->setEnabled(!recent_.isEmpty());
  Q_EMIT recentChanged();
}

void FileCommands::withFreeFolder(const std::string& ending, const std::function<void(const fs::path&)>& use) {
  quickTasks_.runInstead(
      [dataset = models_.document.source()->sharedDataset(), ending](Job&) -> Result<fs::path> {
        fs::path beside = dataset->root;
        while (beside.has_filename() && !dataset->checkOutside(beside.native() + ending)) beside = beside.parent_path();
        const QFileInfo parent(qs(beside.parent_path().native()));
        const bool usable =
            parent.isWritable() && parent.permission(QFile::WriteOwner) && !parent.filePath().contains("/.");
        if (!usable) beside = pathFrom("~") / dataset->root.filename();
        fs::path folder = beside.native() + ending;
        for (int number = 2; isFolder(folder); ++number)
          folder = fmt::format("{}{}-{}", beside.native(), ending, number);
        return folder;
      },
      [this, use](const Result<fs::path>& folder) { models_.document.afterChanges([use, folder] { use(*folder); }); });
}

void FileCommands::askToExport(const ExportOptions& start) {
  if (!models_.document.isComplete()) return;
  auto* dialog = new ExportDialog(window_, models_.document, models_.list, start, lastFormat_);
  connect(dialog, &QDialog::accepted, this, [this, dialog] {
    lastFormat_ = dialog->format();
    runExport(dialog->options().value());
  });
  dialog->open();
}

void FileCommands::runExport(const ExportOptions& options) {
  lastExport_ = options;
  banners_.dismiss(kTaskTopic);
  models_.tasks.run(
      [options, format = lastFormat_, source = models_.document.source(), known = models_.document.known()](Job& job) {
        return exportAs(format, source, options, known, job);
      },
      [this, options, asRecords = !lastFormat_](const Result<ExportReport>& report) {
        if (!report)
          return reportFailure(tr("Nothing was exported, and your edits are all here."), report.error(),
                               {{tr("Try Again…"), [=, this] { askToExport(options); }}});
        QStringList lines{tr("Exported %1 to %2: %3 changed, %4 dropped.")
                              .arg(counted(report->records, tr("record"), tr("records")),
                                   shown(options.folder.native()), number(report->changed), number(report->dropped))};
        for (const std::string& warning : report->warnings) lines << sentence(warning);
        if (!report->removedByFixes.empty()) {
          lines << tr("Fixes removed %1, which %2 lists.")
                       .arg(counted(report->removedByFixes.size(), tr("box"), tr("boxes")), qs(kRemovedObjectsFile));
        }
        for (const Notice& notice : report->skipped) lines << tr("Left out: %1").arg(sentence(notice.message));
        Banner banner{lines.size() > 1 ? Severity::Warning : Severity::Note, lines};
        if (asRecords)
          banner.actions.push_back({tr("Open It"), [this, folder = options.folder] { open(OpenOptions{{folder}}); }});
        banner.actions.push_back(showAction(tr("Show Folder"), options.folder));
        banners_.post(kTaskTopic, banner);
      });
}

void FileCommands::savePictures() {
  withFreeFolder("-pictures", [this](const fs::path& folder) {
    auto* dialog = new RenderDialog(window_, models_.list, folder);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
      RenderOptions options = dialog->options();
      options.colours = models_.document.classes().colours();
      options.layers = actions_.layers();
      models_.tasks.run(
          [options, source = models_.document.source()](Job& job) { return renderRecords(*source, options, job); },
          [this, folder = options.folder](const Result<RenderReport>& report) {
            if (!report) return reportFailure(tr("No pictures were saved."), report.error());
            QStringList lines{
                tr("Saved %1 to %2.")
                    .arg(counted(report->files.size(), tr("picture"), tr("pictures")), shown(folder.native()))};
            for (const std::string& problem : report->problems) lines << sentence(problem);
            banners_.post(kTaskTopic, {lines.size() > 1 ? Severity::Warning : Severity::Note,
                                       lines,
                                       {showAction(tr("Show Folder"), folder)}});
          });
    });
    dialog->open();
  });
}

void FileCommands::verify() {
  const DatasetPtr dataset = models_.document.source()->sharedDataset();
  models_.tasks.run([dataset](Job& job) { return openDataset(dataset->options, job, Payloads::Check); },
                    [this, dataset](const Result<DatasetPtr>& verified) {
                      if (!verified) return reportFailure(tr("The checksums were not all verified."), verified.error());
                      Banner banner{Severity::Error};
                      RecordSet damaged;
                      for (const Notice& notice : (*verified)->fileNotices) {
                        if (notice.severity() == Severity::Error) banner.lines << sentence(notice.message);
                        if (notice.record) damaged.insert(*notice.record);
                      }
                      if (!damaged.empty())
                        banner.actions.push_back({tr("Go to It"), [this, first = damaged.runs().front().first] {
                                                    models_.list.reveal(first);
                                                  }});
                      if (banner.lines.isEmpty())
                        banner = {Severity::Note,
                                  {tr("Every checksum holds, in all %1.")
                                       .arg(counted(dataset->index.size(), tr("record"), tr("records")))}};
                      if (models_.document.isOpen() && &models_.document.dataset() == dataset.get())
                        banners_.post(kTaskTopic, banner);
                    });
}

void FileCommands::save(const QString& done, const std::function<Result<>(const History&)>& write) {
  models_.document.afterChanges([=, this] {
    quickTasks_.run([write, history = models_.document.history()](Job&) { return write(history); },
                    [this, done](const Result<>& saved) {
                      saved ? banners_.post(kTaskTopic, {Severity::Note, {done}})
                            : reportFailure(tr("It could not be saved."), saved.error());
                    });
  });
}

void FileCommands::saveWorkspace(const fs::path& path) {
  if (!path.empty())
    save(tr("Saved the workspace as %1.").arg(shown(path.native())),
         [path](const History& history) { return writeWorkspaceFile(path, history); });
}

void FileCommands::saveRecipe(const fs::path& path) {
  if (!path.empty())
    save(tr("Saved the recipe as %1.").arg(shown(path.native())),
         [path](const History& history) { return writeRecipe(path, *history.source); });
}

void FileCommands::saveReport(const fs::path& path) {
  if (path.empty()) return;
  const Document& document = models_.document;
  const auto only = models_.list.filter().empty() ? std::nullopt : std::optional(models_.list.records());
  models_.tasks.run(
      [path, only, request = document.history().auditRequest(AuditDepth::Images), soFar = document.findings(),
       colours = document.classes().colours()](Job& job) -> Result<> {
        RL_ASSIGN(const FindingsPtr findings, Auditor(soFar).run(request, job));
        return writeAuditReport(path, *findings, only ? &*only : nullptr, colours, job);
      },
      [this, path](const Result<>& written) {
        if (!written) return reportFailure(tr("No report was saved."), written.error());
        banners_.post(kTaskTopic, {Severity::Note,
                                   {tr("Saved the report as %1.").arg(shown(path.native()))},
                                   {showAction(tr("Open It"), path)}});
      });
}

void FileCommands::reportFailure(const QString& what, const Error& error, std::vector<Banner::Action> actions) {
  banners_.post(kTaskTopic, {error.cancelled ? Severity::Note : Severity::Error,
                             {(error.cancelled ? tr("Cancelled.") : sentence(error.message)) + ' ' + what},
                             std::move(actions)});
}

}  // namespace rl::ui
