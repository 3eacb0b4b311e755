#include "core/workspace/journal/journal_search.h"

#include <algorithm>

#include "core/dataset/open/open.h"
#include "core/workspace/file_content.h"

namespace rl::journal {
namespace {

/// A split of label files may be named by a folder, and by "#split" after that. The network is not asked.
bool isStillThere(const Location& path) {
  const std::string name = path.filename();
  return path.isRemote() || isPresent(path) ||
         (name.find('#') != std::string::npos && isPresent(path.withFilename(name.substr(0, name.rfind('#')))));
}

struct Listed {
  Location path;
  Header header;
  std::int64_t written = 0;
  std::optional<Result<Saved>> saved;  // once it was needed
  std::vector<Source::Claim> claims;
};

/// One file of one journal.
struct Mention {
  Listed* journal = nullptr;
  std::size_t file = 0;

  const File& operator*() const { return journal->header.files[file]; }
  const File* operator->() const { return &**this; }
};

std::ptrdiff_t sharedEnding(const Location& a, const Location& b) {
  const std::string& text = a.text();
  return std::mismatch(text.rbegin(), text.rend(), b.text().rbegin(), b.text().rend()).first - text.rbegin();
}

/// For two files of the same records, of which just one lies in an export. An export can hold a file just as its source
/// does, so that the other is gone proves nothing. But a move keeps the time, and an export is younger than its source.
bool mayHaveMoved(const File& earlier, const File& now) {
  const bool leftExport = now.exportMark.empty();
  const bool timesFit =
      earlier.modified == 0 || (leftExport ? now.modified >= earlier.modified : now.modified == earlier.modified);
  return timesFit && !isStillThere(earlier.path);
}

class Searcher {
 public:
  Searcher(const Dataset& dataset, Job& job) : dataset_(dataset), job_(job) {
    found_.next = {.files = filesOf(dataset), .fingerprint = dataset.fingerprint()};
  }

  Result<Search> run(const Location& folder) {
    listJournals(folder);
    numberTwins();
    for (std::size_t shard = 0; shard < files().size(); ++shard) {
      const File& file = files()[shard];
      if (file.part.records.first != file.part.records.end) unclaimed_.insert(shard);
    }
    claimEach([&](std::size_t shard) { return newestFor(files()[shard], shard); });
    claimEach([&](std::size_t shard) { return newestForSameRecords(shard); });
    claimFromVersion1(/*ofSameFiles=*/true);
    claimEach([&](std::size_t shard) { return newestForEarlierVersion(shard); });
    claimFromVersion1(/*ofSameFiles=*/false);
    claimFromOtherOffsets();
    if (job_.stopRequested()) return cancelled();
    for (Listed& journal : journals_) {
      while (!journal.claims.empty()) found_.sources.push_back(takeSource(journal));
    }
    std::ranges::reverse(found_.sources);
    return std::move(found_);
  }

 private:
  std::vector<File>& files() { return found_.next.files; }

  void listJournals(const Location& folder) {
    for (const auto& entry : entriesOf(folder)) {
      auto header = entry.location.extension() == ".journal" ? readHeader(entry.location) : fail("not a journal");
      if (header) journals_.push_back({entry.location, std::move(*header), statusOf(entry.location).modified});
    }
    std::ranges::sort(journals_, std::greater(),
                      [](const Listed& each) { return std::pair(each.header.generation, each.written); });
    found_.next.generation = journals_.empty() ? 1 : std::min(journals_.front().header.generation, kLastGeneration) + 1;
    for (Listed& journal : journals_) {
      for (std::size_t file = 0; journal.header.version > 1 && file < journal.header.files.size(); ++file)
        byContent_[journal.header.files[file].content].push_back({&journal, file});
    }
  }

  /// Files with the same content are told apart by whose earlier path is most like their own.
  void numberTwins() {
    std::map<std::string, std::vector<File*>> groups;
    for (File& file : files()) groups[file.identity()].push_back(&file);
    for (auto& [identity, group] : groups) {
      std::map<std::int64_t, Location> known;
      for (const Mention& mention : byContent_[group.front()->content]) {
        if (mention->identity() == identity) known.try_emplace(mention->twin, mention->path);
      }
      std::int64_t next = known.empty() ? 0 : std::min(known.rbegin()->first, kLastGeneration) + 1;
      std::vector<std::tuple<std::ptrdiff_t, std::size_t, std::int64_t>> pairs;
      for (std::size_t i = 0; i < group.size(); ++i) {
        for (const auto& [twin, path] : known) pairs.emplace_back(-sharedEnding(group[i]->path, path), i, twin);
      }
      std::ranges::sort(pairs);
      for (const auto& [unlikeness, i, twin] : pairs) {
        if (group[i] && known.erase(twin) > 0) std::exchange(group[i], nullptr)->twin = twin;
      }
      for (File* file : group) {
        if (file) file->twin = next++;
      }
    }
  }

