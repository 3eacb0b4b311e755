#include "ui/dialogs/dialogs.h"
#include "ui/window/open_commands.h"

namespace rl::ui {
namespace {

constexpr auto kImportTopic = "import";

/// File > Import: asks, runs the import in the background, and has the result opened.
class ImportCommands final : public Commands {
 public:
  ImportCommands(const WindowParts& parts, OpenCommands& files) : Commands(parts), files_(files) {
    on(actions_.importLabels, [this] { askToImport({}); });
    connect(&files, &OpenCommands::importRequested, this, &ImportCommands::askToImport);
    // Opening clears the banners, so the summary is posted again afterwards.
    connect(&document_, &Document::completed, this, [this] {
      if (std::exchange(awaited_, {}) == document_.dataset().options.inputs) banners_.post(kImportTopic, summary_);
    });
  }

 private:
  void askToImport(const ImportOptions& start) {
    askHowToImport(window(), start, [this](const ImportOptions& options) { run(options); });
  }

  void run(const ImportOptions& options) {
    banners_.dismiss(kImportTopic);
    models_.tasks.queue([options](Job& job) { return importDataset(options, job); },
                        [this, options](const Result<ImportReport>& report) {
                          if (report) return announce(options, *report);
                          const Error& error = report.error();
                          banners_.post(kImportTopic,
                                        {error.cancelled() ? Severity::Note : Severity::Error,
                                         {error.cancelled() ? tr("Cancelled. Nothing was imported.") : sentence(error)},
                                         {{tr("Try Again…"), [this, options] { askToImport(options); }}}});
                        });
  }

  void announce(const ImportOptions& options, const ImportReport& report) {
    constexpr std::size_t kMostListed = 2000;
    const auto warnings =
        static_cast<std::size_t>(std::ranges::count(report.findings, Severity::Warning, &ImportFinding::severity));
    QString headline = tr("Imported %1 with %2 to %3.")
                           .arg(recordCount(report.records), boxCount(report.boxes), shown(options.folder.text()));
    if (warnings > 0) headline += ' ' + tr("The import gave %1.").arg(counted(warnings, tr("warning"), tr("warnings")));
    summary_ = {warnings > 0 ? Severity::Warning : Severity::Note, {headline}};
    for (const ImportFinding& each : std::span(report.findings).first(std::min(report.findings.size(), kMostListed)))
      summary_.lines << qs(each.message);
    if (report.findings.size() > kMostListed)
      summary_.lines << tr("And %1 more.").arg(number(report.findings.size() - kMostListed));
    banners_.post(kImportTopic, summary_);
    awaited_ = {options.folder};
    files_.open(OpenOptions{awaited_});
  }

  OpenCommands& files_;
  std::vector<std::string> awaited_;  // the inputs that `summary_` is about, until they are open
  Banner summary_;
};

}  // namespace

void addImportCommands(const WindowParts& parts, OpenCommands& files) {
  new ImportCommands(parts, files);
}

}  // namespace rl::ui
