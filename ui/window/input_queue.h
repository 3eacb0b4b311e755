#pragma once

#include <deque>
#include <memory>

#include <QElapsedTimer>
#include <QKeyEvent>
#include <QMainWindow>
#include <QTimer>

#include "ui/window/commands.h"

namespace rl::ui {

/// Holds back a key that is meant for a record which is still being read, and all input after it, and plays them in
/// order once the record is there. Typing ahead of the pictures then does just what typing slowly would.
///
/// Keys that only move between records are not held by themselves, so that paging skips the pictures it outruns.
class InputQueue : public Commands {
  Q_OBJECT

 public:
  InputQueue(const WindowParts& parts, QMainWindow& window);

  bool isEmpty() const { return held_.empty(); }

 protected:
  bool eventFilter(QObject* receiver, QEvent* event) override;

 private:
  bool mustWait(const QKeyEvent& key) const;
  bool filterKey(QWidget* receiver, QKeyEvent& key);
  void hold(const QEvent& event);
  void playNext();

  QMainWindow& window_;
  std::deque<std::unique_ptr<QEvent>> held_;
  bool playing_ = false;  // what arrives now is the event that is being played
  QElapsedTimer sinceProgress_;
  QTimer timer_;
};

}  // namespace rl::ui
