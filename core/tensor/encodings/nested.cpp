#include "core/tensor/encodings/nested.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "core/tensor/element.h"

namespace rl {
namespace {

/// A tensor as a tree, whose nodes are numbered from 0 at each depth. Those at the greatest depth are its values.
class NestedTree {
 public:
  explicit NestedTree(const RaggedTensor& tensor) : tensor_(tensor), shape_(tensor.shape()) {}

  Json toJson(std::size_t depth, std::int64_t node, bool withBase64) const {
    if (depth == shape_.size()) return elementToJson(tensor_.values, node, withBase64);
    Json list = Json::array();
    const auto [first, end] = childrenOf(depth, node);
    for (std::int64_t child = first; child < end; ++child) list.push_back(toJson(depth + 1, child, withBase64));
    return list;
  }

  void appendText(std::string& out, std::size_t depth, std::int64_t node, std::int64_t mostItems,
                  std::size_t mostBytes) const {
    if (depth == shape_.size()) {
      out += elementToText(tensor_.values, node);
      return;
    }
    out += '[';
    const auto [first, end] = childrenOf(depth, node);
    for (std::int64_t child = first; child < end; ++child) {
      if (child > first) out += ", ";
      if (child - first >= mostItems || out.size() >= mostBytes) {
        out += "…";
        break;
      }
      appendText(out, depth + 1, child, mostItems, mostBytes);
    }
    out += ']';
  }

 private:
  std::pair<std::int64_t, std::int64_t> childrenOf(std::size_t depth, std::int64_t node) const {
    if (shape_[depth] != kUnknownSize) return {node * shape_[depth], (node + 1) * shape_[depth]};
    return {tensor_.splits[depth - 1][node], tensor_.splits[depth - 1][node + 1]};
  }

  const RaggedTensor& tensor_;
  Shape shape_;
};

Json realToJson(DType dtype, const char* element) {
  double number = 0;
  readElements(dtype, element, 1, {&number, 1});
  return dtype == DType::Float64 && std::isfinite(number) ? Json(number) : floatToJson(static_cast<float>(number));
}

}  // namespace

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

Json flatToJson(const Tensor& tensor, bool withBase64) {
  Json list = Json::array();
  for (std::int64_t i = 0; i < tensor.size(); ++i) list.push_back(elementToJson(tensor, i, withBase64));
  return list;
}

Json nestedToJson(const RaggedTensor& tensor, bool withBase64) {
  return NestedTree(tensor).toJson(0, 0, withBase64);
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
  NestedTree(tensor).appendText(text, 0, 0, mostItems, mostBytes);
  return text;
}

}  // namespace rl
