#include "core/predictions/compared.h"

#include "core/layout/picture.h"
#include "core/predictions/agreement.h"
#include "core/predictions/class_numbering.h"

namespace rl {
namespace {

void findLabels(ComparedImage& image) {
  using enum ComparedPrediction::Outcome;
  for (ComparedPrediction& prediction : image.predictions) {
    double best = kMatchingIou;
    for (std::uint32_t i = 0; i < image.labels.size(); ++i) {
      const ComparedLabel& label = image.labels[i];
      if (label.classIndex != prediction.classIndex || std::isfinite(label.foundAt)) continue;
      const double overlap = label.overlap(prediction.box);
      if (label.crowd && overlap >= kMatchingIou && prediction.outcome != Found) prediction.outcome = InCrowd;
      if (label.crowd || overlap < best) continue;
      best = overlap;
      prediction.outcome = Found;
      prediction.label = i;
    }
    if (prediction.outcome == Found) image.labels[prediction.label].foundAt = prediction.score;
  }
}

double scoreOfBestF1(const std::vector<ComparedImage>& images) {
  using enum ComparedPrediction::Outcome;
  std::vector<std::pair<double, bool>> outcomes;
  double labels = 0;
  for (const ComparedImage& image : images) {
    labels += static_cast<double>(std::ranges::count_if(image.labels, &Label::counts));
    for (const ComparedPrediction& each : image.predictions) {
      if (each.outcome != InCrowd) outcomes.emplace_back(each.score, each.outcome == Found);
    }
  }
  std::ranges::sort(outcomes, std::greater());
  double found = 0;
  double bestF1 = 0;
  double score = outcomes.empty() ? 0 : outcomes.back().first;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    found += outcomes[i].second ? 1 : 0;
    const double f1 = 2 * found / (labels + static_cast<double>(i + 1));
    const bool isTied = i + 1 < outcomes.size() && outcomes[i + 1].first == outcomes[i].first;
    if (isTied || f1 <= bestF1) continue;
    bestF1 = f1;
    score = outcomes[i].first;
  }
  return score;
}

class ClassNumberer {
 public:
  explicit ClassNumberer(std::vector<ComparedClass>& classes) : classes_(classes) {}

  std::uint32_t indexOf(ComparedClass each) {
    const auto [entry, fresh] = indices_.try_emplace({each.title, each.inDataset}, classes_.size());
    if (fresh) classes_.push_back(std::move(each));
    return entry->second;
  }

  bool datasetHas(const std::string& title) const { return indices_.contains({title, true}); }

 private:
  std::vector<ComparedClass>& classes_;
  std::map<std::pair<std::string, bool>, std::uint32_t> indices_;
};

ComparedImage compareImage(const LabelledImage& image, std::span<const std::uint32_t> labelClasses,
                           const Predictions& predictions, std::span<const std::uint32_t> predictedClasses) {
  ComparedImage compared{.record = image.record,
                         .shard = image.shard,
                         .sourceId = parseInt(trimmed(image.sourceId)),
                         .unit = image.unit(),
                         .hasSize = !image.size.isEmpty()};
  compared.labels.reserve(image.labels.size());
  for (const Label& label : image.labels)
    compared.labels.emplace_back(ComparedLabel{label}).classIndex = labelClasses[label.classIndex];
  compared.predictions.reserve(predictions.of(image.record).size());
  for (const Prediction& each : predictions.of(image.record)) {
    compared.predictions.push_back({{.box = placeOn(image, each.box, predictions.inPixels, predictions.onUprightPhotos),
                                     .score = each.score,
                                     .classIndex = predictedClasses[each.classIndex]}});
  }
  findLabels(compared);
  return compared;
}

}  // namespace

const ComparedImage* Compared::find(RecordId record) const {
  const auto found = std::ranges::lower_bound(images, record, {}, &ComparedImage::record);
  return found != images.end() && found->record == record ? &*found : nullptr;
}

std::string Compared::describeMatch() const {
  return fmt::format("{}: matched {} of {} and {} of {}", countOf(predictions->count(), "prediction"),
                     formatCount(predictions->images.size()), countOf(predictions->imagesInFile, "image"),
                     formatCount(classesMatched), countOf(predictions->classes.size(), "class", "classes"));
}

