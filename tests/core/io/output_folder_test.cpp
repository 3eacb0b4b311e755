#include <cerrno>
#include <fstream>

#include <sys/stat.h>

#include "core/io/staged_folder.h"
#include "tests/core/io/system_faults.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

using namespace std::chrono_literals;

class OutputFolders : public testing::Test {
 protected:
  static constexpr bool kRefuse = false;
  static constexpr bool kReplace = true;
  using Content = std::map<std::string, std::string>;

  static Result<> put(const fs::path& destination, const Content& content, bool force) {
    RL_ASSIGN(const auto staged, StagedFolder::create(destination, force));
    for (const auto& [name, bytes] : content) RL_TRY(staged->writeFile(name, bytes));
    return staged->commit();
  }

  Content written() const {
    Content files = filesIn(out);
    EXPECT_EQ(files.erase(".recordlens-export"), 1);
    return files;
  }

  fs::path stagingPlace() const {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path())) {
      if (isStagingName(entry.path().filename().native())) return entry.path();
    }
    return {};
  }

  TempFolder folder;
  fs::path out = folder / "out";
  Content first{{"a.txt", "one"}, {"images/deep/b.jpg", "two"}};
  Content second{{"c.txt", "three"}, {"images/d.jpg", "four"}};
};

TEST_F(OutputFolders, ThatExistAreFilledAndKeepTheirModeAndIdentity) {
  fs::create_directory(out);
  ASSERT_EQ(::chmod(out.c_str(), 02770), 0);
  struct stat before{};
  ::stat(out.c_str(), &before);
  for (const auto& [content, existing] : {std::pair(first, kRefuse), {second, kReplace}}) {
    must(put(out, content, existing));
    struct stat after{};
    ::stat(out.c_str(), &after);
    EXPECT_EQ(after.st_ino, before.st_ino);
    EXPECT_EQ(after.st_mode, before.st_mode);
    EXPECT_EQ(written(), content);
    EXPECT_EQ(stagingPlace(), "");
  }
}

TEST_F(OutputFolders, MayBeTheWorkingFolderOrTheTopOfADisk) {
  fs::create_directories(out / "lost+found");
  const fs::path usual = fs::current_path();
  fs::current_path(out);
  const Result<> outcome = put(".", first, kRefuse).and_then([&] { return put(".", second, kReplace); });
  const bool seen = isFile("c.txt");
  fs::current_path(usual);
  must(outcome);
  EXPECT_TRUE(seen);
  EXPECT_TRUE(isFolder(out / "lost+found"));
}

TEST_F(OutputFolders, NeedNoFolderToBeRenamed) {
  const SystemFaults faults([](std::string_view call, int) { return call == "rename folder" ? EOPNOTSUPP : 0; });
  must(put(out, first, kRefuse));
  EXPECT_EQ(written(), first);
  must(put(out, second, kReplace));
  EXPECT_EQ(written(), second);
  EXPECT_FALSE(fs::exists(out / "images/deep"));
  EXPECT_EQ(stagingPlace(), "");
}

TEST_F(OutputFolders, AreNotReplacedAfterAnyHandEdit) {
  const std::vector<std::function<void()>> edits{[&] { folder.write("out/images/deep/b.jpg", "TWO"); },
                                                 [&] {
                                                   const auto time = fs::last_write_time(out / "a.txt");
                                                   folder.write("out/a.txt", "eno");
                                                   fs::last_write_time(out / "a.txt", time);
                                                 },
                                                 [&] { fs::rename(out / "a.txt", out / "b.txt"); },
                                                 [&] {
                                                   fs::remove(out / "a.txt");
                                                   fs::create_symlink(folder.write("elsewhere", "one"), out / "a.txt");
                                                 }};
  for (const auto& edit : edits) {
    fs::remove_all(out);
    must(put(out, first, kRefuse));
    const auto running = must(StagedFolder::create(out, kReplace));
    edit();
    const Content before = written();
    EXPECT_THAT(errorOf(StagedFolder::check(out, kReplace)), HasSubstr("was added or changed after the export"));
    EXPECT_THAT(errorOf(running->commit()), HasSubstr("was added or changed after the export"));
    EXPECT_THAT(written(), testing::IsSupersetOf(before));
  }
}

