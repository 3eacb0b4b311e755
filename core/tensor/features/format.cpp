#include "core/tensor/features/format.h"

#include <nlohmann/json.hpp>

namespace rl {

Json tensorFormatToJson(const TensorFormat& format) {
  Json json = {{"key", bytesToJson(format.key, /*withBase64=*/true)}};
  if (format.encoding != TensorEncoding::Auto) json["encoding"] = kTensorEncodingNames[format.encoding];
  if (format.dtype) json["dtype"] = kDTypeNames[*format.dtype];
  if (format.order != ByteOrder::Little) json["byte_order"] = kByteOrderNames[format.order];
  if (!format.shape.empty()) json["shape"] = format.shape;
  for (const std::string& key : format.shapeKeys) json["shape_keys"].push_back(bytesToJson(key, /*withBase64=*/true));
  for (const std::string& key : format.rowLengthKeys)
    json["row_length_keys"].push_back(bytesToJson(key, /*withBase64=*/true));
  if (format.channelsFirst) json["channels_first"] = true;
  if (format.guessed) json["guessed"] = true;
  return json;
}

Result<TensorFormat> tensorFormatFromJson(const Json& json) {
  JsonFields fields(json);
  TensorFormat format{fields.requiredBytes("key")};
  format.encoding = fields.choice("encoding", kTensorEncodingNames).value_or(TensorEncoding::Auto);
  format.dtype = fields.choice("dtype", kDTypeNames);
  format.order = fields.choice("byte_order", kByteOrderNames).value_or(ByteOrder::Little);
  for (const Json* size : fields.elements("shape")) {
    format.shape.push_back(fields.take("shape", intFromJson(*size)).value_or(0));
    if (format.shape.back() < kUnknownSize) fields.reject("\"shape\": sizes cannot be below -1");
  }
  format.shapeKeys = fields.strings("shape_keys");
  format.rowLengthKeys = fields.strings("row_length_keys");
  format.channelsFirst = fields.boolean("channels_first").value_or(false);
  format.guessed = fields.boolean("guessed").value_or(false);
  RL_TRY(fields.finish());
  return format;
}

}  // namespace rl
