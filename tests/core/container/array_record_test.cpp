#include <random>

#include "core/dataset/open/open.h"
#include "core/formats/format.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::vector<std::string> payloadsOfDataset(const Location& input) {
  const RecordSource source(open(input));
  const auto reader = source.reader();
  std::vector<std::string> payloads(source.dataset().index.size());
  // Backwards, so that each is sought.
  for (auto id = static_cast<std::uint32_t>(payloads.size()); id-- > 0;)
    payloads[id] = reader->read(RecordId(id), Payloads::Check).stored.payload;
  return payloads;
}

std::vector<std::string> detectionPayloads(int times) {
  std::vector<std::string> all;
  for (int i = 0; i < times; ++i)
    std::ranges::move(payloadsIn(fixture("detection/train.tfrecord")), std::back_inserter(all));
  return all;
}

DatasetPtr verified(const fs::path& path) {
  Job job;
  return must(openDataset({.inputs = {path}}, job, Payloads::Check));
}

TEST(ArrayRecords, AreReadWithEachCompressionThatTheirWriterHas) {
  EXPECT_EQ(payloadsOfDataset(fixture("array_record")), detectionPayloads(2));
  EXPECT_EQ(payloadsOfDataset(fixture("containers/snappy.array_record")), detectionPayloads(1));
  ASSERT_THROWS_WITH(open(fixture("containers/transposed.array_record")), "without the option transpose");
}

TEST(ArrayRecords, AreWrittenAcrossBlocksWhateverTheSizes) {
  const TempFolder folder;
  std::mt19937 random(1);
  std::vector<std::string> payloads{""};
  for (std::size_t size = 65'340; size < 65'540; size += 7) {
    for (char& byte : payloads.emplace_back(size, '\0')) byte = static_cast<char>(random());
  }
  Job job;
  must(exportAs(kArrayRecord.exporter, edited(open(folder.write("in/train.tfrecord", fileOf(payloads))), {}),
                {.folder = folder / "out"}, nullptr, job));
  EXPECT_EQ(payloadsOfDataset(folder / "out/train.array_record"), payloads);
  EXPECT_THAT(verified(folder / "out")->fileNotices, IsEmpty());
  must(exportTo(edited(open(folder / "out"), {}), {.folder = folder / "back"}));
  EXPECT_EQ(payloadsIn(folder / "back/train.tfrecord"), payloads);
}

TEST(ArrayRecords, AFlippedBitSpoilsItsChunkAndACutLosesTheIndex) {
  const TempFolder folder;
  std::string bytes = bytesOf(fixture("array_record/train.array_record-00000-of-00002"));
  const DatasetPtr cut = verified(folder.write("cut.array_record", bytes.substr(0, 70'000)));
  EXPECT_EQ(cut->index.size(), 6);
  EXPECT_THAT(messagesOf(cut->fileNotices), ElementsAre(HasSubstr("its index cannot be read (the file is cut short)")));
  bytes[200] ^= 1;
  EXPECT_THAT(messagesOf(verified(folder.write("flipped.array_record", bytes))->fileNotices),
              ElementsAre(HasSubstr("record 0 at index 0: its chunk fails its checksum")));
}

TEST(ArrayRecords, TfdsIsToldOfTheFormat) {
  const TempFolder folder;
  Job job;
  fs::copy(fixture("tensors/tfds"), folder / "in");
  folder.write("in/dataset_info.json", R"({"name": "toy", "fileFormat": "tfrecord", "splits": [{"name": "train"}]})");
  must(exportAs(kArrayRecord.exporter, edited(open(folder / "in"), {}), {.folder = folder / "out"}, nullptr, job));
  EXPECT_EQ(jsonIn(folder / "out/dataset_info.json")["fileFormat"], "array_record");
  const DatasetPtr written = open(folder / "out");
  EXPECT_THAT(written->shards.front().name.text(), HasSubstr(".array_record-00000-of-"));
  EXPECT_TRUE(written->shards.front().tfdsPlace);
  EXPECT_EQ(&formatOf(*written), &kArrayRecord);
}

TEST(Snappy, IsReadAndWrittenAndItsDamageIsNamed) {
  const TempFolder folder;
  const fs::path file = fixture("containers/snappy.tfrecord");
  EXPECT_EQ(payloadsOfDataset(file), detectionPayloads(50));
  must(exportTo(edited(open(file), {}), {.folder = folder / "out"}));
  EXPECT_EQ(open(folder / "out")->shards.front().container->compression(), Compression::Snappy);
  EXPECT_EQ(payloadsOfDataset(folder / "out"), detectionPayloads(50));
  const std::string bytes = bytesOf(folder / "out/snappy.tfrecord");
  const DatasetPtr cut = verified(folder.write("cut.tfrecord", bytes.substr(0, bytes.size() - 5)));
  EXPECT_GT(cut->index.size(), 100);
  EXPECT_THAT(messagesOf(cut->fileNotices), ElementsAre(HasSubstr("file-truncated")));
}

}  // namespace
}  // namespace rl::test
