#include <QGuiApplication>

#include "app/cli/command.h"
#include "app/cli/error_text.h"
#include "core/io/process.h"

namespace rl::cli {
namespace {

void printErrorJson(const Error& error) {
  std::puts(dumpJson({{"error", errorToJson(error)}}).c_str());
}

ExitStatus runCommand(Command& command, char* program) {
  // Qt finds its image plugins through the application object, and cannot draw text without the GUI one.
  int argumentCount = 1;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_QPA_PLATFORMTHEME", "");
  static const bool kWantsJson = command.wantsJson();
  qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
    if (type == QtFatalMsg) fmt::print(stderr, "rlens: error: {}\n", message.toStdString());
    if (!message.startsWith("QThread::start")) return;
    // Qt would go on to wait for that thread.
    const Error error{.code = ErrorCode::System,
                      .cause =
                          "a large image needs a second thread, and the system allows none; raise its limit on "
                          "processes (ulimit -u, or the container's pids limit)"};
    if (kWantsJson) printErrorJson(error);
    std::fflush(stdout);
    fmt::print(stderr, "rlens: error: {}\n", error.cause);
    std::_Exit(static_cast<int>(ExitStatus::Failed));
  });
  const auto application = command.drawsText() ? std::make_unique<QGuiApplication>(argumentCount, &program)
                                               : std::make_unique<QCoreApplication>(argumentCount, &program);
  Job job(command.threads());
  reserveImageThreads(std::min(job.threads(), Job().threads()));
  const StopOnInterrupt interrupts(job);
  surviveFileSizeLimit();
  Console console(job);
  Result<ExitStatus> outcome = catchingOutOfMemory([&] { return command.run(console); });
  if (const Result<> read = console.readStatus(); !read && (outcome || !outcome.error().cancelled()))
    outcome = Failure(read.error());
  if (const Result<> flushed = console.finish(); outcome && !flushed) outcome = Failure(flushed.error());
  if (!outcome) console.report(Severity::Error, textOf(outcome.error()));
  if (!outcome && command.wantsJson() && !console.printedList()) printErrorJson(outcome.error());
  return outcome.value_or(ExitStatus::Failed);
}

}  // namespace

Command::Command(CLI::App& app, Flags flags) : app_(app) {
  if (flags == Flags::None) return;
  app.add_flag("--json", json_, "Print the result as JSON");
  addNumber(app, "--threads", threads_, 0, 1024, "Threads to use (default: one per core)");
}

}  // namespace rl::cli

int main(int argc, char** argv) {
  using namespace rl::cli;
  CLI::App app("Inspect, check, edit and export TFRecord datasets.", "rlens");
  app.set_version_flag("--version", "rlens " RECORDLENS_VERSION);
  app.footer("Exit status: 0 done; 1 done, and found an error, damage or a difference; 2 could not do it.");
  app.require_subcommand(0, 1);
  std::vector<std::unique_ptr<Command>> commands;
  for (const CommandKind* kind :
       {&kInfoCommand,     &kVerifyCommand,  &kShowCommand,   &kStatsCommand,  &kAuditCommand,    &kEvalCommand,
        &kSuspectsCommand, &kSimilarCommand, &kRenderCommand, &kExportCommand, &kImportCommand,   &kDiffCommand,
        &kSpecCommand,     &kParseCommand,   &kTensorCommand, &kDemoCommand,   &kGenerateCommand, &kPlanCommand,
        &kPartCommand,     &kMergeCommand,   &kResultCommand})
    commands.push_back(kind->make(*app.add_subcommand(kind->name, kind->help)));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return static_cast<int>(ExitStatus::Done);
    if (std::find(argv, argv + argc, std::string_view("--json")) != argv + argc)
      printErrorJson({.cause = error.what()});
    return static_cast<int>(ExitStatus::Failed);
  }
  for (const auto& command : commands) {
    if (command->chosen()) return static_cast<int>(runCommand(*command, argv[0]));
  }
  std::fputs(app.help().c_str(), stderr);
  return static_cast<int>(ExitStatus::Failed);
}
