#include "core/dataset/open/open.h"

#include <set>

#include <sys/resource.h>

#include "core/dataset/catalog/statistics.h"
#include "core/dataset/open/shard_name.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::vector<std::string> shardNamesOf(const DatasetPtr& dataset) {
  std::vector<std::string> names;
  for (const Shard& shard : dataset->shards) names.push_back(shard.name.text() + ':' + shard.split);
  return names;
}

TEST(Opening, SearchesFoldersByContentInBytewiseOrder) {
  const TempFolder folder;
  for (const char* name :
       {"valid/x.bin", "train/b.tfrecord", "train/B.tfrecord", "coco_test2017.record", ".hidden/x.tfrecord"})
    folder.write(name, fileOf({"a"}));
  folder.write("README.md", "# Notes");
  folder.write("train/empty.log", "");
  fs::create_directory_symlink(folder.path(), folder / "loop");
  const DatasetPtr dataset = open(folder.path());
  EXPECT_THAT(shardNamesOf(dataset), ElementsAre("coco_test2017.record:test", "train/B.tfrecord:train",
                                                 "train/b.tfrecord:train", "valid/x.bin:val"));
  EXPECT_THAT(dataset->notices(), IsEmpty());
}

TEST(Opening, ExpandsGlobsAndShardCountsAndReportsGaps) {
  const TempFolder folder;
  for (const char* name :
       {"a-00000-of-00003", "a-00002-of-00003", "b-00001-of-00002.tfrecord", "b-00002-of-00002.tfrecord"})
    folder.write(name, fileOf({"a"}));
  EXPECT_THAT(messagesOf(open(folder / "a@3")->notices()),
              ElementsAre(HasSubstr("a-00001-of-00003: this shard is missing")));
  EXPECT_EQ(open(folder / "b@2.tfrecord")->shards.size(), 2);
  EXPECT_THAT(open(folder / "b-*")->notices(), IsEmpty());
  EXPECT_THAT(open(folder / "b-00001-of-00002.tfrecord")->unopenedSiblings,
              ElementsAre(folder / "b-00002-of-00002.tfrecord"));
  ASSERT_THROWS_WITH(open(folder / "c*"), "no file matches");
}

TEST(Opening, BadFilesAreNamedAndTheRestStaysUsable) {
  const TempFolder folder;
  const DatasetPtr dataset =
      open(fixture("detection"), {.inputs = {folder / "gone", folder.write("text.tfrecord", "some words here"),
                                             folder.write("empty.tfrecord", "")}});
  EXPECT_EQ(dataset->index.size(), 6);
  EXPECT_THAT(messagesOf(dataset->notices()),
              ElementsAre(HasSubstr("gone: no such file"), HasSubstr("text.tfrecord: not a TFRecord"),
                          HasSubstr("empty.tfrecord: the file is empty")));
}

