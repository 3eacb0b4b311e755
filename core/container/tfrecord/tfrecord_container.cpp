#include "core/base/limits.h"
#include "core/container/container.h"
#include "core/container/tfrecord/framing.h"
#include "core/container/tfrecord/identify.h"
#include "core/container/tfrecord/scanner.h"
#include "core/io/output_file.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

std::uint64_t framedBytesOf(const RecordList& list, std::size_t row) {
  return (row + 1 < list.keys.size() ? list.keys[row + 1] : list.end) - list.keys[row];
}

class TfRecordReader final : public Container::Reader {
 public:
  explicit TfRecordReader(const ByteSource& source) : file_(source.file()), bytes_(source.reader()) {}

  Result<StoredRecord> read(const RecordList& list, std::size_t row, Payloads payloads) override {
    const ByteOffset offset(list.keys[row].value);
    const std::uint64_t size = framedBytesOf(list, row);
    // A large record is wanted from the disk in one piece; a small one's successor from memory, while this is parsed.
    if (file_.isRemote()) {
      bytes_->expect(offset, size);
    } else if (!file_.isReadSparsely()) {
      if (row + 1 < list.keys.size()) bytes_->expect(offset + size, framedBytesOf(list, row + 1));
    } else if (payloads == Payloads::Check && size <= limits::kRecordBytes) {
      bytes_->expect(offset, size);
    }
    RL_ASSIGN(const Frame frame, readFrame(*bytes_, offset));
    if (frame.storedChecksum() != list.checksums[row] && list.checksums[row] != kUnknownChecksum)
      return fail({ErrorCode::Damaged}, "it is no longer the record that was here");
    if (payloads == Payloads::Check && !frame.checksumHolds())
      return fail({ErrorCode::Damaged}, "the payload fails its checksum");
    return StoredRecord{.payload = frame.payload(), .framed = frame.bytes};
  }

 private:
  const StoredFile& file_;
  std::unique_ptr<ByteReader> bytes_;
};

std::optional<Damage> damageOf(const ScannedRecord& record) {
  const Result<> fits = checkRecordSize(record.length);
  if (fits && !record.payloadFails) return std::nullopt;
  const std::uint64_t size = record.length + kFramingBytes;
  return Damage{.kind = fits ? Damage::Kind::Corrupt : Damage::Kind::TooLarge,
                .key = RecordKey(record.offset.value),
                .bytesLost = size,
                .message = fits ? fmt::format("the payload fails its checksum; {} lost", countOf(size, "byte"))
                                : fits.error().cause,
                .listed = true};
}

/// A record's key is the offset of its header, in uncompressed bytes.
class TfRecordContainer final : public Container {
 public:
  explicit TfRecordContainer(std::shared_ptr<const ByteSource> source) : source_(std::move(source)) {}

  ContainerKind kind() const override { return ContainerKind::TfRecord; }
  const StoredFile& file() const override { return source_->file(); }
  Compression compression() const override { return source_->compression(); }
  std::optional<std::uint64_t> unpackedSize() const override { return source_->size(); }
  std::string describe(RecordKey key) const override { return fmt::format("byte {}", key.value); }
  std::string saveSeekPoints() const override { return source_->saveCheckpoints(); }
  bool restoreSeekPoints(std::string_view saved) const override { return source_->restoreCheckpoints(saved); }
  std::unique_ptr<Reader> reader() const override { return std::make_unique<TfRecordReader>(*source_); }
  std::uint64_t bytesOf(const RecordList& list, std::size_t row) const override { return framedBytesOf(list, row); }
  bool listsByReading() const override { return true; }
  bool jumpsCheaply() const override {
    return compression() == Compression::None && file().bytesToFetch(0, file().size()) == 0;
  }

  std::pair<std::uint64_t, std::uint64_t> extentOf(const RecordList& list, std::size_t row,
                                                   std::size_t end) const override {
    const std::uint64_t start = list.keys[row].value;
    const std::uint64_t size = (end < list.keys.size() ? list.keys[end] : list.end) - list.keys[row];
    if (compression() == Compression::None || !source_->size()) return {start, size};
    const double packing = static_cast<double>(file().size()) / static_cast<double>(*source_->size());
    return {static_cast<double>(start) * packing, static_cast<double>(size) * packing};
  }

  /// TensorFlow would report a corrupt record at an offset inside one; we name the offsets that would have worked.
  Result<> checkStart(RecordKey key, const Job& job) const override {
    const ByteOffset start(key.value);
    const auto reader = source_->reader();
    RL_ASSIGN(const std::string_view header, reader->read(start, kHeaderBytes));
    if (start == ByteOffset(0) || header.empty() || parseHeader(header)) return {};
    std::vector<std::string> nearest(1);
    RecordScanner scanner(*source_, ByteOffset(0), Payloads::Trust, job);
    while (const auto record = scanner.next()) {
      if (record->offset > start && !nearest[0].empty()) nearest.emplace_back();
      nearest.back() = std::to_string(record->offset.value);
      if (record->offset > start) break;
    }
    RL_TRY(scanner.status());
    return failAt(file().location(), "no record starts at byte {}; the nearest {} at {}", start.value,
                  nearest.size() == 1 ? "starts" : "records start", join(nearest, " and "));
  }

