#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <google/protobuf/io/coded_stream.h>

namespace rl {

enum class WireType : std::uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Group = 3, Fixed32 = 5 };

struct WireField {
  std::uint32_t number = 0;
  WireType type = WireType::Varint;
  std::uint64_t scalar = 0;  ///< a varint, or the bits of a fixed-width value
  std::string_view bytes;    ///< the content of a length-delimited field
  std::string_view whole;    ///< tag and all

  bool isMessage(std::uint32_t wanted) const { return number == wanted && type == WireType::Bytes; }
};

/// Walks the fields of one protobuf message without copying them.
///
/// Nearly every field of an Example has a one-byte tag and a short length, and is read inline. All others are left to
/// protobuf's CodedInputStream, which costs more to set up than such a field does to read.
class WireReader {
 public:
  explicit WireReader(std::string_view message) : rest_(message) {}

  /// False at the end of the message, or where it is malformed.
  [[gnu::always_inline]] bool next(WireField& field) {
    if (rest_.size() < 3) return !rest_.empty() && readAnyField(field);
    const std::uint32_t tag = byteAt(0);
    const bool twoBytes = byteAt(1) >= 0x80;
    const std::size_t size = twoBytes ? (byteAt(1) & 0x7f) | byteAt(2) << 7 : byteAt(1);
    const std::size_t header = twoBytes ? 3 : 2;
    if ((tag & 0x87) != 2 || tag < 8 || size >= 1 << 14 || header + size > rest_.size()) return readAnyField(field);
    field.number = tag >> 3;
    field.type = WireType::Bytes;
    field.bytes = {rest_.data() + header, size};
    field.whole = {rest_.data(), header + size};
    rest_.remove_prefix(header + size);
    return true;
  }

  /// For a packed run, which holds varints with no tags.
  bool nextVarint(std::uint64_t& value) {
    if (rest_.empty()) return false;
    value = byteAt(0);
    if (value < 0x80) {
      rest_.remove_prefix(1);
      return true;
    }
    if (rest_.size() < 2 || byteAt(1) >= 0x80) return readAnyVarint(value);
    value = (value & 0x7f) | byteAt(1) << 7;
    rest_.remove_prefix(2);
    return true;
  }

  bool failed() const { return failed_; }

 private:
  std::uint32_t byteAt(std::size_t index) const { return static_cast<unsigned char>(rest_[index]); }
  bool readAnyField(WireField& field);
  bool readAnyVarint(std::uint64_t& value);

  std::string_view rest_;
  bool failed_ = false;
};

/// Takes a length-delimited field with this one-byte tag off the front of `rest`, if it is there and under 256 MiB.
/// This is all that TensorFlow's own writers produce, and several times quicker to read than any field.
[[gnu::always_inline]] inline bool takePlainField(std::string_view& rest, char tag, std::string_view& content) {
  if (rest.size() < 2 || rest[0] != tag) return false;
  std::size_t size = static_cast<unsigned char>(rest[1]);
  std::size_t header = 2;
  if (size >= 0x80) {
    size &= 0x7f;
    for (bool more = true; more; ++header) {
      if (header == rest.size() || header == 5) return false;
      size |= (static_cast<std::size_t>(rest[header]) & 0x7f) << 7 * (header - 1);
      more = (rest[header] & 0x80) != 0;
    }
  }
  if (size > rest.size() - header) return false;
  content = {rest.data() + header, size};
  rest.remove_prefix(header + size);
  return true;
}
inline constexpr char kFirstFieldTag = 0x0a;
inline constexpr char kSecondFieldTag = 0x12;

void appendVarint(std::string& out, std::uint64_t value);

/// The tag and length of a length-delimited field, whose number is below 16.
void appendFieldHeader(std::string& out, std::uint32_t number, std::size_t size);

/// A whole length-delimited field, of any number.
void appendField(std::string& out, std::uint32_t number, std::string_view content);
/// The whole size of one whose number is below 16.
inline std::size_t fieldSize(std::size_t contentSize) {
  return 1 + google::protobuf::io::CodedOutputStream::VarintSize64(contentSize) + contentSize;
}

}  // namespace rl
