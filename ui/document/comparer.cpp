#include "ui/document/comparer.h"

namespace rl::ui {
namespace {

/// Those of the comparison's records that edits have touched between two snapshots.
RecordSet touchedBetween(const VersionComparison& comparison, const EditedDataset& before, const EditedDataset& after) {
  RecordSet touched;
  for (const auto& [id, partner] : comparison.pairs) {
    if (&before != &after && before.revisionOf({id, id + 1}) != after.revisionOf({id, id + 1})) touched.insert(id);
  }
  return touched;
}

}  // namespace

Comparer::Comparer(const DatasetModel& data, Analysis& analysis, Editor& editor, RecordList& list)
    : data_(data), analysis_(analysis), editor_(editor), list_(list) {
  connect(&data, &DatasetModel::replaced, this, &Comparer::stop);
  connect(&data, &DatasetModel::settled, this, &Comparer::refresh);
  connect(&list, &RecordList::currentChanged, this, [this] {
    if (!comparison_) return;
    proposals_.clear();
    chosen_ = 0;
    goesOn_ = false;
    refresh();
    Q_EMIT changed();
  });
  connect(&refresher_, &Task::failed, this, &Comparer::failed);
}

void Comparer::start(const Location& path, std::set<std::uint64_t> rejected) {
  using Found = std::pair<std::shared_ptr<const VersionComparison>, RecordSet>;
  stop();
  path_ = path;
  rejected_ = std::move(rejected);
  task_.run(
      [path, source = data_.source(), rejected = rejected_](Job& job) -> Result<Found> {
        RL_ASSIGN(OtherVersion other, openVersion(path, *source, {}, job));
        RL_ASSIGN(VersionComparison comparison, compareVersions(*source, std::move(other), job));
        RL_ASSIGN(RecordSet differing, comparison.findOpen(*source, rejected, nullptr, job));
        return Found(std::make_shared<VersionComparison>(std::move(comparison)), std::move(differing));
      },
      [this, source = data_.source()](Result<Found> found) {
        if (!found) {
          stop();
          return Q_EMIT failed(found.error());
        }
        comparison_ = std::move(found->first);
        compared_ = source;
        setDiffering(std::move(found->second));
        refresh();
        Q_EMIT started();
      });
}

void Comparer::stop() {
  task_.drop();
  refresher_.drop();
  path_ = {};
  comparison_ = nullptr;
  compared_ = nullptr;
  proposals_.clear();
  rejected_.clear();
  differing_ = std::make_shared<RecordSet>();
  analysis_.setDiffering(nullptr);
  if (list_.filter().uses(Field::Differs)) list_.setFilter({});
  Q_EMIT changed();
}

void Comparer::setDiffering(RecordSet records) {
  differing_ = std::make_shared<RecordSet>(std::move(records));
  answered_ = {};
  analysis_.setDiffering(differing_);
}

void Comparer::refresh() {
  using Refreshed = std::pair<RecordSet, std::vector<Proposal>>;
  if (!comparison_ || data_.changesPending()) return refresher_.drop();
  refresher_.run(
      [comparison = comparison_, source = data_.source(), before = compared_, differing = *differing_,
       stale = answered_, rejected = rejected_, current = list_.current()](Job& job) mutable -> Result<Refreshed> {
        if (before) stale.insert(touchedBetween(*comparison, *before, *source));
        RL_ASSIGN(const RecordSet open, comparison->findOpen(*source, rejected, before ? &stale : nullptr, job));
        differing.erase(stale);
        differing.insert(open);
        RL_ASSIGN(auto proposals, current ? comparison->proposalsFor(*current, *source) : std::vector<Proposal>());
        std::erase_if(proposals, [&](const Proposal& each) { return rejected.contains(each.key); });
        return Refreshed(std::move(differing), std::move(proposals));
      },
      [this, source = data_.source()](Refreshed refreshed) {
        compared_ = source;
        setDiffering(std::move(refreshed.first));
        proposals_ = std::move(refreshed.second);
        chosen_ = std::min(chosen_, std::max<std::size_t>(proposals_.size(), 1) - 1);
        if (std::exchange(goesOn_, false) && proposals_.empty()) list_.stepTo(*differing_, 1);
        Q_EMIT changed();
      });
}

void Comparer::choose(std::size_t proposal) {
  chosen_ = proposal;
  Q_EMIT changed();
}

void Comparer::answer(bool accepts, bool wholeRecord) {
  if (!isReady() || proposals_.empty()) return;
  const RecordId record = *list_.current();
  const std::span<const Proposal> meant = wholeRecord ? proposals() : proposals().subspan(chosen_, 1);
  for (const Proposal& each : meant) {
    if (!accepts || !each.canBeMade) rejected_.insert(each.key);
  }
  for (Edit& edit : accepts ? editsFor(record, meant) : std::vector<Edit>()) editor_.apply(std::move(edit));
  answered_.insert(record);
  goesOn_ = true;
  refresh();
}

void Comparer::offerRejectedAgain() {
  rejected_.clear();
  compared_ = nullptr;
  refresh();
}

}  // namespace rl::ui
