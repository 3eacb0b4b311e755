#include "ui/window/save_commands.h"

#include <QDesktopServices>
#include <QFileInfo>
#include <QUrl>

#include "core/edit/recipe/recipe.h"
#include "core/report/report.h"
#include "core/workspace/workspace_file.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/render_dialog.h"

namespace rl::ui {
namespace {

Banner::Action showAction(const QString& text, const Location& path) {
  return {text, [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(qs(path.text()))); }};
}

}  // namespace

SaveCommands::SaveCommands(QWidget* window, Models& models, const Actions& actions, BannerStack& banners)
    : QObject(window), window_(window), models_(models), actions_(actions), banners_(banners) {
  const auto root = [this] { return qs(models_.document.dataset().root.text()); };
  connect(actions.saveWorkspace, &QAction::triggered, this, [this, root] {
    chooseFileToSave(window_, {tr("Save Workspace"), root() + "/workspace.rlens", tr("Workspaces (*.rlens)")},
                     [this](const Location& path) { saveWorkspace(path); });
  });
  connect(actions.saveRecipe, &QAction::triggered, this, [this, root] {
    chooseFileToSave(window_, {tr("Save Recipe"), root() + "/recipe.json", tr("Recipes (*.json)")},
                     [this](const Location& path) { saveRecipe(path); });
  });
  connect(actions.saveReport, &QAction::triggered, this, [this, root] {
    chooseFileToSave(window_, {tr("Save Report"), root() + "-audit.html", tr("Web pages (*.html)")},
                     [this](const Location& path) { saveReport(path); });
  });
  connect(actions.exportRecords, &QAction::triggered, this, [this] {
    withFreeFolder("-edited", [this](const Location& folder) {
      if (lastExport_.folder.empty() || !lastExport_.force) lastExport_.folder = folder;
      askToExport(lastExport_);
    });
  });
  connect(actions.savePictures, &QAction::triggered, this, &SaveCommands::savePictures);
  connect(&models.document, &Document::replaced, this, [this] {
    folderFinder_.abandon();
    lastExport_ = {};
    lastFormat_ = nullptr;
  });
}

void SaveCommands::withFreeFolder(const std::string& ending, const UsePath& use) {
  folderFinder_.runInstead(
      [dataset = models_.document.source()->sharedDataset(), ending](Job&) -> Result<Location> {
        Location beside = dataset->root;
        while (beside.hasFilename() && !dataset->checkOutside(beside.text() + ending)) beside = beside.parent();
        const QFileInfo parent(qs(beside.parent().text()));
        const bool usable =
            parent.isWritable() && parent.permission(QFile::WriteOwner) && !parent.filePath().contains("/.");
        if (!usable) beside = pathFrom("~") / dataset->root.filename();
        Location folder = beside.text() + ending;
        for (int number = 2; isFolder(folder); ++number) folder = fmt::format("{}{}-{}", beside.text(), ending, number);
        return folder;
      },
      [this, use](const Result<Location>& folder) { models_.document.afterChanges([use, folder] { use(*folder); }); });
}

void SaveCommands::askToExport(const ExportOptions& start) {
  if (!models_.document.isComplete()) return;
  auto* dialog = new ExportDialog(window_, models_.document, models_.list, start, lastFormat_);
  connect(dialog, &QDialog::accepted, this, [this, dialog] {
    lastFormat_ = dialog->format();
    runExport(dialog->options().value());
  });
  dialog->open();
}

