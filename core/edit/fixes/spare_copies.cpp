#include "core/audit/copies/record_labels.h"
#include "core/edit/fixes/fix.h"

namespace rl {
namespace {

/// The labels of the copies of one picture that stay.
class KeptLabels {
 public:
  void add(RecordLabels labels) { kept_.emplace(labels.sortKey(), std::move(labels)); }

  /// Looks only at the nearest few, so that thousands of copies take no quadratic time. A miss keeps a record.
  bool has(const RecordLabels& labels) const {
    constexpr int kNearest = 8;
    auto each = kept_.lower_bound(labels.sortKey());
    for (int i = 0; i < kNearest && each != kept_.begin(); ++i) --each;
    for (int i = 0; i < 2 * kNearest && each != kept_.end(); ++i, ++each) {
      if (each->second.isSameAs(labels)) return true;
    }
    return false;
  }

 private:
  std::multimap<std::pair<std::uint64_t, float>, RecordLabels> kept_;
};

}  // namespace

Result<RecordSet> copiesWithOwnLabels(const Findings& findings, Check check, const RecordSet& records, Job& job) {
  const RecordSource& source = *findings.source;
  std::vector<Finding> repeats;
  std::ranges::copy_if(findings.survey->findings, std::back_inserter(repeats),
                       [&](const Finding& each) { return each.check == check && records.contains(each.record); });
  job.beginStage("Comparing labels", repeats.size());

  // In the order of records, as each jump in a compressed file inflates megabytes.
  std::map<RecordId, KeptLabels> ofPicture;
  for (const Finding& repeat : repeats) ofPicture[*repeat.related()];
  const auto reader = source.reader();
  for (auto& [id, kept] : ofPicture) {
    if (job.stopRequested()) return cancelled();
    kept.add(RecordLabels(reader->read(id, Payloads::Trust), source));
  }
  RecordSet differing;
  for (const Finding& repeat : repeats) {
    if (job.stopRequested()) return cancelled();
    job.advance(1);
    RecordLabels labels(reader->read(repeat.record, Payloads::Trust), source);
    KeptLabels& kept = ofPicture[*repeat.related()];
    if (kept.has(labels)) continue;
    differing.insert(repeat.record);
    if (check != Check::SplitLeak) kept.add(std::move(labels));
  }
  return differing;
}

}  // namespace rl
