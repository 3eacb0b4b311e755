#pragma once

#include <optional>

#include "core/base/names.h"
#include "core/formats/common/csv_text.h"

namespace rl {

enum class CsvColumn {
  Filename,
  Class,
  Xmin,
  Ymin,
  Xmax,
  Ymax,
  Width,
  Height,
  Split,
  Score,
  Difficult,
  Truncated,
  Occluded,
  Crowd,
  Group,
};
inline constexpr EnumNames<CsvColumn, 15> kCsvColumnNames{{"filename", "class", "xmin", "ymin", "xmax", "ymax", "width",
                                                           "height", "split", "score", "difficult", "truncated",
                                                           "occluded", "crowd", "group"}};

/// What each column of a table of boxes holds. The filename and the corners always have a place.
struct CsvColumns {
  CsvRows rows;                     ///< just before the first row of data
  std::vector<std::string> titles;  ///< empty without a header
  std::size_t count = 0;
  std::array<std::optional<std::size_t>, kCsvColumnNames.names.size()> places;
  std::string guess;  ///< what had to be told by the cells, in words; empty if the header said it all

  std::optional<std::size_t>& operator[](CsvColumn column) { return places[static_cast<std::size_t>(column)]; }
  /// Empty if the column or the cell is absent.
  std::string_view cell(const std::vector<std::string>& row, CsvColumn column) const;
};

/// By the first row that names the columns, with whichever separator makes it do so, and otherwise by the cells. Gives
/// nothing if the text is no table of boxes, and fails if it is one whose columns are unclear.
Result<std::optional<CsvColumns>> findCsvColumns(std::string_view text);

/// Whether a class is named as in Open Images' tables: "/m/01yrx".
bool isMachineId(std::string_view name);
/// The separator of a table that pairs such codes with names in its first two columns; nothing for any other text.
std::optional<char> separatorOfClassNames(std::string_view text);

}  // namespace rl
