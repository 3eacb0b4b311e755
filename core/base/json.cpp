#include "core/base/json.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <nlohmann/json.hpp>

#include <QByteArray>

#include "core/base/limits.h"

namespace rl {
namespace {

/// Calls `visit` with the place of each character that is not a space or part of a comment. Of a string it visits only
/// the opening quote.
void forEachSymbol(std::string_view text, const std::function<void(std::size_t)>& visit) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '/' && text.substr(i, 2) == "//") {
      i = std::min(text.find('\n', i), text.size());
    } else if (c == '/' && text.substr(i, 2) == "/*") {
      i = std::min(text.find("*/", i + 2), text.size()) + 1;
    } else if (c != ' ' && c != '\t' && c != '\n' && c != '\r') {
      visit(i);
    }
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) {
      if (text[i] == '\\') ++i;
    }
  }
}

bool nestsTooDeep(std::string_view text) {
  std::int64_t depth = 0;
  std::int64_t deepest = 0;
  forEachSymbol(text, [&](std::size_t i) {
    if (text[i] == '[' || text[i] == '{') deepest = std::max(deepest, ++depth);
    if (text[i] == ']' || text[i] == '}') --depth;
  });
  return deepest > limits::kNesting;
}

/// Puts spaces in their place, so that errors keep their columns.
std::string withoutTrailingCommas(std::string_view text) {
  std::string cleaned(text);
  std::size_t comma = std::string::npos;
  forEachSymbol(text, [&](std::size_t i) {
    if ((text[i] == ']' || text[i] == '}') && comma != std::string::npos) cleaned[comma] = ' ';
    comma = text[i] == ',' ? i : std::string::npos;
  });
  return cleaned;
}

}  // namespace

Result<Json> parseJson(std::string_view text) {
  if (trimmed(text).empty()) return fail("the file is empty");
  if (nestsTooDeep(text))
    return fail({ErrorCode::PastLimit}, "the JSON nests deeper than the limit of {} levels", limits::kNesting);
  try {
    return Json::parse(withoutTrailingCommas(text), nullptr, /*allow_exceptions=*/true,
                       /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return fail("not valid JSON: {}", printable(what.substr(what.find("] ") + 2), 300));
  }
}

std::string dumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json bytesToJson(std::string_view bytes, bool withBase64) {
  if (isUtf8(bytes)) return bytes;
  Json json = {{"size", bytes.size()}};
  if (withBase64) json["base64"] = QByteArray::fromRawData(bytes.data(), std::ssize(bytes)).toBase64().toStdString();
  return json;
}

Result<std::string> bytesFromJson(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_object() || !json.contains("base64") || !json["base64"].is_string()) {
    return fail("expected text or {{\"base64\": …}}, not {}", printable(dumpJson(json), 60));
  }
  const auto decoded = QByteArray::fromBase64Encoding(QByteArray::fromStdString(json["base64"].get<std::string>()),
                                                      QByteArray::AbortOnBase64DecodingErrors);
  if (!decoded) return fail("not valid base64");
  if (json.contains("size") && json["size"] != decoded.decoded.size()) {
    return fail("the base64 holds {} bytes, but \"size\" says {}", decoded.decoded.size(), dumpJson(json["size"]));
  }
  return decoded.decoded.toStdString();
}

Json floatToJson(float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  // Readers go through a double, and rounding twice can miss the float by one bit.
  const double shortest = parseDouble(fmt::format("{}", value)).value_or(value);
  return static_cast<float>(shortest) == value ? shortest : static_cast<double>(value);
}

Result<double> doubleFromJson(const Json& json) {
  if (json.is_number()) return json.get<double>();
  const auto number = json.is_string() ? parseDouble(json.get_ref<const std::string&>()) : std::nullopt;
  if (!number || !std::isfinite(*number)) return fail("expected a number, not {}", printable(dumpJson(json), 60));
  return *number;
}

