#include <QDesktopServices>
#include <QUrl>

#include "core/edit/recipe/recipe.h"
#include "core/report/report.h"
#include "core/workspace/workspace_file.h"
#include "ui/dialogs/dialogs.h"
#include "ui/window/open_commands.h"

namespace rl::ui {
namespace {

Result<> writeEditsAsRecipe(const Location& path, const History& history) {
  return writeRecipe(path, *history.source);
}

Offer showAction(const QString& text, const Location& path) {
  return {text, [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(qs(path.text()))); }};
}

/// Whatever writes files of the user's choosing: exports, pictures, reports, workspaces and recipes.
class SaveCommands final : public Commands {
 public:
  SaveCommands(const WindowParts& parts, OpenCommands& files) : Commands(parts), files_(files) {
    const auto root = [this] { return qs(document_.dataset().root.text()); };
    on(actions_.saveWorkspace, [this, root] {
      chooseFileToSave(
          window(), {tr("Save Workspace"), root() + "/workspace.rlens", tr("Workspaces (*.rlens)")},
          [this](const Location& path) { save(path, tr("Saved the workspace as %1."), writeWorkspaceFile); });
    });
    on(actions_.saveRecipe, [this, root] {
      chooseFileToSave(window(), {tr("Save Recipe"), root() + "/recipe.json", tr("Recipes (*.json)")},
                       [this](const Location& path) { save(path, tr("Saved the recipe as %1."), writeEditsAsRecipe); });
    });
    on(actions_.saveReport, [this, root] {
      chooseFileToSave(window(), {tr("Save Report"), root() + "-audit.html", tr("Web pages (*.html)")},
                       [this](const Location& path) { saveReport(path); });
    });
    on(actions_.exportRecords, [this] {
      withFreeFolder("-edited", [this](const Location& folder) {
        if (lastExport_.folder.empty() || !lastExport_.force) lastExport_.folder = folder;
        askToExport(lastExport_);
      });
    });
    on(actions_.savePictures, [this] {
      withFreeFolder("-pictures", [this](const Location& folder) {
        askHowToRender(window(), models_.list, folder, [this](const RenderOptions& options) { savePictures(options); });
      });
    });
    connect(&document_, &Document::replaced, this, [this] {
      folderFinder_.drop();
      lastExport_ = {};
      lastFormat_ = nullptr;
    });
  }

 private:
  using WriteHistory = std::function<Result<>(const Location&, const History&)>;

  /// Finds a free folder in the background: beside the dataset, or at home if that place is hidden or read-only.
  void withFreeFolder(const std::string& ending, const UsePath& use) {
    folderFinder_.run(
        [dataset = document_.source()->sharedDataset(), ending] {
          Location beside = dataset->root;
          while (beside.hasFilename() && !dataset->checkOutside(beside.text() + ending)) beside = beside.parent();
          const bool hidden = qs(beside.parent().text()).contains("/.");
          return freeFolder(hidden ? pathFrom("~") / dataset->root.filename() : beside, ending);
        },
        [this, use](const Location& folder) { document_.afterChanges([use, folder] { use(folder); }); });
  }

  void askToExport(const ExportOptions& start) {
    if (!document_.isComplete()) return;
    const bool isAgain = lastExported_ == document_.dataset().root;
    askHowToExport(window(), document_.history(), analysis_, models_.list, start, isAgain ? lastFormat_ : nullptr,
                   [this](const ExportOptions& options, const Format& format) { runExport(options, format); });
  }

  void runExport(const ExportOptions& options, const Format& format) {
    lastExport_ = options;
    lastFormat_ = &format;
    lastExported_ = document_.dataset().root;
    banners_.dismiss(BannerStack::kTaskTopic);
    models_.tasks.queue(
        [options, &format, source = document_.source(), known = analysis_.known()](Job& job) {
          return exportAs(format.exporter, source, options, known, job);
        },
        [this, options](const Result<ExportReport>& report) {
          if (!report)
            return banners_.postFailure(tr("Nothing was exported. Your edits are kept."), report.error(),
                                        {{tr("Try Again…"), [=, this] { askToExport(options); }}});
          QStringList lines{tr("Exported %1 to %2: %3 changed, %4 dropped.")
                                .arg(recordCount(report->records), shown(options.folder.text()),
                                     number(report->changed), number(report->dropped))};
          lines << sentences(report->warnings);
          if (!report->removedByFixes.empty()) {
            lines << tr("Fixes removed %1. See %2 for the list.")
                         .arg(boxCount(report->removedByFixes.size()), qs(kRemovedObjectsFile));
          }
          for (const Notice& notice : report->skipped) lines << tr("Skipped: %1").arg(sentence(notice.message));
          const Offer open{tr("Open"), [this, folder = options.folder] { files_.open(OpenOptions{{folder}}); }};
          const Offer show = showAction(tr("Show Folder"), options.folder);
          std::vector<Offer> offers;
          if (!options.labelsOnly) offers.push_back(open);
          if (!options.folder.isRemote()) offers.push_back(show);
          banners_.postOutcome(lines, offers);
        });
  }

  void savePictures(RenderOptions options) {
    options.colours = analysis_.colours();
    options.layers = actions_.layers();
    options.predictions = analysis_.predictions().shown();
    models_.tasks.queue(
        [options, source = document_.source()](Job& job) { return renderRecords(*source, options, job); },
        [this, folder = options.folder](const Result<RenderReport>& report) {
          if (!report) return banners_.postFailure(tr("No images were saved."), report.error());
          const QString images = counted(report->files.size(), tr("image"), tr("images"));
          const QStringList saved{tr("Saved %1 to %2.").arg(images, shown(folder.text()))};
          banners_.postOutcome(saved + sentences(report->problems), {showAction(tr("Show Folder"), folder)});
        });
  }

  /// Of the records that pass the filter. It waits for the audit to finish.
  void saveReport(const Location& path) {
    const auto only = models_.list.filter().empty() ? std::nullopt : std::optional(models_.list.records());
    models_.tasks.queue(
        [path, only, filter = models_.list.filter().text(),
         request = document_.history().auditRequest(AuditDepth::Images), soFar = analysis_.findings(),
         colours = analysis_.colours(), notes = document_.history().notes](Job& job) -> Result<> {
          RL_ASSIGN(const FindingsPtr findings, Auditor(soFar).run(request, job));
          return writeAuditReport(path, *findings, only ? &*only : nullptr, filter, colours, *notes, job);
        },
        [this, path](const Result<>& written) {
          if (!written) return banners_.postFailure(tr("No report was saved."), written.error());
          banners_.postOutcome({tr("Saved the report as %1.").arg(shown(path.text()))}, {showAction(tr("Open"), path)});
        });
  }

  /// `done` has a place for the path.
  void save(const Location& path, const QString& done, const WriteHistory& write) {
    document_.afterChanges([=, this] {
      writer_.queue([path, write, history = document_.history()] { return write(path, history); },
                    [this, message = done.arg(shown(path.text()))](const Result<>& saved) {
                      saved ? banners_.postOutcome({message})
                            : banners_.postFailure(tr("The file was not saved."), saved.error());
                    });
    });
  }

  OpenCommands& files_;
  ExportOptions lastExport_;
  Location lastExported_;  // the dataset's root
  const Format* lastFormat_ = nullptr;
  Task folderFinder_;
  Task writer_;
};

}  // namespace

void addSaveCommands(const WindowParts& parts, OpenCommands& files) {
  new SaveCommands(parts, files);
}

}  // namespace rl::ui
