#include "core/dataset/discovery.h"

#include <algorithm>
#include <map>
#include <set>

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/dataset/shard_name.h"
#include "core/io/manifest.h"
#include "core/layout/image_folder.h"

namespace rl {
namespace {

class Discoverer {
 public:
  explicit Discoverer(const Job& job) : job_(job) {}

  void addInput(const std::string& input) {
    std::error_code ignored;
    if (isFolder(input)) return addFolder(input);
    if (fs::exists(fs::symlink_status(input, ignored))) return addFile(input, Expectation::TfRecord, {}, true);
    const bool isPattern = input.find_first_of("*?[{~") != std::string::npos;
    const std::vector<fs::path> matches = isPattern ? expandGlob(input) : expandShardCount(input);
    for (const fs::path& match : matches) {
      if (isFolder(match)) {
        addFolder(match);
      } else {
        addFile(match, isPattern ? expectationByName(match) : Expectation::TfRecord, {}, false);
      }
    }
    if (!matches.empty()) return;
    const char* cause = isPattern ? "no file matches this pattern" : "no such file or folder";
    note(input, fmt::format("{}: {}", displayPath(input), cause));
  }

  Discovery take() { return std::move(discovery_); }

 private:
  static Expectation expectationByName(const fs::path& path) {
    return namedLikeTfRecord(path) ? Expectation::TfRecord : Expectation::Stray;
  }

  /// "train@8" and "train@8.tfrecord" stand for train-0000i-of-00008, with or without an ending.
  static std::vector<fs::path> expandShardCount(const fs::path& input) {
    static const RE2 pattern(R"((.*)@(\d{1,7})(\D.*|))", RE2::Latin1);
    std::string stem;
    std::string ending;
    std::int64_t count = 0;
    std::vector<fs::path> paths;
    if (!RE2::FullMatch(input.filename().native(), pattern, &stem, &count, &ending)) return paths;
    for (const auto& entry : listFolder(input.parent_path()).value_or(std::vector<fs::directory_entry>())) {
      const auto name = ShardName::parse(entry.path().filename());
      if (name && name->prefix == stem + '-' && name->count == count &&
          (ending.empty() ? namedLikeTfRecord(entry.path()) : name->suffix.ends_with(ending))) {
        paths.push_back(entry.path());
      }
    }
    return paths;
  }

  void addFolder(const fs::path& folder) {
    discovery_.folders.push_back(folder);
    search(folder, folder);
  }

  void search(const fs::path& folder, const fs::path& inputFolder) {
    if (job_.stopRequested() || !seen_.insert(resolvedPath(folder)).second) return;  // links can make loops
    const auto entries = listFolder(folder);
    if (!entries) return note(folder, entries.error().message);
    for (const fs::directory_entry& entry : *entries) {
      const std::string name = entry.path().filename();
      std::error_code ignored;
      // A folder of photos can hold a million files, and opening each would take minutes.
      if (name.starts_with('.') || name == "__MACOSX" || name == "lost+found" || hasImageExtension(name)) continue;
      if (entry.is_directory(ignored)) {
        search(entry.path(), inputFolder);
      } else if (entry.is_regular_file(ignored) || !entry.exists(ignored) || namedLikeTfRecord(name)) {
        addFile(entry.path(), expectationByName(name), inputFolder, false);
      }
    }
  }

  void addFile(const fs::path& path, Expectation expectation, const fs::path& inputFolder, bool namedAlone) {
    if (!seen_.insert(resolvedPath(path)).second) return;
    noteIfUnfinished(path.parent_path());
    discovery_.candidates.push_back(
        {path, expectation, inputFolder.empty() ? path.parent_path() : inputFolder, namedAlone});
  }

  void noteIfUnfinished(const fs::path& folder) {
    if (!checkedFolders_.insert(folder).second || !isFile(folder / kUnfinishedName)) return;
    note(folder / kUnfinishedName,
         fmt::format("{}: an export to this folder was interrupted, so files may be missing; run it again",
                     displayPath(folder.empty() ? "." : folder)));
  }

  void note(const fs::path& path, std::string message) {
    discovery_.notices.push_back({Notice::Kind::FileUnreadable, std::move(message), path});
  }