  const Saved* load(Listed& journal, const Dataset& forVersion1) {
    if (!journal.saved) {
      journal.saved = read(journal.path, dataset_, forVersion1, job_);
      if (!*journal.saved)
        found_.problems.push_back("The earlier edits could not be restored. " + journal.saved->error().message());
    }
    return *journal.saved ? &**journal.saved : nullptr;
  }

  /// An export may hold a file unchanged beside a changed label map. What was done to it there is not the original's.
  bool sawAnotherLabelMap(const Mention& mention, std::size_t shard) {
    const LabelMap* then = journalOf(mention).labelMaps.forShard(mention.file).objects;
    const LabelMap* now = dataset_.schema->labelMaps.forShard(shard).objects;
    if (!then || !now || then->file().path.filename() != now->file().path.filename()) return false;
    const auto [known, fresh] = mapsDisagree_.try_emplace({then, now});
    if (fresh) known->second = !namesThatMoved(then, now).empty();
    return known->second;
  }

  static const Saved& journalOf(const Mention& mention) { return **mention.journal->saved; }

  std::optional<Mention> newestFor(const File& file, std::size_t shard) {
    std::optional<Mention> newest;
    for (const Mention& mention : byContent_[file.content]) {
      if (mention->exportMark != file.exportMark || mention->twin != file.twin || !load(*mention.journal, dataset_))
        continue;
      if (!sawAnotherLabelMap(mention, shard)) return mention;
      if (!newest) newest = mention;
    }
    return newest;
  }

  /// For a file that is open beside its copy for the first time, or that has been moved into or out of an export.
  std::optional<Mention> newestForSameRecords(std::size_t shard) {
    const File& ours = files()[shard];
    for (const Mention& mention : byContent_[ours.content]) {
      if (mention->exportMark == ours.exportMark || mention->path == ours.path || mayHaveMoved(*mention, ours))
        return newestFor(*mention, shard);
    }
    return std::nullopt;
  }

  /// That is a file at the same path, or one of the same name that has moved here with other files.
  std::optional<Mention> newestForEarlierVersion(std::size_t shard) {
    const File& ours = files()[shard];
    for (const Listed& journal : journals_) {
      for (const File& theirs : journal.header.files) {
        const bool isKin = theirs.path == ours.path || (!journal.claims.empty() && theirs.part.file == ours.part.file &&
                                                        !isStillThere(theirs.path));
        if (journal.header.version > 1 && isKin && theirs.start == ours.start &&
            !taken_.contains({theirs.identity(), theirs.twin}))
          return newestFor(theirs, shard);
      }
    }
    return std::nullopt;
  }

  template <typename Find>
  void claimEach(Find find) {
    for (const std::size_t shard : std::set(unclaimed_)) {
      if (const std::optional<Mention> mention = find(shard)) claim(shard, *mention);
    }
  }

  void claim(std::size_t shard, const Mention& mention) {
    const File& ours = files()[shard];
    const bool changed = mention->content != ours.content || mention->part.records.end - mention->part.records.first !=
                                                                 ours.part.records.end - ours.part.records.first;
    mention.journal->claims.push_back({shard, mention.file, changed});
    taken_.emplace(mention->identity(), mention->twin);
    unclaimed_.erase(shard);
  }

  /// Where the files of a version 1 journal are now: at their old paths, or else the open files most like them.
  std::set<Location> presentPathsOf(const Header& header) {
    std::set<Location> paths;
    for (const File& file : header.files) {
      const auto likeness = [&](const File& open) { return sharedEnding(open.path, file.path); };
      const Location& likest = std::ranges::max_element(files(), {}, likeness)->path;
      paths.insert(isFile(file.path) || likest.filename() != file.path.filename() ? file.path : likest);
    }
    return paths;
  }

  /// The files of a version 1 journal, if they are still as they were.
  DatasetPtr openAsItWas(const Header& header, const std::set<Location>& paths) {
    std::size_t open = 0;
    std::uint64_t records = 0;
    for (const File& file : files()) {
      open += paths.count(file.path);
      records += paths.contains(file.path) ? file.part.records.end - file.part.records.first : 0;
    }
    if (open == paths.size() && !header.fingerprint.starts_with(fmt::format("{}-", records))) return nullptr;
    const OpenOptions options{.inputs = {paths.begin(), paths.end()}, .cacheFolder = dataset_.options.cacheFolder};
    if (!std::ranges::all_of(options.inputs, isFile)) return nullptr;
    const auto dataset = openDataset(options, job_);
    return dataset && (*dataset)->fingerprint() == header.fingerprint ? *dataset : nullptr;
  }

