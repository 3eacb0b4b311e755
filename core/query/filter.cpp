#include "core/query/filter.h"

#include <algorithm>
#include <charconv>

#include "core/audit/check.h"
#include "core/base/limits.h"
#include "core/query/regex.h"

namespace rl {
namespace {

constexpr std::string_view kPunctuation = "()=!<>~,\"' \t\r\n";

struct Token {
  enum class Kind { End, Word, Quoted, Symbol };

  Kind kind = Kind::End;
  std::string_view text;  // a quoted string's is what stands between the quotes
  std::size_t position = 0;
  std::size_t end = 0;

  bool is(std::string_view what) const { return kind != Kind::Quoted && lowerAscii(text) == what; }
  bool isKeyword() const { return is("and") || is("or") || is("not") || is("in"); }
  bool isValue() const { return kind == Kind::Quoted || (kind == Kind::Word && !isKeyword()); }
};

/// Only quotes, backslashes and \xNN are escapes, so that most Windows paths can be typed as they are.
std::string unescaped(const Token& token) {
  std::string_view rest = token.text;
  if (token.kind != Token::Kind::Quoted) return std::string(rest);
  std::string text;
  while (!rest.empty()) {
    unsigned char byte = 0;
    if (rest.starts_with("\\x") && rest.size() >= 4 &&
        std::from_chars(&rest[2], &rest[2] + 2, byte, 16).ptr == &rest[2] + 2) {
      text += static_cast<char>(byte);
      rest.remove_prefix(4);
      continue;
    }
    if (rest.starts_with("\\\\") || rest.starts_with("\\\"") || rest.starts_with("\\'")) rest.remove_prefix(1);
    text += rest.front();
    rest.remove_prefix(1);
  }
  return text;
}

std::optional<Comparison> comparisonOf(const Token& token) {
  constexpr EnumNames<Comparison, 8> kSymbols{{"=", "!=", "<", "<=", ">", ">=", "~", "!~"}};
  if (token.is("==") || token.is("in")) return Comparison::Equal;
  const Result<Comparison> comparison = kSymbols.parse(token.text);
  return comparison && token.kind == Token::Kind::Symbol ? std::optional(*comparison) : std::nullopt;
}

constexpr std::string_view kAttributePrefix = "object.";

bool isAttribute(const Token& name) {
  return name.kind == Token::Kind::Word && name.text.size() > kAttributePrefix.size() &&
         lowerAscii(name.text).starts_with(kAttributePrefix);
}

bool isTextField(Field field) {
  return field == Field::Filename || field == Field::File || field == Field::Split || field == Field::Label ||
         field == Field::Finding || field == Field::Severity || field == Field::PredictionLabel || isAboutNotes(field);
}

bool isFlag(Field field) {
  return field == Field::Reviewed || field == Field::Edited || field == Field::Dropped || field == Field::FailsSpec ||
         field == Field::Picked || field == Field::BoxPicked || field == Field::BoxMissed ||
         field == Field::HandEdited || field == Field::Differs || field == Field::FalsePositive;
}

/// Checks and severities are a closed set, in which a slip would silently match nothing.
Result<> checkName(Field field, std::string_view value) {
  if (field == Field::Finding) RL_TRY(parseCheck(value));
  if (field == Field::Severity) RL_TRY(kSeverityNames.parse(value));
  return {};
}

template <typename Node>
void collectTerms(Node& node, std::vector<Node*>& terms) {
  if (node.kind == FilterNode::Kind::Term) terms.push_back(&node);
  for (Node& child : node.children) collectTerms(child, terms);
}

bool isOutside(const FilterNode& term) {
  return term.field >= Field::FailsSpec && term.field <= Field::FalsePositive;
}

/// Recursive descent. After an error every token reads as the end, so the descent unwinds by itself.
class FilterParser {
 public:
  explicit FilterParser(std::string_view text) : text_(text) { advance(); }

  tl::expected<FilterNode, FilterError> parse() {
    FilterNode root = parseJoined(FilterNode::Kind::Or, 0);
    if (token_.is(")")) reject(token_, "this bracket closes nothing");
    if (token_.kind != Token::Kind::End) reject(token_, "expected \"and\" or \"or\"; a value with spaces needs quotes");
    if (error_) return tl::unexpected(*error_);
    return root;
  }

 private:
  void reject(const Token& at, std::string message) {
    if (!error_) error_ = {at.position, at.end - at.position, std::move(message)};
    token_ = {Token::Kind::End, {}, text_.size(), text_.size()};
  }

