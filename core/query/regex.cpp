#include "core/query/regex.h"

#include <algorithm>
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
  Regex regex(std::move(compiled));
  const auto standsForItself = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '/' || c == ' ';
  };
  if (std::ranges::all_of(pattern, standsForItself)) regex.literal_ = pattern;
  return regex;
}

Result<Regex> Regex::containing(std::string_view text) {
  return compile("(?i)" + RE2::QuoteMeta(piece(text)));
}

bool Regex::search(std::string_view text) const {
  if (!literal_.empty()) return text.find(literal_) != std::string_view::npos;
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
  // Replacing in place takes quadratic time, which only short texts can afford.
  if (!literal_.empty() && text.size() <= 1024 && rewrite.find('\\') == std::string_view::npos) {
    std::size_t at = text.find(literal_);
    const bool matched = at != std::string::npos;
    for (; at != std::string::npos; at = global ? text.find(literal_, at + rewrite.size()) : std::string::npos)
      text.replace(at, literal_.size(), rewrite);
    return matched;
  }
  return global ? RE2::GlobalReplace(&text, *compiled_, piece(rewrite)) > 0
                : RE2::Replace(&text, *compiled_, piece(rewrite));
}

}  // namespace rl
