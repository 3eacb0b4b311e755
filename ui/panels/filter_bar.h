#pragma once

#include <QCompleter>
#include <QLabel>
#include <QLineEdit>
#include <QStringListModel>
#include <QTimer>

#include "ui/document/record_list.h"

namespace rl::ui {

/// The filter as text. It applies as the user types, completes fields and values, and points at errors.
class FilterBar : public QLineEdit {
  Q_OBJECT

 public:
  FilterBar(const DatasetModel& data, const Analysis& analysis, RecordList& list);

 Q_SIGNALS:
  /// The user is done here, and the keyboard should go back to the records.
  void finished();

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  /// While typing, an unfinished filter is not worth a complaint and a slow one is not worth starting.
  void apply(bool typing);
  void showError(std::optional<FilterError> error);
  int startOfWord() const;
  QStringList candidatesAfter(const QString& before) const;
  void complete();
  void insertCompletion(const QString& completion);

  const DatasetModel& data_;
  const Analysis& analysis_;
  RecordList& list_;
  QStringListModel candidates_;
  QCompleter completer_;
  QLabel* message_ = nullptr;
  std::optional<FilterError> error_;
  QTimer pause_;
};

}  // namespace rl::ui
