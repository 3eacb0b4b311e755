#include "core/import/predictions/image_matching.h"

#include "core/predictions/agreement.h"
#include "core/predictions/class_numbering.h"

namespace rl {
namespace {

using FileImage = PredictionFile::Image;

/// Ultralytics writes the stem 000139 as the number 139.
std::string comparableId(std::string_view id) {
  const auto number = parseInt(trimmed(id));
  return number ? std::to_string(*number) : composedName(trimmed(id));
}

std::string lastPartOf(std::string_view path) {
  return composedName(path.substr(path.find_last_of("/\\") + 1));
}

std::string comparableStem(std::string_view path) {
  const std::string name = lastPartOf(path);
  return comparableId(std::string_view(name).substr(0, name.rfind('.')));
}

/// One way in which a file may name images. An empty key matches nothing.
struct Naming {
  std::function<std::string(const FileImage&)> ofImage;
  std::function<std::string(const LabelledImage&)> ofRecord;
  std::string_view oddity;  ///< if it is not what the formats have
  bool goesByName = false;
};

std::vector<Naming> namingsFor(const PredictionFile& file) {
  const auto id = [](const FileImage& image) { return comparableId(image.id); };
  const auto stem = [](const LabelledImage& record) { return comparableStem(record.filename); };
  const auto sourceIdPlus = [](std::int64_t shift) {
    return [shift](const LabelledImage& record) {
      const auto number = parseInt(trimmed(record.sourceId));
      return number && std::in_range<std::int32_t>(*number) ? std::to_string(*number + shift) : "";
    };
  };
  const auto numberFrom = [](std::uint32_t first) {
    return [first](const LabelledImage& record) { return std::to_string(record.record.value + first); };
  };
  const auto position = [&file](const FileImage& image) {
    return file.listsEveryImage ? std::to_string(&image - file.images.data()) : "";
  };
  return {{.ofImage = [](const FileImage& image) { return lastPartOf(image.name); },
           .ofRecord = [](const LabelledImage& record) { return lastPartOf(record.filename); },
           .goesByName = true},
          {.ofImage = [](const FileImage& image) { return comparableStem(image.name); },
           .ofRecord = stem,
           .goesByName = true},
          {id, [](const LabelledImage& record) { return comparableId(record.sourceId); }},
          {id, stem},
          {[](const FileImage& image) { return comparableStem(image.id); }, stem},
          {id, sourceIdPlus(-1), "image ids plainly are shifted by one, below the records' source ids"},
          {id, sourceIdPlus(1), "image ids plainly are shifted by one, above the records' source ids"},
          {id, numberFrom(0), "image ids plainly count the records from 0"},
          {id, numberFrom(1), "image ids plainly count the records from 1"},
          {position, numberFrom(0), "images plainly are in the order of the records"}};
}

/// The record of each of a file's images, and on how many of its labels their predictions lie.
struct Assignment {
  struct Match {
    const LabelledImage* record = nullptr;
    std::size_t fit = 0;
    double overlap = 0;  ///< summed over those. It tells neighbouring frames of a video apart
  };

  std::vector<Match> matches;
  std::string_view oddity;
  bool goesByName = false;
  std::size_t matched = 0;
  std::size_t fit = 0;
  double overlap = 0;

  void add(Match match) {
    matches.push_back(match);
    matched += match.record ? 1 : 0;
    fit += match.fit;
    overlap += match.overlap;
  }

  std::size_t labels() const {
    std::size_t total = 0;
    for (const Match& each : matches) total += each.record ? each.record->labels.size() : 0;
    return total;
  }

  Contest against(const Assignment& usual) const {
    Contest contest{.explainsAll = matched == matches.size() && usual.matched < matched};
    for (std::size_t i = 0; i < matches.size(); ++i) {
      contest.won += matches[i].overlap > usual.matches[i].overlap ? 1 : 0;
      contest.lost += matches[i].overlap < usual.matches[i].overlap ? 1 : 0;
    }
    return contest;
  }
};

class ImageMatcher {
 public:
  ImageMatcher(const PredictionFile& file, const LabelledImages& labelled) : file_(file), labelled_(labelled) {}

  Assignment::Match fitOf(const FileImage& image, const LabelledImage& record, bool upright) const {
    Assignment::Match match{&record};
    for (const Encounter& each : findEncounters(record, image.predictions, file_.inPixels, upright)) {
      ++match.fit;
      match.overlap += each.iou;
    }
    return match;
  }

