#include "core/dataset/open/discovery.h"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/dataset/open/shard_name.h"
#include "core/io/manifest.h"
#include "core/layout/image_folder.h"
#include "core/storage/folder_names.h"

namespace rl {
namespace {

class Discoverer {
 public:
  explicit Discoverer(const Job& job) : job_(job) {}

  void addInput(const std::string& input) {
    if (isFolder(input)) return addFolder(input);
    if (isPresent(input)) return addFile(input, Expectation::Records, {}, true);
    const bool isPattern = input.find_first_of("*?[{~") != std::string::npos;
    const std::vector<Location> matches = isPattern ? storageOf(input).match(input) : expandShardCount(input);
    for (const Location& match : matches) {
      if (isFolder(match)) {
        addFolder(match);
      } else {
        addFile(match, isPattern ? expectationByName(match) : Expectation::Records, {}, false);
      }
    }
    if (!matches.empty()) return;
    std::string cause = isPattern ? "no file matches this pattern" : "no such file or folder";
    if (const Location place = input; place.isRemote()) {
      const std::string obstacle = statusOf(isPattern ? place.parent() : place).obstacle;
      if (!obstacle.empty()) cause = obstacle;
    }
    note(input, fmt::format("{}: {}", displayPath(input), cause));
  }

  Discovery take() { return std::move(discovery_); }

 private:
  static Expectation expectationByName(const Location& path) {
    return namedLikeTfRecord(path) ? Expectation::Records : Expectation::Stray;
  }

  /// "train@8" and "train@8.tfrecord" stand for train-0000i-of-00008, with or without an ending.
  static std::vector<Location> expandShardCount(const Location& input) {
    static const RE2 pattern(R"((.*)@(\d{1,7})(\D.*|))", RE2::Latin1);
    std::string stem;
    std::string ending;
    std::int64_t count = 0;
    std::vector<Location> paths;
    if (!RE2::FullMatch(input.filename().text(), pattern, &stem, &count, &ending)) return paths;
    for (const auto& entry : entriesOf(input.parent())) {
      const auto name = ShardName::parse(entry.location.filename());
      if (name && name->prefix == stem + '-' && name->count == count &&
          (ending.empty() ? namedLikeTfRecord(entry.location) : name->suffix.ends_with(ending))) {
        paths.push_back(entry.location);
      }
    }
    // A web server need not list its files.
    for (const std::string& tail : {ending, std::string(".tfrecord")}) {
      const auto pathOf = [&](std::int64_t i) {
        return input.withFilename(fmt::format("{}-{:05}-of-{:05}{}", stem, i, count, tail));
      };
      if (!input.isRemote() || !paths.empty() || !isFile(pathOf(0))) continue;
      for (std::int64_t i = 0; i < count; ++i) paths.push_back(pathOf(i));
    }
    return paths;
  }

  void addFolder(const Location& folder) {
    discovery_.folders.push_back(folder);
    search(folder, folder);
  }

  void search(const Location& folder, const Location& inputFolder) {
    if (job_.stopRequested() || !seen_.insert(resolvedPath(folder)).second) return;  // links can make loops
    const auto entries = namesIn(folder);
    if (!entries) return note(folder, entries.error().message());
    // A folder of photos can hold a million files, or a label file for each, and opening them would take minutes.
    constexpr std::ptrdiff_t kMostOpenedLabels = 20;
    const auto isLabel = [](const NamedEntry& each) {
      return each.kind != EntryKind::Folder && (each.name.ends_with(".txt") || each.name.ends_with(".xml"));
    };
    const bool holdsLabels = std::ranges::count_if(**entries, isLabel) > kMostOpenedLabels;
    for (const NamedEntry& entry : **entries) {
      const std::string& name = entry.name;
      if (name.starts_with('.') || name == "__MACOSX" || name == "lost+found") continue;
      if ((holdsLabels && isLabel(entry)) || hasImageExtension(name)) continue;
      if (entry.kind == EntryKind::Folder) {
        search(folder / name, inputFolder);
      } else if (entry.kind != EntryKind::Other || namedLikeTfRecord(name)) {
        addFile(folder / name, expectationByName(name), inputFolder, false);
      }
    }
  }

  void addFile(const Location& path, Expectation expectation, const Location& inputFolder, bool namedAlone) {
    if (!seen_.insert(resolvedPath(path)).second) return;
    noteIfUnfinished(path.parent());
    if (!inputFolder.empty()) noteIfUnfinished(inputFolder);
    discovery_.candidates.push_back({path, expectation, inputFolder.empty() ? path.parent() : inputFolder, namedAlone});
  }

  void noteIfUnfinished(const Location& folder) {
    if (!checkedFolders_.insert(folder).second || !isFile(folder / kUnfinishedName)) return;
    note(folder / kUnfinishedName,
         fmt::format("{}: an export to this folder was interrupted, so files may be missing; run it again",
                     displayPath(folder.empty() ? "." : folder)));
  }