void SaveCommands::runExport(const ExportOptions& options) {
  lastExport_ = options;
  banners_.dismiss(BannerStack::kTaskTopic);
  models_.tasks.run(
      [options, format = lastFormat_, source = models_.document.source(), known = models_.document.known()](Job& job) {
        return exportAs(format->exporter, source, options, known, job);
      },
      [this, options, asRecords = lastFormat_->exporter.holdsRecords](const Result<ExportReport>& report) {
        if (!report)
          return banners_.postFailure(tr("Nothing was exported, and your edits are all here."), report.error(),
                                      {{tr("Try Again…"), [=, this] { askToExport(options); }}});
        QStringList lines{tr("Exported %1 to %2: %3 changed, %4 dropped.")
                              .arg(counted(report->records, tr("record"), tr("records")), shown(options.folder.text()),
                                   number(report->changed), number(report->dropped))};
        for (const std::string& warning : report->warnings) lines << sentence(warning);
        if (!report->removedByFixes.empty()) {
          lines << tr("Fixes removed %1, which %2 lists.")
                       .arg(counted(report->removedByFixes.size(), tr("box"), tr("boxes")), qs(kRemovedObjectsFile));
        }
        for (const Notice& notice : report->skipped) lines << tr("Left out: %1").arg(sentence(notice.message));
        Banner banner{lines.size() > 1 ? Severity::Warning : Severity::Note, lines};
        if (asRecords)
          banner.actions.push_back(
              {tr("Open It"), [this, folder = options.folder] { Q_EMIT openRequested({{folder}}); }});
        banner.actions.push_back(showAction(tr("Show Folder"), options.folder));
        banners_.post(BannerStack::kTaskTopic, banner);
      });
}

void SaveCommands::savePictures() {
  withFreeFolder("-pictures", [this](const Location& folder) {
    auto* dialog = new RenderDialog(window_, models_.list, folder);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
      RenderOptions options = dialog->options();
      options.colours = models_.document.classes().colours();
      options.layers = actions_.layers();
      models_.tasks.run(
          [options, source = models_.document.source()](Job& job) { return renderRecords(*source, options, job); },
          [this, folder = options.folder](const Result<RenderReport>& report) {
            if (!report) return banners_.postFailure(tr("No pictures were saved."), report.error());
            QStringList lines{
                tr("Saved %1 to %2.")
                    .arg(counted(report->files.size(), tr("picture"), tr("pictures")), shown(folder.text()))};
            for (const std::string& problem : report->problems) lines << sentence(problem);
            banners_.post(BannerStack::kTaskTopic, {lines.size() > 1 ? Severity::Warning : Severity::Note,
                                                    lines,
                                                    {showAction(tr("Show Folder"), folder)}});
          });
    });
    dialog->open();
  });
}

void SaveCommands::saveReport(const Location& path) {
  const Document& document = models_.document;
  const auto only = models_.list.filter().empty() ? std::nullopt : std::optional(models_.list.records());
  models_.tasks.run(
      [path, only, filter = models_.list.filter().text(), request = document.history().auditRequest(AuditDepth::Images),
       soFar = document.findings(), colours = document.classes().colours()](Job& job) -> Result<> {
        RL_ASSIGN(const FindingsPtr findings, Auditor(soFar).run(request, job));
        return writeAuditReport(path, *findings, only ? &*only : nullptr, filter, colours, job);
      },
      [this, path](const Result<>& written) {
        if (!written) return banners_.postFailure(tr("No report was saved."), written.error());
        banners_.post(BannerStack::kTaskTopic, {Severity::Note,
                                                {tr("Saved the report as %1.").arg(shown(path.text()))},
                                                {showAction(tr("Open It"), path)}});
      });
}

void SaveCommands::saveWorkspace(const Location& path) {
  save(tr("Saved the workspace as %1.").arg(shown(path.text())),
       [path](const History& history) { return writeWorkspaceFile(path, history); });
}

void SaveCommands::saveRecipe(const Location& path) {
  save(tr("Saved the recipe as %1.").arg(shown(path.text())),
       [path](const History& history) { return writeRecipe(path, *history.source); });
}

void SaveCommands::save(const QString& done, const std::function<Result<>(const History&)>& write) {
  models_.document.afterChanges([=, this] {
    writer_.run([write, history = models_.document.history()](Job&) { return write(history); },
                [this, done](const Result<>& saved) {
                  saved ? banners_.post(BannerStack::kTaskTopic, {Severity::Note, {done}})
                        : banners_.postFailure(tr("It could not be saved."), saved.error());
                });
  });
}

}  // namespace rl::ui
