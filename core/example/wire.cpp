#include "core/example/wire.h"

#include <array>

#include <google/protobuf/wire_format_lite.h>

namespace rl {

bool WireReader::readScalar(std::uint32_t tag, WireField& field) {
  switch (field.type) {
    case WireType::Varint: return stream_.ReadVarint64(&field.scalar);
    case WireType::Fixed64: return stream_.ReadLittleEndian64(&field.scalar);
    case WireType::Fixed32: {
      std::uint32_t bits = 0;
      const bool read = stream_.ReadLittleEndian32(&bits);
      field.scalar = bits;
      return read;
    }
    case WireType::Group: return google::protobuf::internal::WireFormatLite::SkipField(&stream_, tag);
    default: return false;
  }
}

void appendVarint(std::string& out, std::uint64_t value) {
  std::array<std::uint8_t, 10> bytes{};
  const auto* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(end - bytes.data()));
}

void appendFieldHeader(std::string& out, std::uint32_t number, std::size_t size) {
  out += static_cast<char>(number << 3 | static_cast<std::uint32_t>(WireType::Bytes));
  appendVarint(out, size);
}

}  // namespace rl
