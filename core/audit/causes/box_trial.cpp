#include "core/audit/causes/box_trial.h"

#include "core/audit/causes/picture_fit.h"

namespace rl {
namespace {

constexpr std::size_t kMostBoxesOfRecord = 8;
constexpr std::size_t kAsStored = 0;

constexpr double kClearLead = 3;  // in standard errors
constexpr double kTolerableLag = -2;

using Readings = std::vector<std::size_t>;

bool guessesUnit(const BoxReading& reading) {
  using enum BoxReading::Scale;
  return reading.scale == Pixels || reading.scale == Percent || reading.scale == Thousandths;
}

/// The share of the image, from its top left corner, that the boxes reach over. Any reading that shrinks them enough
/// makes them plausible.
double reachOf(const BoxTrial& trial, const BoxReading& reading) {
  std::vector<double> rights{0};
  std::vector<double> bottoms{0};
  for (const SampledBox& each : trial.boxes) {
    const ExactBox box = each.as(reading);
    if (!isPlausible(box, each.size)) continue;
    rights.push_back(box.xmax);
    bottoms.push_back(box.ymax);
  }
  const auto farthest = [](std::vector<double>& sides) {  // but for a few strays
    const auto place = sides.begin() + std::ssize(sides) * 19 / 20;
    std::ranges::nth_element(sides, place);
    return *place;
  };
  return farthest(rights) * farthest(bottoms);
}

bool giveSameBoxes(const BoxTrial& trial, std::size_t first, std::size_t second) {
  return std::ranges::all_of(trial.boxes, [&](const SampledBox& each) {
    const ExactBox a = each.as(allBoxReadings()[first]);
    const ExactBox b = each.as(allBoxReadings()[second]);
    return !(std::abs(a.xmin - b.xmin) + std::abs(a.ymin - b.ymin) + std::abs(a.xmax - b.xmax) +
                 std::abs(a.ymax - b.ymax) >
             1e-5);
  });
}

/// Objects that the frame cuts off are often drawn whole, and a reading that merely shrinks them would fit.
bool mayOnlyStickOut(const BoxTrial& trial, const BoxReading& reading) {
  std::size_t absurd = 0;
  std::size_t telling = 0;  // those that would not have fitted, had they been right
  for (const SampledBox& each : trial.boxes) {
    const ExactBox& box = each.stored;
    const bool isCentred = box.centreX() > 0 && box.centreX() < 1 && box.centreY() > 0 && box.centreY() < 1;
    absurd += isCentred && isPlausible(box.cutToImage(), each.size) ? 0 : 1;
    telling += isPlausible(reading.meant(each.as(reading), each.size), each.size) ? 0 : 1;
  }
  return (absurd < 2 || absurd * 30 < trial.boxes.size()) && (telling < 7 || telling * 20 < trial.boxes.size());
}

/// Those that the numbers alone cannot tell from the best, the simplest first.
Readings findRivals(const BoxTrial& trial) {
  constexpr double kLeastOfWidest = 0.35;
  std::map<std::size_t, double> reach;
  double widest = 0;
  for (std::size_t i = 0; i < trial.failures.size(); ++i) {
    if (trial.fits(i)) widest = std::max(widest, reach[i] = reachOf(trial, allBoxReadings()[i]));
  }
  std::erase_if(reach, [&](const auto& each) {
    return each.second < std::max(guessesUnit(allBoxReadings()[each.first]) ? 0.3 : 0.1, widest * kLeastOfWidest);
  });
  auto fewest = static_cast<double>(trial.boxes.size());
  for (const auto& [reading, share] : reach) fewest = std::min(fewest, static_cast<double>(trial.failures[reading]));
  Readings rivals;
  for (const auto& [reading, share] : reach) {
    if (static_cast<double>(trial.failures[reading]) > fewest + 2 + 2 * std::sqrt(fewest)) continue;
    if (!rivals.empty() && allBoxReadings()[reading].slips() > allBoxReadings()[rivals.front()].slips() + 1) break;
    if (std::ranges::none_of(rivals, [&](std::size_t other) { return giveSameBoxes(trial, other, reading); }))
      rivals.push_back(reading);
  }
  return rivals;
}

/// How well each box lies on its picture, in whatever way it is read.
class PictureScores {
 public:
  using Scores = std::vector<double>;

