#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/audit/causes/cause.h"
#include "core/audit/survey/audit_chunks.h"
#include "core/dataset/catalog/statistics.h"

namespace rl {

class CopyFinder;

/// A finding that is about no single record: about a file, a label map or a class.
struct GeneralFinding {
  Check check = Check::RecordCorrupt;
  std::string subject;  ///< tells it from the check's other findings, and holds no absolute path
  std::string message;
  Location file;
  std::optional<RecordKey> key;
  std::optional<std::uint64_t> bytesLost;
  std::string mergeInto;  ///< the class that a similar one, the subject, would join
  bool isMild = false;    ///< as in Finding

  Severity severity() const { return isMild ? Severity::Warning : infoOf(check).severity; }
};

/// How one feature occurs in the files of one layout.
struct KeyNorm {
  std::size_t layoutIndex = 0;
  std::string key;
  bool inLists = false;
  FeatureKind kind = FeatureKind::None;  ///< the trainer's, or else the commonest
  std::uint64_t records = 0;
};

/// What is usual in a dataset. It outlives the survey, for the fixes.
struct Norms {
  std::vector<KeyNorm> keys;     ///< a finding about a key holds an index into these
  std::vector<CausePtr> causes;  ///< each is also a general finding
  std::vector<MisreadBoxes> misread;
  std::int64_t highestSourceId = 0;
};

/// Pairs of records of which the first shows a part of the second's picture, or its mirror image.
using AlteredCopies = std::vector<std::pair<RecordId, RecordId>>;

/// For each record, the first one with the same image; kAlone if it has no image to compare.
struct ImageGroups {
  static constexpr std::uint32_t kAlone = ~0U;

  std::vector<std::uint32_t> sameBytes;
  std::vector<std::uint32_t> sameLook;  ///< which includes the same bytes
  AlteredCopies altered;                ///< kept apart, since two parts of one picture need not be alike

  /// Of those, it keeps the pairs whose records both have an image to compare.
  void setAltered(const AlteredCopies& copies);
  /// `sameLook` with the altered copies joined to it: the records that belong in one split.
  std::vector<std::uint32_t> takeKin();
};

/// The records that have what an earlier one has, each with the first of those, by record.
struct Repeats {
  struct Pair {
    RecordId record;
    RecordId first;
  };
  std::vector<Pair> sourceIds;    ///< within one split
  std::vector<Pair> filenames;    ///< the same
  std::vector<Pair> images;       ///< byte for byte
  std::vector<Pair> singleBoxes;  ///< a likely image, in the files where no record has two boxes
};

/// All chunks together: what the dataset-wide checks look at. They learn what is usual from the summaries, and do not
/// pass over the chunks themselves, since those may lie on other machines.
class DatasetSurvey {
 public:
  static Result<DatasetSurvey> take(const RecordSource& source, const AuditRules& rules, const AuditChunks& chunks,
                                    CopyFinder& copies, Job& job);

  const Dataset& dataset() const { return source.dataset(); }
  const AuditRules& rulesOf(const AuditChunk& chunk) const { return rules.forShard(chunk.catalog->shard); }
  /// Runs the results' `inChunk`, and gives all their findings by record, and then by check.
  Result<std::vector<Finding>> gatherFindings(std::span<const SurveyResult> results, Job& job) const;

  const RecordSource& source;
  const AuditRules& rules;
  const AuditChunks& chunks;
  std::vector<AuditSummary> files;  ///< by shard
  Statistics statistics;
  Norms norms;
  Repeats repeats;
  ImageGroups images;  ///< empty unless images were decoded
};

/// Words a finding of a dataset-wide check, holding what it needs of the survey. It gives nothing for one that an edit
/// has plainly done away with.
using Wording = std::function<std::string(const CheckedRecord&, const Finding&)>;

/// Where one dataset-wide check reports.
struct SurveyResult {
  Check check = Check::RecordCorrupt;
  std::vector<Finding> findings;  ///< by record
  std::vector<GeneralFinding> general;
  /// Reports further findings in one chunk, by record, to a result of its own. It runs later, on any thread or machine.
  std::function<void(const AuditChunk&, SurveyResult&)> inChunk;
  Wording word = [](const CheckedRecord&, const Finding& finding) { return std::string(infoOf(finding.check).finds); };

  Finding& report(RecordId record, std::size_t subject = Finding::kNoSubject) {
    return findings.emplace_back(Finding{record, static_cast<std::uint32_t>(subject), check});
  }
  GeneralFinding& report(std::string subject, std::string message) {
    return general.emplace_back(GeneralFinding{check, std::move(subject), std::move(message)});
  }
};

/// Fills in the causes and the misread boxes of the survey's norms.
Result<> findCauses(DatasetSurvey& survey, Job& job);
Result<Repeats> findRepeats(const DatasetSurvey& survey, Job& job);
Result<ImageGroups> groupImages(const DatasetSurvey& survey, CopyFinder& copies, Job& job);

/// What the trainer's loader would refuse or misread in the map, as an export would write it.
std::vector<std::string> labelMapFaults(const LabelMap& map, Profile profile);

/// Those of `findings`, which are by record, that are in these records.
std::span<const Finding> findingsIn(std::span<const Finding> findings, RecordSet::Run records);

}  // namespace rl
