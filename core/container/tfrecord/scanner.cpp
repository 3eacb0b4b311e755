#include "core/container/tfrecord/scanner.h"

#include <limits>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/container/tfrecord/crc32c.h"
#include "core/container/tfrecord/framing.h"

namespace rl {
namespace {

constexpr ByteOffset kBeyondAnyFile(std::numeric_limits<std::int64_t>::max() / 2);
constexpr std::size_t kChecksumStep = 1 << 20;

}  // namespace

RecordScanner::RecordScanner(const ByteSource& source, ByteOffset start, Payloads payloads, const Job& job)
    : source_(source), reader_(source.reader()), position_(start), payloads_(payloads), job_(job) {}

std::optional<ScannedRecord> RecordScanner::next() {
  while (!ended_) {
    if (Result<> stepped = step(); !stepped) {
      status_ = std::move(stepped);
      ended_ = true;
    }
    if (!ended_ && previous_) return previous_;
  }
  return std::nullopt;
}

Result<> RecordScanner::step() {
  if (job_.stopRequested()) return cancelled();
  RL_ASSIGN(const std::string_view header, reader_->read(position_, kHeaderBytes));
  if (header.empty()) {
    end();
    return {};
  }
  if (header.size() < kHeaderBytes) return endAt("a record's header", "TensorFlow stops there without an error");
  const auto length = parseHeader(header);
  if (!length) return recover();
  RL_ASSIGN(previous_, readBody(*length));
  if (!previous_)
    return endAt(fmt::format("a record of {}", countOf(*length, "byte")), "TensorFlow fails there with DataLossError");
  position_ = position_ + *length + kFramingBytes;
  return {};
}

Result<std::optional<ScannedRecord>> RecordScanner::readBody(std::uint64_t length) {
  if (length > kBeyondAnyFile.value) return std::nullopt;
  const ByteOffset begin = position_ + kHeaderBytes;
  const bool checks = payloads_ == Payloads::Check && length <= limits::kRecordBytes;
  std::uint32_t crc = 0;
  for (std::uint64_t done = 0; checks && done < length; done += kChecksumStep) {
    const std::uint64_t size = std::min<std::uint64_t>(kChecksumStep, length - done);
    if (source_.file().isReadSparsely()) reader_->expect(begin + done, size);
    RL_ASSIGN(const std::string_view piece, reader_->read(begin + done, size));
    if (piece.empty()) return std::nullopt;
    crc = crc32c(piece, crc);
  }
  RL_ASSIGN(const std::string_view footer, reader_->read(begin + length, kFooterBytes));
  if (footer.size() < kFooterBytes) return std::nullopt;
  const auto stored = qFromLittleEndian<quint32>(footer.data());
  return ScannedRecord{position_, length, stored, checks && maskCrc(crc) != stored};
}

Result<> RecordScanner::recover() {
  if (!finder_) finder_.emplace(source_);
  const std::optional<ScannedRecord> before = std::exchange(previous_, std::nullopt);
  // Where bytes went missing from the record before, its length has carried us past the start of good records.
  const bool inDoubt = before && before->length <= limits::kRecordBytes;
  RL_ASSIGN(const bool sound, inDoubt ? finder_->payloadHolds(before->offset, before->length) : true);
  const ByteOffset from = sound ? position_ + 1 : before->offset + kHeaderBytes;
  RL_ASSIGN(const auto found, finder_->findFrom(from, kBeyondAnyFile, job_));
  if (found && *found < position_) {
    const std::uint64_t lost = *found - before->offset;
    note(Damage::Kind::Corrupt, before->offset, lost,
         fmt::format("bytes are missing from the record at byte {}; the {} left of it are lost", before->offset.value,
                     countOf(lost, "byte")));
  } else {
    RL_ASSIGN(const std::uint64_t lost, found ? *found - position_ : bytesLeft());
    note(Damage::Kind::Corrupt, position_, lost,
         fmt::format("the record length at byte {} fails its checksum; {} lost, up to {}", position_.value,
                     countOf(lost, "byte"),
                     found ? fmt::format("the next whole record at byte {}", found->value) : "the end of the file"));
  }
  found ? void(position_ = *found) : end();
  return {};
}

Result<> RecordScanner::endAt(std::string_view where, std::string_view consequence) {
  RL_ASSIGN(const std::uint64_t lost, bytesLeft());
  note(Damage::Kind::Truncated, position_, lost,
       fmt::format("the file is cut inside {} at byte {}; {} lost. {}", where, position_.value, countOf(lost, "byte"),
                   consequence));
  cut_ = true;
  end();
  return {};
}

void RecordScanner::end() {
  ended_ = true;
  for (const StreamFault& fault : source_.faults()) {
    const std::string message = fmt::format("at byte {}, {}", fault.offset.value, fault.message);
    if (cut_ && fault.offset >= position_) {
      // The cut record is only the symptom.
      Damage& cut = damage_.back();
      if (!fault.truncated) cut = {Damage::Kind::Corrupt, cut.key, cut.bytesLost, message};
    } else if (fault.truncated) {
      note(Damage::Kind::Truncated, fault.offset, 0, message + ". TensorFlow reports no error");
    } else {
      note(Damage::Kind::Corrupt, fault.offset, 0, message);
    }
  }
}

Result<std::uint64_t> RecordScanner::bytesLeft() {
  if (!source_.size()) RL_TRY(reader_->read(kBeyondAnyFile, 1));
  return source_.size().value_or(position_.value) - position_.value;
}

void RecordScanner::note(Damage::Kind kind, ByteOffset offset, std::uint64_t lost, std::string message) {
  damage_.push_back({kind, RecordKey(offset.value), lost, std::move(message)});
}

}  // namespace rl
