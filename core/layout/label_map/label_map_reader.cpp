#include "core/layout/label_map/label_map_reader.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <label_map.pb.h>
#include <re2/re2.h>

#include "core/base/limits.h"
#include "core/layout/parser_notes.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

bool isBackground(std::string_view name) {
  return wordsOf(name) == std::vector<std::string>{"background"} || name == "???";
}

bool hasItems(std::string_view text) {
  static const RE2 item(R"((?im)^\s*(item|label)s?\s*:?\s*[{<\[])", RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, item);
}

/// Where the comment of a line starts, or its size. Counts the brackets before that into `depth`.
std::size_t findComment(std::string_view line, int& depth) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
      continue;
    }
    if (c == '#') return i;
    if (c == '"' || c == '\'') quote = c;
    if (c == '{' || c == '<') ++depth;
    if (c == '}' || c == '>') --depth;
  }
  return line.size();
}

class LabelMapParser {
 public:
  LabelMapParser(Location path, std::int64_t firstId, bool reservesZero)
      : file_{std::move(path)}, firstId_(firstId), reservesZero_(reservesZero) {}

  Result<ParsedLabelMap> parse(std::string bytes) {
    const Result<std::string> text = decodeText(bytes);
    proto::LabelMapFile binary;
    if (!isPlainText(bytes) && binary.ParseFromString(bytes) && binary.item_size() > 0) {
      for (const proto::Item& item : binary.item()) RL_TRY(addItem(item, 0));
    } else {
      RL_TRY(text);
      const bool protobuf = hasItems(*text);
      if (protobuf && (bytes.starts_with("\xef\xbb\xbf") || !isUtf8(bytes))) {
        warn(1, "the file starts with a byte-order mark, which the trainer refuses");
      }
      RL_TRY(protobuf ? parseItems(*text) : parseNames(*text));
      if (protobuf) attachComments(*text);
    }
    if (classes_.empty()) return fail("it lists no classes");
    if (file_.format == LabelMapFormat::Pbtxt) checkAsTheTrainerDoes();
    file_.bytes = std::move(bytes);
    return ParsedLabelMap{std::make_shared<LabelMap>(std::move(classes_), file_), wordedWarnings()};
  }

 private:
  void warn(int line, std::string text) { notes_.push_back({line, std::move(text)}); }

  std::vector<std::string> wordedWarnings() {
    constexpr std::size_t kMostShown = 10;
    std::ranges::stable_sort(notes_, {}, &LineNote::line);
    std::vector<std::string> warnings;
    for (const LineNote& note : std::span(notes_).first(std::min(notes_.size(), kMostShown))) {
      const std::string line = note.line > 0 ? fmt::format(", line {}", note.line) : "";
      warnings.push_back(fmt::format("{}{}: {}", displayPath(file_.path), line, note.text));
    }
    if (notes_.size() > kMostShown)
      warnings.back() += fmt::format(" (and {} more warnings)", notes_.size() - kMostShown);
    return warnings;
  }

