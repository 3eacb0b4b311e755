#include <random>

#include "core/container/tfrecord/crc32c.h"
#include "core/dataset/open/open.h"
#include "core/storage/byte_source.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::string randomBytes(std::size_t size, std::uint32_t seed, unsigned alphabet = 256) {
  std::mt19937 random(seed);
  std::string bytes(size, 0);
  for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);
  return bytes;
}

std::string compressed(std::string_view bytes, Compression compression) {
  const TempFolder folder;
  const auto sink = compressing(must(createOutputFile(folder / "z", "z")), compression);
  must(sink->write(bytes));
  must(sink->finish());
  return bytesOf(folder / "z");
}

struct Salvage {
  std::vector<std::string> payloads;
  std::vector<Notice> notices;
};

Salvage salvage(std::string_view bytes) {
  const TempFolder folder;
  Job job(1);
  const DatasetPtr dataset = must(openDataset({{folder.write("data.tfrecord", bytes)}}, job, Payloads::Check));
  Salvage saved{.notices = dataset->fileNotices};
  RecordReader reader(*dataset);
  for (RecordId id; id.value < dataset->index.size(); ++id) {
    if (const Record& record = reader.read(id, Payloads::Check); record.damage.empty())
      saved.payloads.emplace_back(record.stored.payload);
  }
  return saved;
}

const std::vector<std::string> kSmallRecords{randomBytes(20, 1), "", randomBytes(45, 2), "abc", randomBytes(9, 3)};

TEST(Framing, MatchesTensorFlowsVectors) {
  EXPECT_EQ(crc32c("123456789"), 0xe3069283);
  EXPECT_EQ(maskCrc(crc32c("123456789")), 0xc78ab0e5);
  EXPECT_EQ(must(framed("")), fromHex("0000000000000000 29039807 d8ea82a2"));
  EXPECT_EQ(must(framed("abc")), fromHex("0300000000000000 b099490e 616263 6e57f121"));
}