  const Job& job_;
  Discovery discovery_;
  std::set<fs::path> seen_;
  std::set<fs::path> checkedFolders_;
};

struct ShardSet {
  ShardName name;
  std::set<std::int64_t> opened;
  bool namedAlone = true;
};

Notice describeMissing(const fs::path& folder, const ShardName& name, const std::vector<std::int64_t>& missing) {
  constexpr std::size_t kMostNamed = 8;
  const fs::path first = folder / name.withIndex(missing.front());
  std::vector<std::string> others;
  for (std::size_t i = 1; i < std::min(missing.size(), kMostNamed); ++i) others.push_back(std::to_string(missing[i]));
  if (missing.size() > kMostNamed)
    others.push_back(fmt::format("and {} more", formatCount(missing.size() - kMostNamed)));
  const std::string rest =
      others.empty() ? "" : fmt::format(", as {} {}", others.size() > 1 ? "are" : "is", join(others, ", "));
  return {Notice::Kind::ShardMissing, fmt::format("{}: this shard is missing{}", displayPath(first), rest), first};
}

bool startsWithZeros(const fs::path& path) {
  constexpr std::size_t kLookedAt = 4096;
  const auto file = MappedFile::open(path);
  const std::string_view start = file ? (*file)->bytes().substr(0, kLookedAt) : "";
  return !start.empty() && start.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

Result<Discovery> discoverFiles(const std::vector<std::string>& inputs, const Job& job) {
  Discoverer discoverer(job);
  for (const std::string& input : inputs) discoverer.addInput(input);
  if (job.stopRequested()) return cancelled();
  return discoverer.take();
}

void SiblingNames::add(const fs::path& shard) {
  const std::string pattern = shardPatternOf(shard);
  patterns_.insert(pattern);
  Family& family =
      families_.try_emplace({shard.parent_path(), fs::path(pattern).extension()}, Family{pattern}).first->second;
  family.patterns.insert(pattern);
  family.commonStart.erase(std::ranges::mismatch(family.commonStart, pattern).in1, family.commonStart.end());
}

bool SiblingNames::include(const fs::path& path) const {
  const std::string pattern = shardPatternOf(path);
  if (patterns_.contains(pattern)) return true;
  const fs::path extension = fs::path(pattern).extension();
  const auto found = families_.find({path.parent_path(), extension});
  if (found == families_.end()) return false;
  // Names that differ by more than a number, as "part-aa" and "part-ac" or "cats.bin" and "dogs.bin" do.
  const Family& family = found->second;
  const std::string words = family.commonStart.substr(0, family.commonStart.find_last_of("-_. ") + 1);
  const std::string& start = extension.empty() && words.empty() ? family.commonStart : words;
  if (family.patterns.size() > 1 && pattern.starts_with(start) && !(start.empty() && extension.empty())) return true;
  return startsWithZeros(path);  // no other kind of file is stored so
}

ShardSets checkShardSets(const std::vector<Candidate>& opened) {
  std::map<std::tuple<fs::path, std::string, std::string>, ShardSet> sets;
  for (const Candidate& file : opened) {
    const auto name = ShardName::parse(file.path.filename());
    if (!name) continue;
    ShardSet& set =
        sets.try_emplace({file.path.parent_path(), name->prefix, name->suffix}, ShardSet{*name}).first->second;
    set.name.indexDigits = std::max(set.name.indexDigits, name->indexDigits);
    set.opened.insert(name->index);
    set.namedAlone = set.namedAlone && file.namedAlone;
  }
  ShardSets result;
  for (const auto& [place, set] : sets) {
    if (std::ssize(set.opened) >= set.name.count) continue;
    const fs::path& folder = std::get<0>(place);
    std::set<std::int64_t> present = set.opened;
    for (const auto& entry : listFolder(folder).value_or(std::vector<fs::directory_entry>())) {
      const auto name = ShardName::parse(entry.path().filename());
      if (name && name->prefix == set.name.prefix && name->suffix == set.name.suffix &&
          present.insert(name->index).second) {
        result.unopenedSiblings.push_back(entry.path());
      }
    }
    const std::int64_t first = present.contains(set.name.count) ? 1 : 0;  // some writers count from 1
    std::vector<std::int64_t> missing;
    for (std::int64_t index = first; index < first + set.name.count; ++index) {
      if (!present.contains(index)) missing.push_back(index);
    }
    // A shell expands `train-*` before we see it, so several named shards count as a set too.
    if (!missing.empty() && (!set.namedAlone || set.opened.size() > 1)) {
      result.missing.push_back(describeMissing(folder, set.name, missing));
    }
  }
  return result;
}

}  // namespace rl