TEST(Opening, AFileNamedLikeItsSiblingsIsAShardWhateverItHolds) {
  const std::vector<std::array<const char*, 3>> sets{{"part-r-00000", "part-r-00001", "part-r-00002"},
                                                     {"train.bin", "val.bin", "test.bin"},
                                                     {"train/data_9", "valid/data_10", "train/data_11"},
                                                     {"part-aa", "part-ab", "part-ac"},
                                                     {"cats.dat", "dogs.dat", "cows.dat"}};
  const std::vector<std::pair<std::string, std::string>> contents{
      {std::string(5000, '\0'), "file-unreadable"},
      {std::string(900, '\x81'), "file-unreadable"},
      {"<html>Not found", "file-unreadable"},
      {"", "file-empty"},
      {std::string(300'000, '\0') + fileOf({"saved"}), "record-corrupt"}};
  for (const auto& [first, bad, last] : sets) {
    for (const auto& [content, check] : contents) {
      const TempFolder folder;
      for (const char* name : {first, last}) folder.write(name, fileOf({"a"}));
      folder.write(bad, content);
      folder.write("_SUCCESS", "");
      folder.write("README", "Some words");
      folder.write(std::string(first) + ".idx", "0 17\n");
      folder.write("weights-1.h5", std::string(900, '\x81'));
      const DatasetPtr dataset = open(folder.path());
      EXPECT_THAT(messagesOf(dataset->fileNotices),
                  ElementsAre(testing::StartsWith(check + ": " + (folder / bad).native())));
      EXPECT_EQ(exportTo(edited(dataset, {}), {.dryRun = true}).has_value(), content.empty());
    }
  }
}

TEST(Opening, ALinkToNowhereOrZerosBesideTheOnlyShardAreShardsToo) {
  const TempFolder folder;
  folder.write("cats-0.bin", fileOf({"a"}));
  folder.write("dogs.bin", std::string(100, '\0'));
  folder.write("embeddings.bin", std::string(900, '\x81'));
  fs::create_symlink("gone", folder / "cats-1.bin");
  EXPECT_THAT(messagesOf(open(folder / "*")->fileNotices), ElementsAre(HasSubstr("cats-1.bin"), HasSubstr("dogs.bin")));
  EXPECT_THAT(messagesOf(open(folder.path())->fileNotices),
              ElementsAre(HasSubstr("cats-1.bin"), HasSubstr("dogs.bin")));
}

TEST(Opening, AThousandShardsNeedFewDescriptors) {
  const TempFolder folder;
  for (int i = 0; i < 1024; ++i) folder.write(fmt::format("train-{:05}-of-01024", i), fileOf({"a", "b"}));
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit low{64, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  const DatasetPtr dataset = open(folder.path());
  EXPECT_EQ(must(exportTo(edited(dataset, {}), {.dryRun = true})).records, 2048);
  setrlimit(RLIMIT_NOFILE, &usual);
}

TEST(Opening, ByteOffsetsCountUncompressedBytesAndMustBeRecordStarts) {
  const auto second = static_cast<std::int64_t>(open(fixture("detection"))->index.place(RecordId(1)).key.value);
  for (const std::int64_t buffer : {-1, 0, 7})
    EXPECT_EQ(open(fixture("gzip"), {.byteOffsets = {second}, .bufferSize = buffer})->index.size(), 5);
  const DatasetPtr two = open(fixture("zlib"), {.inputs = {fixture("gzip")}, .byteOffsets = {second, 0}});
  EXPECT_EQ(two->index.recordsOfShard(0).end, RecordId(6));  // offsets go in the order given, and shards are sorted
  EXPECT_EQ(two->index.size(), 11);
  EXPECT_EQ(open(fixture("gzip"), {.byteOffsets = {1 << 30}})->index.size(), 0);
  ASSERT_THROWS_WITH(open(fixture("gzip"), {.byteOffsets = {5}}), fmt::format("start at 0 and {}", second));
  ASSERT_THROWS_WITH(open(fixture("gzip"), {.byteOffsets = {0, 0}}), "2 byte offsets were given for 1 file");
  ASSERT_THROWS_WITH(open(fixture("gzip"), {.compression = Compression::None}), "its compression is gzip");
}

TEST(Opening, EachFileUsesTheNearestLabelMap) {
  const TempFolder folder;
  const std::string records = bytesOf(fixture("detection/train.tfrecord"));
  for (const char* name : {"a/x.tfrecord", "b/c/y.tfrecord"}) folder.write(name, records);
  folder.write("a/graph.pbtxt", "node { name: 'x' }");
  for (const char* name : {"label_map.pbtxt", "b/c/one.pbtxt"}) folder.write(name, "item { id: 1 name: 'disc' }");
  folder.write("b/c/other.pbtxt", "item { id: 1 name: 'disc' } item { id: 9 name: 'ring' }");
  const DatasetPtr dataset = open(folder.path());
  EXPECT_EQ(dataset->sidecarName(dataset->schema->labelMaps.forShard(0).objects->file().path), "label_map.pbtxt");
  EXPECT_EQ(dataset->sidecarName(dataset->schema->labelMaps.forShard(1).objects->file().path), "b/c/one.pbtxt");
  EXPECT_THAT(messagesOf(dataset->notices()), ElementsAre(HasSubstr("other.pbtxt could be too")));
  EXPECT_THAT(open(folder.path(), {.labelMap = folder / "b/c/other.pbtxt"})->notices(), IsEmpty());
}

TEST(Opening, PointsOutFilesOfAnotherLayoutAndIdsThatDisagreeWithTheMap) {
  EXPECT_THAT(messagesOf(open(fixture("detection"), {.inputs = {fixture("tfds")}})->notices()),
              ElementsAre(HasSubstr("00001: its records lack the keys")));
  const TempFolder folder;
  const fs::path shifted =
      folder.write("map.pbtxt", "item {id: 2 name: 'disc'} item {id: 3 name: 'block'} item {id: 4 name: 'bar'}");
  EXPECT_THAT(messagesOf(open(fixture("detection"), {.labelMap = shifted})->notices()),
              ElementsAre(HasSubstr("its ids are not those in the records")));
}

TEST(Indexing, SnapshotsAreUsableWhileTheIndexGrows) {
  const TempFolder folder;
  Job job;
  const DatasetPtr opened =
      must(openFiles({{folder.write("x.tfrecord", fileOf(std::vector<std::string>(10'000, "payload")))}}, job));
  std::vector<DatasetPtr> snapshots;
  const DatasetPtr whole = must(
      indexRecords(*opened, Payloads::Trust, job, [&](const DatasetPtr& partial) { snapshots.push_back(partial); }));
  EXPECT_EQ(whole->index.size(), 10'000);
  EXPECT_LT(snapshots.at(0)->index.size(), 1000);
  EXPECT_EQ(RecordReader(*snapshots[0]).read(RecordId(100), Payloads::Check).stored.payload, "payload");
  job.requestStop();
  EXPECT_TRUE(indexRecords(*opened, Payloads::Trust, job).error().cancelled());
}

TEST(Sources, ThatChangeWhileOpenGiveErrorsAndNoCrash) {
  const std::vector<std::pair<std::string, std::function<void(const fs::path&)>>> accidents{
      {"was cut", [](const fs::path& path) { fs::resize_file(path, 10); }},
      {"was removed", [](const fs::path& path) { fs::remove(path); }},
      {"was replaced", [](const fs::path& path) { must(replaceFile(path, fileOf({"other"}))); }}};
  for (const auto& [cause, happen] : accidents) {
    const TempFolder folder;
    const fs::path path = folder.write("in/x.tfrecord", fileOf(std::vector(20, std::string(5000, 'x'))));
    const EditedDatasetPtr source = edited(open(path), {});
    happen(path);
    EXPECT_EQ(source->reader()->read(RecordId(19), Payloads::Check).damage.empty(), cause != "was cut");
    Job job;
    EXPECT_THAT(errorOf(buildCatalog(source, nullptr, job)), HasSubstr(cause));
    EXPECT_THAT(errorOf(exportTo(source, {folder / "out"})), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace rl::test
