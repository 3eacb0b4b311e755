#include "app/cli/dataset_arguments.h"

namespace rl::cli {
namespace {

class ParseCommand final : public Command {
 public:
  explicit ParseCommand(CLI::App& app) : Command(app) {}

  Result<ExitStatus> run(Console& /*console*/) override { return fail("this command is not built yet"); }
};

}  // namespace

std::unique_ptr<Command> addParse(CLI::App& rlens) {
  return std::make_unique<ParseCommand>(*rlens.add_subcommand("parse", "Not built yet"));
}

}  // namespace rl::cli