TEST_F(OutputFolders, AreReplacedIfOnlyTheirTimesChanged) {
  must(put(out, first, kRefuse));
  fs::last_write_time(out / "a.txt", fs::file_time_type::clock::now() + 1h);
  must(put(out, second, kReplace));
  EXPECT_EQ(written(), second);
}

TEST_F(OutputFolders, OfTheLastReleaseAreJudgedBySizeAndTime) {
  const auto writeAsLastRelease = [&] {
    fs::remove_all(out);
    fs::last_write_time(folder.write("out/a.txt", "one"), fs::file_time_type::clock::now() - 2h);
    fs::last_write_time(folder.write("out/.recordlens-export", "RecordLens export, version 1\n3 a.txt\n"),
                        fs::file_time_type::clock::now() - 1h);
  };
  writeAsLastRelease();
  folder.write("out/a.txt", "eno");
  EXPECT_THAT(errorOf(put(out, second, kReplace)), HasSubstr("a.txt was added or changed"));
  EXPECT_EQ(bytesOf(out / "a.txt"), "eno");
  writeAsLastRelease();
  must(put(out, second, kReplace));
  EXPECT_EQ(written(), second);
}

TEST_F(OutputFolders, LeaveAnotherHostsStagingAloneUntilItHasLainForADay) {
  for (const char* name : {".recordlens-staging-0123abcd", ".recordlens-staging-0123456789abcdef-4000000-0123abcd"}) {
    const fs::path shard = folder.write(fs::path(name) / "output/shard", "half");
    for (const fs::path& path : {shard.parent_path(), folder / name})
      fs::last_write_time(path, fs::file_time_type::clock::now() - 25h);
    must(put(out, first, kRefuse));
    EXPECT_TRUE(isFile(shard));
    fs::last_write_time(shard, fs::file_time_type::clock::now() - 25h);
    fs::remove_all(out);
    must(put(out, first, kRefuse));
    EXPECT_FALSE(fs::exists(folder / name));
    fs::remove_all(out);
  }
}

TEST_F(OutputFolders, AreNotCommittedWithoutEveryFileAsItWasWritten) {
  const std::vector<std::function<void()>> accidents{
      [&] { fs::remove_all(stagingPlace()); }, [&] { fs::remove(stagingPlace() / "output/a.txt"); },
      [&] { fs::resize_file(stagingPlace() / "output/a.txt", 1); },
      [&] {
        std::ofstream(stagingPlace() / "output/a.txt") << "eno";
        fs::last_write_time(stagingPlace() / "output/a.txt", fs::file_time_type::clock::now() + 1s);
      }};
  for (const auto& happen : accidents) {
    const auto staged = must(StagedFolder::create(out, kRefuse));
    must(staged->writeFile("a.txt", "one"));
    happen();
    must(staged->writeFile("later.txt", "two"));
    EXPECT_THAT(errorOf(staged->commit()), HasSubstr("out/a.txt: another program removed or changed"));
    EXPECT_FALSE(fs::exists(out));
  }
}

TEST_F(OutputFolders, GoToTheFirstOfTwoWriters) {
  fs::create_directory(out);
  auto slower = must(StagedFolder::create(out, kRefuse));
  must(slower->writeFile("slow.txt", "late"));
  must(put(out, first, kRefuse));
  EXPECT_THAT(errorOf(slower->commit()), HasSubstr("not empty"));
  slower.reset();
  EXPECT_EQ(written(), first);
}

TEST(MappedFiles, NeedNoSharedMapping) {
  const SystemFaults faults([](std::string_view call, int) { return call == "shared mapping" ? ENODEV : 0; });
  EXPECT_EQ(open(fixture("detection"))->index.size(), 6);
}

}  // namespace
}  // namespace rl::test
