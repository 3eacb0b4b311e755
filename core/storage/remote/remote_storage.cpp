#include <chrono>

#include <fnmatch.h>

#include "core/base/text.h"
#include "core/storage/remote/remote_file.h"
#include "core/storage/remote/transfers.h"
#include "core/storage/storage.h"

namespace rl {
namespace remote {
namespace {

using Clock = std::chrono::steady_clock;

/// What requests have told of remote folders. Opening a dataset asks about dozens of names, most of which one listing
/// answers.
class Listings {
 public:
  static Listings& all() {
    static auto* const listings = new Listings;  // outlives every thread
    return *listings;
  }

  Result<std::shared_ptr<const Page>> of(const Location& folder, bool whole) {
    if (const auto known = recall(pages_, folder); known && (!whole || !*known || (**known)->next.empty()))
      return *known;
    const Clock::time_point start = Clock::now();
    Result<std::shared_ptr<const Page>> listed = fetch(folder, whole);
    remember(pages_, folder, listed, std::max<Clock::duration>(std::chrono::seconds(10), (Clock::now() - start) * 20));
    return listed;
  }

  Result<Entry> lookUp(const Location& location) {
    if (!location.hasFilename()) return of(location, false).map([](const auto&) { return Entry{.isFolder = true}; });
    if (const auto known = recall(entries_, location)) return *known;
    if (isKnownToBeAbsent(location.parent())) return nothingThere();
    const auto beside = of(location.parent(), false);
    if (!beside && (beside.error().code == ErrorCode::System || beside.error().cancelled()))
      return Failure(beside.error());
    if (beside) {
      const auto found = (*beside)->entries.find(location.filename());
      if (found == (*beside)->entries.end() && listsAll(**beside)) return nothingThere();
      if (found != (*beside)->entries.end() && (found->second.isFolder || found->second.object)) return found->second;
    }
    const Result<Entry> entry = ask(location);
    remember(entries_, location, entry, std::chrono::seconds(60));
    return entry;
  }

  void forget() {
    const std::scoped_lock lock(mutex_);
    pages_.clear();
    entries_.clear();
  }

 private:
  template <typename Value>
  using Memory = std::map<Location, std::pair<Result<Value>, Clock::time_point>>;

  static Failure nothingThere() { return fail({ErrorCode::NotFound}, "no such file or folder"); }
  static bool listsAll(const Page& page) { return page.next.empty() && !page.isGuess; }

  static Result<std::shared_ptr<const Page>> fetch(const Location& folder, bool whole) {
    RL_ASSIGN(Page all, serviceOf(folder).list(folder, ""));
    while (whole && !all.next.empty()) {
      RL_ASSIGN(Page more, serviceOf(folder).list(folder, all.next));
      if (more.next == all.next) return fail("the server's listing never ends");
      all.entries.merge(more.entries);
      all.next = more.next;
    }
    // Consoles mark a folder by an object of its name, and a key may have parts that no path can.
    std::erase_if(all.entries, [](const auto& each) {
      return each.first.empty() || each.first == "." || each.first == ".." || each.first.find('/') != std::string::npos;
    });
    return std::make_shared<const Page>(std::move(all));
  }

  /// For one that may not list the folder above, or where that is very large.
  Result<Entry> ask(const Location& location) {
    Result<Entry> entry = serviceOf(location).describe(location);
    if (entry || entry.error().code == ErrorCode::System || !serviceOf(location).isBucket()) return entry;
    const auto below = of(location, false);
    if (!below) return Failure(below.error());
    return (*below)->entries.empty() ? nothingThere() : Result<Entry>(Entry{.isFolder = true});
  }

  bool isKnownToBeAbsent(const Location& folder) {
    const auto above = folder.hasFilename() ? recall(pages_, folder.parent()) : std::nullopt;
    return above && *above && listsAll(***above) && !(**above)->entries.contains(folder.filename());
  }

  template <typename Value>
  std::optional<Result<Value>> recall(const Memory<Value>& memory, const Location& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = memory.find(key);
    return found == memory.end() || found->second.second < Clock::now() ? std::nullopt
                                                                        : std::optional(found->second.first);
  }

  template <typename Value>
  void remember(Memory<Value>& memory, const Location& key, const Result<Value>& value, Clock::duration time) {
    if (!value && (value.error().code == ErrorCode::System || value.error().cancelled())) return;
    const std::scoped_lock lock(mutex_);
    memory.insert_or_assign(key, std::pair(value, Clock::now() + time));
  }

