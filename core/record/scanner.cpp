#include "core/record/scanner.h"

#include <limits>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/record/crc32c.h"
#include "core/record/framing.h"

namespace rl {
namespace {

constexpr ByteOffset kBeyondAnyFile(std::numeric_limits<std::int64_t>::max() / 2);
constexpr std::size_t kChecksumStep = 1 << 20;

}  // namespace

RecordScanner::RecordScanner(const ByteSource& source, ByteOffset start, Payloads payloads, const Job& job)
    : source_(source), reader_(source.reader()), position_(start), payloads_(payloads), job_(job) {}

std::optional<ScannedRecord> RecordScanner::next() {
  while (!ended_ && !job_.stopRequested() && !source_.file().faulted()) {
    const std::string_view header = reader_->read(position_, kHeaderBytes);
    if (header.empty()) {
      end();
    } else if (header.size() < kHeaderBytes) {
      endAt("a record's header", "TensorFlow stops there without an error");
    } else if (const auto length = parseHeader(header); !length) {
      recover();
    } else if ((previous_ = readBody(*length))) {
      position_ = position_ + *length + kFramingBytes;
      return previous_;
    } else {
      endAt(fmt::format("a record of {}", countOf(*length, "byte")), "TensorFlow fails there with DataLossError");
    }
  }
  return std::nullopt;
}

std::optional<ScannedRecord> RecordScanner::readBody(std::uint64_t length) {
  if (length > kBeyondAnyFile.value) return std::nullopt;
  const ByteOffset begin = position_ + kHeaderBytes;
  const bool checks = payloads_ == Payloads::Check && length <= limits::kRecordBytes;
  std::uint32_t crc = 0;
  for (std::uint64_t done = 0; checks && done < length; done += kChecksumStep) {
    const std::uint64_t size = std::min<std::uint64_t>(kChecksumStep, length - done);
    if (source_.file().isReadSparsely()) reader_->expect(begin + done, size);
    const std::string_view piece = reader_->read(begin + done, size);
    if (piece.empty()) return std::nullopt;
    crc = crc32c(piece, crc);
  }
  const std::string_view footer = reader_->read(begin + length, kFooterBytes);
  if (footer.size() < kFooterBytes) return std::nullopt;
  const auto stored = qFromLittleEndian<quint32>(footer.data());
  return ScannedRecord{position_, length, stored, checks && maskCrc(crc) != stored};
}

void RecordScanner::recover() {
  if (!finder_) finder_.emplace(source_);
  // Where bytes went missing from the record before, its length has carried us past the start of good records.
  const bool overshot = previous_ && previous_->length <= limits::kRecordBytes &&
                        !finder_->payloadHolds(previous_->offset, previous_->length);
  const ByteOffset from = overshot ? previous_->offset + kHeaderBytes : position_ + 1;
  const auto found = finder_->findFrom(from, kBeyondAnyFile, job_);
  if (job_.stopRequested()) return;

  if (found && *found < position_) {
    const std::uint64_t lost = *found - previous_->offset;
    damage_.push_back({Damage::Kind::Corrupt, previous_->offset, lost,
                       fmt::format("bytes are missing from the record at byte {}; the {} left of it are lost",
                                   previous_->offset.value, countOf(lost, "byte"))});
  } else {
    const std::uint64_t lost = found ? *found - position_ : bytesLeft();
    damage_.push_back(
        {Damage::Kind::Corrupt, position_, lost,
         fmt::format("the record length at byte {} fails its checksum; {} lost, up to {}", position_.value,
                     countOf(lost, "byte"),
                     found ? fmt::format("the next whole record at byte {}", found->value) : "the end of the file")});
  }
  previous_.reset();
  if (!found) return end();
  position_ = *found;
}

void RecordScanner::endAt(std::string_view where, std::string_view consequence) {
  const std::uint64_t lost = bytesLeft();
  damage_.push_back({Damage::Kind::Truncated, position_, lost,
                     fmt::format("the file is cut inside {} at byte {}; {} lost. {}", where, position_.value,
                                 countOf(lost, "byte"), consequence)});
  cut_ = true;
  end();
}

void RecordScanner::end() {
  ended_ = true;
  for (const StreamFault& fault : source_.faults()) {
    const std::string message = fmt::format("at byte {}, {}", fault.offset.value, fault.message);
    if (cut_ && fault.offset >= position_) {
      // The cut record is only the symptom.
      if (!fault.truncated) damage_.back() = {Damage::Kind::Corrupt, position_, damage_.back().bytesLost, message};
    } else if (fault.truncated) {
      damage_.push_back({Damage::Kind::Truncated, fault.offset, 0, message + ". TensorFlow reports no error"});
    } else {
      damage_.push_back({Damage::Kind::Corrupt, fault.offset, 0, message});
    }
  }
}

std::uint64_t RecordScanner::bytesLeft() {
  if (!source_.size()) reader_->read(kBeyondAnyFile, 1);
  return source_.size().value_or(position_.value) - position_.value;
}

}  // namespace rl
