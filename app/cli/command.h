#pragma once

#include <functional>
#include <memory>

#include <CLI/CLI.hpp>

#include "app/cli/console.h"

namespace rl {
struct RunOutcome;
}

namespace rl::cli {

/// A subcommand. Its constructor declares its arguments on the `CLI::App` that it is given.
class Command {
 public:
  enum class Flags { JsonAndThreads, None };

  explicit Command(CLI::App& app, Flags flags = Flags::JsonAndThreads);
  virtual ~Command() = default;

  bool chosen() const { return app_.parsed(); }
  unsigned threads() const { return threads_; }
  bool wantsJson() const { return json_; }
  virtual bool drawsText() const { return false; }

  virtual Result<ExitStatus> run(Console& console) = 0;
  /// Has it share its work through `run.dataset.division`, and note in `run` how it opened its dataset.
  void divideBy(RunOutcome& run) { dividedRun_ = &run; }

 protected:
  RunOutcome* dividedRun() const { return dividedRun_; }

 private:
  CLI::App& app_;
  unsigned threads_ = 0;
  bool json_ = false;
  RunOutcome* dividedRun_ = nullptr;
};

struct CommandKind {
  std::string name;
  std::string help;
  std::unique_ptr<Command> (*make)(CLI::App& app);
};

template <typename Kind>
std::unique_ptr<Command> makeCommand(CLI::App& app) {
  return std::make_unique<Kind>(app);
}

extern const CommandKind kInfoCommand;
extern const CommandKind kVerifyCommand;
extern const CommandKind kShowCommand;
extern const CommandKind kStatsCommand;
extern const CommandKind kAuditCommand;
extern const CommandKind kEvalCommand;
extern const CommandKind kSuspectsCommand;
extern const CommandKind kSimilarCommand;
extern const CommandKind kRenderCommand;
extern const CommandKind kExportCommand;
extern const CommandKind kImportCommand;
extern const CommandKind kDiffCommand;
extern const CommandKind kSpecCommand;
extern const CommandKind kParseCommand;
extern const CommandKind kTensorCommand;
extern const CommandKind kDemoCommand;
extern const CommandKind kGenerateCommand;
extern const CommandKind kPlanCommand;
extern const CommandKind kPartCommand;
extern const CommandKind kMergeCommand;
extern const CommandKind kResultCommand;

/// Accepts only the names of an enum, in any letter case, and stores the value.
template <typename Enum, std::size_t Count>
CLI::Option* addChoice(CLI::App& app, const std::string& flag, std::optional<Enum>& value,
                       const EnumNames<Enum, Count>& names, const std::string& help) {
  return app
      .add_option_function<std::string>(
          flag, [&value, &names](const std::string& name) { value = *names.parse(name); }, help)
      ->transform(CLI::IsMember(names.all(), CLI::ignore_case));
}

/// Accepts only a decimal number from `least` to `most`. CLI11's own conversion takes 010 for 8, and -1 for a huge
/// size.
template <typename Target>
CLI::Option* addNumber(CLI::App& app, const std::string& flag, Target& target, std::int64_t least, std::int64_t most,
                       const std::string& help) {
  const auto store = [&target, flag, least, most](const std::string& text) {
    const auto number = parseInt(text);
    if (!number || *number < least || *number > most) {
      throw CLI::ValidationError(
          flag, fmt::format("\"{}\" is not a whole number from {} to {}", printable(text), least, most));
    }
    if constexpr (requires { target.push_back(*number); }) {
      target.push_back(*number);
    } else if constexpr (requires { target.emplace(); }) {
      target = static_cast<typename Target::value_type>(*number);
    } else {
      target = static_cast<Target>(*number);
    }
  };
  return app.add_option_function<std::string>(flag, store, help)->type_name("N")->trigger_on_parse();
}

inline constexpr std::int64_t kAnyCount = std::numeric_limits<std::int64_t>::max();

}  // namespace rl::cli
