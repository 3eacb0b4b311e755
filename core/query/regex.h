#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/result.h"

namespace re2 {
class RE2;
}

namespace rl {

/// An RE2 pattern with the options of tf.strings.regex_replace. Threads that share one contend, so each compiles its
/// own.
class Regex {
 public:
  static Result<Regex> compile(std::string_view pattern);
  /// Finds `text` itself, in any letter case.
  static Result<Regex> containing(std::string_view text);

  bool search(std::string_view text) const;
  /// The first group of the first match, or the whole match if there are no groups.
  std::optional<std::string_view> capture(std::string_view text) const;

  /// Refuses a rewrite that TensorFlow would silently ignore or cut short.
  Result<> checkRewrite(std::string_view rewrite) const;
  /// Whether anything matched.
  bool replace(std::string& text, std::string_view rewrite, bool global) const;

 private:
  explicit Regex(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const re2::RE2> compiled_;
  std::string literal_;  // the pattern, if it stands for nothing but itself; a plain search is many times quicker
};

}  // namespace rl
