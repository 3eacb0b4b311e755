#include "core/tensor/encodings/tensor_proto.h"

#include <algorithm>

#include "core/example/wire.h"
#include "core/tensor/element.h"

namespace rl {
namespace {

constexpr std::uint32_t kDTypeField = 1;
constexpr std::uint32_t kShapeField = 2;
constexpr std::uint32_t kVersionField = 3;
constexpr std::uint32_t kContentField = 4;
constexpr std::uint32_t kVariantField = 15;
constexpr std::uint32_t kLastValueField = 18;
constexpr std::uint64_t kVariantCode = 21;

// In the order of DType: its number in TensorFlow's DataType enum, and the field that holds its values.
constexpr std::array<std::uint64_t, 16> kDTypeCodes{10, 6, 4, 5, 17, 3, 22, 9, 23, 19, 14, 1, 2, 8, 18, 7};
constexpr std::array<std::uint32_t, 16> kValueFields{11, 7, 7, 7, 7, 7, 16, 10, 17, 13, 13, 5, 6, 9, 12, 8};

std::uint32_t valueFieldOf(DType dtype) {
  return kValueFields[static_cast<std::size_t>(dtype)];
}

bool hasFixedWidth(DType dtype) {
  return partOf(dtype) == DType::Float32 || partOf(dtype) == DType::Float64;
}

/// The top level of a TensorProto, but for its typed fields.
struct ProtoOutline {
  std::uint64_t code = 0;
  Shape shape;
  std::string_view content;
  bool hasShape = false;
  bool hasValues = false;
  bool foreign = false;  // it has fields that a TensorProto has not

