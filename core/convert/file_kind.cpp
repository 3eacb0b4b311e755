#include "core/convert/file_kind.h"

#include <algorithm>
#include <map>

#include <re2/re2.h>

#include <QFile>
#include <QStringDecoder>

#include "core/convert/csv_columns.h"
#include "core/convert/import.h"
#include "core/convert/named_box.h"
#include "core/convert/numbers.h"
#include "core/convert/yolo_config.h"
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

std::optional<ImportFormat> formatOfKind(LabelFileKind kind) {
  switch (kind) {
    case LabelFileKind::Coco: return ImportFormat::Coco;
    case LabelFileKind::Voc: return ImportFormat::Voc;
    case LabelFileKind::Table: return ImportFormat::Csv;
    case LabelFileKind::YoloLabels: return ImportFormat::Yolo;
    case LabelFileKind::NamedBoxes: return ImportFormat::OpenImages;
    default: return std::nullopt;
  }
}

/// For files whose content says nothing, so that the likeliest reader can say what is wrong with them.
std::optional<ImportFormat> formatOfName(std::string_view name) {
  if (hasExtension(name, ".json")) return ImportFormat::Coco;
  if (hasExtension(name, ".xml")) return ImportFormat::Voc;
  if (hasExtension(name, ".csv") || hasExtension(name, ".tsv")) return ImportFormat::Csv;
  if (isYamlName(name) || isClassListName(name) || hasExtension(name, ".data")) return ImportFormat::Yolo;
  return std::nullopt;
}

bool describesYolo(LabelFileKind kind) {
  return kind == LabelFileKind::YoloYaml || kind == LabelFileKind::DarknetData;
}

std::optional<ImportFormat> formatOfFile(const Location& file) {
  const LabelFileKind kind = kindOfFile(file);
  if (describesYolo(kind) || kind == LabelFileKind::ImageList) return ImportFormat::Yolo;
  return formatOfKind(kind) ? formatOfKind(kind) : formatOfName(file.filename().text());
}

Result<std::set<ImportFormat>> formatsOfFolder(const Location& folder, Job& job) {
  FileIndex index(mayHoldLabels);
  RL_TRY(index.add(folder, job));
  RL_ASSIGN(std::set<ImportFormat> formats, formatsAmong(index, folder, job));
  if (formats.size() == 1 || (!formats.empty() && !formats.contains(ImportFormat::Yolo))) return formats;
  // A dataset that describes itself to a YOLO trainer is trained on by its text files, whatever they were made from.
  std::set<ImportFormat> byName;
  for (const FileIndex::File& file : index.files()) {
    const auto format = formatOfName(Location(file.path).filename().text());
    if (format == ImportFormat::Yolo && describesYolo(kindOfFile(file.path))) return std::set{ImportFormat::Yolo};
    if (format && !isYamlName(file.path)) byName.insert(*format);
  }
  return formats.empty() && byName.size() == 1 ? byName : formats;
}

}  // namespace

std::string startOfFile(const Location& file) {
  // COCO's lists come in any order, and the first can be long.
  const qint64 most = hasExtension(file, ".json") ? 1 << 20 : 1 << 15;
  QFile input(file.local());
  if (!isFile(file) || !input.open(QIODevice::ReadOnly)) return {};
  const QByteArray bytes = input.read(most);
  QString text =
      QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8)).decode(bytes);
  text.replace('\r', '\n');
  if (const qsizetype end = text.lastIndexOf('\n'); !input.atEnd() && end > text.size() / 2) text.truncate(end);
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
  if (formatOfKind(lines)) return lines;
  const auto columns = findCsvColumns(text);
  return !columns ? LabelFileKind::UnknownBoxes : *columns ? LabelFileKind::Table : lines;
}

bool mayHoldLabels(std::string_view name) {
  return hasExtension(name, ".txt") || formatOfName(name);
}

Result<std::set<ImportFormat>> formatsAmong(const FileIndex& files, const Location& root, Job& job) {
  std::set<ImportFormat> formats;
  std::set<ImportFormat> predicted;
  std::set<Location> settled;  // a folder and an extension, where there is a file for each image
  for (const FileIndex::File& file : files.files()) {
    if (job.stopRequested()) return cancelled();
    const Location path = file.path;
    const Location group = path.parent() / path.extension();
    const auto format = settled.contains(group) ? std::nullopt : formatOfKind(kindOfFile(path));
    if (!format) continue;
    (isNamedLikePredictions(path, root) ? predicted : formats).insert(*format);
    if (format != ImportFormat::Coco && format != ImportFormat::Csv) settled.insert(group);
  }
  return formats.empty() ? predicted : formats;
}

Result<std::set<ImportFormat>> findImportFormats(const Location& source, Job& job) {
  std::set<ImportFormat> formats;
  if (isFolder(source)) {
    RL_ASSIGN(formats, formatsOfFolder(resolvedPath(source), job));
  } else if (!isFile(source)) {
    return failAt(source, "no such file or folder");
  } else if (const auto format = formatOfFile(source)) {
    formats.insert(*format);
  }
  if (!formats.empty()) return formats;
  return fail({.subject = displayPath(source), .remedy = Remedy::ChooseFormat},
              "this does not look like COCO, Pascal VOC, YOLO, CSV or Open Images");
}

}  // namespace rl
