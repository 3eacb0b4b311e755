#include "core/formats/common/numbers.h"

#include <algorithm>
#include <cmath>

#include <QString>

#include "core/base/text.h"

namespace rl {
namespace {

std::string withDecimals(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

/// Takes out `gap` wherever it stands before whole groups of three digits.
void eraseGrouping(std::string& digits, std::string_view gap) {
  for (std::size_t at = digits.rfind(gap); at != std::string::npos; at = digits.rfind(gap)) {
    const std::size_t end = std::min(digits.find_first_not_of("0123456789", at + gap.size()), digits.size());
    if (at > 0 && (end - at - gap.size()) % 3 != 0) return;
    digits.erase(at, gap.size());
  }
}

/// Without the spaces and apostrophes that group thousands, and with a plain minus.
std::string plainDigits(std::string_view text) {
  std::string digits(trimmed(text));
  if (digits.find('\xef') != std::string::npos)  // full-width digits
    digits = QString::fromStdString(digits).normalized(QString::NormalizationForm_KC).toStdString();
  for (const std::string_view gap : {" ", "\u00a0", "\u202f", "'", "’"}) eraseGrouping(digits, gap);
  if (constexpr std::string_view kMinus = "−"; digits.starts_with(kMinus)) digits.replace(0, kMinus.size(), "-");
  return digits;
}

/// What stands between spaces of any kind.
std::vector<std::string> wordsOfLine(std::string_view line) {
  const std::string text = QString::fromUtf8(line.data(), std::ssize(line)).simplified().toStdString();
  const std::vector<std::string_view> words = text.empty() ? std::vector<std::string_view>() : split(text, ' ');
  return {words.begin(), words.end()};
}

}  // namespace

bool mayGroupThousands(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_not_of("0123456789");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
         (text[mark] == '.' || text[mark] == ',') && text.find_last_not_of("0123456789") == mark;
}

DecimalMark decimalMarkOf(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos || mayGroupThousands(text)) return DecimalMark::Unknown;
  return text[last] == '.' ? DecimalMark::Point : DecimalMark::Comma;
}

Result<double> readNumber(std::string_view text, DecimalMark mark) {
  if (const auto plain = mark == DecimalMark::Point ? parseDouble(text) : std::nullopt; plain && std::isfinite(*plain))
    return *plain;
  std::string digits = plainDigits(text);
  if (digits.empty()) return fail("a number is missing");
  if (!mayGroupThousands(digits)) {
    mark = decimalMarkOf(digits);
  } else if (mark == DecimalMark::Unknown) {
    return fail("\"{}\" could have decimals or be in the thousands; write numbers as 1234.5", printable(text));
  }
  eraseGrouping(digits, mark == DecimalMark::Comma ? "." : ",");
  if (mark == DecimalMark::Comma) std::ranges::replace(digits, ',', '.');
  const auto number = parseDouble(digits);
  if (!number || !std::isfinite(*number)) return fail("\"{}\" is not a number", printable(text, 60));
  return *number;
}

Result<double> readNumber(std::string_view text) {
  return readNumber(text, text.find(',') == std::string_view::npos ? DecimalMark::Point : DecimalMark::Unknown);
}

bool readFlag(std::string_view text) {
  const std::string word = lowerAscii(text);
  return word == "true" || word == "yes" || parseDouble(word).value_or(0) > 0;
}

Result<std::vector<double>> numbersOfLine(std::string_view line) {
  std::string text(line);
  std::ranges::replace(text, ';', ' ');
  std::vector<double> numbers;
  for (const std::string& word : wordsOfLine(text)) {
    const bool decimalComma = std::ranges::count(word, ',') == 1 && word.find('.') == std::string::npos &&
                              !word.starts_with(',') && !word.ends_with(',');
    for (const std::string_view part : split(word, decimalComma ? ' ' : ',')) {
      if (part.empty()) continue;
      RL_ASSIGN(numbers.emplace_back(), readNumber(part, decimalComma ? DecimalMark::Comma : DecimalMark::Point));
    }
  }
  return numbers;
}

double roundPixels(double pixels) {
  const double whole = std::round(pixels);
  return std::abs(pixels - whole) <= 0.001 ? whole : std::round(pixels * 1000) / 1000;
}

std::string formatPixels(double pixels) {
  return withDecimals(roundPixels(pixels), 3);
}

std::string formatFraction(double fraction) {
  const bool sixWillDo = std::abs(std::round(fraction * 1e6) / 1e6 - fraction) < 1e-7;
  return withDecimals(fraction, sixWillDo ? 6 : 8);
}

Result<NamedBox> readNamedBox(std::string_view line) {
  std::vector<std::string> words = wordsOfLine(line);
  NamedBox named{.difficult = !words.empty() && lowerAscii(words.back()) == "difficult"};
  if (named.difficult) words.pop_back();
  const auto notABox = [] { return fail("it is not a class's name and then left, top, right and bottom"); };
  if (words.size() < 5) return notABox();
  for (double* side : {&named.box.ymax, &named.box.xmax, &named.box.ymin, &named.box.xmin}) {
    RL_ASSIGN(*side, readNumber(words.back()));
    words.pop_back();
  }
  // A name may end in a whole number, as "Boeing 747" does.
  const auto last = words.size() > 1 ? parseDouble(words.back()) : std::nullopt;
  if (last && words.size() > 2 && parseDouble(words.rbegin()[1])) return notABox();
  named.scored = last && *last <= 1 && words.back().find('.') != std::string::npos;
  if (named.scored) words.pop_back();
  named.name = join(words, " ");
  return named;
}

}  // namespace rl
