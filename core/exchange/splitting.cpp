#include "core/exchange/splitting.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <unordered_map>

#include "core/dataset/statistics.h"
#include "core/query/regex.h"

namespace rl {
namespace {

/// std::shuffle's order differs between standard libraries; the engine's numbers do not.
template <typename Item>
void shufflePortably(std::vector<Item>& items, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
}

/// Records that go to one split together.
struct Group {
  std::uint32_t records = 0;
  std::uint32_t rarestClass = 0;  // a rank from 1, higher for rarer; 0 without labels
  std::uint32_t part = 0;
};

struct Grouping {
  std::vector<Group> groups;
  bool anyCaptured = false;
  std::vector<std::uint32_t> groupOf;  // for each of the records
};

Grouping groupRecords(const Catalog& catalog, const std::vector<RecordId>& records,
                      const std::optional<Regex>& pattern) {
  RecordSet all;
  for (const RecordId id : records) all.insert(id);
  std::unordered_map<std::string, std::uint32_t> ranks;
  for (const ClassCount& each : computeStatistics(catalog, &all).classes) ranks.emplace(each.title(), ranks.size() + 1);

  Grouping grouping;
  std::unordered_map<std::string_view, std::uint32_t> byCapture;
  const CatalogChunk* chunk = nullptr;
  std::vector<std::uint32_t> rankOfVariant;
  for (const RecordId id : records) {
    if (!chunk || id - chunk->first >= chunk->rows.size()) {
      chunk = &catalog.chunkOf(id);
      rankOfVariant.clear();
      for (const ClassVariant& variant : chunk->classes) rankOfVariant.push_back(ranks[variant.title()]);
    }
    const std::size_t row = id - chunk->first;
    auto number = static_cast<std::uint32_t>(grouping.groups.size());
    if (const auto capture = pattern ? pattern->capture(chunk->filename(row)) : std::nullopt)
      number = byCapture.emplace(*capture, number).first->second;
    if (number == grouping.groups.size()) grouping.groups.emplace_back();
    Group& group = grouping.groups[number];
    ++group.records;
    for (const auto variants : {chunk->classesOfObjects(row), chunk->classesOfImage(row)}) {
      for (const std::uint32_t variant : variants)
        group.rarestClass = std::max(group.rarestClass, rankOfVariant[variant]);
    }
    grouping.groupOf.push_back(number);
  }
  grouping.anyCaptured = !byCapture.empty();
  return grouping;
}

}  // namespace

void shuffleRecords(std::vector<RecordId>& records, std::uint64_t seed) {
  shufflePortably(records, seed);
}

Result<std::vector<std::vector<RecordId>>> splitRecords(const Catalog& catalog, const std::vector<RecordId>& records,
                                                        const std::vector<SplitShare>& shares,
                                                        const std::string& groupBy, std::uint64_t seed) {
  std::optional<Regex> pattern;
  if (!groupBy.empty()) {
    RL_ASSIGN(pattern, Regex::compile(groupBy));
  }
  Grouping grouping = groupRecords(catalog, records, pattern);
  if (pattern && !grouping.anyCaptured && !records.empty())
    return fail("no filename matches the pattern \"{}\" to group by", printable(groupBy));
  std::vector<Group>& groups = grouping.groups;

  // Class by class, each group goes to the part that is furthest behind its share. Any stretch of such a walk is
  // divided in the right shares to within a group, and so are each class and the whole.
  std::vector<std::uint32_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  shufflePortably(order, seed);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t group) { return groups[group].rarestClass; });
  std::vector<double> owed(shares.size());
  for (const std::uint32_t number : order) {
    Group& group = groups[number];
    for (std::size_t part = 0; part < shares.size(); ++part) owed[part] += shares[part].share * group.records;
    group.part = static_cast<std::uint32_t>(std::ranges::max_element(owed) - owed.begin());
    owed[group.part] -= group.records;
  }

  std::vector<std::vector<RecordId>> parts(shares.size());
  for (std::size_t i = 0; i < records.size(); ++i) parts[groups[grouping.groupOf[i]].part].push_back(records[i]);
  return parts;
}

}  // namespace rl
