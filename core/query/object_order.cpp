#include "core/query/object_order.h"

#include <algorithm>

#include "core/query/evaluator.h"
#include "core/query/outside_terms.h"

namespace rl {
namespace {

std::optional<CheckSet> checksOfObjects(const ObjectQuery& query) {
  const FilterNode* root = query.filter.root();
  if (!query.findings || !root || root->kind != FilterNode::Kind::Term || root->field != Field::Finding)
    return std::nullopt;
  const CheckSet checks = checksAskedBy(query.filter);
  const auto isOfRecords = [&](const CheckInfo& each) {
    return checks[each.check] && each.subject != CheckInfo::Subject::Object;
  };
  return std::ranges::any_of(allChecks(), isOfRecords) ? std::nullopt : std::optional(checks);
}

Mask reportedObjects(const CatalogChunk& chunk, const Findings& findings, const CheckSet& checks) {
  Mask reported(chunk.boxes.size());
  for (const Finding& finding : findings.within({chunk.first, chunk.first + chunk.rows.size()})) {
    const std::size_t row = finding.record - chunk.first;
    if (checks[finding.check] && finding.subject < chunk.classesOfObjects(row).size())
      reported[chunk.ends[row].objects + finding.subject] = 1;
  }
  return reported;
}

/// `objects` must be in record order.
void sortObjects(std::vector<ObjectRef>& objects, const Catalog& catalog, ObjectOrder order) {
  const bool byArea = order == ObjectOrder::Smallest || order == ObjectOrder::Largest;
  const float sign = order == ObjectOrder::Largest || order == ObjectOrder::Widest ? -1 : 1;
  std::vector<std::pair<float, ObjectRef>> keyed;
  keyed.reserve(objects.size());
  const CatalogChunk* chunk = nullptr;
  for (const ObjectRef& object : objects) {
    if (!chunk || object.record - chunk->first >= chunk->rows.size()) chunk = &catalog.chunkOf(object.record);
    const std::size_t row = object.record - chunk->first;
    const Box& box = chunk->boxes[chunk->ends[row].objects + object.object];
    const float key = sign * (byArea ? box.area() : box.aspect(chunk->rows[row].aspect()));
    keyed.emplace_back(std::isnan(key) ? std::numeric_limits<float>::lowest() : key, object);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, objects.begin(), [](const auto& each) { return each.second; });
}

}  // namespace

Result<ListedObjects> listObjects(const Catalog& catalog, const ObjectQuery& query, Job& job) {
  const auto checks = checksOfObjects(query);
  const bool needsRecords = query.filter.uses(Field::Feature);
  const Filter filter = needsRecords ? Filter() : query.filter;
  FilterEvaluator evaluator(filter, catalog.dataset(), *query.reviewed);
  std::map<std::pair<std::size_t, std::string>, std::vector<ObjectRef>> byClass;
  job.beginStage("Listing boxes", catalog.chunks.size());
  for (const auto& chunk : catalog.chunks) {
    if (job.stopRequested()) return cancelled();
    job.advance(1);
    if (!query.records.intersects({chunk->first, chunk->first + chunk->rows.size()})) continue;
    std::vector<std::vector<ObjectRef>*> ofVariant;
    for (const ClassVariant& variant : chunk->classes) {
      const auto rank = query.classRanks.find(variant.title());
      ofVariant.push_back(
          &byClass[{rank == query.classRanks.end() ? query.classRanks.size() : rank->second, variant.title()}]);
    }
    const Mask chosen = checks ? reportedObjects(*chunk, *query.findings, *checks) : evaluator.matchObjects(*chunk);
    for (std::size_t row = 0; row < chunk->rows.size(); ++row) {
      if (chunk->rows[row].dropped || !query.records.contains(chunk->first + row)) continue;
      for (std::uint32_t i = chunk->ends[row].objects; i < chunk->ends[row + 1].objects; ++i) {
        if (chosen[i] != 0)
          ofVariant[chunk->boxClasses[i]]->push_back({chunk->first + row, i - chunk->ends[row].objects});
      }
    }
  }
  std::vector<std::vector<ObjectRef>> classes;
  std::size_t total = 0;
  for (auto& [rank, objects] : byClass) total += classes.emplace_back(std::move(objects)).size();
  RL_TRY(runInParallel(job, query.order == ObjectOrder::Record ? 0 : classes.size(), [&](std::size_t i) -> Result<> {
    sortObjects(classes[i], catalog, query.order);
    return {};
  }));
  ListedObjects listed{.byFilterAlone = !checks && !needsRecords};
  listed.objects.reserve(total);
  for (std::vector<ObjectRef>& objects : classes)
    std::ranges::copy(std::exchange(objects, {}), std::back_inserter(listed.objects));
  return listed;
}

}  // namespace rl
