#include "core/demo/demo.h"

#include "app/cli/command.h"

namespace rl::cli {
namespace {

class DemoCommand final : public Command {
 public:
  explicit DemoCommand(CLI::App& app) : Command(app) {
    app.add_option("DIR", folder_, "A folder that is absent or empty")->required();
    app.add_flag("--force", force_, "Replace a folder that holds only earlier output");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_TRY(writeDemo(folder_, force_, console.job()));
    constexpr std::size_t kRecords = kDemoTrainRecords + kDemoValRecords;
    wantsJson() ? console.printJson({{"records", kRecords}, {"path", folder_}})
                : console.print(fmt::format("Wrote {} to {}", countOf(kRecords, "record"), displayPath(folder_)));
    return ExitStatus::Done;
  }

 private:
  std::string folder_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> addDemo(CLI::App& rlens) {
  return std::make_unique<DemoCommand>(*rlens.add_subcommand("demo", "Write a small dataset with faults to find"));
}

}  // namespace rl::cli
