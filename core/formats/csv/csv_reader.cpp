#include <algorithm>

#include "core/dataset/open/shard_name.h"
#include "core/formats/common/numbers.h"
#include "core/formats/reading/csv_columns.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"

namespace rl {
namespace {

class CsvReader {
 public:
  CsvReader(Intake& intake, Location file, CsvColumns columns)
      : intake_(intake), file_(std::move(file)), columns_(std::move(columns)), split_(intake.splitOfLabels(file_)) {}

  Result<> read() {
    if (!columns_.guess.empty()) intake_.note(ImportFinding::Kind::ColumnsGuessed, file_, columns_.guess);
    mark_ = findDecimalMark();
    for (CsvRows rows = columns_.rows; !intake_.job.stopRequested();) {
      RL_ASSIGN(const bool more, inFile(file_, rows.next()));
      if (!more) break;
      if (rows.cells() == columns_.titles) continue;  // where files were joined
      if (const Result<> added = addRow(rows); !added)
        RL_TRY(intake_.reject(file_, fmt::format("line {}: {}", rows.line(), added.error().message())));
    }
    if (intake_.job.stopRequested()) return cancelled();
    const bool inFractions = (anyDecimals_ || ofOpenImages_) && largest_ < 1.5;
    if (inFractions && !ofOpenImages_) intake_.noteFractions(file_);
    for (auto& [name, image] : images_) {
      image.inFractions = inFractions;
      intake_.addImage(std::move(image), name, file_);
    }
    noteOtherColumns();
    return {};
  }

 private:
  std::string_view cell(const CsvRows& rows, CsvColumn column) const { return columns_.cell(rows.cells(), column); }

