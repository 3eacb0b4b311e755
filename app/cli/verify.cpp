#include "app/cli/dataset_command.h"

namespace rl::cli {
namespace {

class VerifyCommand final : public DatasetCommand {
 public:
  explicit VerifyCommand(CLI::App& app) : DatasetCommand(app, Where::NotTaken) {}

  Result<ExitStatus> run(Console& console) override {
    keepNoFetchedCopies();
    RL_ASSIGN(const OpenedDataset opened, load(console, Payloads::Check));
    std::vector<Notice> findings;
    Json warnings = Json::array();
    std::uint64_t good = opened.dataset().index.size();
    for (const Notice& notice : opened.dataset().fileNotices) {
      notice.severity() == Severity::Error ? findings.push_back(notice)
                                           : console.report(notice.severity(), notice.message);
      if (notice.severity() != Severity::Error) warnings.push_back(noticeToJson(notice));
      good -= notice.record ? 1 : 0;
    }
    if (wantsJson()) {
      Json json = {{"records", good}, {"findings", Json::array()}, {"warnings", warnings}};
      for (const Notice& finding : findings) json["findings"].push_back(noticeToJson(finding));
      console.printJson(json);
    } else {
      for (const Notice& finding : findings) console.print("{}: {}", kNoticeNames[finding.kind], finding.message);
      console.print("{} in {}; {}", countOf(good, "good record"), countOf(opened.dataset().shards.size(), "file"),
                    findings.empty() ? "every checksum holds" : countOf(findings.size(), "error"));
    }
    return findings.empty() ? ExitStatus::Done : ExitStatus::FoundProblems;
  }
};

}  // namespace

const CommandKind kVerifyCommand{"verify", "Check every checksum", makeCommand<VerifyCommand>};

}  // namespace rl::cli
