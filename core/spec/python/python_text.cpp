#include "core/spec/python/python_text.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <QString>

namespace rl {
namespace {

std::string pythonFloat(float value) {
  if (!std::isfinite(value))
    return std::isnan(value) ? "float(\"nan\")" : value > 0 ? "float(\"inf\")" : "float(\"-inf\")";
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string pythonValues(const FeatureValues& values, bool asScalar) {
  std::vector<std::string> texts;
  const Overloaded toText{[](const std::string& value) { return pythonString(value); },
                          [](float value) { return pythonFloat(value); },
                          [](std::int64_t value) { return std::to_string(value); }};
  visitList(values, [&](const auto& list) { std::ranges::transform(list, std::back_inserter(texts), toText); });
  if (asScalar) return texts.at(0);
  if (texts.size() > 4 && std::ranges::count(texts, texts[0]) == std::ssize(texts))
    return fmt::format("[{}] * {}", texts[0], texts.size());
  return fmt::format("[{}]", join(texts, ", "));
}

void addDenseArguments(const FeatureSpec& feature, bool byteKey, std::vector<std::string>& arguments) {
  const bool steps = feature.kind == SpecKind::FixedSequence;
  arguments.insert(arguments.begin(), formatList(feature.shape));
  if (steps && feature.allowMissing) arguments.emplace_back("allow_missing=True");
  if (!feature.hasDefault()) return;
  std::string values = pythonValues(feature.defaultValue, steps || feature.shape.empty());
  // To convert a plain default, TensorFlow names it after its key, which fails for a key of `bytes`.
  if (byteKey && !steps) values = fmt::format("tf.constant({}, {}, {})", values, arguments[1], arguments[0]);
  arguments.push_back("default_value=" + values);
}

void addRaggedArguments(const FeatureSpec& feature, std::vector<std::string>& arguments) {
  if (feature.keyOfValues() != feature.name) arguments.push_back("value_key=" + pythonString(feature.valueKey));
  std::vector<std::string> partitions;
  for (const Partition& partition : feature.partitions) {
    partitions.push_back(
        fmt::format("tf.io.RaggedFeature.{}({})", kPartitionClassNames[partition.kind],
                    partition.isUniform() ? std::to_string(partition.length) : pythonString(partition.key)));
  }
  if (!partitions.empty()) arguments.push_back(fmt::format("partitions=[{}]", join(partitions, ", ")));
  if (feature.longSplits) arguments.emplace_back("row_splits_dtype=tf.int64");
  if (feature.validate && !partitions.empty()) arguments.emplace_back("validate=True");
}

}  // namespace

std::string pythonString(std::string_view bytes) {
  const bool isText = isUtf8(bytes);
  std::string literal = isText ? "\"" : "b\"";
  for (std::size_t at = 0; at < bytes.size();) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const std::size_t size = !isText || first < 0x80 ? 1 : static_cast<std::size_t>(std::countl_one(first));
    const std::string_view character = bytes.substr(at, size);
    at += size;
    if (size > 1) {
      // Decoded behind a space, since a byte-order mark in first place would be dropped.
      const char32_t code = QString::fromStdString(" " + std::string(character)).toUcs4().at(1);
      literal += QChar::isLetterOrNumber(code) ? std::string(character)
                 : code > 0xffff               ? fmt::format("\\U{:08x}", std::uint32_t{code})
                                               : fmt::format("\\u{:04x}", std::uint32_t{code});
    } else if (first < 0x20 || first >= 0x7f) {
      literal += fmt::format("\\x{:02x}", first);
    } else {
      literal += first == '"' || first == '\\' ? "\\" + std::string(character) : std::string(character);
    }
  }
  return literal + '"';
}

std::string pythonComment(std::string_view text) {
  return "# " + printable(text, 300);
}

std::string pythonFeature(const FeatureSpec& feature, bool byteKey) {
  std::vector<std::string> arguments{fmt::format("tf.{}", kSpecDtypeNames[feature.dtype])};
  if (feature.hasShape()) addDenseArguments(feature, byteKey, arguments);
  if (feature.kind == SpecKind::Ragged) addRaggedArguments(feature, arguments);
  if (feature.kind == SpecKind::Sparse) {
    arguments = {pythonValues(feature.indexKeys, false), pythonString(feature.valueKey), arguments[0],
                 formatList(feature.shape)};
    if (feature.alreadySorted) arguments.emplace_back("already_sorted=True");
  }
  return fmt::format("tf.io.{}({})", kSpecClassNames[feature.kind], join(arguments, ", "));
}

}  // namespace rl
