#include <google/protobuf/unknown_field_set.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/container/array_record/riegeli.h"
#include "core/container/container.h"

namespace rl {
namespace {

struct ChunkPlace {
  std::uint64_t start = 0;
  std::uint64_t decodedBytes = 0;
  std::uint64_t firstRecord = 0;
};

struct ChunkIndex {
  std::vector<ChunkPlace> chunks;  ///< and then the end of the last
  std::uint64_t seal = 0;          ///< stands for the file's content
  std::optional<Damage> damage;
};

/// Fields 1 to 3 of a message of numbers.
std::array<std::uint64_t, 3> numbersOfMessage(std::string_view bytes) {
  google::protobuf::UnknownFieldSet fields;
  std::array<std::uint64_t, 3> numbers{};
  const int count = fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? fields.field_count() : 0;
  for (int i = 0; i < count; ++i) {
    const auto& field = fields.field(i);
    if (field.type() == google::protobuf::UnknownField::TYPE_VARINT && field.number() <= 3)
      numbers[static_cast<std::size_t>(field.number() - 1)] = field.varint();
  }
  return numbers;
}

Result<ChunkIndex> readOwnIndex(const StoredFile& file) {
  const auto nonsense = [] { return fail({ErrorCode::Damaged}, "it makes no sense"); };
  if (file.size() % riegeli::kBlockBytes != 0) return fail({ErrorCode::Damaged}, "the file is cut short");
  riegeli::Chunk chunk;
  RL_TRY(riegeli::readChunk(file, file.size() - riegeli::kBlockBytes, chunk));
  const auto [end, magic, unused] = numbersOfMessage(chunk.records.empty() ? "" : chunk.records.front());
  if (magic != riegeli::kPostscriptMagic || end >= file.size()) return nonsense();
  RL_TRY(riegeli::readChunk(file, end, chunk));
  if (chunk.records.empty()) return nonsense();
  ChunkIndex index{.seal = riegeli::hashOf(chunk.bytes)};
  std::uint64_t total = 0;
  for (const std::string_view entry : std::span(chunk.records).subspan(1)) {
    const auto [start, bytes, records] = numbersOfMessage(entry);
    const std::uint64_t least = index.chunks.empty() ? riegeli::kFirstChunk : index.chunks.back().start + 1;
    if (start < least || start >= end || records > end || total + records > end) return nonsense();
    index.chunks.push_back({start, std::min(bytes, limits::kRecordBytes), std::exchange(total, total + records)});
  }
  index.chunks.push_back({end, 0, total});
  return index;
}

/// For a file whose own is lost: the chunks up to the first that is spoilt.
Result<ChunkIndex> rebuildIndex(const StoredFile& file, std::string_view cause, const Job& job) {
  ChunkIndex index;
  std::uint64_t total = 0;
  std::uint64_t start = riegeli::kFirstChunk;
  for (riegeli::Chunk chunk; !job.stopRequested();) {
    const Result<riegeli::ChunkHeader> header = riegeli::readHeader(file, start);
    if (!header && !isFaultOfRecord(header.error())) return Failure(header.error());
    if (!header || header->end(start) > file.size()) break;
    if (header->records > 0) {
      const bool isSound = riegeli::readChunk(file, start, chunk).has_value();
      // The old index, whose first entry names the writer's options, holds no records of the user's.
      if (!isSound || chunk.records.front().substr(0, 64).find("group_size:") != std::string_view::npos) break;
      index.chunks.push_back({start, header->decodedBytes, std::exchange(total, total + header->records)});
      index.seal = index.seal * 31 + header->dataHash;
    }
    start = header->end(start);
  }
  if (job.stopRequested()) return cancelled();
  index.chunks.push_back({start, 0, total});
  index.damage = Damage{
      .kind = Damage::Kind::Truncated,
      .key = RecordKey(total),
      .bytesLost = file.size() - std::min(start, file.size()),
      .message = fmt::format("its index cannot be read ({}), so array_record cannot open it; {} found without it",
                             cause, countOf(total, "record was", "records were"))};
  return index;
}

/// A record's key is its number in the file. The format has checksums of chunks only, and those are not in its index,
/// so a record's is made from its number and the file's seal.
class ArrayRecordContainer final : public Container {
 public:
  ArrayRecordContainer(StoredFilePtr file, ChunkIndex index) : file_(std::move(file)), index_(std::move(index)) {}

  ContainerKind kind() const override { return ContainerKind::ArrayRecord; }
  const StoredFile& file() const override { return *file_; }
  Compression compression() const override { return Compression::None; }
  std::optional<std::uint64_t> unpackedSize() const override { return file_->size(); }
  std::string describe(RecordKey key) const override { return fmt::format("index {}", key.value); }
  std::unique_ptr<Reader> reader() const override { return std::make_unique<ChunkReader>(*this); }

  Result<> checkStart(RecordKey start, const Job& /*job*/) const override {
    return start == RecordKey(0) ? Result<>()
                                 : failAt(file_->location(), "an ArrayRecord file has no byte offsets to start at");
  }

  Result<> peek(RecordKey start, const std::function<bool(std::string_view)>& visit) const override {
    ChunkReader reader(*this);
    for (std::uint64_t number = start.value; number < count(); ++number) {
      const Result<std::string_view> payload = reader.payloadOf(number);
      if (!payload)
        return isFaultOfRecord(payload.error()) ? Result<>()
                                                : inFile(file_->location(), Result<>(Failure(payload.error())));
      if (!visit(*payload)) break;
    }
    return {};
  }

