#include "core/formats/reading/csv_columns.h"

#include <algorithm>
#include <set>

#include "core/formats/common/numbers.h"
#include "core/formats/reading/file_index.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

using CsvRow = std::vector<std::string>;
using CsvSample = std::vector<CsvRow>;

constexpr std::array kCsvSeparators{',', ';', '\t', '|'};
constexpr int kMostRowsAbove = 50;
constexpr std::array kCornerColumns{CsvColumn::Xmin, CsvColumn::Ymin, CsvColumn::Xmax, CsvColumn::Ymax};

/// The titles of each column, the most telling first, without case, spaces or punctuation.
constexpr std::array<std::string_view, kCsvColumnNames.names.size()> kCsvTitles{
    "filename file filepath imagename imagefile imagepath image path imageid imgname imgpath img frame",
    "classname class labelname label categoryname category",
    "xmin minx x1 left xtl",
    "ymin miny y1 top ytl",
    "xmax maxx x2 right xbr",
    "ymax maxy y2 bottom ybr",
    "width imagewidth imgwidth",
    "height imageheight imgheight",
    "split subset",
    "score confidence conf",
    "difficult",
    "truncated istruncated",
    "occluded isoccluded",
    "iscrowd crowd",
    "isgroupof groupof"};

/// Words in the title of a column that is likely to hold the class, and of one that does not.
constexpr std::string_view kClassWords =
    "class classes cls label labels category categories cat name names type kind species object tag target";
constexpr std::string_view kOtherWords =
    "remark remarks note notes comment comments description source annotator author user date time timestamp url "
    "uuid id index unnamed row no area size depth channels width height w h pose";

/// The orders in which tables without a header are written, a letter for each column of CsvColumn; "?" is any cell, and
/// "-" an empty one. Among them are keras-retinanet's, the Object Detection API tutorials', AutoML's and Open Images'.
constexpr std::string_view kColumnLetters = "fcxyXYwhspdtokg";
constexpr std::string_view kUsualOrders =
    "fxyXYc fcxyXY cfxyXY cxyXYf xyXYfc xyXYcf fxyXY "
    "fwhcxyXY fcwhxyXY fxyXYcwh fcxyXYwh fwhxyXYc "
    "fxyXYcp sfcxy--XY sfcxy??XY?? f?cpxXyYotg?? f?cpxXyYotg??????????";

bool isNumberCell(std::string_view cell) {
  return readNumber(cell, DecimalMark::Point).has_value();
}

bool hasWordOf(std::string_view title, std::string_view list) {
  const std::vector<std::string> words = wordsOf(title);
  return std::ranges::find_first_of(words, split(list, ' ')) != words.end();
}

CsvSample sampleOf(CsvRows rows) {
  constexpr std::size_t kMostRows = 500;
  CsvSample sample;
  while (sample.size() < kMostRows && rows.next().value_or(false)) sample.push_back(rows.cells());
  return sample;
}

struct MatchedHeader {
  CsvColumns columns;
  std::size_t corners = 0;
  std::size_t found = 0;  ///< of the filename, the class and the corners
  std::string repeated;
};

MatchedHeader matchHeader(const CsvRows& rows) {
  const auto titles = listOf(rows.cells(), [](const auto& cell) { return join(wordsOf(comparableName(cell)), ""); });
  MatchedHeader header{{rows, rows.cells(), titles.size()}};
  for (std::size_t column = 0; column < kCsvTitles.size(); ++column) {
    for (const std::string_view title : split(kCsvTitles[column], ' ')) {
      const auto found = std::ranges::find(titles, title);
      if (found == titles.end()) continue;
      header.columns.places[column] = static_cast<std::size_t>(found - titles.begin());
      if (std::ranges::count(titles, title) > 1) header.repeated = title;
      break;
    }
  }
  for (const CsvColumn column : kCornerColumns) header.corners += header.columns[column] ? 1 : 0;
  header.found =
      header.corners + (header.columns[CsvColumn::Filename] ? 1 : 0) + (header.columns[CsvColumn::Class] ? 1 : 0);
  return header;
}

/// What the cells of one column are like.
struct ColumnCells {
  ColumnCells(const CsvSample& sample, std::size_t place) {
    for (const CsvRow& row : sample) {
      if (place >= row.size() || row[place].empty()) continue;
      ++filled;
      images += hasImageExtension(row[place]) ? 1 : 0;
      texts += isNumberCell(row[place]) ? 0 : 1;
      wholes += parseInt(row[place]) ? 1 : 0;
      values.insert(row[place]);
    }
  }

