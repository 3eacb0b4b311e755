#pragma once

#include <QTreeWidget>

#include "ui/spec/spec_document.h"
#include "ui/spec/spec_words.h"

namespace rl::ui {

/// A row for each feature of a spec: its kind, what it gives for the current record, and the reason for it.
class SpecTable : public QTreeWidget {
  Q_OBJECT

 public:
  enum Column { Name, Kind, Tensor, Failures, Reason };

  SpecTable();

  /// Any of these may be null or empty.
  void show(const Spec* spec, std::span<const TensorWords> tensors, const SpecReport* report);
  std::optional<std::size_t> currentFeature() const;
  void setCurrentFeature(std::size_t index);

 Q_SIGNALS:
  void editRequested();
  void removeRequested();
  void undoRequested();
  void menuRequested(const QPoint& position);

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fitColumns();
  QPoint belowKind() const;

  int widestName_ = 0;
};

}  // namespace rl::ui
