#include "core/edit/recipe/edit_json.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/example/value_text.h"

namespace rl {
namespace {

/// In the order of Op's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Op>> kOpNames{
    "regex-replace",    "set-feature",     "rename-feature",
    "delete-feature",   "cast-feature",    "relabel",
    "add-class",        "delete-class",    "renumber",
    "merge-labels",     "set-object",      "add-object",
    "delete-object",    "drop-objects",    "set-image-labels",
    "drop-records",     "restore-records", "set-layout",
    "set-tensor-value", "label-objects",   "fix"};

using ClassIds = std::map<std::string, std::int64_t>;

// Each op lists its fields once, in fieldsOf(), for a FieldWriter and a FieldReader alike.

template <typename Self, typename Visitor>
void fieldsOf(Self& op, Visitor& field) {
  using Type = std::remove_const_t<Self>;
  if constexpr (std::is_same_v<Type, op::RegexReplace>) {
    field.keyOrClasses(op.key);
    field.required("pattern", op.pattern);
    field.required("rewrite", op.rewrite);
    field.defaulted("global", op.global, true);
    field.defaulted("flag", op.flag, std::string());
  } else if constexpr (std::is_same_v<Type, op::SetFeature>) {
    field.required("key", op.key);
    field.values(op.values);
    field.optional("step", op.step);
    field.optional("index", op.index);
  } else if constexpr (std::is_same_v<Type, op::SetTensorValue>) {
    field.defaulted("key", op.key, std::string());
    field.optional("step", op.step);
    field.defaulted("index", op.index, std::size_t{0});
    field.required("element", op.element);
    field.required("value", op.value);
  } else if constexpr (std::is_same_v<Type, op::RenameFeature> || std::is_same_v<Type, op::CastFeature>) {
    field.required("key", op.key);
    field.required("to", op.to);
  } else if constexpr (std::is_same_v<Type, op::DeleteFeature>) {
    field.required("key", op.key);
  } else if constexpr (std::is_same_v<Type, op::Relabel>) {
    field.required("from", op.from);
    field.required("to", op.to);
  } else if constexpr (std::is_same_v<Type, op::AddClass> || std::is_same_v<Type, op::DeleteClass>) {
    field.required("name", op.name);
  } else if constexpr (std::is_same_v<Type, op::Renumber>) {
    field.required("ids", op.ids);
  } else if constexpr (std::is_same_v<Type, op::SetObject>) {
    field.required("object", op.object);
    field.optional("box", op.box);
    field.optional("label", op.label);
  } else if constexpr (std::is_same_v<Type, op::AddObject>) {
    field.required("box", op.box);
    field.optional("label", op.label);
    field.defaulted("frame", op.frame, std::size_t{0});
    field.optional("copy_of", op.copyOf);
  } else if constexpr (std::is_same_v<Type, op::DeleteObject>) {
    field.required("object", op.object);
  } else if constexpr (std::is_same_v<Type, op::SetImageLabels>) {
    field.required("labels", op.labels);
  } else if constexpr (std::is_same_v<Type, op::SetLayout>) {
    field.required("layout", op.layout);
  } else if constexpr (std::is_same_v<Type, op::LabelObjects>) {
    field.required("label", op.label);
  } else if constexpr (std::is_same_v<Type, op::FixFindings>) {
    field.required("check", op.check);
    field.optional("fix", op.fix);
    field.optional("object", op.object);
    field.optional("profile", op.profile);
    field.optional("thresholds", op.thresholds);
  } else if constexpr (std::is_same_v<Type, FoundRecordsOfCheck>) {
    field.required("check", op.check);
    field.required("records", op.records);
  } else if constexpr (std::is_same_v<Type, Scope::Part>) {
    field.required("records", op.records);
    field.required("first_number", op.firstNumber);
    field.required("file", op.file);
    field.required("split", op.split);
  } else if constexpr (std::is_same_v<Type, LabelClass>) {
    field.required("id", op.id);
    field.required("name", op.name);
  } else if constexpr (std::is_same_v<Type, ObjectList>) {
    field.required("key", op.key);
    field.required("type", op.kind);
    field.defaulted("per_object", op.perObject, std::size_t{1});
  } else if constexpr (std::is_same_v<Type, SurveyedLists>) {
    field.listed("object_lists", op.perObject);
    field.listed("other_lists", op.others);
  } else if constexpr (std::is_same_v<Type, Resolution>) {
    field.optional("classes", op.classes);
    field.optional("renames", op.renames);
    field.defaulted("new_ids", op.newIds, ClassIds());
    field.optional("reviewed", op.reviewed);
    field.optional("answers", op.answers);
    field.optional("lists", op.lists);
    field.optional("names", op.names);
    field.optional("found", op.found);
    field.listed("casts", op.casts);
    field.listed("added", op.added);
    field.defaulted("first_number", op.firstNumber, std::int64_t{0});
  }
}

class FieldWriter {
 public:
  FieldWriter(Json& json, const RecordRefs& refs) : json_(json), refs_(refs) {}

