#include "app/cli/dataset_command.h"
#include "app/cli/finding_output.h"
#include "core/edit/fixes/fix.h"
#include "core/report/report.h"

namespace rl::cli {
namespace {

class AuditCommand final : public DatasetCommand {
 public:
  explicit AuditCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    app.get_option("DATASET")->required(false);
    app.add_flag("--quick", quick_, "Neither decode nor hash images")->excludes("--altered-copies");
    app.add_flag("--list", list_, "Name the checks, their fixes and their thresholds");
    app.add_option("--report", report_, "Also write an HTML report")->type_name("FILE.html");
  }

  bool drawsText() const override { return !report_.empty(); }

  Result<ExitStatus> run(Console& console) override {
    if (list_) {
      wantsJson() ? console.printJson(checksToJson()) : printChecks(console);
      return ExitStatus::Done;
    }
    if (!hasInputs()) return fail("name a DATASET, or use --list");
    RL_ASSIGN(OpenedDataset opened, load(console, Payloads::Trust));
    if (!report_.empty()) RL_TRY(opened.dataset().checkNotSource(report_));
    for (const Notice& notice : opened.dataset().notices()) {
      if (!parseCheck(kNoticeNames[notice.kind])) console.report(notice.severity(), notice.message);
    }
    RL_ASSIGN(
        opened.findings,
        Auditor(opened.findings)
            .run(opened.history.auditRequest(quick_ ? AuditDepth::Checksums : AuditDepth::Images), console.job()));
    const FindingsPtr findings = opened.findings;
    RL_TRY(select(opened, console.job()));
    if (!report_.empty()) {
      ClassColours colours;
      opened.history.addColoursTo(colours);
      RL_TRY(writeAuditReport(report_, *findings, opened.selection(), where(), colours, *opened.history.notes,
                              console.job()));
    }
    const Tallies tallies = opened.only ? findings->tally(opened.selection()) : findings->tallies;
    if (wantsJson()) {
      RL_ASSIGN(const Notes notes, numberObjects(*opened.history.notes, opened.source()));
      RL_TRY(streamFindings(console, talliesToJson(*findings, tallies, opened.selection()), {}, &*findings,
                            opened.selection(), notes));
    } else {
      printFindings(console, *findings, tallies, opened.selection());
      RL_TRY(opened.dataset().checkUnchanged());
    }
    return countOf(tallies, Severity::Error) > 0 ? ExitStatus::FoundProblems : ExitStatus::Done;
  }

 private:
  static Json checksToJson() {
    Json json = {{"checks", Json::array()}, {"thresholds", Json::array()}};
    for (const CheckInfo& each : allChecks()) {
      Json& check = json["checks"].emplace_back(Json{{"check", each.name},
                                                     {"severity", kSeverityNames[each.severity]},
                                                     {"finds", each.finds},
                                                     {"quick", !each.decodes},
                                                     {"profiles", Json::array()},
                                                     {"fixes", Json::array()}});
      for (const std::string_view name : kProfileNames.names) {
        if (concerns(each.check, *kProfileNames.parse(name))) check["profiles"].push_back(name);
      }
      for (const Fix fix : fixesFor(each.check))
        check["fixes"].push_back({{"fix", infoOf(fix).name}, {"in_all", safeFix(each.check) == fix}});
    }
    for (const ThresholdInfo& each : allThresholds()) {
      json["thresholds"].push_back(
          {{"name", each.name}, {"default", Thresholds().*each.value}, {"meaning", each.meaning}});
    }
    return json;
  }

  static void printChecks(Console& console) {
    std::vector<std::vector<std::string>> rows{{"check", "severity", "fixes", "finds"}};
    for (const CheckInfo& each : allChecks()) {
      std::vector<std::string> fixes;
      for (const Fix fix : fixesFor(each.check))
        fixes.push_back(std::string(infoOf(fix).name) + (safeFix(each.check) == fix ? "*" : ""));
      rows.push_back({std::string(each.name), std::string(kSeverityNames[each.severity]), join(fixes, ", "),
                      std::string(each.finds)});
    }
    console.printTable(rows, "llll");
    console.print("\n  * a safe fix, applied by `export --fix all`\n");
    rows = {{"threshold", "default", "meaning"}};
    for (const ThresholdInfo& each : allThresholds())
      rows.push_back(
          {std::string(each.name), fmt::format("{:g}", Thresholds().*each.value), std::string(each.meaning)});
    console.printTable(rows, "lrl");
  }

  bool quick_ = false;
  bool list_ = false;
  std::string report_;
};

}  // namespace

const CommandKind kAuditCommand{"audit", "Find the records that will break or spoil training",
                                makeCommand<AuditCommand>};

}  // namespace rl::cli