  Assignment assign(const Naming& naming) const {
    std::unordered_map<std::string, std::vector<Assignment::Match>> byKey;
    std::vector<std::vector<Assignment::Match>*> candidates;
    for (const FileImage& image : file_.images) candidates.push_back(&byKey[naming.ofImage(image)]);
    constexpr std::size_t kMostNamesakes = 16;  // a name that more records share tells nothing
    for (const auto& chunk : labelled_.chunks) {
      for (const LabelledImage& record : chunk->images) {
        const std::string key = naming.ofRecord(record);
        const auto wanted = key.empty() ? byKey.end() : byKey.find(key);
        if (wanted != byKey.end() && wanted->second.size() <= kMostNamesakes) wanted->second.push_back({&record});
      }
    }

    // Splits often reuse names and ids. The predictions are then for the split that they fit best.
    std::vector<std::vector<Assignment::Match>> tried(file_.images.size());
    std::map<std::string_view, double> fitOfSplit;
    for (std::size_t i = 0; i < tried.size(); ++i) {
      if (candidates[i]->size() <= kMostNamesakes) tried[i] = *candidates[i];
      for (Assignment::Match& match : tried[i]) {
        match = fitOf(file_.images[i], *match.record, /*upright=*/false);
        if (match.record->orientation != 1)
          match = std::ranges::max(match, fitOf(file_.images[i], *match.record, /*upright=*/true), {},
                                   &Assignment::Match::overlap);
        fitOfSplit[splitOfRecord(*match.record)] += match.overlap;
      }
    }

    Assignment assignment{.oddity = naming.oddity, .goesByName = naming.goesByName};
    std::set<const LabelledImage*> taken;
    for (const std::vector<Assignment::Match>& matches : tried) {
      const auto best = std::ranges::max_element(matches, {}, [&](const Assignment::Match& each) {
        return std::tuple(!taken.contains(each.record), fitOfSplit[splitOfRecord(*each.record)], each.overlap);
      });
      assignment.add(best == matches.end() ? Assignment::Match() : *best);
      if (matches.size() > 1) taken.insert(best->record);
    }
    return assignment;
  }

  Assignment assignByRecord() const {
    std::map<RecordId, const LabelledImage*> records;
    for (const auto& chunk : labelled_.chunks) {
      for (const LabelledImage& record : chunk->images) records[record.record] = &record;
    }
    Assignment assignment;
    for (const FileImage& image : file_.images) {
      const LabelledImage* record = records[*image.record];
      assignment.add(record ? fitOf(image, *record, /*upright=*/false) : Assignment::Match());
    }
    return assignment;
  }

 private:
  std::string_view splitOfRecord(const LabelledImage& record) const {
    return labelled_.source->dataset().shards[record.shard].split;
  }

  const PredictionFile& file_;
  const LabelledImages& labelled_;
};

/// Of the usual namings, the one that matches most images; but another if the labels plainly speak for it.
Assignment chooseAssignment(const PredictionFile& file, const LabelledImages& labelled, const LabelledImages& edited) {
  if (file.images.front().record) return ImageMatcher(file, labelled).assignByRecord();
  std::vector<Assignment> all;
  for (const Naming& naming : namingsFor(file)) {
    all.push_back(ImageMatcher(file, labelled).assign(naming));
    if (naming.oddity.empty() && edited.chunks != labelled.chunks)
      all.push_back(ImageMatcher(file, edited).assign(naming));
  }
  const Assignment& usual = *std::ranges::max_element(all, {}, [](const Assignment& each) {
    return std::tuple(each.oddity.empty(), each.matched, each.goesByName, each.overlap);
  });
  const Assignment* chosen = &usual;
  for (const Assignment& other : all) {
    // Neighbouring images can look alike, so a reading that is merely no worse than nothing is not enough.
    const bool fitsMany = other.fit * 4 >= other.matched;
    if (other.overlap > chosen->overlap && fitsMany && other.against(usual).isPlainlyWon()) chosen = &other;
  }
  return *chosen;
}

/// Ultralytics turns a photo upright, and TensorFlow does not.
bool areOnUprightPhotos(const PredictionFile& file, const Assignment& assignment, const ImageMatcher& matcher) {
  std::size_t upright = 0;
  std::size_t stored = 0;
  for (std::size_t i = 0; i < file.images.size(); ++i) {
    const LabelledImage* record = assignment.matches[i].record;
    if (!record || record->orientation == 1) continue;
    upright += matcher.fitOf(file.images[i], *record, /*upright=*/true).fit;
    stored += matcher.fitOf(file.images[i], *record, /*upright=*/false).fit;
  }
  return upright > stored || (upright == stored && !file.listsEveryImage);
}

/// A file leaves out the images on which nothing was found, so it is taken to cover each split that it names at all.
void settleCoverage(Predictions& predictions, bool listsEveryImage, double shareOverlooked,
                    const LabelledImages& labelled) {
  const Dataset& dataset = labelled.source->dataset();
  RecordSet named;
  std::set<std::string> splits;
  for (const Predictions::Image& image : predictions.images) {
    named.insert(image.record);
    splits.insert(dataset.shards[dataset.index.place(image.record).shard].split);
  }
  std::set<std::string> leftOut;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const std::string& split = dataset.shards[shard].split;
    if (splits.contains(split)) predictions.covered.insert(dataset.index.recordsOfShard(shard));
    if (!splits.contains(split)) leftOut.insert(split.empty() ? "files of no split" : printable(split));
  }
  if (!leftOut.empty()) {
    predictions.warnings.push_back(fmt::format("it has no predictions for {}, so those records are left out",
                                               join(std::vector(leftOut.begin(), leftOut.end()), " or ")));
  }

