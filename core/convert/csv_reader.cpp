#include <algorithm>

#include "core/convert/csv.h"
#include "core/convert/intake.h"
#include "core/convert/numbers.h"
#include "core/dataset/shard_name.h"

namespace rl {
namespace {

enum class CsvColumn { Filename, Class, Xmin, Ymin, Xmax, Ymax, Width, Height, Split };
constexpr std::size_t kNeededColumns = 6;
/// The titles of each column, the usual one first, without case, spaces or punctuation.
constexpr EnumNames<CsvColumn, 9> kCsvTitles{{"filename file filepath imagename imagefile imagepath image path imageid",
                                              "class classname label labelname category", "xmin minx x1 left",
                                              "ymin miny y1 top", "xmax maxx x2 right", "ymax maxy y2 bottom",
                                              "width imagewidth", "height imageheight", "split subset"}};

std::string_view usualTitle(std::size_t column) {
  return split(kCsvTitles.names[column], ' ').front();
}

struct CsvHeader {
  CsvRows rows;  ///< at the header
  std::array<std::optional<std::size_t>, kCsvTitles.names.size()> places;
  std::vector<std::string> missing;
  std::string repeated;
};

CsvHeader matchHeader(const CsvRows& rows) {
  std::vector<std::string> titles;
  for (const std::string& cell : rows.cells()) titles.push_back(join(wordsOf(cell), ""));
  CsvHeader header{rows};
  for (std::size_t column = 0; column < header.places.size(); ++column) {
    for (const std::string_view title : split(kCsvTitles.names[column], ' ')) {
      const auto found = std::ranges::find(titles, title);
      if (found == titles.end()) continue;
      header.places[column] = static_cast<std::size_t>(found - titles.begin());
      if (std::ranges::count(titles, title) > 1) header.repeated = title;
      break;
    }
    if (column < kNeededColumns && !header.places[column]) header.missing.emplace_back(usualTitle(column));
  }
  return header;
}

/// The first row that names the columns, with whichever separator makes it do so. Titles may stand above it.
Result<CsvHeader> findHeader(std::string_view text) {
  constexpr int kMostRowsAbove = 50;
  std::optional<CsvHeader> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvRows rows(text, separator);
    for (int row = 0; row <= kMostRowsAbove && rows.next().value_or(false); ++row) {
      CsvHeader header = matchHeader(rows);
      if (!best || header.missing.size() < best->missing.size()) best = std::move(header);
    }
  }
  if (trimmed(text).empty()) return fail("the file is empty");
  if (!best || best->missing.size() == kNeededColumns)
    return fail("no row names the columns; it needs filename, class, xmin, ymin, xmax and ymax");
  if (!best->missing.empty())
    return fail("line {}: the header has no column for {}", best->rows.line(), join(best->missing, ", "));
  if (!best->repeated.empty()) return fail("line {}: two columns are named {}", best->rows.line(), best->repeated);
  return std::move(*best);
}

class CsvReader {
 public:
  CsvReader(Intake& intake, fs::path file, CsvHeader header)
      : intake_(intake), file_(std::move(file)), header_(std::move(header)), split_(intake.splitOfLabels(file_)) {}

  Result<> read() {
    mark_ = findDecimalMark();
    for (CsvRows rows = header_.rows; !intake_.job.stopRequested();) {
      const Result<bool> more = rows.next();
      if (!more) return failIn(displayPath(file_), more.error());
      if (!*more) break;
      if (rows.cells() == header_.rows.cells()) continue;  // where files were joined
      if (const Result<> added = addRow(rows); !added)
        RL_TRY(intake_.reject(file_, fmt::format("line {}: {}", rows.line(), added.error().message)));
    }
    if (intake_.job.stopRequested()) return cancelled();
    const bool inFractions = anyDecimals_ && largest_ < 1.5;
    if (inFractions) {
      intake_.note(ImportFinding::Kind::UnitsGuessed, file_,
                   "no coordinate reaches 1.5, so they are read as fractions of the image and not as pixels");
    }
    for (auto& [name, image] : images_) {
      image.inFractions = inFractions;
      intake_.addImage(std::move(image), name, file_);
    }
    noteOtherColumns();
    return {};
  }

 private:
  std::string_view cell(const CsvRows& rows, CsvColumn column) const {
    const auto place = header_.places[static_cast<std::size_t>(column)];
    return place && *place < rows.cells().size() ? std::string_view(rows.cells()[*place]) : std::string_view();
  }

  /// By the first number that shows it. An image's size has no decimals, so a mark in it groups thousands.
  DecimalMark findDecimalMark() const {
    using enum CsvColumn;
    for (CsvRows rows = header_.rows; rows.next().value_or(false);) {
      for (const CsvColumn column : {Xmin, Ymin, Xmax, Ymax, Width, Height}) {
        const std::string_view text = cell(rows, column);
        if (const DecimalMark mark = decimalMarkOf(text); mark != DecimalMark::Unknown) return mark;
        if (column >= Width && mayGroupThousands(text) && !text.ends_with("000"))
          return text.find(',') == std::string_view::npos ? DecimalMark::Comma : DecimalMark::Point;
      }
    }
    return DecimalMark::Unknown;
  }

