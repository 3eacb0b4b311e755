#include "core/export/splitting.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "core/base/disjoint_sets.h"
#include "core/dataset/catalog/statistics.h"
#include "core/edit/ops/split_ops.h"
#include "core/example/compare.h"
#include "core/query/regex.h"

namespace rl {
namespace {

/// What decides where one record goes.
struct Traits {
  std::uint64_t capture = 0;  // a hash; 0 if its filename has none
  std::uint32_t rarestClass = 0;
  std::uint32_t boxes = 0;
};

/// For every record of the dataset, with classes ranked as in `statistics`.
Result<std::vector<Traits>> readTraits(const RecordSource& source, const Statistics& statistics,
                                       const std::optional<Regex>& pattern, const Catalog* cached, Job& job) {
  std::unordered_map<std::string, std::uint32_t> ranks;
  for (const ClassCount& each : statistics.classes) {
    const auto rank = static_cast<std::uint32_t>(&each - statistics.classes.data() + 1);
    ranks[each.title()] = rank;
    if (each.alsoUnnamed) ranks[classTitle(each.id, {})] = rank;
  }
  std::vector<Traits> traits(source.dataset().index.size());
  RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
    std::vector<std::uint32_t> rankOfVariant;
    for (const ClassVariant& variant : chunk.classes) {
      const auto rank = ranks.find(variant.title());
      rankOfVariant.push_back(rank == ranks.end() ? 0 : rank->second);
    }
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      Traits& each = traits[chunk.first.value + row];
      each.boxes = chunk.ends[row + 1].objects - chunk.ends[row].objects;
      if (const auto capture = pattern ? pattern->capture(chunk.filename(row)) : std::nullopt)
        each.capture = hashOfBytes(*capture);
      for (const auto variants : {chunk.classesOfObjects(row), chunk.classesOfImage(row)}) {
        for (const std::uint32_t variant : variants)
          each.rarestClass = std::max(each.rarestClass, rankOfVariant[variant]);
      }
    }
  }));
  return traits;
}

struct Grouping {
  std::vector<SplitGroup> groups;
  std::vector<std::uint32_t> groupOf;  // for each of the records
  bool anyCaptured = false;
};

/// `sameLook` is as in ImageGroups, or empty.
Grouping groupRecords(const std::vector<RecordId>& records, const std::vector<Traits>& traits,
                      std::span<const std::uint32_t> sameLook) {
  std::vector<std::uint32_t> parents(traits.size());
  std::iota(parents.begin(), parents.end(), 0);
  DisjointSets sets(parents);
  std::unordered_map<std::uint64_t, std::uint32_t> byCapture;
  for (const RecordId id : records) {
    if (const std::uint64_t capture = traits[id.value].capture; capture != 0)
      sets.unite(id.value, byCapture.emplace(capture, id.value).first->second);
    if (!sameLook.empty() && sameLook[id.value] != ImageGroups::kAlone) sets.unite(id.value, sameLook[id.value]);
  }
  Grouping grouping{.anyCaptured = !byCapture.empty()};
  std::vector<std::uint32_t> groupOfSet(traits.size());  // from 1
  for (const RecordId id : records) {
    std::uint32_t& number = groupOfSet[sets.find(id.value)];
    if (number == 0) {
      grouping.groups.emplace_back();
      number = static_cast<std::uint32_t>(grouping.groups.size());
    }
    SplitGroup& group = grouping.groups[number - 1];
    ++group.records;
    group.boxes += traits[id.value].boxes;
    group.rarestClass = std::max(group.rarestClass, traits[id.value].rarestClass);
    grouping.groupOf.push_back(number - 1);
  }
  return grouping;
}

/// `all`, counted by the new splits.
Result<Statistics> countByNewSplit(const Export& run, std::span<const std::vector<RecordId>> parts, Statistics all,
                                   const Catalog* cached) {
  std::vector<RecordSet> sets(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (const RecordId id : parts[i]) sets[i].insert(id);
  }
  all.recordsBySplit.clear();
  all.usesBySplit.clear();
  std::mutex mutex;
  RL_TRY(scanCatalog(*run.source, cached, run.job, [&](std::size_t, const CatalogChunk& chunk) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const Tally part = Tally::of(chunk, &sets[i]);
      const std::scoped_lock lock(mutex);
      const std::string& split = run.options.splits[i].name;
      all.recordsBySplit[split] += part.records;
      for (const auto& [title, each] : part.classes) all.usesBySplit[split][title] += each.boxes + each.imageLabels;
    }
  }));
  return all;
}