  const std::uint64_t unnamed = predictions.covered.size() - named.size();
  if (listsEveryImage && unnamed > 0) {
    predictions.warnings.push_back(
        fmt::format("it has no predictions for {}, which are left out", countOf(unnamed, "record")));
    predictions.covered = named;
    return;
  }
  std::size_t withLabels = 0;
  std::size_t passedOver = 0;
  double expected = 0;  // to have nothing, if the model was run on them all
  for (const auto& chunk : labelled.chunks) {
    for (const LabelledImage& record : chunk->images) {
      if (record.labels.empty() || !predictions.covered.contains(record.record)) continue;
      ++withLabels;
      expected += std::pow(shareOverlooked, record.labels.size());
      passedOver += named.contains(record.record) ? 0 : 1;
    }
  }
  const bool matchesFew = passedOver * 2 > withLabels;
  predictions.mayBePartial =
      matchesFew || (passedOver * 10 > withLabels && static_cast<double>(passedOver) > 3 * expected + 5);
  if (!predictions.mayBePartial) return;
  predictions.warnings.push_back(fmt::format(
      "{}it has predictions for only {} of the {} with labels. AP counts the others as missed, and they get no "
      "suspects from it",
      matchesFew ? "few images match: " : "", formatCount(withLabels - passedOver), countOf(withLabels, "image")));
}

std::string nameOfImage(const FileImage& image) {
  return printable(image.name.empty() ? image.id : image.name);
}

void warnOfMismatch(const PredictionFile& file, const Assignment& assignment, std::vector<std::string>& warnings) {
  if (!assignment.oddity.empty()) warnings.push_back(fmt::format("its {}, and are read so", assignment.oddity));
  if (const auto stray = std::ranges::find(assignment.matches, nullptr, &Assignment::Match::record);
      stray != assignment.matches.end()) {
    warnings.push_back(
        fmt::format("{}{} of its {} match no record and are left out, such as \"{}\"",
                    assignment.matched * 2 < file.images.size() ? "few images match: " : "",
                    formatCount(file.images.size() - assignment.matched), countOf(file.images.size(), "image"),
                    nameOfImage(file.images[static_cast<std::size_t>(stray - assignment.matches.begin())])));
  }
  const std::size_t labels = assignment.labels();
  if (labels >= 5 && assignment.fit * 20 < labels) {
    warnings.push_back(fmt::format(
        "its boxes lie on only {} of {}. Check that they are for these images at this size, and that each is {}",
        formatCount(assignment.fit), countOf(labels, "label"),
        file.inPixels ? "x, y, width and height in pixels" : "in fractions of the image, in the usual order"));
  }
}

}  // namespace

Result<Predictions> matchImages(PredictionFile file, const LabelledImages& labelled, const LabelledImages& edited) {
  if (file.images.empty()) return fail("it holds no predictions");
  for (FileImage& image : file.images) std::ranges::stable_sort(image.predictions, std::greater(), &Prediction::score);
  const Assignment assignment = chooseAssignment(file, labelled, edited);
  if (assignment.matched == 0) {
    return fail("no image matches a record's source id or filename; the first of its {} is \"{}\"",
                countOf(file.images.size(), "image"), nameOfImage(file.images.front()));
  }

  Predictions predictions{PredictionStyle(file)};
  predictions.imagesInFile = file.images.size();
  predictions.onUprightPhotos = areOnUprightPhotos(file, assignment, ImageMatcher(file, labelled));
  warnOfMismatch(file, assignment, predictions.warnings);

  std::map<RecordId, std::size_t> byRecord;
  for (std::size_t i = 0; i < file.images.size(); ++i) {
    const LabelledImage* record = assignment.matches[i].record;
    if (!record) continue;
    const Dataset& dataset = labelled.source->dataset();
    if (file.inPixels && record->size.isEmpty())
      return fail("its boxes are in pixels, but {} has neither a size nor a readable image",
                  dataset.describe(record->record));
    if (const auto [other, fresh] = byRecord.emplace(record->record, i); !fresh) {
      return fail("its images \"{}\" and \"{}\" both match {}", nameOfImage(file.images[other->second]),
                  nameOfImage(file.images[i]), dataset.describe(record->record));
    }
  }
  for (const auto& [record, i] : byRecord)
    predictions.images.push_back({record, std::move(file.images[i].predictions)});
  const double shareSeen = static_cast<double>(assignment.fit) / static_cast<double>(assignment.labels() + 1);
  settleCoverage(predictions, file.listsEveryImage, 1 - shareSeen, labelled);
  predictions.titlesById = labelled.titlesById(predictions.covered);
  predictions.fitUneditedClasses = matchClasses(predictions, labelled).has_value();
  return predictions;
}

}  // namespace rl
