#include <map>

#include "core/audit/survey/survey.h"

namespace rl {
namespace {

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

}  // namespace rl
