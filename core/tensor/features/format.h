#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/names.h"
#include "core/tensor/shape.h"

namespace rl {

enum class TensorEncoding {
  Auto,        ///< whichever the feature turns out to hold
  List,        ///< the feature's own numbers or strings, cast to the dtype
  Raw,         ///< bytes for tf.io.decode_raw
  Zlib,        ///< the same, compressed, as TFDS writes them
  Serialized,  ///< a TensorProto, which holds its own dtype and shape
};
inline constexpr EnumNames<TensorEncoding, 5> kTensorEncodingNames{{"auto", "list", "raw", "zlib", "serialized"}};

/// How to read one feature as a tensor. What it leaves open is worked out from the record.
struct TensorFormat {
  std::string key;  ///< empty where the whole record is a TensorProto
  TensorEncoding encoding = TensorEncoding::Auto;
  std::optional<DType> dtype;
  ByteOrder order = ByteOrder::Little;
  Shape shape;                             ///< empty if it is not stated; one size may be unknown
  std::vector<std::string> shapeKeys;      ///< if not: features whose numbers, one after another, are the shape
  std::vector<std::string> rowLengthKeys;  ///< features that divide it into ragged rows, outermost first
  bool channelsFirst = false;              ///< of a volume of four dimensions
  bool guessed = false;                    ///< the dtype or shape is recorded nowhere, and the user has not chosen

  bool operator==(const TensorFormat&) const = default;
};

}  // namespace rl