  std::size_t filled = 0;
  std::size_t images = 0;
  std::size_t texts = 0;
  std::size_t wholes = 0;
  std::set<std::string_view> values;
};

bool isFree(const CsvColumns& columns, std::size_t place) {
  return std::ranges::count(columns.places, std::optional(place)) == 0;
}

void findFilenames(CsvColumns& columns, const CsvSample& sample) {
  const auto holdsImages = [&](std::size_t place) { return ColumnCells(sample, place).images * 2 > sample.size(); };
  std::optional<std::size_t>& filename = columns[CsvColumn::Filename];
  for (std::size_t place = 0; place < columns.count && !(filename && holdsImages(*filename)); ++place) {
    if (isFree(columns, place) && holdsImages(place)) filename = place;
  }
}

/// How much a column is like a class's: by its title, by holding text, and by varying. Nothing if it cannot be one.
std::optional<std::array<bool, 4>> likenessToClasses(const std::string& title, const ColumnCells& cells) {
  const bool named = hasWordOf(title, kClassWords);
  const bool namedOtherwise = !named && (title.empty() || hasWordOf(title, kOtherWords));
  const bool isText = cells.texts * 2 > cells.filled;
  const bool varies = cells.values.size() > 1;
  const bool repeats = cells.values.size() < cells.filled;
  const bool countsRows = !isText && cells.filled > 2 && !repeats;
  if (cells.images > 0 || (!isText && cells.wholes < cells.filled) || (countsRows && !named)) return std::nullopt;
  if (namedOtherwise && !(isText && varies && repeats)) return std::nullopt;
  return std::array{named && !(countsRows && hasWordOf(title, "object")), !namedOtherwise, isText, varies};
}

/// Takes the likeliest of the columns that are left.
Result<> findClasses(CsvColumns& columns, const CsvSample& sample) {
  const std::size_t boxes = ColumnCells(sample, *columns[CsvColumn::Xmin]).filled;
  std::vector<std::size_t> best;
  std::array<bool, 4> bestFit{};
  for (std::size_t place = 0; place < columns.count; ++place) {
    const ColumnCells cells(sample, place);
    const auto fit = likenessToClasses(columns.titles[place], cells);
    if (!fit || !isFree(columns, place) || cells.filled * 2 <= boxes) continue;
    if (*fit > bestFit) best.clear();
    bestFit = std::max(bestFit, *fit);
    if (*fit == bestFit) best.push_back(place);
  }
  if (best.size() > 1) {
    return fail("line {}: the class could be in \"{}\" or in \"{}\"; name its column class", columns.rows.line(),
                printable(columns.titles[best[0]]), printable(columns.titles[best[1]]));
  }
  if (!best.empty()) columns[CsvColumn::Class] = best.front();
  columns.guess = best.empty()
                      ? "no column holds a class, so every box is an \"object\""
                      : fmt::format("the column \"{}\" is read as the class", printable(columns.titles[best[0]]));
  return {};
}

Result<CsvColumns> completed(MatchedHeader header) {
  CsvColumns& columns = header.columns;
  const CsvSample sample = sampleOf(columns.rows);
  findFilenames(columns, sample);
  using enum CsvColumn;
  std::vector<std::string> missing;
  for (const CsvColumn column : {Filename, Xmin, Ymin, Xmax, Ymax}) {
    if (!columns[column]) missing.emplace_back(kCsvColumnNames[column]);
  }
  if (!missing.empty())
    return fail("line {}: the header has no column for {}", columns.rows.line(), join(missing, ", "));
  if (!header.repeated.empty()) return fail("line {}: two columns are named {}", columns.rows.line(), header.repeated);
  if (!columns[Class]) RL_TRY(findClasses(columns, sample));
  return std::move(columns);
}

bool fitsOrder(const CsvRow& row, std::string_view order) {
  if (row.size() != order.size()) return false;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::string& cell = row[place];
    bool fits = true;
    switch (order[place]) {
      case 'f': fits = hasImageExtension(cell) || (order[1] == '?' && isMachineId(row[2])); break;
      case 'c': fits = !cell.empty() && (parseInt(cell) || !isNumberCell(cell)); break;
      case 's': fits = !isNumberCell(cell); break;
      case '-': fits = cell.empty(); break;
      case '?': break;
      default: fits = isNumberCell(cell);
    }
    if (!fits) return false;
  }
  return true;
}

