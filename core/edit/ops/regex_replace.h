#pragma once

#include "core/edit/resolve.h"
#include "core/edit/step_applier.h"
#include "core/query/regex.h"

namespace rl::op {

/// On class names it relabels each class that matches, so that ids and label maps stay in step.
struct RegexReplace {
  static constexpr std::string_view kName = "regex-replace";
  std::string key;  ///< empty, or a layout's class text, for class names
  std::string pattern;
  std::string rewrite;
  bool global = true;
  std::string flag;

  OpFields fields() {
    return {{"key", &key, OpField::Use::KeyOrClasses},
            {"pattern", &pattern},
            {"rewrite", &rewrite},
            {"global", &global, kOptional},
            {"flag", &flag, kOptional}};
  }

  std::string describe() const {
    return fmt::format("Replace {} with {} in {}", inQuotes(pattern), inQuotes(rewrite),
                       key.empty() ? "class names" : printable(key));
  }

  OpTraits traits(const Edit& edit) const {
    return {.mayBeRefused = false,
            .writtenKey = key,
            .addedKey = flag,
            .touchesOnlyNamedClasses = edit.resolved.renames && flag.empty()};
  }

  Result<> validate(const Edit&) const {
    RL_ASSIGN(const Regex regex, Regex::compile(pattern));
    if (!flag.empty() && flag == key) return fail("the flag would overwrite the feature");
    if (!flag.empty()) RL_TRY(checkKey(flag));
    return regex.checkRewrite(rewrite);
  }

  Result<> resolve(Edit& edit, EditResolver& resolver) const {
    const auto holdsClasses = [&](const Layout& layout) {
      return key.empty() || key == layout[Role::ObjectText] || (key == layout[Role::LabelText] && !layout.hasBoxes());
    };
    const bool ofClasses = edit.layout && edit.otherLayouts.empty() ? holdsClasses(*edit.layout)
                                                                    : resolver.schema()->layouts.any(holdsClasses);
    if (edit.resolved.renames || !ofClasses) return {};
    RL_TRY(validate(edit));
    RL_TRY(resolver.resolveNames(edit));
    RL_ASSIGN(const std::set<std::string> known, resolver.knownNames());
    const Regex regex = Regex::compile(pattern).value();
    std::vector<ClassRename>& renames = edit.resolved.renames.emplace();
    std::vector<std::string> names = edit.resolved.names.value_or(std::vector<std::string>());
    for (const std::string& name : known) {
      std::string renamed = name;
      if (!regex.replace(renamed, rewrite, global)) continue;
      renames.push_back({name, renamed});
      std::ranges::copy_if(std::array{name, renamed}, std::back_inserter(names),
                           [](const std::string& each) { return idInTitle(each).has_value(); });
    }
    std::ranges::sort(names);
    if (!names.empty()) edit.resolved.names = std::move(names);
    return {};
  }

  static inline const NothingTo plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const bool ofClasses = applier.step.edit.resolved.renames.has_value();
    RL_ASSIGN(const bool matched, ofClasses ? applier.rewriteClasses(record) : replaceValues(record, applier));
    if (ofClasses && !matched && !applier.passesFilter(record)) return false;
    if (!flag.empty()) applier.pending.set(flag, std::nullopt, IntValues{matched ? 1 : 0});
    return matched;
  }

 private:
  Result<bool> replaceValues(Record& record, StepApplier& applier) const {
    const Regex& regex = applier.kept([&] { return Regex::compile(pattern).value(); });
    bool matched = false;
    RL_TRY(forEachOccurrence(record.example, key, [&](const FeatureView& feature, std::optional<std::size_t> step) {
      if (feature.kind() != FeatureKind::Bytes) return Result<>();
      FeatureValues values = feature.values();
      bool replaced = false;
      for (std::string& value : std::get<BytesValues>(values)) replaced |= regex.replace(value, rewrite, global);
      if (!replaced) return Result<>();
      noteImageName(record, applier.layoutOf(record), key, FormerImageName::Change::Rewritten);
      applier.pending.set(key, step, std::move(values));
      matched = true;
      return Result<>();
    }));
    return matched;
  }
};

}  // namespace rl::op
