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

/// 1, 2, 5, 10, 20 and so on: the least that divides a span into few enough bars.
std::uint64_t roundStep(std::uint64_t span) {
  constexpr std::uint64_t kMostBars = 36;
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t step : {power, 2 * power, 5 * power}) {
      if (span / step < kMostBars) return step;
    }
  }
}

Chart boxesPerImage(const Statistics& statistics) {
  Chart chart{"Boxes in an image", "records"};
  const std::size_t most = statistics.recordsByBoxCount.rbegin()->first;
  const std::size_t step = roundStep(most);
  chart.labelsMarkEdges = step > 1;
  for (std::size_t from = 0, below = step; from <= most; from = below, below += step) {
    const bool single = step == 1;
    Bar bar{formatCount(from),
            single ? countOf(from, "box", "boxes")
                   : fmt::format("{} to {} boxes", formatCount(from), formatCount(below - 1)),
            0, single ? fmt::format("boxes = {}", from) : fmt::format("boxes >= {} and boxes < {}", from, below)};
    for (const auto& [boxes, records] : statistics.recordsByBoxCount)
      bar.count += boxes >= from && boxes < below ? records : 0;
    chart.bars.push_back(std::move(bar));
  }
  return withoutEmptyEnds(std::move(chart));
}

/// `chart` with a bar for each bin. An edge is shown times `scale`, with `unit` after it.
Chart withBins(Chart chart, std::string_view field, std::span<const float> edges, std::span<const std::uint64_t> counts,
               double scale, std::string_view unit) {
  const auto edge = [&](std::size_t i) {
    return i < edges.size() ? parseDouble(fmt::format("{}", edges[i])) : std::nullopt;
  };
  const auto shown = [&](std::optional<double> value) { return fmt::format("{:g}", value.value_or(0) * scale); };
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const auto from = bin > 0 ? edge(bin - 1) : std::nullopt;
    const auto below = edge(bin);
    chart.bars.push_back({shown(from),
                          below ? fmt::format("{0}{2} to {1}{2}", shown(from), shown(below), unit)
                                : fmt::format("{}{} or more", shown(from), unit),
                          counts[bin], rangeFilter(field, from, below)});
  }
  chart.labelsMarkEdges = true;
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
  const std::uint64_t step = roundStep(most - least);
  chart.labelsMarkEdges = true;
  for (std::uint64_t from = least / step * step; from <= most; from += step) {
    Bar bar{std::to_string(from), fmt::format("{} to {} px", from, from + step - 1), 0,
            fmt::format("width >= {} and width < {}", std::max<std::uint64_t>(from, 1), from + step)};
    for (const auto& [size, records] : sizes) bar.count += size.first >= from && size.first < from + step ? records : 0;
    chart.bars.push_back(std::move(bar));
  }
  return chart;
}

}  // namespace

std::string describeShare(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{} ({:.0f}%)", formatCount(part),
                     100 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1)));
}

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
  if (const Distributions& spread = statistics.spread; statistics.boxes > 0) {
    charts = {boxesPerImage(statistics),
              withBins({"Box area, in percent of the image", "boxes"}, "box.area", Distributions::kAreaEdges,
                       spread.boxesByArea, 100, "%"),
              withBins({"Box aspect, width over height", "boxes"}, "box.aspect", Distributions::kAspectEdges,
                       spread.boxesByAspect, 1, "")};
  }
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