  Token advance() {
    const Token passed = token_;
    const std::size_t start = std::min(text_.find_first_not_of(" \t\r\n", token_.end), text_.size());
    const auto take = [&](Token::Kind kind, std::size_t end) {
      token_ = {kind, text_.substr(start, end - start), start, end};
    };
    if (start == text_.size()) {
      take(Token::Kind::End, start);
    } else if (const char first = text_[start]; first == '"' || first == '\'') {
      std::size_t end = start + 1;
      while (end < text_.size() && text_[end] != first) end += text_[end] == '\\' ? 2 : 1;
      token_ = {Token::Kind::Quoted, text_.substr(start + 1, end - start - 1), start, std::min(end + 1, text_.size())};
      if (end >= text_.size()) reject(Token(token_), "the closing quote is missing");
    } else if (text_.substr(start).starts_with("“") || text_.substr(start).starts_with("‘")) {
      reject({Token::Kind::Symbol, {}, start, start + 3}, "use straight quotes, not curly ones");
    } else if (kPunctuation.find(first) == std::string_view::npos) {
      take(Token::Kind::Word, std::min(text_.find_first_of(kPunctuation, start), text_.size()));
    } else {
      const std::string_view pair = text_.substr(start, 2);
      take(Token::Kind::Symbol,
           start + (pair == "==" || pair == "!=" || pair == "<=" || pair == ">=" || pair == "!~" ? 2 : 1));
    }
    return passed;
  }

  bool accept(std::string_view what) {
    const bool there = token_.is(what);
    if (there) advance();
    return there;
  }

  void expect(std::string_view what) {
    if (!accept(what)) reject(Token(token_), fmt::format("expected \"{}\"", what));
  }

  FilterNode parseJoined(FilterNode::Kind kind, int depth) {
    const bool isOr = kind == FilterNode::Kind::Or;
    FilterNode node{kind};
    const auto afterWord = [&] {
      return node.children.back().kind == FilterNode::Kind::Term && node.children.back().field == Field::Word;
    };
    do {
      node.children.push_back(isOr ? parseJoined(FilterNode::Kind::And, depth) : parseUnary(depth));
    } while (accept(isOr ? "or" : "and") || (!isOr && afterWord() && token_.isValue()));
    return node.children.size() == 1 ? FilterNode(std::move(node.children.front())) : node;
  }

  FilterNode parseUnary(int depth) {
    if (depth > limits::kNesting)
      reject(Token(token_), fmt::format("the filter nests past the limit of {} levels", limits::kNesting));
    if (accept("not")) return {FilterNode::Kind::Not, {parseUnary(depth + 1)}};
    if (!accept("(")) return parseTerm();
    FilterNode inner = parseJoined(FilterNode::Kind::Or, depth + 1);
    expect(")");
    return inner;
  }

  FilterNode parseTerm() {
    if (!token_.isValue()) reject(Token(token_), "expected a word, or a term such as label = cat");
    const Token name = advance();
    const auto field = name.kind == Token::Kind::Word ? kFieldNames.parse(lowerAscii(name.text)) : fail("quoted");
    FilterNode term;
    if (field == Field::Feature && accept("(")) {
      term.field = Field::Feature;
      term.key = unescaped(takeValue());
      expect(")");
    } else if (field &&
               (isFlag(*field) || field == Field::Finding || (comparisonOf(token_) && field != Field::Feature))) {
      term.field = *field;
    } else if (comparisonOf(token_) && isAttribute(name)) {
      term.field = Field::Attribute;
      term.key = name.text.substr(kAttributePrefix.size());
    } else if (comparisonOf(token_)) {
      rejectField(name);
    } else {
      term.values = {unescaped(name)};
      if (const auto regex = Regex::containing(term.values[0]); !regex) reject(name, "a bare word must be UTF-8 text");
    }
    if (term.field != Field::Word && comparisonOf(token_)) parseComparison(term, name);
    return term;
  }

  void rejectField(const Token& name) {
    if (name.is("feature")) return reject(name, "write the key in brackets: feature(\"image/source_id\")");
    const std::string hint = name.text.find('/') != std::string_view::npos
                                 ? fmt::format("; for a feature, write feature(\"{}\")", printable(name.text))
                                 : suggestion(name.text, kFieldNames.all());
    reject(name, fmt::format("\"{}\" is not a field{}", printable(name.text), hint));
  }

  Token takeValue() {
    if (!token_.isValue()) reject(Token(token_), "expected a value");
    return advance();
  }

