#include <QDir>
#include <QUuid>

#include "app/cli/command.h"
#include "core/io/process.h"
#include "core/workspace/run_folder.h"

namespace rl::cli {
namespace {

/// A plan's command, as one process runs it.
class PlannedCommand {
 public:
  explicit PlannedCommand(RunPlan plan) : plan_(std::move(plan)) {}

  /// Goes as far as the role allows. Gives the parts that must be made before it can go on.
  Result<std::vector<std::string>> advance(Console& console, Division::Role role, const std::string& part = {}) {
    RL_ASSIGN(const std::optional<RunOutcome> last, readRunOutcome(plan_.run.folder));
    if (last && last->run.id == plan_.run.id) return {};
    RL_ASSIGN(const std::shared_ptr<Division> division, Division::join(plan_.run, role, part));
    if (division->hasOwnPart()) return {};
    RunOutcome outcome{.dataset = {.division = division}};
    const Result<ExitStatus> status = run(outcome);
    if (!division->awaited().empty() || division->hasOwnPart()) return division->awaited();
    if (!status) console.replay({.messages = transcript_.messages});
    RL_TRY(status);
    RL_TRY(division->takeOver());
    outcome.status = static_cast<int>(*status);
    outcome.messages = std::move(transcript_.messages);
    RL_TRY(writeRunPlan(plan_));
    RL_TRY(finishRun(plan_, outcome, transcript_.results));
    return {};
  }

 private:
  Result<ExitStatus> run(RunOutcome& outcome) {
    constexpr std::array kKinds{&kAuditCommand, &kStatsCommand, &kSuspectsCommand, &kExportCommand};
    const auto* kind = std::ranges::find(kKinds, plan_.command.front(), &CommandKind::name);
    if (kind == kKinds.end())
      return fail("only audit, stats, suspects and export can be divided, not \"{}\"", printable(plan_.command[0]));
    CLI::App app;
    const std::unique_ptr<Command> command = (*kind)->make(app);
    std::vector<std::string> reversed(plan_.command.rbegin(), plan_.command.rend() - 1);
    if (std::ranges::count(reversed, "--json") == 0) reversed.emplace_back("--json");
    try {
      app.parse(reversed);
    } catch (const CLI::CallForHelp&) {
      return fail("for the options of that command, run rlens {} --help", plan_.command.front());
    } catch (const CLI::ParseError& error) {
      return fail("{}", error.what());
    }
    RL_TRY(enterWorkingFolder(app));
    command->divideBy(outcome);
    Job job(command->threads());
    const StopOnInterrupt interrupts(job);
    Console console(job, &transcript_);
    RL_ASSIGN(const ExitStatus status, command->run(console));
    return console.readStatus().map([&] { return status; });
  }

  /// Where a machine lacks it, the inputs that need it will not be found. An output must not go elsewhere.
  Result<> enterWorkingFolder(const CLI::App& app) const {
    const bool isThere = QDir::setCurrent(QFile::decodeName(plan_.workingFolder.text().c_str()));
    for (const char* flag : {"--output", "--report"}) {
      const CLI::Option* option = app.get_option_no_throw(flag);
      if (!option || option->empty()) continue;
      const Location output = option->results().back();
      if (!isThere && !output.isRemote() && !output.text().starts_with('/'))
        return failAt(plan_.workingFolder, ErrorCode::OutputRefused,
                      "this machine lacks the folder in which {} was named; give its whole path", displayPath(output));
      if (isWithin(plan_.run.folder, resolvedPath(output)))
        return failAt(plan_.run.folder, ErrorCode::OutputRefused, "the parts cannot lie inside the output, {}",
                      displayPath(output));
    }
    return {};
  }

  RunPlan plan_;
  Console::Transcript transcript_;
};

/// A command that takes the folder of a run.
class RunCommand : public Command {
 protected:
  explicit RunCommand(CLI::App& app) : Command(app, Flags::None) {
    app.add_option("WORK", folder_, "A folder that every machine can reach, on a shared disk or in a bucket")
        ->required();
  }

  Location folder() const { return resolvedPath(folder_); }

  static ExitStatus printParts(Console& console, const std::vector<std::string>& parts) {
    for (const std::string& part : parts) console.print(part);
    return ExitStatus::Done;
  }

