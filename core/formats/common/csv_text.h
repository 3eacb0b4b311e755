#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace rl {

/// Reads the rows of decoded text, quoted as in RFC 4180. Spaces around a cell are no part of it.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that is not blank. False at the end; fails on a quote that is never closed.
  Result<bool> next();
  /// Without the empty ones at its end.
  const std::vector<std::string>& cells() const { return cells_; }
  std::size_t line() const { return line_; }
  /// What follows the row.
  std::string_view rest() const { return rest_; }
  char separator() const { return separator_; }

 private:
  Result<std::string> readCell();

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 0;
  std::size_t nextLine_ = 1;
  std::vector<std::string> cells_;
};

/// Whether a spreadsheet would run this text, once any apostrophes in front of it were gone.
bool looksLikeFormula(std::string_view text);
/// Quoted as needed, and with an apostrophe in front of what looks like a formula.
std::string csvCell(std::string_view text);
/// Takes that apostrophe off again.
std::string_view withoutFormulaGuard(std::string_view cell);

}  // namespace rl
