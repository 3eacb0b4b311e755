
#include "core/export/sink.h"

#include <algorithm>

namespace rl {

Result<StepPtr> Export::addStep(Edit edit) {
  RL_ASSIGN(StepPtr step, EditResolver(*source, {}, known.catalog, job).add(std::move(edit)));
  source = source->with(step);
  return step;
}

Failure refuseDamage(std::string_view what) {
  return fail({.code = ErrorCode::Damaged, .remedy = Remedy::SkipDamaged}, "{}. Nothing was written", what);
}

void ExportCounts::addCounts(const ExportCounts& later) {
  records += later.records;
  changed += later.changed;
  dropped += later.dropped;
  std::ranges::copy(later.removedByFixes, std::back_inserter(removedByFixes));
  std::ranges::copy(later.skipped, std::back_inserter(skipped));
}

void ExportTally::add(ExportTally later) {
  const auto append = [](auto& list, auto& more) {
    list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  };
  addCounts(later);
  bytes += later.bytes;
  append(filenames, later.filenames);
  append(sizes, later.sizes);
  append(namingImages, later.namingImages);
  append(deferred, later.deferred);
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

}  // namespace rl
