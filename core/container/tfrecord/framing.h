#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/ids.h"
#include "core/base/result.h"
#include "core/io/output_file.h"
#include "core/storage/byte_source.h"

/// A record is a 12-byte header (its length, and that length's checksum), its payload, and the payload's checksum.
namespace rl {

inline constexpr std::size_t kHeaderBytes = 12;
inline constexpr std::size_t kFooterBytes = 4;
inline constexpr std::size_t kFramingBytes = kHeaderBytes + kFooterBytes;

/// Fails, naming the limit, if a payload of `length` bytes is too large to be read or written.
Result<> checkRecordSize(std::uint64_t length);

/// The payload length, if `bytes` starts with a whole header whose checksum holds.
std::optional<std::uint64_t> parseHeader(std::string_view bytes);

/// One record as it is stored. The views last as long as the read that gave them.
struct Frame {
  std::string_view bytes;  ///< header, payload and footer

  std::string_view payload() const { return bytes.substr(kHeaderBytes, bytes.size() - kFramingBytes); }
  std::uint32_t storedChecksum() const;
  bool checksumHolds() const;
};

/// Reads the record at `offset` without checking its payload.
Result<Frame> readFrame(ByteReader& reader, ByteOffset offset);

/// A whole record in memory.
Result<std::string> framed(std::string_view payload);

/// Makes a record of the end of `bytes`, which from `start` holds room for a header and then a payload.
Result<> sealRecord(std::string& bytes, std::size_t start);

}  // namespace rl