/// Whether most rows have the kinds of cell that `order` asks for, and nearly all of those make a box in their image.
bool explains(std::string_view order, const CsvSample& sample) {
  std::size_t full = 0;
  std::size_t fitting = 0;
  std::size_t odd = 0;
  for (const CsvRow& row : sample) {
    full += row.size() > 4 ? 1 : 0;
    if (!fitsOrder(row, order)) continue;
    const auto number = [&](char letter) {
      return readNumber(row[order.find(letter)], DecimalMark::Point).value_or(0);
    };
    const bool inside =
        order.find('w') == std::string_view::npos || (number('x') < number('w') && number('y') < number('h'));
    ++fitting;
    odd += number('x') < number('X') && number('y') < number('Y') && inside ? 0 : 1;
  }
  return fitting * 2 >= full && fitting > 0 && odd <= (fitting + 14) / 20;
}

bool looksLikeBox(const CsvRow& row) {
  const auto names = [](const std::string& cell) { return hasImageExtension(cell) || isMachineId(cell); };
  return std::ranges::any_of(row, names) && std::ranges::count_if(row, isNumberCell) >= 4;
}

/// Just before the first row that names an image, if any row near the top looks like a box.
std::optional<CsvRows> startOfBoxes(std::string_view text) {
  for (const char separator : kCsvSeparators) {
    CsvRows start(text, separator);
    if (std::ranges::none_of(sampleOf(start), looksLikeBox)) continue;
    for (CsvRows rows = start; rows.next().value_or(false); start = rows) {
      if (looksLikeBox(rows.cells()) || std::ranges::any_of(rows.cells(), hasImageExtension)) return start;
    }
  }
  return std::nullopt;
}

Result<CsvColumns> columnsByCells(const CsvRows& start) {
  const CsvSample sample = sampleOf(start);
  std::vector<std::string_view> orders = split(kUsualOrders, ' ');
  std::erase_if(orders, [&](std::string_view each) { return !explains(each, sample); });
  if (orders.size() != 1) {
    return fail(
        "no row names the columns, and the cells do not show which is which; add a header, as in "
        "filename,class,xmin,ymin,xmax,ymax");
  }
  CsvColumns columns{.rows = start, .count = orders.front().size()};
  std::vector<std::string> names;
  for (const char letter : orders.front()) {
    const std::size_t column = kColumnLetters.find(letter);
    if (column != std::string_view::npos) columns.places[column] = names.size();
    names.emplace_back(column == std::string_view::npos ? "-" : kCsvColumnNames.names[column]);
  }
  columns.guess = "no row names the columns, so they are read as " + join(names, ", ");
  return columns;
}

}  // namespace

std::string_view CsvColumns::cell(const std::vector<std::string>& row, CsvColumn column) const {
  const auto place = places[static_cast<std::size_t>(column)];
  return place && *place < row.size() ? std::string_view(row[*place]) : std::string_view();
}

bool isMachineId(std::string_view name) {
  const std::string start = lowerAscii(name.substr(0, 3));
  return start == "/m/" || start == "/g/";
}

std::optional<char> separatorOfClassNames(std::string_view text) {
  const auto isPair = [](const CsvRow& row) {
    return row.size() > 1 && row.size() < 4 && std::ranges::count_if(row, isMachineId) == 1 &&
           (isMachineId(row[0]) || isMachineId(row[1]));
  };
  for (const char separator : kCsvSeparators) {
    if (std::ranges::any_of(sampleOf({text, separator}), isPair)) return separator;
  }
  return std::nullopt;
}

Result<std::optional<CsvColumns>> findCsvColumns(std::string_view text) {
  std::optional<MatchedHeader> best;
  for (const char separator : kCsvSeparators) {
    CsvRows rows(text, separator);
    for (int row = 0; row <= kMostRowsAbove && rows.next().value_or(false); ++row) {
      MatchedHeader header = matchHeader(rows);
      if (!looksLikeBox(rows.cells()) && (!best || header.found > best->found)) best = std::move(header);
    }
  }
  const auto some = [](CsvColumns columns) { return std::optional(std::move(columns)); };
  if (best && best->corners >= 2) return completed(std::move(*best)).map(some);
  const std::optional<CsvRows> start = startOfBoxes(text);
  if (!start) return std::optional<CsvColumns>();
  // A header that names no corners, such as "file,x,y,w,h", says that the numbers are something else.
  return (best && best->found > 0 ? completed(std::move(*best)) : columnsByCells(*start)).map(some);
}

}  // namespace rl
