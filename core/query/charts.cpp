#include "core/query/charts.h"

#include <algorithm>

#include "core/query/filter.h"

namespace rl {
namespace {

/// `from` <= field < `below`, where either may be open.
std::string rangeFilter(std::string_view field, std::optional<double> from, std::optional<double> below) {
  std::vector<std::string> terms;
  if (from) terms.push_back(fmt::format("{} >= {}", field, *from));
  if (below) terms.push_back(fmt::format("{} < {}", field, *below));
  return join(terms, " and ");
}

Chart withoutEmptyEnds(Chart chart) {
  while (!chart.bars.empty() && chart.bars.back().count == 0) chart.bars.pop_back();
  chart.bars.erase(chart.bars.begin(), std::ranges::find_if(chart.bars, &Bar::count));
  return chart;
}

Chart boxesPerImage(const Statistics& statistics) {
  Chart chart{"Boxes in an image", "records"};
  const std::size_t most = statistics.recordsByBoxCount.rbegin()->first;
  const std::size_t singles = most <= 16 ? 17 : 10;
  for (std::size_t from = 0, below = 1; from <= most; from = below, below = from < singles ? from + 1 : from * 2) {
    const bool single = below == from + 1;
    Bar bar{single ? formatCount(from) : formatCount(from) + '+',
            single ? countOf(from, "box", "boxes")
                   : fmt::format("{} to {} boxes", formatCount(from), formatCount(below - 1)),
            0, single ? fmt::format("boxes = {}", from) : fmt::format("boxes >= {} and boxes < {}", from, below)};
    for (const auto& [boxes, records] : statistics.recordsByBoxCount)
      bar.count += boxes >= from && boxes < below ? records : 0;
    chart.bars.push_back(std::move(bar));
  }
  return withoutEmptyEnds(std::move(chart));
}

Chart boxAreas(const Distributions& spread) {
  Chart chart{"Box area, in percent of the image", "boxes"};
  const auto percent = [](std::size_t bin) { return formatRoughly(Distributions::areaFrom(bin) * 100); };
  for (std::size_t bin = 0; bin < spread.boxesByArea.size(); ++bin) {
    const bool last = bin + 1 == spread.boxesByArea.size();
    chart.bars.push_back({percent(bin),
                          last ? percent(bin) + "% or more" : fmt::format("{}% to {}%", percent(bin), percent(bin + 1)),
                          spread.boxesByArea[bin],
                          rangeFilter("box.area", bin > 0 ? std::optional(Distributions::areaFrom(bin)) : std::nullopt,
                                      last ? std::nullopt : std::optional(Distributions::areaFrom(bin + 1)))});
  }
  return withoutEmptyEnds(std::move(chart));
}

Chart boxAspects(const Distributions& spread) {
  Chart chart{"Box aspect, width over height", "boxes"};
  const auto edge = [](std::size_t i) {
    const auto& edges = Distributions::kAspectEdges;
    return i < edges.size() ? std::optional(std::round(edges[i] * 1000.0) / 1000) : std::nullopt;
  };
  for (std::size_t bin = 0; bin < spread.boxesByAspect.size(); ++bin) {
    const auto from = bin > 0 ? edge(bin - 1) : std::nullopt;
    const auto below = edge(bin);
    chart.bars.push_back({fmt::format("{:.2g}", from.value_or(0)),
                          below ? fmt::format("{} to {}", from.value_or(0), *below) : fmt::format("{} or more", *from),
                          spread.boxesByAspect[bin], rangeFilter("box.aspect", from, below)});
  }
  return withoutEmptyEnds(std::move(chart));
}

/// Each size by itself if there are few, and otherwise by width.
Chart imageSizes(const Statistics& statistics) {
  constexpr std::size_t kMostListed = 6;
  Chart chart{"Image size", "records"};
  const auto& sizes = statistics.recordsBySize;
  if (sizes.size() <= kMostListed) {
    for (const auto& [size, records] : sizes) {
      const std::string name = fmt::format("{} × {}", size.first, size.second);
      chart.bars.push_back({name, name, records, fmt::format("width = {} and height = {}", size.first, size.second)});
    }
    return chart;
  }
  chart.title = "Image width, in pixels";
  const std::uint64_t least = sizes.begin()->first.first;
  const std::uint64_t most = sizes.rbegin()->first.first;
  const std::uint64_t step = std::bit_ceil((most - least) / 14 + 1);
  for (std::uint64_t from = least / step * step; from <= most; from += step) {
    Bar bar{std::to_string(from), fmt::format("{} to {} px", from, from + step - 1), 0,
            fmt::format("width >= {} and width < {}", std::max<std::uint64_t>(from, 1), from + step)};
    for (const auto& [size, records] : sizes) bar.count += size.first >= from && size.first < from + step ? records : 0;
    chart.bars.push_back(std::move(bar));
  }
  return chart;
}

}  // namespace

std::string describeCounts(const FeatureUse& use) {
  const std::string most = use.feature.inLists ? countOf(use.mostValues, "step") : formatCount(use.mostValues);
  return use.fewestValues == use.mostValues ? most : formatCount(use.fewestValues) + " to " + most;
}

std::string describeValues(const FeatureUse& use) {
  const NumberSpread& numbers = use.numbers;
  const std::string notFinite =
      numbers.notFinite > 0 ? fmt::format("; {} not finite", formatCount(numbers.notFinite)) : "";
  if (numbers.count > 0 && numbers.least == numbers.most) return fmt::format("{:.6g}{}", numbers.least, notFinite);
  if (numbers.count > 0)
    return fmt::format("{:.6g} to {:.6g}, mean {:.4g}{}", numbers.least, numbers.most, numbers.mean(), notFinite);
  if (use.valueBytes.least > use.valueBytes.most) return notFinite.empty() ? "" : notFinite.substr(2);
  const std::string most = formatBytes(use.valueBytes.most);
  return use.valueBytes.isConstant() ? most : formatBytes(use.valueBytes.least) + " to " + most;
}

std::string filterForClass(const ClassCount& each) {
  return each.alsoUnnamed ? fmt::format("label in ({}, #{})", filterLiteral(each.name), *each.id)
                          : "label = " + filterLiteral(each.title());
}

int rankOfSplit(const std::string& split) {
  return split == "train" ? 0 : split == "val" ? 1 : split.empty() ? 3 : 2;
}

ClassBalance classBalance(const Statistics& statistics) {
  ClassBalance balance;
  for (const auto& [split, records] : statistics.recordsBySplit) {
    if (records > 0) balance.splits.push_back(split);
  }
  std::ranges::stable_sort(balance.splits, {}, rankOfSplit);
  for (const ClassCount& each : statistics.classes) {
    ClassBars& bars = balance.classes.emplace_back(ClassBars{each, filterForClass(each)});
    for (const std::string& split : balance.splits) {
      const bool alone = balance.splits.size() == 1;
      bars.bySplit.push_back({printable(split), printable(each.title()) + (alone ? "" : " in " + printable(split)),
                              statistics.usesIn(split, each),
                              alone ? bars.filter : bars.filter + " and split = " + filterLiteral(split)});
    }
  }
  return balance;
}

std::vector<Chart> histograms(const Statistics& statistics) {
  std::vector<Chart> charts;
  if (statistics.boxes > 0)
    charts = {boxesPerImage(statistics), boxAreas(statistics.spread), boxAspects(statistics.spread)};
  if (!statistics.recordsBySize.empty()) charts.push_back(imageSizes(statistics));
  return charts;
}

Chart heatMap(const Statistics& statistics) {
  constexpr double kCell = 1.0 / Distributions::kCells;
  Chart chart{"Box centres", "boxes"};
  for (std::size_t row = 0; statistics.boxes > 0 && row < Distributions::kCells; ++row) {
    for (std::size_t column = 0; column < Distributions::kCells; ++column) {
      const double x = static_cast<double>(column) * kCell;
      const double y = static_cast<double>(row) * kCell;
      chart.bars.push_back({{},
                            fmt::format("x {:.2f} to {:.2f}, y {:.2f} to {:.2f}", x, x + kCell, y, y + kCell),
                            statistics.spread.boxesByCentre[row][column],
                            rangeFilter("box.x", x, x + kCell) + " and " + rangeFilter("box.y", y, y + kCell)});
    }
  }
  return chart;
}

}  // namespace rl
