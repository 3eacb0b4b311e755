// The manual page and the shells' completions, made from the commands' own declarations so that they cannot drift.

#include "app/cli/command.h"

namespace rl::cli {
namespace {

enum class Generated { Man, Bash, Zsh, Fish };
constexpr EnumNames<Generated, 4> kGeneratedNames{{"man", "bash", "zsh", "fish"}};

struct DescribedOption {
  std::vector<std::string> flags;  ///< none for a positional argument
  std::string value;               ///< what follows it, if anything does
  std::vector<std::string> choices;
  std::string help;

  bool takesPath() const { return value.ends_with("FILE") || value == "DIR"; }
};

struct DescribedCommand {
  std::string name;
  std::string help;
  std::string arguments;
  std::vector<DescribedOption> options;
};

DescribedOption describeOption(const CLI::Option& option) {
  DescribedOption described{.help = option.get_description()};
  for (const std::string& name : option.get_snames()) described.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) described.flags.push_back("--" + name);
  const std::string type = option.get_items_expected_max() > 0 ? option.get_type_name() : "";
  if (const std::size_t open = type.find('{'); open != std::string::npos) {
    const std::string list = type.substr(open + 1, type.rfind('}') - open - 1);
    for (const std::string_view choice : split(list, ',')) described.choices.emplace_back(choice);
  }
  described.value = !described.choices.empty() ? join(described.choices, "|")
                    : option.get_positional()  ? option.get_name() + (option.get_expected_max() > 1 ? "..." : "")
                                               : type;
  return described;
}

std::vector<DescribedCommand> describeCommands(const CLI::App& rlens) {
  std::vector<DescribedCommand> commands;
  for (const CLI::App* app : rlens.get_subcommands(nullptr)) {
    DescribedCommand& command = commands.emplace_back(DescribedCommand{app->get_name(), app->get_description()});
    for (const CLI::Option* option : app->get_options()) {
      const DescribedOption& described = command.options.emplace_back(describeOption(*option));
      if (described.flags.empty())
        command.arguments += option->get_required() ? " " + described.value : " [" + described.value + "]";
    }
  }
  return commands;
}

/// With a backslash before each of `special`.
std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text)
    escaped += special.find(c) == std::string_view::npos ? std::string{c} : std::string{'\\', c};
  return escaped;
}

std::string manualPage(const CLI::App& rlens) {
  const auto roff = [](std::string_view text) {
    return "\\&" + backslashed(CLI::detail::find_and_replace(std::string(text), "\\", "\\e"), "-");
  };
  std::string page = fmt::format(R"(.TH RLENS 1 "" "RecordLens {}"
.SH NAME
rlens \- inspect, check, edit and export TFRecord datasets
.SH SYNOPSIS
.B rlens
.I COMMAND
.RI [ OPTIONS ]
.I ARGUMENTS
.SH DESCRIPTION
.B rlens
does the work of
.BR recordlens (1)
without a display.
It never changes the files that it reads.
.SH COMMANDS
)",
                                 RECORDLENS_VERSION);
  for (const DescribedCommand& command : describeCommands(rlens)) {
    page += fmt::format(".SS \"rlens {}{}\"\n{}.\n", command.name, command.arguments, roff(command.help));
    for (const DescribedOption& option : command.options) {
      const std::string flags = option.flags.empty() ? "" : "\\fB" + roff(join(option.flags, ", ")) + "\\fR ";
      page += fmt::format(".TP\n{}\\fI{}\\fR\n{}\n", flags, roff(option.value), roff(option.help));
    }
  }
  return page + fmt::format(R"(.SH EXIT STATUS
{}
.SH FILES
.TP
.I $XDG_CACHE_HOME/recordlens
What is known about large datasets that have been read before.
It is safe to delete.
.SH SEE ALSO
.BR recordlens (1),
and the manual in
.I share/doc/recordlens
)",
                            roff(rlens.get_footer()));
}

