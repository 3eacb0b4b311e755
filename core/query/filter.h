#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/names.h"
#include "core/base/record_set.h"
#include "core/base/result.h"

namespace rl {

/// What a term of a filter speaks of. Those up to Record are about the record, and the next about one of its objects.
enum class Field {
  Filename,
  File,
  Split,
  Boxes,
  Width,
  Height,
  Bytes,
  Record,
  Label,
  BoxArea,
  BoxWidth,
  BoxHeight,
  BoxAspect,
  BoxXMin,
  BoxYMin,
  BoxXMax,
  BoxYMax,
  BoxX,
  BoxY,
  Reviewed,
  Edited,
  Dropped,
  FailsSpec,
  Finding,
  Severity,
  Picked,
  BoxPicked,
  BoxMissed,
  Tag,
  Note,
  HandEdited,
  Differs,
  PredictionScore,
  PredictionLabel,
  FalsePositive,
  Feature,
  // These have no names.
  Attribute,  ///< object.is_crowd
  Word,       ///< a bare word
};
inline constexpr EnumNames<Field, 36> kFieldNames{{"filename",
                                                   "file",
                                                   "split",
                                                   "boxes",
                                                   "width",
                                                   "height",
                                                   "bytes",
                                                   "record",
                                                   "label",
                                                   "box.area",
                                                   "box.width",
                                                   "box.height",
                                                   "box.aspect",
                                                   "box.xmin",
                                                   "box.ymin",
                                                   "box.xmax",
                                                   "box.ymax",
                                                   "box.x",
                                                   "box.y",
                                                   "reviewed",
                                                   "edited",
                                                   "dropped",
                                                   "fails-spec",
                                                   "finding",
                                                   "severity",
                                                   "picked",
                                                   "box.picked",
                                                   "box.missed",
                                                   "tag",
                                                   "note",
                                                   "hand-edited",
                                                   "differs",
                                                   "prediction.score",
                                                   "prediction.label",
                                                   "prediction.false-positive",
                                                   "feature"}};

inline bool isAboutNotes(Field field) {
  return field == Field::Tag || field == Field::Note;
}

inline bool isAboutPrediction(Field field) {
  return field >= Field::PredictionScore && field <= Field::FalsePositive;
}

enum class Comparison { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Matches, NotMatches, Present };

struct FilterNode {
  enum class Kind { Term, Not, And, Or };

  Kind kind = Kind::Term;
  std::vector<FilterNode> children;

  Field field = Field::Word;
  std::string key;  ///< of a feature() term, or an attribute's name
  Comparison comparison = Comparison::Present;
  std::vector<std::string> values;                               ///< several for `in`
  std::shared_ptr<const RecordSet> answer;                       ///< once the filter is bound: the records that meet it
  std::shared_ptr<const std::vector<RecordSet>> answerByObject;  ///< likewise, for each number of an object
  std::vector<std::string> namesLikeIds;                         ///< values such as "#7" that are names of classes
};

struct FilterError {
  std::size_t position = 0;  ///< in bytes
  std::size_t length = 0;
  std::string message;
};

/// A parsed filter; docs/filters.md gives the language. Immutable, and cheap to copy. The default one passes
/// everything.
class Filter {
 public:
  static tl::expected<Filter, FilterError> parse(std::string_view text);
  /// With the error worded on three lines: the cause and column, the filter, and a caret.
  static Result<Filter> parseOrExplain(std::string_view text);

  const std::string& text() const { return text_; }
  bool empty() const { return !root_; }
  const FilterNode* root() const { return root_.get(); }
  bool uses(Field field) const;
  /// Whether it asks about what no catalog holds.
  bool readsRecords() const { return uses(Field::Feature) || uses(Field::Attribute); }
  std::vector<const FilterNode*> terms() const;
  /// A copy in which `change` has seen each term, in order.
  Filter withTerms(const std::function<void(FilterNode&)>& change) const;

  /// The terms that no record can answer by itself, such as those on findings, in order. No record meets one until the
  /// filter is bound to its answer.
  std::vector<const FilterNode*> outsideTerms() const;
  /// Takes an answer for each of those. Any more are for the terms that single out objects: the records in which object
  /// 0 meets one, and so on. These take turns: box.missed, box.picked, and then each term on tags or notes.
  Filter boundTo(std::vector<RecordSet> answers) const;

 private:
  std::string text_;
  std::shared_ptr<const FilterNode> root_;
};

/// `value` as it must be written in a filter: bare where that is possible.
std::string filterLiteral(std::string_view value);

}  // namespace rl
