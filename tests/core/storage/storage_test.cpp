#include "core/dataset/catalog/statistics.h"
#include "core/dataset/open/open.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// The local files under other names, read by copying, where one chosen read fails.
class FlakyStorage final : public Storage {
 public:
  FlakyStorage() { storageKinds().insert(storageKinds().begin(), this); }
  FlakyStorage(const FlakyStorage&) = delete;
  FlakyStorage& operator=(const FlakyStorage&) = delete;
  ~FlakyStorage() override { std::erase(storageKinds(), this); }

  static Location nameOf(const Location& local) { return std::string(kScheme) + local.text(); }

  bool serves(const Location& location) const override { return location.text().starts_with(kScheme); }
  FileStatus status(const Location& location) const override { return statusOf(localOf(location)); }
  std::vector<Location> match(const std::string& /*pattern*/) const override { return {}; }
  Location resolve(const Location& location) const override { return location; }

  Result<StoredFilePtr> open(const Location& file) const override {
    RL_ASSIGN(std::string bytes, readFile(localOf(file), 1 << 30));
    return std::make_shared<File>(file, std::move(bytes), readsLeft);
  }

  Result<std::vector<FolderEntry>> list(const Location& folder) const override {
    RL_ASSIGN(std::vector<FolderEntry> entries, listFolder(localOf(folder)));
    for (FolderEntry& entry : entries) entry.location = nameOf(entry.location);
    return entries;
  }

  mutable std::atomic<std::int64_t> readsLeft = 1'000'000;

 private:
  class File final : public StoredFile {
   public:
    File(const Location& name, std::string bytes, std::atomic<std::int64_t>& readsLeft)
        : StoredFile(name, bytes.size()), bytes_(std::move(bytes)), readsLeft_(readsLeft) {}

    std::string version() const override { return {}; }
    Result<> checkUnchanged() const override { return {}; }
    Result<std::string_view> read(std::uint64_t offset, std::size_t size, std::string& scratch) const override {
      if (readsLeft_-- == 0) return failAt(location(), ErrorCode::System, "the line is down");
      return scratch = bytes_.substr(std::min<std::size_t>(offset, bytes_.size()), size);
    }

   private:
    std::string bytes_;
    std::atomic<std::int64_t>& readsLeft_;
  };

  static constexpr std::string_view kScheme = "flaky:";
  static Location localOf(const Location& location) {
    return location.text().substr(std::min(kScheme.size(), location.text().size()));
  }
};

Result<std::vector<std::string>> countsOf(const Location& input) {
  Job job(1);
  RL_ASSIGN(const DatasetPtr dataset, openDataset({.inputs = {input}}, job, Payloads::Check));
  RL_ASSIGN(const Statistics statistics, scanStatistics(RecordSource(dataset), nullptr, nullptr, job));
  std::vector<std::string> lines = messagesOf(dataset->notices());
  for (const ClassCount& each : statistics.classes) lines.push_back(fmt::format("{} {}", each.title(), each.boxes));
  return lines;
}

TEST(Storages, AnotherKindServesADatasetAndItsLabelMap) {
  const FlakyStorage storage;
  for (const char* name : {"detection", "gzip", "zlib", "tfds"})
    EXPECT_EQ(must(countsOf(FlakyStorage::nameOf(fixture(name)))), must(countsOf(fixture(name)))) << name;
}

TEST(Storages, AFailedReadIsNeverTakenForDamageOrForTheEnd) {
  const FlakyStorage storage;
  for (const char* name : {"detection", "gzip", "tfds"}) {
    const std::vector<std::string> whole = must(countsOf(fixture(name)));
    for (std::int64_t reads = 0;; ++reads) {
      storage.readsLeft = reads;
      const auto counts = countsOf(FlakyStorage::nameOf(fixture(name)));
      if (storage.readsLeft >= 0) {
        EXPECT_EQ(counts, whole);
        break;
      }
      const std::string said = counts ? join(*counts, "\n") : errorOf(counts);
      ASSERT_TRUE(counts == whole || said.find("the line is down") != std::string::npos) << said << " after " << reads;
      ASSERT_THAT(said, Not(testing::ContainsRegex("record-corrupt|file-truncated"))) << name << " after " << reads;
    }
  }
}

}  // namespace
}  // namespace rl::test
