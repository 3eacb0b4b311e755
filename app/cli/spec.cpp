#include "app/cli/dataset_arguments.h"

namespace rl::cli {
namespace {

class SpecCommand final : public Command {
 public:
  explicit SpecCommand(CLI::App& app) : Command(app) {}

  Result<ExitStatus> run(Console& /*console*/) override { return fail("this command is not built yet"); }
};

}  // namespace

std::unique_ptr<Command> addSpec(CLI::App& rlens) {
  return std::make_unique<SpecCommand>(*rlens.add_subcommand("spec", "Not built yet"));
}

}  // namespace rl::cli
