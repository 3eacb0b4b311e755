#pragma once

#include "core/audit/survey/survey.h"

namespace rl {

/// The audited records of one file. A script writes whole files, so a slip is looked for in those.
struct SurveyedFile {
  const DatasetSurvey* survey = nullptr;
  std::size_t shard = 0;
  const AuditRules* rules = nullptr;
  RecordSet::Run records;

  const AuditSummary& summary() const { return survey->files[shard]; }
  AuditChunkPtr chunkOf(RecordId id) const { return survey->chunks[survey->dataset().index.chunkOf(id)]; }

  /// Calls `visit(chunk, row)` for up to `most` records, evenly spread, in order. The chunks may have to be fetched, so
  /// ask the summary first.
  template <typename Visit>
  void forEachRow(Visit visit, std::uint64_t most = ~0U) const {
    AuditChunkPtr chunk;
    forEachSampled(records, most, [&](RecordId id) {
      if (!chunk || id >= chunk->recordAt(chunk->rows.size())) chunk = chunkOf(id);
      if (const std::size_t row = id - chunk->recordAt(0); chunk->rows[row].audited) visit(*chunk, row);
    });
  }
};
using SurveyedFiles = std::span<const SurveyedFile>;

RecordSet recordsOf(SurveyedFiles files);

struct FoundCauses {
  std::vector<Cause> causes;
  std::vector<MisreadBoxes> misread;

  static void fields(auto& pack, auto& found) { pack(found.causes, found.misread); }
};

/// What the searches for causes share. They run in turn, so a later one can tell what is explained already.
class CauseSearch {
 public:
  CauseSearch(const DatasetSurvey& survey, Job& job);

  /// Tries the files of each split together, and those of a split that gives nothing one by one.
  void tryEachScope(const std::function<std::optional<Cause>(SurveyedFiles)>& test);
  /// Joins it to one that says the same of other records.
  void add(Cause cause);
  bool explains(Check symptom, RecordSet::Run records) const;
  /// Valid until the next call.
  const Record& read(RecordId id) { return reader_->read(id, Payloads::Trust); }
  Result<FoundCauses> finish();

  const DatasetSurvey& survey;
  Job& job;
  std::vector<SurveyedFile> files;  ///< by layout, and then by split
  std::vector<MisreadBoxes> misread;

 private:
  std::unique_ptr<RecordReader> reader_;
  std::vector<Cause> causes_;
};

void findImageCauses(CauseSearch& search);
void findBoxCauses(CauseSearch& search);
void findRecordCauses(CauseSearch& search);
void findClassCauses(CauseSearch& search);
void findMaskCauses(CauseSearch& search);

namespace checks {
void reportCauses(const DatasetSurvey& survey, SurveyResult& result);
inline constexpr CheckMethod kAsCause{.onDataset = reportCauses, .subject = Subject::Cause};
}  // namespace checks

}  // namespace rl
