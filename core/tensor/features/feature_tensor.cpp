#include "core/tensor/features/feature_tensor.h"

#include <algorithm>
#include <bit>

#include "core/tensor/encodings/inflate.h"
#include "core/tensor/encodings/nested.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/features/guess.h"

namespace rl {
namespace {

/// Reads one feature, or one step, and fills in the format as it goes.
class FeatureDecoder {
 public:
  FeatureDecoder(const TensorPlace& place, FeatureTensor& result)
      : place_(place), result_(result), format_(result.format) {}

  Result<RaggedTensor> decode(const FeatureView& feature) {
    feature.readBytes(values_);
    if (place_.index && feature.kind() == FeatureKind::Bytes) {
      if (*place_.index >= values_.size())
        return fail("it has {}, so none has the index {}", countOf(values_.size(), "value"), *place_.index);
      allValues_ = values_.size();
      values_ = {values_[*place_.index]};
    }
    if (!format_.dtype) format_.dtype = siblingDType(place_, format_.key);
    if (format_.rowLengthKeys.empty()) format_.rowLengthKeys = siblingRowLengthKeys(place_, format_.key);
    if (format_.encoding == TensorEncoding::Auto) format_.encoding = chooseEncoding();
    if (format_.encoding != TensorEncoding::List && feature.isNumeric()) {
      return fail("it is a list of {}, not {} bytes", kFeatureKindNames[feature.kind()],
                  kTensorEncodingNames[format_.encoding]);
    }
    RL_ASSIGN(RaggedTensor tensor, format_.encoding == TensorEncoding::List         ? decodeList(feature)
                                   : format_.encoding == TensorEncoding::Serialized ? decodeSerialized(values_)
                                                                                    : decodeBytes());
    return dividedIntoRows(std::move(tensor));
  }

  Result<RaggedTensor> decodeSerialized(const std::vector<std::string_view>& values) {
    std::vector<RaggedTensor> rows;
    for (const std::string_view value : values) {
      RL_ASSIGN(SerializedTensor serialized, parseSerialized(value));
      RL_TRY(spend(serialized.tensor.values));
      result_.kind = serialized.kind;
      rows.push_back(std::move(serialized.tensor));
    }
    RL_ASSIGN(RaggedTensor tensor, stackTensors(rows, outerShape(rows.size())));
    if (const DType stored = tensor.values.dtype(); format_.dtype.value_or(stored) != stored)
      return fail("it is a serialized tensor of {}, not {}", kDTypeNames[stored], kDTypeNames[*format_.dtype]);
    if (!format_.shape.empty()) {
      if (tensor.isRagged()) return fail("a ragged tensor cannot be given another shape");
      RL_ASSIGN(tensor.values, tensor.values.reshaped(format_.shape));
    }
    return tensor;
  }

 private:
  static Shape outerShape(std::size_t count) { return count == 1 ? Shape() : Shape{static_cast<std::int64_t>(count)}; }

  /// Each value is within the limit, but a few bytes can stand for a lot, so their sum is bounded as well.
  Result<> spend(const Tensor& tensor) {
    spent_ += std::ssize(tensor.bytes()) + std::ssize(tensor.strings()) * std::int64_t{sizeof(std::string)};
    if (spent_ <= limits::kTensorBytes) return {};
    return fail({ErrorCode::PastLimit}, "its values take {} or more, and the limit is {}", countOf(spent_, "byte"),
                formatCount(limits::kTensorBytes));
  }

  TensorEncoding chooseEncoding() const {
    if (values_.empty()) return TensorEncoding::List;
    if (sniffTensorProto(values_[0])) return TensorEncoding::Serialized;
    if (format_.dtype == DType::String) return TensorEncoding::List;
    if (startsLikeZlib(values_[0]) && inflateValue(values_[0], Compression::Zlib, /*onlyStart=*/true))
      return TensorEncoding::Zlib;
    const bool asked = format_.dtype || (values_.size() == 1 && !format_.shape.empty());
    return !asked && std::ranges::all_of(values_, isPlainText) ? TensorEncoding::List : TensorEncoding::Raw;
  }

  void findShapeKeys(std::int64_t count, std::span<const std::int64_t> widths) {
    if (format_.shape.empty() && format_.shapeKeys.empty() && format_.rowLengthKeys.empty())
      format_.shapeKeys = siblingShapeKeys(place_, format_.key, count, widths);
  }

