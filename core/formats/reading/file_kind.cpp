#include "core/formats/reading/file_kind.h"

#include <algorithm>
#include <map>

#include <re2/re2.h>

#include <QStringDecoder>

#include "core/formats/common/numbers.h"
#include "core/formats/reading/csv_columns.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

LabelFileKind kindOfJson(const std::string& text) {
  static const RE2 list(R"re((?i)"(images|annotations)"\s*:\s*\[\s*\{)re");
  static const RE2 field(R"re((?i)"(file_name|image_id|category_id|coco_url|iscrowd|categories)"\s*:)re");
  static const RE2 box(R"re((?i)"(b?box(es)?|bndbox|box2d|points|coordinates|x_?min)"\s*:)re");
  if (!text.starts_with('[') && RE2::PartialMatch(text, list) && RE2::PartialMatch(text, field))
    return LabelFileKind::Coco;
  return RE2::PartialMatch(text, box) ? LabelFileKind::UnknownBoxes : LabelFileKind::Other;
}

LabelFileKind kindOfXml(const std::string& text) {
  static const RE2 root(R"((?i)<annotation[\s>])");
  static const RE2 box(R"((?i)<(bndbox|box|polygon)[\s>])");
  if (RE2::PartialMatch(text, root)) return LabelFileKind::Voc;
  return RE2::PartialMatch(text, box) ? LabelFileKind::UnknownBoxes : LabelFileKind::Other;
}

LabelFileKind kindOfSettings(const std::string& text) {
  static const RE2 names(R"((?im)^['"]?names['"]?\s*:)");
  static const RE2 place(R"((?im)^['"]?(train|val)['"]?\s*:([ \t]+(\S*/|\S+\.txt|images)|\s*[-\[]))");
  static const RE2 count(R"((?im)^nc\s*:)");
  static const RE2 split(R"((?im)^(train|val)\s*:)");
  static const RE2 darknet(R"((?im)^\s*(names|train|valid)\s*=.*\.(names|txt|list|labels))");
  if (RE2::PartialMatch(text, names) || RE2::PartialMatch(text, place) ||
      (RE2::PartialMatch(text, count) && RE2::PartialMatch(text, split)))
    return LabelFileKind::YoloYaml;
  return RE2::PartialMatch(text, darknet) ? LabelFileKind::DarknetData : LabelFileKind::Other;
}

LabelFileKind kindOfLine(std::string_view line) {
  if (const auto numbers = numbersOfLine(line)) {
    if (numbers->size() < 5) return LabelFileKind::Other;
    const bool fractions =
        std::ranges::all_of(std::span(*numbers).subspan(1, 4), [](double each) { return std::abs(each) <= 2; });
    return fractions ? LabelFileKind::YoloLabels : LabelFileKind::UnknownBoxes;
  }
  if (const auto named = readNamedBox(line)) {
    const std::string_view first = trimmed(split(split(named->name, ' ').front(), ',').front());
    return hasImageExtension(first) ? LabelFileKind::Other : LabelFileKind::NamedBoxes;
  }
  static const RE2 manyNumbers(R"(\S+(\s+-?[\d.]+){6,})");
  if (RE2::FullMatch(std::string(line), manyNumbers)) return LabelFileKind::UnknownBoxes;
  return hasImageExtension(line) && line.find_first_of(",;\t") == std::string_view::npos ? LabelFileKind::ImageList
                                                                                         : LabelFileKind::Other;
}

/// That of most of the first lines.
LabelFileKind kindOfLines(std::string_view text) {
  constexpr int kMostLines = 10;
  std::map<LabelFileKind, int, std::greater<>> votes;
  for (int seen = 0; const std::string_view line : split(text, '\n')) {
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
    ++votes[kindOfLine(trimmed(line))];
    if (++seen == kMostLines) break;
  }
  const auto most = std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; });
  return most == votes.end() ? LabelFileKind::Other : most->first;
}

}  // namespace

std::string startOfFile(const Location& file) {
  // COCO's lists come in any order, and the first can be long.
  const std::size_t most = hasExtension(file, ".json") ? 1 << 20 : 1 << 15;
  const std::string bytes = readStart(file, most).value_or("");
  const QByteArrayView view(bytes.data(), std::ssize(bytes));
  QString text = QStringDecoder(QStringConverter::encodingForData(view).value_or(QStringConverter::Utf8)).decode(view);
  text.replace('\r', '\n');
  if (const qsizetype end = text.lastIndexOf('\n'); bytes.size() == most && end > text.size() / 2) text.truncate(end);
  return text.toStdString();
}

LabelFileKind kindOfFile(const Location& file) {
  const std::string text(trimmed(startOfFile(file)));
  if (text.starts_with('<')) return kindOfXml(text);
  if (text.starts_with('{') || text.starts_with('[') || text.starts_with("//") || text.starts_with("/*"))
    return kindOfJson(text);
  const LabelFileKind settings = kindOfSettings(text);
  if (settings != LabelFileKind::Other || isYamlName(file.text())) return settings;
  const LabelFileKind lines = hasExtension(file, ".csv") ? LabelFileKind::Other : kindOfLines(text);
  if (lines == LabelFileKind::YoloLabels || lines == LabelFileKind::NamedBoxes) return lines;
  const auto columns = findCsvColumns(text);
  return !columns ? LabelFileKind::UnknownBoxes : *columns ? LabelFileKind::Table : lines;
}

bool isYamlName(std::string_view name) {
  return hasExtension(name, ".yaml") || hasExtension(name, ".yml");
}

bool isTableName(std::string_view name) {
  return hasExtension(name, ".csv") || hasExtension(name, ".tsv");
}

}  // namespace rl
