#include "core/query/regex.h"

#include <array>

#include <re2/re2.h>

#include "core/base/text.h"

namespace rl {
namespace {

re2::StringPiece piece(std::string_view text) {
  return {text.data() ? text.data() : "", text.size()};
}

}  // namespace

Result<Regex> Regex::compile(std::string_view pattern) {
  auto compiled = std::make_shared<const RE2>(piece(pattern), RE2::Quiet);
  if (!compiled->ok())
    return fail("the pattern \"{}\" is not valid RE2: {}", printable(pattern), printable(compiled->error()));
  return Regex(std::move(compiled));
}

Result<Regex> Regex::containing(std::string_view text) {
  return compile("(?i)" + RE2::QuoteMeta(piece(text)));
}

bool Regex::search(std::string_view text) const {
  return compiled_->Match(piece(text), 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<std::string_view> Regex::capture(std::string_view text) const {
  std::array<re2::StringPiece, 2> groups;
  const std::size_t wanted = compiled_->NumberOfCapturingGroups() > 0 ? 1 : 0;
  if (!compiled_->Match(piece(text), 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(wanted) + 1)) {
    return std::nullopt;
  }
  return std::string_view(groups[wanted].data(), groups[wanted].size());
}

Result<> Regex::checkRewrite(std::string_view rewrite) const {
  std::string cause;
  if (compiled_->CheckRewriteString(piece(rewrite), &cause)) return {};
  return fail("the rewrite \"{}\" is not valid: {}", printable(rewrite), printable(cause));
}

bool Regex::replace(std::string& text, std::string_view rewrite, bool global) const {
  return global ? RE2::GlobalReplace(&text, *compiled_, piece(rewrite)) > 0
                : RE2::Replace(&text, *compiled_, piece(rewrite));
}

}  // namespace rl