  template <typename Value>
  void required(const char* name, const Value& value) {
    json_[name] = write(value);
  }
  template <typename Value>
  void optional(const char* name, const std::optional<Value>& value) {
    if (value) required(name, *value);
  }
  template <typename Value>
  void defaulted(const char* name, const Value& value, const Value& usual) {
    if (value != usual) required(name, value);
  }
  template <typename Value>
  void listed(const char* name, const std::vector<Value>& list) {
    if (!list.empty()) required(name, list);
  }
  void values(const FeatureValues& values) { json_.update(valuesToJson(values)); }
  void keyOrClasses(const std::string& key) { key.empty() ? required("classes", true) : required("key", key); }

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
  Json write(const ClassIds& ids) const {
    std::vector<LabelClass> classes;
    for (const auto& [name, id] : ids) classes.push_back({id, name});
    return write(classes);
  }
  Json write(const std::string& bytes) const { return bytesToJson(bytes, /*withBase64=*/true); }
  Json write(Check check) const { return infoOf(check).name; }
  Json write(std::optional<Check> check) const { return check ? write(*check) : "all"; }
  Json write(Fix fix) const { return kFixNames[fix]; }
  Json write(Profile profile) const { return kProfileNames[profile]; }
  Json write(const Thresholds& thresholds) const { return thresholdsToJson(thresholds); }
  Json write(FeatureKind kind) const { return kFeatureKindNames[kind]; }
  Json write(const ExactBox& box) const { return {box.xmin, box.ymin, box.xmax, box.ymax}; }
  Json write(const Layout& layout) const { return layoutToJson(layout); }
  Json write(RecordId number) const { return number.value; }
  Json write(RecordSet::Run run) const { return write(RecordSet(run)); }
  Json write(const RecordSet& records) const { return refs_.toJson(records); }

 private:
  Json& json_;
  const RecordRefs& refs_;
};

class FieldReader {
 public:
  FieldReader(JsonFields& fields, const RecordRefs& refs) : fields_(fields), refs_(refs) {}

