#pragma once

#include <functional>
#include <memory>

#include <CLI/CLI.hpp>

#include "app/cli/console.h"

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

 private:
  CLI::App& app_;
  unsigned threads_ = 0;
  bool json_ = false;
};

std::unique_ptr<Command> addInfo(CLI::App& rlens);
std::unique_ptr<Command> addVerify(CLI::App& rlens);
std::unique_ptr<Command> addShow(CLI::App& rlens);
std::unique_ptr<Command> addStats(CLI::App& rlens);
std::unique_ptr<Command> addAudit(CLI::App& rlens);
std::unique_ptr<Command> addRender(CLI::App& rlens);
std::unique_ptr<Command> addExport(CLI::App& rlens);
std::unique_ptr<Command> addImport(CLI::App& rlens);
std::unique_ptr<Command> addDiff(CLI::App& rlens);
std::unique_ptr<Command> addSpec(CLI::App& rlens);
std::unique_ptr<Command> addParse(CLI::App& rlens);
std::unique_ptr<Command> addTensor(CLI::App& rlens);
std::unique_ptr<Command> addDemo(CLI::App& rlens);
std::unique_ptr<Command> addGenerate(CLI::App& rlens);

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
