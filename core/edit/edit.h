#pragma once

#include "core/audit/causes/cause.h"
#include "core/base/record_set.h"
#include "core/dataset/surveys/list_survey.h"
#include "core/edit/op.h"
#include "core/edit/scope.h"
#include "core/layout/label_map/label_map.h"
#include "core/query/filter.h"

namespace rl {

struct ClassRename {
  std::string from;
  std::string to;
};

struct FeatureCast {
  std::string key;
  FeatureKind to = FeatureKind::None;
};

/// Where one fix acts, as plain values: applying it runs no check, so a better check never changes a saved step.
struct FixTargets {
  Check check = Check::RecordCorrupt;
  /// Those in which the check found something. For a fix that must know where, they then move to `located`.
  RecordSet records;
  std::optional<Fix> fix;
  Undoing undoing;  ///< for a cause

  RecordSet located;
  // Of those, as in FixSpots. The lists are in order.
  std::vector<ObjectRef> objects;  ///< by their ObjectIds, which hold even if an earlier step is lost
  std::vector<ObjectRef> labels;
  RecordSet byStatedSize;
  RecordSet asFractions;

  /// `other` must be of the same check and fix.
  void add(const FixTargets& other);

  /// For a Packer or an Unpacker.
  static void fields(auto& pack, auto& targets) {
    pack(targets.check, targets.records, targets.fix, targets.undoing.reading, targets.undoing.number);
    pack(targets.located, targets.objects, targets.labels, targets.byStatedSize, targets.asFractions);
  }
};

/// The objects that a record takes over from a neighbour.
struct TakenObjects {
  RecordSet::Run record;
  std::string lists;  ///< a serialized Example of every feature that holds values for them
};

/// Both lists are in order.
void mergeInto(std::vector<ObjectRef>& list, std::span<const ObjectRef> more);

/// What an edit needs from beyond the record at hand. It is worked out once, when the edit is made, and stored with it.
struct Resolution {
  std::optional<std::vector<LabelClass>> classes;   ///< a label map made from the data, for files that have none
  std::optional<std::vector<ClassRename>> renames;  ///< the classes that a relabel or a pattern turned out to name
  ClassIds newIds;                                  ///< for names that a label map lacks
  std::optional<RecordSet> reviewed;                ///< if the filter asks
  std::optional<std::vector<RecordSet>> answers;    ///< to the filter's outside terms
  std::optional<SurveyedLists> lists;               ///< if it adds or deletes objects
  std::optional<std::vector<std::string>> names;    ///< of the titles that look like ids, those that are names
  std::optional<std::vector<TakenObjects>> taken;   ///< in the order of records

  // For a fix:
  std::optional<std::vector<FixTargets>> found;  ///< in the order in which they are carried out
  std::vector<FeatureCast> casts;
  std::vector<LabelClass> added;
  std::int64_t firstNumber = 0;  ///< a new source id is this plus the record's number

  /// For a step that is replayed after other steps than it was made after: its fixes must look for their spots anew,
  /// and objects be taken anew.
  void forgetSpots();
  /// The id that one of the edit's titles stands for, unless it is a name.
  std::optional<std::int64_t> idIn(std::string_view title) const;
};

/// The layout of some files, which are known by their records.
struct LayoutOfRecords {
  Layout layout;
  RecordSet records;
};

/// One step of the undo stack, the journal and a recipe: a rule, never a copy of records.
struct Edit {
  Op op;
  std::optional<RecordSet> records;  ///< all of them, if not given
  Filter where;
  Resolution resolved;
  std::vector<ObjectRef> objects;  ///< in order. If there are any, an op on many objects keeps to these

  // Of a step that was made when other files were open than now, or were read otherwise:
  ScopePtr scope;
  std::shared_ptr<const Layout> layout;       ///< that its records were read by
  std::vector<LayoutOfRecords> otherLayouts;  ///< the exceptions to that
  bool byMainLayout = false;                  ///< `layout` is whatever the main one is when its turn comes

  std::int64_t stamp = 0;  ///< grows from step to step, and tells a step in one journal from those in others

  OpTraits traits() const { return op.traits(*this); }
  /// Whether it leaves out nothing of what was open when it was made.
  bool coversEverything() const { return !records && where.empty(); }
  /// Whether the user chose its records one by one, and not by a rule.
  bool isByHand() const;
  /// If it names just one.
  std::optional<RecordId> onlyRecord() const;
  bool reaches(RecordId record) const;
  bool reachesAnyOf(RecordSet::Run run) const;
  /// The number that a record within its reach had when it was made.
  RecordId numberOf(RecordId record) const { return scope ? scope->numberOf(record) : record; }
};

inline Edit editOf(RecordId record, Op op) {
  return {std::move(op), RecordSet(record)};
}

/// One line for menus and the history: `Relabel "puppy" as "dog" where split = val`.
std::string describe(const Edit& edit);

/// Whether it says which objects it means by their numbers in the record.
bool namesObjectsByNumber(const Edit& edit);
/// The titles that it gives to objects or images, apart from its renames.
std::vector<std::string> classesGivenBy(const Edit& edit);
/// The titles by which it picks what it changes, apart from its filter.
std::vector<std::string> classesPickedBy(const Edit& edit);

}  // namespace rl