  std::mutex mutex_;
  Memory<std::shared_ptr<const Page>> pages_;
  Memory<Entry> entries_;
};

/// "a{b,c}" gives "ab" and "ac".
std::vector<std::string> expandBraces(const std::string& pattern) {
  const std::size_t close = pattern.find('}');
  const std::size_t open = pattern.rfind('{', close);
  if (close == std::string::npos || open == std::string::npos) return {pattern};
  std::vector<std::string> all;
  for (const std::string_view choice : split(std::string_view(pattern).substr(open + 1, close - open - 1), ',')) {
    std::ranges::move(expandBraces(fmt::format("{}{}{}", pattern.substr(0, open), choice, pattern.substr(close + 1))),
                      std::back_inserter(all));
  }
  return all;
}

class RemoteStorage final : public Storage {
 public:
  bool serves(const Location& location) const override { return location.isRemote(); }

  Result<StoredFilePtr> open(const Location& file) const override {
    RL_ASSIGN(const Entry entry, lookUp(resolve(file)));
    if (!entry.object) return failAt(file, "it is a folder");
    return makeRemoteFile(resolve(file), *entry.object);
  }

  FileStatus status(const Location& location) const override {
    const Location place = resolve(location);
    const Result<Entry> entry = lookUp(place);
    if (!entry) return {.obstacle = entry.error().cause};
    if (!entry->object) return {.kind = EntryKind::Folder, .identity = place};
    return {EntryKind::File, entry->object->size, entry->object->modified * 1'000'000'000, place};
  }

  Result<std::vector<FolderEntry>> list(const Location& folder) const override {
    const auto page = inFile(folder, Listings::all().of(resolve(folder), /*whole=*/true));
    if (!page) return noteFailure(page.error());
    std::vector<FolderEntry> entries;
    for (const auto& [name, entry] : (*page)->entries)
      entries.push_back({resolve(folder) / name, entry.isFolder ? EntryKind::Folder : EntryKind::File});
    return entries;
  }

  std::vector<Location> match(const std::string& pattern) const override {
    std::vector<Location> found;
    for (const Location each : expandBraces(pattern)) {
      const std::string key = keyOf(each);
      addMatches(each.origin(), split(key, '/'), found);
    }
    return found;
  }

  Location resolve(const Location& location) const override {
    const Location plain = setSecretsAside(location).normalized();
    return plain.hasFilename() ? plain : plain.parent();
  }

 private:
  void addMatches(const Location& place, std::span<const std::string_view> parts, std::vector<Location>& found) const {
    if (parts.empty()) {
      if (isPresent(place)) found.push_back(place);
      return;
    }
    const std::string part(parts.front());
    if (part.find_first_of("*?[") == std::string::npos) return addMatches(place / part, parts.subspan(1), found);
    for (const FolderEntry& entry : entriesOf(place)) {
      if (::fnmatch(part.c_str(), entry.location.filename().text().c_str(), FNM_PERIOD) != 0) continue;
      if (parts.size() == 1) found.push_back(entry.location);
      if (parts.size() > 1 && entry.kind == EntryKind::Folder) addMatches(entry.location, parts.subspan(1), found);
    }
  }
};

}  // namespace

Result<Entry> lookUp(const Location& location) {
  const Result<Entry> entry = inFile(location, Listings::all().lookUp(location));
  return entry ? entry : noteFailure(entry.error());
}

const Service& serviceOf(const Location& location) {
  return location.text().starts_with("s3")   ? s3Service()
         : location.text().starts_with("gs") ? gcsService()
                                             : webService();
}

std::string bucketOf(const Location& location) {
  return std::string(location.origin().substr(location.origin().find("//") + 2));
}

std::string keyOf(const Location& location) {
  return location.text().substr(std::min(location.origin().size() + 1, location.text().size()));
}

std::string prefixOf(const Location& folder) {
  return keyOf(folder).empty() ? "" : keyOf(folder) + '/';
}

}  // namespace remote

void forgetRemoteListings() {
  remote::Listings::all().forget();
}

const Storage& remoteStorage() {
  static const remote::RemoteStorage storage;
  return storage;
}

}  // namespace rl
