#include "core/edit/recipe/edit_json.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/edit/ops/ops.h"
#include "core/example/value_text.h"

namespace rl {
namespace {

/// A new op of each kind.
std::span<const Op> newOps() {
  static const auto ops = std::apply([](const auto&... each) { return std::array{Op(each)...}; }, op::All());
  return ops;
}

/// Takes a FieldWriter or a FieldReader.
template <typename Visitor>
void visitFields(Op& op, Visitor& field) {
  Op fresh = *std::ranges::find(newOps(), op.name(), &Op::name);
  const OpFields usual = fresh.fields();
  const OpFields own = op.fields();
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto visit = [&]<typename Value>(Value* value) {
      if constexpr (std::is_same_v<Value, FeatureValues>) {
        field.values(*value);
      } else if (own[i].use == OpField::Use::KeyOrClasses) {
        field.keyOrClasses(*std::get<std::string*>(own[i].value));
      } else if (own[i].use == OpField::Use::Optional) {
        field.optional(own[i].name, *value, *std::get<Value*>(usual[i].value));
      } else {
        field.required(own[i].name, *value);
      }
    };
    std::visit(visit, own[i].value);
  }
}

/// The fields of what a step holds beside its op, likewise listed once for writing and reading.
template <typename Self, typename Visitor>
void fieldsOf(Self& value, Visitor& field) {
  using Type = std::remove_const_t<Self>;
  if constexpr (std::is_same_v<Type, FixTargets>) {
    field.required("check", value.check);
    field.optional("fix", value.fix);
    field.optional("reading", value.undoing.reading);
    field.optional("number", value.undoing.number);
    field.optional("records", value.records);
    field.optional("located", value.located);
    field.indices("objects", value.objects, value.located);
    field.indices("labels", value.labels, value.located);
    field.optional("by_stated_size", value.byStatedSize);
    field.optional("as_fractions", value.asFractions);
  } else if constexpr (std::is_same_v<Type, ObjectChange>) {
    field.optional("object", value.object);
    field.optional("box", value.box);
    field.optional("label", value.label);
    field.optional("lists", value.values);
    field.optional("delete", value.deletes);
    field.optional("frame", value.frame);
  } else if constexpr (std::is_same_v<Type, ObjectValue>) {
    field.required("key", value.key);
    field.values(value.values);
  } else if constexpr (std::is_same_v<Type, ClassRename>) {
    field.required("from", value.from);
    field.required("to", value.to);
  } else if constexpr (std::is_same_v<Type, FeatureCast>) {
    field.required("key", value.key);
    field.required("to", value.to);
  } else if constexpr (std::is_same_v<Type, TakenObjects>) {
    field.required("record", value.record);
    field.required("lists", value.lists);
  } else if constexpr (std::is_same_v<Type, LayoutOfRecords>) {
    field.required("layout", value.layout);
    field.required("records", value.records);
  } else if constexpr (std::is_same_v<Type, Scope::Part>) {
    field.required("records", value.records);
    field.required("first_number", value.firstNumber);
    field.required("file", value.file);
    field.required("split", value.split);
  } else if constexpr (std::is_same_v<Type, LabelClass>) {
    field.required("id", value.id);
    field.required("name", value.name);
  } else if constexpr (std::is_same_v<Type, ObjectList>) {
    field.required("key", value.key);
    field.required("type", value.kind);
    field.optional("per_object", value.perObject, std::size_t{1});
  } else if constexpr (std::is_same_v<Type, SurveyedLists>) {
    field.optional("object_lists", value.perObject);
    field.optional("other_lists", value.others);
  } else if constexpr (std::is_same_v<Type, Resolution>) {
    field.optional("classes", value.classes);
    field.optional("renames", value.renames);
    field.optional("new_ids", value.newIds);
    field.optional("reviewed", value.reviewed);
    field.optional("answers", value.answers);
    field.optional("lists", value.lists);
    field.optional("names", value.names);
    field.optional("taken", value.taken);
    field.optional("found", value.found);
    field.optional("casts", value.casts);
    field.optional("added", value.added);
    field.optional("first_number", value.firstNumber);
  }
}

/// For each of some records, the indices of its chosen objects.
using IndexLists = std::vector<std::vector<std::size_t>>;

class FieldWriter {
 public:
  FieldWriter(Json& json, const RecordRefs& refs) : json_(json), refs_(refs) {}