  Result<double> number(const CsvRows& rows, CsvColumn column) const {
    const std::string_view text = cell(rows, column);
    // Semicolons come with decimal commas, and then a point may group thousands.
    const auto value =
        mark_ == DecimalMark::Unknown && rows.separator() != ';' ? readNumber(text) : readNumber(text, mark_);
    if (!value) return failIn(usualTitle(static_cast<std::size_t>(column)), value.error());
    return value;
  }

  std::string splitOfRow(const CsvRows& rows) {
    const std::string_view stated = cell(rows, CsvColumn::Split);
    if (auto known = canonicalSplit(stated)) return *known;
    if (!stated.empty() && oddSplits_.emplace(stated).second) {
      intake_.note(ImportFinding::Kind::SplitUnclear, file_,
                   fmt::format("line {}: \"{}\" is not train, val or test; such rows count as naming no split",
                               rows.line(), printable(stated)));
    }
    return split_;
  }

  /// Rows that spell one image's name differently still belong together.
  SourceImage& imageOf(const CsvRows& rows) {
    const std::string name(withoutFormulaGuard(cell(rows, CsvColumn::Filename)));
    const std::string split = splitOfRow(rows);
    const auto [place, isNew] = byName_.try_emplace({split, name}, images_.size());
    if (isNew) {
      if (const auto found = intake_.imageFiles.find(name, file_, split); found.size() == 1)
        place->second = byFile_.try_emplace({split, found.front()}, images_.size()).first->second;
      if (place->second == images_.size()) images_.emplace_back(name, SourceImage{.split = split});
    }
    return images_[place->second].second;
  }

  Result<> addRow(const CsvRows& rows) {
    using enum CsvColumn;
    if (rows.cells().size() > header_.rows.cells().size()) {
      return fail("it has {} cells, but the header has {}; a cell with \"{}\" in it needs quotes", rows.cells().size(),
                  header_.rows.cells().size(), printable(std::string(1, rows.separator())));
    }
    if (cell(rows, Filename).empty()) return fail("the filename is missing");
    const auto isEmpty = [&](CsvColumn column) { return cell(rows, column).empty(); };
    std::optional<SourceObject> object;
    if (!std::ranges::all_of(std::array{Class, Xmin, Ymin, Xmax, Ymax}, isEmpty)) {
      if (isEmpty(Class)) return fail("the class is missing");
      ExactBox& box = object.emplace().box;
      RL_ASSIGN(box.xmin, number(rows, Xmin));
      RL_ASSIGN(box.ymin, number(rows, Ymin));
      RL_ASSIGN(box.xmax, number(rows, Xmax));
      RL_ASSIGN(box.ymax, number(rows, Ymax));
      for (const double each : {box.xmin, box.ymin, box.xmax, box.ymax}) {
        largest_ = std::max(largest_, each);
        anyDecimals_ = anyDecimals_ || each != std::trunc(each);
      }
      object->classIndex = intake_.classNamed(withoutFormulaGuard(cell(rows, Class)));
    }
    QSizeF stated;
    if (!isEmpty(Width) && !isEmpty(Height)) {
      RL_ASSIGN(stated.rwidth(), number(rows, Width));
      RL_ASSIGN(stated.rheight(), number(rows, Height));
    }
    SourceImage& image = imageOf(rows);
    if (image.stated.isEmpty()) {
      image.stated = stated;
    } else if (!stated.isEmpty() && stated != image.stated) {
      intake_.note(ImportFinding::Kind::SizeDisagrees, file_,
                   fmt::format("line {} gives \"{}\" another size than an earlier line does", rows.line(),
                               printable(cell(rows, Filename))));
    }
    if (object) image.objects.push_back(intake_.addObject(std::move(*object)));
    return {};
  }

  void noteOtherColumns() {
    std::vector<std::string> others;
    const std::vector<std::string>& titles = header_.rows.cells();
    for (std::size_t place = 0; place < titles.size(); ++place) {
      if (!titles[place].empty() && std::ranges::count(header_.places, std::optional(place)) == 0)
        others.push_back(printable(titles[place]));
    }
    if (!others.empty()) {
      intake_.note(ImportFinding::Kind::NotImported, file_,
                   "records have no place for these columns: " + join(others, ", "));
    }
  }

  Intake& intake_;
  fs::path file_;
  CsvHeader header_;
  std::string split_;
  std::set<std::string> oddSplits_;
  DecimalMark mark_ = DecimalMark::Unknown;
  std::vector<std::pair<std::string, SourceImage>> images_;
  std::map<std::pair<std::string, std::string>, std::size_t> byName_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> byFile_;
  double largest_ = 0;
  bool anyDecimals_ = false;
};

}  // namespace

Result<> readCsv(Intake& intake) {
  const std::vector<std::string> extensions{".csv", ".tsv"};
  RL_ASSIGN(const std::vector<fs::path> files, intake.labelFiles(extensions));
  RL_TRY(intake.indexImages());
  intake.job.beginStage("Reading labels", files.size());
  for (const fs::path& file : files) {
    RL_ASSIGN(const std::string text, readTextFile(file));
    Result<CsvHeader> header = findHeader(text);
    if (!header && files.size() == 1) return failIn(displayPath(file), header.error());
    RL_TRY(header ? CsvReader(intake, file, std::move(*header)).read() : intake.reject(file, header.error().message));
    intake.job.advance(1);
  }
  return {};
}

}  // namespace rl
