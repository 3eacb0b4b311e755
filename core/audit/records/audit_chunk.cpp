#include "core/audit/records/audit_chunk.h"

#include <unordered_map>

#include "core/dataset/catalog/catalog.h"
#include "core/example/compare.h"

namespace rl {
namespace {

class SignatureTable {
 public:
  SignatureTable(std::vector<KeySignature>& signatures, const AuditRules& rules)
      : signatures_(signatures), rules_(rules) {}

  std::uint32_t add(const Example& example) {
    // A sum, because writers do not keep the order of keys.
    std::uint64_t hash = 0;
    forEachKey(example, [&](std::string_view key, FeatureKind kind, bool inLists, bool empty) {
      hash += hashOfBytes(key) * (static_cast<std::uint64_t>(kind) * 8 + (inLists ? 4 : 0) + (empty ? 2 : 0) + 1);
    });
    const auto [known, fresh] = byHash_.try_emplace(hash, static_cast<std::uint32_t>(signatures_.size()));
    if (fresh) {
      KeySignature& signature = signatures_.emplace_back(KeySignature{.hash = hash});
      forEachKey(example, [&](std::string_view key, FeatureKind kind, bool inLists, bool empty) {
        signature.keys.push_back({{std::string(key), kind, inLists}, empty});
      });
    }
    ++signatures_[known->second].records;
    return known->second;
  }

 private:
  template <typename Visit>
  void forEachKey(const Example& example, Visit visit) const {
    example.forEachFeature([&](std::string_view key, const FeatureView& feature) {
      const bool blank = feature.encodedList().size() == 2 && feature.kind() == FeatureKind::Bytes &&
                         (key == rules_.layout[Role::Filename] || key == rules_.keys.sourceId);
      if (feature.kind() != FeatureKind::None) visit(key, feature.kind(), false, feature.size() == 0 || blank);
    });
    if (example.kind() != PayloadKind::SequenceExample) return;
    for (const auto& [key, steps] : example.lists()) {
      std::array<bool, kFeatureKindNames.names.size()> seen{true};
      for (const FeatureView& step : steps) {
        if (!std::exchange(seen[static_cast<std::size_t>(step.kind())], true)) visit(key, step.kind(), true, false);
      }
    }
  }

  std::vector<KeySignature>& signatures_;
  const AuditRules& rules_;
  std::unordered_map<std::uint64_t, std::uint32_t> byHash_;
};

void noteSourceId(const CheckedRecord& checked, AuditChunk& chunk, AuditChunk::Row& row) {
  const FeatureView* feature = checked.features().find(checked.rules.keys.sourceId);
  if (!feature || feature->size() == 0 || feature->firstBytes() == "") return;
  row.sourceId = hashOfBytes(feature->encodedList());
  const auto number = feature->kind() == FeatureKind::Int64 ? std::get<IntValues>(feature->values()).front()
                                                            : parseInt(feature->firstBytes().value_or(""));
  const Profile profile = checked.rules.profile;
  if (number && profile == Profile::ModelGarden) row.sourceId = hashOfBytes(std::to_string(*number));
  const bool isRounded = profile == Profile::EfficientDet;
  if (const auto real = isRounded ? parseDouble(trimmed(feature->firstBytes().value_or(""))) : std::nullopt)
    row.sourceId = hashOfBytes(fmt::format("{}", static_cast<float>(std::clamp(*real, -1e38, 1e38))));
  // New ids count on from the highest, and as floats they stay apart only up to 2²⁴.
  if (number < (isRounded ? 1 << 23 : 1'000'000'000'000'000'000))
    chunk.highestSourceId = std::max(chunk.highestSourceId, number.value_or(0));
}

Wrapping wrappingOf(const CheckedRecord& checked) {
  if (checked.header || !checked.rules.imagesAreEncoded || checked.imageBytes.empty()) return Wrapping::None;
  const Wrapping found = unwrapImage(checked.imageBytes).wrapping;
  const RawShape shape = rawShapeOf(checked.features(), checked.layout);
  const bool isRaw = shape.width != 0 && fitRawShape(FeatureKind::Bytes, checked.imageBytes.size(), shape);
  return found == Wrapping::None && isRaw && checked.rules.feedsDetector() ? Wrapping::Pixels : found;
}

bool needsChecksums(const ChunkToAudit& task) {
  if (!task.earlier || task.earlier->depth == AuditDepth::Labels) return task.depth != AuditDepth::Labels;
  // The sources never change, so checksums that held need no second look.
  return std::ranges::any_of(task.earlier->rows, [](const AuditChunk::Row& row) { return !row.audited; });
}

}  // namespace

std::uint64_t AuditChunk::likelyImageOf(std::size_t row) const {
  if (!images.empty() && images[row].isSound()) return images[row].hash;
  const std::string_view filename = catalog->filename(row);
  return filename.empty() ? rows[row].sourceId : hashOfBytes(filename);
}

Result<AuditChunkPtr> auditChunk(const ChunkToAudit& task, RecordReader& reader, const Job& job) {
  const RecordSource& source = task.source;
  const AuditRules& rules = task.rules;
  const RecordSet::Run records = task.records();
  auto chunk = std::make_shared<AuditChunk>(AuditChunk{task.depth, task.catalog});
  std::vector<AuditChunk::Row>& rows = chunk->rows.values();
  rows.resize(records.end - records.first);
  if (task.earlier) chunk->images = task.earlier->images;
  const bool decodes = task.decodes();
  std::vector<ImageFacts>& images = chunk->images.values();
  std::vector<Finding>& findings = chunk->findings.values();
  if (decodes) images.resize(rows.size());

  const Payloads payloads = needsChecksums(task) ? Payloads::Check : Payloads::Trust;
  const bool samplesMasks = MaskSample::isOfUse(rules, source.dataset());
  CheckedRecord checked(rules, source.dataset(), CheckedRecord::Words::Unwanted);
  SignatureTable signatures(chunk->signatures, rules);
  CatalogChunkBuilder catalog;
  catalog.begin(records.first, source.dataset().index.chunk(task.index).shard);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (job.stopRequested()) return cancelled();
    const Record& record = reader.read(records.first + row, payloads);
    if (decodes && !record.dropped) images[row] = readImageFacts(record, source, rules, images[row]);
    checked.load(record, decodes ? images[row] : ImageFacts());
    if (!task.catalog)
      rules.overridesUnits() ? catalog.add(record, *rules.schema) : catalog.add(record, checked.annotations());
    if (record.dropped) continue;
    checked.runAll();
    findings.insert(findings.end(), checked.findings.begin(), checked.findings.end());
    if (!checked.isReadable()) continue;
    rows[row] = {.signature = signatures.add(record.example),
                 .pixels = checked.header ? checked.header->pixels : PixelKind::Unknown,
                 .audited = true,
                 .soundBoxes = checked.inPixels == rules.overridesUnits(),
                 .wrapping = wrappingOf(checked)};
    if (samplesMasks) chunk->masks.add(checked);
    noteSourceId(checked, *chunk, rows[row]);
  }
  RL_TRY(reader.status());
  findings.shrink_to_fit();
  if (task.earlier) chunk->shareWith(*task.earlier);
  if (!task.catalog) chunk->catalog = keepChunk(source, task.index, catalog.chunk());
  return chunk;
}

}  // namespace rl
