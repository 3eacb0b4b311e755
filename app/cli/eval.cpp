#include "app/cli/dataset_command.h"
#include "app/cli/prediction_output.h"
#include "core/predictions/scores/evaluation.h"

namespace rl::cli {
namespace {

std::string formatMetric(std::optional<double> value) {
  return value ? fmt::format("{:.3f}", *value) : "-";
}

Json evaluationToJson(const Evaluation& evaluation) {
  const Compared& compared = *evaluation.shown.compared;
  const auto titleOf = [&](std::optional<std::uint32_t> index) {
    return index ? bytesToJson(compared.classes[*index].title, true) : Json();
  };
  Json json = {
      {"matched", matchToJson(compared)}, {"records", evaluation.images},           {"metrics", Json::object()},
      {"classes", Json::array()},         {"min_score", evaluation.shown.minScore}, {"confusion", Json::array()},
      {"errors", Json::object()}};
  for (std::size_t i = 0; i < kMetricNames.names.size(); ++i)
    json["metrics"][std::string(kMetricNames.names[i])] = evaluation.metrics.values[i].value_or(-1);
  for (const std::uint32_t index : evaluation.classesInUse()) {
    const ClassMetrics& each = evaluation.classes[index];
    Json& entry = json["classes"].emplace_back(Json{{"id", orNull(compared.classes[index].id)},
                                                    {"label", titleOf(index)},
                                                    {"boxes", each.labels},
                                                    {"predictions", each.predictions}});
    for (const Metric metric : {Metric::Ap, Metric::Ap50, Metric::Ap75, Metric::Ar100})
      entry[std::string(kMetricNames[metric])] = orNull(each.metrics[metric]);
    entry["precision"] = each.labels > 0 ? Json(each.curve) : Json();
  }
  for (const auto& [cell, count] : evaluation.confusion) {
    json["confusion"].push_back(
        {{"label", titleOf(cell.labelled)}, {"predicted", titleOf(cell.predicted)}, {"count", count}});
  }
  for (const ErrorsOfKind& each : evaluation.errors)
    json["errors"][std::string(kErrorKindNames[each.kind])] = {{"count", each.count}, {"ap50_gain", each.ap50Gain}};
  return json;
}

void printConfusions(Console& console, const Evaluation& evaluation) {
  constexpr std::size_t kMostListed = 10;
  std::vector<std::pair<ConfusionCell, std::size_t>> cells(evaluation.confusion.begin(), evaluation.confusion.end());
  std::erase_if(cells, [](const auto& each) {
    return !each.first.labelled || !each.first.predicted || each.first.labelled == each.first.predicted;
  });
  if (cells.empty()) return;
  std::ranges::stable_sort(cells, std::greater(), [](const auto& each) { return each.second; });
  cells.resize(std::min(cells.size(), kMostListed));

  const std::vector<ComparedClass>& classes = evaluation.shown.compared->classes;
  std::vector<std::vector<std::string>> rows{{"labelled", "predicted", "boxes"}};
  for (const auto& [cell, count] : cells)
    rows.push_back(
        {printable(classes[*cell.labelled].title), printable(classes[*cell.predicted].title), formatCount(count)});
  console.print("\nMost often confused, at a score of {:.3g} or more", evaluation.shown.minScore);
  console.printTable(rows, "llr");
}

void printEvaluation(Console& console, const Evaluation& evaluation) {
  using enum Metric;
  const Compared& compared = *evaluation.shown.compared;
  const auto figure = [&](Metric metric) { return formatMetric(evaluation.metrics[metric]); };
  console.print("{}, on {}", compared.predictions->subject(), countOf(evaluation.images, "record"));
  console.printTable({{"AP", figure(Ap), "AP50", figure(Ap50), "AP75", figure(Ap75)},
                      {"AP small", figure(ApSmall), "AP medium", figure(ApMedium), "AP large", figure(ApLarge)},
                      {"AR1", figure(Ar1), "AR10", figure(Ar10), "AR100", figure(Ar100)},
                      {"AR small", figure(ArSmall), "AR medium", figure(ArMedium), "AR large", figure(ArLarge)}},
                     "lrlrlr");

  std::vector<std::vector<std::string>> rows{{"class", "boxes", "predictions", "AP", "AP50", "AR100"}};
  for (const std::uint32_t index : evaluation.classesInUse()) {
    const ClassMetrics& each = evaluation.classes[index];
    rows.push_back({printable(compared.classes[index].title), formatCount(each.labels), formatCount(each.predictions),
                    formatMetric(each.metrics[Ap]), formatMetric(each.metrics[Ap50]),
                    formatMetric(each.metrics[Ar100])});
  }
  console.print("");
  console.printTable(rows, "lrrrrr");

  rows = {{"error", "count", "AP50 if mended"}};
  for (const ErrorsOfKind& each : evaluation.errors)
    rows.push_back(
        {std::string(kErrorKindWords[each.kind]), formatCount(each.count), '+' + formatMetric(each.ap50Gain)});
  console.print("");
  console.printTable(rows, "lrr");
  printConfusions(console, evaluation);
}

class EvalCommand final : public DatasetCommand {
 public:
  explicit EvalCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {}

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(OpenedDataset opened, open(console));
    RL_TRY(requirePredictions(opened, console));
    std::vector<Evaluation> evaluations;
    for (const ComparedPtr& model : opened.models) {
      RL_ASSIGN(evaluations.emplace_back(), evaluate(opened.shown(model), opened.selection(), console.job()));
    }

    if (wantsJson()) {
      Json json = evaluationToJson(evaluations.front());
      json["others"] = Json::array();
      for (const Evaluation& other : std::span(evaluations).subspan(1))
        json["others"].push_back(evaluationToJson(other));
      console.printJson(json);
      return console.status();
    }
    for (const Evaluation& each : evaluations) {
      if (&each != evaluations.data()) console.print("");
      printEvaluation(console, each);
    }
    return console.status();
  }
};

}  // namespace

const CommandKind kEvalCommand{"eval", "Score a model's predictions against the labels, as COCO does",
                               makeCommand<EvalCommand>};

}  // namespace rl::cli
