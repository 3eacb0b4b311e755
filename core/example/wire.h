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
class WireReader {
 public:
  explicit WireReader(std::string_view message)
      : message_(message),
        stream_(reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size())) {}

  /// False at the end of the message, or where it is malformed.
  bool next(WireField& field) {
    const std::size_t start = position();
    if (start == message_.size()) return false;
    const std::uint32_t tag = stream_.ReadTagNoLastTag();
    field.number = tag >> 3;
    field.type = static_cast<WireType>(tag & 7);
    failed_ = field.number == 0 || !(field.type == WireType::Bytes ? readBytes(field) : readScalar(tag, field));
    field.whole = {message_.data() + start, position() - start};
    return !failed_;
  }

  /// For a packed run, which holds varints with no tags.
  bool nextVarint(std::uint64_t& value) {
    if (position() == message_.size()) return false;
    failed_ = !stream_.ReadVarint64(&value);
    return !failed_;
  }

  bool failed() const { return failed_; }

 private:
  std::size_t position() const { return static_cast<std::size_t>(stream_.CurrentPosition()); }

  bool readBytes(WireField& field) {
    int size = 0;
    if (!stream_.ReadVarintSizeAsInt(&size)) return false;
    field.bytes = {message_.data() + position(), static_cast<std::size_t>(size)};
    return stream_.Skip(size);
  }
  bool readScalar(std::uint32_t tag, WireField& field);

  std::string_view message_;
  google::protobuf::io::CodedInputStream stream_;
  bool failed_ = false;
};

void appendVarint(std::string& out, std::uint64_t value);

/// The tag and length of a length-delimited field, whose number is below 16.
void appendFieldHeader(std::string& out, std::uint32_t number, std::size_t size);

/// The whole size of such a field.
inline std::size_t fieldSize(std::size_t contentSize) {
  return 1 + google::protobuf::io::CodedOutputStream::VarintSize64(contentSize) + contentSize;
}

}  // namespace rl
