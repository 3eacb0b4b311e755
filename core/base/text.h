#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace rl {

bool isUtf8(std::string_view bytes);

/// UTF-8 with no control characters but tabs and line ends.
bool isPlainText(std::string_view bytes);

/// Any bytes as one line that is safe on a terminal or in a label: control characters and invalid UTF-8 become `\xNN`.
std::string printable(std::string_view bytes, std::size_t maxBytes = 200);

/// The content of a text file as UTF-8 with `\n` line ends. A byte-order mark chooses the encoding.
Result<std::string> decodeText(std::string_view bytes);

/// `a == b` for keys and class names, which are short and share their beginnings: inline, and from the end.
[[gnu::always_inline]] inline bool isSameName(std::string_view a, std::string_view b) {
  const auto sameAt = [&](std::size_t at, std::size_t bytes) {
    return std::memcmp(a.data() + at, b.data() + at, bytes) == 0;
  };
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size < 4) return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
  if (size < 8) return sameAt(size - 4, 4) && sameAt(0, 4);
  for (std::size_t end = size; end > 8; end -= 8) {
    if (!sameAt(end - 8, 8)) return false;
  }
  return sameAt(0, 8);
}

/// With each accent and its letter as one character, which is how most systems store them.
std::string composedName(std::string_view name);
/// `name`, and then its forms with composed and with separate accents where those differ.
std::vector<std::string> spellingsOf(std::string_view name);

std::string lowerAscii(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// A text for each of `items`: one of its members, or what a function makes of it.
std::vector<std::string> listOf(const auto& items, const auto& textOfItem) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.emplace_back(std::invoke(textOfItem, item));
  return texts;
}

/// The lower-case words of a key or name: "image/rawData_x1" gives image, raw, data, x1.
std::vector<std::string> wordsOf(std::string_view name);
/// Whether one of the words is wanted.
bool mentions(std::span<const std::string> words, std::initializer_list<std::string_view> wanted);

/// The whole of `text` as a number.
std::optional<std::int64_t> parseInt(std::string_view text);
std::optional<double> parseDouble(std::string_view text);

/// The candidate within a few typing slips of `word`, if there is one.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

/// "; did you mean …?" for the nearest candidate, or nothing.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

/// "12,345"
std::string formatCount(std::uint64_t count);
/// "1 record", "12,345 records"
std::string countOf(std::uint64_t count, std::string_view singular, std::string_view plural = {});
/// Three significant digits, or all before the point: "0.0123", "47,100". Only extremes get an exponent.
std::string formatRoughly(double number);
/// "163 KB", in powers of 1,000.
std::string formatBytes(std::uint64_t bytes);
/// Two sizes that are to be compared, to the byte if rounding would make them look alike.
std::pair<std::string, std::string> formatBytesApart(std::uint64_t first, std::uint64_t second);
/// "256 MiB (268,435,456 bytes)": exact, since what is past a limit may be so by one byte.
std::string formatByteLimit(std::uint64_t bytes);

}  // namespace rl
