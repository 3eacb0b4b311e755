#include "core/edit/resolve.h"

#include <algorithm>
#include <mutex>

#include "core/dataset/statistics.h"
#include "core/edit/fix_plan.h"
#include "core/query/outside_terms.h"
#include "core/query/regex.h"

namespace rl {
namespace {

bool inAnyMap(const LabelMaps& maps, std::string_view title) {
  return std::ranges::any_of(maps.maps, [&](const LabelMapPtr& map) { return findClass(map.get(), title); });
}

/// The names, as opposed to bare ids, that an edit may bring into a label map.
std::vector<std::string> namesGivenBy(const Edit& edit) {
  std::vector<std::string> names = classesGivenBy(edit.op);
  for (const op::Relabel& rename : edit.resolved.renames.value_or(std::vector<op::Relabel>()))
    names.push_back(rename.to);
  std::erase_if(names, [](const std::string& name) { return idInTitle(name).has_value(); });
  return names;
}

bool addsOrDeletesObjects(const Edit& edit) {
  return std::holds_alternative<op::AddObject>(edit.op) || std::holds_alternative<op::DeleteObject>(edit.op) ||
         std::holds_alternative<op::DropObjects>(edit.op) || std::holds_alternative<op::DeleteClass>(edit.op) ||
         fixDeletesObjects(edit);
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
  variants_.reset();
  if (edit.where.uses(Field::Reviewed) && !edit.resolved.reviewed) edit.resolved.reviewed = *judgements_.reviewed;
  if (!edit.resolved.answers && !edit.where.outsideTerms().empty()) RL_TRY(resolveAnswers(edit));
  if (auto* fix = std::get_if<op::FixFindings>(&edit.op)) RL_TRY(resolveFindings(edit, *fix));
  if (!edit.resolved.lists && addsOrDeletesObjects(edit)) {
    RL_ASSIGN(edit.resolved.lists, surveyLists(*result(), edit.records ? &*edit.records : nullptr, job_));
  }
  if (!edit.resolved.renames) RL_TRY(resolveRenames(edit));
  if (!edit.resolved.classes) RL_TRY(resolveMapFromData(edit));
  if (!namesGivenBy(edit).empty()) RL_TRY(resolveNewIds(edit));
  RL_ASSIGN(StepPtr step, makeStep(std::move(edit), schema(), *dataset_));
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
  const Profile usual = settings.profile.value_or(usualProfile(schema()->layout));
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
  if (!dataset_->hasKey(CompanionKeys(schema()->layout).digest) && !fix.check) checks[Check::HashMismatch] = false;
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

Result<> EditResolver::findVariants() {
  if (variants_) return {};
  decltype(variants_)::value_type found;
  std::mutex mutex;
  RL_TRY(scanCatalog(*result(), known_.catalog.get(), job_, [&](std::size_t, const CatalogChunk& chunk) {
    const std::scoped_lock lock(mutex);
    for (const ClassVariant& variant : chunk.classes) found.emplace(variant.id, variant.name);
  }));
  variants_ = std::move(found);
  return {};
}

Result<std::vector<std::string>> EditResolver::knownTitles() {
  RL_TRY(findVariants());
  std::set<std::string> titles;
  for (const auto& [id, name] : *variants_) titles.insert(classTitle(id, name));
  for (const LabelMapPtr& map : schema()->labelMaps.maps) {
    for (const LabelClass& each : map->classes()) titles.insert(each.title());
  }
  titles.erase("");
  return std::vector(titles.begin(), titles.end());
}

Result<> EditResolver::resolveRenames(Edit& edit) {
  if (const auto* relabel = std::get_if<op::Relabel>(&edit.op)) {
    edit.resolved.renames = {*relabel};
    if (relabel->from == relabel->to) edit.resolved.renames->clear();
    if (inAnyMap(schema()->labelMaps, relabel->from) || idInTitle(relabel->from)) return {};
    RL_ASSIGN(const std::vector<std::string> titles, knownTitles());
    if (std::ranges::count(titles, relabel->from) > 0) return {};
    edit.resolved.renames->clear();
    warnings_.push_back(fmt::format("there is no class \"{}\" to relabel{}", printable(relabel->from),
                                    suggestion(relabel->from, titles)));
  }
  const auto* replace = std::get_if<op::RegexReplace>(&edit.op);
  if (!replace || !renamesClasses(*replace, schema()->layout)) return {};
  RL_ASSIGN(const Regex regex, Regex::compile(replace->pattern));
  RL_TRY(regex.checkRewrite(replace->rewrite));
  RL_ASSIGN(const std::vector<std::string> titles, knownTitles());
  edit.resolved.renames.emplace();
  for (const std::string& title : titles) {
    std::string renamed = title;
    if (!idInTitle(title) && regex.replace(renamed, replace->rewrite, replace->global))
      edit.resolved.renames->push_back({title, renamed});
  }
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
  std::int64_t next = schema()->layout.firstClassId;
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

Result<> EditResolver::resolveNewIds(Edit& edit) {
  // A trial shows which names really are new; renaming a whole class, the usual case, brings none.
  RL_ASSIGN(const ClassPlan trial, planClasses(edit, *schema(), *dataset_));
  std::vector<std::string> fresh;
  std::set<std::int64_t> taken;
  for (std::size_t map = 0; map < std::min(trial.before.maps.size(), trial.after.maps.size()); ++map) {
    const LabelMap& before = *trial.before.maps[map];
    for (const LabelClass& each : trial.after.maps[map]->classes()) {
      if (before.findId(each.id)) taken.insert(each.id);
      if (!before.findId(each.id) && !before.findName(each.title()) && !edit.resolved.newIds.contains(each.name))
        fresh.push_back(each.name);
    }
  }
  if (fresh.empty()) return {};

  RL_TRY(findVariants());
  const auto& variants = *variants_;
  std::int64_t next = taken.empty() ? schema()->layout.firstClassId : *taken.rbegin() + 1;
  for (const std::string& name : fresh) {
    // A name keeps the id that the data gives it already, or that its whole class had.
    std::string alias = name;
    for (const op::Relabel& rename : edit.resolved.renames.value_or(std::vector<op::Relabel>())) {
      if (rename.to == name && edit.coversEverything()) alias = rename.from;
    }
    const auto given = std::ranges::find_if(variants, [&](const auto& variant) {
      return variant.first >= schema()->layout.firstClassId && !taken.contains(*variant.first) &&
             (variant.second == name || variant.second == alias || idInTitle(alias) == variant.first);
    });
    while (taken.contains(next) ||
           std::ranges::count(variants, next, [](const auto& variant) { return variant.first; }) > 0)
      ++next;
    const std::int64_t id = given != variants.end() ? *given->first : next;
    if (edit.resolved.newIds.emplace(name, id).second) taken.insert(id);
  }
  return {};
}

}  // namespace rl
