#pragma once

#include <map>
#include <memory>
#include <variant>

#include "core/audit/fix_list.h"
#include "core/audit/settings.h"
#include "core/example/feature.h"
#include "core/layout/objects.h"

namespace rl {

struct Edit;
class EditResolver;
struct Record;
struct SchemaPlan;
class StepApplier;

/// Classes are named by title: a name, or "#3" for an id.
using ClassIds = std::map<std::string, std::int64_t>;

/// What is done to one of a record's objects, or what a new one is like.
struct ObjectChange {
  std::optional<std::size_t> object;  ///< nothing for a new one
  std::optional<ExactBox> box;
  std::optional<std::string> label;
  ObjectValues values;
  bool deletes = false;
  std::size_t frame = 0;  ///< of a new one
};
using ObjectChanges = std::vector<ObjectChange>;

/// One field of an op, as saved files name it.
struct OpField {
  enum class Use {
    Required,
    Optional,      ///< left out while it has the value that a new op has
    KeyOrClasses,  ///< an empty key is saved as "classes": true
  };
  /// What it says of the classes that it names, if it holds titles.
  enum class Titles { None, Picked, RenamedTo, New, GivenToObjects, GivenToImage };

  const char* name;
  std::variant<bool*, std::size_t*, std::string*, std::vector<std::string>*, FeatureKind*, FeatureValues*, ExactBox*,
               Layout*, ClassIds*, ObjectChanges*, std::optional<std::size_t>*, std::optional<std::string>*,
               std::optional<ExactBox>*, std::optional<Check>*, std::optional<Fix>*, std::optional<Profile>*,
               std::optional<Thresholds>*>
      value;
  Use use = Use::Required;
  Titles titles = Titles::None;
};
using OpFields = std::vector<OpField>;

/// All that other code may know of an op, so that none of it tests for a kind. The views point into the op.
struct OpTraits {
  enum class Target {
    Examples,
    Objects,       ///< the filter is asked of each
    AnyPayload,    ///< also records that are no Example
    WholeRecords,  ///< also damaged ones, if they are chosen by name
    Layouts,
  };
  struct KeyMove {
    std::string_view from;
    std::string_view to;  ///< empty if it is deleted
  };

  Target target = Target::Examples;
  bool mayBeRefused = true;  ///< by a record, so that it is tried on all before it is made
  bool takesNoFilter = false;
  bool drops = false;  ///< a saved step must say so to drop everything
  bool usesRecordNumbers = false;
  bool addsRecords = false;
  bool movesRecords = false;  ///< to another split

  std::string_view writtenKey;  ///< a feature whose values it may change
  std::string_view addedKey;
  std::optional<KeyMove> movedKey;

  bool namesObjectsByNumber = false;
  bool addsOrDeletesObjects = false;
  bool renumbersObjects = addsOrDeletesObjects;

  bool touchesOnlyNamedClasses = false;
  bool picksEveryClass = false;
  bool renumbersClasses = false;  ///< which is possible only in all the files of a label map at once
  bool borrowsLabelMap = false;   ///< a map that is made from the data serves only to judge by
  const std::string* deletedClass = nullptr;
  const ClassIds* newClassIds = nullptr;
};

/// What a struct in core/edit/ops must have. `validate` refuses bad fields; `resolve` stores in the edit what it needs
/// from beyond one record; `plan` gives its effect on label maps and layouts; `apply` says whether it found anything to
/// do.
template <typename Kind>
concept IsOp = requires(Kind op, const Kind fixed, Edit& edit, EditResolver& resolver, SchemaPlan& plan, Record& record,
                        StepApplier& applier) {
  { Kind::kName } -> std::convertible_to<std::string_view>;
  { op.fields() } -> std::same_as<OpFields>;
  { fixed.describe() } -> std::same_as<std::string>;
  { fixed.traits(edit) } -> std::same_as<OpTraits>;
  { fixed.validate(edit) } -> std::same_as<Result<>>;
  { op.resolve(edit, resolver) } -> std::same_as<Result<>>;
  { fixed.plan(plan) } -> std::same_as<Result<>>;
  { fixed.apply(record, applier) } -> std::same_as<Result<bool>>;
};

/// How an op says that it does without a part: `static inline const NothingTo resolve, plan;`
struct NothingTo {
  Result<> operator()(const auto&... /*unused*/) const { return {}; }
};

/// What an edit does: any of the structs in core/edit/ops, as a value. Copies are cheap.
class Op {
 public:
  Op() = default;
  template <IsOp Kind>
  Op(Kind op) : self_(std::make_shared<Model<Kind>>(std::move(op))) {}

  std::string_view name() const { return self_->name(); }
  std::string describe() const { return self_->describe(); }
  OpFields fields() { return own().fields(); }
  /// The titles in the fields of these kinds.
  std::vector<std::string> titles(std::initializer_list<OpField::Titles> kinds) const;

  // These take the edit that holds the op.
  OpTraits traits(const Edit& edit) const { return self_->traits(edit); }
  Result<> validate(const Edit& edit) const { return self_->validate(edit); }
  Result<> resolve(Edit& edit, EditResolver& resolver) { return own().resolve(edit, resolver); }
  Result<> plan(SchemaPlan& plan) const { return self_->plan(plan); }
  Result<bool> apply(Record& record, StepApplier& applier) const { return self_->apply(record, applier); }

  /// Null if it is of another kind.
  template <IsOp Kind>
  const Kind* as() const {
    return name() == Kind::kName ? &static_cast<const Model<Kind>&>(*self_).op : nullptr;
  }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual std::shared_ptr<Interface> copy() const = 0;
    virtual std::string_view name() const = 0;
    virtual std::string describe() const = 0;
    virtual OpFields fields() = 0;
    virtual OpTraits traits(const Edit& edit) const = 0;
    virtual Result<> validate(const Edit& edit) const = 0;
    virtual Result<> resolve(Edit& edit, EditResolver& resolver) = 0;
    virtual Result<> plan(SchemaPlan& plan) const = 0;
    virtual Result<bool> apply(Record& record, StepApplier& applier) const = 0;
  };

  template <typename Kind>
  struct Model final : Interface {
    explicit Model(Kind value) : op(std::move(value)) {}
    std::shared_ptr<Interface> copy() const override { return std::make_shared<Model>(op); }
    std::string_view name() const override { return Kind::kName; }
    std::string describe() const override { return op.describe(); }
    OpFields fields() override { return op.fields(); }
    OpTraits traits(const Edit& edit) const override { return op.traits(edit); }
    Result<> validate(const Edit& edit) const override { return op.validate(edit); }
    Result<> resolve(Edit& edit, EditResolver& resolver) override { return op.resolve(edit, resolver); }
    Result<> plan(SchemaPlan& plan) const override { return op.plan(plan); }
    Result<bool> apply(Record& record, StepApplier& applier) const override { return op.apply(record, applier); }

    Kind op;
  };

  Interface& own() { return *(self_.use_count() > 1 ? self_ = self_->copy() : self_); }

  std::shared_ptr<Interface> self_;
};

// For the ops.
namespace op {
inline constexpr OpField::Use kRequired = OpField::Use::Required;
inline constexpr OpField::Use kOptional = OpField::Use::Optional;
using Titles = OpField::Titles;
using Target = OpTraits::Target;
}  // namespace op

std::string inQuotes(std::string_view text);

}  // namespace rl