  Result<RaggedTensor> decodeList(const FeatureView& feature) {
    Tensor flat = feature.kind() == FeatureKind::Bytes ? Tensor(BytesValues(values_.begin(), values_.end()))
                                                       : Tensor::of(feature.values());
    if (format_.dtype && flat.size() == 0) flat = Tensor(*format_.dtype, "");
    RL_ASSIGN(flat, castTensor(flat, format_.dtype.value_or(flat.dtype())));
    if (feature.isNumeric()) findShapeKeys(flat.size(), std::array<std::int64_t, 1>{1});
    RL_ASSIGN(const Shape shape, format_.shape.empty() ? place_.integers(format_.shapeKeys) : format_.shape);
    RL_ASSIGN(flat, flat.reshaped(shape.empty() ? flat.shape() : shape));
    return RaggedTensor{std::move(flat)};
  }

  /// The shape that sibling features give one bytes value. In a sequence, TFDS lists those of all values in a row.
  Result<Shape> shapeOfValue(std::size_t index) const {
    RL_ASSIGN(Shape sizes, place_.integers(format_.shapeKeys));
    const std::size_t count = allValues_.value_or(values_.size());
    if (count < 2 || !format_.key.ends_with("/value") || sizes.size() % count != 0) return sizes;
    const auto own =
        std::span(sizes).subspan(place_.index.value_or(index) * sizes.size() / count, sizes.size() / count);
    return Shape(own.begin(), own.end());
  }

  Result<> settleElement(std::string_view bytes) {
    findShapeKeys(std::ssize(bytes), format_.dtype ? Shape{elementBytes(*format_.dtype)} : Shape{1, 2, 4, 8});
    if (format_.dtype) return {};
    RL_ASSIGN(const Shape shape, format_.shape.empty() ? shapeOfValue(0) : format_.shape);
    std::optional<std::int64_t> width;
    if (!shape.empty() && std::ranges::count(shape, kUnknownSize) == 0) {
      RL_ASSIGN(const std::int64_t count, countValues(shape, DType::UInt8));
      const std::int64_t size = std::ssize(bytes) * (format_.shape.empty() ? 1 : std::ssize(values_));
      width = count == 0 ? 1 : size / count;
      if (count * *width != size || *width > 8 || !std::has_single_bit(static_cast<std::uint64_t>(*width))) {
        return fail("the shape {} has {}, and {} are not 1, 2, 4 or 8 for each", formatShape(shape),
                    countOf(count, "value"), countOf(size, "byte"));
      }
    }
    const ElementGuess guess = guessElement(bytes, width);
    format_.dtype = guess.dtype;
    if (format_.order == ByteOrder::Little) format_.order = guess.order;
    format_.guessed = true;
    return {};
  }

  Result<Tensor> shapedBytes(const Tensor& flat, const Shape& shape) const {
    auto tensor = flat.reshaped(shape.empty() ? flat.shape() : shape);
    if (tensor || !countValues(shape, flat.dtype())) return tensor;
    return fail("{} of {} takes {}, but there are {}", formatShape(shape), kDTypeNames[flat.dtype()],
                countOf(*countValues(shape, flat.dtype()) * elementBytes(flat.dtype()), "byte"),
                formatCount(flat.bytes().size()));
  }

  Result<RaggedTensor> decodeBytes() {
    std::vector<Tensor> parts;
    for (std::string_view bytes : values_) {
      std::string inflated;
      if (format_.encoding == TensorEncoding::Zlib) {
        RL_ASSIGN(inflated, inflateValue(bytes, Compression::Zlib));
        bytes = inflated;
      }
      if (parts.empty()) RL_TRY(settleElement(bytes));
      RL_ASSIGN(parts.emplace_back(), decodeRaw(bytes, *format_.dtype, format_.order));
      RL_TRY(spend(parts.back()));
    }
    if (parts.empty()) parts.emplace_back(format_.dtype.value_or(DType::UInt8), "");
    if (!format_.shape.empty()) {
      RL_ASSIGN(Tensor whole, shapedBytes(parts.size() == 1 ? parts[0] : concatenateValues(parts), format_.shape));
      return RaggedTensor{std::move(whole)};
    }
    std::vector<RaggedTensor> rows;
    for (const Tensor& part : parts) {
      RL_ASSIGN(const Shape shape, shapeOfValue(rows.size()));
      RL_ASSIGN(Tensor shaped, shapedBytes(part, shape));
      rows.push_back({std::move(shaped)});
    }
    return stackTensors(rows, outerShape(rows.size()));
  }