std::string bashCompletion(const std::vector<DescribedCommand>& commands) {
  std::vector<std::string> names;
  std::string values;
  std::string flags;
  for (const DescribedCommand& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> words;
    for (const DescribedOption& option : command.options) {
      words.insert(words.end(), option.flags.begin(), option.flags.end());
      const std::string after = option.flags.empty() ? command.name : option.flags.back();
      if (!option.choices.empty())
        values += fmt::format("    {},{},*) words='{}' ;;\n", command.name, after, join(option.choices, " "));
    }
    flags += fmt::format("    {},*,-*) words='{}' ;;\n", command.name, join(words, " "));
  }
  return fmt::format(R"(_rlens() {{
  local words=
  case ${{COMP_WORDS[1]}},$3,$2 in
    *,rlens,* | *,*/rlens,*) words='{} --help --version' ;;
{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -o bashdefault -F _rlens rlens
)",
                     join(names, " "), flags, values);
}

std::string zshCompletion(const std::vector<DescribedCommand>& commands) {
  const auto quoted = [](const std::string& text) {
    return "'" + CLI::detail::find_and_replace(text, "'", "'\\''") + "'";
  };
  std::string names;
  std::string cases;
  for (const DescribedCommand& command : commands) {
    names += "\n    " + quoted(command.name + ":" + command.help);
    cases += fmt::format("  {}) _arguments", command.name);
    std::string rest = "_files";
    for (const DescribedOption& option : command.options) {
      const std::string choices = option.choices.empty() ? "" : "(" + join(option.choices, " ") + ")";
      const std::string value = option.value.empty() ? ""
                                                     : fmt::format(":{}:{}", backslashed(option.value, ":"),
                                                                   option.takesPath() ? "_files" : choices);
      if (option.flags.empty() && !choices.empty()) rest = choices;
      for (const std::string& flag : option.flags)
        cases += " \\\n    " + quoted(fmt::format("*{}[{}]{}", flag, backslashed(option.help, "[]\\"), value));
    }
    cases += fmt::format(" \\\n    '*:argument:{}' ;;\n", rest);
  }
  return fmt::format(R"(#compdef rlens
if (( CURRENT == 2 )); then
  local -a names=({})
  _describe command names
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fishCompletion(const std::vector<DescribedCommand>& commands) {
  std::string script;
  for (const DescribedCommand& command : commands) {
    script += fmt::format("complete -c rlens -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                          backslashed(command.help, "'\\"));
    for (const DescribedOption& option : command.options) {
      if (option.flags.empty() && option.choices.empty()) continue;
      script += fmt::format("complete -c rlens -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& flag : option.flags)
        script += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      if (!option.value.empty()) script += option.takesPath() ? " -r" : " -x";
      if (!option.choices.empty()) script += fmt::format(" -a '{}'", join(option.choices, " "));
      script += fmt::format(" -d '{}'\n", backslashed(option.help, "'\\"));
    }
  }
  return script;
}

class GenerateCommand final : public Command {
 public:
  explicit GenerateCommand(CLI::App& app) : Command(app, Flags::None), rlens_(*app.get_parent()) {
    addChoice(app, "WHAT", what_, kGeneratedNames, "The manual page, or the shell to complete for")->required();
  }

  Result<ExitStatus> run(Console& console) override {
    constexpr std::array kShells{bashCompletion, zshCompletion, fishCompletion};
    console.printPart(what_ == Generated::Man
                          ? manualPage(rlens_)
                          : kShells.at(static_cast<std::size_t>(what_.value()) - 1)(describeCommands(rlens_)));
    return ExitStatus::Done;
  }

 private:
  const CLI::App& rlens_;
  std::optional<Generated> what_;
};

}  // namespace

const CommandKind kGenerateCommand{"generate", "Print the manual page or shell completion",
                                   makeCommand<GenerateCommand>};

}  // namespace rl::cli
