#include "core/workspace/journal.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/example/compare.h"
#include "core/io/append_file.h"
#include "core/workspace/journal_format.h"

namespace rl {

Journal::Journal(fs::path folder, DatasetPtr dataset) : folder_(std::move(folder)), dataset_(std::move(dataset)) {
  const std::set<std::string> files = journal::subjectOf(*dataset_).files;
  const std::string key = fmt::format("{:016x}", hashOfBytes(join(std::vector(files.begin(), files.end()), "\n")));
  lockPath_ = folder_ / (key + ".lock");
  path_ = folder_ / fmt::format("{}-{}.journal", key, dataset_->fingerprint());
  (void)lock();  // a folder that cannot be written is reported by the first write
}

Result<> Journal::lock() {
  if (!lock_ && !heldElsewhere_) {
    RL_ASSIGN(lock_, tryLock(lockPath_));
    heldElsewhere_ = !lock_;
  }
  if (heldElsewhere_) return fail("this dataset is being edited in another window");
  return {};
}

/// The newest journal of an earlier version of these files, of some of them, or of what the same inputs once meant.
std::optional<fs::path> Journal::findEarlier() const {
  const journal::Subject ours = journal::subjectOf(*dataset_);
  std::optional<std::pair<fs::file_time_type, fs::path>> newest;
  for (const auto& entry : listFolder(folder_).value_or(std::vector<fs::directory_entry>())) {
    const auto theirs =
        entry.path().extension() == ".journal" ? journal::readSubject(entry.path()) : fail("not a journal");
    if (!theirs || theirs->files.empty() ||
        !(theirs->inputs == ours.inputs || std::ranges::includes(ours.files, theirs->files)))
      continue;
    std::error_code ignored;
    newest = std::max(newest, std::optional(std::pair(entry.last_write_time(ignored), entry.path())));
  }
  return newest ? std::optional(newest->second) : std::nullopt;
}

Result<fs::path> Journal::setAside() {
  std::error_code error;
  fs::path aside;
  for (int number = 1; aside.empty() || fs::exists(aside, error); ++number)
    aside = fmt::format("{}.kept-{}", path_.native(), number);
  RL_ASSIGN(const auto journal, MappedFile::open(path_));
  RL_TRY(replaceFile(aside, journal->bytes()));
  mustSetAside_ = false;
  return aside;
}

Result<Journal::Restored> Journal::restore(Job& job) {
  const bool own = isFile(path_);
  const std::optional<fs::path> found = own ? path_ : findEarlier();
  Restored restored{{.source = std::make_shared<EditedDataset>(dataset_)}};
  if (!found) return restored;

  Result<journal::Replay> replay = journal::replay(*found, dataset_, job);
  if (!replay && replay.error().cancelled) return cancelled();
  RL_TRY(dataset_->checkUnchanged());
  if (replay) {
    restored = std::move(replay->restored);
  } else {
    restored.problems.push_back("The earlier edits could not be restored. " + replay.error().message);
  }
  const bool whole = replay && replay->whole;
  upToDate_ = own && whole && !replay->tornEnd;
  mustSetAside_ = own && !whole;
  if (whole || heldElsewhere_) return restored;
  // Writing now spares the user the same message at every opening. If it fails, the first edit tries again.
  const fs::path kept = own ? setAside().value_or(path_) : *found;
  restored.problems.push_back(fmt::format("The earlier journal is kept as {}.", displayPath(kept)));
  if (replay) (void)rewrite(restored.history);
  return restored;
}

Result<> Journal::rewrite(const History& history) {
  upToDate_ = false;
  RL_TRY(lock());
  if (mustSetAside_) RL_TRY(setAside());
  RL_ASSIGN(const std::string bytes, journal::serialize(history));
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  RL_TRY(replaceFile(path_, bytes));
  upToDate_ = true;
  return {};
}

Result<> Journal::append(const History& history, const Json& entry) {
  if (!upToDate_ || !lock_) return rewrite(history);
  RL_ASSIGN(const std::string record, framed(dumpJson(entry)));
  return appendDurably(path_, record).or_else([&](const Error&) { return rewrite(history); });
}

Result<> Journal::stepAdded(const History& history) {
  return append(history, journal::stepEntry(*history.steps.back(), *dataset_));
}

Result<> Journal::positionChanged(const History& history) {
  return append(history, journal::positionEntry(history.position()));
}

Result<> Journal::marked(const History& history, const RecordSet& records, bool asReviewed) {
  return append(history, journal::markEntry(records, asReviewed, *dataset_));
}

Result<> Journal::coloured(const History& history, const std::string& title) {
  return append(history, journal::colourEntry(title, history.colours.at(title)));
}

Result<> Journal::dismissed(const History& history, const Dismissal& dismissal, bool dismissed) {
  return append(history, journal::dismissalEntry(dismissal, dismissed, *dataset_));
}

Result<> Journal::auditChanged(const History& history) {
  return append(history, journal::auditEntry(history.audit));
}

}  // namespace rl