  Result<> parseItems(const std::string& text) {
    proto::LabelMapFile message;
    std::optional<pb::TextFormat::ParseInfoTree> places;
    NoteCollector notes;
    const auto attempt = [&](const std::string& input) {
      notes.errors.clear();
      notes.warnings.clear();
      pb::TextFormat::Parser parser;
      parser.RecordErrorsTo(&notes);
      parser.WriteLocationsTo(&places.emplace());
      parser.AllowUnknownField(true);
      parser.SetRecursionLimit(limits::kNesting);
      return parser.ParseFromString(input, &message) && notes.errors.empty();
    };
    if ((!attempt(text) || !notes.warnings.empty()) && !attempt(repaired(text))) {
      if (notes.errors.empty()) return fail("it is not a label map");
      if (std::ranges::count(text, '{') > std::ranges::count(text, '}'))
        return fail("line {}: a closing brace is missing at or before this line", notes.errors[0].line);
      return fail("line {}: {}", notes.errors[0].line, printable(notes.errors[0].text));
    }
    for (const LineNote& note : notes.warnings) {
      const std::string_view field = std::string_view(note.text).substr(note.text.rfind(' ') + 1);
      warn(note.line,
           fmt::format("the trainer refuses the unknown field {}", printable(field.substr(0, field.size() - 1))));
    }
    const auto lineOf = [&](const char* field, int index) {
      return places->GetLocation(proto::LabelMapFile::descriptor()->FindFieldByName(field), index).line + 1;
    };
    for (int i = 0; i < message.item_size(); ++i) RL_TRY(addItem(message.item(i), lineOf("item", i)));
    if (message.label_size() > 0)
      warn(lineOf("label", 0), "the trainer needs \"item\" and \"id\", not \"label\" and \"label_id\"");
    for (int i = 0; i < message.label_size(); ++i) RL_TRY(addItem(message.label(i), lineOf("label", i)));
    return {};
  }

