#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/workspace/journal.h"

/// A journal is a TFRecord file of JSON entries: a header, and then one entry for each change.
namespace rl::journal {

/// Which files a journal is about, as absolute paths.
struct Subject {
  std::set<std::string> inputs;
  std::set<std::string> files;
};
Subject subjectOf(const Dataset& dataset);
Result<Subject> readSubject(const fs::path& path);

Json stepEntry(const Step& step, const Dataset& dataset);
Json positionEntry(std::size_t position);
Json markEntry(const RecordSet& records, bool asReviewed, const Dataset& dataset);
Json colourEntry(const std::string& title, std::uint32_t colour);
Json dismissalEntry(const Dismissal& dismissal, bool dismissed, const Dataset& dataset);
Json auditEntry(const AuditSettings& settings);

/// A whole journal that replays to `history`.
Result<std::string> serialize(const History& history);

struct Replay {
  Journal::Restored restored;
  bool whole = true;     ///< every entry was understood and applied
  bool tornEnd = false;  ///< the last entry was being written when the program stopped
};
Result<Replay> replay(const fs::path& path, const DatasetPtr& dataset, Job& job);

}  // namespace rl::journal
