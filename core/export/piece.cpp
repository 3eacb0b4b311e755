#include "core/export/piece.h"

#include <algorithm>

#include "core/export/identities.h"
#include "core/export/sink.h"
#include "core/layout/annotations.h"

namespace rl {

Failure refuseDamage(std::string_view what) {
  return fail({.code = ErrorCode::Damaged, .remedy = Remedy::SkipDamaged}, "{}. Nothing was written", what);
}

void ExportTally::add(ExportTally later) {
  const auto append = [](auto& list, auto& more) {
    list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  };
  records += later.records;
  bytes += later.bytes;
  changed += later.changed;
  dropped += later.dropped;
  append(skipped, later.skipped);
  append(removedByFixes, later.removedByFixes);
  append(filenames, later.filenames);
  append(sizes, later.sizes);
  append(namingImages, later.namingImages);
  append(deferred, later.deferred);
}

void ExportTally::addTo(ExportReport& report) const {
  report.records += records;
  report.changed += changed;
  report.dropped += dropped;
  std::ranges::copy(skipped, std::back_inserter(report.skipped));
  std::ranges::copy(removedByFixes, std::back_inserter(report.removedByFixes));
}

Result<bool> ExportTally::admit(const Record& record, const Dataset& dataset, const ExportOptions& options) {
  if (record.dropped) {
    ++dropped;
  } else if (!record.damage.empty()) {
    RL_TRY(skip(record, record.damage, dataset, options));
  } else if (!record.refusal.empty()) {
    return fail({ErrorCode::EditRefused, dataset.describe(record.id)}, "{}", record.refusal);
  }
  return !record.dropped && record.damage.empty();
}

Result<> ExportTally::skip(const Record& record, std::string_view cause, const Dataset& dataset,
                           const ExportOptions& options) {
  std::string message = fmt::format("{}: {}", dataset.describe(record.id), cause);
  if (!options.skipDamaged) return refuseDamage(message);
  skipped.push_back({.kind = record.tooLarge ? Notice::Kind::RecordTooLarge : Notice::Kind::RecordCorrupt,
                     .message = std::move(message),
                     .file = dataset.shards[record.place.shard].path,
                     .key = record.place.key,
                     .record = record.id});
  return {};
}

PieceMaker::PieceMaker(const EditedDataset& source, const ExportSink& sink, const ExportOptions& options,
                       bool countsOnly)
    : source_(source),
      sink_(sink),
      options_(options),
      marksFilenames_(mayChangeFilenames(source)),
      reader_(source.reader()),
      piece_{.countsOnly = countsOnly} {}

Result<Piece*> PieceMaker::make(std::size_t file, std::span<const RecordId> records, Payloads payloads) {
  piece_.bytes.clear();  // but its room is kept
  piece_.files.clear();
  ExportTally& tally = piece_.tally = {};
  for (const RecordId id : records) {
    if (options_.only && !options_.only->contains(id)) continue;
    const Record& record = reader_->read(id, payloads);
    RL_TRY(reader_->status());
    RL_ASSIGN(const bool admitted, tally.admit(record, source_.dataset(), options_));
    if (!admitted) continue;
    if (const Result<> encoded = sink_.encode(record, file, piece_); !encoded)
      return failIn(source_.dataset().describe(id), encoded.error());
    ++tally.records;
    std::ranges::copy(record.removedByFixes, std::back_inserter(tally.removedByFixes));
    const std::string_view filename = marksFilenames_ ? filenameOf(record.example, source_.layoutOf(record)) : "";
    if (!filename.empty()) tally.filenames.push_back(markOfFilename(filename, id));
  }
  return &piece_;
}

}  // namespace rl
