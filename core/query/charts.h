#pragma once

#include <string>
#include <vector>

#include "core/dataset/catalog/statistics.h"
#include "core/dataset/surveys/feature_survey.h"

/// Statistics as bars, each with the filter that finds what it counts. The window and the report draw the same ones.
namespace rl {

struct Bar {
  std::string label;    ///< short, for an axis; safe to show
  std::string meaning;  ///< in full
  std::uint64_t count = 0;
  std::string filter;
};

struct Chart {
  std::string title;
  std::string unit;  ///< what is counted, in the plural
  std::vector<Bar> bars;
  bool labelsMarkEdges = false;  ///< each is where its bar starts, and not what it stands for
};

/// A class with a bar for each split, in the order of ClassBalance::splits.
struct ClassBars {
  ClassCount counts;
  std::string filter;
  std::vector<Bar> bySplit;
};

struct ClassBalance {
  std::vector<std::string> splits;
  std::vector<ClassBars> classes;  ///< the commonest first
};

ClassBalance classBalance(const Statistics& statistics);
/// Boxes per image, box area, box aspect and image size, as far as the data has them.
std::vector<Chart> histograms(const Statistics& statistics);
/// Distributions::kCells rows of as many bars; none without boxes.
Chart heatMap(const Statistics& statistics);

/// "12 (20%)"
std::string describeShare(std::uint64_t part, std::uint64_t whole);

/// "1", "0 to 63", "12 steps"
std::string describeCounts(const FeatureUse& use);
/// The range and mean of its numbers, or the sizes of its bytes values.
std::string describeValues(const FeatureUse& use);

std::string filterForClass(const ClassCount& each);
/// Sorts train before val before the rest, and files of no split last.
int rankOfSplit(const std::string& split);

}  // namespace rl
