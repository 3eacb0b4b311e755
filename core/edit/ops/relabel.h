#pragma once

#include "core/edit/resolve.h"
#include "core/edit/step_applier.h"

namespace rl::op {

struct Relabel {
  static constexpr std::string_view kName = "relabel";
  std::string from;
  std::string to;

  OpFields fields() { return {{"from", &from, kRequired, Titles::Picked}, {"to", &to, kRequired, Titles::RenamedTo}}; }
  std::string describe() const { return fmt::format("Relabel {} as {}", inQuotes(from), inQuotes(to)); }
  static OpTraits traits(const Edit&) { return {.mayBeRefused = false, .touchesOnlyNamedClasses = true}; }
  static inline const NothingTo validate, plan;

  Result<> resolve(Edit& edit, EditResolver& resolver) const {
    constexpr std::size_t kMostSuggestions = 20;  // each compares every name
    if (edit.resolved.renames) return {};
    RL_TRY(resolver.resolveNames(edit));
    RL_ASSIGN(const bool exists, edit.resolved.idIn(from) ? true : resolver.hasClass(from));
    edit.resolved.renames.emplace();
    if (exists && from != to) edit.resolved.renames->push_back({from, to});
    if (exists) return {};
    RL_ASSIGN(const std::set<std::string> names,
              resolver.warnings().size() < kMostSuggestions ? resolver.knownNames() : std::set<std::string>());
    resolver.warn(fmt::format("there is no class \"{}\" to relabel{}", printable(from),
                              suggestion(from, std::vector(names.begin(), names.end()))));
    return {};
  }

  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

}  // namespace rl::op
