#include "core/edit/resolve.h"

#include <algorithm>
#include <mutex>

#include "core/dataset/catalog/statistics.h"
#include "core/edit/fix_plan.h"
#include "core/query/class_terms.h"
#include "core/query/outside_terms.h"
#include "core/query/regex.h"

namespace rl {
namespace {

bool inAnyMap(const LabelMaps& maps, std::string_view name) {
  return std::ranges::any_of(maps.maps, [&](const LabelMapPtr& map) { return map->findName(name) != nullptr; });
}

/// The names, as opposed to bare ids, that an edit may bring into a label map.
std::vector<std::string> namesGivenBy(const Edit& edit) {
  std::vector<std::string> names = classesGivenBy(edit.op);
  for (const op::Relabel& rename : edit.resolved.renames.value_or(std::vector<op::Relabel>()))
    names.push_back(rename.to);
  std::erase_if(names, [&](const std::string& name) { return edit.resolved.idIn(name).has_value(); });
  return names;
}

bool addsOrDeletesObjects(const Edit& edit) {
  return isAnyOf<op::AddObject, op::DeleteObject, op::DropObjects, op::DeleteClass>(edit.op) || fixDeletesObjects(edit);
}

/// Every title in an op.
std::vector<std::string*> titlesIn(Op& any) {
  using Titles = std::vector<std::string*>;
  const auto ifGiven = [](std::optional<std::string>& title) { return title ? Titles{&*title} : Titles(); };
  return std::visit(
      Overloaded{
          [](op::Relabel& op) { return Titles{&op.from, &op.to}; }, [](op::AddClass& op) { return Titles{&op.name}; },
          [](op::DeleteClass& op) { return Titles{&op.name}; }, [&](op::SetObject& op) { return ifGiven(op.label); },
          [&](op::AddObject& op) { return ifGiven(op.label); }, [](op::LabelObjects& op) { return Titles{&op.label}; },
          [](op::SetImageLabels& op) {
            Titles titles;
            for (std::string& title : op.labels) titles.push_back(&title);
            return titles;
          },
          [](auto&) { return Titles(); }},
      any);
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
  if (!edit.resolved.renames) RL_TRY(respellTitles(edit));
  if (edit.where.uses(Field::Reviewed) && !edit.resolved.reviewed) edit.resolved.reviewed = *judgements_.reviewed;
  if (!edit.resolved.answers && !edit.where.outsideTerms().empty()) RL_TRY(resolveAnswers(edit));
  if (auto* fix = std::get_if<op::FixFindings>(&edit.op)) RL_TRY(resolveFindings(edit, *fix));
  if (!edit.resolved.lists && addsOrDeletesObjects(edit)) RL_TRY(resolveLists(edit));
  if (!edit.resolved.names) RL_TRY(resolveNames(edit));
  const auto* relabel = std::get_if<op::Relabel>(&edit.op);
  if (relabel && !edit.resolved.renames) RL_TRY(resolveRelabel(edit, *relabel));
  const auto* replace = std::get_if<op::RegexReplace>(&edit.op);
  if (replace && !edit.resolved.renames) RL_TRY(resolvePattern(edit, *replace));
  if (!edit.resolved.classes) RL_TRY(resolveMapFromData(edit));
  if (!namesGivenBy(edit).empty()) RL_TRY(resolveNewIds(edit));
  RL_ASSIGN(StepPtr step, makeStep(std::move(edit), schema(), *dataset_));
  updateVariants(step->edit);
  if (!isAnyOf<op::DeleteClass, op::DropObjects, op::Relabel, op::AddClass>(step->edit.op)) allLists_.reset();
  return steps_.emplace_back(std::move(step));
}

Result<> EditResolver::addAll(std::vector<Edit> edits) {
  for (Edit& edit : edits) {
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
  RL_ASSIGN(edit.resolved.answers, answerOutsideTerms(edit.where, known_.findings.get(), known_.failsSpec.get()));
  return {};
}

Result<> EditResolver::resolveFindings(Edit& edit, op::FixFindings& fix) {
  if (!fix.check && fix.fix) return fail("\"all\" takes no fix: it stands for those that guess nothing");
  if (fix.check) {
    RL_ASSIGN(fix.fix, parseFix(*fix.check, fix.fix ? kFixNames[*fix.fix] : ""));
  }
  AuditSettings settings = judgements_.audit;
  const Profile usual = settings.profile.value_or(usualProfile(schema()->layouts.main()));
  if (fix.profile && fix.profile != usual) settings.profile = fix.profile;
  settings.thresholds = fix.thresholds.value_or(settings.thresholds);
  fix.profile = fix.profile.value_or(usual);
  fix.thresholds = settings.thresholds;
  if (edit.resolved.found) return {};
  if (fix.check && standsAlone(*fix.check, *fix.fix) && edit.records && edit.records->size() == 1) {
    edit.resolved.found = {{*fix.check, *edit.records}};
    return {};
  }
  if (fix.check) settings.off[*fix.check] = false;
  CheckSet checks = checksFixedBy(fix);
  if (!dataset_->hasKey(CompanionKeys(schema()->layouts.main()).digest) && !fix.check)
    checks[Check::HashMismatch] = false;
  RL_TRY(audit(settings, depthFor(checks)));
  RL_ASSIGN(const std::uint64_t spared, resolveFix(edit, *known_.findings, job_));
  if (spared > 0) {
    (edit.resolved.found->empty() ? warnings_ : remarks_)
        .push_back(fmt::format("{} kept, since the other copy has different labels",
                               countOf(spared, "copy is", "copies are")));
  } else if (edit.resolved.found->empty()) {
    warnings_.push_back(fix.check ? fmt::format("there is no {} finding to fix", infoOf(*fix.check).name)
                                  : "there is no finding that can be fixed without a guess");
  }
  return {};
}

/// Thousands of relabels must not cost a scan each.
void EditResolver::updateVariants(const Edit& edit) {
  const auto* relabel = std::get_if<op::Relabel>(&edit.op);
  const bool changesNoRecord =
      std::holds_alternative<op::AddClass>(edit.op) || (relabel && edit.resolved.renames->empty());
  if (!variants_ || changesNoRecord) return;
  variants_->exact = false;
  if (relabel && !edit.resolved.idIn(relabel->to)) {
    variants_->idsByName.try_emplace(relabel->to);  // its id is one of the label map's
  } else if (!std::holds_alternative<op::DeleteClass>(edit.op)) {
    variants_.reset();
  }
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
  Variants found;
  std::mutex mutex;
  RL_TRY(scanCatalog(*result(), known_.catalog.get(), job_, [&](std::size_t, const CatalogChunk& chunk) {
    const std::scoped_lock lock(mutex);
    for (const ClassVariant& variant : chunk.classes) {
      std::set<std::int64_t>& ofName = found.idsByName[variant.name];
      if (variant.id) ofName.insert(*found.ids.insert(*variant.id).first);
    }
  }));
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

/// An accent can be stored as one character or as two, which nobody can see. A title means the class that is there.
Result<> EditResolver::respellTitles(Edit& edit) {
  for (std::string* title : titlesIn(edit.op)) {
    const std::vector<std::string> spellings = spellingsOf(*title);
    if (spellings.size() == 1 || edit.resolved.newIds.contains(*title)) continue;
    *title = composedName(*title);
    for (const std::string& spelling : spellings) {
      RL_ASSIGN(const bool isThere, inAnyMap(schema()->labelMaps, spelling) ? true : dataHasName(spelling));
      if (!isThere) continue;
      *title = spelling;
      break;
    }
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
  std::vector<std::string> titles = classesNamedBy(edit.where);
  std::ranges::copy(classesPickedBy(edit), std::back_inserter(titles));
  std::ranges::copy(classesGivenBy(edit.op), std::back_inserter(titles));
  if (const auto* relabel = std::get_if<op::Relabel>(&edit.op)) titles.push_back(relabel->to);
  std::erase_if(titles, [](const std::string& title) { return !idInTitle(title); });
  if (titles.empty()) return {};
  std::ranges::sort(titles);
  std::vector<std::string>& names = edit.resolved.names.emplace();
  for (const std::string& title : titles) {
    bool isName = std::holds_alternative<op::AddClass>(edit.op) || inAnyMap(schema()->labelMaps, title);
    if (!isName && hasClassTexts(*dataset_, schema()->layouts.main())) {
      RL_ASSIGN(isName, dataHasName(title));
    }
    if (isName) names.push_back(title);
  }
  return {};
}

Result<> EditResolver::resolveRelabel(Edit& edit, const op::Relabel& relabel) {
  constexpr std::size_t kMostSuggestions = 20;  // each compares every name
  edit.resolved.renames = {relabel};
  if (relabel.from == relabel.to) edit.resolved.renames->clear();
  if (inAnyMap(schema()->labelMaps, relabel.from) || edit.resolved.idIn(relabel.from)) return {};
  RL_ASSIGN(const bool isThere, dataHasName(relabel.from));
  if (isThere && !relabel.from.empty()) return {};
  edit.resolved.renames->clear();
  RL_ASSIGN(const std::set<std::string> names,
            warnings_.size() < kMostSuggestions ? knownNames() : std::set<std::string>());
  warnings_.push_back(fmt::format("there is no class \"{}\" to relabel{}", printable(relabel.from),
                                  suggestion(relabel.from, std::vector(names.begin(), names.end()))));
  return {};
}

Result<> EditResolver::resolvePattern(Edit& edit, const op::RegexReplace& replace) {
  if (!renamesClasses(replace, edit.layout ? *edit.layout : schema()->layouts.main())) return {};
  RL_ASSIGN(const Regex regex, Regex::compile(replace.pattern));
  RL_TRY(regex.checkRewrite(replace.rewrite));
  RL_ASSIGN(const std::set<std::string> known, knownNames());
  std::vector<op::Relabel>& renames = edit.resolved.renames.emplace();
  std::vector<std::string> names = edit.resolved.names.value_or(std::vector<std::string>());
  for (const std::string& name : known) {
    std::string renamed = name;
    if (!regex.replace(renamed, replace.rewrite, replace.global)) continue;
    renames.push_back({name, renamed});
    std::ranges::copy_if(std::array{name, renamed}, std::back_inserter(names),
                         [](const std::string& each) { return idInTitle(each).has_value(); });
  }
  std::ranges::sort(names);
  if (!names.empty()) edit.resolved.names = std::move(names);
  return {};
}

Result<> EditResolver::resolveMapFromData(Edit& edit) {
  const auto fixesClassesOfRecords = [&](Check check) {
    return known_.findings && known_.findings->tallies[check].records > 0 && edit.resolved.found &&
           std::ranges::count(*edit.resolved.found, check, &FoundRecordsOfCheck::check) > 0 &&
           !makesFix(edit, Fix::ShiftIds);
  };
  const bool replacesUnreadMap = makesFix(edit, Fix::WriteMap) && schema()->labelMaps.maps.empty();
  const bool needsMap = replacesUnreadMap || !namesGivenBy(edit).empty() || fixesClassesOfRecords(Check::LabelZero) ||
                        fixesClassesOfRecords(Check::LabelMismatch) || std::holds_alternative<op::Renumber>(edit.op) ||
                        std::holds_alternative<op::MergeLabels>(edit.op) ||
                        (edit.resolved.renames && !edit.resolved.renames->empty());
  RecordSet unmapped;
  const std::vector<LabelMaps::Use>& uses = schema()->labelMaps.useByShard;
  for (std::size_t shard = 0; shard < uses.size(); ++shard) {
    if (uses[shard] == LabelMaps::Use()) unmapped.insert(dataset_->index.recordsOfShard(shard));
  }
  if (!needsMap || unmapped.empty()) return {};

  std::vector<LabelClass> classes;
  std::int64_t next = schema()->layouts.main().firstClassId;
  RL_ASSIGN(const Statistics statistics, scanStatistics(*result(), &unmapped, known_.catalog.get(), job_));
  for (const ClassCount& each : statistics.classes) next = std::max(next, each.id.value_or(0) + (each.id ? 1 : 0));
  std::map<std::int64_t, std::string> commonest;
  for (const ClassCount& each : statistics.classes) {  // the commonest first
    if (each.name.empty()) continue;
    // A fix must see a text that strays onto another's id as the fault that it is.
    if (each.id && borrowsLabelMap(edit) &&
        commonest.try_emplace(*each.id, foldedName(each.name)).first->second != foldedName(each.name))
      continue;
    classes.push_back({each.id ? *each.id : next++, each.name});
  }
  std::ranges::stable_sort(classes, {}, &LabelClass::id);
  if (replacesUnreadMap && !classes.empty() && !edit.resolved.renames) edit.resolved.renames.emplace();  // so it stays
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
    return id < schema()->layouts.main().firstClassId || given.contains(id);
  };
  std::int64_t next = schema()->layouts.main().firstClassId;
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
