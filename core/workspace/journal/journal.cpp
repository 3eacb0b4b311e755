#include "core/workspace/journal/journal.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include <QFile>
#include <QStandardPaths>

#include "core/container/tfrecord/framing.h"
#include "core/example/compare.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

/// The same files beside the same label maps share a journal.
std::string journalName(const journal::Header& header, const Dataset& dataset) {
  std::vector<std::string> parts;
  for (const journal::File& file : header.files) parts.push_back(fmt::format("{} {}", file.identity(), file.twin));
  for (const LabelMapPtr& map : dataset.schema->labelMaps.maps) parts.push_back(map->serialize());
  std::ranges::sort(parts);
  return fmt::format("{:016x}.journal", hashOfBytes(join(parts, "\n")));
}

/// Whether files have moved or changed since, or the journal is in a state in which it should not stay.
bool isOutdated(const journal::Source& source, const journal::Header& now) {
  const auto differs = [&](const journal::Source::Claim& claim) {
    const journal::File& then = source.saved.header.files[claim.file];
    return then.identity() != now.files[claim.shard].identity() || then.path != now.files[claim.shard].path;
  };
  return source.saved.damaged || source.saved.header.version != journal::kVersion ||
         std::ranges::any_of(source.claims, differs);
}

}  // namespace

Journal::Journal(Location folder, DatasetPtr dataset) : folder_(std::move(folder)), dataset_(std::move(dataset)) {
  (void)lock();  // a folder that cannot be written is reported by the first write
}

Result<> Journal::lock() {
  if (!lock_ && !heldElsewhere_) {
    std::vector<std::uint64_t> keys;
    for (const journal::File& file : journal::filesOf(*dataset_)) {
      if (file.part.records.first != file.part.records.end) keys.push_back(hashOfBytes(file.identity()));
    }
    RL_ASSIGN(lock_, tryLock(folder_ / "windows.lock", keys));
    heldElsewhere_ = !lock_;
  }
  if (heldElsewhere_) return fail({ErrorCode::Locked}, "this dataset is being edited in another window");
  return {};
}

Result<Location> Journal::setAside() {
  RL_ASSIGN(const auto journal, readWhole(path_));
  const auto holdsAnother = [&](const Location& path) {
    const auto earlier = readWhole(path);
    return earlier ? (*earlier)->bytes() != journal->bytes() : isFile(path);
  };
  Location aside;
  for (int number = 1; aside.empty() || holdsAnother(aside); ++number)
    aside = fmt::format("{}.kept-{}", path_.text(), number);
  RL_TRY(replaceFile(aside, journal->bytes()));
  mustSetAside_ = false;
  return aside;
}

void Journal::noteKeptJournals(const journal::Search& search, std::vector<std::string>& problems) {
  std::vector<Location> kept;
  for (const journal::Source& source : search.sources) {
    if (source.path != path_) kept.push_back(source.path);
  }
  mustSetAside_ = isFile(path_);
  if (mustSetAside_) kept.push_back(heldElsewhere_ ? path_ : setAside().value_or(path_));
  for (const Location& path : kept)
    problems.push_back(fmt::format("The earlier journal is kept as {}.", displayPath(path)));
}

Result<journal::Restored> Journal::restore(Job& job) {
  RL_ASSIGN(const journal::Search search, journal::search(folder_, *dataset_, job));
  RL_ASSIGN(journal::Restored restored, journal::restore(search, dataset_, job));
  RL_TRY(dataset_->checkUnchanged());
  header_ = search.next;
  path_ = folder_ / journalName(header_, *dataset_);

  if (const auto own = isFile(path_) ? journal::readHeader(path_) : journal::Header(); !own)
    restored.problems.insert(restored.problems.begin(),
                             "The earlier edits could not be restored. " + own.error().message());
  if (!restored.problems.empty()) noteKeptJournals(search, restored.problems);

  const auto outdated = [&](const journal::Source& source) { return isOutdated(source, header_); };
  const bool needsWriting = !restored.problems.empty() || std::ranges::any_of(search.sources, outdated);
  // That spares the user the same message at every opening. If it fails, the first change tries again.
  if (needsWriting && !restored.leftOutSteps) (void)rewrite(restored.history);
  return restored;
}

Result<> Journal::rewrite(const History& history) {
  lengthAt_.reset();
  RL_TRY(lock());
  if (mustSetAside_) RL_TRY(setAside());
  RL_ASSIGN(const journal::Serialized whole, journal::serialize(header_, history));
  RL_TRY(createFolders(folder_, folder_));
  RL_TRY(replaceFile(path_, whole.bytes));
  lengthAt_ = whole.lengthAt;
  length_ = whole.bytes.size();
  return {};
}

Result<> Journal::append(const History& history, const Json& entry) {
  if (!lengthAt_ || !lock_) return rewrite(history);
  RL_ASSIGN(const std::string record, framed(dumpJson(entry)));
  const std::size_t end = std::exchange(length_, length_ + record.size());
  const std::string length = journal::lengthRecord(length_);
  const Result<> written = writeDurably(path_, {{end, record}, {*lengthAt_, length}});
  return written ? written : rewrite(history);
}

Location usualJournalFolder() {
  const QString home = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation);
  return Location(QFile::encodeName(home).toStdString()) / "recordlens" / "journals";
}

}  // namespace rl
