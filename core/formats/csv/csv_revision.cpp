#include "core/formats/common/numbers.h"
#include "core/formats/common/text_splices.h"
#include "core/formats/reading/csv_columns.h"
#include "core/formats/writing/label_changes.h"

namespace rl {
namespace {

class CsvReviser {
 public:
  CsvReviser(const LabelChanges& changes, std::string_view text, CsvColumns columns)
      : changes_(changes), splices_(text), columns_(std::move(columns)) {
    for (CsvRows rows = columns_.rows; true;) {
      const std::string_view before = rows.rest();
      if (!rows.next().value_or(false)) break;
      Row& row = rows_[rows.line()] = {before.substr(0, before.size() - rows.rest().size()), rows.cells()};
      row.cells.resize(std::max(columns_.count, row.cells.size()));
      hasDecimalCommas_ =
          hasDecimalCommas_ || decimalMarkOf(columns_.cell(row.cells, CsvColumn::Xmin)) == DecimalMark::Comma;
    }
  }

  /// False if the rows are not where they were.
  bool revise(const ImageRevision& image) {
    std::map<std::size_t, std::optional<Cells>> revised;
    for (const std::uint32_t object : image.image->objects) revised[changes_.intake.objects[object].entry];
    revised[image.image->entry];
    for (auto& [line, cells] : revised) {
      if (!rows_.contains(line)) return false;
      if (!image.isDropped) cells = renamed(rows_[line].cells, image);
    }
    const Cells model = renamed(rows_[image.image->entry].cells, image);
    std::string added;
    for (const ObjectRevision& object : image.objects) {
      Cells fresh = withoutObject(model);
      reviseObject(object, *image.image, object.was ? *revised[object.was->entry] : fresh);
      if (object.isDeleted) revised[object.was->entry].reset();
      if (!object.was) added += textOfRow(fresh);
    }
    if (image.image->objects.empty() && !added.empty()) revised[image.image->entry].reset();
    // An image that has lost its boxes is still one of the dataset's.
    const auto stays = [](const auto& each) { return each.second.has_value(); };
    if (!image.isDropped && added.empty() && std::ranges::none_of(revised, stays))
      added = textOfRow(withoutObject(model));
    for (const auto& [line, cells] : revised) {
      const Row& row = rows_[line];
      const std::string tail = line == revised.rbegin()->first ? added : "";
      if (cells != row.cells || !tail.empty()) splices_.replace(row.text, (cells ? textOfRow(*cells) : "") + tail);
    }
    return true;
  }

  std::string result() { return splices_.result(); }

 private:
  using Cells = std::vector<std::string>;
  struct Row {
    std::string_view text;
    Cells cells;
  };

  void put(Cells& cells, CsvColumn column, const std::string& text) {
    if (columns_[column]) cells[*columns_[column]] = looksLikeFormula(text) && !parseDouble(text) ? '\'' + text : text;
  }

  Cells renamed(Cells cells, const ImageRevision& image) {
    if (!image.newName.empty())
      put(cells, CsvColumn::Filename,
          LabelChanges::withNewName(columns_.cell(cells, CsvColumn::Filename), image.newName));
    return cells;
  }

  Cells withoutObject(const Cells& model) {
    using enum CsvColumn;
    Cells cells(model.size());
    for (const CsvColumn column : {Filename, Width, Height, Split}) {
      if (columns_[column]) cells[*columns_[column]] = model[*columns_[column]];
    }
    return cells;
  }

  void reviseObject(const ObjectRevision& object, const SourceImage& image, Cells& cells) {
    using enum CsvColumn;
    if (object.classIndex) put(cells, Class, changes_.classes[*object.classIndex].name);
    for (const auto& [column, side] : {std::pair(Xmin, &ExactBox::xmin),
                                       {Ymin, &ExactBox::ymin},
                                       {Xmax, &ExactBox::xmax},
                                       {Ymax, &ExactBox::ymax}}) {
      if (!object.box ||
          (object.was && std::abs((*object.box).*side - object.was->box.*side) < (image.inFractions ? 1e-7 : 2e-3)))
        continue;
      std::string text = (image.inFractions ? formatFraction : formatPixels)((*object.box).*side);
      // With three decimals, a mark could as well group thousands.
      if (mayGroupThousands(text)) text += '0';
      if (hasDecimalCommas_) std::ranges::replace(text, '.', ',');
      cells[*columns_[column]] = text;
    }
    const std::array<std::pair<CsvColumn, bool SourceObject::*>, 5> flags{{{Crowd, &SourceObject::crowd},
                                                                           {Group, &SourceObject::group},
                                                                           {Difficult, &SourceObject::difficult},
                                                                           {Truncated, &SourceObject::truncated},
                                                                           {Occluded, &SourceObject::occluded}}};
    for (const auto& [column, known] : flags) {
      for (const auto& [flag, value] : object.flags) {
        if (flag == known) put(cells, column, value ? "1" : "0");
      }
    }
  }

  std::string textOfRow(const Cells& cells) const {
    const std::string separator(1, columns_.rows.separator());
    const auto quoted = [&](const std::string& cell) {
      if (cell.find_first_of(separator + "\"\n") == std::string::npos) return cell;
      return '"' + QString::fromStdString(cell).replace('"', "\"\"").toStdString() + '"';
    };
    return join(listOf(cells, quoted), separator) + '\n';
  }

  const LabelChanges& changes_;
  TextSplices splices_;
  CsvColumns columns_;
  std::map<std::size_t, Row> rows_;  // by their lines
  bool hasDecimalCommas_ = false;
};

}  // namespace

Result<> reviseCsv(LabelChanges& changes) {
  const auto isCoded = [](const SourceClass& each) { return each.name != each.ownName; };
  if (changes.changesClasses() && std::ranges::any_of(changes.intake.classes, isCoded))
    changes.obstacle = "they give their classes as codes";
  for (const auto& [file, images] : changes.images) {
    RL_ASSIGN(const std::string text, readTextFile(file));
    RL_ASSIGN(std::optional<CsvColumns> columns, inFile(file, findCsvColumns(text)));
    if (!columns) return failAt(file, ErrorCode::SourceChanged, "it changed during the export");
    if (!(*columns)[CsvColumn::Class] && changes.changesClasses()) changes.obstacle = "they have no column for classes";
    CsvReviser reviser(changes, text, std::move(*columns));
    for (const ImageRevision& image : images) {
      if (!reviser.revise(image)) return failAt(file, ErrorCode::SourceChanged, "it changed during the export");
    }
    changes.rewritten[file] = reviser.result();
  }
  return {};
}

}  // namespace rl
