#include "core/formats/common/csv_text.h"

#include <algorithm>

#include "core/base/text.h"

namespace rl {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Text that was pasted into a spreadsheet brings no-break spaces along.
std::string_view withoutPadding(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  text = trimmed(text);
  while (text.starts_with(kNoBreakSpace)) text = trimmed(text.substr(kNoBreakSpace.size()));
  while (text.ends_with(kNoBreakSpace)) text = trimmed(text.substr(0, text.size() - kNoBreakSpace.size()));
  return text;
}

}  // namespace

Result<bool> CsvRows::next() {
  for (cells_.clear(); cells_.empty() && !rest_.empty();) {
    line_ = nextLine_++;
    for (bool more = true; more;) {
      RL_ASSIGN(cells_.emplace_back(), readCell());
      more = rest_.starts_with(separator_);
      rest_.remove_prefix(rest_.empty() ? 0 : 1);
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  }
  return !cells_.empty();
}

Result<std::string> CsvRows::readCell() {
  std::string cell;
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());  // where files were joined
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  for (bool first = true; rest_.starts_with('"'); first = false) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) return fail("line {}: a quote is never closed", line_);
    if (!first) cell += '"';
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
  }
  nextLine_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
  const auto end = std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
  cell.append(rest_.begin(), end);
  rest_ = {end, rest_.end()};
  return std::string(withoutPadding(cell));
}

bool looksLikeFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \n");
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

std::string csvCell(std::string_view text) {
  std::string cell = looksLikeFormula(text) ? "'" : "";
  if (text.find_first_of(",;\t\r\n\"") == std::string_view::npos) return cell += text;
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return '"' + cell + '"';
}

std::string_view withoutFormulaGuard(std::string_view cell) {
  return cell.starts_with('\'') && looksLikeFormula(cell) ? cell.substr(1) : cell;
}

}  // namespace rl