  Result<> peek(RecordKey start, const std::function<bool(std::string_view)>& visit) const override {
    const auto reader = source_->reader();
    for (ByteOffset offset(start.value);;) {
      const Result<Frame> frame = readFrame(*reader, offset);
      if (!frame) return isFaultOfRecord(frame.error()) ? Result<>() : Failure(frame.error());
      offset = offset + frame->bytes.size();
      if (!visit(frame->payload())) return {};
    }
  }

  /// A guess may lie inside a payload that itself holds records, which the listing before it finds out by passing it.
  Result<std::vector<RecordKey>> proposeStarts(RecordKey start, std::uint64_t stretchBytes) const override {
    constexpr std::uint64_t kSearched = 1 << 20;
    constexpr std::string_view kTopOfLength("\0\0\0\0", 4);
    std::vector<RecordKey> starts{start};
    if (compression() != Compression::None || file().isRemote()) return starts;
    std::string scratch;
    for (auto from = start.value + stretchBytes; from + stretchBytes / 2 < file().size(); from += stretchBytes) {
      RL_ASSIGN(const std::string_view near, file().read(from, std::min(kSearched, stretchBytes), scratch));
      std::size_t at = near.find(kTopOfLength, 4);
      while (at != std::string_view::npos && !parseHeader(near.substr(at - 4))) at = near.find(kTopOfLength, at + 1);
      if (at != std::string_view::npos) starts.emplace_back(from + at - 4);
    }
    return starts;
  }

  Result<Listing> list(std::span<const RecordKey> starts, std::size_t firstRecords, Payloads payloads, Job& job,
                       const TakeList& take) const override {
    RecordScanner scanner(*source_, ByteOffset(starts.front().value), payloads, job);
    if (file().isRemote()) file().expect(starts.front().value, 4 << 20);  // from there on it reads ahead by itself
    Listing listing;
    RecordList list;
    std::size_t capacity = firstRecords;
    std::uint64_t reported = compression() == Compression::None ? starts.front().value : 0;
    auto next = starts.begin() + 1;
    bool arrived = false;
    while (const auto record = arrived ? std::nullopt : scanner.next()) {
      list.keys.emplace_back(record->offset.value);
      list.checksums.push_back(record->storedChecksum);
      list.end = list.keys.back() + record->length + kFramingBytes;
      list.bytes = list.end - list.keys.front();
      if (auto damage = damageOf(*record)) listing.damage.push_back(std::move(*damage));
      while (next != starts.end() && *next < list.end) ++next;
      arrived = next != starts.end() && *next == list.end;
      if (list.keys.size() < capacity && list.bytes < kListBytes) continue;
      if (payloads == Payloads::Check) release(list);
      RL_TRY(take(std::exchange(list, {})));
      capacity = kListRecords;
      job.advance(scanner.storedBytesPassed() - std::exchange(reported, scanner.storedBytesPassed()));
    }
    RL_TRY(scanner.status());
    job.advance((arrived ? next->value : file().size()) - std::min(reported, file().size()));
    if (!list.keys.empty()) RL_TRY(take(std::move(list)));
    std::ranges::move(scanner.takeDamage(), std::back_inserter(listing.damage));
    listing.startsPassed = static_cast<std::size_t>((arrived ? next : starts.end()) - starts.begin() - 1);
    return listing;
  }

  Result<ContainerPtr> unpackTo(const Location& copy, Job& job) const override {
    constexpr std::size_t kStep = 1 << 20;
    RL_ASSIGN(const auto output, createOutputFile(copy, copy));
    const auto reader = source_->reader();
    for (ByteOffset offset;; offset = offset + kStep) {
      if (job.stopRequested()) return cancelled();
      RL_ASSIGN(const std::string_view piece, reader->read(offset, kStep));
      if (piece.empty()) break;
      RL_TRY(output->write(piece));
      job.advance(piece.size());
    }
    RL_TRY(output->finish());
    RL_ASSIGN(StoredFilePtr plain, openFile(copy));
    return std::make_shared<TfRecordContainer>(makeByteSource(std::move(plain), Compression::None));
  }

 private:
  std::shared_ptr<const ByteSource> source_;
};

/// Read-ahead would fetch all of a file of photos just to index it; but without it, small records come a page at a
/// time.
Result<> chooseReadAhead(const StoredFile& file) {
  constexpr std::uint64_t kSampledRecords = 8;
  constexpr std::uint64_t kLeastSparseRecord = 64 << 10;
  std::string scratch;
  std::uint64_t end = 0;
  for (std::uint64_t i = 0; i < kSampledRecords && end < file.size(); ++i) {
    RL_ASSIGN(const std::string_view header, file.read(end, kHeaderBytes, scratch));
    const std::uint64_t length = parseHeader(header).value_or(0);
    if (i == 0 && length < kLeastSparseRecord / 8) return {};
    end += std::min(length, file.size()) + kFramingBytes;
  }
  if (end >= kSampledRecords * kLeastSparseRecord) file.readSparsely();
  return {};
}

}  // namespace

Result<ContainerPtr> openTfRecord(const StoredFilePtr& file, const ContainerOptions& options, const Job& job) {
  RL_ASSIGN(const Compression compression, identifyTfRecord(file, options, job));
  if (compression == Compression::None && !file->isRemote()) RL_TRY(chooseReadAhead(*file));
  return std::make_shared<TfRecordContainer>(makeByteSource(file, compression, options.inflateBuffer));
}

}  // namespace rl