  Result<std::vector<RecordKey>> proposeStarts(RecordKey start, std::uint64_t /*stretchBytes*/) const override {
    return std::vector{start};
  }

  Result<Listing> list(std::span<const RecordKey> /*starts*/, std::size_t firstRecords, Payloads payloads, Job& job,
                       const TakeList& take) const override {
    Listing listing;
    ChunkReader reader(*this);
    RecordList list;
    for (std::uint64_t number = 0, capacity = firstRecords; number < count(); ++number) {
      const std::array seed{index_.seal, number};
      list.keys.emplace_back(number);
      list.checksums.push_back(
          static_cast<std::uint32_t>(riegeli::hashOf({reinterpret_cast<const char*>(seed.data()), sizeof seed})));
      list.end = RecordKey(number + 1);
      list.bytes += bytesOf(list, list.keys.size() - 1);
      if (const auto read = payloads == Payloads::Check ? reader.payloadOf(number) : ""; !read) {
        if (!isFaultOfRecord(read.error())) return Failure(read.error());
        listing.damage.push_back(
            {.kind = read.error().code == ErrorCode::PastLimit ? Damage::Kind::TooLarge : Damage::Kind::Corrupt,
             .key = RecordKey(number),
             .bytesLost = bytesOf(list, list.keys.size() - 1),
             .message = read.error().cause,
             .listed = true});
      }
      if (list.keys.size() < capacity && list.bytes < kListBytes && number + 1 < count()) continue;
      if (job.stopRequested()) return cancelled();
      job.advance(extentOf(list, 0, list.keys.size()).second);
      if (payloads == Payloads::Check) release(list);
      RL_TRY(take(std::exchange(list, {})));
      capacity = kListRecords;
    }
    if (index_.damage) listing.damage.push_back(*index_.damage);
    return listing;
  }

  /// Its share of its chunk.
  std::uint64_t bytesOf(const RecordList& list, std::size_t row) const override {
    const ChunkPlace* chunk = chunkOf(list.keys[row].value);
    return std::max<std::uint64_t>(1, chunk->decodedBytes / (chunk[1].firstRecord - chunk->firstRecord));
  }

  std::pair<std::uint64_t, std::uint64_t> extentOf(const RecordList& list, std::size_t row,
                                                   std::size_t end) const override {
    const std::uint64_t start = chunkOf(list.keys[row].value)->start;
    return {start, chunkOf(list.keys[end - 1].value)[1].start - start};
  }

 private:
  class ChunkReader final : public Reader {
   public:
    explicit ChunkReader(const ArrayRecordContainer& container) : container_(container) {}

    Result<StoredRecord> read(const RecordList& list, std::size_t row, Payloads /*payloads*/) override {
      return payloadOf(list.keys[row].value).map([](std::string_view payload) { return StoredRecord{payload}; });
    }

    Result<std::string_view> payloadOf(std::uint64_t number) {
      const ChunkPlace* place = container_.chunkOf(number);
      if (std::exchange(place_, place) != place || (!status_ && !isFaultOfRecord(status_.error()))) {
        container_.file().expect(place->start, place[1].start - place->start);
        status_ = riegeli::readChunk(container_.file(), place->start, chunk_);
      }
      RL_TRY(status_);
      if (chunk_.records.size() != place[1].firstRecord - place->firstRecord)
        return fail({ErrorCode::Damaged}, "its chunk does not fit the file's index");
      return chunk_.records[number - place->firstRecord];
    }

   private:
    const ArrayRecordContainer& container_;
    const ChunkPlace* place_ = nullptr;
    riegeli::Chunk chunk_;
    Result<> status_;
  };

  std::uint64_t count() const { return index_.chunks.back().firstRecord; }
  const ChunkPlace* chunkOf(std::uint64_t number) const {
    return &*std::prev(std::ranges::upper_bound(index_.chunks, number, {}, &ChunkPlace::firstRecord));
  }

  StoredFilePtr file_;
  ChunkIndex index_;
};

}  // namespace

Result<ContainerPtr> openArrayRecord(const StoredFilePtr& file, const ContainerOptions& options, const Job& job) {
  std::string scratch;
  RL_ASSIGN(const std::string_view start, file->read(0, riegeli::kSignature.size(), scratch));
  if (start != riegeli::kSignature) return fail({ErrorCode::NotRecords}, "not an ArrayRecord file");
  if (options.compression.value_or(Compression::None) != Compression::None)
    return fail("it is an ArrayRecord file, and not compressed with {}", kCompressionNames[*options.compression]);
  Result<ChunkIndex> index = readOwnIndex(*file);
  if (!index && isFaultOfRecord(index.error())) index = rebuildIndex(*file, index.error().cause, job);
  RL_TRY(index);
  // Sizes alone would not tell two files of fixed-size records apart.
  for (const ChunkPlace& chunk : {index->chunks.front(), index->chunks[(index->chunks.size() - 1) / 2]}) {
    const Result<riegeli::ChunkHeader> header = riegeli::readHeader(*file, chunk.start);
    if (!header && !isFaultOfRecord(header.error())) return Failure(header.error());
    if (header && header->type == riegeli::ChunkType::Transposed && index->chunks.size() > 1)
      return fail("it is an ArrayRecord file with transposed chunks; write it again without the option transpose");
    index->seal = index->seal * 31 + (header ? header->dataHash : 0);
  }
  return std::make_shared<ArrayRecordContainer>(file, std::move(*index));
}

}  // namespace rl