  PictureScores(const BoxTrial& trial, CauseSearch& search) {
    constexpr std::size_t kMostPictures = 120;
    std::map<RecordId, std::vector<SampledBox>> byRecord;
    for (const SampledBox& each : trial.boxes) byRecord[each.record].push_back(each);
    const std::size_t stride = byRecord.size() / kMostPictures + 1;
    for (std::size_t number = 0; auto& [id, boxes] : byRecord) {
      if (number++ % stride != 0 || search.job.stopRequested()) continue;
      const Result<DecodedImage> image =
          decodeAsTrainer(search.survey.source.contextOf(search.read(id)), 0, PictureFit::kSide);
      if (image && !image->pixels.isNull()) pictures_.emplace_back(PictureFit(image->pixels), std::move(boxes));
    }
  }

  Scores of(const std::function<ExactBox(const SampledBox&)>& read) const {
    Scores scores;
    for (const auto& [fit, boxes] : pictures_) {
      for (const SampledBox& each : boxes) scores.push_back(fit(read(each)));
    }
    return scores;
  }
  Scores as(const BoxReading& reading) const {
    return of([&](const SampledBox& each) { return each.as(reading); });
  }

  /// By how many standard errors the first is ahead. A small lead counts for nothing however many boxes have it, since
  /// the pictures of one camera all err alike.
  static double lead(const Scores& ours, const Scores& theirs) {
    constexpr double kLeastError = 0.015;
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      sum += ours[i] - theirs[i];
      squares += (ours[i] - theirs[i]) * (ours[i] - theirs[i]);
    }
    const double count = std::max(1.0, static_cast<double>(ours.size()));
    return sum / count / std::max(std::sqrt(squares) / count, kLeastError);
  }

 private:
  std::vector<std::pair<PictureFit, std::vector<SampledBox>>> pictures_;
};

/// The numbers may be in order, and in a unit that no reading knows, such as the pixels of the image before it was
/// resized.
bool beatsUnknownUnit(const BoxTrial& trial, const BoxReading& reading, const PictureScores& pictures) {
  if (!guessesUnit(reading)) return true;
  QSizeF unit(0, 0);
  double enlargement = 0;
  std::size_t inverted = 0;
  for (const SampledBox& each : trial.boxes) {
    unit = unit.expandedTo({each.stored.xmax, each.stored.ymax});
    if (!each.size.isEmpty())
      enlargement =
          std::max({enlargement, each.stored.xmax / each.size.width(), each.stored.ymax / each.size.height()});
    inverted += each.stored.isInverted() ? 1 : 0;
  }
  if (inverted * 20 > trial.boxes.size()) return true;
  const PictureScores::Scores own = pictures.as(reading);
  const auto beats = [&](const std::function<QSizeF(const SampledBox&)>& unitOf) {
    return PictureScores::lead(own, pictures.of([&](const SampledBox& each) {
             return each.stored.dividedBy(unitOf(each));
           })) > (reading == BoxReading{.scale = reading.scale} ? kTolerableLag : kClearLead);
  };
  return beats([&](const SampledBox&) { return unit; }) &&
         beats([&](const SampledBox& each) { return each.size * enlargement; });
}

/// Where two scripts wrote into one file, the records that look right are right.
bool hasSoundRecords(const BoxTrial& trial, const BoxReading& reading, CauseSearch& search) {
  std::set<RecordId> faulty;
  for (const SampledBox& each : trial.boxes) {
    if (!isPlausible(each.stored, each.size)) faulty.insert(each.record);
  }
  BoxTrial rest{.boxes = trial.boxes};
  std::erase_if(rest.boxes, [&](const SampledBox& each) { return faulty.contains(each.record); });
  return leadOverStored(rest, reading, search) < kTolerableLag;
}

/// Among hundreds of readings, one fits a few boxes by chance.
bool hasEnoughBoxesFor(const BoxTrial& trial, const BoxReading& reading) {
  std::set<std::array<double, 4>> distinct;
  for (const SampledBox& each : trial.boxes)
    distinct.insert({each.stored.xmin, each.stored.ymin, each.stored.xmax, each.stored.ymax});
  return std::ssize(distinct) >= 4 + 4 * reading.slips();
}

}  // namespace