  Result<RaggedTensor> dividedIntoRows(RaggedTensor tensor) const {
    if (format_.rowLengthKeys.empty()) return tensor;
    std::vector<RowSplits> outer;
    for (const std::string& key : format_.rowLengthKeys) {
      RL_ASSIGN(const auto lengths, place_.integers({key}));
      RowSplits& splits = outer.emplace_back(1, 0);
      for (const std::int64_t length : lengths) {
        if (length < 0 || length > limits::kTensorBytes) return fail("{} is not the length of a row", length);
        splits.push_back(splits.back() + length);
      }
    }
    tensor.splits.insert(tensor.splits.begin(), outer.begin(), outer.end());
    RL_TRY(tensor.validate());
    return tensor;
  }

  TensorPlace place_;
  FeatureTensor& result_;
  TensorFormat& format_;
  std::vector<std::string_view> values_;
  std::optional<std::size_t> allValues_;  // how many there are, if just one is read
  std::int64_t spent_ = 0;
};

Result<RaggedTensor> decodeSteps(const Example& example, Example::Steps steps, FeatureTensor& result) {
  const Shape whole = std::exchange(result.format.shape, {});
  std::vector<RaggedTensor> rows;
  std::int64_t bytes = 0;
  for (const FeatureView& step : steps) {
    RL_ASSIGN(RaggedTensor row, FeatureDecoder({example, rows.size()}, result).decode(step));
    rows.push_back(std::move(row));
    bytes += std::ssize(rows.back().values.bytes());
    RL_TRY(countValues({bytes}, DType::UInt8));
  }
  RL_ASSIGN(RaggedTensor tensor, stackTensors(rows, {std::ssize(rows)}));
  result.format.shape = whole;
  if (whole.empty()) return tensor;
  RL_ASSIGN(Tensor reshaped, tensor.values.reshaped(whole));
  return RaggedTensor{std::move(reshaped)};
}

Result<RaggedTensor> decodeAt(const TensorPlace& place, FeatureTensor& result) {
  const std::string& key = result.format.key;
  const auto steps = place.example.findList(key);
  if (steps && place.step && *place.step >= steps->size())
    return fail("it has {}, so none has the index {}", countOf(steps->size(), "step"), *place.step);
  if (const FeatureView* feature = place.find(key)) return FeatureDecoder(place, result).decode(*feature);
  if (steps) return decodeSteps(place.example, *steps, result);
  std::vector<std::string> keys;
  for (const auto& each : place.example.features()) keys.emplace_back(each.key);
  for (const auto& each : place.example.lists()) keys.emplace_back(each.key);
  return fail("the record has no such feature{}", suggestion(key, keys));
}

}  // namespace

bool FeatureTensor::isShapeless() const {
  return format.shape.empty() && format.shapeKeys.empty() && tensor.shape().size() == 1;
}

Result<FeatureTensor> readTensor(const TensorPlace& place, TensorFormat format) {
  FeatureTensor result{.format = std::move(format)};
  if (result.format.key.empty() && place.example.kind() == PayloadKind::Other) {
    result.format.encoding = TensorEncoding::Serialized;
    RL_ASSIGN(result.tensor, FeatureDecoder(place, result).decodeSerialized({place.example.payload()}));
    return result;
  }
  auto tensor = decodeAt(place, result);
  if (!tensor) return failIn(fmt::format("\"{}\"", printable(result.format.key)), tensor.error());
  result.tensor = std::move(*tensor);
  return result;
}

std::optional<std::string> summarizeSerialized(std::string_view bytes) {
  constexpr std::size_t kLargestRead = 64 << 10;
  constexpr std::int64_t kMostListed = 8;
  const auto header = sniffTensorProto(bytes);
  if (!header) return std::nullopt;
  const bool small = header->dtype ? countValues(header->shape, *header->dtype).value_or(kMostListed + 1) <= kMostListed
                                   : bytes.size() <= kLargestRead;
  const auto parsed = small ? parseSerialized(bytes) : Result<SerializedTensor>(cancelled());
  if (!parsed && !header->dtype && header->shape.empty()) return "variant";
  if (!parsed)
    return fmt::format("{} {}", header->dtype ? kDTypeNames[*header->dtype] : "variant", formatShape(header->shape));
  const RaggedTensor& tensor = parsed->tensor;
  const std::string_view dtype = kDTypeNames[tensor.values.dtype()];
  if (parsed->kind == SerializedKind::Sparse) return fmt::format("sparse {} {}", dtype, formatShape(tensor.shape()));
  return fmt::format("{} {}", tensor.isRagged() ? "ragged" : dtype, nestedToText(tensor, kMostListed, 80));
}

}  // namespace rl