Result<float> floatFromJson(const Json& json) {
  if (json == "NaN") return std::numeric_limits<float>::quiet_NaN();
  if (json == "Infinity") return std::numeric_limits<float>::infinity();
  if (json == "-Infinity") return -std::numeric_limits<float>::infinity();
  RL_ASSIGN(const double number, doubleFromJson(json));
  const auto value = static_cast<float>(number);
  if (std::isinf(value)) return fail("{} is too large for a 32-bit float", dumpJson(json));
  return value;
}

Result<std::int64_t> intFromJson(const Json& json) {
  constexpr double kExactUpTo = 9007199254740992.0;
  if (const auto number = json.is_string() ? parseInt(json.get_ref<const std::string&>()) : std::nullopt)
    return *number;
  if (json.is_number_float()) {
    const auto value = json.get<double>();
    if (value == std::trunc(value) && std::abs(value) <= kExactUpTo) return static_cast<std::int64_t>(value);
  } else if (json.is_number_integer() && (!json.is_number_unsigned() || json.get<std::int64_t>() >= 0)) {
    return json.get<std::int64_t>();
  }
  return fail("expected a whole number of 64 bits, not {}", printable(dumpJson(json), 60));
}

JsonFields::JsonFields(const Json& object) : object_(object) {
  if (!object.is_object()) reject(fmt::format("expected an object in braces, not {}", printable(dumpJson(object), 60)));
}

const Json* JsonFields::find(const std::string& name) {
  known_.push_back(name);
  const auto found = object_.find(name);
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

std::optional<std::string> JsonFields::bytes(const std::string& name) {
  const Json* value = find(name);
  return value ? take(name, bytesFromJson(*value)) : std::nullopt;
}

std::optional<std::int64_t> JsonFields::integer(const std::string& name) {
  const Json* value = find(name);
  return value ? take(name, intFromJson(*value)) : std::nullopt;
}

std::optional<bool> JsonFields::boolean(const std::string& name) {
  const Json* value = find(name);
  if (value && value->is_boolean()) return value->get<bool>();
  if (value) reject(fmt::format("\"{}\": expected true or false", name));
  return std::nullopt;
}

std::vector<const Json*> JsonFields::elements(const std::string& name) {
  std::vector<const Json*> elements;
  const Json* value = find(name);
  if (value && !value->is_array()) {
    reject(fmt::format("\"{}\": expected a list in square brackets", name));
  } else if (value) {
    for (const Json& element : *value) elements.push_back(&element);
  }
  return elements;
}

std::vector<std::string> JsonFields::strings(const std::string& name) {
  std::vector<std::string> strings;
  for (const Json* element : elements(name)) strings.push_back(take(name, bytesFromJson(*element)).value_or(""));
  return strings;
}

void JsonFields::requirePresent(const std::string& name) {
  if (!find(name) && !missing_) missing_ = fmt::format("\"{}\" is missing", name);
}

std::string JsonFields::requiredBytes(const std::string& name) {
  requirePresent(name);
  return bytes(name).value_or("");
}

void JsonFields::requireVersion(std::int64_t newest) {
  requirePresent("version");
  const auto version = integer("version");
  if (version && (*version < 1 || *version > newest)) {
    reject(fmt::format("version {} is unknown; this release reads up to version {}", *version, newest),
           *version < 1 ? ErrorCode::Invalid : ErrorCode::NewerVersion);
  }
}

void JsonFields::reject(std::string cause, ErrorCode code) {
  if (!error_) error_ = Error{.code = code, .cause = std::move(cause)};
}

Result<> JsonFields::finish() const {
  if (error_) return Failure(*error_);
  // A misspelt field explains a missing one, so it is named first.
  for (const auto& [name, value] : object_.items()) {
    if (std::ranges::find(known_, name) == known_.end()) {
      return fail("unknown field \"{}\"{}", printable(name), suggestion(name, known_));
    }
  }
  if (missing_) return fail("{}", *missing_);
  return {};
}

}  // namespace rl
