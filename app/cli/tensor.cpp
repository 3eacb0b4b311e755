#include "app/cli/dataset_arguments.h"

namespace rl::cli {
namespace {

class TensorCommand final : public Command {
 public:
  explicit TensorCommand(CLI::App& app) : Command(app) {}

  Result<ExitStatus> run(Console& /*console*/) override { return fail("this command is not built yet"); }
};

}  // namespace

std::unique_ptr<Command> addTensor(CLI::App& rlens) {
  return std::make_unique<TensorCommand>(*rlens.add_subcommand("tensor", "Not built yet"));
}

}  // namespace rl::cli