struct DealtRecords {
  std::vector<std::vector<RecordId>> parts;
  Statistics statistics;

  static void fields(auto& pack, auto& dealt) { pack(dealt.parts, dealt.statistics); }
};

Result<DealtRecords> dealRecords(Export& run, const std::vector<RecordId>& records) {
  auto& [source, options, known, job, report, reads] = run;
  const std::vector<SplitShare>& shares = options.splits;
  const std::string& groupBy = options.groupBy;
  std::optional<Regex> pattern;
  if (!groupBy.empty()) {
    RL_ASSIGN(pattern, Regex::compile(groupBy));
  }
  FindingsPtr findings;
  CatalogPtr catalog = known.catalog;
  if (!options.partDuplicates && source->schema()->layouts.any(&Layout::hasImages)) {
    RL_ASSIGN(findings,
              Auditor(known.findings).run({.source = source, .settings = options.audit, .catalog = catalog}, job));
    catalog = findings->catalog();
  }
  RecordSet all;
  for (const RecordId id : records) all.insert(id);
  RL_ASSIGN(const Statistics statistics, scanStatistics(*source, &all, catalog.get(), job));
  RL_ASSIGN(const std::vector<Traits> traits, readTraits(*source, statistics, pattern, catalog.get(), job));
  Grouping grouping = groupRecords(records, traits,
                                   findings ? std::span(findings->survey->sameLook) : std::span<const std::uint32_t>());
  if (pattern && !grouping.anyCaptured && !records.empty())
    return fail("no filename matches the pattern \"{}\" to group by", printable(groupBy));
  std::vector<SplitGroup>& groups = grouping.groups;

  std::vector<std::uint32_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  shufflePortably(order, options.shuffleSeed.value_or(0));
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t group) { return groups[group].rarestClass; });
  std::vector<double> fractions;
  for (const SplitShare& each : shares) fractions.push_back(each.share);
  dealGroups(groups, order, fractions, options.shuffleSeed.value_or(0));

  std::vector<std::vector<RecordId>> parts(shares.size());
  for (std::size_t i = 0; i < records.size(); ++i) parts[groups[grouping.groupOf[i]].part].push_back(records[i]);
  RL_ASSIGN(Statistics counted, countByNewSplit(run, parts, statistics, catalog.get()));
  return DealtRecords{std::move(parts), std::move(counted)};
}

}  // namespace

Result<std::vector<SplitShare>> parseSplitShares(std::string_view text) {
  std::vector<SplitShare> shares;
  double total = 0;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t equals = part.find('=');
    const std::string name(trimmed(part.substr(0, equals)));
    std::string_view number = equals == std::string_view::npos ? "" : trimmed(part.substr(equals + 1));
    if (number.ends_with('%')) number.remove_suffix(1);
    const double share = parseDouble(number).value_or(0);
    if (!(share > 0) || name.empty())
      return fail("\"{}\" is not a split and its share, as in train=0.8,val=0.2", printable(part));
    RL_TRY(op::checkSplitName(name));
    if (std::ranges::count(shares, name, &SplitShare::name) > 0) return fail("the split \"{}\" is named twice", name);
    shares.push_back({name, share});
    total += share;
  }
  if (std::abs(total - 1) > 0.011 && std::abs(total - 100) > 1.1)
    return fail("the shares of the splits add up to {:g}, not to 1", total);
  for (SplitShare& each : shares) each.share /= total;
  return shares;
}

std::string formatSplitShares(const std::vector<SplitShare>& shares) {
  std::vector<std::string> parts;
  for (const SplitShare& each : shares) parts.push_back(fmt::format("{}={:g}", each.name, each.share));
  return join(parts, ",");
}

Result<std::vector<std::vector<RecordId>>> splitRecords(Export& run, const std::vector<RecordId>& records) {
  const auto deal = [&] { return dealRecords(run, records); };
  RL_ASSIGN(DealtRecords dealt,
            workOnce<DealtRecords>(*run.source, "split", packed(hashOfBytes(packed(records))), deal));
  for (std::size_t i = 0; i < dealt.parts.size(); ++i) {
    if (dealt.parts[i].empty())
      run.report.warnings.push_back(fmt::format("the split \"{}\" gets no records", run.options.splits[i].name));
  }
  run.report.newSplits = classBalance(dealt.statistics);
  return std::move(dealt.parts);
}

}  // namespace rl
