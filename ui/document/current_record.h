#pragma once

#include <optional>

#include <QObject>

#include "ui/document/editor.h"
#include "ui/document/record_detail.h"
#include "ui/document/viewing.h"

namespace rl::ui {

/// The record that the canvas and the inspector show, the objects selected in it, and the edits made to it by hand.
/// It is all that the views of one record are handed.
///
/// Nothing can be edited while the next record loads; InputQueue keeps keys until then. Edits of boxes are shown
/// at once, and confirmed or taken back when the record has been read again.
class CurrentRecord : public QObject {
  Q_OBJECT

 public:
  CurrentRecord(const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordList& list, Viewing& viewing);

  const RecordDetail* detail() const { return detail_ ? &*detail_ : nullptr; }
  /// Whether detail() is the list's current record with every edit in it.
  bool isSettled() const { return !loader_.busy() && !data_.changesPending(); }
  bool isEditable() const;
  /// What detail() is read from.
  EditedDatasetPtr source() const;
  /// Needs a detail().
  const Dataset& dataset() const { return data_.dataset(); }
  const ClassColours& colours() const { return analysis_.colours(); }
  std::vector<Overlay::Prediction> predictions() const { return analysis_.predictions().shown().shapesOn(detail_->id); }
  /// The record that will be shown next, and so is loaded ahead. Without one, it is the neighbour in the list.
  void expect(std::optional<RecordId> record);

  Viewing& viewing() const { return viewing_; }
  /// Of one of its objects, or of the record itself. Needs a detail().
  Remarks remarksOn(std::optional<std::size_t> object) const;

  /// In the order in which they were chosen. Objects of hidden and locked classes cannot be.
  const std::vector<std::size_t>& selection() const { return selection_; }
  bool isSelected(std::size_t object) const { return std::ranges::count(selection_, object) > 0; }
  /// The last of those.
  std::optional<std::size_t> selected() const {
    return selection_.empty() ? std::nullopt : std::optional(selection_.back());
  }
  const Overlay::Object* selectedObject() const {
    return detail_ && selected() ? detail_->findObject(*selected()) : nullptr;
  }
  bool canSelect(const Overlay::Object& object) const { return viewing_.canSelect(object.label); }
  void select(std::optional<std::size_t> object);
  void selectMany(std::vector<std::size_t> objects);
  void selectWhere(const std::function<bool(const Overlay::Object&)>& test);
  void toggle(std::size_t object);
  void selectNext(int direction);
  /// The objects that the next edit adds become the selection.
  void selectArrivals() { selectsArrivals_ = true; }

  void setFrame(std::size_t frame);
  const std::optional<ImageChoice>& image() const { return request_.image; }
  void setImage(ImageChoice image);
  bool showsOriginal() const { return showsOriginal_; }
  /// Shows the record as it is in its file. It cannot be edited meanwhile.
  void setShowsOriginal(bool original);

  void apply(Op op);
  /// For what was typed or chosen for a record that may have left the screen since, and names no object by number.
  /// Null while the dataset cannot be edited.
  Editor* editor() const { return data_.isComplete() ? &editor_ : nullptr; }
  /// Of its file, and of those that share it.
  void changeLayout(std::function<void(Layout&)> change);
  /// Each must name an object, and may give it a box and a class. They are one step.
  void setObjects(const ObjectChanges& changes);
  void setBox(std::size_t object, const ExactBox& box) { setObjects({{.object = object, .box = box}}); }
  void relabel(const std::vector<std::size_t>& objects, const std::string& title);
  /// `keypoint` is an index into the overlay's, and `to` is in fractions of the image.
  void moveKeypoint(std::size_t keypoint, QPointF to);
  void addObject(const ExactBox& box, const std::optional<std::string>& title);
  void duplicate(std::size_t object);
  void deleteObjects(std::vector<std::size_t> doomed);

 Q_SIGNALS:
  /// Another record or frame, or the same one edited.
  void changed();
  void selectionChanged();
  void coloursChanged();
  void predictionsChanged();
  void datasetReplaced();
  /// For its views to emit, about something that the user has just typed or chosen.
  void inputRefused(const QString& message);

 private:
  /// All that a record's detail depends on, but for the request.
  struct Version {
    RecordId id;
    std::uint64_t revision = 0;
    SchemaPtr schema;
    std::optional<std::uint64_t> epoch;

    bool operator==(const Version&) const = default;
  };

  Version versionOf(const EditedDataset& source, RecordId id) const;
  void load();
  void prefetch(int direction = 1);
  void forgetPrefetched();
  void show(RecordDetail detail);
  void showEarly(Op op, const std::function<void(std::vector<Overlay::Object>&)>& change);
  void append(op::AddObject add, const QString& label, ObjectDetail like);
  void dropUnselectable();

  const DatasetModel& data_;
  const Analysis& analysis_;
  Editor& editor_;
  RecordList& list_;
  Viewing& viewing_;
  std::optional<RecordDetail> detail_;
  std::optional<std::uint64_t> epoch_;  // in which detail_ was read
  std::vector<std::size_t> selection_;
  bool selectsArrivals_ = false;
  bool selectLast_ = false;
  RecordSet beingEdited_;  // by changes that are still on their way
  PictureRequest request_{.keepVolume = true};
  bool showsOriginal_ = false;
  std::optional<Version> loaded_;  // what detail_ is, or is about to be
  std::optional<RecordId> expected_;
  std::optional<std::pair<Version, RecordDetail>> prefetched_;
  Task prefetcher_;
  Task loader_;
};

}  // namespace rl::ui
