#include "core/predictions/suspects/memorising.h"

namespace rl {
namespace {

struct Closeness {
  double labels = 0;
  double close = 0;
  double veryClose = 0;

  void add(const ComparedImage& image) {
    labels += static_cast<double>(std::ranges::count_if(image.labels, &Label::counts));
    for (const ComparedPrediction& each : image.predictions) {
      if (each.outcome != ComparedPrediction::Outcome::Found) continue;
      const double iou = each.box.iou(image.labels[each.label].box);
      close += iou >= 0.75 ? 1 : 0;
      veryClose += iou >= 0.9 ? 1 : 0;
    }
  }
};

}  // namespace

std::optional<std::string> warnOfMemorising(const Compared& model) {
  constexpr double kEnoughLabels = 20;
  constexpr std::string_view kConsequence =
      "If it was trained on these images it may have learnt their mistakes, and will not point to them. Predictions "
      "from a model that has not seen them find more";
  Closeness all;
  std::map<std::string, Closeness> bySplit;
  for (const ComparedImage& image : model.images) {
    all.add(image);
    bySplit[model.source->dataset().shards[image.shard].split].add(image);
  }

  if (all.labels >= kEnoughLabels && all.veryClose >= 0.75 * all.labels) {
    return fmt::format(
        "{}: this looks like the model's own training data, as it fits {:.0f}% of the labels very closely. {}",
        model.predictions->subject(), 100 * all.veryClose / all.labels, kConsequence);
  }
  for (const auto& [split, own] : bySplit) {
    const double others = all.labels - own.labels;
    if (std::min(own.labels, others) < kEnoughLabels) continue;
    const double here = own.close / own.labels;
    const double elsewhere = (all.close - own.close) / others;
    const double doubt = 0.5 * std::sqrt(1 / own.labels + 1 / others);
    if (here - elsewhere < std::max(0.15, 3 * doubt)) continue;
    return fmt::format(
        "{}: the split \"{}\" looks like the model's own training data, as it fits {:.0f}% of the labels there closely "
        "and {:.0f}% elsewhere. {}",
        model.predictions->subject(), printable(split), 100 * here, 100 * elsewhere, kConsequence);
  }
  return std::nullopt;
}

}  // namespace rl