 private:
  Location folder_;
};

class PlanCommand final : public RunCommand {
 public:
  explicit PlanCommand(CLI::App& app) : RunCommand(app) {
    constexpr int kMostParts = 100'000;
    app.positionals_at_end();
    app.add_option("COMMAND", command_, "audit, stats, suspects or export, with its own arguments")->required();
    addNumber(app, "--parts", parts_, 1, kMostParts,
              "About how many parts a round has (default: one for each 256 MiB, from 8 to 2,000)");
    app.add_option("--run", id_, "Name the run. If it is under way in WORK, it goes on")->type_name("ID");
  }

  bool drawsText() const override { return true; }  // as the command may

  Result<ExitStatus> run(Console& console) override {
    RL_TRY(checkNoSecrets());
    RL_TRY(checkRunFolder(folder()));
    const RunPlan plan{{folder(), id_.empty() ? QUuid::createUuid().toString(QUuid::Id128).toStdString() : id_, parts_},
                       command_,
                       QFile::encodeName(QDir::currentPath()).toStdString()};
    if (const Result<RunPlan> earlier = readRunPlan(plan.run.folder);
        earlier && earlier->run.id == id_ && (earlier->command != command_ || earlier->run.parts != parts_))
      return failAt(plan.run.folder, "the run \"{}\" has another command; give this one another name", printable(id_));
    RL_ASSIGN(const std::vector<std::string> parts, PlannedCommand(plan).advance(console, Division::Role::Merger));
    if (!parts.empty()) RL_TRY(writeRunPlan(plan));
    return printParts(console, parts);
  }

 private:
  Result<> checkNoSecrets() const {
    for (const std::string& argument : command_) {
      const Location value = argument.substr(argument.starts_with("--") ? argument.find('=') + 1 : 0);
      if (withoutSecrets(value) != value)
        return failAt(withoutSecrets(value), "a plan is stored, so it takes no address with a password or a query");
    }
    return {};
  }

  std::vector<std::string> command_;
  std::size_t parts_ = 0;
  std::string id_;
};

class PartCommand final : public RunCommand {
 public:
  explicit PartCommand(CLI::App& app) : RunCommand(app) {
    app.add_option("PART", part_, "As plan or merge has printed it")->required();
  }

  Result<ExitStatus> run(Console& console) override {
    keepNoFetchedCopies();
    RL_ASSIGN(RunPlan plan, readRunPlan(folder()));
    RL_TRY(PlannedCommand(std::move(plan)).advance(console, Division::Role::Worker, part_));
    return ExitStatus::Done;
  }

 private:
  std::string part_;
};

class MergeCommand final : public RunCommand {
 public:
  explicit MergeCommand(CLI::App& app) : RunCommand(app) {
    app.add_flag("--finish", finishes_, "Do here whatever is left, instead of printing parts");
  }

  bool drawsText() const override { return true; }  // as the command may

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(RunPlan plan, readRunPlan(folder()));
    RL_ASSIGN(const std::vector<std::string> parts,
              PlannedCommand(std::move(plan))
                  .advance(console, finishes_ ? Division::Role::Finisher : Division::Role::Merger));
    return printParts(console, parts);
  }

 private:
  bool finishes_ = false;
};

class ResultCommand final : public RunCommand {
 public:
  explicit ResultCommand(CLI::App& app) : RunCommand(app) {
    app.add_flag("--clear", clears_, "Then remove the plan, the parts and the result, even of a run that has failed");
  }

  Result<ExitStatus> run(Console& console) override {
    Result<ExitStatus> status = print(console);
    if (clears_) RL_TRY(clearRunFolder(folder()));
    return status;
  }

 private:
  Result<ExitStatus> print(Console& console) const {
    RL_ASSIGN(const RunPlan plan, readRunPlan(folder()));
    RL_ASSIGN(const std::optional<RunOutcome> outcome, readRunOutcome(folder()));
    if (!outcome || outcome->run.id != plan.run.id) return failAt(folder(), "this run has not finished");
    RL_ASSIGN(const WholeFilePtr result, readWhole(plan.resultFile()));
    console.replay({std::string(result->bytes()), outcome->messages});
    return static_cast<ExitStatus>(outcome->status);
  }

  bool clears_ = false;
};

}  // namespace

const CommandKind kPlanCommand{"plan", "Divide a command among machines, and print its first parts",
                               makeCommand<PlanCommand>};
const CommandKind kPartCommand{"part", "Run one part of a plan", makeCommand<PartCommand>};
const CommandKind kMergeCommand{"merge", "Merge a plan's parts; print the next ones, or finish the command",
                                makeCommand<MergeCommand>};
const CommandKind kResultCommand{"result", "Print a finished plan's JSON, and exit as its command did",
                                 makeCommand<ResultCommand>};

}  // namespace rl::cli