  template <typename Value>
  void required(const char* name, Value& value) {
    fields_.requirePresent(name);
    defaulted(name, value, value);
  }
  template <typename Value>
  void optional(const char* name, std::optional<Value>& value) {
    if (fields_.find(name)) required(name, value.emplace());
  }
  template <typename Value>
  void defaulted(const char* name, Value& value, const Value& /*usual*/) {
    if (const Json* json = fields_.find(name)) fields_.take(name, read(*json, value).map([] { return true; }));
  }
  template <typename Value>
  void listed(const char* name, std::vector<Value>& list) {
    defaulted(name, list, list);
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
  Result<> read(const Json& json, ClassIds& ids) const {
    std::vector<LabelClass> classes;
    RL_TRY(read(json, classes));
    for (const LabelClass& each : classes) ids[each.name] = each.id;
    return {};
  }
  Result<> read(const Json& json, std::string& bytes) const { return assign(bytes, bytesFromJson(json)); }
  Result<> read(const Json& json, std::int64_t& number) const { return assign(number, intFromJson(json)); }
  Result<> read(const Json& json, Layout& layout) const { return assign(layout, layoutFromJson(json)); }
  Result<> read(const Json& json, Check& check) const {
    return assign(check, bytesFromJson(json).and_then(parseCheck));
  }
  Result<> read(const Json& json, std::optional<Check>& check) const {
    return json == "all" ? Result<>() : read(json, check.emplace());
  }
  Result<> read(const Json& json, Fix& fix) const {
    RL_ASSIGN(const std::string name, bytesFromJson(json));
    return assign(fix, kFixNames.parse(name));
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

/// For each of an edit's records, the indices of its chosen objects.
using ObjectLists = std::vector<std::vector<std::size_t>>;

ObjectLists listsOf(const std::vector<ObjectRef>& objects) {
  ObjectLists lists;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (i == 0 || objects[i].record != objects[i - 1].record) lists.emplace_back();
    lists.back().push_back(objects[i].object);
  }
  return lists;
}

Result<std::vector<ObjectRef>> objectsOf(const ObjectLists& lists, const std::optional<RecordSet>& records) {
  std::vector<ObjectRef> objects;
  if (lists.empty()) return objects;
  if (!records || records->size() != lists.size() || std::ranges::any_of(lists, &std::vector<std::size_t>::empty))
    return fail("\"objects\" needs a list of indices for each of \"records\"");
  auto list = lists.begin();
  for (const RecordId record : records->toVector()) {
    for (const std::size_t object : *list++)
      objects.push_back({record, static_cast<std::uint32_t>(std::min<std::size_t>(object, ~0U))});
  }
  std::ranges::sort(objects);
  return objects;
}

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
  return (std::holds_alternative<op::DropRecords>(edit.op) || std::holds_alternative<op::DropObjects>(edit.op)) &&
         edit.coversEverything();
}

template <std::size_t... Index>
Op opNumber(std::size_t number, std::index_sequence<Index...> /*all*/) {
  return std::array{Op(std::in_place_index<Index>)...}[number];
}

}  // namespace

Json editToJson(const Edit& edit, const RecordRefs& refs) {
  Json json = {{"op", kOpNames[edit.op.index()]}};
  FieldWriter writer(json, refs);
  std::visit([&](const auto& op) { fieldsOf(op, writer); }, edit.op);
  writer.defaulted("where", edit.where.text(), std::string());
  writer.optional("records", edit.records);
  writer.defaulted("all", dropsEverything(edit), false);
  writer.listed("objects", listsOf(edit.objects));
  if (edit.scope) writer.required("scope", edit.scope->parts());
  if (edit.layout) writer.required("read_as", *edit.layout);
  if (Json resolved = writer.write(edit.resolved); !resolved.empty()) json["resolved"] = std::move(resolved);
  return json;
}

Result<Edit> editFromJson(const Json& json, const RecordRefs& refs) {
  JsonFields fields(json);
  const std::string name = fields.requiredBytes("op");
  if (fields.failed()) RL_TRY(fields.finish());
  const auto known = std::ranges::find(kOpNames, name);
  if (name.empty()) return fail("\"op\" is missing");
  if (known == kOpNames.end()) {
    return fail("unknown op \"{}\"{}", printable(name),
                suggestion(name, std::vector<std::string>(kOpNames.begin(), kOpNames.end())));
  }
  Edit edit{opNumber(static_cast<std::size_t>(known - kOpNames.begin()), std::make_index_sequence<kOpNames.size()>())};
  FieldReader reader(fields, refs);
  std::visit([&](auto& op) { fieldsOf(op, reader); }, edit.op);
  edit.where = fields.take("where", Filter::parseOrExplain(fields.bytes("where").value_or(""))).value_or(Filter());
  reader.optional("records", edit.records);
  reader.defaulted("resolved", edit.resolved, {});
  if (edit.resolved.names) std::ranges::sort(*edit.resolved.names);
  std::optional<std::vector<Scope::Part>> scope;
  reader.optional("scope", scope);
  std::optional<Layout> layout;
  reader.optional("read_as", layout);
  if (layout) edit.layout = std::make_shared<Layout>(std::move(*layout));
  ObjectLists objects;
  if (std::holds_alternative<op::DropObjects>(edit.op) || std::holds_alternative<op::LabelObjects>(edit.op))
    reader.listed("objects", objects);
  fields.bytes("note");
  if (dropsEverything(edit) && !fields.boolean("all").value_or(false))
    fields.reject(R"(say what to drop, with "where", "records" or "all": true)");
  RL_TRY(fields.finish());
  RL_ASSIGN(edit.objects, objectsOf(objects, edit.records));
  if (scope) {
    RL_ASSIGN(edit.scope, scopeOf(std::move(*scope), edit.records));
  }
  return edit;
}

}  // namespace rl
