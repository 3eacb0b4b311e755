#pragma once

#include <optional>

#include <QObject>

#include "ui/document/record_detail.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// The record that the canvas and the inspector show, the object selected in it, and the edits made to it by hand.
///
/// Nothing can be edited while the next record loads; InputQueue keeps keys until then. Edits of boxes are shown
/// at once, and confirmed or taken back when the record has been read again.
class CurrentRecord : public QObject {
  Q_OBJECT

 public:
  CurrentRecord(Document& document, RecordList& list, QObject* parent = nullptr);

  const RecordDetail* detail() const { return detail_ ? &*detail_ : nullptr; }
  /// Whether detail() is the list's current record with every edit in it.
  bool isSettled() const { return !loader_.busy() && !document_.changesPending(); }
  bool isEditable() const;
  /// What detail() is read from.
  EditedDatasetPtr source() const;

  std::optional<std::size_t> selected() const { return selected_; }
  const Overlay::Object* selectedObject() const {
    return detail_ && selected_ ? detail_->findObject(*selected_) : nullptr;
  }
  void select(std::optional<std::size_t> object);
  void selectNext(int direction);

  void setFrame(std::size_t frame);
  const std::optional<ImageChoice>& image() const { return request_.image; }
  void setImage(ImageChoice image);
  bool showsOriginal() const { return showsOriginal_; }
  /// Shows the record as it is in its file. It cannot be edited meanwhile.
  void setShowsOriginal(bool original);

  void apply(Op op);
  void setBox(std::size_t object, const ExactBox& box);
  void relabel(std::size_t object, const std::string& title);
  void addObject(const ExactBox& box, const std::optional<std::string>& title);
  void duplicate(std::size_t object);
  void deleteObject(std::size_t object);

 Q_SIGNALS:
  /// Another record or frame, or the same one edited.
  void changed();
  void selectionChanged();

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
  void prefetch(int direction);
  void forgetPrefetched();
  void show(RecordDetail detail);
  void showEarly(Op op, const std::function<void(std::vector<Overlay::Object>&)>& change);
  void append(op::AddObject add, const QString& label);

  Document& document_;
  RecordList& list_;
  std::optional<RecordDetail> detail_;
  std::optional<std::uint64_t> epoch_;  // in which detail_ was read
  std::optional<std::size_t> selected_;
  bool selectLast_ = false;
  RecordSet beingEdited_;  // by changes that are still on their way
  PictureRequest request_;
  bool showsOriginal_ = false;
  std::optional<Version> loaded_;  // what detail_ is, or is about to be
  std::optional<std::pair<Version, RecordDetail>> prefetched_;
  Worker prefetcher_;
  Worker loader_;
};

}  // namespace rl::ui
