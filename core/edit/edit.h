#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/audit/settings.h"
#include "core/base/record_set.h"
#include "core/dataset/surveys/list_survey.h"
#include "core/edit/scope.h"
#include "core/example/feature.h"
#include "core/layout/label_map/label_map.h"
#include "core/layout/layout.h"
#include "core/query/filter.h"

namespace rl {

/// What an edit does. Classes are named by title: a name, or "#3" for an id. docs/recipes.md describes each op.
namespace op {

struct RegexReplace {
  std::string key;  ///< empty, or the layout's class text, for class names
  std::string pattern;
  std::string rewrite;
  bool global = true;
  std::string flag;
};
struct SetFeature {
  std::string key;
  FeatureValues values;
  std::optional<std::size_t> step;   ///< of a feature list
  std::optional<std::size_t> index;  ///< the values take the place of just this one; the list's size appends
};
/// One value inside a serialized tensor or ragged variant.
struct SetTensorValue {
  std::string key;  ///< empty where the whole record is the tensor
  std::optional<std::size_t> step;
  std::size_t index = 0;    ///< which of the feature's values holds the tensor
  std::size_t element = 0;  ///< among the tensor's flat values
  std::string value;        ///< as typed
};
struct RenameFeature {
  std::string key;
  std::string to;
};
struct DeleteFeature {
  std::string key;
};
struct CastFeature {
  std::string key;
  FeatureKind to = FeatureKind::None;
};

struct Relabel {
  std::string from;
  std::string to;
};
struct AddClass {
  std::string name;
};
struct DeleteClass {
  std::string name;
};
struct Renumber {
  std::map<std::string, std::int64_t> ids;
};
struct MergeLabels {};

struct SetObject {
  std::size_t object = 0;
  std::optional<ExactBox> box;
  std::optional<std::string> label;
};
struct AddObject {
  ExactBox box;
  std::optional<std::string> label;
  std::size_t frame = 0;
  std::optional<std::size_t> copyOf;  ///< the object whose other values it takes
};
struct DeleteObject {
  std::size_t object = 0;
};
struct DropObjects {};
struct LabelObjects {
  std::string label;
};
struct SetImageLabels {
  std::vector<std::string> labels;
};

struct DropRecords {};
struct RestoreRecords {};
struct SetLayout {
  Layout layout;
};

/// What is not given is filled in when the step is made.
struct FixFindings {
  std::optional<Check> check;  ///< none for every fix that guesses nothing
  std::optional<Fix> fix;
  std::optional<std::size_t> object;  ///< only this one's finding
  std::optional<Profile> profile;
  std::optional<Thresholds> thresholds;
};

}  // namespace op

using Op = std::variant<op::RegexReplace, op::SetFeature, op::RenameFeature, op::DeleteFeature, op::CastFeature,
                        op::Relabel, op::AddClass, op::DeleteClass, op::Renumber, op::MergeLabels, op::SetObject,
                        op::AddObject, op::DeleteObject, op::DropObjects, op::SetImageLabels, op::DropRecords,
                        op::RestoreRecords, op::SetLayout, op::SetTensorValue, op::LabelObjects, op::FixFindings>;

template <typename... Kinds>
bool isAnyOf(const Op& op) {
  return (std::holds_alternative<Kinds>(op) || ...);
}

struct FoundRecordsOfCheck {
  Check check = Check::RecordCorrupt;
  RecordSet records;
};

/// What an edit needs from beyond the record at hand. It is worked out once, when the edit is made, and stored with it.
struct Resolution {
  std::optional<std::vector<LabelClass>> classes;   ///< a label map made from the data, for files that have none
  std::optional<std::vector<op::Relabel>> renames;  ///< the classes that a relabel or a pattern turned out to name
  std::map<std::string, std::int64_t> newIds;       ///< for names that a label map lacks
  std::optional<RecordSet> reviewed;                ///< if the filter asks
  std::optional<std::vector<RecordSet>> answers;    ///< to the filter's outside terms
  std::optional<SurveyedLists> lists;               ///< if it adds or deletes objects
  std::optional<std::vector<std::string>> names;    ///< of the titles that look like ids, those that are names

  // For a fix:
  std::optional<std::vector<FoundRecordsOfCheck>> found;
  std::vector<op::CastFeature> casts;
  std::vector<LabelClass> added;
  std::int64_t firstNumber = 0;  ///< a new source id is this plus the record's number

  /// The id that one of the edit's titles stands for, unless it is a name.
  std::optional<std::int64_t> idIn(std::string_view title) const;
};

/// One step of the undo stack, the journal and a recipe: a rule, never a copy of records.
struct Edit {
  Op op;
  std::optional<RecordSet> records;  ///< all of them, if not given
  Filter where;
  Resolution resolved;
  std::vector<ObjectRef> objects;  ///< in order. If there are any, an op on many objects keeps to these

  // Of a step that was made when other files were open than now:
  ScopePtr scope;
  std::shared_ptr<const Layout> layout;  ///< that its records were read by

  std::int64_t stamp = 0;  ///< grows from step to step, and tells a step in one journal from those in others

  /// Whether it leaves out nothing of what was open when it was made.
  bool coversEverything() const { return !records && where.empty(); }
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
/// Whether objects may have other numbers after it.
bool renumbersObjects(const Edit& edit);

}  // namespace rl
