#include "core/spec/parsed_tensor.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/tensor/encodings/nested.h"

namespace rl {
namespace {

using ItemRanges = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// The values of the chosen items, each of which is `width` values wide.
Tensor copyItems(const ValueViews& values, const ItemRanges& items, std::int64_t width) {
  return std::visit(
      [&]<typename List>(const List& list) {
        std::conditional_t<std::is_same_v<typename List::value_type, std::string_view>, BytesValues, List> copied;
        for (const auto& [first, end] : items)
          copied.insert(copied.end(), list.begin() + first * width, list.begin() + end * width);
        return Tensor::of(std::move(copied));
      },
      values);
}

Tensor copyValues(const ValueViews& values) {
  return copyItems(values, {{0, countOfViews(values)}}, 1);
}

std::int64_t itemsAtDepth(const ParsedTensor& tensor, std::size_t depth) {
  return depth < tensor.levels.size() ? std::max<std::int64_t>(tensor.levels[depth].rows(), 0) : tensor.shape[0];
}

/// Some outer rows of a dense or ragged tensor that is no scalar. Unsound splits are read as Python's slices read them,
/// which is what TensorFlow's to_list() shows, so that rows can overlap.
Result<RaggedTensor> copyRows(const ParsedTensor& tensor, std::int64_t firstRow, std::int64_t endRow) {
  RaggedTensor copy;
  ItemRanges items{{firstRow, endRow}};
  for (std::size_t depth = 0; depth < tensor.levels.size(); ++depth) {
    const std::int64_t count = itemsAtDepth(tensor, depth + 1);
    const auto bound = [&](std::int64_t row) {
      const std::int64_t split = tensor.levels[depth].splits[static_cast<std::size_t>(row)];
      return std::clamp<std::int64_t>(split < 0 ? split + count : split, 0, count);
    };
    RowSplits& splits = copy.splits.emplace_back(1, 0);
    ItemRanges inner;
    for (const auto& [first, end] : items) {
      for (std::int64_t row = first; row < end; ++row) {
        inner.emplace_back(bound(row), std::max(bound(row), bound(row + 1)));
        splits.push_back(splits.back() + inner.back().second - inner.back().first);
      }
    }
    if (splits.back() > count) {
      const std::int64_t weight = depth + 1 == tensor.levels.size() ? countOfViews(tensor.values) / count : 1;
      RL_TRY(checkMadeValues(productOfSizes(std::array{splits.back() - count, weight}), "its overlapping rows"));
    }
    items = std::move(inner);
  }
  Shape shape = tensor.shape;
  shape[0] = copy.splits.empty() ? endRow - firstRow : copy.splits.back().back();
  const std::int64_t width = productOfSizes(std::span(shape).subspan(1)).value_or(0);
  RL_ASSIGN(copy.values, copyItems(tensor.values, items, width).reshaped(shape));
  return copy;
}

}  // namespace

ValueViews noValueViews(FeatureKind kind) {
  if (kind == FeatureKind::Float) return FloatValues();
  return kind == FeatureKind::Int64 ? ValueViews(IntValues()) : ValueViews();
}

std::int64_t countOfViews(const ValueViews& values) {
  return std::visit([](const auto& list) { return std::ssize(list); }, values);
}

IntValues ParsedTensor::fullShape() const {
  if (levels.empty()) return shape;
  IntValues full{levels.front().rows()};
  for (const RowLevel& level : levels) full.push_back(level.uniformLength > 0 ? level.uniformLength : -1);
  full.insert(full.end(), shape.begin() + 1, shape.end());
  return full;
}

std::optional<std::string> ParsedTensor::malformation() const {
  for (std::size_t i = levels.size(); i-- > 0;) {
    const IntValues& splits = levels[i].splits;
    const std::int64_t items = i + 1 < levels.size() ? levels[i + 1].rows() : shape[0];
    if (splits.empty()) return "its row splits are empty";
    if (splits.front() != 0) return fmt::format("its first row starts at {} and not at 0", splits.front());
    if (!std::ranges::is_sorted(splits)) return "one of its rows has a negative length";
    if (splits.back() != items) return fmt::format("its rows take {} items, but there are {}", splits.back(), items);
  }
  return std::nullopt;
}

Result<> checkMadeValues(std::optional<std::int64_t> count, std::string_view what) {
  if (count && *count <= limits::kSpecMadeValues) return {};
  return fail({ErrorCode::PastLimit}, "{} would take {} values; the limit is {}", what,
              count ? formatCount(static_cast<std::uint64_t>(*count)) : "more than 2^63",
              formatCount(limits::kSpecMadeValues));
}

Result<ParsedTensor> denseForm(const ParsedTensor& sparse) {
  const std::optional<std::int64_t> size = productOfSizes(sparse.shape);
  if (size != countOfViews(sparse.values)) RL_TRY(checkMadeValues(size, "the dense form " + formatList(sparse.shape)));
  const std::size_t rank = sparse.shape.size();
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < sparse.indices.size(); at += rank) {
    const std::span index(&sparse.indices[at], rank);
    const auto wrong = [&](std::string_view how) { return fail("the index [{}] is {}", fmt::join(index, ", "), how); };
    std::size_t place = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      if (index[axis] < 0 || index[axis] >= sparse.shape[axis]) return wrong("outside " + formatList(sparse.shape));
      place = place * static_cast<std::size_t>(sparse.shape[axis]) + static_cast<std::size_t>(index[axis]);
    }
    if (!places.empty() && place <= places.back()) return wrong(place == places.back() ? "repeated" : "out of order");
    places.push_back(place);
  }
  ParsedTensor dense{.shape = sparse.shape};
  std::visit(
      [&]<typename List>(const List& values) {
        List& all = dense.values.emplace<List>(static_cast<std::size_t>(*size));
        for (std::size_t i = 0; i < places.size(); ++i) all[places[i]] = values[i];
      },
      sparse.values);
  return dense;
}