  /// Such a journal knows its files only by their paths, and by one fingerprint of them all.
  void claimFromVersion1(bool ofSameFiles) {
    for (Listed& journal : journals_) {
      if (journal.header.version != 1 || journal.saved) continue;
      const bool isOfOpenFiles = journal.header.fingerprint == found_.next.fingerprint;
      std::set<Location> paths;
      for (const File& file : journal.header.files) paths.insert(file.path);
      if (ofSameFiles && !unclaimed_.empty()) paths = presentPathsOf(journal.header);
      std::set<std::size_t> shards = unclaimed_;
      std::erase_if(shards, [&](std::size_t shard) { return !isOfOpenFiles && !paths.contains(files()[shard].path); });
      if (shards.empty()) continue;
      const DatasetPtr own = ofSameFiles && !isOfOpenFiles ? openAsItWas(journal.header, paths) : nullptr;
      const Saved* saved = own || isOfOpenFiles || !ofSameFiles ? load(journal, own ? *own : dataset_) : nullptr;
      if (!saved) continue;
      journal.header.files = saved->header.files;
      for (const std::size_t shard : shards) {
        const auto file = std::ranges::find(saved->header.files, files()[shard].path, &File::path);
        if (file != saved->header.files.end())
          claim(shard, {&journal, static_cast<std::size_t>(file - saved->header.files.begin())});
      }
    }
  }

  /// A file that was read from another byte offset shares some records with the open one. A newer journal speaks for
  /// those.
  void claimFromOtherOffsets() {
    std::multimap<Location, std::size_t> unsettled;
    for (std::size_t shard = 0; shard < files().size(); ++shard) unsettled.emplace(files()[shard].path, shard);
    for (Listed& journal : journals_) {
      for (const Source::Claim& claim : journal.claims) unsettled.erase(files()[claim.shard].path);
      for (std::size_t file = 0; journal.header.version > 1 && file < journal.header.files.size(); ++file) {
        const auto ours = unsettled.find(journal.header.files[file].path);
        if (ours != unsettled.end() && files()[ours->second].start != journal.header.files[file].start &&
            load(journal, dataset_))
          journal.claims.push_back({ours->second, file});
      }
    }
  }

  /// Must be called for the newest journal first.
  Source takeSource(Listed& journal) {
    std::map<std::size_t, Source::Claim> byFile;
    std::erase_if(journal.claims, [&](const Source::Claim& claim) { return byFile.emplace(claim.file, claim).second; });
    Source source{journal.path, journal.claims.empty() ? std::move(**journal.saved) : Saved(**journal.saved)};
    for (const auto& [file, claim] : byFile) source.claims.push_back(claim);
    Renumbering found;
    for (const auto& [shard, file, changed] : source.claims) {
      const File& theirs = source.saved.header.files[file];
      const RecordSet::Run then = theirs.part.records;
      const RecordId now = files()[shard].part.records.first;
      const std::string_view checksums = source.saved.checksums;
      if (changed) source.changed.insert(then);
      if (!changed && theirs.content == files()[shard].content) {
        found.add(then, now);
      } else if (checksums.size() / 4 >= then.end.value) {
        matchRecords(checksums.substr(std::size_t{then.first.value} * 4, std::size_t{then.end - then.first} * 4),
                     then.first, checksumsOf(dataset_, shard), now, found);
      }
    }
    source.changed.erase(found.domain());
    source.renumbering = found.avoiding(served_);
    served_.insert(found(found.domain()));
    return source;
  }

  static constexpr std::int64_t kLastGeneration = std::numeric_limits<std::int64_t>::max() / 2;

  const Dataset& dataset_;
  Job& job_;
  Search found_;
  std::vector<Listed> journals_;                           // the newest first
  std::map<std::string, std::vector<Mention>> byContent_;  // likewise
  std::set<std::size_t> unclaimed_;
  RecordSet served_;                                      // the open records that a source has taken
  std::set<std::pair<std::string, std::int64_t>> taken_;  // identities and twins
  std::map<std::pair<const LabelMap*, const LabelMap*>, bool> mapsDisagree_;
};

}  // namespace

Result<Search> search(const Location& folder, const Dataset& dataset, Job& job) {
  return Searcher(dataset, job).run(folder);
}

std::set<std::string> namesThatMoved(const LabelMap* then, const LabelMap* now) {
  std::set<std::string> names;
  if (!then || !now) return names;
  for (const LabelClass& was : then->classes()) {
    const LabelClass* byName = now->findName(was.title());
    const LabelClass* byId = now->findId(was.id);
    const bool renumbered = byName && byName->id != then->findName(was.title())->id;
    const bool renamed = byId && byId->title() != then->findId(was.id)->title();
    if (renumbered || renamed) names.insert({was.name, was.title()});
    if (renamed) names.insert({byId->name, byId->title()});
  }
  names.erase("");
  return names;
}

}  // namespace rl::journal
