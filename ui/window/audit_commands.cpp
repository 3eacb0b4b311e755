#include "ui/window/audit_commands.h"

#include "core/dataset/open/open.h"
#include "core/edit/fixes/fix.h"
#include "ui/audit/fix_dialog.h"
#include "ui/audit/settings_dialog.h"
#include "ui/dialogs/info_dialogs.h"

namespace rl::ui {

AuditCommands::AuditCommands(Models& models, const Actions& actions, Views& views, BannerStack& banners)
    : QObject(&views), models_(models), actions_(actions), views_(views), banners_(banners) {
  Document& document = models.document;
  connect(actions.nextFinding, &QAction::triggered, this, [this] { goToFinding(1); });
  connect(actions.previousFinding, &QAction::triggered, this, [this] { goToFinding(-1); });
  connect(actions.fixAll, &QAction::triggered, this, [this] { fix(std::nullopt); });
  connect(actions.auditSettings, &QAction::triggered, this,
          [this] { (new AuditSettingsDialog(views_.window(), models_.document))->open(); });
  connect(actions.restoreDismissed, &QAction::triggered, this, [this] {
    for (const CheckInfo& each : allChecks()) restore(each.check);
  });
  connect(actions.resumeAudit, &QAction::triggered, this, [&document, &banners] {
    banners.dismiss("audit");
    document.audit().resume();
  });
  connect(&document.audit(), &AuditRunner::interrupted, this, [this, &banners](const Error& error) {
    if (!error.cancelled()) return;
    banners.post("audit", {Severity::Note,
                           {tr("The audit was stopped, so there may be more to find.")},
                           {{tr("Resume"), [this] { actions_.resumeAudit->trigger(); }}}});
  });
  connect(&document, &Document::replaced, this, [this] { worker_.abandon(); });
  connect(actions.verify, &QAction::triggered, this, &AuditCommands::verifyChecksums);
}

/// Notes are many and mild, so they are visited only where there is nothing graver.
void AuditCommands::goToFinding(int direction) {
  using Flagged = std::array<RecordSet, 2>;
  worker_.run(
      [findings = models_.document.findings()](Job&) -> Result<Flagged> {
        std::array<CheckSet, 2> checks{};
        for (const CheckInfo& each : allChecks()) checks[each.severity == Severity::Note ? 1 : 0][each.check] = true;
        return Flagged{findings->recordsWith(checks[0]), findings->recordsWith(checks[1])};
      },
      [this, direction](const Result<Flagged>& flagged) {
        if (flagged && (models_.list.stepTo((*flagged)[0], direction) || models_.list.stepTo((*flagged)[1], direction)))
          return views_.showCurrentRecord();
        Q_EMIT inputRefused(models_.list.filter().empty() ? tr("No record has a finding.")
                                                          : tr("No record that passes the filter has a finding."));
      });
}

void AuditCommands::fix(std::optional<Check> check) {
  if (models_.document.findings()) (new FixDialog(views_.window(), models_.document, {check}))->open();
}

void AuditCommands::showGeneralFindings(Check check) {
  const Findings& findings = *models_.document.findings();
  if (!fixesFor(check).empty()) return fix(check);
  QStringList lines;
  for (const GeneralFinding& each : findings.survey->general) {
    if (each.check == check && !findings.isDismissed(each)) lines << sentence(each.message);
  }
  auto* dialog = new DetailsDialog(views_.window(), qs(infoOf(check).title), lines);
  dialog->addChoice(tr("Dismiss"), [this, check] { dismissAll(check); });
  if (check == Check::ClassRare) dialog->addChoice(tr("Merge Classes…"), [this] { actions_.classes->trigger(); });
  dialog->open();
}

void AuditCommands::showMenu(Check check, const QPoint& globalPosition) {
  const CheckTally& tally = models_.document.findings()->tallies[check];
  QMenu* menu = makePopupMenu(&views_);
  if (!fixesFor(check).empty()) menu->addAction(tr("Fix…"), this, [this, check] { fix(check); });
  if (tally.general > 0 && fixesFor(check).empty())
    menu->addAction(tr("Details…"), this, [this, check] { showGeneralFindings(check); });
  menu->addAction(tr("Dismiss All"), this, [this, check] { dismissAll(check); });
  if (tally.dismissed > 0)
    menu->addAction(tr("Restore %1 Dismissed").arg(number(tally.dismissed)), this, [this, check] { restore(check); });
  menu->addAction(tr("Turn This Check Off"), this, [this, check] {
    AuditSettings settings = models_.document.history().audit;
    settings.off[check] = true;
    models_.document.setAuditSettings(settings);
  });
  menu->popup(globalPosition);
}

void AuditCommands::dismissAll(Check check) {
  worker_.run(
      [check, findings = models_.document.findings()](Job&) -> Result<Dismissal> {
        Dismissal all{check, findings->recordsWith(check)};
        for (const GeneralFinding& each : findings->survey->general) {
          if (each.check == check) all.subjects.insert(each.subject);
        }
        return all;
      },
      [this](const Result<Dismissal>& all) {
        if (all) models_.document.dismiss(*all, true);
      });
}

void AuditCommands::restore(Check check) {
  const Dismissals& dismissals = *models_.document.history().dismissals;
  if (!dismissals.records[check].empty() || !dismissals.subjects[check].empty())
    models_.document.dismiss({check, dismissals.records[check], dismissals.subjects[check]}, false);
}

void AuditCommands::verifyChecksums() {
  const DatasetPtr dataset = models_.document.source()->sharedDataset();
  models_.tasks.run([dataset](Job& job) { return openDataset(dataset->options, job, Payloads::Check); },
                    [this, dataset](const Result<DatasetPtr>& verified) {
                      if (!verified)
                        return banners_.postFailure(tr("The checksums were not all verified."), verified.error());
                      if (models_.document.isOpen() && &models_.document.dataset() == dataset.get())
                        showDamage(**verified);
                    });
}

void AuditCommands::showDamage(const Dataset& verified) {
  Banner banner{Severity::Error};
  RecordSet damaged;
  for (const Notice& notice : verified.fileNotices) {
    if (notice.severity() == Severity::Error) banner.lines << sentence(notice.message);
    if (notice.record) damaged.insert(*notice.record);
  }
  if (!damaged.empty())
    banner.actions.push_back(
        {tr("Go to It"), [this, first = damaged.runs().front().first] { models_.list.reveal(first); }});
  if (banner.lines.isEmpty()) {
    const QString all = counted(verified.index.size(), tr("record"), tr("records"));
    banner = {Severity::Note, {tr("Every checksum holds, in all %1.").arg(all)}};
  }
  banners_.post(BannerStack::kTaskTopic, banner);
}

}  // namespace rl::ui
