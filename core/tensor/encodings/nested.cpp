#include "core/tensor/encodings/nested.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "core/tensor/element.h"

namespace rl {
namespace {

Json realToJson(DType dtype, const char* element) {
  const double number = readElement(dtype, element);
  return dtype == DType::Float64 && std::isfinite(number) ? Json(number) : floatToJson(static_cast<float>(number));
}

Json elementToJson(const Tensor& tensor, std::int64_t index, bool withBase64) {
  const DType dtype = tensor.dtype();
  const std::string_view element = tensor.element(index);
  if (dtype == DType::String) return bytesToJson(element, withBase64);
  if (dtype == DType::Bool) return element[0] != 0;
  if (isSignedInteger(dtype)) return static_cast<std::int64_t>(elementBits(dtype, element));
  if (isInteger(dtype)) return elementBits(dtype, element);
  if (!isComplex(dtype)) return realToJson(dtype, element.data());
  return Json::array(
      {realToJson(partOf(dtype), element.data()), realToJson(partOf(dtype), element.data() + element.size() / 2)});
}

Json nodeToJson(const RaggedTensor& tensor, std::size_t depth, std::int64_t node, bool withBase64) {
  if (depth == tensor.rank()) return elementToJson(tensor.values, node, withBase64);
  Json list = Json::array();
  const auto [first, end] = tensor.childrenOf(depth, node);
  for (std::int64_t child = first; child < end; ++child)
    list.push_back(nodeToJson(tensor, depth + 1, child, withBase64));
  return list;
}

void appendNodeText(std::string& out, const RaggedTensor& tensor, std::size_t depth, std::int64_t node,
                    std::int64_t mostItems, std::size_t mostBytes) {
  if (depth == tensor.rank()) {
    out += elementToText(tensor.values, node);
    return;
  }
  out += '[';
  const auto [first, end] = tensor.childrenOf(depth, node);
  for (std::int64_t child = first; child < end; ++child) {
    if (child > first) out += ", ";
    if (child - first >= mostItems || out.size() >= mostBytes) {
      out += "…";
      break;
    }
    appendNodeText(out, tensor, depth + 1, child, mostItems, mostBytes);
  }
  out += ']';
}

}  // namespace

Json nestedToJson(const RaggedTensor& tensor, bool withBase64) {
  return nodeToJson(tensor, 0, 0, withBase64);
}

std::string elementToText(const Tensor& tensor, std::int64_t index) {
  constexpr std::size_t kLongestString = 60;
  const std::string_view element = tensor.element(index);
  if (tensor.dtype() != DType::String) return formatElement(tensor.dtype(), element);
  if (element.size() > kLongestString && !isPlainText(element)) return fmt::format("<{}>", formatBytes(element.size()));
  return fmt::format("\"{}\"", printable(element, kLongestString));
}

std::string nestedToText(const RaggedTensor& tensor, std::int64_t mostItems, std::size_t mostBytes) {
  std::string text;
  appendNodeText(text, tensor, 0, 0, mostItems, mostBytes);
  return text;
}

}  // namespace rl
