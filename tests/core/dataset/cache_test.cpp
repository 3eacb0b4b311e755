#include <fstream>
#include <thread>

#include <sys/stat.h>

#include <QFile>

#include "core/base/packer.h"
#include "tests/core/dataset/learnt.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// A file that was written a moment ago is not cached.
DatasetPtr openCached(const fs::path& input, const fs::path& cache) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(25))) {
    if (DatasetPtr dataset = open(input, {.cacheFolder = cache, .leastBytesCached = 0}); dataset->cache) return dataset;
  }
}

std::map<std::string, ino_t> entriesIn(const fs::path& cache) {
  std::map<std::string, ino_t> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    struct stat status{};
    ::stat(entry.path().c_str(), &status);
    entries[entry.path().filename()] = status.st_ino;
  }
  return entries;
}

TEST(CachedAudit, StillVerifiesEveryChecksum) {
  const TempFolder folder;
  const fs::path path = folder.write("in/train.tfrecord", bytesOf(fixture("detection/train.tfrecord")));
  // Only the first write to a mapped page changes the file's times, so the second is like a fault of the disk.
  QFile file(path.c_str());
  ASSERT_TRUE(file.open(QIODevice::ReadWrite));
  volatile uchar* byte = file.map(0, file.size()) + 100;
  *byte = *byte + 0;
  const auto corruptRecords = [&](AuditDepth depth) {
    Job job;
    const auto source = std::make_shared<RecordSource>(openCached(path, folder / "cache"));
    return must(Auditor().run({.source = source, .depth = depth}, job))->tallies[Check::RecordCorrupt].records;
  };
  for (const std::uint64_t expected : {0U, 1U, 0U}) {
    EXPECT_EQ(corruptRecords(AuditDepth::Checksums), expected);
    EXPECT_EQ(corruptRecords(AuditDepth::Images), expected);
    *byte = *byte ^ 1;
  }
}

TEST(CachedValues, AnyByteMayStandForWhetherOneIsPresent) {
  for (const auto& [hex, expected] : {std::pair("ff07", std::optional<std::uint8_t>(7)), {"00", std::nullopt}}) {
    const std::string bytes = fromHex(hex);
    Unpacker unpack(bytes);
    std::optional<std::uint8_t> value = 1;
    unpack(value);
    EXPECT_TRUE(unpack.fitted());
    EXPECT_EQ(value, expected);
  }
}

TEST(Caching, AReopenedDatasetGivesTheSameAndIsNotWorkedOutAgain) {
  for (const char* name : {"detection", "gzip", "rich"}) {
    const TempFolder cache;
    const auto expected = learntFrom(open(fixture(name)));
    EXPECT_EQ(learntFrom(openCached(fixture(name), cache.path())), expected);
    const auto written = entriesIn(cache.path());
    EXPECT_GE(written.size(), 3) << "an index, a catalog and an audit";
    EXPECT_EQ(learntFrom(openCached(fixture(name), cache.path())), expected);
    EXPECT_EQ(entriesIn(cache.path()), written) << name;
  }
}

TEST(Caching, DamagedEntriesAreReplaced) {
  const TempFolder cache;
  const auto expected = learntFrom(openCached(fixture("rich"), cache.path()));
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    for (auto [name, bytes] : filesIn(cache.path())) {
      const std::size_t at = random() % bytes.size();
      cache.write(name, round % 2 == 0 ? bytes.substr(0, at) : bytes.replace(at, 1, 1, static_cast<char>(~bytes[at])));
    }
    EXPECT_EQ(learntFrom(openCached(fixture("rich"), cache.path())), expected);
  }
}

TEST(Caching, AFileRewrittenWithItsSizeAndTimeKeptIsReadAgain) {
  const TempFolder folder;
  const fs::path file = folder.write("in/x.tfrecord", fileOf({"aaa", "b"}));
  const auto time = fs::last_write_time(file);
  learntFrom(openCached(file, folder / "cache"));
  std::ofstream(file, std::ios::binary) << fileOf({"c", "ddd"});
  fs::last_write_time(file, time);
  EXPECT_EQ(openCached(file, folder / "cache")->index.place(RecordId(1)).key.value, 17);
}

TEST(Caching, AnotherLabelMapIsAuditedAgain) {
  const TempFolder folder;
  const fs::path data = folder.copyFixture("detection");
  const auto before = learntFrom(openCached(data, folder / ".cache"));
  std::ofstream(data / "label_map.pbtxt") << "item { id: 7 name: 'other' }";
  const auto after = learntFrom(openCached(data, folder / ".cache"));
  EXPECT_NE(after, before);
  EXPECT_EQ(after, learntFrom(open(data)));
}

TEST(Caching, TheEntriesUsedLongestAgoMakeRoom) {
  const TempFolder folder;
  const Cache cache(folder.path(), 1000);
  for (int i = 0; i < 30; ++i) {
    for (const auto& entry : fs::directory_iterator(folder.path()))
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
    cache.read("0");
    cache.write(std::to_string(i), std::string(100, 'x'));
  }
  EXPECT_LE(filesIn(folder.path()).size(), 10);
  EXPECT_TRUE(cache.read("0") && cache.read("29"));
  EXPECT_FALSE(cache.read("1"));
}

}  // namespace
}  // namespace rl::test
