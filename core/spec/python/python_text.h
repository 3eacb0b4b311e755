#pragma once

#include <string>
#include <string_view>

#include "core/spec/spec.h"

/// Pieces of Python. Whatever comes from a dataset or a spec file enters generated code through these alone.
namespace rl {

inline constexpr std::size_t kPythonLineLength = 120;

/// A `str` literal, or a `bytes` literal if `bytes` is not UTF-8.
std::string pythonString(std::string_view bytes);
/// "# …", on one line.
std::string pythonComment(std::string_view text);
/// "tf.io.FixedLenFeature([], tf.int64)". `byteKey` says that its name will be given as `bytes`.
std::string pythonFeature(const FeatureSpec& feature, bool byteKey);

}  // namespace rl
