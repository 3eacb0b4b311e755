#include "core/audit/survey/survey.h"
#include "core/spec/trainer_view.h"

namespace rl::checks {
namespace {

void reportWrongLengths(CheckedRecord& record) {
  const AuditRules& rules = record.rules;
  // Other data under a detector's keys may well hold several images, and an export rewrites TFDS's list of features.
  if (rules.profile == Profile::Tfds ? record.record().edited() : !record.layout.hasBoxes()) return;
  for (const auto& [key, parsed] : rules.ofFixedLength) {
    const FeatureView* feature = record.record().example.find(key);
    const bool isAbsent = !feature || feature->kind() == FeatureKind::None;
    if (isAbsent ? parsed.length != ParsedFeature::Length::Required
                 : feature->size() == parsed.count || feature->kind() != parsed.kind)
      continue;
    if (key == record.layout[Role::Image] && record.imageBytes.empty()) continue;  // image-missing
    return record.report("\"{}\" {} where the trainer reads {}, so parsing fails", printable(key),
                         isAbsent ? "is absent" : "has " + countOf(feature->size(), "value"),
                         parsed.count == 1 ? "one" : formatCount(parsed.count));
  }
}

}  // namespace

static void damagedRecord(CheckedRecord& record) {
  if (record.record().damage.empty() || record.record().tooLarge) return;
  record.report("{}, so training stops here with a DataLossError; an export can skip it", record.record().damage);
}

static void oversizedRecord(CheckedRecord& record) {
  if (!record.record().tooLarge) return;
  record.report("{}, so no trainer can parse it; an export can skip it", record.record().damage);
}
const CheckInfo kRecordTooLarge{
    {"record-too-large", "Record too large", Severity::Error, "A record of 2 GiB or more, which is not read"},
    {.onRecord = oversizedRecord, .takesUnreadable = true}};

static void unparsableRecord(CheckedRecord& record) {
  const Example& example = record.record().example;
  if (record.dataset.payloadKind == PayloadKind::Other || !record.record().damage.empty()) return;
  if (example.kind() == PayloadKind::Other)
    return record.report("it is not an Example, as the other records are, so the trainer cannot parse it");
  if (!example.isPlain()) {
    std::string payload;
    example.serialize(payload);
    if (const auto why = whyTensorFlowRejects(payload, record.dataset.payloadKind))
      return record.report("TensorFlow's parser fails on it, though protobuf reads it: {}", *why);
  }
  reportWrongLengths(record);
}
const CheckInfo kRecordUnparsable{{"record-unparsable", "Unparsable record", Severity::Error,
                                   "A record that is not an Example like the others, or that TensorFlow cannot parse"},
                                  {.onRecord = unparsableRecord, .takesUnreadable = true}};

static void fileNotices(const DatasetSurvey& survey, SurveyResult& result) {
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
const CheckInfo kRecordCorrupt{
    {"record-corrupt", "Corrupt record", Severity::Error, "A bad checksum, with the bytes lost"},
    {.onRecord = damagedRecord, .onDataset = fileNotices, .takesUnreadable = true}};
const CheckInfo kFileTruncated{{"file-truncated", "Truncated file", Severity::Error, "A cut file or compressed stream"},
                               {.onDataset = fileNotices}};
const CheckInfo kFileUnreadable{
    {"file-unreadable", "Unreadable file", Severity::Error, "A file that cannot be opened as a TFRecord"},
    {.onDataset = fileNotices}};
const CheckInfo kShardMissing{
    {"shard-missing", "Missing shard", Severity::Error, "A gap in a set of shards, or a count unlike TFDS's"},
    {.onDataset = fileNotices}};
const CheckInfo kFileEmpty{{"file-empty", "Empty file", Severity::Warning, "A file with no records"},
                           {.onDataset = fileNotices}};

}  // namespace rl::checks
