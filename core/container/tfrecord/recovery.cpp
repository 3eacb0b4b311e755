#include "core/container/tfrecord/recovery.h"

#include <QtEndian>

#include "core/base/limits.h"
#include "core/container/container.h"
#include "core/container/tfrecord/crc32c.h"
#include "core/container/tfrecord/framing.h"

namespace rl {
namespace {

constexpr std::size_t kPrefixBlock = 4096;
constexpr std::size_t kSearchWindow = 64 << 10;

}  // namespace

RecordFinder::RecordFinder(const ByteSource& source)
    : source_(source), searchReader_(source.reader()), startReader_(source.reader()), endReader_(source.reader()) {}

Result<std::optional<ByteOffset>> RecordFinder::findFrom(ByteOffset from, ByteOffset before, const Job& job) {
  for (ByteOffset start = from; start < before; start = start + kSearchWindow) {
    if (job.stopRequested()) return cancelled();
    searchReader_->expect(start, 2 * kSearchWindow);
    RL_ASSIGN(const std::string_view window, searchReader_->read(start, kSearchWindow + kHeaderBytes - 1));
    for (std::size_t at = 0; at + kHeaderBytes <= window.size() && start + at < before; ++at) {
      // Nearly every place fails one of these two tests, which are far cheaper than a checksum.
      if (qFromLittleEndian<quint64>(window.data() + at) > limits::kRecordBytes) continue;
      if (qFromLittleEndian<quint32>(window.data() + at + 8) == 0 &&
          qFromLittleEndian<quint64>(window.data() + at) == 0) {
        continue;
      }
      const auto length = parseHeader(window.substr(at));
      if (!length) continue;
      RL_ASSIGN(const bool holds, payloadHolds(start + at, *length));
      if (holds) return start + at;
    }
    if (window.size() < kSearchWindow) break;
  }
  return std::nullopt;
}

Result<bool> RecordFinder::payloadHolds(ByteOffset record, std::uint64_t length) {
  const ByteOffset begin = record + kHeaderBytes;
  const ByteOffset end = begin + length;
  if (const auto size = source_.size(); size && end.value + kFooterBytes > *size) return false;
  if (length <= kPrefixBlock) {
    const auto frame = readFrame(*startReader_, record);
    if (!frame && !isFaultOfRecord(frame.error())) return Failure(frame.error());
    return frame && frame->checksumHolds();
  }
  if (prefixChecksums_.empty() || begin < tableStart_ ||
      (begin - tableStart_) / kPrefixBlock >= prefixChecksums_.size()) {
    tableStart_ = begin;
    prefixChecksums_ = {0};
  }
  RL_ASSIGN(const auto upToBegin, checksumUpTo(begin, *startReader_));
  RL_ASSIGN(const auto upToEnd, checksumUpTo(end, *endReader_));
  RL_ASSIGN(const std::string_view footer, endReader_->read(end, kFooterBytes));
  if (!upToBegin || !upToEnd || footer.size() < kFooterBytes) return false;
  return maskCrc(*upToEnd ^ crc32cShifted(*upToBegin, length)) == qFromLittleEndian<quint32>(footer.data());
}

Result<std::optional<std::uint32_t>> RecordFinder::checksumUpTo(ByteOffset end, ByteReader& reader) {
  const std::uint64_t blocks = (end - tableStart_) / kPrefixBlock;
  while (prefixChecksums_.size() <= blocks) {
    RL_ASSIGN(const std::string_view block,
              reader.read(tableStart_ + (prefixChecksums_.size() - 1) * kPrefixBlock, kPrefixBlock));
    if (block.size() < kPrefixBlock) return std::nullopt;
    prefixChecksums_.push_back(crc32c(block, prefixChecksums_.back()));
  }
  const ByteOffset restStart = tableStart_ + blocks * kPrefixBlock;
  RL_ASSIGN(const std::string_view rest, reader.read(restStart, end - restStart));
  if (rest.size() < end - restStart) return std::nullopt;
  return crc32c(rest, prefixChecksums_[blocks]);
}

}  // namespace rl
