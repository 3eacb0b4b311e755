#include <bit>

#include "core/audit/checks.h"

namespace rl {
namespace {

constexpr std::uint64_t kFewestBoxesForNorm = 30;
constexpr double kLeastSpread = 0.35;  // a class of all but equal boxes should not make outliers of slight ones

/// Within 0.05 of the truth, for a tenth of the time. Millions of boxes go through this after every edit.
float roughLog2(float value) {
  return static_cast<float>(std::bit_cast<std::int32_t>(value)) / (1 << 23) - 126.957F;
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
void forEachSoundBox(const DatasetSurvey& survey, const AuditChunk& chunk, Visit visit) {
  const CatalogChunk& catalog = *chunk.catalog;
  const auto tiny = static_cast<float>(survey.rules.thresholds().tinyPixels);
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

/// How the boxes of some files would fare under each conversion.
class ConversionTrial {
 public:
  void add(const AuditChunk& chunk) {
    const CatalogChunk& catalog = *chunk.catalog;
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      if (!chunk.rows[row].soundBoxes) continue;
      for (std::size_t i = catalog.ends[row].objects; i < catalog.ends[row + 1].objects; ++i)
        add(catalog.boxes[i].as<double>(), catalog.rows[row].aspect());
    }
  }

  std::optional<Fix> verdict() const {
    constexpr double kFewestFailing = 4;
    for (std::size_t i = 0; i < kBoxConversions.size(); ++i) {
      const double failing = kBoxConversions[i] == Fix::ExchangeSides ? outside_ : inverted_;
      if (failing >= std::max(kFewestFailing, boxes_ / 10) && soundAfter_[i] >= boxes_ * 0.98)
        return kBoxConversions[i];
    }
    return std::nullopt;
  }

 private:
  void add(const ExactBox& box, double aspect) {
    constexpr double kSlack = 0.01;
    ++boxes_;
    if (box.isInverted() || box.leavesImage()) ++(box.isInverted() ? inverted_ : outside_);
    for (std::size_t i = 0; i < kBoxConversions.size(); ++i) {
      const ExactBox meant = convertBox(box, kBoxConversions[i], aspect);
      if (!meant.isInverted() && std::min(meant.xmin, meant.ymin) > -kSlack &&
          std::max(meant.xmax, meant.ymax) < 1 + kSlack)
        ++soundAfter_[i];
    }
  }

  double boxes_ = 0;
  double inverted_ = 0;
  double outside_ = 0;
  std::array<double, kBoxConversions.size()> soundAfter_{};
};

}  // namespace

std::string_view BoxDiagnosis::cause() const {
  switch (conversion) {
    case Fix::FromXywh: return "x, y, width and height were stored as corners";
    case Fix::FromCentres: return "centres and sizes were stored as corners";
    default: return "x was divided by the image's height, and y by its width";
  }
}

ExactBox convertBox(const ExactBox& box, Fix conversion, double aspect) {
  if (conversion == Fix::ExchangeSides)
    return {box.xmin / aspect, box.ymin * aspect, box.xmax / aspect, box.ymax * aspect};
  return toCorners({box.xmin, box.ymin, box.xmax, box.ymax},
                   conversion == Fix::FromXywh ? BoxOrder::Xywh : BoxOrder::Cxcywh);
}

std::vector<BoxDiagnosis> diagnoseBoxes(const DatasetSurvey& survey) {
  std::size_t failing = 0;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    failing += static_cast<std::size_t>(std::ranges::count_if(chunk->findings, [](const Finding& finding) {
      return finding.check == Check::BoxInverted || finding.check == Check::BoxOutOfRange;
    }));
  }
  if (failing == 0) return {};
  // One script writes one split in one layout, and another may have been right.
  std::map<std::pair<std::string, std::size_t>, std::pair<ConversionTrial, RecordSet>> splits;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    auto& [trial, records] = splits[{survey.splitOf(*chunk), survey.rulesOf(*chunk).layoutIndex}];
    trial.add(*chunk);
    records.insert({chunk->recordAt(0), chunk->recordAt(chunk->rows.size())});
  }
  std::vector<BoxDiagnosis> diagnoses;
  for (const auto& [split, tried] : splits) {
    const auto conversion = tried.first.verdict();
    if (!conversion) continue;
    const auto same = std::ranges::find(diagnoses, *conversion, &BoxDiagnosis::conversion);
    (same != diagnoses.end() ? *same : diagnoses.emplace_back(BoxDiagnosis{*conversion})).records.insert(tried.second);
  }
  return diagnoses;
}

std::map<std::string, BoxNorm> findBoxNorms(const DatasetSurvey& survey) {
  std::map<std::string, BoxNorm> norms;  // sums and sums of squares, until the end
  if (!survey.rules.on[Check::BoxOutlier]) return norms;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    std::vector<BoxNorm*> ofVariant;
    for (const ClassVariant& variant : chunk->catalog->classes) ofVariant.push_back(&norms[variant.title()]);
    forEachSoundBox(survey, *chunk, [&](std::size_t, std::size_t, std::uint32_t variant, BoxShape shape) {
      BoxNorm& norm = *ofVariant[variant];
      ++norm.boxes;
      norm.area += shape.area;
      norm.areaSpread += shape.area * shape.area;
      norm.aspect += shape.aspect;
      norm.aspectSpread += shape.aspect * shape.aspect;
    });
  }
  std::erase_if(norms, [](const auto& each) { return each.second.boxes < kFewestBoxesForNorm; });
  for (auto& [title, norm] : norms) {
    const auto settle = [count = static_cast<double>(norm.boxes)](double& mean, double& spread) {
      mean /= count;
      spread = std::sqrt(std::max(spread / count - mean * mean, kLeastSpread * kLeastSpread));
    };
    settle(norm.area, norm.areaSpread);
    settle(norm.aspect, norm.aspectSpread);
  }
  return norms;
}

namespace checks {

void outlyingBoxes(const DatasetSurvey& survey, SurveyResult& result) {
  const double far = survey.rules.thresholds().outlierDeviations;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    std::vector<const BoxNorm*> ofVariant;
    for (const ClassVariant& variant : chunk->catalog->classes) {
      const auto norm = survey.norms.boxes.find(variant.title());
      ofVariant.push_back(norm == survey.norms.boxes.end() ? nullptr : &norm->second);
    }
    forEachSoundBox(survey, *chunk, [&](std::size_t row, std::size_t object, std::uint32_t variant, BoxShape shape) {
      const BoxNorm* norm = ofVariant[variant];
      if (norm && (std::abs(shape.area - norm->area) > far * norm->areaSpread ||
                   std::abs(shape.aspect - norm->aspect) > far * norm->aspectSpread))
        result.report(chunk->recordAt(row), object);
    });
  }
}

std::string wordOutlyingBox(const CheckedRecord& record, const Finding& finding, const Norms& norms) {
  if (finding.subject >= record.objects().size()) return {};
  const Object& object = record.objects()[finding.subject];
  const auto found = norms.boxes.find(classTitle(object.label.id, object.label.name));
  if (found == norms.boxes.end()) return {};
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

}  // namespace checks
}  // namespace rl
