#include "core/dataset/open/open.h"
#include "core/edit/fixes/fix.h"
#include "ui/dialogs/dialogs.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

/// The Audit menu, verifying checksums, and what can be done with a whole check from the left dock.
class AuditCommands final : public Commands {
 public:
  explicit AuditCommands(const WindowParts& parts) : Commands(parts) {
    on(actions_.nextFinding, [this] { goToFinding(1); });
    on(actions_.previousFinding, [this] { goToFinding(-1); });
    on(actions_.fixAll, [this] { fix(std::nullopt); });
    on(actions_.auditSettings, [this] { editAuditSettings(window(), document_.history(), document_); });
    on(actions_.restoreDismissed, [this] {
      for (const CheckInfo& each : allChecks()) restore(each.check);
    });
    on(actions_.resumeAudit, [this] {
      banners_.dismiss("audit");
      analysis_.resumeAudit();
    });
    connect(&analysis_, &Analysis::auditFailed, this, [this](const Error& error) {
      if (!error.cancelled()) return;
      banners_.post("audit", {Severity::Note,
                              {tr("The audit was stopped before it had checked every record.")},
                              {offerOf(tr("Resume"), actions_.resumeAudit)}});
    });
    connect(&document_, &Document::replaced, this, [this] { task_.drop(); });
    connect(actions_.verify, &QAction::triggered, this, &AuditCommands::verifyChecksums);
    connect(&parts.sidebar, &Sidebar::fixAllRequested, actions_.fixAll, &QAction::trigger);
    connect(&parts.sidebar, &Sidebar::checkMenuRequested, this, &AuditCommands::showMenu);
    connect(&parts.sidebar, &Sidebar::generalFindingsRequested, this, &AuditCommands::showGeneralFindings);
  }

 private:
  /// For a check whose findings are about no record, and so cannot be filtered for.
  void showGeneralFindings(Check check) {
    const Findings& findings = *analysis_.findings();
    if (!fixesFor(check).empty()) return fix(check);
    QStringList lines;
    for (const GeneralFinding& each : findings.survey->general) {
      if (each.check == check && !findings.isDismissed(each)) lines << sentence(each.message);
    }
    std::vector<Offer> offers{{tr("Dismiss"), [this, check] { dismissAll(check); }}};
    if (check == Check::ClassRare) offers.push_back(offerOf(tr("Merge Classes…"), actions_.classes));
    showDetails(window(), qs(infoOf(check).title), lines, offers);
  }

  void showMenu(Check check, const QPoint& globalPosition) {
    const CheckTally& tally = analysis_.findings()->tallies[check];
    QMenu* menu = makePopupMenu(&views_);
    if (!fixesFor(check).empty()) menu->addAction(tr("Fix…"), this, [this, check] { fix(check); });
    if (tally.general > 0 && fixesFor(check).empty())
      menu->addAction(tr("Details…"), this, [this, check] { showGeneralFindings(check); });
    menu->addAction(tr("Dismiss All"), this, [this, check] { dismissAll(check); });
    if (tally.dismissed > 0)
      menu->addAction(tr("Restore %1 Dismissed").arg(number(tally.dismissed)), this, [this, check] { restore(check); });
    menu->addAction(tr("Disable This Check"), this, [this, check] {
      AuditSettings settings = document_.history().audit;
      settings.off[check] = true;
      document_.setAuditSettings(settings);
    });
    menu->popup(globalPosition);
  }

  /// Notes are many and mild, so they are visited only where there is nothing graver.
  void goToFinding(int direction) {
    using Flagged = std::array<RecordSet, 2>;
    task_.queue(
        [findings = analysis_.findings()] {
          std::array<CheckSet, 2> checks{};
          for (const CheckInfo& each : allChecks()) checks[each.severity == Severity::Note ? 1 : 0][each.check] = true;
          return Flagged{findings->recordsWith(checks[0]), findings->recordsWith(checks[1])};
        },
        [this, direction](const Flagged& flagged) {
          if (models_.list.stepTo(flagged[0], direction) || models_.list.stepTo(flagged[1], direction))
            return views_.showCurrentRecord();
          banners_.refuse(models_.list.filter().empty() ? tr("No record has a finding.")
                                                        : tr("No record that matches the filter has a finding."));
        });
  }

  void fix(std::optional<Check> check) {
    if (analysis_.findings()) askToFix(window(), document_, analysis_, document_, {check});
  }

  void dismissAll(Check check) {
    task_.queue(
        [check, findings = analysis_.findings()] {
          Dismissal all{check, infoOf(check).findsCauses() ? RecordSet() : findings->recordsWith(check)};
          for (const GeneralFinding& each : findings->survey->general) {
            if (each.check == check) all.subjects.insert(each.subject);
          }
          return all;
        },
        [this](const Dismissal& all) { document_.dismiss(all, true); });
  }

  void restore(Check check) {
    const Dismissals& dismissals = *document_.history().dismissals;
    if (!dismissals.records[check].empty() || !dismissals.subjects[check].empty())
      document_.dismiss({check, dismissals.records[check], dismissals.subjects[check]}, false);
  }

  void verifyChecksums() {
    const DatasetPtr dataset = document_.source()->sharedDataset();
    models_.tasks.queue([dataset](Job& job) { return openDataset(dataset->options, job, Payloads::Check); },
                        [this, dataset](const Result<DatasetPtr>& verified) {
                          if (!verified)
                            return banners_.postFailure(tr("Not all checksums were verified."), verified.error());
                          if (document_.isOpen() && &document_.dataset() == dataset.get()) showDamage(**verified);
                        });
  }

  void showDamage(const Dataset& verified) {
    Banner banner{Severity::Error};
    RecordSet damaged;
    for (const Notice& notice : verified.fileNotices) {
      if (notice.severity() == Severity::Error) banner.lines << sentence(notice);
      if (notice.record) damaged.insert(*notice.record);
    }
    if (!damaged.empty())
      banner.actions.push_back(
          {tr("Go to Record"), [this, first = damaged.runs().front().first] { models_.list.reveal(first); }});
    if (banner.lines.isEmpty())
      return banners_.postOutcome(
          {tr("Verified %1. All checksums are correct.").arg(recordCount(verified.index.size()))});
    banners_.post(BannerStack::kTaskTopic, banner);
  }

  Task task_;
};

}  // namespace

void addAuditCommands(const WindowParts& parts) {
  new AuditCommands(parts);
}

}  // namespace rl::ui
