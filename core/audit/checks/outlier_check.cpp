#include <bit>
#include <map>

#include "core/audit/survey/survey.h"

namespace rl::checks {
namespace {

/// The geometric means and spreads of one class's sound boxes, as base-2 logarithms.
struct BoxNorm {
  double area = 0;
  double areaSpread = 0;
  double aspect = 0;
  double aspectSpread = 0;
};

using BoxNorms = std::map<std::string, BoxNorm>;  ///< by class title

constexpr std::uint64_t kFewestBoxesForNorm = 30;
constexpr int kShapeSteps = 256;       // in which the logarithms are summed
constexpr double kLeastSpread = 0.35;  // a class of all but equal boxes should not make outliers of slight ones

/// Within 0.05 of the truth, for a tenth of the time. Millions of boxes go through this after every edit.
float roughLog2(float value) {
  return static_cast<float>(std::bit_cast<std::int32_t>(value)) / (1 << 23) - 126.957F;
}

std::int64_t inSteps(float logarithm) {
  return static_cast<std::int64_t>(logarithm * kShapeSteps + std::copysign(0.5F, logarithm));
}

struct BoxShape {
  float area;    // log2 of the share of the image
  float aspect;  // log2 of width over height
};

BoxShape shapeOf(const Box& box, float imageAspect) {
  return {roughLog2(box.area()), roughLog2(box.aspect(imageAspect))};
}

/// Calls `visit(row, object, class variant, shape)` for each box that no other check objects to.
template <typename Visit>
void forEachSoundBox(const AuditRules& rules, const AuditChunk& chunk, Visit visit) {
  const CatalogChunk& catalog = *chunk.catalog;
  const auto tiny = static_cast<float>(rules.thresholds().tinyPixels);
  for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
    if (!chunk.rows[row].soundBoxes) continue;
    const auto least = [&](std::uint32_t side) {
      return std::max(side == 0 ? 0 : tiny / static_cast<float>(side), 1e-9F);
    };
    const float leastWidth = least(catalog.rows[row].width);
    const float leastHeight = least(catalog.rows[row].height);
    const float aspect = catalog.rows[row].aspect();
    for (std::size_t i = catalog.ends[row].objects; i < catalog.ends[row + 1].objects; ++i) {
      const Box& box = catalog.boxes[i];
      if (box.width() >= leastWidth && box.height() >= leastHeight && !box.leavesImage())
        visit(row, i - catalog.ends[row].objects, catalog.boxClasses[i], shapeOf(box, aspect));
    }
  }
}

BoxNorms findBoxNorms(const DatasetSurvey& survey) {
  std::map<std::string, AuditSummary::Shapes> sums;
  for (const AuditSummary& file : survey.files) {
    for (const auto& [variant, uses] : file.classes) sums[variant.title()] += uses.shapes;
  }
  BoxNorms norms;
  for (const auto& [title, sum] : sums) {
    if (std::cmp_less(sum.boxes, kFewestBoxesForNorm)) continue;
    const auto settle = [count = static_cast<double>(sum.boxes)](std::int64_t plain, std::int64_t squared) {
      const double mean = static_cast<double>(plain) / kShapeSteps / count;
      const double variance = static_cast<double>(squared) / kShapeSteps / kShapeSteps / count - mean * mean;
      return std::pair(mean, std::sqrt(std::max(variance, kLeastSpread * kLeastSpread)));
    };
    BoxNorm& norm = norms[title];
    std::tie(norm.area, norm.areaSpread) = settle(sum.area, sum.areaSquared);
    std::tie(norm.aspect, norm.aspectSpread) = settle(sum.aspect, sum.aspectSquared);
  }
  return norms;
}

std::string wordOutlyingBox(const CheckedRecord& record, const Finding& finding, const BoxNorms& norms) {
  if (finding.subject >= record.objects().size()) return {};
  const Object& object = record.objects()[finding.subject];
  const auto found = norms.find(classTitle(object.label.id, object.label.name));
  if (found == norms.end()) return {};
  const BoxNorm& norm = found->second;
  const QSizeF size = record.annotations().size.isEmpty() ? QSizeF(1, 1) : record.annotations().size;
  const double unit = record.rules.overridesUnits() ? size.width() * size.height() : 1;
  const double area = object.box.width() * object.box.height() / unit;
  const double aspect = object.box.width() / object.box.height() * (unit == 1 ? size.width() / size.height() : 1);
  if (std::abs(std::log2(area) - norm.area) / norm.areaSpread >
      std::abs(std::log2(aspect) - norm.aspect) / norm.aspectSpread) {
    return fmt::format("{} covers {}% of the image, and its class typically {}%; it may be a slip",
                       record.nameOf(finding.subject), formatRoughly(area * 100),
                       formatRoughly(std::exp2(norm.area) * 100));
  }
  return fmt::format("{} is {} times as wide as high, and its class typically {}; it may be a slip",
                     record.nameOf(finding.subject), formatRoughly(aspect), formatRoughly(std::exp2(norm.aspect)));
}

}  // namespace

static void outlyingBoxes(const DatasetSurvey& survey, SurveyResult& result) {
  const BoxNorms norms = findBoxNorms(survey);
  result.word = [norms](auto& record, auto& finding) { return wordOutlyingBox(record, finding, norms); };
  const double far = survey.rules.thresholds().outlierDeviations;
  result.inChunk = [&survey, norms, far](const AuditChunk& chunk, SurveyResult& found) {
    std::vector<const BoxNorm*> ofVariant;
    for (const ClassVariant& variant : chunk.catalog->classes) {
      const auto norm = norms.find(variant.title());
      ofVariant.push_back(norm == norms.end() ? nullptr : &norm->second);
    }
    forEachSoundBox(survey.rules, chunk,
                    [&](std::size_t row, std::size_t object, std::uint32_t variant, BoxShape shape) {
                      const BoxNorm* norm = ofVariant[variant];
                      if (norm && (std::abs(shape.area - norm->area) > far * norm->areaSpread ||
                                   std::abs(shape.aspect - norm->aspect) > far * norm->aspectSpread))
                        found.report(chunk.recordAt(row), object);
                    });
  };
}
const CheckInfo kBoxOutlier{
    {"box-outlier", "Unusual box", Severity::Note, "A size or aspect far from that of its class"},
    {.onDataset = outlyingBoxes, .subject = Subject::Object}};

void sumBoxShapes(const AuditChunk& chunk, const AuditRules& rules, std::span<AuditSummary::Uses> uses) {
  forEachSoundBox(rules, chunk, [&](std::size_t, std::size_t, std::uint32_t variant, BoxShape shape) {
    const std::int64_t area = inSteps(shape.area);
    const std::int64_t aspect = inSteps(shape.aspect);
    uses[variant].shapes += {1, area, area * area, aspect, aspect * aspect};
  });
}

}  // namespace rl::checks
