#include "core/audit/causes/box_trial.h"

namespace rl {
namespace {

/// Under one key, the order of the numbers may be the layout's guess and no slip of the writer's.
bool hasKnownOrder(const Layout& layout) {
  return layout.boxKeys.size() == 4 || keysMeanFractions(layout);
}

bool hasManyBadBoxes(const SurveyedFile& file) {
  return file.summary().badBoxes > 0 && file.summary().badBoxes * 20 >= file.summary().sampledBoxes;
}

bool hasEnoughBadBoxes(const BoxTrial& trial) {
  return trial.failuresAsStored() >= 4;
}

std::optional<Cause> asIntegerDivision(const BoxTrial& trial) {
  const auto whole = static_cast<std::size_t>(std::ranges::count_if(trial.boxes, [](const SampledBox& each) {
    const ExactBox& box = each.stored;
    return std::ranges::all_of(std::array{box.xmin, box.ymin, box.xmax, box.ymax},
                               [](double at) { return at == 0 || at == 1; });
  }));
  if (!hasEnoughBadBoxes(trial) || whole * 50 < trial.boxes.size() * 49 ||
      trial.failuresAsStored() * 2 < trial.boxes.size())
    return std::nullopt;
  return Cause{Check::IntegerDivision,
               trial.records,
               "the coordinates were divided as whole numbers, so each is 0 or 1 and the boxes are lost; write the "
               "records again",
               fmt::format("{} of the {} that were tried hold nothing but 0 and 1", formatCount(whole),
                           countOf(trial.boxes.size(), "box", "boxes")),
               "xmins.append(xmin // width)  # or / in Python 2, or int(); divide as floats",
               {Check::BoxEmpty, Check::BoxDuplicate, Check::BoxConflict, Check::BoxOutlier}};
}

/// Some writers give each image without objects one box of zeros, and keep those in files of their own.
bool holdsPlaceholders(const BoxTrial& trial) {
  return std::ranges::adjacent_find(trial.boxes, {}, &SampledBox::record) == trial.boxes.end() &&
         std::ranges::all_of(trial.boxes, [](const SampledBox& each) { return each.stored == ExactBox(); });
}

/// Files go together as long as some reading fits them all.
std::vector<BoxTrial> gatherAlike(const std::vector<BoxTrial>& trials) {
  std::vector<BoxTrial> groups;
  std::vector<std::vector<std::size_t>> shared;
  for (const BoxTrial& trial : trials) {
    std::vector<std::size_t> fitting;
    for (std::size_t i = 0; i < trial.failures.size(); ++i) {
      if (trial.fits(i)) fitting.push_back(i);
    }
    if (fitting.empty()) continue;
    const auto fits = [&](std::size_t reading) { return trial.fits(reading); };
    const auto group =
        std::ranges::find_if(shared, [&](const auto& readings) { return std::ranges::any_of(readings, fits); });
    if (group == shared.end()) {
      groups.push_back(trial);
      shared.push_back(std::move(fitting));
    } else {
      groups[static_cast<std::size_t>(group - shared.begin())].add(trial);
      std::erase_if(*group, std::not_fn(fits));
    }
  }
  return groups;
}

/// A small file can have the slip and show next to nothing of it. Then the pictures must tell, with the benefit of the
/// doubt for a file whose split has the slip.
bool sharesSlip(const BoxTrial& quiet, const BoxTrial& group, std::size_t reading, CauseSearch& search) {
  const double expected =
      static_cast<double>(quiet.boxes.size() * group.failuresAsStored()) / static_cast<double>(group.boxes.size());
  if (quiet.boxes.empty() || !quiet.fits(reading) || static_cast<double>(quiet.failuresAsStored()) < expected / 3 - 1)
    return false;
  const Dataset& dataset = search.survey.dataset();
  const auto splitOf = [&](RecordId id) -> const std::string& {
    return dataset.shards[dataset.index.place(id).shard].split;
  };
  const bool isKin = std::ranges::any_of(
      group.boxes, [&](const SampledBox& each) { return splitOf(each.record) == splitOf(quiet.boxes.front().record); });
  return leadOverStored(quiet, allBoxReadings()[reading], search) > (isKin || quiet.failuresAsStored() > 0 ? -1 : 0.5);
}

Cause causeOf(const BoxTrial& trial, const BoxVerdict& verdict, std::size_t winner) {
  const BoxReading& reading = allBoxReadings()[winner];
  const std::size_t left = trial.failures[winner];
  Cause cause{reading.cause(),
              trial.records,
              reading.describe(),
              fmt::format("{} of the {} that were tried are {}; with that undone, {}{}",
                          formatCount(trial.failuresAsStored()), countOf(trial.boxes.size(), "box", "boxes"),
                          reading.scale == BoxReading::Scale::Twice ? "within the first pixel"
                                                                    : "inverted or outside their image",
                          left == 0 ? "none is" : countOf(left, "is", "are"),
                          verdict.isByPictures ? ", and they lie on the pictures better than in any other way" : ""),
              reading.line(),
              {Check::BoxInPixels, Check::BoxInverted, Check::BoxEmpty, Check::BoxOutOfRange, Check::BoxTiny,
               Check::BoxVanishes, Check::BoxOutlier},
              Undoing{reading}};
  if (reading.scale == BoxReading::Scale::OtherSides) cause.symptoms.push_back(Check::ImageSizeMismatch);
  return cause;
}

void searchLayout(CauseSearch& search, SurveyedFiles files) {
  constexpr std::size_t kRecordsTried = 600;
  constexpr std::size_t kFewestOfFile = 24;
  if (!hasKnownOrder(files.front().rules->layout) || std::ranges::none_of(files, hasManyBadBoxes)) return;
  const bool areAllBad = std::ranges::all_of(files, hasManyBadBoxes);
  std::vector<BoxTrial> spoilt;
  std::vector<BoxTrial> quiet;
  for (const SurveyedFile& file : files) {
    if (search.job.stopRequested()) return;
    BoxTrial trial = BoxTrial::of(search, file, std::max(kFewestOfFile, kRecordsTried / files.size()));
    if (std::optional<Cause> cause = asIntegerDivision(trial)) {
      if (areAllBad || !holdsPlaceholders(trial)) search.add(std::move(*cause));
    } else {
      (trial.failuresAsStored() > 0 && hasManyBadBoxes(file) ? spoilt : quiet).push_back(std::move(trial));
    }
  }
  std::ranges::stable_sort(spoilt, std::greater(), [](const BoxTrial& each) { return each.boxes.size(); });
  for (BoxTrial& group : gatherAlike(spoilt)) {
    const BoxVerdict verdict = hasEnoughBadBoxes(group) ? judge(group, search) : BoxVerdict();
    if (verdict.winner) {
      std::erase_if(quiet, [&](const BoxTrial& each) {
        const bool joins = sharesSlip(each, group, *verdict.winner, search);
        if (joins) group.records.insert(each.records);
        return joins;
      });
      search.add(causeOf(group, verdict, *verdict.winner));
    }
    if (!verdict.fitting.empty()) search.misread.push_back({group.records, verdict.fitting});
  }
}

}  // namespace

void findBoxCauses(CauseSearch& search) {
  for (auto first = search.files.begin(); first != search.files.end();) {
    const auto end =
        std::find_if(first, search.files.end(), [&](const SurveyedFile& each) { return each.rules != first->rules; });
    searchLayout(search, {first, end});
    first = end;
  }
}

namespace checks {
void sampleBoxes(const AuditChunk& chunk, RecordSet::Run file, const AuditRules& rules, AuditSummary& summary) {
  constexpr std::uint64_t kRowsTried = 256;
  forEachSampled(file, kRowsTried, [&](RecordId id) {
    if (id < chunk.recordAt(0) || id >= chunk.recordAt(chunk.rows.size())) return;
    const std::size_t row = id - chunk.recordAt(0);
    if (!chunk.rows[row].audited) return;
    const bool isInPixels = chunk.rows[row].soundBoxes == rules.overridesUnits();
    const QSizeF size(chunk.catalog->rows[row].width, chunk.catalog->rows[row].height);
    summary.sampledBoxes += chunk.boxesOf(row).size();
    for (const Box& box : chunk.boxesOf(row))
      summary.badBoxes += isInPixels || !isPlausible(box.as<double>(), size) ? 1 : 0;
  });
}

const CheckInfo kBoxFormat{
    {"box-format", "Wrong box format", Severity::Error, "A size or a centre stored as a corner, or the reverse"},
    kAsCause};
const CheckInfo kCornerOrder{
    {"corner-order", "Corners in the wrong order", Severity::Error, "The four numbers of each box in another order"},
    kAsCause};
const CheckInfo kPixelAxesSwapped{
    {"pixel-axes-swapped", "x and y exchanged", Severity::Error, "x and y exchanged before dividing"}, kAsCause};
const CheckInfo kBoxOrigin{
    {"box-origin", "Wrong origin", Severity::Error, "Coordinates measured from the bottom, the right or the centre"},
    kAsCause};
const CheckInfo kNotDivided{
    {"not-divided", "Boxes never divided", Severity::Error, "Whole files with their boxes in pixels"}, kAsCause};
const CheckInfo kDividedTwice{
    {"divided-twice", "Boxes divided twice", Severity::Error, "Fractions divided by the image's size again"}, kAsCause};
const CheckInfo kDividedByWrongSide{{"divided-by-wrong-side", "Divided by the wrong side", Severity::Error,
                                     "x divided by the height, y by the width, or both"},
                                    kAsCause};
const CheckInfo kBoxUnits{{"box-units", "Wrong units", Severity::Error, "Coordinates from 0 to 100, or to 1,000"},
                          kAsCause};
const CheckInfo kIntegerDivision{
    {"integer-division", "Integer division", Severity::Error, "Coordinates that are all 0 or 1"}, kAsCause};
}  // namespace checks

}  // namespace rl