Result<Json> parsedToJson(const ParsedTensor& tensor, bool withBase64) {
  const std::int64_t numbers = countOfViews(tensor.values) + std::ssize(tensor.indices);
  if (numbers > limits::kJsonValues) {
    return fail({ErrorCode::PastLimit}, "its {} values and indices pass the limit of {} for JSON",
                formatCount(static_cast<std::uint64_t>(numbers)), formatCount(limits::kJsonValues));
  }
  Json json;
  if (tensor.form == ParsedTensor::Form::Ragged) {
    RL_ASSIGN(const RaggedTensor rows, copyRows(tensor, 0, itemsAtDepth(tensor, 0)));
    json["values"] = nestedToJson(rows, withBase64);
    return json;
  }
  if (tensor.form == ParsedTensor::Form::Dense) {
    json["shape"] = tensor.shape;
  } else {
    json = {{"indices", Json::array()}, {"values", nullptr}, {"dense_shape", tensor.shape}};
    Json& indices = json["indices"];
    for (auto row = tensor.indices.begin(); row != tensor.indices.end(); row += std::ssize(tensor.shape))
      indices.push_back(IntValues(row, row + std::ssize(tensor.shape)));
  }
  json["values"] = nestedToJson({copyValues(tensor.values)}, withBase64);
  return json;
}

Result<std::string> parsedToText(const ParsedTensor& tensor) {
  constexpr std::int64_t kMostRows = 40;
  constexpr std::int64_t kMostItems = 64;
  constexpr std::size_t kMostBytes = 800;
  if (tensor.levels.empty() && tensor.shape.empty()) return elementToText(copyValues(tensor.values), 0);
  const std::int64_t rows = itemsAtDepth(tensor, 0);
  if (tensor.levels.empty() && tensor.shape.size() == 1) {
    RL_ASSIGN(const RaggedTensor start, copyRows(tensor, 0, std::min(rows, kMostItems + 1)));
    return nestedToText(start, kMostItems, kMostBytes);
  }
  std::vector<std::string> lines;
  for (std::int64_t row = 0; row < std::min(rows, kMostRows); ++row) {
    RL_ASSIGN(const RaggedTensor one, copyRows(tensor, row, row + 1));
    const std::string text = nestedToText(one, kMostItems, kMostBytes);
    lines.push_back(text.substr(1, text.size() - 2));
  }
  if (rows > kMostRows) lines.emplace_back("…");
  return fmt::format("[{}]", join(lines, ",\n "));
}

}  // namespace rl