BoxTrial BoxTrial::of(CauseSearch& search, const SurveyedFile& file, std::size_t mostRecords) {
  BoxTrial trial{RecordSet(file.records)};
  const Layout& layout = file.rules->layout;
  AnnotationReader reader;
  const auto addRecord = [&](const AuditChunk& chunk, std::size_t row) {
    if (chunk.boxesOf(row).empty()) return;
    const Record& record = search.read(chunk.recordAt(row));
    const Annotations& found = reader.read(record.example, layout, {});
    const auto header = readImageHeader(textOf(frameOf(record.example, layout, 0), layout[Role::Image]));
    const QSizeF size = sizeDrawnOn(found.size, header ? header->size : QSize());
    const std::size_t count = std::min(found.objects.size(), kMostBoxesOfRecord);
    for (std::size_t i = 0; i < count; ++i) {
      const Box& box = found.objects[i * found.objects.size() / count].box;
      if (box.isFinite()) trial.boxes.push_back({record.id, box.as<double>(), size});
    }
  };
  file.forEachRow(addRecord, mostRecords);
  for (std::size_t i = 0; i < trial.failures.size(); ++i) {
    const BoxReading& reading = allBoxReadings()[i];
    for (const SampledBox& each : trial.boxes) {
      const bool isFraction = guessesUnit(reading) && isPlausible(each.stored, each.size);
      trial.failures[i] += isFraction || !isPlausible(each.as(reading), each.size) ? 1 : 0;
    }
  }
  return trial;
}

void BoxTrial::add(const BoxTrial& other) {
  records.insert(other.records);
  boxes.insert(boxes.end(), other.boxes.begin(), other.boxes.end());
  std::ranges::transform(failures, other.failures, failures.begin(), std::plus());
}

bool BoxTrial::fits(std::size_t reading) const {
  const std::size_t allowed = (boxes.size() + 15) / 25;
  return failures[reading] <= allowed && (failures[reading] == 0 || failures[reading] * 4 <= failuresAsStored());
}

double leadOverStored(const BoxTrial& trial, const BoxReading& reading, CauseSearch& search) {
  const PictureScores pictures(trial, search);
  return PictureScores::lead(pictures.as(reading), pictures.of(&SampledBox::stored));
}

BoxVerdict judge(const BoxTrial& trial, CauseSearch& search) {
  Readings rivals = findRivals(trial);
  if (rivals.empty()) return {};
  const bool mayBeRight = mayOnlyStickOut(trial, allBoxReadings()[rivals.front()]);
  BoxVerdict verdict;
  for (std::size_t i = 0; i < trial.failures.size(); ++i) {
    if (trial.fits(i)) verdict.fitting.push_back(allBoxReadings()[i]);
  }
  if (!hasEnoughBoxesFor(trial, allBoxReadings()[rivals.front()])) return verdict;
  if (mayBeRight) rivals.push_back(kAsStored);
  const auto wonBy = [&](std::size_t i, bool isByPictures) {
    return hasSoundRecords(trial, allBoxReadings()[i], search) ? BoxVerdict()
                                                               : BoxVerdict{{allBoxReadings()[i]}, i, isByPictures};
  };
  if (rivals.size() == 1 && !guessesUnit(allBoxReadings()[rivals.front()])) return wonBy(rivals.front(), false);
  const PictureScores pictures(trial, search);
  std::map<std::size_t, PictureScores::Scores> scores;
  for (const std::size_t i : rivals) scores[i] = pictures.as(allBoxReadings()[i]);
  if (mayBeRight && PictureScores::lead(scores[kAsStored], scores[rivals.front()]) > kClearLead) return {};
  for (const std::size_t i : rivals) {
    const BoxReading& reading = allBoxReadings()[i];
    bool isByPictures = false;
    const auto isBeaten = [&](std::size_t other) {
      const bool isSimpler = reading.slips() < allBoxReadings()[other].slips();
      isByPictures |= other != i && !isSimpler;
      return other == i || PictureScores::lead(scores[i], scores[other]) > (isSimpler ? kTolerableLag : kClearLead);
    };
    if (i != kAsStored && std::ranges::all_of(rivals, isBeaten) && beatsUnknownUnit(trial, reading, pictures))
      return wonBy(i, isByPictures);
  }
  return verdict;
}

}  // namespace rl
