#include "core/spec/python/python_values.h"

#include "core/image/codec.h"
#include "core/image/header.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/encodings/variant.h"

namespace rl {
namespace {

struct PythonHelper {
  std::string_view call;
  std::string_view definition;
};

constexpr std::array kPythonHelpers{
    PythonHelper{"unless_empty(", R"py(def unless_empty(decode, value, dtype, rank):
    """Decodes a value, or gives a tensor of no size where the value is empty."""
    return tf.cond(tf.strings.length(value) > 0, lambda: decode(value), lambda: tf.zeros([0] * rank, dtype))
)py"},
    PythonHelper{"decode_each(", R"py(def decode_each(decode, values, dtype, rank):
    """Decodes and stacks a list of values, which may be empty."""
    return tf.cond(
        tf.size(values) > 0,
        lambda: tf.map_fn(decode, values, fn_output_signature=dtype),
        lambda: tf.zeros([0] * (rank + 1), dtype),
    )
)py"},
    PythonHelper{"parse_ragged(",
                 R"py(def parse_ragged(value, dtype, splits_dtype, stored_rank, ragged_rank, values_rank):
    """Undoes RaggedTensorToVariant and tf.io.serialize_tensor."""
    splits, values = tf.raw_ops.RaggedTensorFromVariant(
        encoded_ragged=tf.io.parse_tensor(value, tf.variant),
        input_ragged_rank=stored_rank,
        output_ragged_rank=ragged_rank,
        Tvalues=dtype,
        Tsplits=splits_dtype,
    )
    return tf.RaggedTensor.from_nested_row_splits(tf.ensure_shape(values, [None] * values_rank), splits)
)py"},
    PythonHelper{"parse_sparse(", R"py(def parse_sparse(value, dtype):
    """Reads a sparse tensor from a serialized variant."""
    variant = tf.io.parse_tensor(value, tf.variant)
    return tf.SparseTensor(*tf.raw_ops.DeserializeSparse(serialized_sparse=variant, dtype=dtype))
)py"}};

Result<PythonDecoder> decoderOfVariant(const VariantElements& variant) {
  RL_ASSIGN(const VariantData first, VariantData::parse(variant.elements.front()));
  const bool sparse = first.typeName == VariantData::kPlain && variant.shape == Shape{3};
  RL_ASSIGN(const VariantData data, VariantData::parse(variant.elements[sparse ? 1 : 0]));
  const auto values = sniffTensorProto(data.tensors.back());
  const auto splits = sniffTensorProto(data.tensors.front());
  if ((!sparse && data.typeName != VariantData::kRagged) || !values || !values->dtype || !splits)
    return fail("unknown variant");
  PythonDecoder decoder{.dtype = *values->dtype, .dense = false};
  decoder.before = sparse ? "parse_sparse(" : "parse_ragged(";
  decoder.after = fmt::format(", tf.{}", kDTypeNames[decoder.dtype]);
  if (!sparse) {
    const std::size_t stored = data.tensors.size() - 1;
    const bool ofScalars = values->shape.empty();
    decoder.after += fmt::format(", tf.{}, stored_rank={}, ragged_rank={}, values_rank={}",
                                 stored > 0 && splits->dtype == DType::Int32 ? "int32" : "int64", stored,
                                 ofScalars ? 0 : stored + variant.shape.size(),
                                 ofScalars ? variant.shape.size() : values->shape.size());
  }
  decoder.after += ')';
  return decoder;
}

PythonDecoder decoderOfDense(const TensorHeader& header) {
  const std::size_t rank = header.shape.size();
  return {"tf.ensure_shape(tf.io.parse_tensor(",
          fmt::format(", tf.{}), {})", kDTypeNames[*header.dtype], formatList(Shape(rank, kUnknownSize))),
          *header.dtype, rank};
}

}  // namespace

std::optional<PythonDecoder> pythonForImage(std::span<const std::string_view> samples, int channels) {
  bool deep = !samples.empty();
  bool palette = false;
  for (const std::string_view image : samples) {
    const auto header = readImageHeader(image);
    if (!header || !probeImage(image)) return std::nullopt;
    deep = deep && header->pixels == PixelKind::Deep;
    palette = palette || header->isPalettePng;
  }
  PythonDecoder decoder{
      "tf.io.decode_image(",
      fmt::format("{}{}, expand_animations=False)", channels > 0 ? fmt::format(", channels={}", channels) : "",
                  deep ? ", dtype=tf.uint16" : ""),
      deep ? DType::UInt16 : DType::UInt8, 3};
  if (channels == 0 && palette)
    decoder.remark = "these PNGs have a palette. TensorFlow gives its colours, and not the indices into it.";
  return decoder;
}

std::optional<PythonDecoder> pythonForSerialized(std::span<const std::string_view> samples) {
  std::optional<PythonDecoder> common;
  for (const std::string_view sample : samples) {
    const auto header = sniffTensorProto(sample);
    if (!header) return std::nullopt;
    const auto variant = header->dtype ? std::nullopt : readVariantElements(sample).value_or(std::nullopt);
    if (variant && variant->elements.empty()) continue;  // a batch of no rows says nothing of its type
    if (!variant && !header->dtype) return std::nullopt;
    const Result<PythonDecoder> own = variant ? decoderOfVariant(*variant) : decoderOfDense(*header);
    if (!own || (common && common->on("") != own->on(""))) return std::nullopt;
    common = *own;
  }
  return common;
}

PythonDecoder pythonForRaw(const TensorFormat& format) {
  const DType dtype = format.dtype.value();
  // decode_raw has no unsigned types of 32 and 64 bits.
  const DType read = dtype == DType::UInt32 ? DType::Int32 : dtype == DType::UInt64 ? DType::Int64 : dtype;
  const bool zlib = format.encoding == TensorEncoding::Zlib;
  PythonDecoder decoder{fmt::format("tf.io.decode_raw({}", zlib ? "tf.io.decode_compressed(" : ""),
                        fmt::format("{}, tf.{}{})", zlib ? ", \"ZLIB\")" : "", kDTypeNames[read],
                                    format.order == ByteOrder::Big ? ", little_endian=False" : ""),
                        dtype};
  if (read != dtype) {
    decoder.before.insert(0, "tf.bitcast(");
    decoder.after += fmt::format(", tf.{})", kDTypeNames[dtype]);
  }
  return decoder;
}

std::string pythonHelpersFor(std::string_view code) {
  std::string helpers;
  for (const PythonHelper& helper : kPythonHelpers) {
    if (code.find(helper.call) != std::string_view::npos) helpers += "\n\n" + std::string(helper.definition);
  }
  return helpers;
}

}  // namespace rl
