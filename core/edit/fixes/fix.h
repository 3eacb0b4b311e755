#pragma once

#include "core/audit/findings.h"
#include "core/audit/records/checked_record.h"
#include "core/edit/step_applier.h"

/// A fix is made in three stages. `resolve` settles what concerns the whole dataset. `locate` asks the checks where to
/// act in each record, and gives plain values. Both run once, when the step is made. `apply` goes by those values
/// alone.
namespace rl {

/// Where a fix acts in one record.
struct FixSpots {
  std::vector<std::uint32_t> objects;
  std::vector<std::uint32_t> labels;  ///< of the whole image
  bool byStatedSize = false;          ///< its boxes go by the size that it states, which may not be its image's
  bool asFractions = false;           ///< the trainer takes its boxes for fractions, though the layout says pixels
};

struct FixResolving {
  Check check;
  const Findings& findings;
  std::optional<std::size_t> onlyObject;
  RecordSet records;  ///< `choose` may add to them; `resolve` sees those that are left to fix, and may spare some
  Resolution& resolved;
  std::uint64_t& spared;  ///< copies that are kept because their labels differ
  Job& job;

  /// The records of the files whose rules pass `test`.
  RecordSet recordsWhere(const std::function<bool(const AuditRules&)>& test) const;
};

struct FixLocating {
  Check check;
  const Undoing& undoing;
  CheckedRecord& record;
  const Step& step;
  std::optional<std::size_t> onlyObject;
  bool& sizeIsInDoubt;  ///< an earlier fix of the step divided the record's boxes by a size that may be wrong

  /// The objects that the check reports, or the one that the step names.
  std::vector<std::uint32_t> reportedObjects() const;
  /// What a borrowed label map lacks is what the audit, which had none, found to be paired oddly.
  std::optional<Check> asAudited(std::optional<Check> classFault) const;
};
/// Nothing if there is nothing to do in the record.
using Located = Result<std::optional<FixSpots>>;

struct FixApplying {
  Check check;
  const Undoing& undoing;
  Record& record;
  const Layout& layout;
  const FixSpots& spots;
  StepApplier& applier;
  /// For the class fixes, by map; null where several classes share a folded name.
  std::map<const LabelMap*, std::map<std::string, const LabelClass*>>& byFoldedName;

  /// As the record now is. Valid until the next call.
  const Annotations& annotations() const;
  /// A byte for each object, set for those in `spots`.
  Mask chosenObjects(std::size_t count) const;
};

struct FixInfo {
  enum class Offer {
    Safe,   ///< the check's usual fix, and part of "all" since it guesses nothing
    Usual,  ///< meant when only the check is named
    Other,
  };
  using Apply = Result<bool>(const FixApplying&);

  std::string_view name;
  std::string_view title;  ///< for a button
  std::vector<std::pair<Check, Offer>> mends;
  std::vector<Check> needsAudit;  ///< for these, even a fix of one record must know the whole dataset's findings
  bool wholeDataset = false;      ///< it makes sense only for many records at once
  bool slow = false;
  bool deletesObjects = false;
  bool renumbersClasses = false;
  bool usesRecordNumbers = false;

  void (*choose)(FixResolving&) = nullptr;
  Result<> (*resolve)(FixResolving&) = nullptr;
  /// For a fix that moves objects between records: what each that changes is to hold, in order.
  Result<std::vector<TakenObjects>> (*gather)(const RecordSource&, const RecordSet&, Job&) = nullptr;
  Result<> (*plan)(SchemaPlan&, const FixTargets&, Profile) = nullptr;
  Located (*locate)(const FixLocating&) = nullptr;  ///< null if it acts alike on every record
  Apply& apply;
};

#define RL_DECLARATION(name) extern const FixInfo k##name;
namespace fixes {
using enum FixInfo::Offer;
RL_FIXES(RL_DECLARATION)
}  // namespace fixes
#undef RL_DECLARATION

const FixInfo& infoOf(Fix fix);
Result<Fix> parseFix(std::string_view name);
/// The named fix of a check, or its usual one if `name` is empty.
Result<Fix> parseFix(Check check, std::string_view name);

std::vector<Fix> fixesFor(Check check);
/// The same, but a conversion of all boxes only if it would make them plausible, and then first.
std::vector<Fix> fixesOffered(Check check, const Norms& norms);
/// Nothing if there is none, or the user must choose.
std::optional<Fix> usualFix(Check check);
/// The one that "all" makes, if there is one.
std::optional<Fix> safeFix(Check check);
/// Whether a fix of one record can do without an audit.
bool standsAlone(Check check, Fix fix);
/// Whether the fix drops a record because another has the same picture.
bool dropsCopies(Check check, Fix fix);

/// Of the `records` in which `check` found a repeated picture, those that must not be dropped, since no copy that stays
/// has the same labels.
Result<RecordSet> copiesWithOwnLabels(const Findings& findings, Check check, const RecordSet& records, Job& job);

/// A fix judges records as the step leaves the label maps, unless it is the one to add what they lack.
const SchemaPtr& schemaJudgedBy(const Step& step);

// Shared by several fixes.

/// Whether `fix` converts all boxes, and would mend those that are misread so. Nothing if it is another kind of fix.
std::optional<bool> converts(Fix fix, const MisreadBoxes& boxes);
/// `locate` for a fix of the objects that the check reports.
Located atReportedObjects(const FixLocating& at);
/// Moves those of the record's `objects` that are in the spots, or all if they name none.
Result<bool> moveBoxes(const FixApplying& fix, std::span<const Object> objects,
                       const std::function<ExactBox(const ExactBox&)>& move);
/// Adds `offset` to the ids of the objects, or of the image where the layout has no boxes.
bool addToIds(const FixApplying& fix, std::int64_t offset);
std::int64_t nextFreeId(std::span<const LabelClass> classes);
/// From the image's header, or else as stated; empty if unknown.
QSizeF realSizeOf(const FixApplying& fix);

}  // namespace rl
