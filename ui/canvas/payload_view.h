#pragma once

#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTreeWidget>

#include "ui/document/record_detail.h"

namespace rl::ui {

/// A payload that is not an Example: as a tree of protobuf fields, as text, or in hex; and as a tensor, if it is one.
class PayloadView : public QTabWidget {
  Q_OBJECT

 public:
  /// Takes `tensor` for its last tab.
  explicit PayloadView(QWidget* tensor);
  void setPayload(const PayloadDetail& payload, bool isTensor);

 private:
  QTreeWidget* fields_ = new QTreeWidget;
  QPlainTextEdit* text_;
  QPlainTextEdit* hex_;
  bool userChose_ = false;
};

}  // namespace rl::ui
