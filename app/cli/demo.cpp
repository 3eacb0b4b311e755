#include "core/demo/demo.h"

#include "app/cli/command.h"

namespace rl::cli {
namespace {

class DemoCommand final : public Command {
 public:
  explicit DemoCommand(CLI::App& app) : Command(app) {
    app.add_option("DIR", folder_, "A folder that is absent or empty")->required();
    app.add_flag("--volumes", volumes_, "Write volumes with labels and ragged tensors instead of pictures");
    app.add_flag("--force", force_, "Replace a folder that holds only earlier output");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_TRY((volumes_ ? writeVolumeDemo : writeDemo)(folder_, force_, console.job()));
    const std::size_t records = volumes_ ? kDemoVolumeRecords : kDemoTrainRecords + kDemoValRecords;
    wantsJson() ? console.printJson({{"records", records}, {"path", folder_}})
                : console.print("Wrote {} to {}", countOf(records, "record"), displayPath(folder_));
    return ExitStatus::Done;
  }

 private:
  std::string folder_;
  bool volumes_ = false;
  bool force_ = false;
};

}  // namespace

const CommandKind kDemoCommand{"demo", "Write a small dataset with faults to find", makeCommand<DemoCommand>};

}  // namespace rl::cli
