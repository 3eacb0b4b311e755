#pragma once

#include "core/audit/survey/survey.h"

namespace rl {

/// The audited records of one file. A script writes whole files, so a slip is looked for in those.
struct SurveyedFile {
  std::size_t shard = 0;
  std::span<const AuditChunkPtr> chunks;
  const AuditRules* rules = nullptr;
  RecordSet::Run records;

  /// Calls `visit(chunk, row)` for up to `most` records, evenly spread, in order.
  template <typename Visit>
  void forEachRow(Visit visit, std::uint64_t most = ~0U) const {
    const std::uint64_t count = std::min<std::uint64_t>(most, records.size());
    auto chunk = chunks.begin();
    for (std::uint64_t i = 0; i < count; ++i) {
      const RecordId id = records.first + i * records.size() / count;
      while (id >= (*chunk)->recordAt((*chunk)->rows.size())) ++chunk;
      if (const std::size_t row = id - (*chunk)->recordAt(0); (*chunk)->rows[row].audited) visit(**chunk, row);
    }
  }
};
using SurveyedFiles = std::span<const SurveyedFile>;

RecordSet recordsOf(SurveyedFiles files);

inline std::span<const Box> boxesOf(const AuditChunk& chunk, std::size_t row) {
  const CatalogChunk& catalog = *chunk.catalog;
  return {catalog.boxes.data() + catalog.ends[row].objects, catalog.boxes.data() + catalog.ends[row + 1].objects};
}

/// What the searches for causes share. They run in turn, so a later one can tell what is explained already.
class CauseSearch {
 public:
  CauseSearch(DatasetSurvey& survey, Job& job);

  /// Tries the files of each split together, and those of a split that gives nothing one by one.
  void tryEachScope(const std::function<std::optional<Cause>(SurveyedFiles)>& test);
  /// Joins it to one that says the same of other records.
  void add(Cause cause);
  bool explains(Check symptom, RecordSet::Run records) const;
  /// Valid until the next call.
  const Record& read(RecordId id) { return reader_->read(id, Payloads::Trust); }
  /// Hands the causes to the survey.
  Result<> finish();

  DatasetSurvey& survey;
  Job& job;
  std::vector<SurveyedFile> files;  ///< by layout, and then by split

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
