#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/tensor/features/format.h"

/// The Python that decodes one bytes value, chosen by looking at samples of it.
namespace rl {

struct PythonDecoder {
  std::string before;  ///< these two go around the expression for the value
  std::string after;
  DType dtype = DType::UInt8;
  std::size_t rank = 1;
  bool dense = true;  ///< and so can be stacked with others of its shape
  std::string remark;

  std::string on(std::string_view value) const { return before + std::string(value) + after; }
};

/// `channels` is 0 for those that are stored. Nothing unless every sample has a sound header.
std::optional<PythonDecoder> pythonForImage(std::span<const std::string_view> samples, int channels);
/// For TensorProtos and the ragged and sparse variants in them. Nothing unless the samples are all of one type and
/// rank.
std::optional<PythonDecoder> pythonForSerialized(std::span<const std::string_view> samples);
/// Gives a vector. `format` must have a dtype.
PythonDecoder pythonForRaw(const TensorFormat& format);

/// The definitions of the helper functions that `code` calls, each after two empty lines.
std::string pythonHelpersFor(std::string_view code);

}  // namespace rl
