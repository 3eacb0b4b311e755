#include "core/exchange/shard_writer.h"

#include <algorithm>
#include <set>

#include "core/dataset/shard_name.h"

namespace rl {
namespace {

class ShardWriter {
 public:
  ShardWriter(const EditedDataset& source, const PlannedFile& planned, const ExportOptions& options,
              StagedFolder* folder, Job& job)
      : source_(source),
        planned_(planned),
        options_(options),
        folder_(folder),
        job_(job),
        reader_(source.reader()),
        file_{planned.name, planned.split, planned.compression} {}

  Result<ExportReport> run() {
    RL_TRY(openFiles());
    if (const auto* run = std::get_if<RecordSet::Run>(&planned_.records)) {
      for (RecordId id = run->first; id < run->end; ++id) RL_TRY(copy(id));
    } else {
      // A dry run gives the same counts in any order, and ascending is by far the quickest.
      std::vector<RecordId> sorted;
      if (!folder_) std::ranges::sort(sorted = std::get<1>(planned_.records));
      for (const RecordId id : folder_ ? std::get<1>(planned_.records) : sorted) RL_TRY(copy(id));
    }
    RL_TRY(finishFiles());
    report_.files = {file_};
    return std::move(report_);
  }

 private:
  fs::path indexName(const fs::path& name) const {
    return indexNameFor(name, planned_.indexEnding->first, planned_.indexEnding->second);
  }

  Result<> openFiles() {
    if (!folder_) return {};
    RL_ASSIGN(auto file, folder_->createFile(planned_.name));
    sink_ = compressing(std::move(file), planned_.compression);
    if (planned_.indexEnding) {
      RL_ASSIGN(index_, folder_->createFile(indexName(planned_.name)));
    }
    return {};
  }

  Result<> copy(RecordId id) {
    if (job_.stopRequested()) return cancelled();
    if (++unreported_ == 64) job_.advance(std::exchange(unreported_, 0));
    if (options_.only && !options_.only->contains(id)) return {};
    const Record& record = reader_->read(id, Payloads::Check);
    if (record.dropped) {
      ++report_.dropped;
      return {};
    }
    if (!record.damage.empty()) return skip(record);
    if (!record.refusal.empty()) return fail("{}: {}", source_.dataset().describe(id), record.refusal);

    // Edits that cancel each other leave a record marked as rewritten, but not different.
    if (record.edited()) record.example.serialize(payload_);
    const bool changed = record.edited() && payload_ != record.frame.payload();
    const std::size_t size = changed ? payload_.size() + kFramingBytes : record.frame.bytes.size();
    if (sink_) RL_TRY(changed ? writeRecord(*sink_, payload_) : sink_->write(record.frame.bytes));
    if (index_) RL_TRY(index_->write(fmt::format("{} {}\n", file_.bytes, size)));
    report_.changed += changed ? 1 : 0;
    std::ranges::copy(record.removedByFixes, std::back_inserter(report_.removedByFixes));
    ++file_.records;
    file_.bytes += size;
    return {};
  }

  Result<> skip(const Record& record) {
    const Shard& shard = source_.dataset().shards[record.place.shard];
    RL_TRY(shard.source->file().checkUnchanged());
    std::string message = fmt::format("{}: {}", source_.dataset().describe(record.id), record.damage);
    if (!options_.skipDamaged) return refuseDamage(message);
    report_.skipped.push_back(
        {Notice::Kind::RecordCorrupt, std::move(message), shard.path, record.place.offset, record.id});
    return {};
  }

  Result<> finishFiles() {
    if (planned_.statedCount)
      file_.name.replace_filename(withRecordCount(file_.name.filename(), *planned_.statedCount, file_.records));
    if (planned_.indexEnding) report_.sidecars.push_back(indexName(file_.name));
    if (sink_) RL_TRY(sink_->finish());
    if (index_) RL_TRY(index_->finish());
    if (sink_) RL_TRY(folder_->renameFile(planned_.name, file_.name));
    if (index_) RL_TRY(folder_->renameFile(indexName(planned_.name), indexName(file_.name)));
    return {};
  }

  const EditedDataset& source_;
  const PlannedFile& planned_;
  const ExportOptions& options_;
  StagedFolder* folder_;
  Job& job_;
  std::unique_ptr<RecordReader> reader_;
  std::unique_ptr<ByteSink> sink_;
  std::unique_ptr<ByteSink> index_;
  std::string payload_;
  std::uint64_t unreported_ = 0;
  ExportedFile file_;
  ExportReport report_;
};

}  // namespace

Failure refuseDamage(std::string_view what) {
  return fail("{}. Nothing was written; to export all that is whole, skip what is damaged (--skip-damaged)", what);
}

Result<> writeShards(const EditedDataset& source, const ExportPlan& plan, const ExportOptions& options,
                     StagedFolder* folder, ExportReport& report, Job& job) {
  std::uint64_t total = 0;
  std::set<fs::path> names;
  for (const PlannedFile& file : plan.files) {
    if (!names.insert(file.name).second)
      return fail("{}: two output files would have this name", displayPath(file.name));
    total += std::visit(Overloaded{[](RecordSet::Run run) -> std::size_t { return run.end - run.first; },
                                   [](const std::vector<RecordId>& list) { return list.size(); }},
                        file.records);
  }
  job.beginStage(folder ? "Exporting" : "Counting changes", total);
  std::vector<ExportReport> parts(plan.files.size());
  RL_TRY(runInParallel(job, parts.size(), [&](std::size_t i) -> Result<> {
    RL_ASSIGN(parts[i], ShardWriter(source, plan.files[i], options, folder, job).run());
    return {};
  }));
  for (ExportReport& part : parts) {
    report.records += part.files.front().records;
    report.changed += part.changed;
    report.dropped += part.dropped;
    report.files.push_back(part.files.front());
    std::ranges::move(part.sidecars, std::back_inserter(report.sidecars));
    std::ranges::move(part.skipped, std::back_inserter(report.skipped));
    std::ranges::move(part.removedByFixes, std::back_inserter(report.removedByFixes));
  }
  std::ranges::stable_sort(report.removedByFixes, {}, &RemovedObject::record);
  return {};
}

}  // namespace rl