  template <typename Value>
  void required(const char* name, const Value& value) {
    json_[name] = write(value);
  }
  /// Leaves it out while it has its usual value.
  template <typename Value>
  void optional(const char* name, const Value& value, const Value& usual = {}) {
    if (Json written = write(value); written != write(usual)) json_[name] = std::move(written);
  }
  void indices(const char* name, std::span<const ObjectRef> objects, const RecordSet& records) {
    IndexLists lists;
    for (const RecordId record : objects.empty() ? std::vector<RecordId>() : records.toVector()) {
      lists.emplace_back();
      for (; !objects.empty() && objects.front().record == record; objects = objects.subspan(1))
        lists.back().push_back(objects.front().object);
    }
    optional(name, lists);
  }
  void values(const FeatureValues& values) { json_.update(valuesToJson(values)); }
  void keyOrClasses(const std::string& key) { key.empty() ? required("classes", true) : required("key", key); }

 private:
  template <typename Value>
  Json write(const Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      Json object = Json::object();
      FieldWriter inner(object, refs_);
      fieldsOf(value, inner);
      return object;
    }
  }
  template <typename Value>
  Json write(const std::vector<Value>& list) const {
    Json array = Json::array();
    for (const Value& value : list) array.push_back(write(value));
    return array;
  }
  template <typename Value>
  Json write(const std::optional<Value>& value) const {
    return value ? write(*value) : Json();
  }
  Json write(const ClassIds& ids) const {
    std::vector<LabelClass> classes;
    for (const auto& [name, id] : ids) classes.push_back({id, name});
    return write(classes);
  }
  Json write(const std::string& bytes) const { return bytesToJson(bytes, /*withBase64=*/true); }
  Json write(Check check) const { return infoOf(check).name; }
  Json write(std::optional<Check> check) const { return check ? write(*check) : "all"; }
  Json write(Fix fix) const { return infoOf(fix).name; }
  Json write(Profile profile) const { return kProfileNames[profile]; }
  Json write(const Thresholds& thresholds) const { return thresholdsToJson(thresholds); }
  Json write(FeatureKind kind) const { return kFeatureKindNames[kind]; }
  Json write(const ExactBox& box) const { return {box.xmin, box.ymin, box.xmax, box.ymax}; }
  Json write(const Layout& layout) const { return layoutToJson(layout); }
  Json write(const BoxReading& reading) const { return boxReadingToJson(reading); }
  Json write(RecordId number) const { return number.value; }
  Json write(RecordSet::Run run) const { return write(RecordSet(run)); }
  Json write(const RecordSet& records) const { return refs_.toJson(records); }

  Json& json_;
  const RecordRefs& refs_;
};

class FieldReader {
 public:
  FieldReader(JsonFields& fields, const RecordRefs& refs) : fields_(fields), refs_(refs) {}

  template <typename Value>
  void required(const char* name, Value& value) {
    fields_.requirePresent(name);
    optional(name, value);
  }
  template <typename Value>
  void optional(const char* name, Value& value, const Value& /*usual*/ = {}) {
    if (const Json* json = fields_.find(name)) fields_.take(name, read(*json, value).map([] { return true; }));
  }
  void indices(const char* name, std::vector<ObjectRef>& objects, const RecordSet& records) {
    IndexLists lists;
    optional(name, lists);
    if (lists.empty()) return;
    if (lists.size() != records.size())
      return fields_.reject(fmt::format("\"{}\" needs a list of indices for each of \"records\"", name));
    auto list = lists.begin();
    for (const RecordId record : records.toVector()) {
      for (const std::size_t object : *list++)
        objects.push_back({record, static_cast<std::uint32_t>(std::min<std::size_t>(object, ~0U))});
    }
    std::ranges::sort(objects);
  }
  void values(FeatureValues& values) { values = valuesFromJson(fields_); }
  void keyOrClasses(std::string& key) {
    if (fields_.boolean("classes").value_or(false)) return;
    required("key", key);
    if (key.empty() && fields_.find("key")) fields_.reject("\"key\" is empty");
  }

