#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "core/base/names.h"
#include "core/base/result.h"

namespace rl {

/// JSON lives at the edges only: files are turned into real types as they are read.
using Json = nlohmann::ordered_json;

/// Parses decoded text, which may have comments, and a comma at the end of a list or object. An error names the line
/// and column.
Result<Json> parseJson(std::string_view text);

/// Bytes that are not UTF-8 (in a path, say) become U+FFFD instead of failing.
std::string dumpJson(const Json& json, int indent = -1);

/// A string when `bytes` is UTF-8, else {"size": N}, with "base64" if asked for.
Json bytesToJson(std::string_view bytes, bool withBase64);
Result<std::string> bytesFromJson(const Json& json);

/// The shortest decimal that reads back as `value`, or "NaN", "Infinity" or "-Infinity".
Json floatToJson(float value);
/// These three also take a number in quotes.
Result<double> doubleFromJson(const Json& json);
Result<float> floatFromJson(const Json& json);
Result<std::int64_t> intFromJson(const Json& json);

/// Reads the fields of one JSON object strictly. The first problem is kept and returned by finish(), so that a reader
/// can list its fields without a check after each. A null field counts as absent.
class JsonFields {
 public:
  explicit JsonFields(const Json& object);

  const Json* find(const std::string& name);
  std::optional<std::string> bytes(const std::string& name);
  std::optional<std::int64_t> integer(const std::string& name);
  std::optional<bool> boolean(const std::string& name);
  std::vector<std::string> strings(const std::string& name);
  /// The elements of an array field; none if it is absent.
  std::vector<const Json*> elements(const std::string& name);

  void requirePresent(const std::string& name);
  std::string requiredBytes(const std::string& name);
  /// Requires a "version" field from 1 to `newest`.
  void requireVersion(std::int64_t newest);

  /// In any letter case.
  template <typename Enum, std::size_t Count>
  std::optional<Enum> choice(const std::string& name, const EnumNames<Enum, Count>& names) {
    const auto text = bytes(name);
    if (!text) return std::nullopt;
    const auto lenient = names.parse(lowerAscii(trimmed(*text)));
    return lenient ? *lenient : take(name, names.parse(*text));
  }

  /// The value of `result`, or nothing after noting its error against the field `name`.
  template <typename T>
  std::optional<T> take(const std::string& name, Result<T> result) {
    if (result) return std::move(*result);
    reject(fmt::format("\"{}\": {}", name, result.error().message()), result.error().code);
    return std::nullopt;
  }

  void reject(std::string cause, ErrorCode code = ErrorCode::Invalid);
  bool failed() const { return error_.has_value(); }

  /// Fails on the first problem met, or on a field that nobody asked for.
  Result<> finish() const;

 private:
  const Json& object_;
  std::vector<std::string> known_;
  std::optional<Error> error_;
  std::optional<std::string> missing_;
};

}  // namespace rl