  void note(const Location& path, std::string message) {
    discovery_.notices.push_back({Notice::Kind::FileUnreadable, std::move(message), path});
  }

  const Job& job_;
  Discovery discovery_;
  std::set<Location> seen_;
  std::set<Location> checkedFolders_;
};

struct ShardSet {
  ShardName name;
  std::set<std::int64_t> opened;
  bool namedAlone = true;
};

Notice describeMissing(const Location& folder, const ShardName& name, const std::vector<std::int64_t>& missing) {
  constexpr std::size_t kMostNamed = 8;
  const Location first = folder / name.withIndex(missing.front());
  std::vector<std::string> others;
  for (std::size_t i = 1; i < std::min(missing.size(), kMostNamed); ++i) others.push_back(std::to_string(missing[i]));
  if (missing.size() > kMostNamed)
    others.push_back(fmt::format("and {} more", formatCount(missing.size() - kMostNamed)));
  const std::string rest =
      others.empty() ? "" : fmt::format(", as {} {}", others.size() > 1 ? "are" : "is", join(others, ", "));
  return {Notice::Kind::ShardMissing, fmt::format("{}: this shard is missing{}", displayPath(first), rest), first};
}

bool startsWithZeros(const Location& path) {
  constexpr std::size_t kLookedAt = 4096;
  const std::string start = readStart(path, kLookedAt).value_or("");
  return !start.empty() && start.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

Result<Discovery> discoverFiles(const std::vector<std::string>& inputs, const Job& job) {
  Discoverer discoverer(job);
  for (const std::string& input : inputs) discoverer.addInput(input);
  if (job.stopRequested()) return cancelled();
  return discoverer.take();
}

void SiblingNames::add(const Location& shard) {
  const std::string pattern = shardPatternOf(shard);
  patterns_.insert(pattern);
  Family& family =
      families_.try_emplace({shard.parent(), Location(pattern).extension()}, Family{pattern}).first->second;
  family.patterns.insert(pattern);
  family.commonStart.erase(std::ranges::mismatch(family.commonStart, pattern).in1, family.commonStart.end());
}

bool SiblingNames::include(const Location& path) const {
  const std::string pattern = shardPatternOf(path);
  if (patterns_.contains(pattern)) return true;
  const Location extension = Location(pattern).extension();
  const auto found = families_.find({path.parent(), extension});
  if (found == families_.end()) return false;
  // Names that differ by more than a number, as "part-aa" and "part-ac" or "cats.bin" and "dogs.bin" do.
  const Family& family = found->second;
  const std::string words = family.commonStart.substr(0, family.commonStart.find_last_of("-_. ") + 1);
  const std::string& start = extension.empty() && words.empty() ? family.commonStart : words;
  if (family.patterns.size() > 1 && pattern.starts_with(start) && !(start.empty() && extension.empty())) return true;
  return startsWithZeros(path);  // no other kind of file is stored so
}

ShardSets checkShardSets(const std::vector<Candidate>& opened) {
  std::map<std::tuple<Location, std::string, std::string>, ShardSet> sets;
  for (const Candidate& file : opened) {
    const auto name = ShardName::parse(file.path.filename());
    if (!name) continue;
    ShardSet& set = sets.try_emplace({file.path.parent(), name->prefix, name->suffix}, ShardSet{*name}).first->second;
    set.name.indexDigits = std::max(set.name.indexDigits, name->indexDigits);
    set.opened.insert(name->index);
    set.namedAlone = set.namedAlone && file.namedAlone;
  }
  ShardSets result;
  for (const auto& [place, set] : sets) {
    if (std::ssize(set.opened) >= set.name.count) continue;
    const Location& folder = std::get<0>(place);
    std::set<std::int64_t> present = set.opened;
    for (const auto& entry : entriesOf(folder)) {
      const auto name = ShardName::parse(entry.location.filename());
      if (name && name->prefix == set.name.prefix && name->suffix == set.name.suffix &&
          present.insert(name->index).second) {
        result.unopenedSiblings.push_back(entry.location);
      }
    }
    const std::int64_t first = present.contains(set.name.count) ? 1 : 0;  // some writers count from 1
    std::vector<std::int64_t> missing;
    for (std::int64_t index = first; index < first + set.name.count; ++index) {
      if (present.contains(index)) continue;
      const Location path = folder / set.name.withIndex(index);
      const bool isUnlisted = folder.origin().starts_with("http") && !set.namedAlone && isFile(path);
      isUnlisted ? result.unopenedSiblings.push_back(path) : missing.push_back(index);
    }
    // A shell expands `train-*` before we see it, so several named shards count as a set too.
    if (!missing.empty() && (!set.namedAlone || set.opened.size() > 1)) {
      result.missing.push_back(describeMissing(folder, set.name, missing));
    }
  }
  return result;
}

}  // namespace rl
