#include "core/predictions/suspects/suspects.h"

#include "core/predictions/suspects/memorising.h"
#include "core/predictions/suspects/regression.h"
#include "core/predictions/suspects/weighing.h"

namespace rl {
namespace {

constexpr double kLeastChance = 0.002;

/// The chance that some prediction shows one kind of mistake in a label, and the one that shows it best.
struct Support {
  double chance = 0;
  double best = 0;
  const Evidence::Prediction* prediction = nullptr;

  void add(double more, const Evidence::Prediction& by) {
    chance += more;
    if (more <= best) return;
    best = more;
    prediction = &by;
  }
};

void addLabelSuspects(const Compared& model, const Evidence& evidence, const Beliefs& beliefs,
                      std::vector<Suspect>& suspects) {
  struct Doubts {
    double any = 0;
    Support wrongClass;
    Support loose;
  };
  std::vector<Doubts> doubts(evidence.labels.size());
  for (std::size_t i = 0; i < evidence.pairs.size(); ++i) {
    const Evidence::Pair& pair = evidence.pairs[i];
    const Evidence::Prediction& prediction = evidence.predictions[pair.prediction];
    doubts[pair.label].any += beliefs.pairs[i].mistaken();
    doubts[pair.label].loose.add(beliefs.pairs[i].loose, prediction);
    if (!evidence.isOfOneClass(pair) && model.classes[prediction.classIndex].inDataset)
      doubts[pair.label].wrongClass.add(beliefs.pairs[i].wrongClass, prediction);
  }

  for (std::size_t i = 0; i < evidence.labels.size(); ++i) {
    const Evidence::Label& label = evidence.labels[i];
    const auto& [any, wrongClass, loose] = doubts[i];
    const double unseen = beliefs.unseen[i].mistaken();
    // What is left are doubts about a label with which the model agrees, and there is nothing to ask about those.
    if (unseen + wrongClass.chance + loose.chance < kLeastChance) continue;
    Suspect suspect{.record = model.images[label.image].record,
                    .object = label.object,
                    .kind = Suspect::Kind::SpuriousBox,
                    .chance = std::min(unseen + any, 1.0),
                    .label = model.classes[label.classIndex].title,
                    .box = label.box.as<float>()};
    if (std::max(wrongClass.chance, loose.chance) > unseen) {
      const bool isLoose = loose.chance > wrongClass.chance;
      const Evidence::Prediction& prediction = *(isLoose ? loose : wrongClass).prediction;
      suspect.kind = isLoose ? Suspect::Kind::LooseBox : Suspect::Kind::WrongClass;
      suspect.suggestedLabel = isLoose ? suspect.label : model.classes[prediction.classIndex].title;
      suspect.suggestedBox = isLoose ? prediction.box.cutToImage().as<float>() : suspect.box;
      suspect.modelScore = prediction.score;
    }
    suspects.push_back(std::move(suspect));
  }
}

/// An inverted box, or one in pixels, may be that of any object. The audit has a fix for it, and a second box is none.
bool hasStrayLabel(const ComparedImage& image) {
  return std::ranges::any_of(image.labels, [](const Label& label) {
    return !label.stored.isFinite() || label.stored.isInverted() || std::max(label.stored.xmax, label.stored.ymax) > 2;
  });
}

void addMissingBoxes(const Compared& model, const Evidence& evidence, const Beliefs& beliefs,
                     std::vector<Suspect>& suspects) {
  for (std::size_t i = 0; i < evidence.predictions.size(); ++i) {
    const Evidence::Prediction& prediction = evidence.predictions[i];
    const Box box = prediction.box.cutToImage().as<float>();
    if (beliefs.missing[i] < kLeastChance || box.area() == 0) continue;
    if (!model.classes[prediction.classIndex].inDataset || hasStrayLabel(model.images[prediction.image])) continue;
    const std::string& title = model.classes[prediction.classIndex].title;
    suspects.push_back({.record = model.images[prediction.image].record,
                        .kind = Suspect::Kind::MissingBox,
                        .chance = beliefs.missing[i],
                        .label = title,
                        .box = box,
                        .suggestedLabel = title,
                        .suggestedBox = box,
                        .modelScore = prediction.score});
  }
}

bool areOfOneThing(const Suspect& a, const Suspect& b) {
  return a.object == b.object && (a.object || (a.kind == b.kind && iouOf(a.box, b.box) >= kMatchingIou));
}

bool wasRunOn(const Compared& model, RecordId record) {
  const ComparedImage* image = model.find(record);
  return image && model.wasSurelyRunOn(*image);
}

/// Makes one suspect of all that ask the same question. The likeliest gives the words.
std::vector<Suspect> pooled(std::vector<Suspect> all, std::span<const ComparedPtr> models) {
  std::ranges::stable_sort(all, {}, [](const Suspect& each) { return std::pair(each.record, -each.chance); });
  std::vector<Suspect> distinct;
  std::size_t firstOfRecord = 0;
  for (Suspect& each : all) {
    if (!distinct.empty() && distinct.back().record != each.record) firstOfRecord = distinct.size();
    each.chance /= static_cast<double>(
        std::ranges::count_if(models, [&](const ComparedPtr& model) { return wasRunOn(*model, each.record); }));
    const auto ofRecord = std::span(distinct).subspan(firstOfRecord);
    const auto same = std::ranges::find_if(ofRecord, [&](const Suspect& other) { return areOfOneThing(other, each); });
    if (same == ofRecord.end()) {
      distinct.push_back(std::move(each));
    } else {
      same->chance = std::min(same->chance + each.chance, 1.0);
    }
  }
  return distinct;
}

/// Two opinions of one thing, of which 0 stands for no doubt. They are partly of the same pixels, so each counts for
/// less than a whole.
double jointChance(double one, double other, bool ofMissing) {
  const auto logOddsOf = [](double chance) {
    const double bounded = std::clamp(chance, kLeastChance, 1 - 1e-6);
    return std::log(bounded / (1 - bounded));
  };
  constexpr double kWeight = 0.8;
  const double usual = logOddsOf(ofMissing ? 0.005 : 0.03);
  return logistic(usual + kWeight * (logOddsOf(one) + logOddsOf(other) - 2 * usual));
}

/// `predicted` is in the order of records. Where only one side has looked at a record, its word stands.
std::vector<Suspect> withSeen(std::vector<Suspect> predicted, const SeenSuspects& seen,
                              std::span<const ComparedPtr> models) {
  std::vector<Suspect> all;
  for (Suspect each : seen.list) {
    const auto ofRecord = std::ranges::equal_range(predicted, each.record, {}, &Suspect::record);
    const auto same = std::ranges::find_if(
        ofRecord, [&](const Suspect& other) { return other.chance > 0 && areOfOneThing(other, each); });
    const double other = same == ofRecord.end() ? 0 : std::exchange(same->chance, 0);
    if (!each.isOfImage() &&
        std::ranges::any_of(models, [&](const ComparedPtr& model) { return wasRunOn(*model, each.record); })) {
      const double chance = jointChance(each.chance, other, !each.object);
      if (other > each.chance) each = *same;
      each.chance = chance;
    }
    all.push_back(std::move(each));
  }
  for (Suspect& each : predicted) {
    if (each.chance == 0) continue;
    if (seen.judged.contains(each.record)) each.chance = jointChance(each.chance, 0, !each.object);
    all.push_back(std::move(each));
  }
  std::erase_if(all, [](const Suspect& each) { return each.chance < kLeastChance; });
  return all;
}

bool isAnswered(const Suspect& suspect, const Kept& kept, const RecordSource& source) {
  // Another model will draw an unwanted box a little differently.
  if (!kept.label) return suspect.kind == Suspect::Kind::MissingBox && iouOf(kept.box, suspect.box) >= kMatchingIou;
  const bool isSameClass = *kept.label == suspect.label || source.titleNow(*kept.label) == suspect.label;
  return suspect.kind != Suspect::Kind::MissingBox && isSameClass && iouOf(kept.box, suspect.box) >= 0.99;
}

}  // namespace

std::string formatChance(double chance) {
  return chance < 0.01 ? "<1%" : fmt::format("{:.0f}%", 100 * std::min(chance, 0.99));
}

std::string Suspect::reason() const {
  const std::string name = printable(label);
  switch (kind) {
    case Kind::WrongClass:
      return fmt::format("It is labelled \"{}\", but the model sees \"{}\" with a score of {:.2f}.", name,
                         printable(suggestedLabel), modelScore);
    case Kind::MissingBox:
      return fmt::format("The model sees \"{}\" with a score of {:.2f}, and no box is there.", name, modelScore);
    case Kind::LooseBox:
      return fmt::format("The box of \"{}\" overlaps the model's by only {:.0f}%.", name,
                         100 * iouOf(box, suggestedBox));
    case Kind::SpuriousBox: break;
  }
  return fmt::format("It is labelled \"{}\", but the model sees no object that fits this box.", name);
}

Result<Suspects> findSuspects(std::span<const ComparedPtr> models, std::span<const Kept> kept, const RecordSet* only,
                              Job& job, const SeenSuspects* seen) {
  Suspects found;
  for (const ComparedPtr& model : models) {
    const Evidence evidence(*model);
    if (evidence.labels.empty()) continue;
    RL_ASSIGN(const Beliefs beliefs, weighEvidence(evidence, job));
    addLabelSuspects(*model, evidence, beliefs, found.list);
    addMissingBoxes(*model, evidence, beliefs, found.list);
    if (auto warning = warnOfMemorising(*model)) found.warnings.push_back(std::move(*warning));
  }
  found.list = pooled(std::move(found.list), models);
  if (seen) {
    found.list = withSeen(std::move(found.list), *seen, models);
    std::ranges::copy(seen->warnings, std::back_inserter(found.warnings));
  }

  std::multimap<RecordId, const Kept*> answers;
  for (const Kept& each : kept) answers.emplace(each.record, &each);
  std::erase_if(found.list, [&](const Suspect& suspect) {
    const auto [first, end] = answers.equal_range(suspect.record);
    return (only && !only->contains(suspect.record)) || std::any_of(first, end, [&](const auto& answer) {
             return isAnswered(suspect, *answer.second, seen ? *seen->source : *models.front()->source);
           });
  });
  std::ranges::stable_sort(found.list, std::greater(), &Suspect::chance);
  return found;
}

}  // namespace rl
