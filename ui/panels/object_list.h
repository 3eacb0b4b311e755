#pragma once

#include "ui/document/current_record.h"
#include "ui/panels/row_list.h"

namespace rl::ui {

/// The current frame's objects, with their numbers, corners in pixels, attributes and tags. A click on the selected
/// one's class changes it, and one on its corners lets them be typed.
class ObjectList : public RowList {
  Q_OBJECT

 public:
  explicit ObjectList(CurrentRecord& record);

  void editCorners();
  /// Just below the selected row.
  QPoint popupPosition() const;

 Q_SIGNALS:
  /// The keyboard should leave the other fields, and go back to the records.
  void focusWanted();
  /// The user is about to select a box here.
  void choosing();
  void relabelRequested();
  void menuRequested(const QPoint& globalPosition);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }
  void mouseReleaseEvent(QMouseEvent* /*event*/) override {}
  void contextMenuEvent(QContextMenuEvent* event) override;
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

 private:
  const Overlay::Object& objectAt(int row) const {
    return record_.detail()->picture.overlay.objects[static_cast<std::size_t>(row)];
  }
  QSizeF unit() const;
  QStringList cornersOf(const rl::Box& box, double stepsPerPixel = 100) const;
  void refill();
  void setCorners(int row, const QString& text);

  CurrentRecord& record_;
  bool typing_ = false;  // corners, over a box that has not changed since
  std::optional<RecordId> listed_;
  bool refilling_ = false;
};

}  // namespace rl::ui
