#include "app/cli/audit_arguments.h"

namespace rl::cli {

AuditArguments::AuditArguments(CLI::App& app) {
  const std::array options{
      addChoice(app, "--profile", profile_, kProfileNames,
                "The training framework to check for (default: chosen from the layout)"),
      app.add_option("--settings", file_, "Audit settings, as the window saves them")->type_name("FILE"),
      app.add_option("--off", off_, "Leave out a check")->type_name("CHECK")->allow_extra_args(false)->delimiter(','),
      app.add_option("--set", thresholds_, "Set a threshold")->type_name("NAME=NUMBER")->allow_extra_args(false)};
  for (CLI::Option* option : options) option->group("Findings");
}

Result<AuditSettings> AuditArguments::settings(AuditSettings inherited) const {
  RL_ASSIGN(AuditSettings settings, file_.empty() ? Result<AuditSettings>(inherited) : readAuditSettings(file_));
  if (profile_) settings.profile = profile_;
  for (const std::string& name : off_) {
    RL_ASSIGN(const Check check, parseCheck(name));
    settings.off[check] = true;
  }
  for (const std::string_view text : thresholds_) {
    const std::size_t equals = text.find('=');
    const auto value = equals == std::string_view::npos ? std::nullopt : parseDouble(text.substr(equals + 1));
    if (!value) return fail("--set: write NAME=NUMBER, not \"{}\"", printable(text));
    RL_TRY(setThreshold(settings.thresholds, text.substr(0, equals), *value));
  }
  return settings;
}

}  // namespace rl::cli
