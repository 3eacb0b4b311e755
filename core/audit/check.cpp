#include "core/audit/check.h"

#include <algorithm>

namespace rl {

std::span<const CheckInfo> allChecks() {
#define RL_ENTRY(name) CheckInfo{checks::k##name, checks::k##name, Check::name},
  static const std::array registry{RL_CHECKS(RL_ENTRY)};
#undef RL_ENTRY
  return registry;
}

const CheckInfo& infoOf(Check check) {
  return allChecks()[static_cast<std::size_t>(check)];
}

Result<Check> parseCheck(std::string_view name) {
  const auto found = std::ranges::find(allChecks(), name, &CheckInfo::name);
  if (found != allChecks().end()) return found->check;
  return fail("there is no check \"{}\"{}", printable(name), suggestion(name, listOf(allChecks(), &CheckInfo::name)));
}

std::optional<std::size_t> Finding::object() const {
  const bool has = subject != kNoSubject && infoOf(check).subject == CheckInfo::Subject::Object;
  return has ? std::optional(subject) : std::nullopt;
}

std::optional<RecordId> Finding::related() const {
  return infoOf(check).subject == CheckInfo::Subject::OtherRecord ? std::optional(RecordId(subject)) : std::nullopt;
}

Severity Finding::severity() const {
  return isMild ? Severity::Warning : infoOf(check).severity;
}

}  // namespace rl
