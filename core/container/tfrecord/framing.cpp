#include "core/container/tfrecord/framing.h"

#include <array>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/container/tfrecord/crc32c.h"

namespace rl {

Result<> checkRecordSize(std::uint64_t length) {
  if (length <= limits::kRecordBytes) return {};
  return fail({ErrorCode::PastLimit}, "its size of {} is past the limit of {} for a record", countOf(length, "byte"),
              formatByteLimit(limits::kRecordBytes));
}

std::optional<std::uint64_t> parseHeader(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes) return std::nullopt;
  if (maskCrc(crc32c(bytes.substr(0, 8))) != qFromLittleEndian<quint32>(bytes.data() + 8)) return std::nullopt;
  return qFromLittleEndian<quint64>(bytes.data());
}

std::uint32_t Frame::storedChecksum() const {
  return qFromLittleEndian<quint32>(bytes.data() + bytes.size() - kFooterBytes);
}

bool Frame::checksumHolds() const {
  return maskCrc(crc32c(payload())) == storedChecksum();
}

Result<Frame> readFrame(ByteReader& reader, ByteOffset offset) {
  RL_ASSIGN(const std::string_view header, reader.read(offset, kHeaderBytes));
  const auto length = parseHeader(header);
  if (!length) return fail({ErrorCode::Damaged}, "its length fails its checksum");
  RL_TRY(checkRecordSize(*length));
  RL_ASSIGN(const std::string_view bytes, reader.read(offset, *length + kFramingBytes));
  if (bytes.size() != *length + kFramingBytes) return fail({ErrorCode::Damaged}, "the file ends inside it");
  return Frame{bytes};
}

Result<> sealRecord(std::string& bytes, std::size_t start) {
  const std::string_view payload = std::string_view(bytes).substr(start + kHeaderBytes);
  RL_TRY(checkRecordSize(payload.size()));
  qToLittleEndian<quint64>(payload.size(), &bytes[start]);
  qToLittleEndian<quint32>(maskCrc(crc32c({&bytes[start], 8})), &bytes[start + 8]);
  std::array<char, kFooterBytes> footer{};
  qToLittleEndian<quint32>(maskCrc(crc32c(payload)), footer.data());
  bytes.append(footer.data(), footer.size());
  return {};
}

Result<std::string> framed(std::string_view payload) {
  std::string bytes(kHeaderBytes, '\0');
  bytes += payload;
  RL_TRY(sealRecord(bytes, 0));
  return bytes;
}

}  // namespace rl