Result<ComparedPtr> compare(const LabelledImages& labelled, PredictionsPtr predictions, Job& job) {
  const Result<ClassMatch> match = matchClasses(*predictions, labelled);
  if (!match) return failIn(predictions->subject(), match.error());
  auto compared =
      std::make_shared<Compared>(Compared{.source = labelled.source, .predictions = std::move(predictions)});
  const Predictions& model = *compared->predictions;

  ClassNumberer numberer(compared->classes);
  for (const auto& [id, title] : labelled.titlesById(model.covered)) numberer.indexOf({title, id});
  std::vector<std::vector<std::uint32_t>> labelClasses;
  for (const auto& chunk : labelled.chunks) {
    labelClasses.emplace_back();
    for (const std::string& title : chunk->classes) labelClasses.back().push_back(numberer.indexOf({title}));
  }
  std::vector<std::uint32_t> predictedClasses;
  std::vector<std::string> unknown;
  for (std::size_t i = 0; i < model.classes.size(); ++i) {
    const std::optional<std::string>& title = match->titles[i];
    const auto& [number, name] = model.classes[i];
    const std::string own = title.value_or(name.empty() ? fmt::format("class {}", number) : name);
    const bool inDataset = title && numberer.datasetHas(*title);  // an edit may have deleted it
    predictedClasses.push_back(numberer.indexOf({.title = own, .inDataset = inDataset}));
    if (!inDataset) unknown.push_back(printable(own));
  }
  compared->classesMatched = model.classes.size() - unknown.size();
  if (compared->classesMatched == 0 && !unknown.empty())
    return fail({.subject = model.subject()}, "none of its classes is in the dataset; one is {}", unknown.front());

  std::vector<std::string> warnings = model.warnings;
  warnings.insert(warnings.end(), match->warnings.begin(), match->warnings.end());
  if (!unknown.empty()) {
    warnings.push_back(fmt::format("the dataset lacks {} of its classes, such as {}; those count towards no AP",
                                   formatCount(unknown.size()), unknown.front()));
  }
  for (const std::string& warning : warnings) compared->warnings.push_back(model.subject() + ": " + warning);

  std::vector<std::vector<ComparedImage>> byChunk(labelled.chunks.size());
  job.beginStage("Comparing predictions", byChunk.size());
  RL_TRY(runInParallel(job, byChunk.size(), [&](std::size_t i) -> Result<> {
    for (const LabelledImage& image : labelled.chunks[i]->images) {
      if (model.covered.contains(image.record))
        byChunk[i].push_back(compareImage(image, labelClasses[i], model, predictedClasses));
    }
    job.advance(1);
    return {};
  }));
  for (std::vector<ComparedImage>& images : byChunk) std::ranges::move(images, std::back_inserter(compared->images));
  compared->bestMinScore = scoreOfBestF1(compared->images);
  return compared;
}

Result<ShownPredictions> ShownPredictions::comparedWith(std::shared_ptr<const RecordSource> source, Job& job) const {
  if (!compared || compared->source == source) return *this;
  RL_ASSIGN(const LabelledImages labelled, readLabelledImages(std::move(source), nullptr, job));
  RL_ASSIGN(ComparedPtr anew, compare(labelled, compared->predictions, job));
  return ShownPredictions{std::move(anew), minScore};
}

std::span<const ComparedPrediction> ShownPredictions::on(const ComparedImage& image) const {
  const auto isShown = [&](const Prediction& each) { return each.score >= minScore; };
  return {image.predictions.begin(), std::ranges::partition_point(image.predictions, isShown)};
}

std::vector<Overlay::Prediction> ShownPredictions::shapesOn(RecordId record) const {
  constexpr std::size_t kMostDrawn = 1000;
  const ComparedImage* image = compared ? compared->find(record) : nullptr;
  if (!image) return {};
  std::vector<Overlay::Prediction> shapes;
  for (const Prediction& each : on(*image)) {
    if (shapes.size() == kMostDrawn) break;
    shapes.push_back({.box = each.box.fractionsOf(image->unit).as<float>(),
                      .label = displayTitle({std::nullopt, compared->classes[each.classIndex].title}),
                      .score = each.score});
  }
  return shapes;
}

}  // namespace rl