 private:
  template <typename Value>
  static Result<> assign(Value& value, Result<Value> result) {
    RL_ASSIGN(value, std::move(result));
    return {};
  }

  template <typename Value>
  Result<> read(const Json& json, Value& value) const {
    JsonFields fields(json);
    FieldReader inner(fields, refs_);
    fieldsOf(value, inner);
    return fields.finish();
  }
  template <typename Value>
  Result<> read(const Json& json, std::vector<Value>& list) const {
    if (!json.is_array()) return fail("expected a list in square brackets");
    for (const Json& element : json) RL_TRY(read(element, list.emplace_back()));
    return {};
  }
  template <typename Value>
  Result<> read(const Json& json, std::optional<Value>& value) const {
    return read(json, value.emplace());
  }
  Result<> read(const Json& json, ClassIds& ids) const {
    std::vector<LabelClass> classes;
    RL_TRY(read(json, classes));
    for (const LabelClass& each : classes) ids[each.name] = each.id;
    return {};
  }
  Result<> read(const Json& json, std::string& bytes) const { return assign(bytes, bytesFromJson(json)); }
  Result<> read(const Json& json, std::int64_t& number) const { return assign(number, intFromJson(json)); }
  Result<> read(const Json& json, Layout& layout) const { return assign(layout, layoutFromJson(json)); }
  Result<> read(const Json& json, BoxReading& reading) const { return assign(reading, boxReadingFromJson(json)); }
  Result<> read(const Json& json, Check& check) const {
    return assign(check, bytesFromJson(json).and_then(parseCheck));
  }
  Result<> read(const Json& json, std::optional<Check>& check) const {
    return json == "all" ? Result<>() : read(json, check.emplace());
  }
  Result<> read(const Json& json, Fix& fix) const {
    RL_ASSIGN(const std::string name, bytesFromJson(json));
    return assign(fix, parseFix(name));
  }
  Result<> read(const Json& json, Profile& profile) const {
    RL_ASSIGN(const std::string name, bytesFromJson(json));
    return assign(profile, kProfileNames.parse(name));
  }
  Result<> read(const Json& json, Thresholds& thresholds) const { return assign(thresholds, thresholdsFromJson(json)); }
  Result<> read(const Json& json, bool& flag) const {
    return assign(flag, json.is_boolean() ? Result<bool>(json.get<bool>()) : fail("expected true or false"));
  }
  Result<> read(const Json& json, std::size_t& index) const {
    RL_ASSIGN(const std::int64_t number, intFromJson(json));
    return assign(index, number >= 0 ? Result<std::size_t>(number) : fail("cannot be negative"));
  }
  Result<> read(const Json& json, FeatureKind& kind) const {
    RL_ASSIGN(const std::string name, bytesFromJson(json));
    return assign(kind, kFeatureKindNames.parse(name == "float32" ? "float" : name == "string" ? "bytes" : name));
  }
  Result<> read(const Json& json, ExactBox& box) const {
    const auto isNumber = [](const Json& each) { return doubleFromJson(each).has_value(); };
    if (!json.is_array() || json.size() != 4 || !std::ranges::all_of(json, isNumber))
      return fail("expected [xmin, ymin, xmax, ymax]");
    box = {*doubleFromJson(json[0]), *doubleFromJson(json[1]), *doubleFromJson(json[2]), *doubleFromJson(json[3])};
    return {};
  }
  Result<> read(const Json& json, RecordId& number) const {
    return intFromJson(json).map([&](std::int64_t value) { number = RecordId(value); });
  }

