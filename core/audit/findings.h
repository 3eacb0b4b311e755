#pragma once

#include <memory>
#include <vector>

#include "core/audit/survey/survey.h"

namespace rl {

/// What the dataset-wide checks found.
struct SurveyFindings {
  std::vector<Finding> findings;  ///< by record
  std::vector<GeneralFinding> general;
  ByCheck<Wording> wording;
  Norms norms;
  std::vector<std::uint32_t> sameLook;  ///< as in ImageGroups
};

struct CheckTally {
  std::uint64_t findings = 0;
  std::uint64_t records = 0;
  std::uint64_t general = 0;    ///< those of `findings` that are about no record
  std::uint64_t mild = 0;       ///< those of `findings` that are warnings, though the check finds errors
  std::uint64_t dismissed = 0;  ///< not among `findings`
};
using Tallies = ByCheck<CheckTally>;
std::uint64_t countOf(const Tallies& tallies, Severity severity);
/// The gravest among the check's findings.
Severity severityOf(Check check, const Tallies& tallies);
/// The checks that have findings, the gravest first.
std::vector<Check> checksFound(const Tallies& tallies);

/// An audit as people read it: the causes, each with its symptoms folded under it, and then all else.
struct Outline {
  struct Entry {
    CausePtr cause;
    Tallies symptoms{};

    /// "31 box-out-of-range and 2 box-tiny"; empty if there are none.
    std::string describeSymptoms() const;
  };
  std::vector<Entry> causes;  ///< but for those that are dismissed
  Tallies rest{};
};

/// The outcome of an audit, or as much of it as is known so far. Immutable, so any thread may read it.
struct Findings {
  std::shared_ptr<const RecordSource> source;
  AuditRulesPtr rules;
  AuditChunks chunks;
  std::vector<AuditRulesPtr> auditedUnder;  ///< for each chunk
  std::shared_ptr<const SurveyFindings> survey;
  std::shared_ptr<const Dismissals> dismissals;
  std::shared_ptr<const AlteredCopies> alteredCopies;  ///< null unless they were asked for
  std::shared_ptr<CopyFinder> copies;                  ///< spares the next audit work, and is no part of the outcome
  std::optional<AuditDepth> finished;                  ///< the depth to which all of it is up to date with `source`
  Tallies tallies{};
  Outline outline;

  bool isDismissed(const Finding& finding) const { return dismissals->records[finding.check].contains(finding.record); }
  bool isDismissed(const GeneralFinding& finding) const {
    return dismissals->subjects[finding.check].contains(finding.subject);
  }

  bool isDismissed(const Cause& cause) const { return dismissals->subjects[cause.check].contains(cause.subject); }
  /// Null unless a cause that is not dismissed explains it.
  const Cause* causeOf(const Finding& finding) const;

  /// In the order of records, dismissed ones included.
  std::vector<Finding> within(RecordSet::Run records) const;
  /// Those of one record that are not dismissed.
  std::vector<Finding> of(RecordId record) const;
  /// The records with a finding that passes the test and is not dismissed.
  RecordSet recordsWith(const std::function<bool(const Finding&)>& test) const;
  RecordSet recordsWith(const CheckSet& checks) const;
  /// For a cause, the records that have its slip.
  RecordSet recordsWith(Check check) const;
  /// Nothing until the image has been read.
  std::optional<ImageFacts> imageOf(RecordId record) const;
  /// The records with the same picture as this one, itself included. Takes a pass over the dataset.
  std::vector<RecordId> lookalikesOf(RecordId record) const;

  /// Null unless every chunk has been audited, and is held here.
  CatalogPtr catalog() const { return chunks.catalog(source); }

  /// Counts the general findings, and those of `only` these records if given.
  Tallies tally(const RecordSet* only) const;
  Outline outlineOf(const RecordSet* only) const;
};
using FindingsPtr = std::shared_ptr<const Findings>;

struct WordedFinding {
  Finding finding;
  std::string message;
};

/// Puts findings into words by checking the record again. One for each thread. Its arguments must outlive it.
class FindingWriter {
 public:
  /// `source` may have edits that the audit has not seen. A record's own findings then follow them at once.
  FindingWriter(const Findings& findings, const RecordSource& source);

  /// The gravest first, dismissed ones included. `record` must have been read with Payloads::Check.
  std::vector<WordedFinding> write(const Record& record);

 private:
  const Findings& findings_;
  const RecordSource& source_;
  AuditRulesPtr rules_;
  std::optional<CheckedRecord> checked_;  // for the layout of the last record
};

/// The first few findings of each check that are neither dismissed nor explained by a cause, in words; of `only` those
/// records if given.
ByCheck<std::vector<WordedFinding>> sampleFindings(const Findings& findings, const RecordSet* only, std::size_t most);

/// The records with the most errors, and then the most warnings. One of each check comes first, if there is room.
std::vector<RecordId> worstRecords(const Findings& findings, const RecordSet* only, std::size_t most);

}  // namespace rl