  void parseComparison(FilterNode& term, const Token& name) {
    const Token symbol = advance();
    term.comparison = comparisonOf(symbol).value_or(Comparison::Equal);
    const bool regex = term.comparison == Comparison::Matches || term.comparison == Comparison::NotMatches;
    const bool ordering = !regex && term.comparison != Comparison::Equal && term.comparison != Comparison::NotEqual;
    const bool numeric = !isTextField(term.field) && term.field != Field::Feature && term.field != Field::Attribute;
    if (isFlag(term.field)) return reject(symbol, fmt::format("write just {0}, or not {0}", name.text));
    if (regex && numeric) return reject(symbol, fmt::format("{} is a number; compare it with =, < or >", name.text));
    if (ordering && isTextField(term.field))
      return reject(symbol, fmt::format("{} is text; compare it with =, != or ~", name.text));

    const bool list = symbol.is("in");
    if (list) expect("(");
    do {
      const Token value = takeValue();
      term.values.push_back(regex ? std::string(value.text) : unescaped(value));
      if ((numeric || ordering) && !parseDouble(term.values.back()))
        reject(value, fmt::format("\"{}\" is not a number", printable(value.text)));
      if (const Result<> known = regex ? Result<>() : checkName(term.field, term.values.back()); !known)
        reject(value, known.error().message());
      if (const auto compiled = Regex::compile(regex ? value.text : ""); !compiled)
        reject(value, compiled.error().message());
    } while (list && accept(","));
    if (list) expect(")");
  }

  std::string_view text_;
  Token token_;
  std::optional<FilterError> error_;
};

}  // namespace

tl::expected<Filter, FilterError> Filter::parse(std::string_view text) {
  Filter filter;
  if (trimmed(text).empty()) return filter;
  auto root = FilterParser(text).parse();
  if (!root) return tl::unexpected(root.error());
  filter.text_ = text;
  filter.root_ = std::make_shared<FilterNode>(std::move(*root));
  return filter;
}

Result<Filter> Filter::parseOrExplain(std::string_view text) {
  auto filter = parse(text);
  if (filter) return std::move(*filter);
  const auto startsCharacter = [](char c) { return (c & 0xc0) != 0x80; };
  const auto column = std::ranges::count_if(text.substr(0, filter.error().position), startsCharacter) + 1;
  return fail("filter, column {}: {}\n  {}\n  {:>{}}", column, filter.error().message, printable(text, 1000), '^',
              std::min<std::ptrdiff_t>(column, 1000));
}

std::vector<const FilterNode*> Filter::terms() const {
  std::vector<const FilterNode*> terms;
  if (root_) collectTerms(*root_, terms);
  return terms;
}

Filter Filter::withTerms(const std::function<void(FilterNode&)>& change) const {
  if (!root_) return *this;
  auto root = std::make_shared<FilterNode>(*root_);
  std::vector<FilterNode*> terms;
  collectTerms(*root, terms);
  for (FilterNode* term : terms) change(*term);
  Filter changed = *this;
  changed.root_ = std::move(root);
  return changed;
}

bool Filter::uses(Field field) const {
  return std::ranges::count(terms(), field, &FilterNode::field) > 0;
}

std::vector<const FilterNode*> Filter::outsideTerms() const {
  std::vector<const FilterNode*> outside = terms();
  std::erase_if(outside, [](const FilterNode* term) { return !isOutside(*term); });
  return outside;
}

Filter Filter::boundTo(std::vector<RecordSet> answers) const {
  if (answers.empty()) return *this;
  const auto firstByObject = answers.begin() + std::min(std::ssize(outsideTerms()), std::ssize(answers));
  const std::size_t ofPicked = uses(Field::BoxMissed) ? 1 : 0;
  std::size_t ofNotes = ofPicked + (uses(Field::BoxPicked) ? 1 : 0);
  std::vector<std::vector<RecordSet>> byObject(ofNotes +
                                               std::ranges::count_if(terms(), isAboutNotes, &FilterNode::field));
  for (auto each = firstByObject; each != answers.end() && !byObject.empty(); ++each)
    byObject[(each - firstByObject) % byObject.size()].push_back(std::move(*each));
  auto answer = answers.begin();
  return withTerms([&](FilterNode& term) {
    const auto bindObjects = [&](std::size_t turn) {
      term.answerByObject = std::make_shared<std::vector<RecordSet>>(byObject[turn]);
    };
    if (isOutside(term) && answer != answers.end()) term.answer = std::make_shared<RecordSet>(std::move(*answer++));
    if (term.field == Field::BoxMissed) bindObjects(0);
    if (term.field == Field::BoxPicked) bindObjects(ofPicked);
    if (isAboutNotes(term.field)) bindObjects(ofNotes++);
  });
}

std::string filterLiteral(std::string_view value) {
  std::string escaped;
  for (const char c : value) escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c);
  escaped = printable(escaped, std::string::npos);
  const bool bare = !value.empty() && escaped == value && value.find_first_of(kPunctuation) == std::string_view::npos &&
                    !Token{Token::Kind::Word, value}.isKeyword() && !value.starts_with("“") && !value.starts_with("‘");
  return bare ? escaped : '"' + escaped + '"';
}

}  // namespace rl