  /// Gives each comment in a .pbtxt to the class that it stands in or above, so that it survives a rewriting. Those
  /// before the first item and after the last go to the file.
  void attachComments(std::string_view text) {
    int number = 0;
    int depth = 0;
    std::size_t touchingFirstItem = 0;  // the size of the comment on the line above it
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      const std::size_t start = findComment(line, depth);
      if (start == line.size()) continue;
      const std::string comment = std::string(trimmed(line.substr(start))) + '\n';
      const auto next = static_cast<std::size_t>(std::ranges::upper_bound(lines_, number) - lines_.begin());
      if (next == 0) {
        file_.commentsAbove += comment;
        if (!lines_.empty() && number + 1 == lines_.front()) touchingFirstItem = comment.size();
      } else if (depth > 0 || !trimmed(line.substr(0, start)).empty()) {
        classes_[next - 1].otherFields += comment;
      } else {
        (next < classes_.size() ? classes_[next].commentsAbove : file_.commentsBelow) += comment;
      }
    }
    // That line heads the file, unless it is the habit of this file to describe each class above it.
    if (std::ranges::all_of(classes_, &std::string::empty, &LabelClass::commentsAbove)) return;
    const std::size_t header = file_.commentsAbove.size() - touchingFirstItem;
    classes_.front().commentsAbove = file_.commentsAbove.substr(header);
    file_.commentsAbove.resize(header);
  }

  /// Mends the slips that come of typing a map by hand, line by line so that line numbers hold.
  std::string repaired(std::string_view text) {
    struct Repair {
      RE2 pattern;
      const char* rewrite;
      const char* warning;
    };
    static const std::array<Repair, 8> repairs{{
        {RE2(R"(\x{a0}|\x{feff})"), " ", "the trainer refuses the invisible character here"},
        {RE2(R"(^\s*(?:Item|ITEM|items)\b)"), "item", "the trainer needs \"item\", spelt so"},
        {RE2(R"(\b(?:Name|NAME)\s*:)"), "name:", "the trainer needs \"name\" in lower case"},
        {RE2(R"(\b(?:Id|ID)\s*:)"), "id:", "the trainer needs \"id\" in lower case"},
        {RE2(R"((name\s*:\s*)[‘’“”„`´]([^"]*?)[‘’“”`´'](\s*(?:$|[,;}#]|id\s*:|display_name\s*:)))"), "\\1\"\\2\"\\3",
         "the trainer refuses curly quotes"},
        {RE2(R"((name\s*:\s*)'([^"':]*'[^":]*)'(\s*[,;}]?\s*)$)"), "\\1\"\\2\"\\3",
         "the trainer refuses a quote inside the same quotes"},
        {RE2(R"((name\s*:\s*)([^\s'"\[][^"]*?)(\s*(?:$|[,;}#]|\bid\s*:|\bdisplay_name\s*:)))"), "\\1\"\\2\"\\3",
         "the trainer refuses a name without quotes"},
        {RE2(R"((\bid\s*:\s*)(?:['"](\d+)['"]|(\d+)\.0*\b))"), "\\1\\2\\3",
         "the trainer needs a bare whole number as id"},
    }};
    std::string result;
    int number = 0;
    for (const std::string_view original : split(text, '\n')) {
      std::string line(original);
      ++number;
      for (const Repair& repair : repairs) {
        if (trimmed(line).starts_with('#') || line.find("\\'") != std::string::npos) break;
        if (RE2::GlobalReplace(&line, repair.pattern, repair.rewrite) > 0) warn(number, repair.warning);
      }
      result += line + '\n';
    }
    return result;
  }

  Result<> addItem(proto::Item item, int line) {
    item.mutable_id()->MergeFrom(item.label_id());
    const int count = std::max({item.name_size(), item.display_name_size(), item.id_size()});
    if (item.name_size() + item.display_name_size() == 0) {
      warn(line, "the item has no name");
      return {};
    }
    if (count > 1 && (item.id_size() != count || std::max(item.name_size(), item.display_name_size()) != count)) {
      return fail("line {}: the item has {} but {}", line,
                  countOf(static_cast<std::size_t>(std::max(item.name_size(), item.display_name_size())), "name"),
                  countOf(static_cast<std::size_t>(item.id_size()), "id"));
    }
    if (count > 1) warn(line, fmt::format("one item holds {} classes; the trainer sees only the last", count));
    if (item.id_size() == 0) warn(line, "the item has no id, so it counts as 0");

    proto::Item rest = item;
    rest.clear_name();
    rest.clear_id();
    rest.clear_display_name();
    rest.clear_label_id();
    rest.DiscardUnknownFields();
    std::string otherFields;
    std::ignore = pb::TextFormat::PrintToString(rest, &otherFields);  // a string takes every write
    for (int i = 0; i < count; ++i) {
      classes_.push_back({i < item.id_size() ? item.id(i) : 0, i < item.name_size() ? item.name(i) : "",
                          i < item.display_name_size() ? item.display_name(i) : "", otherFields});
      lines_.push_back(line);
    }
    return {};
  }

  Result<> parseNames(std::string_view text) {
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      if (trimmed(line).empty()) continue;
      if (!isPlainText(line) || line.find_first_of("{}") != std::string_view::npos) {
        return fail("line {}: neither a label map's item nor a class name", number);
      }
      classes_.push_back({0, std::string(trimmed(line))});
      lines_.push_back(number);
    }
    if (!classes_.empty() &&
        (classes_[0].name.starts_with('[') || std::ranges::count(classes_, "names:", &LabelClass::name) > 0 ||
         std::ranges::any_of(classes_, [](const LabelClass& each) { return each.name.starts_with("names: ["); }))) {
      return fail("this is JSON or YAML; a label map is a .pbtxt file, or a list of names one to a line");
    }
    static const RE2 header(R"((?i)(\w*id\s*[,;\t]\s*\w*(name|label|class)|\w*(name|label|class)\s*[,;\t]\s*\w*id))");
    if (!classes_.empty() && RE2::FullMatch(classes_[0].name, header)) {
      classes_.erase(classes_.begin());
      lines_.erase(lines_.begin());
    }
    const bool tfds = file_.path.text().ends_with(".labels.txt");
    const bool numbered = !tfds && takeNumbers();
    if (!numbered && !classes_.empty()) {
      std::int64_t id = tfds || isBackground(classes_[0].name) ? 0 : firstId_;
      for (LabelClass& entry : classes_) entry.id = id++;
    }
    if (lowerAscii(file_.path.extension().text()) == ".pbtxt") {
      warn(1, "this is a plain list of names, which the trainer refuses; it needs item { id: … name: … }");
    } else {
      file_.format = numbered ? LabelMapFormat::NumberedList : LabelMapFormat::NameList;
    }
    return {};
  }

  /// Reads "0:daisy", "1 rose" or "tulip,2", if every line is like that and no number repeats.
  bool takeNumbers() {
    static const RE2 idFirst(R"((\d{1,9})(?:\s*[:,;=]\s*|\s+)(.+))");
    static const RE2 idLast(R"((.+?)\s*[:,;=\t]\s*(\d{1,9}))");
    for (const bool first : {true, false}) {
      std::vector<LabelClass> numbered;
      std::map<std::int64_t, bool> seen;
      for (const LabelClass& line : classes_) {
        LabelClass entry;
        const bool matches = first ? RE2::FullMatch(line.name, idFirst, &entry.id, &entry.name)
                                   : RE2::FullMatch(line.name, idLast, &entry.name, &entry.id);
        if (!matches || !seen.emplace(entry.id, true).second) break;
        numbered.push_back(std::move(entry));
      }
      // Names such as "20 km/h" and "30 km/h" start with numbers too, but those do not start at the beginning.
      if (!numbered.empty() && numbered.size() == classes_.size() &&
          (seen.begin()->first <= 1 || classes_[0].name.find(':') != std::string::npos)) {
        classes_ = std::move(numbered);
        return true;
      }
    }
    return false;
  }

  void checkAsTheTrainerDoes() {
    std::map<std::int64_t, int> ids;
    std::map<std::string, int> names;
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      const LabelClass& entry = classes_[i];
      const int line = lines_[i];
      if (entry.id < 0) warn(line, fmt::format("the trainer refuses the negative id {}", entry.id));
      if (reservesZero_ && entry.id == 0 && entry.name != "background" && entry.displayName != "background") {
        warn(line, fmt::format("the trainer refuses id 0 for \"{}\": it is reserved for \"background\"",
                               printable(entry.title())));
      }
      if (const auto [first, fresh] = ids.emplace(entry.id, line); !fresh) {
        warn(line, fmt::format("id {} is also on line {}; the trainer keeps the first", entry.id, first->second));
      }
      if (const auto [first, fresh] = names.emplace(entry.name, line); !fresh && !entry.name.empty()) {
        warn(line, fmt::format("\"{}\" is also on line {}; the trainer keeps the last", printable(entry.name),
                               first->second));
      }
    }
  }

  LabelMapFile file_;
  std::int64_t firstId_;
  bool reservesZero_;
  std::vector<LabelClass> classes_;
  std::vector<int> lines_;  // of each class
  std::vector<LineNote> notes_;
};

}  // namespace

Result<ParsedLabelMap> parseLabelMap(std::string bytes, const Location& path, std::int64_t firstId, bool reservesZero) {
  return inFile(path, LabelMapParser(path, firstId, reservesZero).parse(std::move(bytes)));
}

Result<ParsedLabelMap> readLabelMap(const Location& path, std::int64_t firstId) {
  RL_ASSIGN(std::string bytes, readFile(path, limits::kSidecarBytes));
  return parseLabelMap(std::move(bytes), path, firstId);
}

bool looksLikeLabelMap(const Location& path) {
  static const RE2 telling(R"(.*(label|class|categor).*\.(pbtxt|prototxt)|.*\.names|)"
                           R"((.*[-_ ])?(labels?|classes|label[-_ ]?map|class[-_ ]?names)\.txt|_darknet\.labels)");
  const std::string name = lowerAscii(path.filename().text());
  if (name.starts_with('.')) return false;
  if (RE2::FullMatch(name, telling)) return true;
  if (!name.ends_with(".pbtxt") && !name.ends_with(".pbtxt.txt")) return false;
  // Graphs, schemas and pipelines end in .pbtxt too.
  const auto opening = readStart(path, 4096);
  if (!opening) return false;
  const std::string_view start = *opening;
  const auto text = decodeText(start);
  return hasItems(text ? *text : start) || (text && text->find_first_of("{:") == std::string::npos);
}

}  // namespace rl