  Result<> read(const Json& json, RecordSet::Run& run) const {
    RecordSet records;
    RL_TRY(read(json, records));
    if (records.runs().size() != 1) return fail("expected one run of records");
    run = records.runs().front();
    return {};
  }

  Result<> read(const Json& json, RecordSet& records) const {
    RL_ASSIGN(FoundRecords found, refs_.find(json));
    return assign(records, found.firstMiss ? Failure(*found.firstMiss) : Result<RecordSet>(std::move(found.records)));
  }

  JsonFields& fields_;
  const RecordRefs& refs_;
};

Result<ScopePtr> scopeOf(std::vector<Scope::Part> parts, const std::optional<RecordSet>& records) {
  auto scope = std::make_shared<const Scope>(std::move(parts));
  std::uint64_t listed = 0;
  for (const Scope::Part& part : scope->parts()) listed += part.records.end - part.records.first;
  const auto isCovered = [&](RecordSet::Run run) { return scope->covers(run); };
  if (listed != scope->records().size() || (records && !std::ranges::all_of(records->runs(), isCovered)))
    return fail("\"scope\" must hold each of the step's records once");
  return scope;
}

/// A step must say so to do this, or a filter left out by mistake would empty the dataset.
bool dropsEverything(const Edit& edit) {
  return edit.traits().drops && edit.coversEverything();
}

Result<Op> newOpCalled(const std::string& name) {
  if (const auto found = std::ranges::find(newOps(), name, &Op::name); found != newOps().end()) return *found;
  if (name.empty()) return fail("\"op\" is missing");
  return fail("unknown op \"{}\"{}", printable(name), suggestion(name, listOf(newOps(), &Op::name)));
}

}  // namespace

Json editToJson(const Edit& edit, const RecordRefs& refs) {
  Json json = {{"op", edit.op.name()}};
  FieldWriter writer(json, refs);
  Op op = edit.op;
  visitFields(op, writer);
  writer.optional("where", edit.where.text());
  writer.optional("records", edit.records);
  writer.optional("all", dropsEverything(edit));
  if (edit.records) writer.indices("objects", edit.objects, *edit.records);
  if (edit.scope) writer.required("scope", edit.scope->parts());
  if (edit.layout) writer.required("read_as", *edit.layout);
  writer.optional("others_read_as", edit.otherLayouts);
  writer.optional("resolved", edit.resolved);
  return json;
}

Result<Edit> editFromJson(const Json& json, const RecordRefs& refs) {
  JsonFields fields(json);
  const std::string name = fields.requiredBytes("op");
  if (fields.failed()) RL_TRY(fields.finish());
  Edit edit;
  RL_ASSIGN(edit.op, newOpCalled(name));
  FieldReader reader(fields, refs);
  visitFields(edit.op, reader);
  edit.where = fields.take("where", Filter::parseOrExplain(fields.bytes("where").value_or(""))).value_or(Filter());
  reader.optional("records", edit.records);
  reader.optional("resolved", edit.resolved);
  if (edit.resolved.names) std::ranges::sort(*edit.resolved.names);
  std::optional<std::vector<Scope::Part>> scope;
  reader.optional("scope", scope);
  std::optional<Layout> layout;
  reader.optional("read_as", layout);
  if (layout) edit.layout = std::make_shared<Layout>(std::move(*layout));
  reader.optional("others_read_as", edit.otherLayouts);
  if (edit.traits().target == OpTraits::Target::Objects)
    reader.indices("objects", edit.objects, edit.records.value_or(RecordSet()));
  fields.bytes("note");
  if (dropsEverything(edit) && !fields.boolean("all").value_or(false))
    fields.reject(R"(say what to drop, with "where", "records" or "all": true)");
  RL_TRY(fields.finish());
  // Or the step would reach every object of its records.
  if (json.contains("objects") && std::ranges::any_of(json["objects"], &Json::empty))
    return fail(R"("objects" needs a list of indices for each of "records")");
  if (scope) {
    RL_ASSIGN(edit.scope, scopeOf(std::move(*scope), edit.records));
  }
  return edit;
}

}  // namespace rl