  std::optional<DType> dtype() const {
    const auto* found = std::ranges::find(kDTypeCodes, code);
    return found == kDTypeCodes.end() ? std::nullopt : std::optional(static_cast<DType>(found - kDTypeCodes.begin()));
  }
};

bool readProtoShape(std::string_view message, ProtoOutline& outline) {
  WireReader reader(message);
  for (WireField dim; outline.shape.size() <= limits::kTensorRank && reader.next(dim);) {
    outline.foreign |= !dim.isMessage(2) && !(dim.number == 3 && dim.type == WireType::Varint);
    if (!dim.isMessage(2)) continue;
    std::int64_t& size = outline.shape.emplace_back();
    WireReader inner(dim.bytes);
    for (WireField field; inner.next(field);) {
      const bool isSize = field.number == 1 && field.type == WireType::Varint;
      if (isSize) size = static_cast<std::int64_t>(field.scalar);
      outline.foreign |= !isSize && !field.isMessage(2);
    }
    if (inner.failed()) return false;
  }
  return !reader.failed();
}

Result<ProtoOutline> readOutline(std::string_view bytes) {
  ProtoOutline outline;
  WireReader reader(bytes);
  bool wellFormed = true;
  for (WireField field; wellFormed && reader.next(field);) {
    const bool isNumber = field.type == WireType::Varint;
    if (field.number == kDTypeField && isNumber) {
      outline.code = field.scalar;
    } else if (field.isMessage(kShapeField)) {
      outline.hasShape = true;
      wellFormed = readProtoShape(field.bytes, outline);
    } else if (field.isMessage(kContentField) || (field.number > kContentField && field.number <= kLastValueField)) {
      outline.hasValues = true;
      if (field.number == kContentField) outline.content = field.bytes;
    } else {
      outline.foreign |= field.number != kVersionField || !isNumber;
    }
  }
  if (!wellFormed || reader.failed() || outline.code == 0) return fail("the bytes are not a serialized tensor");
  return outline;
}

/// Strings and variants lie in tensor_content as all of their lengths, then all of their bytes.
Result<std::vector<std::string_view>> splitContent(std::string_view content, std::int64_t count) {
  std::vector<std::uint64_t> lengths;
  std::uint64_t total = 0;
  WireReader reader(content);
  for (std::uint64_t length = 0; std::ssize(lengths) < count && reader.nextVarint(length);) {
    lengths.push_back(length);
    total += std::min<std::uint64_t>(length, limits::kTensorBytes);
  }
  std::size_t at = 0;
  for (std::size_t ended = 0; ended < lengths.size(); ++at) ended += (content[at] & 0x80) == 0 ? 1 : 0;
  if (std::ssize(lengths) < count || at + total != content.size())
    return fail("the tensor's {} do not divide into {}", countOf(content.size(), "byte"), countOf(count, "element"));
  std::vector<std::string_view> elements;
  for (const std::uint64_t length : lengths) elements.push_back(content.substr(std::exchange(at, at + length), length));
  return elements;
}

template <typename Text>
std::string joinContent(const std::vector<Text>& elements) {
  std::string content;
  for (const Text& element : elements) appendVarint(content, element.size());
  for (const Text& element : elements) content += element;
  return content;
}

std::vector<std::string_view> messagesIn(std::string_view bytes, std::uint32_t number) {
  std::vector<std::string_view> messages;
  WireReader reader(bytes);
  for (WireField field; reader.next(field);) {
    if (field.isMessage(number)) messages.push_back(field.bytes);
  }
  return messages;
}

Result<Tensor> readProtoStrings(std::string_view bytes, const ProtoOutline& outline, std::int64_t count) {
  std::vector<std::string_view> strings = messagesIn(bytes, valueFieldOf(DType::String));
  if (!outline.content.empty() && count > 0) {
    RL_ASSIGN(strings, splitContent(outline.content, count));
  }
  if (const std::int64_t missing = count - std::ssize(strings); missing > limits::kRepeatedStrings) {
    return fail("it repeats its last string {} times, and the limit is {}", formatCount(missing),
                formatCount(limits::kRepeatedStrings));
  }
  const std::string_view last = strings.empty() ? "" : strings.back();
  if (const std::int64_t repeated = (count - std::ssize(strings)) * std::ssize(last); repeated > limits::kTensorBytes) {
    return fail("its repeated string takes {}, and the limit is {}", countOf(repeated, "byte"),
                formatCount(limits::kTensorBytes));
  }
  strings.resize(count, last);
  return Tensor(BytesValues(strings.begin(), strings.end()));
}

/// The elements in a typed field, packed or not. Integers that are too large wrap.
Result<std::string> readTypedField(std::string_view bytes, DType dtype) {
  std::string elements;
  const std::int64_t each = elementBytes(partOf(dtype));
  const auto add = [&](std::uint64_t bits) {
    if (dtype == DType::Bool) bits = bits != 0 ? 1 : 0;
    elements.append(reinterpret_cast<const char*>(&bits), each);
  };
  const WireType single = !hasFixedWidth(dtype) ? WireType::Varint : each == 4 ? WireType::Fixed32 : WireType::Fixed64;
  WireReader reader(bytes);
  for (WireField field; reader.next(field);) {
    if (field.number != valueFieldOf(dtype)) continue;
    if (field.type == single) add(field.scalar);
    if (field.type != WireType::Bytes) continue;
    WireReader run(hasFixedWidth(dtype) ? "" : field.bytes);
    for (std::uint64_t bits = 0; run.nextVarint(bits);) add(bits);
    if (hasFixedWidth(dtype)) elements += field.bytes;
    if (run.failed() || std::ssize(elements) % each != 0) return fail("the tensor's list of values is cut short");
  }
  return elements;
}

Result<Tensor> readProtoNumbers(std::string_view bytes, const ProtoOutline& outline, DType dtype, std::int64_t count) {
  const std::int64_t each = elementBytes(dtype);
  if (outline.content.empty() || count == 0) {
    RL_ASSIGN(std::string elements, readTypedField(bytes, dtype));
    elements.resize(std::min(std::ssize(elements) / each, count) * each);
    if (elements.empty() && count > 0) elements.assign(each, '\0');
    // The last value stands for the rest, which can be billions, so its run is doubled.
    const std::int64_t run = std::ssize(elements) - each;
    elements.reserve(count * each);
    for (std::int64_t size = std::ssize(elements); size < count * each; size = std::ssize(elements))
      elements.append(elements, run, std::min(size - run, count * each - size));
    return Tensor(dtype, std::move(elements));
  }
  if (std::ssize(outline.content) != count * each) {
    return fail("{} of {} takes {}, but there are {}", formatShape(outline.shape), kDTypeNames[dtype],
                countOf(count * each, "byte"), formatCount(outline.content.size()));
  }
  if (dtype == DType::Bool && std::ranges::any_of(outline.content, [](char value) { return (value & ~1) != 0; }))
    return fail("the tensor holds a bool that is neither 0 nor 1");
  return Tensor(dtype, std::string(outline.content));
}

std::string protoHeader(std::uint64_t code, const Shape& shape) {
  std::string dims;
  for (const std::int64_t size : shape) {
    std::string dim;
    if (size != 0) appendVarint(dim.assign(1, '\x08'), static_cast<std::uint64_t>(size));
    appendField(dims, 2, dim);
  }
  std::string out(1, '\x08');
  appendVarint(out, code);
  appendField(out, kShapeField, dims);
  return out;
}

void appendProtoValues(std::string& out, const Tensor& tensor, ProtoForm form) {
  const DType dtype = tensor.dtype();
  const std::uint32_t field = form == ProtoForm::Content ? kContentField : valueFieldOf(dtype);
  if (tensor.size() == 0) return;
  if (dtype == DType::String) {
    if (form == ProtoForm::Content) return appendField(out, field, joinContent(tensor.strings()));
    for (const std::string& text : tensor.strings()) appendField(out, field, text);
    return;
  }
  if (form == ProtoForm::Content || hasFixedWidth(dtype)) return appendField(out, field, tensor.bytes());
  std::string run;
  for (std::int64_t i = 0; i < tensor.size(); ++i) appendVarint(run, elementBits(dtype, tensor.element(i)));
  appendField(out, field, run);
}

}  // namespace

std::optional<TensorHeader> sniffTensorProto(std::string_view bytes) {
  if (bytes.size() < 4 || bytes[0] != '\x08' || bytes[2] != '\x12') return std::nullopt;
  auto outline = readOutline(bytes);
  if (!outline || outline->foreign || !outline->hasShape || (!outline->dtype() && outline->code != kVariantCode))
    return std::nullopt;
  if (!outline->hasValues && std::ranges::count(outline->shape, 0) == 0) return std::nullopt;
  return TensorHeader{outline->dtype(), std::move(outline->shape)};
}

Result<Tensor> parseTensorProto(std::string_view bytes) {
  RL_ASSIGN(const ProtoOutline outline, readOutline(bytes));
  const auto dtype = outline.dtype();
  if (!dtype) return fail("tensors of TensorFlow's dtype {} cannot be read", outline.code);
  RL_ASSIGN(const std::int64_t count, countValues(outline.shape, *dtype));
  RL_ASSIGN(const Tensor flat, dtype == DType::String ? readProtoStrings(bytes, outline, count)
                                                      : readProtoNumbers(bytes, outline, *dtype, count));
  return flat.reshaped(outline.shape);
}

std::string serializeTensor(const Tensor& tensor, ProtoForm form) {
  std::string out = protoHeader(kDTypeCodes[static_cast<std::size_t>(tensor.dtype())], tensor.shape());
  appendProtoValues(out, tensor, tensor.dtype() == DType::String ? ProtoForm::Typed : form);
  return out;
}

Result<std::string> withProtoValues(std::string_view bytes, const Tensor& values) {
  RL_ASSIGN(const ProtoOutline outline, readOutline(bytes));
  std::string out;
  WireReader reader(bytes);
  for (WireField field; reader.next(field);) {
    if (field.number != kContentField && field.number != valueFieldOf(values.dtype())) out += field.whole;
  }
  appendProtoValues(out, values, outline.content.empty() ? ProtoForm::Typed : ProtoForm::Content);
  return out;
}

Result<std::optional<VariantElements>> readVariantElements(std::string_view bytes) {
  RL_ASSIGN(const ProtoOutline outline, readOutline(bytes));
  if (outline.code != kVariantCode) return std::nullopt;
  RL_ASSIGN(const std::int64_t count, countValues(outline.shape, DType::String));
  VariantElements variant{outline.shape, messagesIn(bytes, kVariantField)};
  if (!outline.content.empty()) {
    RL_ASSIGN(variant.elements, splitContent(outline.content, count));
  }
  if (std::ssize(variant.elements) < count) {
    return fail("the variant's shape takes {}, but there are {}", countOf(count, "element"), variant.elements.size());
  }
  variant.elements.resize(count);
  return variant;
}

std::string serializeVariant(const VariantElements& variant) {
  std::string out = protoHeader(kVariantCode, variant.shape);
  if (!variant.elements.empty()) appendField(out, kContentField, joinContent(variant.elements));
  return out;
}

}  // namespace rl
