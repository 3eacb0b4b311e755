#include "ui/document/record_list.h"

#include <algorithm>

#include "core/query/outside_terms.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

RecordList::RecordList(const DatasetModel& data, Analysis& analysis) : data_(data), analysis_(analysis) {
  connect(&data, &DatasetModel::replaced, this, [this] {
    task_.drop();
    filter_ = {};
    order_ = {};
    waiting_ = provisional_ = false;
    currentRow_.reset();
    wanted_.reset();
    Q_EMIT filterChanged();
    setRows(nullptr);
  });
  connect(&data, &DatasetModel::sourceChanged, this, [this] {
    if (!rows_) Q_EMIT rowsChanged();
    if (!currentRow_) pick(ViewRow(0));
  });
  const auto updateIfDue = [this] {
    if (waiting_ || (provisional_ && analysis_.auditIsFinished())) update();
  };
  connect(&data, &DatasetModel::settled, this, updateIfDue);
  connect(&analysis, &Analysis::catalogChanged, this, updateIfDue);
  connect(&analysis, &Analysis::findingsChanged, this, updateIfDue);
  // Like any filter, one on predictions keeps its rows through edits. But it follows the choice of predictions.
  connect(&analysis.predictions(), &PredictionSets::shownChanged, this, [this] {
    const ShownPredictions shown = analysis_.predictions().shown();
    const std::pair choice(shown.compared ? shown.compared->predictions : nullptr, shown.minScore);
    if ((std::exchange(predictionChoice_, choice) != choice && asksForPredictions(filter_)) || waiting_) update();
  });
}

void RecordList::setFilter(Filter filter) {
  filter_ = std::move(filter);
  update();
  Q_EMIT filterChanged();
}

void RecordList::restore(Filter filter, SortOrder order, RecordId current) {
  wanted_ = current;
  order_ = order;
  setFilter(std::move(filter));
}

void RecordList::showPicked(Picked picked) {
  const bool ofObjects = !picked.items.empty() && picked.items.front().box;
  if (picked.isRanked && !picked.items.empty()) wanted_ = picked.items.front().record;
  if (picked.isRanked) order_ = {};
  analysis_.setPicked(std::move(picked));
  setFilter(Filter::parse(kFieldNames[ofObjects ? Field::BoxPicked : Field::Picked]).value());
}

void RecordList::narrow(const std::string& term) {
  const bool loose = !filter_.empty() && filter_.root()->kind == FilterNode::Kind::Or;
  const std::string text =
      filter_.empty() ? term : (loose ? '(' + filter_.text() + ')' : filter_.text()) + " and " + term;
  if (!filter_.text().ends_with(term)) setFilter(Filter::parse(text).value_or(filter_));
}

void RecordList::setSortOrder(SortOrder order) {
  order_ = order;
  update();
  Q_EMIT filterChanged();
}

void RecordList::update() {
  task_.drop();
  const bool plain = filter_.empty() && order_ == SortOrder();
  const bool audited = asksForFindings(filter_) || order_.needsImages();
  const bool hasFindings = analysis_.findingsAreCurrent() || (analysis_.auditIsStopped() && analysis_.findings());
  waiting_ = !plain && (!analysis_.catalogIsCurrent() || data_.changesPending() || (audited && !hasFindings) ||
                        (asksForPredictions(filter_) && !analysis_.predictions().isCurrent()));
  provisional_ = audited && !analysis_.auditIsFinished() &&
                 (order_.needsImages() || depthFor(checksAskedBy(filter_)) != AuditDepth::Labels);
  if (plain) return setRows(nullptr);
  if (waiting_) return analysis_.count();
  task_.run(
      [known = analysis_.known(), filter = filter_, order = order_, reviewed = data_.history().reviewed,
       notes = data_.history().notes](Job& job) -> Result<Rows> {
        RL_ASSIGN(
            auto answers,
            answerOutsideTerms(filter, known.findings.get(), known.failsSpec.get(), known.predictions,
                               {known.picked.get(), known.catalog->source.get(), notes.get(), known.differing.get()}));
        const Filter bound = filter.boundTo(std::move(answers));
        RL_ASSIGN(RecordSet records, selectRecords(*known.catalog, bound, *reviewed, job));
        std::vector<RecordId> ids = sortRecords(*known.catalog, records, order, known.findings.get());
        const bool isRanked = order == SortOrder() && asksForPicked(filter) && known.picked->isRanked;
        if (isRanked) sortAsPicked(ids, *known.picked);
        return Rows{std::move(ids), std::move(records), order == SortOrder() && !isRanked, bound};
      },
      [this](Result<Rows> rows) {
        if (rows) return setRows(std::make_shared<Rows>(std::move(*rows)));
        // The rows must never seem to be those of a filter that did not finish.
        order_ = {};
        setFilter({});
        if (!rows.error().cancelled()) Q_EMIT filterRefused(sentence(rows.error()));
      });
}

