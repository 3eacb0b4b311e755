#include "core/edit/resolve.h"

#include <algorithm>
#include <mutex>

#include "core/dataset/catalog/statistics.h"
#include "core/query/class_terms.h"
#include "core/query/outside_terms.h"

namespace rl {
namespace {

bool inAnyMap(const LabelMaps& maps, std::string_view name) {
  return std::ranges::any_of(maps.maps, [&](const LabelMapPtr& map) { return map->findName(name) != nullptr; });
}

/// The names, as opposed to bare ids, that an edit may bring into a label map.
std::vector<std::string> namesGivenBy(const Edit& edit) {
  std::vector<std::string> names = classesGivenBy(edit);
  for (const ClassRename& rename : edit.resolved.renames.value_or(std::vector<ClassRename>()))
    names.push_back(rename.to);
  std::erase_if(names, [&](const std::string& name) { return edit.resolved.idIn(name).has_value(); });
  return names;
}

}  // namespace

EditResolver::EditResolver(const EditedDataset& source, Judgements judgements, Known known, Job& job)
    : dataset_(source.sharedDataset()),
      start_(source.startSchema()),
      steps_(source.steps()),
      judgements_(std::move(judgements)),
      known_(std::move(known)),
      job_(job) {}

Result<StepPtr> EditResolver::add(Edit edit) {
  if (std::exchange(edit.byMainLayout, false) && !edit.layout)
    edit.layout = std::make_shared<Layout>(schema()->layouts.main());
  if (!edit.resolved.renames) RL_TRY(respellTitles(edit));
  if (edit.where.uses(Field::Reviewed) && !edit.resolved.reviewed) edit.resolved.reviewed = *judgements_.reviewed;
  if (!edit.resolved.answers && !edit.where.outsideTerms().empty()) RL_TRY(resolveAnswers(edit));
  RL_TRY(edit.op.resolve(edit, *this));
  RL_ASSIGN(StepPtr step, complete(edit));
  forgetWhatItChanges(*step);
  if (step->grown) dataset_ = step->grown;
  return steps_.emplace_back(std::move(step));
}

Result<StepPtr> EditResolver::complete(Edit& edit) {
  if (!edit.resolved.lists && edit.traits().addsOrDeletesObjects) RL_TRY(resolveLists(edit));
  RL_TRY(resolveNames(edit));
  const bool givesNames = !namesGivenBy(edit).empty();
  if (givesNames || (edit.resolved.renames && !edit.resolved.renames->empty())) RL_TRY(makeMissingLabelMap(edit));
  if (givesNames) RL_TRY(resolveNewIds(edit));
  return makeStep(edit, schema(), dataset_);
}

Result<> EditResolver::addAll(std::vector<Edit> edits) {
  const bool followOthers = !steps_.empty();
  for (Edit& edit : edits) {
    if (followOthers) edit.resolved.forgetSpots();
    const std::string subject = fmt::format("step {} ({})", steps_.size() + 1, describe(edit));
    if (const auto step = add(std::move(edit)); !step) return failIn(subject, step.error());
  }
  return {};
}

Result<> EditResolver::audit(const AuditSettings& settings, AuditDepth depth) {
  RL_ASSIGN(known_.findings,
            Auditor(known_.findings).run({result(), settings, judgements_.dismissals, depth, known_.catalog}, job_));
  return {};
}

Result<> EditResolver::resolveAnswers(Edit& edit) {
  if (asksForFindings(edit.where)) RL_TRY(audit(judgements_.audit, depthFor(checksAskedBy(edit.where))));
  if (asksForPredictions(edit.where)) {
    RL_ASSIGN(known_.predictions, known_.predictions.comparedWith(result(), job_));
  }
  const EditedDatasetPtr source = asksForMarks(edit.where) ? result() : nullptr;
  const Marked marked{known_.picked.get(), source.get(), judgements_.notes.get(), known_.differing.get()};
  RL_ASSIGN(edit.resolved.answers,
            answerOutsideTerms(edit.where, known_.findings.get(), known_.failsSpec.get(), known_.predictions, marked));
  return {};
}

/// Thousands of relabels must not cost a scan each.
void EditResolver::forgetWhatItChanges(const Step& step) {
  const OpTraits& traits = step.traits;
  if (!traits.touchesOnlyNamedClasses && traits.target != OpTraits::Target::Objects) allLists_.reset();
  if (!traits.touchesOnlyNamedClasses || traits.renumbersClasses) variants_.reset();
  if (!variants_ || !step.classes.rewritesRecords()) return;
  variants_->exact = false;
  for (const ClassRename& rename : step.edit.resolved.renames.value_or(std::vector<ClassRename>())) {
    if (step.edit.resolved.idIn(rename.to)) return variants_.reset();
    variants_->idsByName.try_emplace(rename.to);  // its id is one of the label map's
  }
}

Result<bool> EditResolver::hasClass(const std::string& name) {
  if (inAnyMap(schema()->labelMaps, name)) return true;
  return name.empty() ? false : dataHasName(name);
}

Result<bool> EditResolver::dataHasName(const std::string& name) {
  RL_TRY(findVariants(/*exactly=*/variants_ && variants_->idsByName.contains(name)));
  return variants_->idsByName.contains(name);
}

Result<bool> EditResolver::dataHasId(std::int64_t id) {
  RL_TRY(findVariants(/*exactly=*/variants_ && variants_->ids.contains(id)));
  return variants_->ids.contains(id);
}

Result<> EditResolver::findVariants(bool exactly) {
  if (variants_ && (variants_->exact || !exactly)) return {};
  RL_ASSIGN(const std::set<ClassVariant> all, findClassVariants(*result(), known_.catalog.get(), job_));
  Variants found;
  for (const ClassVariant& variant : all) {
    std::set<std::int64_t>& ofName = found.idsByName[variant.name];
    if (variant.id) ofName.insert(*found.ids.insert(*variant.id).first);
  }
  variants_ = std::move(found);
  return {};
}

Result<std::set<std::string>> EditResolver::knownNames() {
  RL_TRY(findVariants(/*exactly=*/true));
  std::set<std::string> names;
  for (const auto& [name, ids] : variants_->idsByName) names.insert(name);
  for (const LabelMapPtr& map : schema()->labelMaps.maps) {
    for (const LabelClass& each : map->table().all()) names.insert(each.title());
  }
  names.erase("");
  return names;
}

Result<> EditResolver::respellTitles(Edit& edit) {
  for (const OpField& field : edit.op.fields()) {
    if (field.titles == OpField::Titles::None) continue;
    std::vector<std::string*> titles;
    const auto addIfGiven = [&](std::optional<std::string>* title) { *title ? titles.push_back(&**title) : void(); };
    std::visit(Overloaded{[&](std::string* title) { titles.push_back(title); }, addIfGiven,
                          [&](std::vector<std::string>* list) {
                            for (std::string& title : *list) titles.push_back(&title);
                          },
                          [&](ObjectChanges* changes) {
                            for (ObjectChange& change : *changes) addIfGiven(&change.label);
                          },
                          [](auto*) {}},
               field.value);
    for (std::string* title : titles) RL_TRY(respell(*title, edit));
  }
  return {};
}

/// An accent can be stored as one character or as two, which nobody can see. A title means the class that is there.
Result<> EditResolver::respell(std::string& title, const Edit& edit) {
  const std::vector<std::string> spellings = spellingsOf(title);
  if (spellings.size() == 1 || edit.resolved.newIds.contains(title)) return {};
  title = composedName(title);
  for (const std::string& spelling : spellings) {
    RL_ASSIGN(const bool isThere, hasClass(spelling));
    if (!isThere) continue;
    title = spelling;
    break;
  }
  return {};
}

Result<> EditResolver::resolveLists(Edit& edit) {
  if (!edit.records) edit.resolved.lists = allLists_;
  if (edit.resolved.lists) return {};
  RL_ASSIGN(edit.resolved.lists, surveyLists(*result(), edit.records ? &*edit.records : nullptr, job_));
  if (!edit.records) allLists_ = edit.resolved.lists;
  return {};
}

Result<> EditResolver::resolveNames(Edit& edit) {
  if (edit.resolved.names) return {};
  std::vector<std::string> titles = classesNamedBy(edit.where);
  std::ranges::copy(classesPickedBy(edit), std::back_inserter(titles));
  std::ranges::copy(classesGivenBy(edit), std::back_inserter(titles));
  std::ranges::copy(edit.op.titles({OpField::Titles::RenamedTo}), std::back_inserter(titles));
  std::erase_if(titles, [](const std::string& title) { return !idInTitle(title); });
  if (titles.empty()) return {};
  std::ranges::sort(titles);
  titles.erase(std::unique(titles.begin(), titles.end()), titles.end());
  std::vector<std::string>& names = edit.resolved.names.emplace();
  for (const std::string& title : titles) {
    bool isName = !edit.op.titles({OpField::Titles::New}).empty() || inAnyMap(schema()->labelMaps, title);
    if (!isName && hasClassTexts(*dataset_, schema()->layouts)) {
      RL_ASSIGN(isName, dataHasName(title));
    }
    if (isName) names.push_back(title);
  }
  return {};
}

Result<> EditResolver::makeMissingLabelMap(Edit& edit) {
  RecordSet unmapped;
  const std::vector<LabelMaps::Use>& uses = schema()->labelMaps.useByShard;
  for (std::size_t shard = 0; shard < uses.size(); ++shard) {
    if (uses[shard] == LabelMaps::Use()) unmapped.insert(dataset_->index.recordsOfShard(shard));
  }
  if (edit.resolved.classes || unmapped.empty()) return {};

  std::vector<LabelClass> classes;
  std::int64_t next = schema()->layouts.firstClassId();
  RL_ASSIGN(const Statistics statistics, scanStatistics(*result(), &unmapped, known_.catalog.get(), job_));
  for (const ClassCount& each : statistics.classes) next = std::max(next, each.id.value_or(0) + (each.id ? 1 : 0));
  std::map<std::int64_t, std::string> commonest;
  for (const ClassCount& each : statistics.classes) {  // the commonest first
    if (each.name.empty()) continue;
    // A fix must see a text that strays onto another's id as the fault that it is.
    if (each.id && edit.traits().borrowsLabelMap &&
        commonest.try_emplace(*each.id, foldedName(each.name)).first->second != foldedName(each.name))
      continue;
    classes.push_back({each.id ? *each.id : next++, each.name});
  }
  std::ranges::stable_sort(classes, {}, &LabelClass::id);
  if (!classes.empty() || !namesGivenBy(edit).empty()) edit.resolved.classes = std::move(classes);
  return {};
}

Result<std::int64_t> EditResolver::chooseId(const std::set<std::string>& names,
                                            const std::function<bool(std::int64_t)>& isTaken, std::int64_t& next) {
  std::set<std::int64_t> inData;
  for (const std::string& name : names) {
    RL_ASSIGN(const bool isThere, dataHasName(name));
    if (isThere) inData.insert(variants_->idsByName[name].begin(), variants_->idsByName[name].end());
  }
  std::erase_if(inData, isTaken);
  if (!inData.empty()) return *inData.begin();
  for (;; ++next) {
    RL_ASSIGN(const bool isUsed, isTaken(next) ? true : dataHasId(next));
    if (!isUsed) return next;
  }
}

Result<> EditResolver::resolveNewIds(Edit& edit) {
  // A trial shows which names really are new; renaming a whole class, the usual case, brings none.
  RL_ASSIGN(const ClassPlan trial, planClasses(edit, *schema(), *dataset_));
  std::vector<std::string> fresh = trial.newNames;
  std::erase_if(fresh, [&](const std::string& name) { return edit.resolved.newIds.contains(name); });
  if (fresh.empty()) return {};

  std::set<std::int64_t> given;
  const auto isTaken = [&](std::int64_t id) {
    for (std::size_t map = 0; map < std::min(trial.before.maps.size(), trial.after.maps.size()); ++map) {
      if (trial.before.maps[map]->findId(id) && trial.after.maps[map]->findId(id)) return true;
    }
    return id < schema()->layouts.firstClassId() || given.contains(id);
  };
  std::int64_t next = schema()->layouts.firstClassId();
  for (const LabelMapPtr& map : trial.before.maps) next = std::max(next, map->table().highestId().value_or(-1) + 1);
  std::map<std::string, std::string> oldTitles;
  if (edit.resolved.renames && edit.coversEverything()) {
    for (const auto& [from, to] : *edit.resolved.renames) oldTitles[to] = from;
  }

  for (const std::string& name : fresh) {
    // A name keeps the id that its whole class had, or that the data gives it already.
    const std::string& old = oldTitles.try_emplace(name, name).first->second;
    std::optional<std::int64_t> id = edit.resolved.idIn(old);
    if (!id || isTaken(*id)) {
      RL_ASSIGN(id, chooseId({name, old}, isTaken, next));
    }
    if (edit.resolved.newIds.emplace(name, *id).second) given.insert(*id);
  }
  return {};
}

}  // namespace rl
