#pragma once

#include "core/query/object_order.h"
#include "ui/objects/crop_grid.h"

namespace rl::ui {

/// A crop of every box that passes the filter, class by class. It has a selection of its own, and the record of its
/// current box is the list's current one.
class ObjectGrid : public CropGrid {
  Q_OBJECT

 public:
  ObjectGrid(const DatasetModel& data, const Analysis& analysis, RecordList& list);

  void setOrder(ObjectOrder order);
  ObjectOrder order() const { return order_; }
  /// Whether the boxes on show were picked in a ranking, and so need not be by class.
  bool showsRanking() const;
  /// Whether edits have been made since the boxes were put in order. They keep their places until refresh().
  bool isStale() const { return isStale_; }
  void refresh() { invalidate(true); }
  void selectAll() { selectEvery(true); }
  void selectNone();
  void step(std::int64_t cells);

  std::size_t size() const { return listed_.size(); }
  std::size_t selectedCount() const { return selectedCount_; }
  RecordSet selectedRecords() const;
  std::vector<ObjectRef> selectedObjects() const { return listed_.pick(selected_, selectedCount_); }
  std::optional<ObjectRef> current() const;
  std::optional<ImagePart> currentPart() const;
  /// The current box's class as it is shown, and a place beside the box for a popup.
  QString currentTitle() const;
  QPoint popupPosition() const;
  /// False while the boxes on show may have been renumbered by an edit.
  bool isUpToDate() const;
  /// `op` for the selected boxes; nothing if there are none, or they are not up to date.
  std::optional<Edit> editOfSelection(Op op) const;

  Task& task() { return task_; }

 Q_SIGNALS:
  /// Other boxes, or another selection.
  void changed();
  /// The order that was chosen needs what only the vision model can tell.
  void needsVision();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Place {
    ViewRow row;
    int scroll = 0;
  };
  struct Facts {
    std::string_view filename;
    QString title;
    rl::Box box;
    QSizeF pixels;  ///< empty if the record states no size
  };

  std::int64_t cellCount() const override { return std::ssize(listed_); }
  std::optional<ViewRow> currentCell() const override { return current_; }
  bool isSelected(ViewRow row) const override { return selected_[static_cast<std::size_t>(row.value)]; }
  void pick(ViewRow row, Pick how) override;
  const std::shared_ptr<const RecordSource>& source() const override { return listed_.catalog->source; }
  CropPlace placeAt(ViewRow row) const override { return {at(row)}; }
  Caption captionAt(ViewRow row) const override;
  QString emptyText() const override;
  QString tipFor(ViewRow row) const override;

  ObjectRef at(ViewRow row) const { return listed_[static_cast<std::size_t>(row.value)]; }
  Facts factsOf(ObjectRef object) const;
  void invalidate(bool keepPlace);
  void refill();
  void followEdit();
  void selectEvery(bool selected);
  void adopt(ListedObjects listed);

  const DatasetModel& data_;
  const Analysis& analysis_;
  RecordList& list_;
  ListedObjects listed_;
  ObjectOrder order_ = ObjectOrder::Record;
  std::optional<bool> hadImagesLeft_;  // for the vision model; nothing before it had seen any
  Place place_;                        // to return to in the next list
  QString problem_;
  bool isStale_ = false;
  std::optional<ViewRow> current_;
  ViewRow anchor_;
  std::vector<bool> selected_;
  std::size_t selectedCount_ = 0;
  Task task_{Task::Priority::Background};
};

/// The Objects view: `grid` under a row with the count of its crops, their order and what can be done to them.
QWidget* makeObjectsPage(ObjectGrid* grid, QAction* relabel, QAction* remove, QAction* refresh);

}  // namespace rl::ui
