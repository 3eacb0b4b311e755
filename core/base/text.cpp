#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include <fmt/ranges.h>

#include <QByteArrayView>
#include <QStringDecoder>

namespace rl {
namespace {

bool isControl(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

/// The length of the UTF-8 character that starts `bytes`, or 0.
std::size_t characterLength(std::string_view bytes) {
  for (std::size_t length = 1; length <= std::min<std::size_t>(4, bytes.size()); ++length) {
    if (isUtf8(bytes.substr(0, length))) return length;
  }
  return 0;
}

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

bool isUtf8(std::string_view bytes) {
  return QByteArrayView(bytes.data(), std::ssize(bytes)).isValidUtf8();
}

bool isPlainText(std::string_view bytes) {
  const auto binary = [](char c) { return isControl(c) && c != '\t' && c != '\n' && c != '\r'; };
  return std::ranges::none_of(bytes, binary) && isUtf8(bytes);
}

std::string printable(std::string_view bytes, std::size_t maxBytes) {
  std::string text;
  while (!bytes.empty() && text.size() < maxBytes) {
    const bool highControl = bytes.size() > 1 && bytes[0] == '\xc2' && static_cast<unsigned char>(bytes[1]) < 0xa0;
    const std::size_t length = isControl(bytes[0]) || highControl ? 0 : characterLength(bytes);
    text += length == 0 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0])) : bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return bytes.empty() ? text : text + "…";
}

Result<std::string> decodeText(std::string_view bytes) {
  const QByteArrayView data(bytes.data(), std::ssize(bytes));
  QStringDecoder decoder(QStringConverter::encodingForData(data).value_or(QStringConverter::Utf8),
                         QStringConverter::Flag::Stateless);
  QString text = decoder.decode(data);
  text.replace("\r\n", "\n").replace('\r', '\n');
  if (decoder.hasError() || text.contains(QChar::Null)) {
    const qsizetype bad = text.indexOf(decoder.hasError() ? QChar::ReplacementCharacter : QChar::Null);
    return fail("line {} is not UTF-8 text; save the file as UTF-8", text.left(bad).count('\n') + 1);
  }
  return text.toStdString();
}

std::string composedName(std::string_view name) {
  return QString::fromUtf8(name.data(), std::ssize(name)).normalized(QString::NormalizationForm_C).toStdString();
}

std::vector<std::string> spellingsOf(std::string_view name) {
  std::vector<std::string> spellings{std::string(name)};
  if (!isUtf8(name)) return spellings;
  for (const auto form : {QString::NormalizationForm_C, QString::NormalizationForm_D}) {
    std::string spelling = QString::fromUtf8(name.data(), std::ssize(name)).normalized(form).toStdString();
    if (std::ranges::count(spellings, spelling) == 0) spellings.push_back(std::move(spelling));
  }
  return spellings;
}

std::string lowerAscii(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string> wordsOf(std::string_view name) {
  const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto isUpper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words;
  char previous = 0;
  bool inWord = false;
  for (const char c : name) {
    const bool letter = isLower(c) || isUpper(c) || (c >= '0' && c <= '9');
    if (letter && (!inWord || (isUpper(c) && isLower(previous)))) words.emplace_back();
    if (letter) words.back() += lowerAscii({&c, 1});
    inWord = letter;
    previous = c;
  }
  return words;
}

bool mentions(std::span<const std::string> words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::optional<std::int64_t> parseInt(std::string_view text) {
  return parseNumber<std::int64_t>(text);
}

std::optional<double> parseDouble(std::string_view text) {
  return parseNumber<double>(text);
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestWord = 100;
  if (word.size() > kLongestWord) return std::nullopt;
  std::optional<std::string> best;
  std::size_t bestDistance = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = editDistance(lowerAscii(word), lowerAscii(candidate));
    if (distance < bestDistance && distance < candidate.size()) {
      bestDistance = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  const auto best = nearest(word, candidates);
  return best ? fmt::format("; did you mean \"{}\"?", printable(*best)) : "";
}

std::string formatCount(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(static_cast<std::size_t>(at), ",");
  return text;
}

std::string formatRoughly(double number) {
  const double size = std::abs(number);
  if (!(size >= 100 && size < 1e15)) return fmt::format("{:.3g}", number);
  return (number < 0 ? "-" : "") + formatCount(static_cast<std::uint64_t>(std::llround(size)));
}

std::string countOf(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return fmt::format("{} {}", formatCount(count), plural.empty() ? std::string(singular) + "s" : plural);
}

std::string formatBytes(std::uint64_t bytes) {
  if (bytes < 1000) return countOf(bytes, "byte");
  constexpr std::array kUnits{"KB", "MB", "GB", "TB", "PB", "EB"};
  double size = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; size >= 999.5; ++unit) size /= 1000;
  return fmt::format("{:.{}f} {}", size, size < 9.95 ? 1 : 0, kUnits[unit]);
}

std::pair<std::string, std::string> formatBytesApart(std::uint64_t first, std::uint64_t second) {
  if (formatBytes(first) != formatBytes(second)) return {formatBytes(first), formatBytes(second)};
  return {countOf(first, "byte"), countOf(second, "byte")};
}

std::string formatByteLimit(std::uint64_t bytes) {
  for (const auto& [shift, name] : {std::pair(30, "GiB"), {20, "MiB"}}) {
    const std::uint64_t unit = 1ULL << shift;
    if (bytes % unit == 0) return fmt::format("{} {} ({})", bytes / unit, name, countOf(bytes, "byte"));
    if (bytes % unit == unit - 1)
      return fmt::format("{} {} less one byte ({})", bytes / unit + 1, name, countOf(bytes, "byte"));
  }
  return countOf(bytes, "byte");
}

}  // namespace rl
