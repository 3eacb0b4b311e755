#include "core/example/wire.h"

#include <google/protobuf/wire_format_lite.h>

namespace rl {

namespace {

using google::protobuf::io::CodedInputStream;

bool readFieldValue(CodedInputStream& stream, std::uint32_t tag, std::string_view message, WireField& field) {
  switch (field.type) {
    case WireType::Varint: return stream.ReadVarint64(&field.scalar);
    case WireType::Fixed64: return stream.ReadLittleEndian64(&field.scalar);
    case WireType::Fixed32: {
      std::uint32_t bits = 0;
      const bool read = stream.ReadLittleEndian32(&bits);
      field.scalar = bits;
      return read;
    }
    case WireType::Bytes: {
      int size = 0;
      if (!stream.ReadVarintSizeAsInt(&size)) return false;
      field.bytes = message.substr(static_cast<std::size_t>(stream.CurrentPosition()), static_cast<std::size_t>(size));
      return stream.Skip(size);
    }
    case WireType::Group: return google::protobuf::internal::WireFormatLite::SkipField(&stream, tag);
    default: return false;
  }
}

}  // namespace

bool WireReader::readAnyField(WireField& field) {
  CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(rest_.data()), static_cast<int>(rest_.size()));
  const std::uint32_t tag = stream.ReadTagNoLastTag();
  field.number = tag >> 3;
  field.type = static_cast<WireType>(tag & 7);
  failed_ = field.number == 0 || !readFieldValue(stream, tag, rest_, field);
  field.whole = rest_.substr(0, static_cast<std::size_t>(stream.CurrentPosition()));
  rest_.remove_prefix(field.whole.size());
  return !failed_;
}

bool WireReader::readAnyVarint(std::uint64_t& value) {
  CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(rest_.data()), static_cast<int>(rest_.size()));
  failed_ = !stream.ReadVarint64(&value);
  rest_.remove_prefix(static_cast<std::size_t>(stream.CurrentPosition()));
  return !failed_;
}

void appendVarint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void appendFieldHeader(std::string& out, std::uint32_t number, std::size_t size) {
  out += static_cast<char>(number << 3 | static_cast<std::uint32_t>(WireType::Bytes));
  appendVarint(out, size);
}

void appendField(std::string& out, std::uint32_t number, std::string_view content) {
  appendVarint(out, number << 3 | static_cast<std::uint32_t>(WireType::Bytes));
  appendVarint(out, content.size());
  out += content;
}

}  // namespace rl