void RecordList::setRows(std::shared_ptr<const Rows> rows) {
  const std::optional<RecordId> keep = wanted_ ? std::exchange(wanted_, std::nullopt) : current();
  rows_ = std::move(rows);
  currentRow_.reset();
  selection_ = {};
  applied_ = rows_ ? rows_->filter : Filter();
  Q_EMIT rowsChanged();
  Q_EMIT filterApplied();
  if (size() > 0) return pick((keep ? rowOf(*keep) : std::nullopt).value_or(ViewRow(0)));
  Q_EMIT currentChanged();
  Q_EMIT selectionChanged();
}

std::int64_t RecordList::size() const {
  return rows_ ? std::ssize(rows_->ids) : data_.isOpen() ? data_.dataset().index.size() : 0;
}

std::optional<ViewRow> RecordList::rowOf(RecordId id) const {
  if (!rows_) return id.value < size() ? std::optional(ViewRow(id.value)) : std::nullopt;
  if (!rows_->records.contains(id)) return std::nullopt;
  const std::vector<RecordId>& ids = rows_->ids;
  return ViewRow((rows_->ascending ? std::ranges::lower_bound(ids, id) : std::ranges::find(ids, id)) - ids.begin());
}

RecordSet RecordList::records() const {
  return rows_ ? rows_->records : RecordSet(RecordSet::Run{RecordId(0), RecordId(size())});
}

RecordSet RecordList::recordsBetween(ViewRow a, ViewRow b) const {
  const auto [first, last] = std::minmax(a, b);
  if (!rows_) return RecordSet(RecordSet::Run{at(first), at(last) + 1});
  std::vector<RecordId> ids(rows_->ids.begin() + first.value, rows_->ids.begin() + last.value + 1);
  if (!rows_->ascending) std::ranges::sort(ids);
  RecordSet between;
  for (const RecordId id : ids) between.insert(id);
  return between;
}

void RecordList::pick(ViewRow row, Pick how) {
  if (size() == 0) return;
  row = ViewRow(std::clamp<std::int64_t>(row.value, 0, size() - 1));
  if (how != Pick::Range) anchor_ = row;
  if (how == Pick::Only || how == Pick::Range) selection_ = recordsBetween(anchor_, row);
  if (how == Pick::Toggle) selection_.contains(at(row)) ? selection_.erase(at(row)) : selection_.insert(at(row));
  if (std::exchange(currentRow_, row) != row) Q_EMIT currentChanged();
  Q_EMIT selectionChanged();
}

void RecordList::step(std::int64_t rows, Pick how) {
  if (currentRow_) pick(*currentRow_ + rows, how);
}

bool RecordList::stepTo(const RecordSet& records, int direction) {
  for (std::int64_t steps = 1; currentRow_ && !records.empty() && steps <= size(); ++steps) {
    const ViewRow row((currentRow_->value + direction * steps + size()) % size());
    if (!records.contains(at(row))) continue;
    pick(row);
    return true;
  }
  return false;
}

void RecordList::reveal(RecordId id) {
  if (const auto row = rowOf(id)) return pick(*row);
  wanted_ = id;
  setFilter({});
}

void RecordList::selectAll() {
  selection_ = records();
  Q_EMIT selectionChanged();
}

}  // namespace rl::ui
