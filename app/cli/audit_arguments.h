#pragma once

#include "app/cli/command.h"
#include "core/audit/settings.h"

namespace rl::cli {

/// The options that say what counts as a finding.
class AuditArguments {
 public:
  explicit AuditArguments(CLI::App& app);

  /// A settings file replaces `inherited`, and the other options change the result.
  Result<AuditSettings> settings(AuditSettings inherited) const;

 private:
  std::optional<Profile> profile_;
  std::string file_;
  std::vector<std::string> off_;
  std::vector<std::string> thresholds_;
};

}  // namespace rl::cli
