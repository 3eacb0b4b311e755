#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <QObject>

#include "core/query/select.h"
#include "ui/document/analysis.h"

namespace rl::ui {

/// The filter, sort, selection and current record that all views share.
///
/// The rows change when the filter or the sort is applied, and not when records are edited: a record that an edit takes
/// out of the filter stays in view until the filter is applied again.
class RecordList : public QObject {
  Q_OBJECT

 public:
  enum class Pick { Only, Toggle, Range, KeepSelection };

  RecordList(const DatasetModel& data, Analysis& analysis);

  const Filter& filter() const { return filter_; }
  SortOrder sortOrder() const { return order_; }
  void setFilter(Filter filter);
  /// All three at once, as when a dataset is opened again.
  void restore(Filter filter, SortOrder order, RecordId current);
  /// Filters for these.
  void showPicked(Picked picked);
  /// Adds a term to the filter that is there.
  void narrow(const std::string& term);
  /// The filter that made the rows, bound to the findings of that moment.
  const Filter& appliedFilter() const { return applied_; }
  void setSortOrder(SortOrder order);
  /// True from a change of filter or sort until the rows show it.
  bool isUpdating() const { return waiting_ || task_.busy(); }

  std::int64_t size() const;
  RecordId at(ViewRow row) const {
    return rows_ ? rows_->ids[static_cast<std::size_t>(row.value)] : RecordId(row.value);
  }
  std::optional<ViewRow> rowOf(RecordId id) const;
  /// The records in view.
  RecordSet records() const;

  std::optional<ViewRow> currentRow() const { return currentRow_; }
  std::optional<RecordId> current() const { return currentRow_ ? std::optional(at(*currentRow_)) : std::nullopt; }
  const RecordSet& selection() const { return selection_; }

  /// `row` is clamped to the list.
  void pick(ViewRow row, Pick how = Pick::Only);
  void step(std::int64_t rows, Pick how = Pick::Only);
  /// To the next of these records in the list, going round at its end. False if it has none of them.
  bool stepTo(const RecordSet& records, int direction);
  /// Clears the filter if that hides the record.
  void reveal(RecordId id);
  void selectAll();

  Task& task() { return task_; }

 Q_SIGNALS:
  void filterChanged();
  /// The rows are those of another filter or sort, and have not merely grown.
  void filterApplied();
  void filterRefused(const QString& message);
  void rowsChanged();
  void currentChanged();
  void selectionChanged();

 private:
  struct Rows {
    std::vector<RecordId> ids;
    RecordSet records;
    bool ascending = true;
    Filter filter;
  };

  void update();
  void setRows(std::shared_ptr<const Rows> rows);
  RecordSet recordsBetween(ViewRow a, ViewRow b) const;

  const DatasetModel& data_;
  Analysis& analysis_;
  Filter filter_;
  Filter applied_;
  SortOrder order_;
  std::shared_ptr<const Rows> rows_;  // null for every record in order, which needs no catalog
  bool waiting_ = false;              // for the catalog, or for findings
  bool provisional_ = false;          // the rows depend on images that were still being checked
  std::pair<PredictionsPtr, double> predictionChoice_;
  std::optional<ViewRow> currentRow_;
  std::optional<RecordId> wanted_;
  ViewRow anchor_;
  RecordSet selection_;
  Task task_;
};

}  // namespace rl::ui
