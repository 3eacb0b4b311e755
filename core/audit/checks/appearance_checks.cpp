#include <numeric>

#include "core/audit/survey/survey.h"

namespace rl::checks {
namespace {

/// How much an image has of some quality, from 0 to 255; nothing if that cannot be told.
using Measure = std::optional<int> (*)(const ImageFacts&);

/// In the order of AuditSummary::levels.
constexpr std::array<Measure, 3> kMeasures{
    [](const ImageFacts& image) { return std::optional<int>(image.appearance.highlights); },
    [](const ImageFacts& image) { return std::optional(255 - image.appearance.shadows); },
    [](const ImageFacts& image) {
      return image.detailed && !image.appearance.isFlat() ? std::optional<int>(image.appearance.sharpness)
                                                          : std::nullopt;
    }};
enum Quality : std::size_t { Light, Shade, Sharpness };

/// Calls `visit(row, level)` for each image that has one.
template <typename Visit>
void forEachLevel(const AuditChunk& chunk, Measure measure, Visit visit) {
  for (std::size_t row = 0; row < chunk.images.size(); ++row) {
    if (!chunk.rows[row].audited || chunk.images[row].state != ImageFacts::State::Decoded) continue;
    if (const auto level = measure(chunk.images[row])) visit(row, *level);
  }
}

/// The level under which an image lies far below the others: under half of their median, and past Tukey's fence on a
/// scale of ratios.
double fenceOf(const std::array<std::uint64_t, 256>& counts) {
  constexpr std::uint64_t kFewestForSpread = 5;
  std::array<std::uint64_t, 256> upTo{};
  std::partial_sum(counts.begin(), counts.end(), upTo.begin());
  if (upTo.back() < kFewestForSpread) return 256;
  const auto quartile = [&](std::uint64_t number) {
    const auto level = std::ranges::upper_bound(upTo, upTo.back() * number / 4) - upTo.begin();
    return static_cast<double>(level) + 1;
  };
  return std::min(quartile(2) / 2, quartile(1) * std::pow(quartile(1) / quartile(3), 1.5)) - 1;
}

/// Soft, dark or bright may be what all images of a dataset are, so one must also stand out from the rest.
void reportLacking(const DatasetSurvey& survey, SurveyResult& result, Quality quality, double threshold) {
  const Measure measure = kMeasures[quality];
  std::array<std::uint64_t, 256> counts{};
  for (const AuditSummary& file : survey.files)
    std::ranges::transform(counts, file.levels[quality], counts.begin(), std::plus());
  const double limit = std::min(threshold, fenceOf(counts));
  result.inChunk = [=](const AuditChunk& chunk, SurveyResult& found) {
    forEachLevel(chunk, measure, [&](std::size_t row, int level) {
      if (level < limit) found.report(chunk.recordAt(row));
    });
  };
  result.word = [=](const CheckedRecord& record, const Finding& finding) -> std::string {
    const Appearance& look = record.image.appearance;
    if (record.image.state != ImageFacts::State::Decoded || measure(record.image).value_or(255) >= limit) return {};
    return (finding.check == Check::ImageDark
                ? fmt::format("99% of its pixels are no brighter than {} of 255", look.highlights)
            : finding.check == Check::ImageLight
                ? fmt::format("99% of its pixels are no darker than {} of 255", look.shadows)
                : fmt::format("its sharpest edges reach only {}% of its contrast", look.sharpness)) +
           "; there may be little to learn";
  };
}

}  // namespace

static void darkImages(const DatasetSurvey& survey, SurveyResult& result) {
  reportLacking(survey, result, Light, survey.rules.thresholds().darkLevel);
}
const CheckInfo kImageDark{{"image-dark", "Dark image", Severity::Note, "An image that is far darker than the others"},
                           {.onDataset = darkImages, .decodes = true}};

static void lightImages(const DatasetSurvey& survey, SurveyResult& result) {
  reportLacking(survey, result, Shade, 255 - survey.rules.thresholds().lightLevel);
}
const CheckInfo kImageLight{
    {"image-light", "Light image", Severity::Note, "An image that is far brighter than the others"},
    {.onDataset = lightImages, .decodes = true}};

static void blurryImages(const DatasetSurvey& survey, SurveyResult& result) {
  reportLacking(survey, result, Sharpness, survey.rules.thresholds().blurryEdges);
}
const CheckInfo kImageBlurry{
    {"image-blurry", "Blurry image", Severity::Note, "An image whose edges are far softer than the others'"},
    {.onDataset = blurryImages, .decodes = true}};

void countLevels(const AuditChunk& chunk, AuditSummary& summary) {
  for (const Quality quality : {Light, Shade, Sharpness}) {
    forEachLevel(chunk, kMeasures[quality],
                 [&](std::size_t, int level) { ++summary.levels[quality][static_cast<std::size_t>(level)]; });
  }
}

}  // namespace rl::checks