TEST(Framing, ChecksumsOfPartsCombine) {
  const std::string bytes = randomBytes(70'000, 4);
  for (const std::size_t cut : {0U, 1U, 4096U, 69'999U}) {
    const std::string_view tail = std::string_view(bytes).substr(cut);
    EXPECT_EQ(crc32cShifted(crc32c(bytes.substr(0, cut)), tail.size()) ^ crc32c(tail), crc32c(bytes));
  }
}

TEST(Recovery, ACutAtEveryOffsetKeepsEveryWholeRecord) {
  const std::string file = fileOf(kSmallRecords);
  for (std::size_t size = 1; size <= file.size(); ++size) {
    std::vector<std::string> whole = kSmallRecords;
    while (fileOf(whole).size() > size) whole.pop_back();
    const Salvage saved = salvage(file.substr(0, size));
    ASSERT_EQ(saved.payloads, whole) << "cut to " << size;
    const std::size_t lost = size - fileOf(whole).size();
    ASSERT_EQ(saved.notices.size(), lost == 0 ? 0 : 1) << "cut to " << size;
    if (lost == 0) continue;
    EXPECT_EQ(saved.notices[0].kind, Notice::Kind::FileTruncated);
    EXPECT_EQ(saved.notices[0].bytesLost, lost);
  }
}

TEST(Recovery, AFlipOfEveryByteCostsOnlyItsRecord) {
  const std::string file = fileOf(kSmallRecords);
  std::size_t at = 0;
  for (std::size_t victim = 0; victim < kSmallRecords.size(); ++victim) {
    std::vector<std::string> others = kSmallRecords;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(victim));
    const std::size_t size = kSmallRecords[victim].size() + kFramingBytes;
    for (const std::size_t end = at + size; at < end; ++at) {
      std::string damaged = file;
      damaged[at] ^= static_cast<char>(1 << at % 8);
      const Salvage saved = salvage(damaged);
      ASSERT_EQ(saved.payloads, others) << "byte " << at;
      ASSERT_EQ(saved.notices.size(), 1) << "byte " << at;
      EXPECT_EQ(saved.notices[0].kind, Notice::Kind::RecordCorrupt);
      EXPECT_EQ(saved.notices[0].bytesLost, size);
    }
  }
}

TEST(Recovery, BytesMissingFromARecordCostOnlyThatRecord) {
  const std::string big = randomBytes(9000, 5);
  EXPECT_THAT(salvage(fileOf({"first", big, big, "last"}).erase(100, 500)).payloads, ElementsAre("first", big, "last"));
}

TEST(Recovery, FindsTheRecordBehindAHundredThousandLyingHeaders) {
  const std::string liar = must(framed(std::string(2'000'000, 'x'))).substr(0, kHeaderBytes);
  std::string file = fileOf({"first"}) + "garbage where a header should be";
  for (int i = 0; i < 100'000; ++i) file += liar;
  const std::string last = randomBytes(2'500'000, 6);
  const Salvage saved = salvage(file + fileOf({last}));
  EXPECT_TRUE(saved.payloads == std::vector<std::string>({"first", last}));
}

TEST(Compression, IsDetectedByContentAndWrittenAsTensorFlowWritesIt) {
  const std::string plain = bytesOf(fixture("detection/train.tfrecord"));
  for (const Compression compression : {Compression::Gzip, Compression::Zlib}) {
    const std::string theirs = bytesOf(fixture(std::string(kCompressionNames[compression])) / "train.tfrecord");
    EXPECT_EQ(fileOf(salvage(theirs).payloads), plain);
    EXPECT_EQ(compressed(plain, compression), theirs);
  }
}

TEST(Compression, APlainFileMayStartWithEitherMagic) {
  for (const std::size_t length : {0x088b1fU, 0x9c78U})
    EXPECT_EQ(salvage(fileOf({std::string(length, 'x')})).payloads.size(), 1);
}

TEST(Compression, ReadsEveryMemberEvenEmptyOnesAndRecordsThatSpanThem) {
  const std::string file = fileOf(kSmallRecords);
  const auto member = [](std::string_view bytes) { return compressed(bytes, Compression::Gzip); };
  const Salvage saved = salvage(member("") + member(file.substr(0, 70)) + member("") + member(file.substr(70)));
  EXPECT_EQ(saved.payloads, kSmallRecords);
  EXPECT_THAT(saved.notices, IsEmpty());
}

TEST(Compression, ReportsWhatTensorFlowSilentlyAccepts) {
  const std::string gzip = compressed(fileOf(kSmallRecords), Compression::Gzip);
  const std::string zlib = compressed(fileOf(kSmallRecords), Compression::Zlib);
  EXPECT_EQ(salvage(gzip.substr(0, gzip.size() - 3)).payloads, kSmallRecords);
  EXPECT_THAT(messagesOf(salvage(gzip.substr(0, gzip.size() - 3)).notices), ElementsAre(HasSubstr("file-truncated")));
  EXPECT_THAT(messagesOf(salvage(zlib + zlib).notices), ElementsAre(HasSubstr("second zlib stream")));
  EXPECT_THAT(messagesOf(salvage(gzip + "junk").notices), ElementsAre(HasSubstr("4 bytes of something else")));
}

TEST(Compression, JumpsAnywhereThroughCheckpointsUnderOnePercent) {
  const std::string bytes = randomBytes(13 << 20, 7, 100);
  const TempFolder folder;
  const std::string gzip =
      compressed(bytes.substr(0, 6 << 20), Compression::Gzip) + compressed(bytes.substr(6 << 20), Compression::Gzip);
  const auto source = makeByteSource(must(openFile(folder.write("big", gzip))), Compression::Gzip, 1000);
  EXPECT_EQ(source->reader()->read(ByteOffset(bytes.size() - 5), 100), bytes.substr(bytes.size() - 5));
  EXPECT_GT(source->saveCheckpoints().size(), 3 * 32'768);
  EXPECT_LT(source->saveCheckpoints().size(), bytes.size() / 100);
  const auto reader = source->reader();
  for (const std::size_t at : {12U << 20, 5U << 20, 77U, (6U << 20) - 10, 9U << 20}) {
    EXPECT_TRUE(reader->read(ByteOffset(at), 1 << 21) == std::string_view(bytes).substr(at, 1 << 21)) << at;
  }
  EXPECT_THAT(source->faults(), IsEmpty());
}

TEST(Identify, SaysWhatAFileIsInstead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"},
      {"PK\x03\x04" + randomBytes(99, 1), "zip archive"},
      {compressed(std::string(257, '\0') + "ustar" + std::string(250, '\0') + fileOf({"inside"}), Compression::Gzip),
       "tar archive"},
      {"just some words\n", "a text file"},
      {"\x01" + randomBytes(5000, 2), "no record with valid checksums"}};
  for (const auto& each : cases) {
    ASSERT_THROWS_WITH(salvage(each.first), "data.tfrecord: not a TFRecord file");
    ASSERT_THROWS_WITH(salvage(each.first), each.second);
  }
}

TEST(Limits, ARecordPastTheLimitIsRefusedUnread) {
  const TempFolder folder;
  const std::string length = fromHex("000000c000000000");
  const std::uint32_t checksum = maskCrc(crc32c(length));
  const fs::path path =
      folder.write("huge.tfrecord", length + std::string(reinterpret_cast<const char*>(&checksum), 4));
  fs::resize_file(path, 0xc0000000ULL + kFramingBytes);
  EXPECT_THAT(RecordReader(*open(path)).read(RecordId(0), Payloads::Check).damage, HasSubstr("limit of 2 GiB"));
}

}  // namespace
}  // namespace rl::test