  /// By the first number that shows it. An image's size has no decimals, so a mark in it groups thousands.
  DecimalMark findDecimalMark() const {
    using enum CsvColumn;
    for (CsvRows rows = columns_.rows; rows.next().value_or(false);) {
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
    if (!value) return failIn(kCsvColumnNames[column], value.error());
    return value;
  }

  std::string splitOfRow(const CsvRows& rows) {
    const std::string_view stated = cell(rows, CsvColumn::Split);
    if (auto known = canonicalSplit(stated)) return *known;
    const std::string own = join(wordsOf(stated.substr(0, 100)), "_");
    if (!stated.empty() && oddSplits_.emplace(stated).second) {
      intake_.note(ImportFinding::Kind::SplitUnclear, file_,
                   "line {}: \"{}\" is not train, val or test; such rows get files of their own", rows.line(),
                   printable(stated));
    }
    return stated.empty() ? split_ : own;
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

  Result<SourceObject> objectOf(const CsvRows& rows) {
    using enum CsvColumn;
    const std::string_view name = columns_[Class] ? withoutFormulaGuard(cell(rows, Class)) : "object";
    if (name.empty()) return fail("the class is missing");
    const auto flag = [&](CsvColumn column) { return readFlag(cell(rows, column)); };
    SourceObject object{.crowd = flag(Crowd),
                        .group = flag(Group),
                        .difficult = flag(Difficult),
                        .truncated = flag(Truncated),
                        .occluded = flag(Occluded)};
    ExactBox& box = object.box;
    RL_ASSIGN(box.xmin, number(rows, Xmin));
    RL_ASSIGN(box.ymin, number(rows, Ymin));
    RL_ASSIGN(box.xmax, number(rows, Xmax));
    RL_ASSIGN(box.ymax, number(rows, Ymax));
    for (const double each : {box.xmin, box.ymin, box.xmax, box.ymax}) {
      largest_ = std::max(largest_, each);
      anyDecimals_ = anyDecimals_ || each != std::trunc(each);
    }
    if (columns_[Score] && number(rows, Score).value_or(1) != 1) intake_.noteScores(file_);
    ofOpenImages_ = ofOpenImages_ || isMachineId(name);
    object.classIndex = intake_.classNamed(name);
    return object;
  }

  Result<> addRow(const CsvRows& rows) {
    using enum CsvColumn;
    if (rows.cells().size() > columns_.count) {
      return fail("it has {} cells, but the table has {} columns; a cell with \"{}\" in it needs quotes",
                  rows.cells().size(), columns_.count, printable(std::string(1, rows.separator())));
    }
    if (cell(rows, Filename).empty()) return fail("the filename is missing");
    const auto isEmpty = [&](CsvColumn column) { return cell(rows, column).empty(); };
    std::optional<SourceObject> object;
    if (!std::ranges::all_of(std::array{Class, Xmin, Ymin, Xmax, Ymax}, isEmpty)) {
      RL_ASSIGN(object, objectOf(rows));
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
                   "line {} gives \"{}\" another size than an earlier line does", rows.line(),
                   printable(cell(rows, Filename)));
    }
    // A row without a box, where there is one, is the image's own.
    if (!object || image.entry == 0) image.entry = static_cast<std::uint32_t>(rows.line());
    if (object) object->entry = static_cast<std::uint32_t>(rows.line());
    if (object) image.objects.push_back(intake_.addObject(std::move(*object)));
    return {};
  }

  void noteOtherColumns() {
    std::vector<std::string> others;
    const std::vector<std::string>& titles = columns_.titles;
    for (std::size_t place = 0; place < titles.size(); ++place) {
      if (!titles[place].empty() && std::ranges::count(columns_.places, std::optional(place)) == 0)
        others.push_back(printable(titles[place]));
    }
    if (!others.empty()) {
      intake_.note(ImportFinding::Kind::NotImported, file_,
                   "records have no place for these columns: " + join(others, ", "));
    }
  }

  Intake& intake_;
  Location file_;
  CsvColumns columns_;
  std::string split_;
  std::set<std::string> oddSplits_;
  DecimalMark mark_ = DecimalMark::Unknown;
  std::vector<std::pair<std::string, SourceImage>> images_;
  std::map<std::pair<std::string, std::string>, std::size_t> byName_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> byFile_;
  double largest_ = 0;
  bool anyDecimals_ = false;
  bool ofOpenImages_ = false;
};

/// Open Images' tables give each class as a code, and a table of two columns beside them has the names.
Result<> nameMachineIds(Intake& intake) {
  if (std::ranges::none_of(intake.classes, isMachineId, &SourceClass::name)) return {};
  FileIndex tables(isTableName);
  RL_TRY(tables.add(intake.root, intake.job));
  for (const FileIndex::File& table : tables.files()) {
    const std::optional<char> separator = separatorOfClassNames(startOfFile(table.path));
    if (!separator) continue;
    RL_ASSIGN(const std::string text, readTextFile(table.path));
    for (CsvRows rows(text, *separator); rows.next().value_or(false);) {
      const std::vector<std::string>& cells = rows.cells();
      const std::size_t code = isMachineId(cells.front()) ? 0 : 1;
      const auto known = cells.size() > 1 ? intake.classByName.find(lowerAscii(cells[code])) : intake.classByName.end();
      if (known == intake.classByName.end() || !isMachineId(cells[code]) || cells[1 - code].empty()) continue;
      intake.classes[known->second].name = cells[1 - code];
      intake.classByName.emplace(composedName(cells[1 - code]), known->second);
    }
  }
  for (const SourceClass& each : intake.classes) {
    if (!isMachineId(each.name)) continue;
    intake.note(ImportFinding::Kind::ClassUnlisted, intake.source,
                "no table of class descriptions names \"{}\", so that is its name", printable(each.name));
  }
  return {};
}

Result<> readTable(Intake& intake, const Location& file, bool isAlone) {
  const Result<std::string> text = readTextFile(file);
  const bool isStray = !isAlone && kindOfFile(file) == LabelFileKind::Other;
  if (!text && !isStray) return Failure(text.error());
  const bool isEmpty = text && trimmed(*text).empty();
  if (isStray && (!isEmpty || intake.splitOfLabels(file).empty())) {
    if (!separatorOfClassNames(startOfFile(file)))
      intake.note(ImportFinding::Kind::NotImported, file, "it is not a table of boxes");
    return {};
  }
  Result<std::optional<CsvColumns>> columns = findCsvColumns(*text);
  if (columns && *columns) return CsvReader(intake, file, std::move(**columns)).read();
  const std::string cause = !columns  ? columns.error().message()
                            : isEmpty ? "the file is empty"
                                      : "no row names the columns; it needs filename, class, xmin, ymin, xmax and ymax";
  return isAlone ? failAt(file, "{}", cause) : intake.reject(file, cause);
}

}  // namespace

Result<> readCsv(Intake& intake) {
  RL_ASSIGN(std::vector<Location> files, intake.labelFiles({".csv", ".tsv", ".txt"}));
  std::erase_if(files, [&](const Location& file) {
    return file != intake.source && hasExtension(file, ".txt") && kindOfFile(file) != LabelFileKind::Table;
  });
  if (files.empty()) return failAt(intake.source, ErrorCode::NotFound, "there is no .csv or .tsv file in this folder");
  RL_TRY(intake.indexImages());
  RL_TRY(intake.readEach(files, [&](const Location& file) { return readTable(intake, file, files.size() == 1); }));
  return nameMachineIds(intake);
}

constinit const Format kCsv{.name = "csv",
                            .title = "CSV",
                            .choice = "CSV",
                            .exporter = {.makeSink = makeCsvSink},
                            .importer = {.read = readCsv,
                                         .roleOf = labelsIfOfKind<LabelFileKind::Table>,
                                         .isNamedLike = isTableName,
                                         .revise = reviseCsv}};

}  // namespace rl
