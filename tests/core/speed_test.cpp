// The short cuts that make large datasets quick must change no result: the cache, and threads that share one file.

#include <fstream>
#include <random>
#include <thread>

#include <sys/stat.h>

#include <QFile>

#include "core/audit/auditor.h"
#include "core/dataset/open.h"
#include "core/dataset/statistics.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// A file that was written a moment ago is not cached.
DatasetPtr openCached(const fs::path& input, const fs::path& cache) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(25))) {
    if (DatasetPtr dataset = open(input, {.cacheFolder = cache, .leastBytesCached = 0}); dataset->cache) return dataset;
  }
}

/// All that opening and auditing find out, as text.
std::vector<std::string> learntFrom(const DatasetPtr& dataset) {
  Job job;
  const auto source = std::make_shared<RecordSource>(dataset);
  const CatalogPtr catalog = must(buildCatalog(source, nullptr, job));
  const FindingsPtr findings = must(Auditor().run({.source = source}, job));
  const Statistics statistics = computeStatistics(*catalog);
  std::vector<std::string> lines = messagesOf(dataset->notices());
  for (const auto& each : statistics.classes) lines.push_back(fmt::format("{} {}", each.title(), each.boxes));
  const auto reader = source->reader();
  FindingWriter writer(*findings, *source);
  for (RecordId id; id.value < dataset->index.size(); ++id) {
    const Record& record = reader->read(id, Payloads::Check);
    lines.push_back(fmt::format("{} {}", record.place.offset.value, record.frame.bytes.size()));
    for (const auto& [finding, message] : writer.write(record)) lines.push_back(message);
  }
  return lines;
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
  EXPECT_EQ(openCached(file, folder / "cache")->index.place(RecordId(1)).offset.value, 17);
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

TEST(SharedFile, StretchesFindWhatOneScanDoesEvenAmongNestedRecordsAndDamage) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::string> payloads;
    for (int i = 0; i < 40; ++i) {
      const std::string filler(random() % 200, 'x');
      payloads.push_back(random() % 4 == 0 ? fileOf({filler, filler, filler}) : filler);
    }
    std::string bytes = fileOf(payloads);
    for (int flips = round % 3; flips > 0; --flips) bytes[12 + random() % (bytes.size() - 12)] ^= 1;
    const TempFolder folder;
    const fs::path file = folder.write("x.tfrecord", bytes.substr(0, bytes.size() - round % 2 * 9));
    EXPECT_EQ(learntFrom(open(file, {.stretchBytes = 100 + random() % 900})), learntFrom(open(file))) << round;
  }
}

TEST(SharedFile, AnyNumberOfThreadsExportsTheSameBytes) {
  const TempFolder folder;
  std::vector<std::string> payloads;
  for (int i = 0; i < 600; ++i) {
    const BytesValues padding{std::string(5000 + i, 'x')};
    payloads.push_back(payloadOf({{kFilename, BytesValues{fmt::format("{}_old", i)}}, {"padding", padding}}));
  }
  const auto source =
      edited(open(folder.write("in/x.tfrecord", fileOf(payloads))), {{op::RegexReplace{kFilename, "_old", ""}}});
  for (const unsigned threads : {1U, 5U}) {
    Job job(threads);
    must(exportRecords(source, {.folder = folder / std::to_string(threads)}, {}, job));
  }
  const auto written = payloadsIn(folder / "5/x.tfrecord");
  EXPECT_EQ(written, payloadsIn(folder / "1/x.tfrecord"));
  ASSERT_EQ(written.size(), payloads.size());
  for (std::size_t i = 0; i < written.size(); ++i)
    EXPECT_EQ(featuresOf(written[i])[kFilename], FeatureValues(BytesValues{std::to_string(i)}));
}

}  // namespace
}  // namespace rl::test
