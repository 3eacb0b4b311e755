#include "core/vision/model/safetensors.h"

#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/base/limits.h"

namespace rl::vision {
namespace {

template <typename Number>
Result<Matrix> toFloats(std::string_view bytes, Index rows, Index columns) {
  if (bytes.size() != static_cast<std::size_t>(rows * columns) * sizeof(Number))
    return fail("it does not have the {} × {} values that config.json calls for", rows, columns);
  MatrixOf<Number> stored(rows, columns);
  std::memcpy(static_cast<void*>(stored.data()), bytes.data(), bytes.size());
  Matrix values = stored.template cast<float>();
  if (!values.allFinite()) return fail("some of its values are not finite");
  if (rows > 1 && values.isZero(0))
    return fail({ErrorCode::Damaged}, "all its values are zero, as after a download that was cut short");
  return values;
}

}  // namespace

Result<SafeTensors> SafeTensors::parse(std::string_view bytes) {
  std::uint64_t headerSize = 0;
  if (bytes.size() <= sizeof(headerSize)) return fail({ErrorCode::Damaged}, "it is cut short");
  std::memcpy(&headerSize, bytes.data(), sizeof(headerSize));
  bytes.remove_prefix(sizeof(headerSize));
  if (headerSize > limits::kSidecarBytes || !bytes.starts_with('{')) return fail("it is not a safetensors file");
  if (headerSize > bytes.size()) return fail({ErrorCode::Damaged}, "it is cut short");
  RL_ASSIGN(const Json header, parseJson(bytes.substr(0, headerSize)));
  bytes.remove_prefix(headerSize);

  SafeTensors tensors;
  for (const auto& [name, entry] : header.items()) {
    JsonFields fields(entry);
    const std::vector<const Json*> offsets = fields.elements("data_offsets");
    if (offsets.size() != 2) continue;
    RL_ASSIGN(const std::int64_t first, intFromJson(*offsets[0]));
    RL_ASSIGN(const std::int64_t end, intFromJson(*offsets[1]));
    if (first < 0 || first > end || end > std::ssize(bytes)) return fail({ErrorCode::Damaged}, "it is cut short");
    tensors.entries_[name] = {fields.requiredBytes("dtype"), bytes.substr(first, end - first)};
  }
  return tensors;
}

Result<Matrix> SafeTensors::read(const std::string& name, Index rows, Index columns) const {
  const auto found = entries_.find(name);
  if (found == entries_.end())
    return fail("it has no tensor {}, so it is not the DINOv2 that config.json describes", name);
  const auto& [type, bytes] = found->second;
  Result<Matrix> values = type == "F32"    ? toFloats<float>(bytes, rows, columns)
                          : type == "F16"  ? toFloats<Eigen::half>(bytes, rows, columns)
                          : type == "BF16" ? toFloats<Eigen::bfloat16>(bytes, rows, columns)
                                           : fail("its type {} is not supported", printable(type));
  if (!values) return failIn(name, values.error());
  return values;
}

}  // namespace rl::vision
