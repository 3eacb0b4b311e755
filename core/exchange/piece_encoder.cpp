#include "core/exchange/piece_encoder.h"

#include "core/container/tfrecord/framing.h"
#include "core/exchange/named_images.h"
#include "core/exchange/shard_writer.h"

namespace rl {

PieceEncoder::PieceEncoder(const EditedDataset& source, const ExportOptions& options, bool keepsBytes)
    : source_(source), options_(options), keepsBytes_(keepsBytes), reader_(source.reader()) {}

Result<Piece*> PieceEncoder::encode(std::span<const RecordId> records) {
  piece_.bytes.clear();
  piece_.sizes.clear();
  piece_.namingImages.clear();
  piece_.report = {};
  for (const RecordId id : records) {
    if (!options_.only || options_.only->contains(id)) RL_TRY(add(id));
    if (!keepsBytes_) piece_.bytes.clear();
  }
  return &piece_;
}

Result<> PieceEncoder::add(RecordId id) {
  const Record& record = reader_->read(id, Payloads::Check);
  ExportReport& report = piece_.report;
  if (record.dropped) {
    ++report.dropped;
    return {};
  }
  if (!record.damage.empty()) return skip(record);
  if (!record.refusal.empty()) return fail("{}: {}", source_.dataset().describe(id), record.refusal);

  std::string& bytes = piece_.bytes;
  const std::size_t start = bytes.size();
  if (record.edited()) {
    bytes.append(kHeaderBytes, '\0');
    record.example.appendTo(bytes);
    RL_TRY(sealRecord(bytes, start));
    // Edits that cancel each other leave a record marked as rewritten, but not different.
    report.changed += std::string_view(bytes).substr(start) != record.stored.framed ? 1 : 0;
  } else if (keepsBytes_) {
    bytes += record.stored.framed;
  }
  piece_.sizes.push_back(record.edited() ? bytes.size() - start : record.stored.framed.size());
  if (namesItsImage(record.example, source_.mainLayout())) piece_.namingImages.push_back(id);
  std::ranges::copy(record.removedByFixes, std::back_inserter(report.removedByFixes));
  return {};
}

Result<> PieceEncoder::skip(const Record& record) {
  const Shard& shard = source_.dataset().shards[record.place.shard];
  RL_TRY(reader_->status());
  std::string message = fmt::format("{}: {}", source_.dataset().describe(record.id), record.damage);
  if (!options_.skipDamaged) return refuseDamage(message);
  piece_.report.skipped.push_back({record.tooLarge ? Notice::Kind::RecordTooLarge : Notice::Kind::RecordCorrupt,
                                   std::move(message), shard.path, record.place.key, record.id});
  return {};
}

}  // namespace rl
