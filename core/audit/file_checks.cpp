#include "core/audit/checks.h"
#include "core/spec/trainer_view.h"

namespace rl::checks {
namespace {

/// The detection trainers read these as scalars. Other data under their keys may well hold several images.
void reportSeveralValues(CheckedRecord& record) {
  const Layout& layout = record.layout;
  if (record.rules.kinds.empty() || !layout.hasBoxes()) return;
  const CompanionKeys& keys = record.rules.keys;
  for (const std::string* key : {&layout[Role::Image], &layout[Role::Width], &layout[Role::Height],
                                 &layout[Role::Filename], &keys.sourceId, &keys.format, &keys.digest}) {
    const FeatureView* feature = record.features().find(*key);
    if (!feature || feature->size() <= 1 || (key == &layout[Role::Image] && feature->isNumeric())) continue;
    return record.report([&] {
      return fmt::format("\"{}\" has {} where the trainer reads one, so parsing fails", printable(*key),
                         countOf(feature->size(), "value"));
    });
  }
}

}  // namespace

void damagedRecord(CheckedRecord& record) {
  if (record.record().damage.empty() || record.record().tooLarge) return;
  record.report([&] {
    return fmt::format("{}, so training stops here with a DataLossError; an export can skip it",
                       record.record().damage);
  });
}

void oversizedRecord(CheckedRecord& record) {
  if (!record.record().tooLarge) return;
  record.report([&] { return record.record().damage + ", so no trainer can parse it; an export can skip it"; });
}

void unparsableRecord(CheckedRecord& record) {
  const Example& example = record.record().example;
  if (record.dataset.payloadKind == PayloadKind::Other || !record.record().damage.empty()) return;
  if (example.kind() == PayloadKind::Other) {
    return record.report(
        [] { return "it is not an Example, as the other records are, so the trainer cannot parse it"; });
  }
  if (!example.isPlain()) {
    std::string payload;
    example.serialize(payload);
    if (const auto why = whyTensorFlowRejects(payload, record.dataset.payloadKind))
      return record.report([&] { return "TensorFlow's parser fails on it, though protobuf reads it: " + *why; });
  }
  reportSeveralValues(record);
}

void fileNotices(const DatasetSurvey& survey, SurveyResult& result) {
  for (const Notice& notice : survey.dataset().fileNotices) {
    if (kNoticeNames[notice.kind] != infoOf(result.check).name || notice.record) continue;
    const std::string subject =
        fmt::format("{}@{}", survey.dataset().sidecarName(notice.file).text(), notice.key.value_or(RecordKey()).value);
    GeneralFinding& finding = result.report(subject, notice.message);
    finding.file = notice.file;
    finding.key = notice.key;
    finding.bytesLost = notice.bytesLost;
  }
}

}  // namespace rl::checks
