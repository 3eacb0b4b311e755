#include "core/edit/step.h"

#include <atomic>

#include "core/query/regex.h"

namespace rl {
namespace {

Result<> checkKey(const std::string& key) {
  if (key.empty()) return fail("a feature needs a key");
  if (!isUtf8(key)) return fail("the key \"{}\" is not UTF-8, and protobuf would refuse the record", printable(key));
  return {};
}

Result<> checkEdit(const Edit& edit) {
  const auto wholeDataset = [&]() -> Result<> {
    if (!edit.coversEverything()) return fail("this step is about the whole dataset, and takes no filter or selection");
    return {};
  };
  return std::visit(Overloaded{
                        [](const op::RegexReplace& op) -> Result<> {
                          RL_ASSIGN(const Regex regex, Regex::compile(op.pattern));
                          if (!op.flag.empty() && op.flag == op.key)
                            return fail("the flag would overwrite the feature");
                          if (!op.flag.empty()) RL_TRY(checkKey(op.flag));
                          return regex.checkRewrite(op.rewrite);
                        },
                        [](const op::SetFeature& op) { return checkKey(op.key); },
                        [](const op::RenameFeature& op) { return checkKey(op.to); },
                        [](const op::CastFeature& op) -> Result<> {
                          if (op.to == FeatureKind::None) return fail("cast to bytes, float or int64");
                          return {};
                        },
                        [&](const op::Renumber&) { return wholeDataset(); },
                        [&](const op::MergeLabels&) { return wholeDataset(); },
                        [&](const op::SetLayout&) { return wholeDataset(); },
                        [](const auto&) { return Result<>(); },
                    },
                    edit.op);
}

/// A role follows its feature to a new key, so that renaming a key does not make the boxes vanish.
Layout followRename(Layout layout, const op::RenameFeature& rename) {
  const auto follow = [&](std::string& key) { key = key == rename.key ? rename.to : key; };
  for (std::string& key : layout.keys) follow(key);
  for (std::string& key : layout.boxKeys) follow(key);
  for (std::string& key : layout.classIdLists) follow(key);
  for (ObjectList& list : layout.objectLists) follow(list.key);
  return layout;
}

Layout layoutAfter(const Edit& edit, Layout layout) {
  if (const auto* set = std::get_if<op::SetLayout>(&edit.op)) return set->layout;
  if (!edit.coversEverything()) return layout;
  if (const auto* rename = std::get_if<op::RenameFeature>(&edit.op)) return followRename(std::move(layout), *rename);
  if (const auto* deletion = std::get_if<op::DeleteFeature>(&edit.op)) {
    std::erase_if(layout.objectLists, [&](const ObjectList& list) { return list.key == deletion->key; });
  }
  if (const auto* cast = std::get_if<op::CastFeature>(&edit.op)) {
    for (ObjectList& list : layout.objectLists) list.kind = list.key == cast->key ? cast->to : list.kind;
  }
  return layout;
}

/// Most edits leave the schema alone, and ten thousand of them should share one.
SchemaPtr schemaOf(const SchemaPtr& earlier, Layout layout, const LabelMaps& maps) {
  if (layout == earlier->layout && maps.maps == earlier->labelMaps.maps) return earlier;
  return std::make_shared<Schema>(Schema{std::move(layout), maps});
}

}  // namespace

Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const Dataset& dataset) {
  static std::atomic<std::uint64_t> revisions = 0;
  RL_TRY(checkEdit(edit));
  RL_ASSIGN(ClassPlan classes, planClasses(edit, *schema, dataset));
  SchemaPtr before = schemaOf(schema, schema->layout, classes.before);
  SchemaPtr after = schemaOf(before, layoutAfter(edit, schema->layout), classes.after);
  classes.before = classes.after = {};  // the two schemas hold them now
  return std::make_shared<Step>(
      Step{std::move(edit), std::move(before), std::move(after), std::move(classes), ++revisions});
}

}  // namespace rl
